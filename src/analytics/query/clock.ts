// Questions by hour and minute.

import { tagOf } from "../../bytes.js";
import { type Grain, timeName } from "../time/buckets.js";
import { type Cell, eventsIn } from "../indexes/summaries/cells.js";
import { shown } from "../checks.js";
import { DAY, parseDay } from "../time/days.js";
import { WHOLE } from "../schema/features.js";
import { parseIsoTime } from "../time/iso-time.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished, groupBy } from "../store/port.js";
import { totalOf } from "../sums.js";
import type { Counting, Selection, SeriesRow } from "../types.js";
import { clockCoverage, refusalOf } from "./coverage.js";
import { measure } from "./measure.js";
import { Filter, readSlice, refuseCapped } from "./selecting.js";
import { MAX_ROWS } from "./timeline.js";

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

const choicesBehind = ({ facet }: Filter, grain: Grain): string[] =>
  facet === WHOLE ? [grain.option] : [grain.option, facet.choice];

/** The cells of these buckets, if they hold exactly the filter's events. `recorded` is the days that have any. */
export async function clockCells(
  space: Namespace,
  filter: Filter,
  grain: Grain,
  starts: number[],
  recorded: number[],
  now: number,
  withSums = false,
): Promise<Cell[]> {
  const { zone } = space;
  const wanted = new Set(starts.map((start) => zone.dayOf(start)));
  const days = recorded.filter((day) => wanted.has(day));
  const oldest = space.oldestKeptStart(grain, now);
  if (days.length === 0) return [];
  if (starts.some((start) => start < oldest && zone.dayOf(start) === days[0])) {
    throw new RangeError(
      `The question reaches back further than ${grain.option}: ` +
        `the first ${grain.name} that is kept is ${timeName(zone, zone.endOf(oldest - 1, grain.length))}`,
    );
  }
  for (const choice of choicesBehind(filter, grain)) {
    if (!starts.every(await clockCoverage(space, choice, grain, days)))
      throw await refusalOf(space, choice, grain);
  }
  const buckets = await space.bucketsIn(space.shards, grain, starts[0], starts[starts.length - 1]);
  const { cells, capped } = await readSlice(space, filter, buckets, withSums);
  refuseCapped(filter, capped);
  return cells;
}

/** An open start is the first bucket with events that is kept and whole, and an open end is the last, up to a day ahead. */
async function startsOf(
  space: Namespace,
  filter: Filter,
  grain: Grain,
  { from, to }: Selection,
  recorded: number[],
  now: number,
): Promise<number[]> {
  const first = from === undefined ? undefined : startNamedBy(space, grain, "from", from);
  const last = to === undefined ? undefined : startNamedBy(space, grain, "to", to);
  if (first !== undefined && last !== undefined) {
    if (first > last) throw new RangeError(`from (${from}) is after to (${to})`);
    return startsBetween(space, grain, first, last);
  }
  const buckets = await space.bucketsIn(
    space.shards,
    grain,
    first ?? Number.MIN_SAFE_INTEGER,
    last ?? now + DAY,
  );
  const days = [...new Set(buckets.map(({ day }) => day))].filter((day) => recorded.includes(day));
  const coverages = await allFinished(
    choicesBehind(filter, grain).map((choice) => clockCoverage(space, choice, grain, days)),
  );
  const earliest = buckets.find(({ start }) => coverages.every((covers) => covers(start))) ?? buckets[0];
  if (earliest)
    return startsBetween(space, grain, first ?? earliest.start, last ?? buckets[buckets.length - 1].start);
  // There are no rows, but events that had no bucket must still be a refusal.
  const end = last ?? now;
  const begin = first ?? space.zone.endOf(space.oldestKeptStart(grain, now) - 1, grain.length);
  const probes = recorded
    .map((day) => Math.max(begin, space.zone.instantOf(day * DAY)))
    .filter((start) => start <= end);
  await clockCells(space, filter, grain, probes, recorded, now);
  return [];
}

export async function clockSeries(
  space: Namespace,
  selection: Selection,
  grain: Grain,
): Promise<SeriesRow<Counting>[]> {
  const recorded = await space.recordedDays();
  const now = space.now();
  const { values } = space.features;
  space.features.require(grain.option, `A series by ${grain.name}`);
  const filter = new Filter(space, selection);
  const starts = await startsOf(space, filter, grain, selection, recorded, now);
  const byStart = groupBy(
    await clockCells(space, filter, grain, starts, recorded, now, values),
    ({ bucket }) => bucket.start,
  );
  const days = [...new Set(starts.map((start) => space.zone.dayOf(start)))];
  const hasSum = values ? await clockCoverage(space, "values", grain, days) : undefined;
  const [users] = await measure(space, (plan) => [
    starts.map((start) => plan.countAny(plan.keysOf(byStart.get(start) ?? []))),
  ]);
  return starts.map((start, at) => {
    const cells = byStart.get(start) ?? [];
    const row = {
      period: timeName(space.zone, start),
      events: eventsIn(cells),
      users: users[at],
      newUsers: null,
      returning: null,
      churned: null,
    };
    return hasSum ? { ...row, sum: hasSum(start) ? totalOf(cells) : null } : row;
  });
}
