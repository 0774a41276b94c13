import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { CHUNK_BYTES, CHUNKED_STRING, OR, STAGE_BYTES } from "../layout.js";
import { type Cell, rootOf } from "../records.js";
import { newDraft, takeSpare, Value } from "./value.js";

const OPERAND_BYTES = 8;
const INTEGERS_A_STAGE = STAGE_BYTES / 4;

/**
 * Combines bitsets, and returns the result's count. It writes the result to `into` unless that is 0, and may stop once
 * the count is `enough`.
 */
export function combineBitsets(
  core: Core,
  operator: number,
  operands: readonly (Value | undefined)[],
  into: Address,
  enough = Infinity,
): number {
  const list = core.room(operands.length * OPERAND_BYTES);
  operands.forEach((operand, index) => {
    core.view.setUint32(list + index * OPERAND_BYTES, operand?.root ?? 0, true);
    core.view.setUint32(list + index * OPERAND_BYTES + 4, 0, true);
  });
  return core.wasm.bitsetCombine(
    into,
    operator,
    list,
    operands.length,
    Math.min(enough, Number.MAX_SAFE_INTEGER),
  );
}

/** Adds integers to a value that is held as a bitset, and returns how many were new. */
export function addIntegers({ core, root }: Value, integers: Uint32Array): number {
  let added = 0;
  for (let start = 0; start < integers.length; start += INTEGERS_A_STAGE) {
    const part = integers.subarray(start, start + INTEGERS_A_STAGE);
    core.words.set(part, core.firstStage / 4);
    added += core.wasm.bitsetAddAll(root, core.firstStage, part.length);
  }
  return added;
}

/** Sets or clears a bit of a bitmap, and returns the old bit. It passes the point of no return. */
export const assignBit = (core: Core, cell: Cell, offset: number, bit: number): number =>
  core.wasm.bitsetAssign(rootOf(core, cell), offset, bit);

/** Calls `visit` for each chunk that a range of bytes touches, with the part of the range that is in it. */
function forEachChunk(
  start: number,
  end: number,
  visit: (key: number, from: number, to: number) => void,
): void {
  for (let from = start; from < end; ) {
    const key = Math.floor(from / CHUNK_BYTES);
    const to = Math.min(end, (key + 1) * CHUNK_BYTES);
    visit(key, from, to);
    from = to;
  }
}

/** A string held as a chunked bitset: runs of zeros take no memory, and each chunk keeps its count. */
export class Bitmap extends Value {
  static at(core: Core, cell: Cell): Bitmap {
    const handle = takeSpare(core, CHUNKED_STRING, Bitmap);
    handle.cell = cell;
    return handle;
  }

  static draft(core: Core): Bitmap {
    return new Bitmap(core, newDraft(core, CHUNKED_STRING));
  }

  get length(): number {
    return this.core.wasm.bitsetByteLength(this.root);
  }

  extend(length: number): void {
    this.core.wasm.bitsetExtend(this.root, length);
  }

  bit(offset: number): number {
    return this.core.wasm.bitsetHas(this.root, offset);
  }

  /**
   * Sets the bits at these offsets, and returns how many were new. Call `extend` too, since this leaves the length
   * alone.
   */
  setAll(offsets: Uint32Array): number {
    return addIntegers(this, offsets);
  }

  count(): number {
    return this.core.wasm.bitsetCount(this.root);
  }

  countRange(first: number, last: number): number {
    return this.core.wasm.bitsetCountRange(this.root, first, last);
  }

  /** Returns the first offset from `from` on that holds `bit`, or -1. Bits past the end count as zeros. */
  next(from: number, bit: number): number {
    return this.core.wasm.bitsetNext(this.root, from, bit === 1);
  }

  /** Calls `visit` with each stretch of the range that is not all zeros. The bytes are valid only during the call. */
  forEachPiece(start: number, end: number, visit: (offset: number, bytes: Uint8Array) => void): void {
    const { core, root } = this;
    forEachChunk(start, end, (key, from, to) => {
      const chunk = core.wasm.bitsetReadChunk(root, key) >>> 0;
      if (chunk !== 0) visit(from, core.window(chunk + (from % CHUNK_BYTES), to - from));
    });
  }

  read(start: number, end: number): Uint8Array {
    this.core.chargeRead(end - start);
    const bytes = new Uint8Array(end - start);
    this.forEachPiece(start, end, (offset, piece) => bytes.set(piece, offset - start));
    return bytes;
  }

  /** Writes bytes all or nothing, by making room in every chunk before it changes any. */
  write(offset: number, bytes: Uint8Array): void {
    const { core, root } = this;
    forEachChunk(offset, offset + bytes.length, (key) => core.wasm.bitsetOpenChunk(root, key));
    this.extend(offset + bytes.length);
    this.fill(offset, bytes);
  }

  /**
   * Writes bytes a chunk at a time, so that zeros never take memory. It can fail half way, so use it only on drafts.
   */
  fill(offset: number, bytes: Uint8Array): void {
    const { core, root } = this;
    forEachChunk(offset, offset + bytes.length, (key, from, to) => {
      const chunk = core.wasm.bitsetOpenChunk(root, key) >>> 0;
      core.bytes.set(bytes.subarray(from - offset, to - offset), chunk + (from % CHUNK_BYTES));
      core.wasm.bitsetCloseChunk(root, key);
    });
    this.extend(offset + bytes.length);
  }

  /** Returns a copy, as a draft. */
  copy(): Bitmap {
    const copy = Bitmap.draft(this.core);
    combineBitsets(this.core, OR, [this], copy.root);
    copy.extend(this.length);
    return copy;
  }

  /** Returns a draft with every bit inverted. */
  inverted(): Bitmap {
    const { core, length } = this;
    core.wasm.requireRoom(length - core.wasm.bitsetFullBytes(this.root));
    const result = Bitmap.draft(core);
    core.wasm.bitsetInvert(result.root, this.root);
    result.extend(length);
    return result;
  }
}
