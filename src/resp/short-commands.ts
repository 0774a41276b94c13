// A quick way through the usual command: a whole array of under ten parts, each under 10,000 bytes. That is within every
// limit. Whatever else it meets, an error too, it leaves to `RequestParser`.

import { readAscii } from "../ascii.js";
import type { Bulk } from "../bytes.js";

const DOLLAR = 36;
const STAR = 42;
const ZERO = 48;
/** As a little-endian word. */
const CRLF = 0x0a0d;
const MOST_PARTS = 9;
const MOST_DIGITS = 4;

/** The number on a line that starts with `marker`, or -1. */
function numberAt(view: DataView, at: number, end: number, marker: number): number {
  if (at + 4 > end) return -1;
  const word = view.getInt32(at, true);
  let value = ((word >> 8) & 255) - ZERO;
  if ((word & 255) !== marker || value < 0 || value > 9) return -1;
  if (word >>> 16 === CRLF) return value;
  if (value === 0) return -1;
  for (let place = 2; place <= MOST_DIGITS && at + place + 3 <= end; place++) {
    const next = view.getInt32(at + place - 1, true);
    const digit = ((next >> 8) & 255) - ZERO;
    if (digit < 0 || digit > 9) break;
    value = 10 * value + digit;
    if (next >>> 16 === CRLF) return value;
  }
  return -1;
}

/** Of the line that holds a part's length. */
const lineBytes = (length: number): number => (length < 10 ? 4 : length < 100 ? 5 : length < 1000 ? 6 : 7);

const WORDS_A_NAME = 4;
const recentNames = Array.from({ length: 64 }, () => "");
const recentWords = new Int32Array(recentNames.length * WORDS_A_NAME);

/** Gives a recent command's name as the same string again, which is not made or hashed a second time. */
function readName(view: DataView, at: number, length: number): string | undefined {
  if (length < 3 || length > 4 * WORDS_A_NAME) return readAscii(view, at, length);
  // The last word overlaps the one before, and that of three letters starts with the LF before them.
  const lastAt = at + length - 4;
  const last = view.getInt32(lastAt, true);
  const slot = Math.imul(last + length, 0x9e3779b1) >>> 26;
  const words = slot * WORDS_A_NAME;
  let isSame = recentNames[slot].length === length && recentWords[words] === last;
  recentWords[words] = last;
  for (let index = 1, from = at; from < lastAt; index++, from += 4) {
    const word = view.getInt32(from, true);
    isSame &&= recentWords[words + index] === word;
    recentWords[words + index] = word;
  }
  if (isSame) return recentNames[slot];
  const name = readAscii(view, at, length);
  recentNames[slot] = name ?? "";
  return name;
}

/** Not `subarray`, which on a Node Buffer gives a Buffer, whose `slice` does not copy. */
export const viewOfPart = (view: DataView, at: number, length: number): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset + at, length);

/** A place in bytes that are yet to be read. */
export class Cursor {
  /** Where the first argument of the last command starts. */
  argumentAt = 0;

  constructor(
    readonly view: DataView,
    public at: number,
    readonly end: number,
  ) {}
}

/** Reads a command if it is a usual one, and else nothing. */
export function readShortCommand(cursor: Cursor): Bulk[] | undefined {
  const { view, end } = cursor;
  let { at } = cursor;
  const count = numberAt(view, at, end, STAR);
  if (count < 1 || count > MOST_PARTS) return undefined;
  const parts = new Array<Bulk>(count);
  at += lineBytes(count);
  for (let index = 0; index < count; index++) {
    const length = numberAt(view, at, end, DOLLAR);
    const start = at + lineBytes(length);
    at = start + length + 2;
    if (length < 0 || at > end || view.getUint16(at - 2, true) !== CRLF) return undefined;
    if (index === 1) cursor.argumentAt = start;
    const text = index === 0 ? readName(view, start, length) : readAscii(view, start, length);
    parts[index] = text === undefined ? viewOfPart(view, start, length) : text;
  }
  cursor.at = at;
  return parts;
}
