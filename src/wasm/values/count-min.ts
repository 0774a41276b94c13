import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { COUNT_MIN } from "../layout.js";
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
    const { core } = this;
    const list = core.room(16 * sources.length);
    for (const [at, { root }] of sources.entries()) {
      core.view.setFloat64(list + 16 * at, root, true);
      core.view.setFloat64(list + 16 * at + 8, weights[at], true);
    }
    return core.wasm.countMinMerge(this.root, list, sources.length, total) === 1;
  }
}
