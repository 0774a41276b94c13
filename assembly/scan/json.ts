// Cuts JSON Lines. It checks the whole of each line, and takes what `JSON.parse` takes. It also takes Python's NaN and
// Infinity, and a last comma or bracket, as in an array of one element a line.
//
// The fields in use are a tree of keys, which the host builds:
//
//   (the line) ─┬─ "time"  slot 0
//               └─ "user" ─── "id"  slot 1
//
// Each function that passes over something gives the address after it, or 0 if it is not valid.

import { NO_MATCH } from "../../src/report/scanner/layout";
import {
  afterDigits,
  afterSpaces,
  BACKSLASH,
  byteAt,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  digitAt,
  isHexAt,
  isSignAt,
  LINE_FEED,
  letterAt,
  lineEnd,
  MINUS,
  OPEN_BRACKET,
  POINT,
  QUOTE,
  SLASH,
  SPACE,
  sameBytes,
  ZERO,
} from "./bytes";
import { beginRow, cursor, endOf, line, moveTo, note, refuseRow, spansOf } from "./round";

const OPEN_BRACE: u8 = 0x7b;
const CLOSE_BRACE: u8 = 0x7d;
const DEEPEST = 500;

// The words of JSON, as the little-endian numbers that their bytes spell.
const NULL: u32 = 0x6c6c756e;
const TRUE: u32 = 0x65757274;
const ALSE: u32 = 0x65736c61;
const NAN: u32 = 0x4e614e;
const INFINITY: u64 = 0x7974696e69666e49;

@unmanaged
class Key {
  /** Its name in UTF-16, to compare with a key that has escapes. */
  units: usize;
  unitCount: u32;
  bytes: usize;
  length: u32;
  slot: i32;
  /** Set for a second spelling of a column's name, which only fills the first one's gaps. */
  isSpare: u32;
  firstChild: Key | null;
  next: Key | null;
}

let row: u32 = 0;
/** Whether the last string had an escape. */
let isEscaped = false;
/** Whether the last value stands for none. */
let isNothing = false;

/** The character that a backslash and this letter stand for, or 0 if they are no escape. */
function escapedBy(letter: u8): u32 {
  if (letter === QUOTE || letter === BACKSLASH || letter === SLASH) return letter;
  if (letter === 0x62) return 0x08;
  if (letter === 0x66) return 0x0c;
  if (letter === 0x6e) return 0x0a;
  if (letter === 0x72) return 0x0d;
  return letter === 0x74 ? 0x09 : 0;
}

/** The UTF-16 unit that a \u escape at `at` stands for, or -1 if there is none. */
function unitAt(at: usize): i32 {
  if (byteAt(at + 1) !== 0x75) return -1;
  let unit = 0;
  for (let digit = at + 2; digit < at + 6; digit++) {
    if (!isHexAt(digit)) return -1;
    unit = (unit << 4) | (digitAt(digit) < 10 ? digitAt(digit) : letterAt(digit) - 0x57);
  }
  return unit;
}

/** `at` is after the opening quote. */
function passString(at: usize): usize {
  isEscaped = false;
  while (true) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(QUOTE)), i8x16.eq(bytes, i8x16.splat(BACKSLASH)));
    const found = i8x16.bitmask(v128.or(marks, i8x16.lt_u(bytes, i8x16.splat(SPACE))));
    if (!found) {
      at += 16;
      continue;
    }
    at += ctz(found);
    if (byteAt(at) === QUOTE) return at + 1;
    if (byteAt(at) !== BACKSLASH || (!escapedBy(byteAt(at + 1)) && unitAt(at) < 0)) return 0;
    isEscaped = true;
    at += 2;
  }
}

function passSomeDigits(at: usize): usize {
  return digitAt(at) < 10 ? afterDigits(at) : 0;
}

function passNumber(at: usize): usize {
  if (byteAt(at) === MINUS) at++;
  if (load<u64>(at) === INFINITY) {
    isNothing = true;
    return at + 8;
  }
  at = byteAt(at) === ZERO ? at + 1 : passSomeDigits(at);
  if (at && byteAt(at) === POINT) at = passSomeDigits(at + 1);
  if (!at || letterAt(at) !== 0x65) return at;
  return passSomeDigits(isSignAt(at + 1) ? at + 2 : at + 1);
}

