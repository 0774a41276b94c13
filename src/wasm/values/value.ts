import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { type Cell, encodingOf, rootOf } from "../records.js";

/**
 * A handle on a value in linear memory. It is valid for one command, and owns nothing. Each subclass has a static `at`,
 * which returns a command's first handle of that kind without allocating. Those methods look alike, but one shared
 * function would see every class, and V8 would take its slow path.
 */
export abstract class Value {
  constructor(
    readonly core: Core,
    public cell: Cell,
  ) {}

  get encoding(): number {
    return encodingOf(this.core, this.cell);
  }

  get root(): Address {
    return rootOf(this.core, this.cell);
  }

  /** What the value counts for in used memory, without its key. */
  get footprint(): number {
    return this.core.wasm.valueFootprint(this.cell);
  }

  /** Frees a draft's value before the command ends. Requires: it was the newest draft whenever it changed. */
  discard(): void {
    this.core.wasm.draftDiscard(this.cell);
  }
}

/** Returns the core's reusable handle of this kind, or a new one if the running command has taken that already. */
export function takeSpare<Handle extends Value>(
  core: Core,
  encoding: number,
  Kind: new (core: Core, cell: Cell) => Handle,
): Handle {
  if (core.takenHandles & (1 << encoding)) return new Kind(core, 0);
  core.takenHandles |= 1 << encoding;
  core.spareHandles[encoding] ??= new Kind(core, 0);
  return core.spareHandles[encoding] as Handle;
}

/**
 * Makes a draft, which is a value with no key yet. Fill it before making another: only the newest draft skips the
 * journal.
 */
export const newDraft = (core: Core, encoding: number): Cell => core.wasm.newDraft(encoding) >>> 0;

/** Moves the value of `source` to `target`. If `source` is a key, this passes the point of no return. */
export const moveValue = (core: Core, target: Cell, source: Cell): void => core.wasm.cellMove(target, source);

/** What a key and its value count for in used memory. */
export const footprintOf = (core: Core, cell: Cell): number => core.wasm.cellFootprint(cell);
