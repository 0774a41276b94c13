import type { Cell } from "../records.js";

const CAPACITY = 512;
/**
 * The cache is bypassed for this many lookups when it has filled up with too few hits. Without that, GET and INCR over
 * 100,000 keys take about half as long again.
 */
const LOOKUPS_TO_BYPASS = 64 * CAPACITY;
const MARK_COUNT = 4 * CAPACITY;

const markOf = (cell: Cell): number => (cell >>> 4) % MARK_COUNT;

class CachedKey {
  /**
   * The key that was looked up after this one last time, which is the guess for the next time. Without the guess, INCR
   * over 30 keys in turn takes about a quarter longer.
   */
  follower: CachedKey = this;

  constructor(
    readonly key: string,
    readonly cell: Cell,
  ) {}
}

/**
 * Remembers the cells of recently used keys. Programs mostly use a few keys over and over, and V8 has hashed those
 * strings already, so a Map beats copying them into the core and hashing them again.
 */
export class KeyCache {
  private readonly entries = new Map<string, CachedKey>();
  private last = new CachedKey("", 0);
  /** A filter indexed by `markOf`. It has 1 wherever a cached cell falls, so 0 proves that a cell is not cached. */
  private readonly marks = new Uint8Array(MARK_COUNT);
  /** The hits since the cache last filled up, counted up to CAPACITY. */
  private hits = 0;
  private bypassLeft = 0;

  /** Returns the key's cell, or 0 if it is not cached. */
  get(key: string): Cell {
    if (this.bypassLeft > 0) return 0;

    // Keys mostly come in the same order as before, and a right guess spares even the Map.
    const { last } = this;
    let entry: CachedKey | undefined = last.follower;
    if (entry.key !== key) {
      entry = this.entries.get(key);
      if (entry === undefined) return 0;
      last.follower = entry;
    }
    if (entry !== last) this.last = entry;

    if (this.hits < CAPACITY) this.hits++;

    return entry.cell;
  }

  add(key: string, cell: Cell): void {
    if (this.bypassLeft > 0) {
      this.bypassLeft--;
      return;
    }
    if (this.entries.size === CAPACITY) {
      // Over many keys the cache only costs time, so bypass it for a while if hits were rare.
      if (this.hits < CAPACITY) this.bypassLeft = LOOKUPS_TO_BYPASS;
      this.hits = 0;
      this.clear();
      return;
    }
    this.entries.set(key, new CachedKey(key, cell));
    this.marks[markOf(cell)] = 1;
  }

  /**
   * Call this before a cell is freed. If it may be cached, the whole cache is cleared, since several strings can spell
   * one key.
   */
  forget(cell: Cell): void {
    if (this.marks[markOf(cell)]) this.clear();
  }

  clear(): void {
    if (this.entries.size === 0) return;
    this.entries.clear();
    this.last = new CachedKey("", 0);
    this.marks.fill(0);
  }
}
