// One transaction of writes to one shard, as commands. Those that name users wait for the users' numbers.

import type { Int64 } from "../../numbers/int64.js";
import { PART_BYTES } from "../indexes/events/blocks.js";
import { bytesOfWords, MOST_UNROLLED_NAMES, originOf, suitsRoll } from "../indexes/records.js";
import { pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Expectation } from "../store/commit.js";
import { MOST_ARGUMENTS } from "../store/commit.js";
import { indexBucket, type KeyWriter } from "../store/key-writer.js";
import { newHeader } from "../store/log-header.js";
import type { Command } from "../store/port.js";
import { newToken } from "../store/tokens.js";
import type { Bucket } from "../time/buckets.js";
import type { UserKeys } from "./places.js";
import { keysAt, type Place } from "./places.js";
import { editionIn, type Roster } from "./roster.js";

const SIGHTINGS_A_COMMAND = 500;

const MOST_SMALL_KEYS = 10_000;

/** What is looked up just before the writes. */
interface Facts {
  numberOf(id: string): number;
  /** A roll's length, or undefined if it is not to be used. */
  lengthOf(roll: string): number | undefined;
  /** The key of the part of a day's events that has room. */
  logOf(day: number): string;
}

type Pending = (facts: Facts) => Command[];

/** A key whose size decides where something is written. */
interface Gauge {
  command: [name: string, key: string];
  limit: number;
}

export interface Outcome {
  hasGainedDay: boolean;
  /** An edit came between the roster's lookups and the writes, so these may have gone under an old id or number. */
  isOvertaken: boolean;
}

const setBits = (key: string, numbers: number[]): Command[] =>
  pagesOf(numbers, MOST_ARGUMENTS / 4).map((page) => [
    "bitfield",
    key,
    page.flatMap((number) => ["SET", "u1", number, 1]),
  ]);

const appending = (key: string, bytes: Uint8Array, lifetime: number | undefined): Command[] => [
  ["set", key, newHeader(), "NX"],
  ["append", key, bytes],
  ...(lifetime === undefined ? [] : [["pexpire", key, lifetime] satisfies Command]),
];

export class Transaction implements KeyWriter {
  /** Everyone whom it names. */
  readonly users = new Set<string>();
  readonly days = new Set<number>();
  /** Unless these hold, nothing is written. */
  readonly expected: Expectation[] = [];
  /** The shard's revision as it was known when the writes were worked out. */
  #revision: string | null = null;
  readonly #numbered = new Set<string>();
  /** Each with the gauge that must be at its limit for it to be used, if there is one. */
  readonly #rolls = new Map<string, string | undefined>();
  readonly #gauges = new Map<string, Gauge>();
  readonly #eventDays = new Set<number>();
  readonly #commands: (Command | Pending)[] = [];

  constructor(
    readonly space: Namespace,
    readonly shard: ShardKeys,
  ) {
    this.acceptRevision();
  }

  acceptRevision(): void {
    this.#revision = this.space.revisions.get(this.shard) ?? null;
  }

  add(...command: Command): void {
    this.#commands.push(command);
  }

  put(key: string, field: string, value: string): void {
    this.add("hset", key, field, value);
  }

  increment(key: string, field: string, amount: Int64): void {
    this.add("hincrby", key, field, String(amount));
  }

  incrementFloat(key: string, field: string, amount: number): void {
    this.add("hincrbyfloat", key, field, amount);
  }

  incrementScore(key: string, member: string, amount: number): void {
    this.add("zincrby", key, amount, member);
  }

  putScore(key: string, member: string, score: number): void {
    this.add("zadd", key, score, member);
  }

  indexDay(day: number): void {
    if (this.days.has(day)) return;
    const { days, stamps } = this.shard;
    const { name, writesField } = this.shard.of(day);
    this.days.add(day);
    this.add("zadd", days, day, name);
    this.add("hsetnx", stamps, name, newToken());
    this.add("hincrby", stamps, writesField, 1);
  }

  trim(key: string, least: number): void {
    this.add("zremrangebyscore", key, "-inf", `(${least}`);
  }

