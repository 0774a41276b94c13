import { INDEXES } from "../indexes/all.js";
import type { CellLayout } from "../indexes/summaries/cell-layout.js";
import type { DayKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { ShardWriter, Writers } from "../store/shard-writer.js";
import type { Batch } from "./batch.js";

/** A batch on its way into the indexes: what they all need to know of the day at hand, and each shard's writer. */
export class BatchWriting implements Writers {
  now = 0;
  cells: CellLayout | undefined;
  /** The TTL of the day's keys. */
  lifetime: number | undefined;
  keepsEvents = false;
  #day = 0;
  /** For each shard, the last of `#visits` in which it listed the day. */
  readonly #listedAt: number[] = [];
  #visits = 0;

  constructor(
    readonly space: Namespace,
    readonly batch: Batch,
    private readonly writers: Writers,
  ) {}

  /** Requires: the batch is sealed, and the day's cap on values has been applied to the cells. */
  write(now: number, cells: CellLayout | undefined): void {
    const { retention, features } = this.space;
    this.now = now;
    this.cells = cells;
    const oldest = retention.oldestKeptDay(now);
    for (const day of this.batch.days) {
      if (day.number < oldest) continue;
      this.#day = day.number;
      this.#visits++;
      this.lifetime = retention.lifetimeOf(day.number, now);
      this.keepsEvents = features.keepEvents !== false && day.number >= retention.oldestEventDay(now);
      for (const index of INDEXES) index.write?.(this, day);
    }
    for (const index of INDEXES) index.writeLast?.(this);
  }

  of(shard: number): ShardWriter {
    return this.writers.of(shard);
  }

  keysOf(shard: number): DayKeys {
    return this.space.shards[shard].of(this.#day);
  }

  /** Call this after writing to one of the day's keys, so that the day is listed and the key expires with it. */
  written(shard: number, key: string): void {
    if (this.lifetime !== undefined) this.of(shard).expire(key, this.lifetime);
    this.listDay(shard);
  }

  listDay(shard: number): void {
    if (this.#listedAt[shard] === this.#visits) return;
    this.#listedAt[shard] = this.#visits;
    this.of(shard).indexDay(this.#day);
  }
}
