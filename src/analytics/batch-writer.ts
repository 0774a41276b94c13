import type { Activity, Batch, DayBatch } from "./batch.js";
import { dayName } from "./days.js";
import { offsetsOf } from "./dictionary.js";
import { counterField } from "./keys.js";
import type { Namespace } from "./namespace.js";
import { allFinished, type Command } from "./port.js";
import { PRESENCE_HORIZON, presenceCommands, type Sighting } from "./presence.js";
import { Roster } from "./roster.js";

const IDS_A_LOOKUP = 10_000;

/** `array` with room for `length` entries, the new ones holding `fill`. */
function padded(array: number[], length: number, fill: number): number[] {
  while (array.length < length) array.push(fill);
  return array;
}

/**
 * Turns batches into one transaction a shard. It remembers the offsets of the ids in its roster, and lives
 * no longer than one call, so a store that was emptied in between never gets an old offset.
 */
export class BatchWriter {
  readonly users: Roster;
  readonly items: Roster;
  readonly #space: Namespace;
  // Each of these is indexed by roster number. The last two are blank between uses.
  readonly #offsets: number[] = [];
  readonly #itemCounts: number[] = [];
  readonly #latestTimes: number[] = [];

  constructor(space: Namespace) {
    this.#space = space;
    this.users = new Roster(space.shards.length);
    this.items = new Roster(space.shards.length);
  }

  async write(batch: Batch): Promise<void> {
    const space = this.#space;
    await space.open("write");
    if (space.counting === "bitmap") await this.#learnOffsets();

    const now = space.now();
    const oldest = space.oldestKeptDay(now);
    const commands = this.#presence(batch, now);
    for (const [day, dayBatch] of batch.days) {
      if (day < oldest) continue;
      this.#changesTo(day, dayBatch).forEach((byKey, shard) => {
        if (byKey.size === 0) return;
        const index = space.shards[shard].days;
        commands[shard].push(["zadd", index, day, dayName(day)]);
        if (space.keepDays !== null) commands[shard].push(["zremrangebyscore", index, "-inf", `(${oldest}`]);
        for (const [key, changes] of byKey) {
          for (const change of changes) commands[shard].push(change);
          commands[shard].push(...space.expiry(key, day, now));
        }
      });
    }
    await allFinished(space.shards.map((shard, i) => space.run(shard, commands[i])));
  }

  /** For each shard, the day's commands by key. */
  #changesTo(day: number, { all, byEvent, items }: DayBatch): Map<string, Command[]>[] {
    const { shards } = this.#space;
    const changes = shards.map(() => new Map<string, Command[]>());
    const activities: [string, Activity][] = [["", all], ...byEvent];

    // A reader adds up the counters of all shards, so these go to one that is written to anyway.
    const home = all.users.length > 0 ? this.users.shardOf(all.users[0]) : 0;
    const counters = shards[home].counters(day);
    changes[home].set(
      counters,
      activities.map(([event, { count }]) => ["hincrby", counters, counterField(event), count]),
    );
    for (const [event, activity] of activities) {
      this.users.byShard(activity.users).forEach((users, shard) => {
        if (users.length === 0) return;
        const key = shards[shard].users(day, event);
        changes[shard].set(key, [this.#addUsers(key, users)]);
      });
    }
    this.items.byShard(items).forEach((numbers, shard) => {
      if (numbers.length === 0) return;
      const key = shards[shard].items(day);
      changes[shard].set(key, this.#countItems(key, numbers));
    });
    return changes;
  }

  async #learnOffsets(): Promise<void> {
    const { names } = this.users;
    const known = this.#offsets.length;
    const unknown = Array.from({ length: names.length - known }, (_, i) => known + i);
    padded(this.#offsets, names.length, 0);
    const learn = async (users: number[], shard: number): Promise<void> => {
      for (let start = 0; start < users.length; start += IDS_A_LOOKUP) {
        const some = users.slice(start, start + IDS_A_LOOKUP);
        const ids = some.map((user) => names[user]);
        const offsets = await offsetsOf(this.#space, this.#space.shards[shard], ids);
        for (let i = 0; i < some.length; i++) this.#offsets[some[i]] = offsets[i];
      }
    };
    await allFinished(this.users.byShard(unknown).map(learn));
  }

  #addUsers(key: string, users: number[]): Command {
    const { counting, port } = this.#space;
    if (counting !== "bitmap") {
      return [counting === "set" ? "sadd" : "pfadd", key, users.map((user) => this.users.names[user])];
    }
    if (!port.embedded)
      return ["bitfield", key, users.flatMap((user) => ["SET", "u1", this.#offsets[user], 1])];
    const offsets = new Uint32Array(users.length);
    for (let i = 0; i < users.length; i++) offsets[i] = this.#offsets[users[i]];
    return ["setbits", key, offsets];
  }

  #countItems(key: string, items: number[]): Command[] {
    const counts = padded(this.#itemCounts, this.items.names.length, 0);
    const distinct: number[] = [];
    for (const item of items) if (counts[item]++ === 0) distinct.push(item);
    const commands = distinct.map((item): Command => ["zincrby", key, counts[item], this.items.names[item]]);
    for (const item of distinct) counts[item] = 0;
    return commands;
  }

  #presence({ seenUsers, seenTimes }: Batch, now: number): Command[][] {
    const space = this.#space;
    const { names } = this.users;
    const latest = padded(this.#latestTimes, names.length, -Infinity);
    const sightings = space.shards.map((): Sighting[] => []);
    const distinct: number[] = [];
    for (let i = 0; i < seenUsers.length; i++) {
      const user = seenUsers[i];
      const time = seenTimes[i];
      if (Math.abs(time - now) > PRESENCE_HORIZON) continue;
      if (time > now) sightings[this.users.shardOf(user)].push([names[user], time]);
      else if (time > latest[user]) {
        if (latest[user] === -Infinity) distinct.push(user);
        latest[user] = time;
      }
    }
    for (const user of distinct) {
      sightings[this.users.shardOf(user)].push([names[user], latest[user]]);
      latest[user] = -Infinity;
    }
    return space.shards.map((shard, i) => presenceCommands(space, shard, sightings[i], now));
  }
}
