import { type Cell, encodingOf } from "../wasm/records.js";
import type { KeyCache } from "../wasm/values/key-cache.js";
import type { Database } from "./database.js";
import type { ValueType } from "./value-type.js";

/**
 * A list of keys that a write looks up again and again. It keeps their cells for as long as none can have been freed or
 * moved.
 */
export class KeyList {
  private readonly cells: Cell[];
  private cache: KeyCache | undefined = undefined;
  private epoch = 0;

  constructor(private readonly keys: readonly { key: string; type: ValueType }[]) {
    this.cells = keys.map(() => 0);
  }

  /** Returns each key's cell, as `db.read` would, or undefined if any is missing. */
  read(db: Database): readonly Cell[] | undefined {
    const { cells, keys } = this;
    const { core, expiry, eviction } = db.engine;
    const { cache } = db.keyspace;
    if (cache !== this.cache || cache.epoch !== this.epoch) {
      cells.fill(0);
      this.cache = cache;
      this.epoch = cache.epoch;
    }
    for (let at = 0; at < keys.length; at++) {
      const { key, type } = keys[at];
      let cell = cells[at];
      if (cell !== 0 && expiry.isInUse) cell = expiry.check(db, key, cell);
      if (cell !== 0 && (type.mask >> encodingOf(core, cell)) & 1) eviction.touch(cell);
      else cell = db.read(key, type);
      if (cell === 0) return undefined;
      cells[at] = cell;
    }
    return cells;
  }
}
