// What a namespace has and can answer, for a page that offers only what will work.

import type { Analytics } from "../analytics.js";
import { recordedDays } from "../indexes/calendar.js";
import { eventsOn } from "../indexes/counters.js";
import { spaceOf } from "../internals.js";
import { allFinished } from "../lists.js";
import { MAX_KEEP_DAYS } from "../schema/features.js";
import { namespaceKey } from "../schema/keys.js";
import { dayName } from "../time/days.js";
import type { Counting } from "../types.js";
import { spanOfData } from "./timeline.js";

/** Event names are taken from this many of the latest days. */
const DAYS_OF_NAMES = 400;

export interface Outline {
  counting: Counting;
  timeZone: string;
  now: number;
  /** The first and last days with events, strays apart. */
  firstDay: string | null;
  lastDay: string | null;
  /** Days before this one have been dropped. It is null if days are kept for ever. */
  keptFrom: string | null;
  dimensions: string[];
  values: boolean;
  /** Whether the events themselves are kept, which visits and filters on items need. */
  keepsEvents: boolean;
  /** How far back hours, and minutes, can be asked for. Null if not at all. */
  keepHours: number | null;
  keepMinutes: number | null;
  /** Whether funnels can be ordered. */
  sequences: boolean;
  /** Whether a collector writes here, which gives visitors who are not signed in a new id each day. */
  hasDailyVisitors: boolean;
}

export async function outlineOf(site: Analytics<Counting>): Promise<Outline> {
  const space = spaceOf(site);
  const days = await recordedDays(space);
  const now = space.now();
  const today = space.zone.dayOf(now);
  const { first, last } = spanOfData(days, today);
  const collector = namespaceKey(space.name, "collector");
  const [collectors] = await space.port.run(collector, [["exists", collector]]);
  const { dimensions, values, keepHours, keepMinutes, sequences, keepEvents } = space.features;
  const eventDays = keepEvents === true ? MAX_KEEP_DAYS : Number(keepEvents);
  return {
    counting: space.counting,
    timeZone: space.zone.name,
    now,
    firstDay: first <= last ? dayName(first) : null,
    lastDay: first <= last ? dayName(last) : null,
    keptFrom: space.keepDays ? dayName(today - space.keepDays) : null,
    dimensions: [...dimensions],
    values,
    keepsEvents: keepEvents !== false,
    keepHours: Math.max(keepHours ?? 0, 24 * eventDays) || null,
    keepMinutes: Math.max(keepMinutes ?? 0, 24 * 60 * eventDays) || null,
    sequences: sequences || keepEvents !== false,
    hasDailyVisitors: Number(collectors) > 0,
  };
}

/** The names of recent events, in alphabetical order. */
export async function eventNamesOf(site: Analytics<Counting>): Promise<string[]> {
  const space = spaceOf(site);
  const days = await recordedDays(space);
  const names = await allFinished(days.slice(-DAYS_OF_NAMES).map((day) => eventsOn(space, day)));
  return [...new Set(names.flat())].sort();
}
