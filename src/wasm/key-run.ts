import type { Core } from "./core.js";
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

  /** Looks the keys up, only so that the next lookups find their records in the CPU's cache. */
  prefetchIn(keyspace: Keyspace): void {
    this.core.wasm.tableFindRun(keyspace.root, this.count);
  }
}
