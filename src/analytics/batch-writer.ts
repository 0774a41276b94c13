import type { Activity, Batch, DayBatch } from "./batch.js";
import { offsetsOf } from "./dictionary.js";
import { counterField } from "./keys.js";
import type { Namespace } from "./namespace.js";
import { allFinished, type Command } from "./port.js";
import { PRESENCE_HORIZON, presenceCommands, type Sighting } from "./presence.js";
import { Roster } from "./roster.js";
import { ShardWrite } from "./shard-write.js";

const IDS_A_LOOKUP = 10_000;

/**
 * Turns batches into one transaction a shard. It remembers the offsets of the ids in its roster, and lives
 * no longer than one call, so a store that was emptied in between never gets an old offset.
 */
export class BatchWriter {
  readonly users: Roster;
  readonly items: Roster;
  readonly #space: Namespace;
  // These two are indexed by roster number. The counts are 0 between uses.
  #offsets = new Uint32Array();
  readonly #itemCounts: number[] = [];
  #offsetsKnown = 0;

  constructor(space: Namespace, remembersUsers: boolean) {
    this.#space = space;
    this.users = new Roster(space.shards.length, remembersUsers);
    this.items = new Roster(space.shards.length, true);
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
    const counts = this.#itemCounts;
    while (counts.length < names.length) counts.push(0);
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
    // The next batch may add names while this waits for the store.
    const usersSoFar = names.length;
    const known = this.#offsetsKnown;
    if (usersSoFar > this.#offsets.length) {
      const grown = new Uint32Array(Math.max(usersSoFar, 2 * known));
      grown.set(this.#offsets);
      this.#offsets = grown;
    }
    const learn = async ([shard, users]: [number, number[]]): Promise<void> => {
      const ids = users.map((user) => names[user]);
      const offsets = await offsetsOf(this.#space, this.#space.shards[shard], ids);
      for (let i = 0; i < users.length; i++) this.#offsets[users[i]] = offsets[i];
    };
    const step = IDS_A_LOOKUP * this.#space.shards.length;
    for (let start = known; start < usersSoFar; start += step) {
      const unknown: number[] = [];
      for (let user = start; user < Math.min(usersSoFar, start + step); user++) unknown.push(user);
      await allFinished(Array.from(this.users.byShard(unknown), learn));
    }
    this.#offsetsKnown = usersSoFar;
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
    const sightings = this.#space.shards.map((): Sighting[] => []);
    const latest = new Map<string, Sighting>();
    for (let i = 0; i < seenUsers.length; i++) {
      const name = names[seenUsers[i]];
      const time = seenTimes[i];
      if (Math.abs(time - now) > PRESENCE_HORIZON) continue;
      const earlier = time > now ? undefined : latest.get(name);
      if (earlier) {
        earlier[1] = Math.max(earlier[1], time);
        continue;
      }
      const sighting: Sighting = [name, time];
      sightings[this.users.shardOf(seenUsers[i])].push(sighting);
      if (time <= now) latest.set(name, sighting);
    }
    return sightings;
  }
}
