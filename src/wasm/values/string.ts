import { type Bulk, toBytes } from "../../bytes.js";
import { stringTooLong } from "../../errors.js";
import { MAX_STRING_BYTES } from "../../limits.js";
import { ReplyError } from "../../reply-error.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import {
  CHUNKED_STRING,
  INTEGER_STRING,
  NO_VALUE,
  RAW_STRING,
  SHORT_STRING,
  SKETCH_STRING,
} from "../layout.js";
import { type Cell, encodingOf, integerOf, rootOf } from "../records.js";
import { Bitmap } from "./bitset.js";
import * as hyll from "./hyll.js";
import { Sketch } from "./sketch.js";
import { moveValue, takeSpare, Value } from "./value.js";

/** Longer strings are chunked: APPEND then copies little, and the allocator sees blocks of one size. */
const LONGEST_RAW = 16384;
/**
 * A string of up to this length is stored raw whatever its characters: it is too short to be chunked or a dense
 * HyperLogLog.
 */
const SURELY_RAW = 4096;

/**
 * The longest string that is kept in its key's block. A longer one would waste much of the block once it is replaced.
 */
const LONGEST_SHORT = 128;

/**
 * Returns the extra bytes that a new key's block needs to hold this string too, or 0 if the string belongs elsewhere.
 */
export const roomFor = (value: Bulk): number =>
  typeof value !== "number" && value.length <= LONGEST_SHORT ? value.length + 1 : 0;

/**
 * Stores bytes as a bitmap or a sketch, if they should be held as one. Returns false, with nothing changed, if they
 * should not.
 */
function setIfNotRaw(core: Core, cell: Cell, bytes: Uint8Array): boolean {
  if (bytes.length > MAX_STRING_BYTES) throw stringTooLong();
  if (bytes.length > LONGEST_RAW) {
    const bitmap = Bitmap.draft(core);
    bitmap.fill(0, bytes);
    moveValue(core, cell, bitmap.cell);
  } else if (hyll.isPlainDense(bytes)) {
    moveValue(core, cell, Sketch.decode(core, bytes).cell);
  } else {
    return false;
  }
  return true;
}

/**
 * Replaces whatever the cell holds. If `inPlace` is 1, it may pass the point of no return. That flag is a number
 * because a boolean is slower to pass to wasm.
 */
export function setString(core: Core, cell: Cell, value: Bulk, inPlace: number): void {
  if (typeof value === "number" && Number.isSafeInteger(value)) {
    core.wasm.cellSetInteger(cell, value + 0);
    return;
  }
  const bytes = typeof value === "number" || value.length <= SURELY_RAW ? undefined : toBytes(value);
  if (bytes !== undefined && setIfNotRaw(core, cell, bytes)) return;
  const length = core.stage(bytes ?? value);
  core.wasm.cellSetBytes(cell, core.staged, length, inPlace);
}

export function readString(core: Core, cell: Cell): Bulk {
  const encoding = encodingOf(core, cell);
  if (encoding === SHORT_STRING || encoding === RAW_STRING) return core.readName(rootOf(core, cell));
  if (encoding === INTEGER_STRING) return integerOf(core, cell);
  if (encoding === SKETCH_STRING) {
    const bytes = Sketch.at(core, cell).encode();
    core.chargeRead(bytes.length);
    return bytes;
  }
  const bitmap = Bitmap.at(core, cell);
  return bitmap.read(0, bitmap.length);
}

export class StringValue extends Value {
  static at(core: Core, cell: Cell): StringValue {
    const handle = takeSpare(core, RAW_STRING, StringValue);
    handle.cell = cell;
    return handle;
  }

  /** Whether the root is a name that holds the bytes as they are. */
  get isRaw(): boolean {
    const { encoding } = this;
    return encoding === SHORT_STRING || encoding === RAW_STRING;
  }

  get length(): number {
    if (this.isRaw) return this.core.nameLength(this.root);
    if (this.encoding === CHUNKED_STRING) return this.asBitmap().length;
    return this.spellOut().length;
  }

  get(): Bulk {
    return readString(this.core, this.cell);
  }

  /** Returns the string, or undefined if it is longer than `most` bytes. Requires: `most` is enough for any integer. */
  getIfShort(most: number): Bulk | undefined {
    return this.encoding === INTEGER_STRING || this.length <= most ? this.get() : undefined;
  }

  digest(): string {
    return this.core.aside(() => digestOf(this.core, this.get()));
  }

  /** Copies out the bytes from `start` up to `end`. Requires: the range lies within the string. */
  slice(start: number, end: number): Uint8Array {
    const { core } = this;
    if (this.encoding === CHUNKED_STRING) return this.asBitmap().read(start, end);
    if (this.isRaw) return core.window(core.nameBytes(this.root) + start, end - start).slice();
    return this.spellOut().slice(start, end);
  }

