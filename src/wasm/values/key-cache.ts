import type { Cell } from "../records.js";

const CAPACITY = 512;
/** How many lookups go straight to the core once the cache has filled up with too few hits. */
const LOOKUPS_A_REST = 64 * CAPACITY;
const MARK_COUNT = 4 * CAPACITY;

const markOf = (cell: Cell): number => (cell >>> 4) % MARK_COUNT;

class Entry {
  /** The one that was asked for next, the last time. */
  follower: Entry = this;

  constructor(
    readonly key: string,
    readonly cell: Cell,
  ) {}
}

/**
 * The cells of recently used keys. Programs mostly hit a few keys in turn, and V8 has hashed those strings already, so a
 * Map beats copying and hashing them again. The turn is mostly the same too, and a right guess spares even the Map. Over
 * many keys all this only costs, and so it rests.
 */
export class KeyCache {
  private readonly entries = new Map<string, Entry>();
  private last = new Entry("", 0);
  /** By `markOf`: 1 if such a cell may be in the cache. */
  private readonly marks = new Uint8Array(MARK_COUNT);
  /** It stops at CAPACITY. */
  private hits = 0;
  private restLeft = 0;
  /** Rises whenever a cell may have gone or moved. */
  epoch = 0;
  private expectedKey = "";
  private expectedCell: Cell = 0;

  /** 0 if the cache does not know. */
  get(key: string): Cell {
    if (this.expectedCell !== 0 && key === this.expectedKey) return this.expectedCell;
    if (this.restLeft > 0) return 0;
    const { last } = this;
    let entry: Entry | undefined = last.follower;
    if (entry.key !== key) {
      entry = this.entries.get(key);
      if (entry === undefined) return 0;
      last.follower = entry;
    }
    if (entry !== last) this.last = entry;
    if (this.hits < CAPACITY) this.hits++;
    return entry.cell;
  }

  /** Takes a key that is about to be asked for, with its cell or 0, even while it rests. */
  expect(key: string, cell: Cell): void {
    this.expectedKey = key;
    this.expectedCell = cell;
  }

  add(key: string, cell: Cell): void {
    if (this.restLeft > 0) {
      this.restLeft--;
    } else if (this.entries.size < CAPACITY) {
      this.entries.set(key, new Entry(key, cell));
      this.marks[markOf(cell)] = 1;
    } else {
      if (this.hits < CAPACITY) this.restLeft = LOOKUPS_A_REST;
      this.hits = 0;
      this.clear();
    }
  }

  /** Several strings can spell one key, so it drops everything. */
  forget(cell: Cell): void {
    if (this.marks[markOf(cell)]) this.clear();
    else this.startEpoch();
  }

  clear(): void {
    this.startEpoch();
    if (this.entries.size === 0) return;
    this.entries.clear();
    this.last = new Entry("", 0);
    this.marks.fill(0);
  }

  private startEpoch(): void {
    this.epoch++;
    this.expectedCell = 0;
  }
}
