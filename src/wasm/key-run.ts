import type { Core } from "./core.js";
import { type Cell, cellOfName } from "./records.js";
import type { Keyspace } from "./values/keyspace.js";

/**
 * A run of keys that are looked up in one call, so that their cache misses overlap. Requires: no command is running.
 */
export class KeyRun {
  private count = 0;
  private bytes = 0;

  constructor(private readonly core: Core) {}

  /**
   * Copies a key into the run. Requires: all the keys fit in a stage, there are at most LONGEST_RUN, and `source` has
   * two more bytes after this key.
   */
  add(source: DataView, at: number, length: number): void {
    const { view, firstStage, secondStage } = this.core;
    const to = firstStage + this.bytes;
    let done = 0;
    for (; done < length - 1; done += 4) view.setInt32(to + done, source.getInt32(at + done, true), true);
    if (done < length) view.setUint8(to + done, source.getUint8(at + done));
    view.setUint32(secondStage + 4 * this.count++, length, true);
    this.bytes += length;
  }

  /** Returns each key's cell, or 0 for a missing key. */
  findIn(keyspace: Keyspace): Cell[] {
    this.core.wasm.tableFindRun(keyspace.root, this.count);
    const found = this.core.takeOutput();
    for (let at = 0; at < found.length; at++) if (found[at] !== 0) found[at] = cellOfName(found[at]);
    return found;
  }
}
