// ISO 8601 times, read by character code: this runs once a row, and `Date.parse` would read a time
// with no offset in the machine's zone and accept 30 February.
import { DAY, dayNumber, MINUTE } from "./days.js";
import type { TimeZone } from "./time-zone.js";

const ZERO = 48;
const isDigit = (code: number): boolean => code >= ZERO && code <= ZERO + 9;

/** Negative enough to spoil any sum it is part of, if the two characters are not digits. */
function twoDigits(text: string, at: number): number {
  const tens = text.charCodeAt(at);
  const ones = text.charCodeAt(at + 1);
  return isDigit(tens) && isDigit(ones) ? (tens - ZERO) * 10 + ones - ZERO : -1e6;
}

/** Milliseconds east of UTC for the `Z`, `+01`, `+0100` or `+01:00` that ends the text; else NaN. */
export function offsetFrom(text: string, at: number): number {
  const length = text.length - at;
  const sign = text[at];
  if (length === 1 && (sign === "Z" || sign === "z")) return 0;
  const wellFormed = length === 3 || length === 5 || (length === 6 && text[at + 3] === ":");
  if (!wellFormed || (sign !== "+" && sign !== "-")) return Number.NaN;
  const hours = twoDigits(text, at + 1);
  const minutes = length === 3 ? 0 : twoDigits(text, text.length - 2);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return Number.NaN;
  return (hours * 60 + minutes) * (sign === "+" ? MINUTE : -MINUTE);
}

/** Milliseconds since midnight, or NaN. A leap second stays in its day, and 24:00:00 ends the day. */
export function timeOfDay(hours: number, minutes: number, seconds: number): number {
  if (hours === 24 && minutes === 0 && seconds === 0) return DAY;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60)
    return Number.NaN;
  return (hours * 60 + minutes) * MINUTE + Math.min(seconds, 59) * 1000;
}

/** Epoch milliseconds for `YYYY-MM-DD[(T| )HH:MM[:SS[.fff]][offset]]`, or NaN. */
export function parseIsoTime(text: string, zone: TimeZone): number {
  const { length } = text;
  if (length < 10 || text[4] !== "-" || text[7] !== "-") return Number.NaN;
  const year = twoDigits(text, 0) * 100 + twoDigits(text, 2);
  let wallClock = dayNumber(year, twoDigits(text, 5), twoDigits(text, 8)) * DAY;
  let at = 10;
  if (length > at) {
    const separator = text[10];
    if (length < 16 || (separator !== "T" && separator !== " ") || text[13] !== ":") return Number.NaN;
    const hasSeconds = length >= 19 && text[16] === ":";
    wallClock += timeOfDay(twoDigits(text, 11), twoDigits(text, 14), hasSeconds ? twoDigits(text, 17) : 0);
    at = hasSeconds ? 19 : 16;
    if (hasSeconds && length > 20 && text[19] === ".") {
      let weight = 100;
      for (at = 20; at < length && isDigit(text.charCodeAt(at)); at++) {
        wallClock += (text.charCodeAt(at) - ZERO) * weight;
        weight = (weight / 10) | 0;
      }
    }
  }
  if (at < length) return wallClock - offsetFrom(text, at);
  return Number.isNaN(wallClock) ? wallClock : zone.instantOf(wallClock);
}
