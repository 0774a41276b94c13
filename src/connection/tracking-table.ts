import { MIB } from "./limits.js";

/** The bytes that each key counts for in the table, besides its length. */
const BYTES_A_KEY = 128;
const BYTES_A_READER = 8;
const MOST_BYTES = 256 * MIB;
/**
 * The share of its keys that a full table drops at once. Dropping one at a time would be slow, since each walk from a
 * Map's start passes over all that was deleted.
 */
const SHARE_GIVEN_UP = 1 / 64;

const weigh = (key: string, readers: readonly number[]): number =>
  BYTES_A_KEY + key.length + BYTES_A_READER * readers.length;

/**
 * Which connections, by id, may have cached which keys. As in Redis, a key's database is not kept. A connection
 * that stops tracking stays in it until the key changes or gains a reader.
 */
export class TrackingTable {
  /** The setting `tracking-table-max-keys`. With 0, only the limit on bytes applies. */
  mostKeys = 1_000_000;
  private readonly readersByKey = new Map<string, readonly number[]>();
  private bytes = 0;

  constructor(private readonly tracking: { has(id: number): boolean }) {}

  get size(): number {
    return this.readersByKey.size;
  }

  add(key: string, id: number): void {
    const before = this.readersByKey.get(key);
    if (before?.includes(id)) return;
    const readers = before ? before.filter((each) => this.tracking.has(each)).concat(id) : [id];
    this.bytes += weigh(key, readers) - (before ? weigh(key, before) : 0);
    this.readersByKey.set(key, readers);
  }

  /** Removes a key, and returns the ids of the connections that had read it. */
  take(key: string): readonly number[] {
    const readers = this.readersByKey.get(key);
    if (!readers) return [];
    this.readersByKey.delete(key);
    this.bytes -= weigh(key, readers);
    return readers;
  }

  /** If the table is over a limit, passes the oldest keys to `giveUp`, which must remove each with `take`. */
  trim(giveUp: (key: string) => void): void {
    if (!this.exceeds(1)) return;
    for (const key of this.readersByKey.keys()) {
      giveUp(key);
      if (!this.exceeds(1 - SHARE_GIVEN_UP)) return;
    }
  }

  clear(): void {
    this.readersByKey.clear();
    this.bytes = 0;
  }

  private exceeds(share: number): boolean {
    return this.bytes > MOST_BYTES * share || this.size > Math.ceil((this.mostKeys || Infinity) * share);
  }
}
