// The part of a merge that names users. Two dictionaries number them differently, so they travel as ids. Adding one
// twice changes no answer.

import type { Bucket } from "../time/buckets.js";
import { PRESENCE_HORIZON } from "../time/days.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { commit } from "../people/moving.js";
import { keysAt, type Place } from "../people/places.js";
import { Roster } from "../people/roster.js";
import { Transaction } from "../people/transaction.js";
import { UserBits } from "../people/user-bits.js";
import { allFinished, groupBy, pagesOf } from "../store/port.js";
import { originOf, wordsOf } from "../indexes/records.js";

const USERS_A_TRANSACTION = 10_000;

/** A user, and in a sequence or a list of who is online, a time. */
interface Entry {
  id: string;
  time: number;
}

type Write = (transaction: Transaction, entries: Entry[]) => void;

const idsOf = (entries: Entry[]): string[] => entries.map(({ id }) => id);

/** Carries the users of one of the source's shards over. */
export class UserMerge {
  readonly #roster: Roster;
  /** The source's ids by number. */
  readonly #ids = new Map<number, string>();
  /** Small writes go together, since most cells have few users. */
  #waiting: [Entry[], Write][] = [];
  #waitingCount = 0;

  constructor(
    private readonly target: Namespace,
    private readonly source: Namespace,
    private readonly shard: ShardKeys,
  ) {
    this.#roster = new Roster(target);
  }

  async #readDictionary(): Promise<void> {
    const { source, shard } = this;
    for await (const page of source.scan(shard, "hscan", shard.ids)) {
      for (let at = 0; at < page.length; at += 2) this.#ids.set(Number(page[at + 1]), page[at]);
    }
  }

  /** `into` is the same place, but for a value that is past the target's cap. */
  async addPlace(from: Place, into: Place): Promise<void> {
    const { source, shard, target } = this;
    const { users, roll } = keysAt(source, shard, from);
    if (source.counting === "hll") return this.#addSketch(users, into);
    const write: Write = (to, entries) =>
      to.at(into, target.now(), (key, ownRoll) => to.addIds(key, idsOf(entries), ownRoll));
    if (source.counting === "set") {
      for await (const page of source.scan(shard, "sscan", users))
        await this.#add(
          page.map((id) => ({ id, time: 0 })),
          write,
        );
      return;
    }
    const bits = await UserBits.read(source, shard, roll ? [users, roll] : [users]);
    await this.#add(await this.#entriesOf([...bits.numbers()], () => 0), write);
  }

  async addSequence(bucket: Bucket, event: string): Promise<void> {
    const [bytes] = await this.source.port.readBytes([this.shard.of(bucket.day).sequence(event)]);
    const words = wordsOf(bytes);
    const numbers = Array.from({ length: words.length >>> 1 }, (_, at) => words[2 * at] - 1);
    await this.#add(
      await this.#entriesOf(numbers, (at) => originOf(bucket.day) + words[2 * at + 1]),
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

  async addPresence(): Promise<void> {
    const { source, shard, target } = this;
    const now = target.now();
    const read = async (key: string, idIn: (member: string) => string): Promise<Entry[]> =>
      Array.from(await source.readHash(shard, key, "zscan"), ([member, time]) => ({
        id: idIn(member),
        time: Number(time),
      }));
    const seen = await read(shard.online, (id) => id);
    const ahead = await read(shard.ahead, (member) => member.slice(member.indexOf(":") + 1));
    await this.#add(
      [...seen, ...ahead].filter(({ time }) => Math.abs(time - now) <= PRESENCE_HORIZON),
      (to, entries) => {
        for (const { id, time } of entries) if (time > now) to.seeAhead(id, time);
        to.seeIds(entries.filter(({ time }) => time <= now).map(({ id, time }) => [id, time]));
        for (const key of [to.shard.online, to.shard.ahead]) {
          to.trim(key, now - PRESENCE_HORIZON);
          if (target.keepDays !== null) to.expire(key, 2 * PRESENCE_HORIZON);
        }
      },
    );
  }

  async flush(): Promise<void> {
    const { target } = this;
    const waiting = this.#waiting;
    this.#waiting = [];
    this.#waitingCount = 0;
    if (waiting.length === 0) return;
    const people = await this.#roster.meet(waiting.flatMap(([entries]) => idsOf(entries)));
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
    await allFinished(Array.from(transactions.values(), (transaction) => commit(this.#roster, transaction)));
  }

  /** A blank record has the number -1, and a user who is being forgotten has no id. */
  async #entriesOf(numbers: number[], timeAt: (at: number) => number): Promise<Entry[]> {
    // The dictionary is read when first needed, and again if the source has met new users since.
    if (numbers.some((number) => number >= 0 && !this.#ids.has(number))) await this.#readDictionary();
    const entries: Entry[] = [];
    numbers.forEach((number, at) => {
      const id = this.#ids.get(number);
      if (id) entries.push({ id, time: timeAt(at) });
      else this.#ids.set(number, "");
    });
    return entries;
  }

  async #add(entries: Entry[], write: Write): Promise<void> {
    for (const page of pagesOf(entries, USERS_A_TRANSACTION)) {
      this.#waiting.push([page, write]);
      this.#waitingCount += page.length;
      if (this.#waitingCount >= USERS_A_TRANSACTION) await this.flush();
    }
  }

  async #addSketch(key: string, into: Place): Promise<void> {
    const { source, target } = this;
    const [bytes] = await source.port.readBytes([key]);
    if (!bytes) return;
    const shard = target.shards[source.shards.indexOf(this.shard) % target.shards.length];
    const transaction = new Transaction(target, shard);
    const incoming = shard.scratch("incoming");
    transaction.at(into, target.now(), (users) => {
      transaction.add("set", incoming, bytes);
      transaction.add("pfmerge", users, incoming);
      transaction.add("del", incoming);
    });
    await transaction.send(this.#roster);
  }
}
