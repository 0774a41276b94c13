// Where one user is in a day's keys: how to give that to an heir, and how to erase it.

import { ROLL_RECORD, wordsOf } from "../indexes/records.js";
import { pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";
import type { Bucket } from "../time/buckets.js";
import { dayBucket } from "../time/buckets.js";
import type { Place } from "./places.js";
import { keysAt } from "./places.js";
import type { Transaction } from "./transaction.js";

const ROLLS_A_READ = 100;

/** A user as one shard's keys name them: sets by id, and the rest by number. */
export interface Subject {
  shard: ShardKeys;
  id: string;
  numbers: number[];
}

export interface Trace {
  give?(to: Transaction, person: string, now: number): void;
  erasers: Command[];
  /** If it is set, the erasers are a transaction of their own in this shard, before those of the subject's. */
  shard?: ShardKeys;
}

/** A key that has just expired would come back for good, unless it is given its TTL again. */
export function withLifetime(erasers: Command[], lifetime: number | undefined): Command[] {
  const keys = lifetime === undefined ? [] : [...new Set(erasers.map(([, key]) => key))];
  return [...erasers, ...keys.map((key): Command => ["pexpire", key, Number(lifetime)])];
}

/** For each place, the commands that take the subject out, which are none if it is not there. It only reads. */
export async function erasersAt(
  space: Namespace,
  subject: Subject,
  places: readonly Place[],
): Promise<Command[][]> {
  const { shard, id, numbers } = subject;
  const keys = places.map((place) => keysAt(space, shard, place));
  const erasers = places.map((): Command[] => []);
  for (const member of space.counting === "set" ? [id] : numbers) {
    const isSet = typeof member === "string";
    const held = await space.commands.readEach(
      shard,
      keys.map(({ users }) => [isSet ? "sismember" : "getbit", users, member]),
    );
    keys.forEach(({ users }, at) => {
      if (Number(held[at]) === 1)
        erasers[at].push(isSet ? ["srem", users, id] : ["setbit", users, member, 0]);
    });
  }
  const rolls = keys.flatMap(({ roll }, at) => (roll ? [{ roll, own: erasers[at] }] : []));
  for (const page of pagesOf(rolls, ROLLS_A_READ)) {
    const strings = await space.port.readBytes(page.map(({ roll }) => roll));
    page.forEach(({ roll, own }, index) => {
      const words = wordsOf(strings[index]);
      for (const number of numbers)
        for (let at = words.indexOf(number + 1); at >= 0; at = words.indexOf(number + 1, at + 1))
          own.push(["setrange", roll, ROLL_RECORD * at, new Uint8Array(ROLL_RECORD)]);
    });
  }
  return erasers;
}

/** A look for one user in one day. */
export class Search {
  readonly bucket: Bucket;
  /** The event names that the subject may have had. The index of users fills it. */
  readonly events = new Set([""]);

  /**
   * An index may skip keys that others show cannot have the subject. That holds unless another edit has taken the subject
   * out while a writer was adding more, which calls for `isThorough`.
   */
  constructor(
    readonly space: Namespace,
    readonly subject: Subject,
    day: number,
    private readonly heir: string | undefined,
    private readonly isThorough: boolean,
  ) {
    this.bucket = dayBucket(space.zone, day);
  }

  get isErasing(): boolean {
    return this.heir === undefined;
  }

  /** The subject's traces in some places, and those of the places that are worth a closer look. */
  async among<Kind extends Place>(places: Kind[]): Promise<{ traces: Trace[]; places: Kind[] }> {
    const { space, subject } = this;
    const erasers = await erasersAt(space, subject, places);
    const found = [...places.entries()].filter(([at]) => erasers[at].length > 0);
    // A user who only gets a new number stays in the sets, which name users by id.
    const stays = space.counting === "set" && this.heir === subject.id;
    const traces = (stays ? [] : found).map(
      ([at, place]): Trace => ({
        give: (to, person, now) => to.addAt(place, [person], now),
        erasers: withLifetime(erasers[at], space.retention.lifetimeOfBucket(place.bucket, space.now())),
      }),
    );
    return { traces, places: this.isThorough ? places : found.map(([, place]) => place) };
  }
}
