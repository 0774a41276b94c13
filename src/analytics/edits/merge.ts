// Adds another namespace's data, a day at a time. A day's counters go first: they name the day's keys, so whatever a
// merge that was cut short has added can be found by the other edits.

import { normalized } from "../../numbers/int64.js";
import { admit, admittedKey } from "../indexes/summaries/admission.js";
import { type Bucket, dayBucket } from "../time/buckets.js";
import { Cell, cellName, hasOwnUsers, isLacking, readCells, spellOthers } from "../indexes/summaries/cells.js";
import { type Facet, WHOLE } from "../schema/features.js";
import { indexBucket, type KeyWriter } from "../store/key-writer.js";
import { escaped, type ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { cellsIn, eventsOn, hoursAndMinutesOf } from "../people/places.js";
import { sweep } from "../people/sweep.js";
import { allFinished, groupBy, pagesOf } from "../store/port.js";
import { areWhole } from "../query/selecting.js";
import { identify } from "./identity.js";
import { checkFit } from "./merge-fit.js";
import { Ledger, sorted } from "./merge-ledger.js";
import { UserMerge } from "./merge-users.js";

const FIELDS_A_STEP = 10_000;

class DayMerge {
  readonly #bucket: Bucket;
  /** By facet: the values that have cells of their own in the target. */
  readonly #admitted = new Map<string, Set<string>>();

  constructor(
    private readonly target: Namespace,
    private readonly source: Namespace,
    private readonly ledger: Ledger,
    private readonly day: number,
  ) {
    this.#bucket = dayBucket(target.zone, day);
  }

  async run(userMerges: UserMerge[]): Promise<void> {
    const { source, target, day } = this;
    const bucket = this.#bucket;
    for (const [at, shard] of source.shards.entries()) {
      const home = this.#homeOf(at);
      await this.#addHash(shard, shard.of(day).counters, home, home.of(day).counters, bucket);
    }
    for (const facet of target.features.facets) await this.#admit(facet);
    const events = await eventsOn(source, day);
    for (const [at, shard] of source.shards.entries()) {
      const [home, users] = [this.#homeOf(at), userMerges[at]];
      await this.#addItems(shard);
      for (const event of ["", ...events]) await users.addPlace({ bucket, event }, { bucket, event });
      for (const event of events) {
        await this.#addHash(shard, shard.of(day).itemsOf(event), home, home.of(day).itemsOf(event), bucket);
        if (target.features.sequences) await users.addSequence(bucket, event);
      }
      const parts = (await hoursAndMinutesOf(source, shard, day)).filter(
        ({ grain, start }) => grain && start >= target.oldestKeptStart(grain, target.now()),
      );
      for (const each of [bucket, ...parts]) {
        for (const facet of [WHOLE, ...target.features.facets])
          await this.#addCells(shard, home, users, each, facet);
      }
      await users.flush();
    }
  }

  /** Readers add counts up over all shards, so any will do. */
  #homeOf(sourceShard: number): ShardKeys {
    return this.target.shards[sourceShard % this.target.shards.length];
  }

  async #admit(facet: Facet): Promise<void> {
    const { source, target, day } = this;
    const bucket = this.#bucket;
    const cells = (
      await allFinished(source.shards.map((shard) => cellsIn(source, shard, bucket, [facet])))
    ).flat();
    const values = [
      ...(await source.readHash(source.shards[0], admittedKey(source, day, facet), "zscan")).keys(),
    ].sort();
    const verdicts = await admit(target, { day, facet, values }, target.now());
    this.#admitted.set(facet.name, new Set(values.filter((_, at) => verdicts[at])));
    if (!cells.some(({ isOther }) => isOther)) return;
    const whole = await areWhole(source, day, facet, values);
    const key = target.shards[0].key("vouched", bucket.name, facet.name);
    await this.#once(target.shards[0], key, bucket, [key], (writer) => {
      for (const value of ["", ...values.filter((_, at) => whole[at])]) writer.increment(key, value, 1);
    });
  }

  /** The cell that takes a source's cell. */
  #heirOf(cell: Cell, home: ShardKeys): Cell {
    const { facet, spelt } = cell;
    const isOwn = facet === WHOLE || isLacking(spelt) || this.#admitted.get(facet.name)?.has(spelt);
    const name = isOwn ? cell.name : cellName(escaped(cell.event), facet, spellOthers(facet));
    return new Cell(home, cell.bucket, facet, name, cell.events);
  }

  async #addCells(
    shard: ShardKeys,
    home: ShardKeys,
    users: UserMerge,
    bucket: Bucket,
    facet: Facet,
  ): Promise<void> {
    const cells = await readCells(this.source, shard, bucket, facet, true);
    if (cells.length === 0) return;
    const heirs = cells.map((cell) => this.#heirOf(cell, home));
    const [counts, sums, rests] = (["cells", "sums", "rests"] as const).map((kind) =>
      home.key(kind, bucket.name, facet.name),
    );
    await this.#once(
      home,
      shard.key("cells", bucket.name, facet.name),
      bucket,
      [counts, sums, rests],
      (writer) => {
        cells.forEach(({ events, sum }, at) => {
          writer.increment(counts, heirs[at].name, events);
          if (sum.units !== 0n) writer.increment(sums, heirs[at].name, normalized(sum.units));
          if (sum.rest !== 0) writer.incrementFloat(rests, heirs[at].name, sum.rest);
        });
      },
    );
    for (const [at, cell] of cells.entries()) {
      await this.#addHash(shard, cell.key("histogram"), home, heirs[at].key("histogram"), bucket);
      if (!hasOwnUsers(bucket, facet)) continue;
      await this.#addHash(shard, cell.key("items"), home, heirs[at].key("items"), bucket);
      await users.addPlace(cell, heirs[at]);
    }
  }

  async #addHash(
    shard: ShardKeys,
    from: string,
    home: ShardKeys,
    into: string,
    bucket: Bucket,
  ): Promise<void> {
    for (const [at, page] of pagesOf(
      sorted(await this.source.readHash(shard, from)),
      FIELDS_A_STEP,
    ).entries()) {
      await this.#once(home, `${from}:${at}`, bucket, [into], (writer) => {
        for (const [field, count] of page) writer.increment(into, field, Number(count));
      });
    }
  }

  async #addItems(shard: ShardKeys): Promise<void> {
    const { source, target, day } = this;
    const from = shard.of(day).items;
    for (const [home, items] of groupBy(sorted(await source.readHash(shard, from, "zscan")), ([item]) =>
      target.shardOf(item),
    )) {
      const into = home.of(day).items;
      for (const [at, page] of pagesOf(items, FIELDS_A_STEP).entries()) {
        await this.#once(home, `${from}:${at}`, this.#bucket, [into], (writer) => {
          for (const [item, count] of page) writer.incrementScore(into, item, Number(count));
        });
      }
    }
  }

  /** A step that writes to these keys of a bucket. */
  #once(
    shard: ShardKeys,
    step: string,
    bucket: Bucket,
    keys: string[],
    write: (writer: KeyWriter) => void,
  ): Promise<void> {
    const { target } = this;
    const now = target.now();
    return this.ledger.once(shard, step, (writer) => {
      write(writer);
      for (const key of keys) writer.expire(key, target.lifetimeOfBucket(bucket, now));
      for (const each of new Set([this.#bucket, bucket])) indexBucket(writer, target, shard, each, now);
    });
  }
}

export async function merge(target: Namespace, source: Namespace): Promise<void> {
  const recorded = await source.recordedDays();
  await target.open("read");
  // A source that has never been written to has no options but those that it was given.
  if (source.settings.text === null) return;
  checkFit(target, source);
  await target.open("write");
  const ledger = await Ledger.open(target, source, recorded);
  if (!ledger.isDone) {
    for (const shard of source.features.hasAliases ? source.shards : []) {
      for (const [alias, user] of await source.readHash(shard, shard.aliases))
        await identify(target, alias, user);
    }
    const userMerges = source.shards.map((shard) => new UserMerge(target, source, shard));
    for (const day of recorded) {
      if (day >= target.oldestKeptDay(target.now()))
        await new DayMerge(target, source, ledger, day).run(userMerges);
    }
    for (const users of userMerges) {
      await users.addPresence();
      await users.flush();
    }
    if (target.keepDays !== null) await sweep(target, []);
  }
  await ledger.close();
}