  /** The same into an array that is as long as the range. */
  copyTo(target: Uint8Array, start: number): void {
    if (this.encoding !== CHUNKED_STRING) {
      target.set(this.slice(start, start + target.length));
      return;
    }
    let done = 0;
    this.asBitmap().forEachPiece(start, start + target.length, (offset, piece) => {
      if (offset - start > done) target.fill(0, done, offset - start);
      target.set(piece, offset - start);
      done = offset - start + piece.length;
    });
    if (done < target.length) target.fill(0, done);
  }

  /** Replaces whatever the cell holds. */
  set(value: Bulk): void {
    setString(this.core, this.cell, value, 0);
  }

  /** The string's value if it is held as a number, and otherwise undefined. */
  get integer(): number | undefined {
    return this.encoding === INTEGER_STRING ? integerOf(this.core, this.cell) : undefined;
  }

  /**
   * Writes bytes at `offset`, with zeros in any gap before it, and returns the new length. It may pass the point of no
   * return.
   */
  write(offset: number, bytes: Uint8Array): number {
    const oldLength = this.length;
    const length = Math.max(oldLength, offset + bytes.length);
    if (length > MAX_STRING_BYTES) throw stringTooLong();
    if (this.encoding === CHUNKED_STRING || length > LONGEST_RAW) {
      this.editBits().write(offset, bytes);
    } else {
      const whole = new Uint8Array(length);
      whole.set(this.slice(0, oldLength));
      whole.set(bytes, offset);
      this.set(whole);
    }
    return length;
  }

  /** Appends bytes that are in linear memory, in a way that can be undone. The cell may have no value yet. */
  append(address: Address, length: number): void {
    const { wasm } = this.core;
    const isNew = this.encoding === NO_VALUE;
    const total = (isNew ? 0 : this.length) + length;
    if (total > MAX_STRING_BYTES) throw stringTooLong();
    if (total <= LONGEST_RAW && (isNew || this.isRaw)) {
      wasm.cellAppend(this.cell, address, length);
      return;
    }
    if (isNew) wasm.cellSetEmpty(this.cell, CHUNKED_STRING);
    wasm.bitsetAppend(this.editBits().root, address, length);
  }

  /** Takes over a draft's value. */
  take(draft: Value): void {
    moveValue(this.core, this.cell, draft.cell);
  }

  bit(offset: number): number {
    if (this.encoding === CHUNKED_STRING) return this.asBitmap().bit(offset);
    const at = offset >>> 3;
    return at < this.length ? (this.slice(at, at + 1)[0] >> (7 - (offset & 7))) & 1 : 0;
  }

  /** Returns the string as a bitmap for reading: the value itself if it is held as one, or else a draft. */
  bits(): Bitmap {
    if (this.encoding === CHUNKED_STRING) return this.asBitmap();
    const bytes = toBytes(this.get());
    const bitmap = Bitmap.draft(this.core);
    bitmap.fill(0, bytes);
    return bitmap;
  }

  editBits(): Bitmap {
    if (this.encoding !== CHUNKED_STRING) this.take(this.bits());
    return this.asBitmap();
  }

  /**
   * Returns the count in a HyperLogLog's header, which is negative if stale. It throws if the string is not a
   * HyperLogLog.
   */
  cachedCount(): bigint {
    if (this.encoding === SKETCH_STRING) return this.asSketch().cachedCount;
    const { length } = this;
    const header = this.slice(0, Math.min(length, hyll.HEADER_BYTES));
    if (!hyll.isValidHeader(header, length)) {
      throw new ReplyError("WRONGTYPE Key is not a valid HyperLogLog string value.");
    }
    return hyll.cachedCountOf(header);
  }

  /** Returns the string as a HyperLogLog: the value itself if it is held as one, or else a draft. */
  sketch(): Sketch {
    if (this.encoding === SKETCH_STRING) return this.asSketch();
    this.cachedCount();
    // A register takes at most two bytes, so this much is enough to find the damage in any longer string.
    return Sketch.decode(this.core, this.slice(0, Math.min(this.length, 3 * LONGEST_RAW)));
  }

  /** Counts a HyperLogLog afresh, and changes only the count in its header. */
  recount(): bigint {
    const sketch = this.sketch();
    const count = sketch.recount();
    if (sketch.cell !== this.cell) this.write(hyll.COUNT_OFFSET, hyll.encodeCount(count));
    return count;
  }

  /** Returns the bytes of a string that is held as a number or a sketch. They do not count as read. */
  private spellOut(): Uint8Array {
    return this.encoding === SKETCH_STRING ? this.asSketch().encode() : toBytes(this.get());
  }

  private asBitmap(): Bitmap {
    return Bitmap.at(this.core, this.cell);
  }

  private asSketch(): Sketch {
    return Sketch.at(this.core, this.cell);
  }
}

/** Returns a value's XXH3-64 hash, in hexadecimal. */
export function digestOf(core: Core, value: Bulk): string {
  const length = core.stage(value);
  return BigInt.asUintN(64, core.wasm.xxh3(core.staged, length)).toString(16).padStart(16, "0");
}
