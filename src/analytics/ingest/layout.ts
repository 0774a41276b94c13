// What a batch does to which keys. Each kind of store has a ShardWriter that carries it out.

import { PRESENCE_HORIZON } from "../time/days.js";
import { counterField, coverageField, type DayKeys, ITEMS_BY_EVENT } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Batch, Day, Group } from "./batch.js";
import type { CellLayout } from "../indexes/summaries/cell-layout.js";
import type { ShardRows } from "./name-column.js";
import type { Writers } from "../store/shard-writer.js";

export const RANKED_FIELD = coverageField(ITEMS_BY_EVENT);

export class Layout {
  #now = 0;
  #day = 0;
  #lifetime: number | undefined;
  /** The shard that holds the counters of the day at hand, or -1. */
  #home = -1;
  /** For each shard, the last of `#visits` in which it got that day in its index. */
  readonly #indexedAt: number[] = [];
  #visits = 0;

  constructor(
    private readonly space: Namespace,
    private readonly batch: Batch,
    private readonly writers: Writers,
  ) {}

  /** Requires: the batch is sealed, and the cells' applications are settled. */
  write(now: number, cells: CellLayout | undefined): void {
    this.#now = now;
    const oldest = this.space.oldestKeptDay(now);
    for (const day of this.batch.days) {
      if (day.number < oldest) continue;
      this.#writeDay(day);
      cells?.write(day, this.writers, this.#index);
    }
    this.#writePresence();
  }

  #writeDay({ number, rows, groups }: Day): void {
    const { space, batch, writers } = this;
    const shards = space.shards.length;
    this.#day = number;
    this.#lifetime = space.lifetimeOf(number, this.#now);
    this.#home = -1;
    this.#visits++;
    for (const own of batch.users.byShard(rows, shards)) {
      writers.of(own.shard).meetUsers(own.rows);
      this.#addUsers("", own);
    }
    // A reader adds up the counters of all shards, so these go to one that is written to anyway.
    const home = Math.max(0, this.#home);
    const { counters } = this.#keysOf(home);
    writers.of(home).increment(counters, counterField(""), rows.length);
    if (space.ranksByEvent) writers.of(home).increment(counters, RANKED_FIELD, rows.length);
    for (const choice of batch.features.recorded) {
      writers.of(home).increment(counters, coverageField(choice), rows.length);
    }
    for (const group of groups) {
      if (group.event === "") continue;
      this.#writeGroup(group);
      writers.of(home).increment(counters, counterField(group.event), group.rows.length);
    }
    this.#written(home, counters);
    for (const own of batch.items.byShard(rows, shards)) {
      const { items } = this.#keysOf(own.shard);
      writers.of(own.shard).countItems(items, own.rows);
      this.#written(own.shard, items);
    }
  }

  #writeGroup({ event, rows }: Group): void {
    const { space, batch, writers } = this;
    for (const own of batch.users.byShard(rows, space.shards.length)) {
      this.#addUsers(event, own);
      if (!batch.features.sequences) continue;
      const key = this.#keysOf(own.shard).sequence(event);
      writers.of(own.shard).appendSequence(key, this.#day, own.rows);
      this.#written(own.shard, key);
    }
    if (!space.ranksByEvent) return;
    for (const own of batch.items.byShard(rows, space.shards.length)) {
      writers
        .of(own.shard)
        .tally(this.#keysOf(own.shard).itemsOf(event), batch.items, own.rows, this.#lifetime);
    }
  }

  #keysOf(shard: number): DayKeys {
    return this.space.shards[shard].of(this.#day);
  }

  #addUsers(event: string, { shard, rows }: ShardRows): void {
    const key = this.#keysOf(shard).users(event);
    this.writers.of(shard).addUsers(key, rows);
    this.#written(shard, key);
  }

  /** Follows each write to one of a day's keys, so that the day is indexed and the key expires with it. */
  #written(shard: number, key: string): void {
    this.writers.of(shard).expire(key, this.#lifetime);
    this.#index(shard);
  }

  readonly #index = (shard: number): void => {
    if (this.#indexedAt[shard] === this.#visits) return;
    this.#indexedAt[shard] = this.#visits;
    if (this.#home < 0) this.#home = shard;
    const oldest = this.#lifetime === undefined ? undefined : this.space.oldestKeptDay(this.#now);
    this.writers.of(shard).indexDay(this.#day, this.#keysOf(shard).name, oldest);
  };

  /** A time in the future would hide the user's real last visit, so it waits in `ahead`, as "time:user". */
  #writePresence(): void {
    const { batch, writers } = this;
    const { shards } = this.space;
    const { users, times } = batch;
    const now = this.#now;
    for (const { shard, rows } of users.byShard(
      batch.rowsBetween(now - PRESENCE_HORIZON, now),
      shards.length,
    )) {
      writers.of(shard).seeUsers(rows);
      this.#seen(shard, shards[shard].online);
    }
    for (const { shard, rows } of users.byShard(
      batch.rowsBetween(now + 1, now + PRESENCE_HORIZON),
      shards.length,
    )) {
      for (const row of rows) writers.of(shard).seeAhead(users.textAt(row), times[row]);
      this.#seen(shard, shards[shard].ahead);
    }
  }

  #seen(shard: number, key: string): void {
    const { keepDays, shards } = this.space;
    const writer = this.writers.of(shard);
    if (keepDays !== null) writer.expire(key, 2 * PRESENCE_HORIZON);
    writer.trim(shards[shard].online, this.#now - PRESENCE_HORIZON);
    writer.trim(shards[shard].ahead, this.#now - PRESENCE_HORIZON);
  }
}
