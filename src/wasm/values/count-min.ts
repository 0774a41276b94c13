import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { COUNT_MIN, FILTER_ITEMS } from "../layout.js";
import type { Cell } from "../records.js";
import { Layered } from "./layers.js";
import { takeSpare } from "./value.js";

export class CountMin extends Layered {
  static at(core: Core, cell: Cell): CountMin {
    const handle = takeSpare(core, COUNT_MIN, CountMin);
    handle.cell = cell;
    return handle;
  }

  /** Adds each staged item's number to it, and puts its estimate in the number's place. */
  add(records: Address, count: number): void {
    this.core.wasm.countMinAdd(this.root, this.core.staged, records, count);
  }

  /** Becomes the weighted sum of some sketches of its size. Returns false, with nothing changed, if a counter would not fit. */
  merge(sources: readonly CountMin[], weights: readonly number[], total: number): boolean {
    const [own, ...others] = [this, ...sources].map(({ counters }) => counters);
    function sumAt(at: number): number {
      let sum = 0;
      for (let source = 0; source < others.length; source++) sum += others[source][at] * weights[source];
      return sum;
    }
    for (let at = 0; at < own.length; at++) {
      const sum = sumAt(at);
      if (sum !== sum >>> 0) return false;
    }
    this.core.passPointOfNoReturn(this.root);
    for (let at = 0; at < own.length; at++) own[at] = sumAt(at);
    this.set(FILTER_ITEMS, total);
    return true;
  }

  /** They are valid until the next call into the core. */
  get counters(): Uint32Array {
    const { buffer, byteOffset, length } = this.layers[0].bytes;
    return new Uint32Array(buffer, byteOffset, length / 4);
  }
}
