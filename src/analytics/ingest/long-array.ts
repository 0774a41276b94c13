// An array of more than one batch shows what is coming, which lets a store do less work.

import type { TimeZone } from "../time/time-zone.js";
import type { AnalyticsEvent } from "../types.js";
import { isUsualTime } from "./events.js";

/**
 * Where the batch that begins at `start` should end: at a change of day, if its second half has one. Filling a day's keys
 * at once is cheaper than coming back to them. Any answer is right, so the search may assume that events are in order.
 */
export function endOfBatch(
  zone: TimeZone,
  events: readonly AnalyticsEvent[],
  start: number,
  most: number,
): number {
  function dayAt(index: number): number | undefined {
    const time = events[index]?.time;
    return isUsualTime(time) ? zone.dayOf(time) : undefined;
  }
  let [before, end] = [start + most / 2, start + most];
  if (end >= events.length) return events.length;
  const cutDay = dayAt(end);
  if (dayAt(before) === cutDay) return end;
  while (end - before > 1) {
    const middle = (before + end) >>> 1;
    if (dayAt(middle) === cutDay) end = middle;
    else before = middle;
  }
  return end;
}
