// Reads the usual forms of time and amount from a round's spans. What it leaves unread goes to the host, by way of a
// dictionary, so the host reads each distinct text once. That is how dates are read too: there is no calendar here.
//
//   field                           kind         number       left for the host
//   1769871845                      AS_READ      1769871845000
//   31/Jan/2026:15:04:05 +0100      UTC_CLOCK    14:04:05     31/Jan/2026
//   2026-01-31 15:04                WALL_CLOCK   15:04:00     2026-01-31
//   20260131                        UNUSUAL                   20260131

import { AS_READ, ROUND, UNUSUAL, UTC_CLOCK, WALL_CLOCK } from "../../src/report/scanner/layout";
import {
  BACKSLASH,
  beforeSpaces,
  byteAt,
  COLON,
  COMMA,
  digitAt,
  isSpaceAt,
  letterAt,
  MINUS,
  PLUS,
  POINT,
  QUOTE,
  SPACE,
  ZERO,
} from "./bytes";
import { endOf, putSpan, startOf } from "./round";

export const numbers = memory.data(ROUND * 8, 8);
export const kinds = memory.data(ROUND, 8);
/** The spans that are left for the host. */
export const unread = memory.data(ROUND * 8, 8);

/** With more digits than this, a double may not hold the whole number exactly. */
const MOST_DIGITS = 15;
/** "utc" and "gmt" as little-endian numbers. */
const UTC: u32 = 0x637475;
const GMT: u32 = 0x746d67;
/** "00:00:00" as a little-endian number. */
const ZERO_CLOCK: u64 = 0x3030_3a30_303a_3030;

// The text at hand, without the spaces and quotes around it. Reading moves `at` on.
let at: usize = 0;
let end: usize = 0;
let kind: u8 = 0;

function open(spans: usize, row: u32): void {
  let first = startOf(spans, row);
  let last = beforeSpaces(first, endOf(spans, row));
  while (first < last && isSpaceAt(first)) first++;
  if (last - first >= 2 && byteAt(first) === QUOTE && byteAt(last - 1) === QUOTE) {
    first++;
    last--;
  }
  at = first;
  end = last;
}

function takes(byte: u8): bool {
  if (at >= end || byteAt(at) !== byte) return false;
  at++;
  return true;
}

/** Gives 100 if the next two bytes are not digits. */
function takeTwoDigits(): u32 {
  const tens = digitAt(at);
  const ones = digitAt(at + 1);
  at += 2;
  return at <= end && tens < 10 && ones < 10 ? 10 * tens + ones : 100;
}

/** Appends the next digits to `number`. */
function takeDigits(number: u64): u64 {
  let next = at;
  for (; next < end && digitAt(next) < 10; next++) number = 10 * number + digitAt(next);
  at = next;
  return number;
}

/** The digits after a decimal mark, in ten-thousandths. */
function takeFraction(): u32 {
  let fraction: u32 = 0;
  for (let weight: u32 = 1000; at < end && digitAt(at) < 10; at++, weight /= 10)
    fraction += weight * digitAt(at);
  return fraction;
}

/** Epoch seconds, milliseconds, microseconds or nanoseconds, told apart by their length. NaN for anything else. */
function takeEpoch(): f64 {
  const start = at;
  const count = takeDigits(0);
  const length = at - start;
  if (byteAt(start) === ZERO) return NaN;
  if (length === 9 || length === 10) {
    const milliseconds = takes(POINT) ? (takeFraction() + 5) / 10 : 0;
    return at === end ? f64(count * 1000 + milliseconds) : NaN;
  }
  if (at < end) return NaN;
  return length === 13
    ? f64(count)
    : length === 16
      ? f64(count / 1000)
      : length === 19
        ? f64(count / 1000000)
        : NaN;
}

/** What follows a time of day: nothing, `Z`, `UTC`, `GMT` or an offset. Gives the offset in minutes, and sets `kind`. */
function takeZone(): i32 {
  kind = u8(at < end ? UTC_CLOCK : WALL_CLOCK);
  if (at === end || (at + 1 === end && byteAt(at) === 0x5a)) return 0;
  takes(SPACE);
  const word = (load<u32>(at) | 0x202020) & 0xffffff;
  if ((at + 1 === end && letterAt(at) === 0x7a) || (at + 3 === end && (word === UTC || word === GMT)))
    return 0;
  const sign = takes(PLUS) ? 1 : takes(MINUS) ? -1 : 0;
  const hours = takeTwoDigits();
  const minutes = takes(COLON) || at < end ? takeTwoDigits() : 0;
  if (sign === 0 || hours > 23 || minutes > 59 || at !== end) kind = u8(UNUSUAL);
  return sign * i32(60 * hours + minutes);
}

