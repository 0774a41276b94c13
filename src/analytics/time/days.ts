// Calendar days as whole numbers counted from 1970-01-01. Nothing here depends on a time zone.

import { shown } from "../checks.js";
import type { DayRange, Period } from "../types.js";

export const MINUTE = 60_000;
export const DAY = 86_400_000;
export const PERIODS: readonly Period[] = ["day", "week", "month"];

/** Day numbers, both included. */
export interface Span {
  first: number;
  last: number;
}

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_BEFORE_1970 = 719_162;

/** NaN if there is no such date. Plain arithmetic, because it runs once a row. */
export function dayNumber(year: number, month: number, date: number): number {
  if (!(year >= 1 && month >= 1 && month <= 12 && date >= 1)) return Number.NaN;
  const leapDay = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  const dayOfYear = DAYS_BEFORE_MONTH[month - 1] + (month > 2 ? leapDay : 0) + date - 1;
  if (dayOfYear >= DAYS_BEFORE_MONTH[month] + (month > 1 ? leapDay : 0)) return Number.NaN;
  const years = year - 1;
  const leapDays = (years >> 2) - ((years / 100) | 0) + ((years / 400) | 0);
  return years * 365 + leapDays + dayOfYear - DAYS_BEFORE_1970;
}

export const ALL_DAYS: Span = { first: dayNumber(1, 1, 1), last: dayNumber(9999, 12, 31) };

export const dayName = (day: number): string => new Date(day * DAY).toISOString().slice(0, 10);

export function parseDay(name: unknown, what = "A day"): number {
  const parts = typeof name === "string" ? /^(\d{4})-(\d\d)-(\d\d)$/.exec(name) : null;
  const day = parts ? dayNumber(Number(parts[1]), Number(parts[2]), Number(parts[3])) : Number.NaN;
  if (Number.isNaN(day))
    throw new RangeError(`${what} must be a day such as "2026-12-01", not ${shown(name)}`);
  return day;
}

export function spanOf({ from, to }: DayRange): Span {
  const first = from === undefined ? ALL_DAYS.first : parseDay(from, "from");
  const last = to === undefined ? ALL_DAYS.last : parseDay(to, "to");
  if (first > last) throw new RangeError(`from (${from}) is after to (${to})`);
  return { first, last };
}

/** Numbers periods so that consecutive periods have consecutive numbers. */
export function periodOf(day: number, by: Period): number {
  if (by === "day") return day;
  // 1970-01-01 was a Thursday.
  if (by === "week") return Math.floor((day + 3) / 7);
  const date = new Date(day * DAY);
  return date.getUTCFullYear() * 12 + date.getUTCMonth();
}

export function firstDayOf(period: number, by: Period): number {
  if (by === "day") return period;
  if (by === "week") return period * 7 - 3;
  return dayNumber(Math.floor(period / 12), (period % 12) + 1, 1);
}

/** How far from now, either way, a user's time is kept for the count of who is online. */
export const PRESENCE_HORIZON = DAY;

/** Ten years. Times that are further than this from all others are placeholders or slips, such as 1970. */
export const LONGEST_GAP_IN_DAYS = 3653;

/** Cuts things that are in order of time wherever more than ten years lie between two. */
export function clustersOf<T>(things: readonly T[], spanOfThing: (thing: T) => Span): T[][] {
  const clusters: T[][] = [];
  let last = -Infinity;
  for (const thing of things) {
    const span = spanOfThing(thing);
    if (span.first - last > LONGEST_GAP_IN_DAYS) clusters.push([]);
    clusters[clusters.length - 1].push(thing);
    last = span.last;
  }
  return clusters;
}
