import type { Activity, Batch, DayBatch } from "./batch.js";
import { offsetsOf } from "./dictionary.js";
import { counterField } from "./keys.js";
import type { Namespace } from "./namespace.js";
import { allFinished, type Command } from "./port.js";
import { PRESENCE_HORIZON, presenceCommands, type Sighting } from "./presence.js";
import { Roster } from "./roster.js";
import { ShardWrite } from "./shard-write.js";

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
    const writes = space.shards.map((shard) => new ShardWrite(space, shard, now));
    for (const [day, dayBatch] of batch.days) {
      if (day < oldest) continue;
      this.#addActivities(writes, day, dayBatch);
      this.#addItems(writes, day, dayBatch.items);
    }
    this.#sightings(batch, now).forEach((sightings, shard) => {
      const write = writes[shard];
      for (const command of presenceCommands(space, write.keys, sightings, now)) write.add(command);
    });
    const gainedDays = await allFinished(writes.map((write) => write.send()));
    // A store that was emptied shows itself by a day that is new again, and needs the settings back.
    if (gainedDays.includes(true)) await space.checkSettings("write");
  }

  #addActivities(writes: ShardWrite[], day: number, { all, byEvent }: DayBatch): void {
    // A reader adds up the counters of all shards, so these go to one that is written to anyway.
    const home = writes[all.users.length > 0 ? this.users.shardOf(all.users[0]) : 0];
    const counters = home.keys.counters(day);
    const activities: [string, Activity][] = [["", all], ...byEvent];
    for (const [event, activity] of activities) {
      home.add(["hincrby", counters, counterField(event), activity.count]);
      this.users.byShard(activity.users).forEach((users, shard) => {
        const key = writes[shard].keys.users(day, event);
        writes[shard].add(this.#addUsers(key, users));
        writes[shard].changed(key, day);
      });
    }
    home.changed(counters, day);
  }

  #addItems(writes: ShardWrite[], day: number, items: number[]): void {
    const { names } = this.items;
    const counts = padded(this.#itemCounts, names.length, 0);
    const distinct: number[] = [];
    for (const item of items) if (counts[item]++ === 0) distinct.push(item);
    this.items.byShard(distinct).forEach((numbers, shard) => {
      const write = writes[shard];
      const key = write.keys.items(day);
      for (const item of numbers) {
        write.add(["zincrby", key, counts[item], names[item]]);
        counts[item] = 0;
      }
      write.changed(key, day);
    });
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
    await allFinished(Array.from(this.users.byShard(unknown), ([shard, users]) => learn(users, shard)));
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

  /** For each shard: every time that is still ahead, and each user's latest that is not. */
  #sightings({ seenUsers, seenTimes }: Batch, now: number): Sighting[][] {
    const { names } = this.users;
    const latest = padded(this.#latestTimes, names.length, -Infinity);
    const sightings = this.#space.shards.map((): Sighting[] => []);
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
    return sightings;
  }
}