/** Reads `H:MM[:SS[.fff]][ AM][zone]` as milliseconds since midnight, less the zone's offset. It sets `kind`. */
function takeClock(): f64 {
  let hours: u32;
  let minutes: u32;
  let seconds: u32 = 0;
  let milliseconds: u32 = 0;
  // The eight bytes of HH:MM:SS are checked and added up at once.
  const digits = load<u64>(at) ^ ZERO_CLOCK;
  const isWhole =
    at + 8 <= end && ((digits | (digits + 0x7676_7f76_767f_7676)) & 0x8080_8080_8080_8080) === 0;
  let hasSeconds = true;
  if (isWhole) {
    const pairs = 10 * digits + (digits >> 8);
    hours = u32(pairs) & 0xff;
    minutes = u32(pairs >> 24) & 0xff;
    seconds = u32(pairs >> 48) & 0xff;
    at += 8;
  } else {
    hours = byteAt(at + 1) === COLON && digitAt(at) < 10 ? digitAt(at++) : takeTwoDigits();
    minutes = takes(COLON) ? takeTwoDigits() : 100;
    hasSeconds = takes(COLON);
    if (hasSeconds) seconds = takeTwoDigits();
  }
  if (hasSeconds && at + 1 < end && digitAt(at + 1) < 10 && (takes(POINT) || takes(COMMA)))
    milliseconds = takeFraction() / 10;
  if (at + 3 <= end && byteAt(at) === SPACE && letterAt(at + 2) === 0x6d && hours <= 12) {
    const half = letterAt(at + 1);
    if (half === 0x61 || half === 0x70) {
      hours = (hours % 12) + (half === 0x70 ? 12 : 0);
      at += 3;
    }
  }
  // Leap seconds and 24:00 are left to the host.
  kind = u8(UNUSUAL);
  if (hours > 23 || minutes > 59 || seconds > 59) return 0;
  const offset = takeZone();
  return f64((i32(60 * hours + minutes) - offset) * 60000 + i32(1000 * seconds + milliseconds));
}

/** Where the clock starts after a date of up to 31 bytes, or 0. A date with an escape in it is left to the host. */
function clockStart(): usize {
  let found: u32 = 0;
  for (let half: u32 = 0; half < 32 && !found; half += 16) {
    const bytes = v128.load(at + half);
    const escapes = v128.or(i8x16.eq(bytes, i8x16.splat(BACKSLASH)), i8x16.eq(bytes, i8x16.splat(QUOTE)));
    found = i8x16.bitmask(v128.or(escapes, i8x16.eq(bytes, i8x16.splat(COLON)))) << half;
  }
  const colon = at + ctz(found);
  if (!found || colon >= end || colon < at + 6 || byteAt(colon) !== COLON || digitAt(colon - 1) >= 10)
    return 0;
  const hour = digitAt(colon - 2) < 10 ? colon - 2 : colon - 1;
  const before = byteAt(hour - 1);
  if (before === SPACE || before === 0x54) return hour;
  // In a web log's time, the first colon follows the year.
  return digitAt(hour - 1) < 10 ? colon + 1 : 0;
}

/** Fills `kinds`, `numbers` and `unread`. `dates` is the spans of a date to go with a clock that has none, or 0. */
export function readTimes(spans: usize, dates: usize, count: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    open(spans, row);
    const start = at;
    const clock = clockStart();
    let number: f64;
    if (clock) {
      at = clock;
      number = takeClock();
      putSpan(unread, row, start, clock - 1);
    } else if (dates && (byteAt(at + 1) === COLON || byteAt(at + 2) === COLON)) {
      number = takeClock();
      putSpan(unread, row, startOf(dates, row), endOf(dates, row));
    } else {
      number = takeEpoch();
      kind = u8(number >= 0 ? AS_READ : UNUSUAL);
      putSpan(unread, row, 0, 0);
    }
    if (kind === UNUSUAL) putSpan(unread, row, startOf(spans, row), endOf(spans, row));
    store<u8>(kinds + row, kind);
    store<f64>(numbers + (row << 3), number);
  }
}

/** The same for amounts. A usual one is digits, with at most a minus and this decimal mark. */
export function readAmounts(spans: usize, count: u32, mark: u8): void {
  for (let row: u32 = 0; row < count; row++) {
    open(spans, row);
    const isNegative = takes(MINUS);
    const start = at;
    let digits = takeDigits(0);
    const wholeEnd = at;
    let divisor: f64 = 1;
    if (takes(mark)) digits = takeDigits(digits);
    for (let place = wholeEnd + 1; place < at; place++) divisor *= 10;
    // Both numbers are exact, so their quotient is the double that is nearest to the amount.
    const isUsual = at === end && wholeEnd > start && at - start <= usize(MOST_DIGITS);
    store<u8>(kinds + row, isUsual ? AS_READ : UNUSUAL);
    store<f64>(numbers + (row << 3), (isNegative ? -f64(digits) : f64(digits)) / divisor);
    putSpan(unread, row, isUsual ? 0 : startOf(spans, row), isUsual ? 0 : endOf(spans, row));
  }
}
