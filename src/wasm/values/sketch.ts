import type { Bulk } from "../../bytes.js";
import { ReplyError } from "../../reply-error.js";
import type { Core } from "../core.js";
import { REGISTER_COUNT, SKETCH_STRING } from "../layout.js";
import type { Cell } from "../records.js";
import { sumInRuns } from "../runs.js";
import * as hyll from "./hyll.js";
import { newDraft, takeSpare, Value } from "./value.js";

/** Redis marks a cached count stale with its top bit, so a stale one reads as negative. */
const STALE = -(2n ** 63n);

/**
 * Converts an estimate to a reply. When all the registers are full, Redis's estimate overflows to the lowest int64, and
 * so does this.
 */
const toCount = (estimate: number): number | bigint =>
  estimate <= Number.MAX_SAFE_INTEGER ? estimate : estimate < 2 ** 63 ? BigInt(estimate) : STALE;

function loadUnion(core: Core, sketches: readonly Sketch[]): void {
  core.wasm.unionClear();
  let at = 0;
  for (; at + 4 <= sketches.length; at += 4) {
    core.wasm.unionAddFour(
      sketches[at].root,
      sketches[at + 1].root,
      sketches[at + 2].root,
      sketches[at + 3].root,
    );
  }
  for (; at < sketches.length; at++) core.wasm.unionAdd(sketches[at].root);
}

export function countUnion(core: Core, sketches: readonly Sketch[]): number | bigint {
  loadUnion(core, sketches);
  return toCount(core.wasm.unionEstimate());
}

/** A HyperLogLog. Users see a string in Redis's format, but it is held as registers. */
export class Sketch extends Value {
  static at(core: Core, cell: Cell): Sketch {
    const handle = takeSpare(core, SKETCH_STRING, Sketch);
    handle.cell = cell;
    return handle;
  }

  /** Reads Redis's bytes into a draft. Requires: their header has been checked. */
  static decode(core: Core, bytes: Uint8Array): Sketch {
    core.wasm.unionClear();
    if (!hyll.decode(bytes, core.window(core.union, REGISTER_COUNT))) {
      throw new ReplyError("INVALIDOBJ Corrupted HLL object detected");
    }
    return Sketch.fromUnion(core, hyll.isDense(bytes), hyll.cachedCountOf(bytes));
  }

  /** Returns the union of sketches as a draft. Its cached count is that of `replaced`, marked stale. */
  static merge(core: Core, sketches: readonly Sketch[], replaced: Sketch | undefined): Sketch {
    const isDense = sketches.some((sketch) => sketch.isDenseInRedis());
    loadUnion(core, sketches);
    return Sketch.fromUnion(core, isDense, (replaced?.cachedCount ?? 0n) | STALE);
  }

  private static fromUnion(core: Core, isDenseInRedis: boolean, cachedCount: bigint): Sketch {
    const sketch = new Sketch(core, newDraft(core, SKETCH_STRING));
    core.wasm.unionStore(sketch.root);
    core.wasm.sketchCacheCount(sketch.root, cachedCount);
    if (isDenseInRedis) core.wasm.sketchMarkDenseInRedis(sketch.root);
    return sketch;
  }

  /** The count from the last PFCOUNT. It is negative if a register has changed since. */
  get cachedCount(): bigint {
    return this.core.wasm.sketchCachedCount(this.root);
  }

  markStale(): void {
    this.core.wasm.sketchCacheCount(this.root, this.cachedCount | STALE);
  }

  /** Adds `elements` from `start` on, and returns how many of them raised a register. */
  addAll(elements: readonly Bulk[], start: number): number {
    return elements.length === start + 1 ? this.add(elements[start]) : this.addMany(elements, start);
  }

  /** Counts afresh, and caches the result. */
  recount(): bigint {
    const count = BigInt(toCount(this.core.wasm.sketchEstimate(this.root)));
    this.core.wasm.sketchCacheCount(this.root, count);
    return count;
  }

  encode(): Uint8Array {
    const { core, root, cachedCount } = this;
    loadUnion(core, [this]);
    const registers = core.window(core.union, REGISTER_COUNT);
    const sparse = core.wasm.sketchIsDenseInRedis(root)
      ? undefined
      : hyll.encodeSparse(registers, cachedCount);
    if (!sparse) core.wasm.sketchMarkDenseInRedis(root);
    return sparse ?? hyll.encodeDense(registers, cachedCount);
  }

  private add(element: Bulk): number {
    const { core } = this;
    const length = core.stage(element);
    return core.wasm.sketchAdd(this.root, core.staged, length);
  }

  private addMany(elements: readonly Bulk[], start: number): number {
    const { core, root } = this;
    // Raising a register cannot be undone, so everything that can fail comes first.
    core.wasm.sketchReserve(root, elements.length - start);
    core.prepareToStage(elements);
    const addRun = (count: number): number => core.wasm.sketchAddRun(root, count);
    return sumInRuns(core, elements, start, addRun, (element) => this.add(element));
  }

  private isDenseInRedis(): boolean {
    const { core, root } = this;
    if (core.wasm.sketchIsDenseInRedis(root)) return true;
    return core.wasm.sketchIsDense(root) === 1 && hyll.isDense(this.encode());
  }
}
