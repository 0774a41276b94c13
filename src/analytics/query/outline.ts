// What a namespace has and can answer, for a page that offers only what will work.

import type { Analytics } from "../analytics.js";
import { recordedDays } from "../indexes/calendar.js";
import { eventsOn } from "../indexes/counters.js";
import { spaceOf } from "../internals.js";
import { allFinished } from "../lists.js";
import { MAX_KEEP_DAYS } from "../schema/features.js";
import { dayName } from "../time/days.js";
import type { Counting } from "../types.js";
import { spanOfData } from "./timeline.js";

/** Event names are taken from this many of the latest days. */
const DAYS_OF_NAMES = 400;

export interface Outline {
  counting: Counting;
  timeZone: string;
  now: number;
  /** Of the days with events, strays apart. */
  firstDay: string | null;
  lastDay: string | null;
  events: string[];
  /** Each list may be filtered by at once. */
  dimensions: string[][];
  values: boolean;
  /** How far back hours, and minutes, can be asked for. Null if not at all. */
  keepHours: number | null;
  keepMinutes: number | null;
  /** Whether funnels can be ordered. */
  sequences: boolean;
}

export async function outlineOf(site: Analytics<Counting>): Promise<Outline> {
  const space = spaceOf(site);
  const days = await recordedDays(space);
  const now = space.now();
  const { first, last } = spanOfData(days, space.zone.dayOf(now));
  const names = await allFinished(days.slice(-DAYS_OF_NAMES).map((day) => eventsOn(space, day)));
  const { facets, values, keepHours, keepMinutes, sequences, keepEvents } = space.features;
  const eventDays = keepEvents === true ? MAX_KEEP_DAYS : Number(keepEvents);
  return {
    counting: space.counting,
    timeZone: space.zone.name,
    now,
    firstDay: first <= last ? dayName(first) : null,
    lastDay: first <= last ? dayName(last) : null,
    events: [...new Set(names.flat())].sort(),
    dimensions:
      keepEvents && facets.length > 0
        ? [[...space.features.dimensions]]
        : facets.map(({ dimensions }) => [...dimensions]),
    values,
    keepHours: Math.max(keepHours ?? 0, 24 * eventDays) || null,
    keepMinutes: Math.max(keepMinutes ?? 0, 24 * 60 * eventDays) || null,
    sequences: sequences || keepEvents !== false,
  };
}
