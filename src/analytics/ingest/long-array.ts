// An array of more than one batch shows what is coming, which lets an embedded engine do less work.

import { growAhead } from "../../wasm/growth.js";
import type { Embedded } from "../store/embedded/embedded.js";
import type { TimeZone } from "../time/time-zone.js";
import type { AnalyticsEvent } from "../types.js";
import { EMBEDDED_BATCH } from "./batch-limits.js";
import { isUsualTime } from "./events.js";

const SHORTEST_BATCH = EMBEDDED_BATCH / 2;

/**
 * Where the batch that begins at `start` should end: at a change of day, if its second half has one. Filling a day's keys
 * at once is cheaper than coming back to them. Any answer is right, so the search may assume that events are in order.
 */
export function endOfBatch(zone: TimeZone, events: readonly AnalyticsEvent[], start: number): number {
  function dayAt(index: number): number | undefined {
    const time = events[index]?.time;
    return isUsualTime(time) ? zone.dayOf(time) : undefined;
  }
  let [before, end] = [start + SHORTEST_BATCH, start + EMBEDDED_BATCH];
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

/** Gives a function to call after the first batch, with how many times as many events are still to come. */
export function watchGrowth(store: Embedded): (timesMore: number) => void {
  const { core, budget } = store.engine;
  const before = core.usedBytes;
  return (timesMore) => {
    if (budget.maxmemory === 0) growAhead(core, (core.usedBytes - before) * timesMore);
  };
}
