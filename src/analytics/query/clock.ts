// Questions by hour and minute.

import { tagOf } from "../../bytes.js";
import { shown } from "../checks.js";
import { ifCovered } from "../errors.js";
import { bucketsIn, recordedDays } from "../indexes/calendar.js";
import type { Namespace } from "../schema/namespace.js";
import { type Grain, timeName } from "../time/buckets.js";
import { DAY, parseDay } from "../time/days.js";
import { parseIsoTime } from "../time/iso-time.js";
import type { Counting, Selection, SeriesRow } from "../types.js";
import { clockCoverage } from "./coverage.js";
import { EVERYTHING } from "./filter.js";
import { MAX_ROWS } from "./limits.js";
import { keptEvents } from "./origins/kept-events.js";
import { canAnswer, groupsOf } from "./planner.js";
import type { Query } from "./query.js";
import { filterOf } from "./selection.js";
import { spanOfData } from "./timeline.js";

/** The start of the bucket that an end of a range names. A day names its first or its last. */
function startNamedBy(space: Namespace, grain: Grain, end: "from" | "to", given: unknown): number {
  const { zone } = space;
  let time = typeof given === "string" ? parseIsoTime(given, zone) : Number.NaN;
  if (Number.isNaN(time)) {
    const what = tagOf(given) === "Date" ? "a Date" : shown(given);
    throw new RangeError(
      `${end} must be a day such as "2026-12-01" or a time such as "2026-12-01T09:00", not ${what}`,
    );
  }
  if (end === "to" && String(given).length === "2026-12-01".length)
    time = zone.instantOf((parseDay(given, end) + 1) * DAY) - 1;
  return zone.startOf(Math.floor(time), grain.length);
}

export function startsBetween({ zone }: Namespace, grain: Grain, first: number, last: number): number[] {
  if ((last - first) / grain.length >= MAX_ROWS)
    throw new RangeError(`The range has more than ${MAX_ROWS} periods`);
  const starts: number[] = [];
  for (let start = first; start <= last; start = zone.endOf(start, grain.length)) starts.push(start);
  return starts;
}

/** The range of these hours or minutes. `recorded` is the days that have any events. */
export function narrowedTo(
  { zone }: Namespace,
  grain: Grain,
  starts: number[],
  recorded: number[],
): Required<Pick<Query, "days" | "clock">> {
  const wanted = new Set(starts.map((start) => zone.dayOf(start)));
  return { days: recorded.filter((day) => wanted.has(day)), clock: { grain, starts } };
}

/** Where an open range may start: as far back as the grain's option keeps, or else as events are kept. */
function earliestStart(space: Namespace, grain: Grain, recorded: number[]): number {
  const { zone, retention, features } = space;
  const now = space.now();
  if (features[grain.option]) return zone.endOf(retention.oldestKeptStart(grain, now) - 1, grain.length);
  const { first } = spanOfData(recorded, zone.dayOf(now));
  return zone.instantOf(Math.max(Math.min(first, zone.dayOf(now)), retention.oldestEventDay(now)) * DAY);
}

/** The starts, from `first` to `last`, of the hours or minutes that are known to have events. */
async function busyStarts(
  space: Namespace,
  grain: Grain,
  first: number,
  last: number,
  recorded: number[],
): Promise<number[]> {
  const { features, zone } = space;
  const days = recorded.filter((day) => day >= zone.dayOf(first) && day <= zone.dayOf(last));
  const summed =
    features.hasSummaries && features[grain.option]
      ? await bucketsIn(space, space.shards, grain, first, last)
      : [];
  const starts = new Set(summed.map(({ start }) => start));
  const kept = features.keepEvents
    ? days.filter((day) => day >= space.retention.oldestEventDay(space.now()))
    : [];
  // Only the ends matter, so only the first and the last day with kept events are scanned.
  for (const order of [kept, [...kept].reverse()]) {
    for (const day of order) {
      const [begin, end] = [zone.instantOf(day * DAY), zone.instantOf((day + 1) * DAY) - 1];
      const clock = {
        grain,
        starts: startsBetween(space, grain, Math.max(first, begin), Math.min(last, end)),
      };
      const groups = await ifCovered(
        keptEvents.groups(space, { days: [day], clock, filter: EVERYTHING, by: "clock" }),
      );
      for (const { name } of groups ?? []) starts.add(Number(name));
      if (groups?.length) break;
    }
  }
  return [...starts].sort((a, b) => a - b);
}

/** An open start is the first bucket with events that is kept and whole, and an open end is the last, up to a day ahead. */
async function startsOf(
  space: Namespace,
  query: Query,
  grain: Grain,
  { from, to }: Selection,
): Promise<{ starts: number[]; isEmpty?: boolean }> {
  const { zone } = space;
  const recorded = query.days;
  const first = from === undefined ? undefined : startNamedBy(space, grain, "from", from);
  const last = to === undefined ? undefined : startNamedBy(space, grain, "to", to);
  if (first !== undefined && last !== undefined) {
    if (first > last) throw new RangeError(`from (${from}) is after to (${to})`);
    return { starts: startsBetween(space, grain, first, last) };
  }
  const begin = first ?? earliestStart(space, grain, recorded);
  const busy = await busyStarts(space, grain, begin, last ?? space.now() + DAY, recorded);
  if (busy.length === 0) {
    // There are no rows, but events that had no bucket must still be a refusal.
    const probes = recorded
      .filter((day) => day >= zone.dayOf(begin))
      .map((day) => Math.max(begin, zone.instantOf(day * DAY)));
    return { starts: probes.filter((start) => start <= (last ?? space.now())), isEmpty: true };
  }
  const starts = startsBetween(space, grain, first ?? busy[0], last ?? busy[busy.length - 1]);
  if (first !== undefined) return { starts };
  // An option that was turned on later covers the buckets from some moment on, which halving finds.
  const covers = (at: number): Promise<boolean> =>
    canAnswer(space, { ...query, ...narrowedTo(space, grain, starts.slice(at), recorded) });
  let [low, high] = [0, (await covers(0)) ? 0 : starts.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (await covers(middle)) high = middle;
    else low = middle + 1;
  }
  return { starts: starts.slice(low) };
}

export async function clockSeries(
  space: Namespace,
  selection: Selection,
  grain: Grain,
): Promise<SeriesRow<Counting>[]> {
  const recorded = await recordedDays(space);
  const { values } = space.features;
  const open: Query = {
    days: recorded,
    filter: await filterOf(space, selection),
    by: "clock",
    users: true,
    sums: values,
  };
  const { starts, isEmpty } = await startsOf(space, open, grain, selection);
  const query = { ...open, ...narrowedTo(space, grain, starts, recorded) };
  const byStart = new Map((await groupsOf(space, query)).map((group) => [Number(group.name), group]));
  const hasSum = values ? await clockCoverage(space, "values", grain, query.days) : undefined;
  return (isEmpty ? [] : starts).map((start) => {
    const { events = 0, users = 0, sum } = byStart.get(start) ?? {};
    const row = {
      period: timeName(space.zone, start),
      events,
      users,
      newUsers: null,
      returning: null,
      churned: null,
    };
    return hasSum ? { ...row, sum: hasSum(start) ? (sum?.total ?? 0) : null } : row;
  });
}
