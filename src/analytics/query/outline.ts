// What a namespace has and can answer, for a page that offers only what will work.

import type { Analytics } from "../analytics.js";
import { dayName } from "../time/days.js";
import { spaceOf } from "../internals.js";
import { eventsOn } from "../people/places.js";
import { allFinished } from "../store/port.js";
import { spanOfData } from "./timeline.js";
import type { Counting } from "../types.js";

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
  keepHours: number | null;
  keepMinutes: number | null;
  sequences: boolean;
}

export async function outlineOf(site: Analytics<Counting>): Promise<Outline> {
  const space = spaceOf(site);
  const days = await space.recordedDays();
  const now = space.now();
  const { first, last } = spanOfData(days, space.zone.dayOf(now));
  const names = await allFinished(days.slice(-DAYS_OF_NAMES).map((day) => eventsOn(space, day)));
  const { facets, values, keepHours, keepMinutes, sequences } = space.features;
  return {
    counting: space.counting,
    timeZone: space.zone.name,
    now,
    firstDay: first <= last ? dayName(first) : null,
    lastDay: first <= last ? dayName(last) : null,
    events: [...new Set(names.flat())].sort(),
    dimensions: facets.map(({ dimensions }) => [...dimensions]),
    values,
    keepHours,
    keepMinutes,
    sequences,
  };
}