/** Passes over any value but a string. */
function passOther(at: usize, key: Key | null, depth: i32): usize {
  const first = byteAt(at);
  if (first === OPEN_BRACE || first === OPEN_BRACKET) {
    if (depth === DEEPEST) return 0;
    const children = key ? key.firstChild : null;
    const end = first === OPEN_BRACE ? passObject(at + 1, children, depth + 1) : passArray(at + 1, depth + 1);
    // An object that holds fields in use is not itself a value.
    isNothing = first === OPEN_BRACE && children !== null;
    return end;
  }
  const word = load<u32>(at);
  isNothing = word === NULL || (word & 0xffffff) === NAN;
  if (word === NULL || word === TRUE) return at + 4;
  if (isNothing) return at + 3;
  return first === 0x66 && load<u32>(at + 1) === ALSE ? at + 5 : passNumber(at);
}

function passArray(at: usize, depth: i32): usize {
  for (at = afterSpaces(at); byteAt(at) !== CLOSE_BRACKET; at = afterSpaces(at + 1)) {
    at = byteAt(at) === QUOTE ? passString(at + 1) : passOther(at, null, depth);
    if (!at) return 0;
    at = afterSpaces(at);
    if (byteAt(at) !== COMMA) break;
  }
  return byteAt(at) === CLOSE_BRACKET ? at + 1 : 0;
}

/** Compares a key that has escapes with a wanted one, as UTF-16. */
function spellsKey(start: usize, end: usize, key: Key): bool {
  let count: u32 = 0;
  for (let at = start; at < end; count++) {
    let unit = i32(byteAt(at));
    if (unit !== BACKSLASH) {
      at++;
      // Other bytes spell their character in UTF-8, which the next unit or two must be.
      if (unit >= 0xc0) {
        const more = unit >= 0xf0 ? 3 : unit >= 0xe0 ? 2 : 1;
        unit &= 0x3f >> more;
        for (let left = more; left > 0; left--) unit = (unit << 6) | (byteAt(at++) & 0x3f);
      }
      if (unit > 0xffff) {
        if (count >= key.unitCount || load<u16>(key.units + 2 * count++) !== u16(0xd7c0 + (unit >> 10)))
          return false;
        unit = 0xdc00 | (unit & 0x3ff);
      }
    } else {
      const isUnit = unitAt(at) >= 0;
      unit = isUnit ? unitAt(at) : escapedBy(byteAt(at + 1));
      at += isUnit ? 6 : 2;
    }
    if (count >= key.unitCount || load<u16>(key.units + 2 * count) !== u16(unit)) return false;
  }
  return count === key.unitCount;
}

/** Of the list that starts at `key`, the one with the name that was just passed over, or null. */
function keyNamed(key: Key | null, start: usize, end: usize): Key | null {
  const length = u32(end - start);
  while (key) {
    if (isEscaped ? spellsKey(start, end, key) : key.length === length && sameBytes(start, key.bytes, length))
      return key;
    key = key.next;
  }
  return null;
}

/** Notes the members that are in the list `wanted`. `at` is after the opening brace. */
function passObject(at: usize, wanted: Key | null, depth: i32): usize {
  for (at = afterSpaces(at); byteAt(at) === QUOTE; at = afterSpaces(at + 1)) {
    const name = at + 1;
    at = passString(name);
    if (!at) return 0;
    const key = keyNamed(wanted, name, at - 1);
    at = afterSpaces(at);
    if (byteAt(at) !== COLON) return 0;

    const value = afterSpaces(at + 1);
    isNothing = false;
    at = byteAt(value) === QUOTE ? passString(value + 1) : passOther(value, key, depth);
    if (!at) return 0;
    if (key && key.slot >= 0 && !isNothing && !(key.isSpare && endOf(spansOf(key.slot), row)))
      note(key.slot, row, value, at);
    at = afterSpaces(at);
    if (byteAt(at) !== COMMA) break;
  }
  return byteAt(at) === CLOSE_BRACE ? at + 1 : 0;
}

/** Cuts a round, and gives the number of its rows. `keys` is the list of wanted keys at the top level. */
export function cutJsonLines(keys: Key | null): u32 {
  for (row = 0; beginRow(row); row++) {
    const start = afterSpaces(cursor);
    let end = byteAt(start) === OPEN_BRACE ? passObject(start + 1, keys, 0) : 0;
    if (end) {
      end = afterSpaces(end);
      if (byteAt(end) === COMMA) end = afterSpaces(end + 1);
      if (byteAt(end) === CLOSE_BRACKET) end = afterSpaces(end + 1);
    }
    if (!end || byteAt(end) !== LINE_FEED) {
      refuseRow(row, NO_MATCH);
      end = lineEnd(start);
    }
    moveTo(end + 1, line + 1);
  }
  return row;
}
