// ISO 8601 times, read by character code: this runs once a row, and `Date.parse` would read a time
// with no offset in the machine's zone and accept 30 February.
import { DAY, dayNumber, MINUTE } from "./days.js";
import type { TimeZone } from "./time-zone.js";

const SPACE = 0x20;
const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const T = 0x54;
const Z = 0x5a;
const LOWER_Z = 0x7a;

const isDigit = (code: number): boolean => (code - ZERO) >>> 0 <= 9;

let codes = new Uint8Array(64);

/** Good until the next call. A character beyond ASCII becomes one that no time has. */
function codesOf(text: string): Uint8Array {
  if (text.length > codes.length) codes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) codes[at] = Math.min(text.charCodeAt(at), 0xff);
  return codes;
}

/** Negative enough to spoil any sum it is part of, if the two characters are not digits. */
function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? tens * 10 + ones : -1e6;
}

function offsetIn(bytes: Uint8Array, at: number, end: number): number {
  const length = end - at;
  const sign = bytes[at];
  if (length === 1 && (sign === Z || sign === LOWER_Z)) return 0;
  const wellFormed = length === 3 || length === 5 || (length === 6 && bytes[at + 3] === COLON);
  if (!wellFormed || (sign !== PLUS && sign !== MINUS)) return Number.NaN;
  const hours = twoDigits(bytes, at + 1);
  const minutes = length === 3 ? 0 : twoDigits(bytes, end - 2);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return Number.NaN;
  return (hours * 60 + minutes) * (sign === PLUS ? MINUTE : -MINUTE);
}

/** Milliseconds east of UTC for `Z`, `+01`, `+0100` or `+01:00`; else NaN. */
export const parseOffset = (text: string): number => offsetIn(codesOf(text), 0, text.length);

/** Milliseconds since midnight, or NaN. A leap second stays in its day, and 24:00:00 ends the day. */
export function timeOfDay(hours: number, minutes: number, seconds: number): number {
  if (hours === 24 && minutes === 0 && seconds === 0) return DAY;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60)
    return Number.NaN;
  return (hours * 60 + minutes) * MINUTE + Math.min(seconds, 59) * 1000;
}

/** Epoch milliseconds for `YYYY-MM-DD[(T| )HH:MM[:SS[.fff]][offset]]`, or NaN. */
export function parseIsoTime(text: string, zone: Pick<TimeZone, "instantOf">): number {
  const [bytes, end] = [codesOf(text), text.length];
  if (end < 10 || bytes[4] !== MINUS || bytes[7] !== MINUS) return Number.NaN;
  const year = twoDigits(bytes, 0) * 100 + twoDigits(bytes, 2);
  let wallClock = dayNumber(year, twoDigits(bytes, 5), twoDigits(bytes, 8)) * DAY;
  let at = 10;
  if (at < end) {
    if (end < 16 || (bytes[at] !== T && bytes[at] !== SPACE) || bytes[at + 3] !== COLON) return Number.NaN;
    const hasSeconds = end >= 19 && bytes[at + 6] === COLON;
    wallClock += timeOfDay(
      twoDigits(bytes, at + 1),
      twoDigits(bytes, at + 4),
      hasSeconds ? twoDigits(bytes, at + 7) : 0,
    );
    at += hasSeconds ? 9 : 6;
    if (hasSeconds && end > 20 && bytes[at] === POINT) {
      for (let weight = 100; ++at < end && isDigit(bytes[at]); weight = (weight / 10) | 0) {
        wallClock += (bytes[at] - ZERO) * weight;
      }
    }
  }
  if (at < end) return wallClock - offsetIn(bytes, at, end);
  return Number.isNaN(wallClock) ? wallClock : zone.instantOf(wallClock);
}
