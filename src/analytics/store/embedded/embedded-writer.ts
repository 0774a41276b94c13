// A batch as one command of an embedded engine, in which the core takes all of a key's rows in one call.

import { type Bulk, toBytes, toText } from "../../../bytes.js";
import { bitmapToEdit, bitsAsWrite } from "../../../families/bitmaps/bits.js";
import { findHash } from "../../../families/hashes/type.js";
import { sketchToEdit } from "../../../families/hyperloglogs/commands.js";
import { createSet, findSet } from "../../../families/sets/type.js";
import { index } from "../../../families/shared/arguments.js";
import { findSortedSet } from "../../../families/sorted-sets/type.js";
import { createString, findString } from "../../../families/strings/type.js";
import type { Frame } from "../../../kernel/frame.js";
import { Column, type Rows, type Staged } from "../../../wasm/values/column.js";
import { Sketch } from "../../../wasm/values/sketch.js";
import { StringValue } from "../../../wasm/values/string.js";
import { shown } from "../../checks.js";
import { type Identified, identifiedIn, leastKeptScore, rowsToKeep } from "../../indexes/event-ids.js";
import { BlockWriter, PART_BYTES } from "../../indexes/events/blocks.js";
import { MOST_UNROLLED_NAMES, originOf, suitsRoll } from "../../indexes/records.js";
import { admitIn } from "../../indexes/summaries/admission.js";
import { CellLayout } from "../../indexes/summaries/cell-layout.js";
import type { Batch } from "../../ingest/batch.js";
import type { NameColumn } from "../../ingest/name-column.js";
import { BatchWriting } from "../../ingest/writing.js";
import { pathOf } from "../../people/aliases.js";
import type { ShardKeys } from "../../schema/keys.js";
import { escaped } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { newHeader } from "../log-header.js";
import type { ShardWriter, Writers } from "../shard-writer.js";
import type { Step, Written } from "../store.js";
import type { Embedded } from "./embedded.js";
import { EmbeddedKeys, EmbeddedWrite } from "./embedded-keys.js";
import type { OpenRuns } from "./open-runs.js";

const NO_EVENTS: readonly Identified[] = [];
const NOTHING_WRITTEN: Written = { hasGainedDay: false };

const badDictionary = (key: string): RangeError =>
  new RangeError(`${shown(key)} is full, or holds something that is no bit offset`);

/** Writes whatever its batch holds, as often as it is filled. */
export class EmbeddedBatch extends EmbeddedWrite implements Writers {
  readonly users: Column;
  readonly items: Column;
  bins: Column | undefined;
  readonly blocks = new BlockWriter();
  readonly #writing: BatchWriting;
  #step: Step | undefined;
  #identified: readonly Identified[] = NO_EVENTS;
  readonly #writers: EmbeddedWriter[] = [];
  #cells: CellLayout | undefined;
  #now = 0;

  constructor(
    private readonly store: Embedded,
    readonly space: Namespace,
    readonly batch: Batch,
    readonly runs: OpenRuns,
  ) {
    super();
    this.users = new Column(store.engine.core, batch.users);
    this.items = new Column(store.engine.core, batch.items);
    this.#writing = new BatchWriting(space, batch, this);
  }

