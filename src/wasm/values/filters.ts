// Bloom and cuckoo filters. Each method takes `count` of a command's arguments from `start` on, and returns their records.

import type { Bulk } from "../../bytes.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { BLOOM, CUCKOO } from "../layout.js";
import type { Cell } from "../records.js";
import { stageItems } from "./items.js";
import { Layered } from "./layers.js";
import { takeSpare } from "./value.js";

export class Bloom extends Layered {
  /** How many items of the last `add` have a result. It stops after one that cannot be added. */
  answered = 0;

  static at(core: Core, cell: Cell): Bloom {
    const handle = takeSpare(core, BLOOM, Bloom);
    handle.cell = cell;
    return handle;
  }

  /** Adds a layer, and returns whether one of that size is allowed. */
  grow(capacity: number, error: number): boolean {
    return this.core.wasm.bloomGrow(this.root, capacity, error) === 1;
  }

  add(args: readonly Bulk[], start: number, count: number): Address {
    const { core } = this;
    const records = stageItems(core, args, start, count);
    this.answered = core.wasm.bloomAdd(this.root, core.staged, records, count);
    return records;
  }

  has(args: readonly Bulk[], start: number, count: number): Address {
    const { core } = this;
    const records = stageItems(core, args, start, count);
    core.wasm.bloomHas(this.root, core.staged, records, count);
    return records;
  }
}

export class Cuckoo extends Layered {
  static at(core: Core, cell: Cell): Cuckoo {
    const handle = takeSpare(core, CUCKOO, Cuckoo);
    handle.cell = cell;
    return handle;
  }

  add(args: readonly Bulk[], start: number, count: number, onlyNew: boolean): Address {
    const { core } = this;
    const records = stageItems(core, args, start, count);
    core.wasm.cuckooAdd(this.root, core.staged, records, count, onlyNew);
    return records;
  }

  count(args: readonly Bulk[], start: number, count: number): Address {
    const { core } = this;
    const records = stageItems(core, args, start, count);
    core.wasm.cuckooCount(this.root, core.staged, records, count);
    return records;
  }

  remove(item: Bulk): number {
    const { core } = this;
    const length = core.stage(item);
    return core.wasm.cuckooRemove(this.root, core.staged, length);
  }
}