  expire(key: string, milliseconds: number | undefined): void {
    if (milliseconds !== undefined) this.add("pexpire", key, milliseconds);
  }

  /** With bitmaps, they go to the roll if there is one and they suit it. */
  addIds({ users, roll }: UserKeys, ids: readonly string[]): void {
    const { counting } = this.space;
    const distinct = [...new Set(ids)];
    this.name(distinct, counting === "bitmap");
    if (counting !== "bitmap") {
      for (const page of pagesOf(distinct, MOST_ARGUMENTS))
        this.add(counting === "set" ? "sadd" : "pfadd", users, page);
      return;
    }
    if (roll && !this.#rolls.has(roll)) this.#rolls.set(roll, undefined);
    this.#commands.push(({ numberOf, lengthOf }) => {
      const numbers = distinct.map(numberOf);
      const highest = numbers.reduce((a, b) => Math.max(a, b));
      const length = roll ? lengthOf(roll) : undefined;
      if (!roll || length === undefined || !suitsRoll(length, numbers.length, highest))
        return setBits(users, numbers);
      return [["append", roll, bytesOfWords(numbers.map((number) => number + 1))]];
    });
  }

  /** Adds to a place's users, and gives its keys their TTL. `nameCount` is how many event names come with them. */
  addIdsAt(place: Place, ids: readonly string[], lifetime: number | undefined, nameCount = 1): void {
    const keys = keysAt(this.space, this.shard, place);
    if (keys.roll && !place.facet && nameCount <= MOST_UNROLLED_NAMES) {
      const { counters } = this.shard.of(place.bucket.day);
      this.#gauges.set(counters, { command: ["hlen", counters], limit: MOST_UNROLLED_NAMES + 1 });
      this.#rolls.set(keys.roll, counters);
    }
    this.addIds(keys, ids);
    for (const key of Object.values(keys)) this.expire(key, lifetime);
  }

  appendRecords(key: string, day: number, ids: readonly string[], times: ArrayLike<number>): void {
    this.name(ids, true);
    this.#commands.push(({ numberOf }) => [
      ["append", key, bytesOfWords(ids.flatMap((id, at) => [numberOf(id) + 1, times[at] - originOf(day)]))],
    ]);
  }

  /** Appends to a day's events. Requires: `encode` asks only for the numbers of users that have been named. */
  appendBlocks(
    day: number,
    lifetime: number | undefined,
    encode: (numberOf: Facts["numberOf"]) => Uint8Array,
  ): void {
    const first = this.shard.of(day).events(0);
    this.#gauges.set(first, { command: ["strlen", first], limit: PART_BYTES });
    this.#eventDays.add(day);
    this.#commands.push(({ numberOf, logOf }) => appending(logOf(day), encode(numberOf), lifetime));
  }

  /** For edits: gives the rows that name a number of some shard to a person of this one. */
  addMove(day: number, shard: ShardKeys, number: number, person: string, now: number): void {
    const [keys, lifetime] = [this.shard.of(day), this.space.retention.lifetimeOf(day, now)];
    this.name([person], true);
    this.#commands.push(({ numberOf }) =>
      appending(keys.moves, bytesOfWords([shard.number, number + 1, numberOf(person) + 1]), lifetime),
    );
    this.indexDay(day);
  }

  /** Raises each user's latest time. */
  seeIds(latest: [user: string, time: number][]): void {
    this.name(
      latest.map(([user]) => user),
      false,
    );
    for (const page of pagesOf(latest, SIGHTINGS_A_COMMAND)) {
      this.add(
        "zadd",
        this.shard.online,
        "GT",
        page.flatMap(([user, time]) => [time, user]),
      );
    }
  }

  seeAhead(user: string, time: number): void {
    this.users.add(user);
    this.putScore(this.shard.ahead, `${time}:${user}`, time);
  }

  /** For edits: adds users to a place, and lists that in this shard. */
  addAt(place: Place, ids: readonly string[], now: number): void {
    this.addIdsAt(place, ids, this.space.retention.lifetimeOfBucket(place.bucket, now));
    this.list(place, now);
  }

  list(place: Place, now: number): void {
    const { space, shard } = this;
    const { bucket, facet } = place;
    if (facet) {
      const cells = shard.key("cells", bucket.name, facet.name);
      this.increment(cells, place.name, 0);
      this.expire(cells, space.retention.lifetimeOfBucket(bucket, now));
    }
    this.indexDay(bucket.day);
    if (bucket.grain) indexBucket(this, shard, bucket);
  }

  /** For edits: adds to an event's sequence, and lists its day. */
  addToSequence(
    day: Bucket,
    event: string,
    ids: readonly string[],
    times: ArrayLike<number>,
    now: number,
  ): void {
    const key = this.shard.of(day.day).sequence(event);
    this.appendRecords(key, day.day, ids, times);
    this.expire(key, this.space.retention.lifetimeOf(day.day, now));
    this.indexDay(day.day);
  }

  /** It gives undefined if the store was not as expected, and nothing was written. Requires: the roster has met the users. */
  async send(roster: Roster): Promise<Outcome | undefined> {
    const { space, shard } = this;
    await roster.enrol(shard, [...this.#numbered]);
    const facts = await this.#lookUp(roster);
    const writes = this.#commands.flatMap((command) =>
      typeof command === "function" ? command(facts) : [command],
    );
    const gauges = [...this.#gauges.values()];
    const replies = await space.commands.commit(shard, {
      reads: [
        ["get", shard.edition],
        ...gauges.map(({ command }) => command),
        ...Array.from(this.days, (day): Command => ["hexists", shard.stamps, shard.of(day).name]),
      ],
      expected: [[["get", shard.revision], this.#revision], ...this.expected],
      writes,
    });
    if (!replies) {
      await space.readRevision(shard);
      return undefined;
    }
    this.#noteSizes(gauges, replies.slice(1));
    return {
      hasGainedDay: replies.slice(1 + gauges.length).some((had) => Number(had) === 0),
      isOvertaken: this.users.size > 0 && editionIn(replies[0]) !== roster.editionOf(shard),
    };
  }

  /** Gives the keys that are at their limit. */
  #noteSizes(gauges: Gauge[], sizes: unknown[]): Set<string> {
    const { smallKeys } = this.space;
    const large = new Set<string>();
    if (smallKeys.size > MOST_SMALL_KEYS) smallKeys.clear();
    for (const [at, { command, limit }] of gauges.entries())
      (Number(sizes[at]) < limit ? smallKeys : large).add(command[1]);
    for (const key of large) smallKeys.delete(key);
    return large;
  }

  async #lookUp(roster: Roster): Promise<Facts> {
    const { space, shard } = this;
    const run = (commands: Command[]): Promise<unknown[]> => space.commands.run(shard, commands);
    const unknown = [...this.#gauges.values()].filter(({ command }) => !space.smallKeys.has(command[1]));
    const large = this.#noteSizes(unknown, await run(unknown.map(({ command }) => command)));
    const rolls = [...this.#rolls].filter(([, gauge]) => !gauge || large.has(gauge)).map(([roll]) => roll);
    const replies = await run(rolls.map((roll) => ["strlen", roll]));
    const lengths = new Map(rolls.map((roll, at) => [roll, Number(replies[at])]));
    const parts = new Map<number, number>();
    for (const day of this.#eventDays) {
      let part = large.has(shard.of(day).events(0)) ? 1 : 0;
      while (part > 0 && Number((await run([["strlen", shard.of(day).events(part)]]))[0]) >= PART_BYTES)
        part++;
      parts.set(day, part);
    }
    return {
      numberOf: (id) => Number(roster.numberOf(shard, id)),
      lengthOf: (roll) => lengths.get(roll),
      logOf: (day) => shard.of(day).events(parts.get(day) ?? 0),
    };
  }

  protected name(ids: readonly string[], needNumbers: boolean): void {
    for (const id of ids) {
      this.users.add(id);
      if (needNumbers) this.#numbered.add(id);
    }
  }
}
