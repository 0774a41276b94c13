// The part of a merge that names users. Two dictionaries number them differently, so they travel as ids. Adding one
// twice changes no answer.

import type { ListedRow } from "../../wasm/event-scan.js";
import { scanIdOf, userOfScanId } from "../indexes/events/ids.js";
import { tidyPresence, userAhead } from "../indexes/presence.js";
import { originOf } from "../indexes/records.js";
import { allFinished, groupBy, pagesOf } from "../lists.js";
import { commitAlways } from "../people/moving.js";
import type { UserKeys } from "../people/places.js";
import { keysAt, type Place } from "../people/places.js";
import { Roster } from "../people/roster.js";
import { Transaction } from "../people/transaction.js";
import { UserBits } from "../people/user-bits.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Bucket } from "../time/buckets.js";
import { PRESENCE_HORIZON } from "../time/days.js";

const USERS_A_TRANSACTION = 10_000;

/** A user, and in a sequence or a list of who is online, a time. */
interface Entry {
  id: string;
  time: number;
}

type Write = (transaction: Transaction, entries: Entry[]) => void;

const idsOf = (entries: Entry[]): string[] => entries.map(({ id }) => id);

/** Carries the source's users over. */
export class UserMerge {
  readonly roster: Roster;
  /** By shard, the source's ids by number. */
  readonly #ids: Map<number, string>[];
  /** Small writes go together, since most cells have few users. */
  #waiting: [Entry[], Write][] = [];
  #waitingCount = 0;

  constructor(
    private readonly target: Namespace,
    private readonly source: Namespace,
  ) {
    this.roster = new Roster(target);
    this.#ids = source.shards.map(() => new Map());
  }

  /** `into` is the same place, but for a value that is past the target's cap. */
  async addPlace(shard: ShardKeys, from: Place, into: Place): Promise<void> {
    const { source, target } = this;
    const keys = keysAt(source, shard, from);
    if (source.counting === "hll") return this.#addSketch(shard, keys.users, into);
    await this.#add(
      (await this.idsIn(shard, keys)).map((id) => ({ id, time: 0 })),
      (to, entries) => to.addAt(into, idsOf(entries), target.now()),
    );
  }

  /** The users in some of the source's keys. Requires: it counts exactly. */
  async idsIn(shard: ShardKeys, keys: UserKeys): Promise<string[]> {
    const { source } = this;
    if (source.counting === "set") {
      const pages: string[][] = [];
      for await (const page of source.commands.scan(shard, "sscan", keys.users)) pages.push(page);
      return [...new Set(pages.flat())];
    }
    const bits = await UserBits.read(source, shard, Object.values(keys));
    return this.namesOf(Array.from(bits.numbers(), (number) => scanIdOf(source, shard.number, number)));
  }

  async addSequence(bucket: Bucket, event: string, rows: ListedRow[]): Promise<void> {
    const ids = await this.namesOf(rows.map(({ id }) => id));
    await this.#add(
      rows.map(({ time }, at) => ({ id: ids[at], time: originOf(bucket.day) + time })),
      (to, entries) =>
        to.addToSequence(
          bucket,
          event,
          idsOf(entries),
          entries.map(({ time }) => time),
          this.target.now(),
        ),
    );
  }

  async addPresence(shard: ShardKeys): Promise<void> {
    const { source, target } = this;
    const now = target.now();
    const read = async (key: string, idIn: (member: string) => string): Promise<Entry[]> =>
      Array.from(await source.commands.readHash(shard, key, "zscan"), ([member, time]) => ({
        id: idIn(member),
        time: Number(time),
      }));
    const sightings = [...(await read(shard.online, (id) => id)), ...(await read(shard.ahead, userAhead))];
    await this.#add(
      sightings.filter(({ time }) => Math.abs(time - now) <= PRESENCE_HORIZON),
      (to, entries) => {
        for (const { id, time } of entries) if (time > now) to.seeAhead(id, time);
        to.seeIds(entries.filter(({ time }) => time <= now).map(({ id, time }) => [id, time]));
        for (const key of [to.shard.online, to.shard.ahead]) tidyPresence(to, target, to.shard, key, now);
      },
    );
  }

  /** The source's users with these ids of a scan. A blank row gives the empty name, and so does a user who is being forgotten. */
  async namesOf(scanIds: number[]): Promise<string[]> {
    const users = scanIds.map((id) => (id === 0 ? undefined : userOfScanId(this.source, id)));
    // A dictionary is read when first needed, and again if the source has met new users since.
    const unknown = users.filter((user) => user && !this.#ids[user.shard.number].has(user.number));
    for (const shard of new Set(unknown.map((user) => user?.shard)))
      if (shard) await this.#readDictionary(shard);
    return users.map((user) => {
      if (!user) return "";
      const ids = this.#ids[user.shard.number];
      if (!ids.has(user.number)) ids.set(user.number, "");
      return ids.get(user.number) ?? "";
    });
  }

  async flush(): Promise<void> {
    const { target } = this;
    const waiting = this.#waiting;
    this.#waiting = [];
    this.#waitingCount = 0;
    if (waiting.length === 0) return;
    const people = await this.roster.meet(waiting.flatMap(([entries]) => idsOf(entries)));
    const transactions = new Map<ShardKeys, Transaction>();
    for (const [entries, write] of waiting) {
      const renamed =
        people.size === 0 ? entries : entries.map(({ id, time }) => ({ id: people.get(id) ?? id, time }));
      for (const [shard, own] of groupBy(renamed, ({ id }) => target.shardOf(id))) {
        const transaction = transactions.get(shard) ?? new Transaction(target, shard);
        transactions.set(shard, transaction);
        write(transaction, own);
      }
    }
    await allFinished(
      Array.from(transactions.values(), (transaction) => commitAlways(this.roster, transaction)),
    );
  }

  async #readDictionary(shard: ShardKeys): Promise<void> {
    for await (const page of this.source.commands.scan(shard, "hscan", shard.ids)) {
      for (let at = 0; at < page.length; at += 2) this.#ids[shard.number].set(Number(page[at + 1]), page[at]);
    }
  }

  async #add(entries: Entry[], write: Write): Promise<void> {
    for (const page of pagesOf(
      entries.filter(({ id }) => id !== ""),
      USERS_A_TRANSACTION,
    )) {
      this.#waiting.push([page, write]);
      this.#waitingCount += page.length;
      if (this.#waitingCount >= USERS_A_TRANSACTION) await this.flush();
    }
  }

  async #addSketch(from: ShardKeys, key: string, into: Place): Promise<void> {
    const { source, target } = this;
    const [bytes] = await source.port.readBytes([key]);
    if (!bytes) return;
    const shard = target.shards[from.number % target.shards.length];
    const transaction = new Transaction(target, shard);
    const incoming = shard.scratch("incoming");
    const { users } = keysAt(target, shard, into);
    transaction.add("set", incoming, bytes);
    transaction.add("pfmerge", users, incoming);
    transaction.add("del", incoming);
    transaction.expire(users, target.retention.lifetimeOfBucket(into.bucket, target.now()));
    transaction.list(into, target.now());
    await commitAlways(this.roster, transaction);
  }
}
