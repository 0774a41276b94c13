// Arithmetic on ranges of days, for the page and for whoever answers it.

import { ALL_DAYS, dayName, firstDayOf, parseDay, periodOf } from "../analytics/time/days.js";
import type { Period } from "../analytics/types.js";
import type { Grain, Range } from "./protocol.js";

export const addDays = (day: string, count: number): string =>
  dayName(Math.max(ALL_DAYS.first, parseDay(day) + count));

export const lengthOf = ({ from, to }: Range): number => parseDay(to) - parseDay(from) + 1;

export const daysUpTo = (to: string, count: number): Range => ({ from: addDays(to, 1 - count), to });

export const movedBack = ({ from, to }: Range, days: number): Range => ({
  from: addDays(from, -days),
  to: addDays(to, -days),
});

/** The days that are in both. If there are none, its start is after its end. */
export const overlapOf = (one: Range, other: Range): Range => ({
  from: [one.from, other.from].sort()[1],
  to: [one.to, other.to].sort()[0],
});

export const isEmpty = ({ from, to }: Range): boolean => from > to;

export const contains = (outer: Range, inner: Range): boolean =>
  outer.from <= inner.from && inner.to <= outer.to;

/** The days of the period that holds a day, or of the one so many periods later. */
export function periodAround(day: string, by: Period, later = 0): Range {
  const period = periodOf(parseDay(day), by) + later;
  const last = Math.min(ALL_DAYS.last, firstDayOf(period + 1, by) - 1);
  return { from: dayName(firstDayOf(period, by)), to: dayName(last) };
}

/** A change of the clocks may add an hour or take one away. */
export function periodsIn(range: Range, by: Grain): number {
  if (by === "hour") return 24 * lengthOf(range);
  return periodOf(parseDay(range.to), by) - periodOf(parseDay(range.from), by) + 1;
}
