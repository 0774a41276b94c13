// Arithmetic on ranges of days, for the page and for whoever answers it.

import { ALL_DAYS, dayName, parseDay, periodOf } from "../analytics/time/days.js";
import type { Grain, Range } from "./protocol.js";

export const addDays = (day: string, count: number): string =>
  dayName(Math.max(ALL_DAYS.first, parseDay(day) + count));

export const lengthOf = ({ from, to }: Range): number => parseDay(to) - parseDay(from) + 1;

export const daysUpTo = (to: string, count: number): Range => ({ from: addDays(to, 1 - count), to });

export const rangeBefore = (range: Range): Range => daysUpTo(addDays(range.from, -1), lengthOf(range));

/** A change of the clocks may add an hour or take one away. */
export function periodsIn(range: Range, by: Grain): number {
  if (by === "hour") return 24 * lengthOf(range);
  return periodOf(parseDay(range.to), by) - periodOf(parseDay(range.from), by) + 1;
}