  /** The result is good until the next call. Requires: the batch is sealed. */
  write(now: number, step?: Step): Written {
    const { store, space, batch } = this;
    this.#step = step;
    if (space.features.hasAliases) batch.users.rename(store.read(this.#findAliases));
    this.#now = now;
    if (step && !store.holds(step.shards.flatMap(step.expected))) return NOTHING_WRITTEN;
    if (batch.features !== space.features) batch.narrowTo(space.features);
    this.#identified = batch.eventIds.size === 0 ? NO_EVENTS : store.read(this.#findUnseen);
    if (this.#identified.length < batch.eventIds.size) {
      const rest = batch.select(rowsToKeep(batch, batch.everyRow(), this.#identified), space.zone);
      return rest.size === 0 ? NOTHING_WRITTEN : new EmbeddedBatch(store, space, rest, this.runs).write(now);
    }
    this.#cells = CellLayout.of(space, batch, now);
    this.bins = this.#cells?.values && new Column(store.engine.core, this.#cells.values.bins);
    store.write(this.#attempt);
    this.runs.confirm();
    return this;
  }

  of(shard: number): ShardWriter {
    // No step keeps a handle beyond its own end, unless it has made one for itself.
    this.frame.engine.core.returnHandles();
    this.#writers[shard] ??= new EmbeddedWriter(this, this.space.shards[shard]);
    return this.#writers[shard];
  }

  readonly #attempt = (frame: Frame): void => {
    const cells = this.#cells;
    this.begin(frame);
    this.runs.dropUnconfirmed();
    if (this.#step) for (const shard of this.#step.shards) this.#step.note(this.of(shard.number), shard);
    if (this.#identified.length > 0) this.#claimIds();
    this.users.lend();
    this.items.lend();
    this.bins?.lend();
    if (cells)
      for (const each of cells.applications)
        each.settle(admitIn(frame.db, this.of(0), this.space, each, this.#now));
    this.#writing.write(this.#now, cells);
    this.users.keepOffsets();
    this.end();
  };

  /** Servers that share the store need the claims. Ids that have been kept long enough go. */
  #claimIds(): void {
    const { space } = this;
    const least = leastKeptScore(space, this.#now);
    if (space.shards.length > 1)
      for (const event of this.#identified)
        this.of(event.claimShard.number).putScore(
          event.claimShard.claims,
          event.id,
          event.claimScore(this.#now),
        );
    for (const shard of new Set(
      this.#identified.flatMap(({ shards, claimShard }) => [...shards, claimShard]),
    ))
      for (const key of [shard.seen, shard.claims]) this.of(shard.number).trim(key, least);
  }

  readonly #findUnseen = ({ db, engine }: Frame): Identified[] => {
    const least = leastKeptScore(this.space, this.#now);
    function keptScore(key: string, id: string): number | undefined {
      engine.core.returnHandles();
      const score = findSortedSet(db, key)?.score(id);
      return score !== undefined && score >= least ? score : undefined;
    }
    return identifiedIn(this.space, this.batch).filter((event) => {
      const claim = keptScore(event.claimShard.claims, event.id);
      if (claim !== undefined && !event.owns(claim)) return false;
      return event.shards.every(({ seen }) => keptScore(seen, event.id) === undefined);
    });
  };

  /** By row, the person behind each user who is an alias. */
  readonly #findAliases = ({ db }: Frame): Map<number, string> => {
    const { space, batch, users } = this;
    function parentOf(id: string): string | undefined {
      const parent = findHash(db, space.shardOf(id).aliases)?.get(id) ?? undefined;
      return parent === undefined ? undefined : toText(parent);
    }
    const people = new Map<number, string>();
    users.lend();
    for (const { shard, rows } of batch.users.byShard(batch.rows, space.shards.length)) {
      const aliases = findHash(db, space.shards[shard].aliases);
      for (const row of aliases ? users.changed(users.find(aliases, rows)) : []) {
        people.set(row, pathOf(batch.users.textAt(row), parentOf).person);
      }
    }
    return people;
  };
}

class EmbeddedWriter extends EmbeddedKeys implements ShardWriter {
  readonly #owner: EmbeddedBatch;
  /** Above every offset of the users met so far. */
  #nextOffset = 0;

  constructor(owner: EmbeddedBatch, keys: ShardKeys) {
    super(owner, keys);
    this.#owner = owner;
  }

  meetUsers(rows: Rows): void {
    const { users, batch, space } = this.#owner;
    if (!space.isNumbered) return;
    const { db } = this;
    const { ids, nextOffset } = this.keys;
    const counter = findString(db, nextOffset);
    const next = counter ? (counter.integer ?? index(counter.get())) : 0;
    const added = users.number(this.hash(ids), rows, next);
    if (added < 0) throw badDictionary(ids);
    this.#nextOffset = next + added;
    if (added === 0) return;
    if (this.isFed) {
      const write: Bulk[] = ["HSET", ids];
      for (const [at, row] of users.changed(added).entries()) write.push(batch.users.bytesAt(row), next + at);
      this.frame.feedAs(["INCRBY", nextOffset, added]);
      this.frame.feedAs(write);
    }
    if (counter) counter.set(next + added);
    else createString(db, nextOffset, added);
    db.emit("incrby", nextOffset);
    db.emit("hset", ids);
  }

  addUsers(key: string, rows: Rows): void {
    const { users, batch } = this.#owner;
    const { counting } = this.#owner.space;
    const { db } = this;
    if (counting === "bitmap") {
      const added = users.setBits(bitmapToEdit(db, key), rows);
      if (added > 0) db.emit("setbit", key);
      if (added > 0 && this.isFed) this.frame.feedAs(bitsAsWrite(key, users.changed(added)));
    } else if (counting === "set") {
      const set = findSet(db, key) ?? createSet(db, key, batch.users.bytesAt(rows[0]));
      this.#announceUsers("sadd", key, users.addMembers(set, rows));
    } else {
      this.#addToSketch(key, rows);
    }
  }

  addToEvent(day: number, event: string, rows: Rows, nameCount: number, lifetime: number | undefined): void {
    const keys = this.keys.of(day);
    if (
      nameCount > MOST_UNROLLED_NAMES ||
      (findHash(this.db, keys.counters)?.size ?? 0) > MOST_UNROLLED_NAMES
    ) {
      this.addToCell(keys.name, escaped(event), rows, lifetime);
      return;
    }
    this.addUsers(keys.users(event), rows);
    this.expire(keys.users(event), lifetime);
  }

  appendEvents(day: number, rows: Rows, lifetime: number | undefined): void {
    const { users, items, batch, runs, blocks } = this.#owner;
    const { db } = this;
    const keys = this.keys.of(day);
    let key = keys.events(0);
    let log = findString(db, key);
    for (let part = 1; log && log.length >= PART_BYTES; part++) {
      key = keys.events(part);
      log = findString(db, key);
    }
    if (!log) {
      log = StringValue.at(db.core, db.add(key));
      this.#appendBytes(key, log, toBytes(newHeader()));
    }
    const open = runs.continuing(key, log, batch.features.dimensions, rows.length);
    const itemCodes = rows.length === 1 ? batch.items.codes : items.distinctCodes();
    this.#appendBytes(
      key,
      log,
      blocks.encode(open.run, { batch, rows, day, numbers: users.numbers, itemCodes }),
    );
    open.length = log.length;
    this.expire(key, lifetime, log.cell);
  }

  addToCell(bucket: string, cell: string, rows: Rows, lifetime: number | undefined): void {
    const { users, space } = this.#owner;
    const mayRoll = space.counting === "bitmap" && suitsRoll(0, rows.length, this.#nextOffset);
    const highest = mayRoll ? users.highestOffset(rows) : 0;
    if (suitsRoll(0, rows.length, highest)) {
      const key = this.keys.key("roll", bucket, cell);
      // Most rolls are new, and adding the key tells that with one search.
      const added = this.db.add(key);
      const roll = added === 0 ? findString(this.db, key) : undefined;
      if (suitsRoll(roll?.length ?? 0, rows.length, highest)) {
        const string = roll ?? StringValue.at(this.db.core, added || this.db.add(key));
        this.#append(key, string, users.stageRoll(rows));
        this.expire(key, lifetime, string.cell);
        return;
      }
    }
    const key = this.keys.key("users", bucket, cell);
    this.addUsers(key, rows);
    this.expire(key, lifetime);
  }

  appendSequence(key: string, day: number, rows: Rows): void {
    const { users, batch } = this.#owner;
    const string = findString(this.db, key) ?? StringValue.at(this.db.core, this.db.add(key));
    this.#append(key, string, users.stageSequence(rows, batch.times, originOf(day)));
  }

  countItems(key: string, rows: Rows): void {
    const { items, batch } = this.#owner;
    const distinct = items.count(this.sortedSet(key), rows);
    this.db.emit("zincr", key);
    if (!this.isFed) return;
    const write: Bulk[] = ["ZADD", key];
    for (const [at, row] of items.changed(distinct).entries())
      write.push(items.counted(at), batch.items.bytesAt(row));
    this.frame.feedAs(write);
  }

  tally(key: string, names: NameColumn, rows: Rows, lifetime: number | undefined): void {
    const { items, bins, batch } = this.#owner;
    const column = names === batch.items || !bins ? items : bins;
    const distinct = column.tally(this.hash(key), rows);
    if (distinct < 0) throw new RangeError(`${shown(key)} holds something that is no count`);
    this.db.emit("hincrby", key);
    if (this.isFed) {
      const write: Bulk[] = ["HSET", key];
      for (const [at, row] of column.changed(distinct).entries())
        write.push(names.bytesAt(row), column.counted(at));
      this.frame.feedAs(write);
    }
    this.expire(key, lifetime);
  }

  seeUsers(rows: Rows): void {
    const { users, batch } = this.#owner;
    const key = this.keys.online;
    const raised = users.raise(this.sortedSet(key), rows, batch.times);
    if (raised === 0) return;
    this.db.emit("zadd", key);
    if (!this.isFed) return;
    const write: Bulk[] = ["ZADD", key];
    for (const row of users.changed(raised)) write.push(batch.times[row], batch.users.bytesAt(row));
    this.frame.feedAs(write);
  }

  seeUser(user: string, time: number): void {
    const { online } = this.keys;
    if (time > (findSortedSet(this.db, online)?.score(user) ?? -Infinity)) this.putScore(online, user, time);
  }

  noteEventId(id: string, score: number): void {
    this.putScore(this.keys.seen, id, score);
  }

  seeAhead(user: string, time: number): void {
    this.putScore(this.keys.ahead, `${time}:${user}`, time);
  }

  #appendBytes(key: string, string: StringValue, bytes: Uint8Array): void {
    const { core } = this.db;
    const length = core.stage(bytes);
    this.#append(key, string, { address: core.staged, length });
  }

  /** Requires: the bytes were staged after the key was added, which uses the stage too. */
  #append(key: string, string: StringValue, { address, length }: Staged): void {
    const { db } = this;
    if (this.isFed) this.frame.feedAs(["APPEND", key, db.core.window(address, length).slice()]);
    string.append(address, length);
    db.emit("append", key);
  }

  #addToSketch(key: string, rows: Rows): void {
    const { db } = this;
    // The TTL that follows needs a key.
    if (db.peek(key) === 0) this.frame.feedAs(["PFADD", key]);
    const add = this.#owner.users.prepareToAdd(new Sketch(db.core, sketchToEdit(db, key).cell), rows);
    this.write.lastSteps.push(() => this.#announceUsers("pfadd", key, add()));
  }

  #announceUsers(event: "sadd" | "pfadd", key: string, count: number): void {
    if (count === 0) return;
    this.db.emit(event, key);
    if (!this.isFed) return;
    const { users, batch } = this.#owner;
    this.frame.feedAs([event, key, ...Array.from(users.changed(count), (row) => batch.users.bytesAt(row))]);
  }
}
