// The items of a listpack, which is how a stream's entries lie both in memory and in RDB files.
//
//   [a first byte that gives the form][an integer or a string's bytes][the size so far, seven bits a byte]
//
// The writers require a view that starts where its buffer does.

import { writeAscii } from "../../ascii.js";
import { type Bulk, toBinaryString, toBytes } from "../../bytes.js";
import { type Int64, normalized, parseInt64 } from "../../numbers/int64.js";
import { type Core, FRAMING_BYTES } from "../core.js";

/** ASCII text or bytes, so that `length` is the size in bytes. */
export type Sized = string | Uint8Array;

/** The most bytes that an item takes beyond those of its string. */
export const MOST_ITEM_BYTES = 10;
const LONGEST_INTEGER = 20;
const SHORT_STRING = 64;
const LONG_STRING = 0xf0;
const INT_64 = 0xf4;

const trailerBytes = (size: number): number =>
  size < 128 ? 1 : size < 2 ** 14 ? 2 : size < 2 ** 21 ? 3 : size < 2 ** 28 ? 4 : 5;

/** Writes the size that ends an item, and returns the address after it. */
function writeTrailer(view: DataView, start: number, end: number): number {
  const size = end - start;
  let at = end;
  for (let left = trailerBytes(size), mark = 0; left-- > 0; mark = 128) {
    view.setUint8(at++, ((size >> (7 * left)) & 127) | mark);
  }
  return at;
}

/** Writes a value as an item, and returns the address after it. Text that spells an integer is written as one. */
export function writeText(view: DataView, start: number, value: Bulk): number {
  if (typeof value !== "string" || value.length >= SHORT_STRING) return writeAny(view, start, value);
  const { length } = value;
  const integer = integerIn(value, length && value.charCodeAt(0));
  if (integer !== undefined) return writeInteger(view, start, integer);
  if (!writeAscii(view, start + 1, value)) return writeAny(view, start, value);
  view.setUint8(start, 0x80 | length);
  view.setUint8(start + 1 + length, 1 + length);
  return start + 2 + length;
}

const integerIn = (text: Sized, first: number): Int64 | undefined =>
  first <= 0x39 && (first >= 0x30 || first === 0x2d) && text.length <= LONGEST_INTEGER
    ? parseInt64(toBinaryString(text))
    : undefined;

function writeAny(view: DataView, start: number, value: Bulk): number {
  if (typeof value === "number") return writeText(view, start, String(value));
  const text = toBytes(value);
  const { length } = text;
  const integer = integerIn(text, text[0]);
  if (integer !== undefined) return writeInteger(view, start, integer);
  const at = start + (length < SHORT_STRING ? 1 : length < 4096 ? 2 : 5);
  view.setUint8(start, length < SHORT_STRING ? 0x80 | length : LONG_STRING);
  if (length >= 4096) view.setUint32(start + 1, length, true);
  else if (length >= SHORT_STRING) view.setUint16(start, 0xe000 | length);
  new Uint8Array(view.buffer).set(text, at);
  return writeTrailer(view, start, at + length);
}

export function writeInteger(view: DataView, start: number, integer: Int64): number {
  if (typeof integer !== "number" || (integer & 127) !== integer) return writeWide(view, start, integer);
  view.setUint16(start, integer | 256, true);
  return start + 2;
}

function writeWide(view: DataView, start: number, integer: Int64): number {
  let at = start + 1;
  if (typeof integer === "number" && (integer | 0) === integer) {
    const bits = 33 - Math.clz32(integer < 0 ? ~integer : integer);
    if (bits > 13) {
      view.setUint8(start, LONG_STRING + ((bits - 1) >> 3));
      for (let shift = 0; shift < bits; shift += 8) view.setUint8(at++, integer >> shift);
    } else {
      view.setUint16(start, 0xc000 | (integer & 8191));
      at++;
    }
  } else {
    view.setUint8(start, INT_64);
    view.setBigInt64(at, BigInt(integer), true);
    at += 8;
  }
  view.setUint8(at, at - start);
  return at + 1;
}

/** Reads items that were written to linear memory. */
export class ItemReader {
  constructor(
    private readonly core: Core,
    public at: number,
  ) {}

  skip(count: number): void {
    const { bytes } = this.core;
    let { at } = this;
    for (let left = count; left > 0; left--) {
      const first = bytes[at];
      at = (at + (first < 0x80 ? 2 : first < 0xc0 ? first - 0x7e : this.sizeOfLong(at, first))) >>> 0;
    }
    this.at = at;
  }

  integer(): Int64 {
    const { at } = this;
    const { bytes, view } = this.core;
    const first = bytes[at];
    if (first < 0xe0) {
      this.at = at + 2 + (first >> 7);
      return first < 0x80 ? first : (view.getInt16(at) << 19) >> 19;
    }
    this.skip(1);
    if (first === INT_64) return normalized(view.getBigInt64(at + 1, true));
    const spare = 8 * (INT_64 - 1 - first);
    return (view.getInt32(at + 1, true) << spare) >> spare;
  }

  /** Reads the next item as text. */
  text(): Sized {
    const { core, at } = this;
    const first = core.bytes[at];
    if (first >> 6 === 2) {
      this.at = at + first - 0x7e;
      return core.read(at + 1, first & 63);
    }
    if (first < 0xe0 || first > LONG_STRING) {
      const digits = `${this.integer()}`;
      core.chargeReply(digits.length + FRAMING_BYTES);
      return digits;
    }
    this.skip(1);
    if (first < LONG_STRING) return core.read(at + 2, core.view.getUint16(at) & 4095);
    return core.read(at + 5, core.view.getUint32(at + 1, true));
  }

  private sizeOfLong(at: number, first: number): number {
    const { view } = this.core;
    let size: number;
    if (first < LONG_STRING) size = first < 0xe0 ? 2 : 2 + (view.getUint16(at) & 4095);
    else if (first === LONG_STRING) size = 5 + view.getUint32(at + 1, true);
    else size = first === INT_64 ? 9 : first - LONG_STRING + 2;
    return size + trailerBytes(size);
  }
}
