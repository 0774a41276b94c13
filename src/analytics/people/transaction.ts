// One transaction of writes to one shard, as commands. Those that name users wait for the users' numbers.

import type { Int64 } from "../../numbers/int64.js";
import type { Bucket } from "../time/buckets.js";
import { indexBucket, type KeyWriter } from "../store/key-writer.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { type Command, pagesOf } from "../store/port.js";
import { bytesOfWords, originOf, suitsRoll } from "../indexes/records.js";
import { keysAt, type Place } from "./places.js";
import { editionIn, type Roster } from "./roster.js";

const SIGHTINGS_A_COMMAND = 500;

type Pending = (numberOf: (id: string) => number, lengthOf: (roll: string) => number) => Command;

export interface Outcome {
  hasGainedDay: boolean;
  hasLostDay: boolean;
  /** An edit came between the roster's lookups and the writes, so these may have gone under an old id or number. */
  isOvertaken: boolean;
}

const setBits = (key: string, numbers: number[]): Command => [
  "bitfield",
  key,
  numbers.flatMap((number) => ["SET", "u1", number, 1]),
];

export class Transaction implements KeyWriter {
  /** Everyone whom it names. */
  readonly users = new Set<string>();
  readonly days = new Set<number>();
  readonly #numbered = new Set<string>();
  readonly #rolls: string[] = [];
  readonly #index: Command[] = [];
  readonly #commands: (Command | Pending)[] = [];

  constructor(
    readonly space: Namespace,
    readonly shard: ShardKeys,
  ) {}

  add(...command: Command): void {
    this.#commands.push(command);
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

  indexDay(day: number, name: string, oldest: number | undefined): void {
    if (this.days.has(day)) return;
    this.days.add(day);
    this.#index.push(["zadd", this.shard.days, day, name]);
    if (oldest !== undefined) this.#index.push(["zremrangebyscore", this.shard.days, "-inf", `(${oldest}`]);
  }

  trim(key: string, least: number): void {
    this.add("zremrangebyscore", key, "-inf", `(${least}`);
  }

  expire(key: string, milliseconds: number | undefined): void {
    if (milliseconds !== undefined) this.add("pexpire", key, milliseconds);
  }

  /** With bitmaps, they go to `roll` if there is one and they suit it. */
  addIds(key: string, ids: readonly string[], roll?: string): void {
    const { counting } = this.space;
    const distinct = [...new Set(ids)];
    this.name(distinct, counting === "bitmap");
    if (counting !== "bitmap") {
      this.add(counting === "set" ? "sadd" : "pfadd", key, distinct);
      return;
    }
    if (roll) this.#rolls.push(roll);
    this.#commands.push((numberOf, lengthOf) => {
      const numbers = distinct.map(numberOf);
      const highest = numbers.reduce((a, b) => Math.max(a, b));
      if (!roll || !suitsRoll(lengthOf(roll), numbers.length, highest)) return setBits(key, numbers);
      return ["append", roll, bytesOfWords(numbers.map((number) => number + 1))];
    });
  }

  appendRecords(key: string, day: number, ids: readonly string[], times: ArrayLike<number>): void {
    this.name(ids, true);
    this.#commands.push((numberOf) => [
      "append",
      key,
      bytesOfWords(ids.flatMap((id, at) => [numberOf(id) + 1, times[at] - originOf(day)])),
    ]);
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

  /** For edits: lists a place in this shard, and gives `write` its keys, which then get their TTL. */
  at(place: Place, now: number, write: (users: string, roll?: string) => void): void {
    const { space, shard } = this;
    const { bucket, facet } = place;
    const { users, roll } = keysAt(space, shard, place);
    const cells = facet && shard.key("cells", bucket.name, facet.name);
    write(users, roll);
    if (facet && cells) this.increment(cells, place.name, 0);
    for (const key of [users, roll, cells]) if (key) this.expire(key, space.lifetimeOfBucket(bucket, now));
    this.indexDay(bucket.day, shard.of(bucket.day).name, undefined);
    if (bucket.grain) indexBucket(this, space, shard, bucket, now);
  }

  /** For edits: the same for an event's sequence. */
  addToSequence(
    day: Bucket,
    event: string,
    ids: readonly string[],
    times: ArrayLike<number>,
    now: number,
  ): void {
    const key = this.shard.of(day.day).sequence(event);
    this.appendRecords(key, day.day, ids, times);
    this.expire(key, this.space.lifetimeOf(day.day, now));
    this.indexDay(day.day, day.name, undefined);
  }

  /** Requires: the roster has met the users. */
  async send(roster: Roster): Promise<Outcome> {
    const { space, shard } = this;
    await roster.enrol(shard, [...this.#numbered]);
    const lengths = await space.run(
      shard,
      this.#rolls.map((roll) => ["strlen", roll]),
    );
    const rolls = new Map(this.#rolls.map((roll, at) => [roll, Number(lengths[at])]));
    const numberOf = (id: string): number => Number(roster.numberOf(shard, id));
    const commands = this.#commands.map((command) =>
      typeof command === "function" ? command(numberOf, (roll) => Number(rolls.get(roll))) : command,
    );
    const replies = await space.run(shard, [...this.#index, ...commands, ["get", shard.edition]]);
    const changed = (name: string): boolean =>
      this.#index.some(([own], at) => own === name && Number(replies[at]) > 0);
    return {
      hasGainedDay: changed("zadd"),
      hasLostDay: changed("zremrangebyscore"),
      isOvertaken: this.users.size > 0 && editionIn(replies.at(-1)) !== roster.editionOf(shard),
    };
  }

  protected name(ids: readonly string[], needNumbers: boolean): void {
    for (const id of ids) {
      this.users.add(id);
      if (needNumbers) this.#numbered.add(id);
    }
  }
}
