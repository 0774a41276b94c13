// A row for each day, week or month.

import { dayBucket } from "../time/buckets.js";
import { type Cell, eventsIn } from "../indexes/summaries/cells.js";
import { WHOLE } from "../schema/features.js";
import type { Namespace } from "../schema/namespace.js";
import type { Place } from "../people/places.js";
import { groupBy } from "../store/port.js";
import { totalOf } from "../sums.js";
import type { Counting, Period, Selection, SeriesRow } from "../types.js";
import { refusalOf, uncoveredDays } from "./coverage.js";
import { measure } from "./measure.js";
import { ExactPlan } from "../store/plan.js";
import { Filter, plainPlaces, readSlice, refuseCapped } from "./selecting.js";
import { Timeline, unionsOn } from "./timeline.js";

interface Days {
  cellsOf(days: number[]): Cell[];
  placesOf(days: number[]): Place[];
  /** Days before the range whose users are not known, and on which figures that look back cannot rest. */
  unknown: Set<number>;
}

async function readDays(
  space: Namespace,
  filter: Filter,
  earlier: number[],
  inRange: number[],
): Promise<Days> {
  const { facet, event } = filter;
  const { values } = space.features;
  const read = (days: number[], withSums: boolean) =>
    readSlice(
      space,
      filter,
      days.map((day) => dayBucket(space.zone, day)),
      withSums,
    );
  const looksBack = facet !== WHOLE && space.counting !== "hll";
  const uncovered = facet === WHOLE ? [] : await uncoveredDays(space, facet.choice, [...earlier, ...inRange]);
  if (uncovered.some((day) => day >= inRange[0])) throw await refusalOf(space, facet.choice);
  const own = await read(facet !== WHOLE || values ? inRange : [], values);
  refuseCapped(filter, own.capped);
  const before = await read(looksBack ? earlier : [], false);
  const byDay = groupBy([...before.cells, ...own.cells], ({ bucket }) => bucket.day);
  const cellsOf = (days: number[]): Cell[] => days.flatMap((day) => byDay.get(day) ?? []);
  return {
    cellsOf,
    placesOf: facet === WHOLE ? (days) => plainPlaces(space, days, event) : cellsOf,
    unknown: new Set([...uncovered, ...before.capped]),
  };
}

export async function series(
  space: Namespace,
  selection: Selection,
  by: Period,
): Promise<SeriesRow<Counting>[]> {
  const timeline = new Timeline(await space.recordedDays(), selection, by, space.zone.dayOf(space.now()));
  const { periods } = timeline;
  const filter = new Filter(space, selection);
  const inRange = periods.flatMap((period) => timeline.daysInRange(period));
  const { cellsOf, placesOf, unknown } = await readDays(space, filter, timeline.earlier, inRange);
  const withoutSums = space.features.values
    ? new Set(await uncoveredDays(space, "values", inRange))
    : undefined;

  const table = await measure(space, (plan) => {
    const counters = (period: number) =>
      filter.facet === WHOLE
        ? timeline.daysInRange(period).map((day) => plan.countEvents(day, filter.event))
        : [];
    if (!(plan instanceof ExactPlan)) {
      return periods.flatMap((period) => [
        counters(period),
        [plan.countAny(plan.keysOf(placesOf(timeline.daysInRange(period))))],
      ]);
    }
    const usersOf = unionsOn(plan, placesOf);
    const keys = periods.map((period) => ({ users: usersOf(timeline.daysInRange(period)), later: [] }));
    const newcomers = plan.countCohorts(plan.keysOf(placesOf(timeline.earlier)), keys);
    return periods.flatMap((period, i) => {
      const [current, previous] = [keys[i].users, usersOf(timeline.daysOf(period - 1))];
      return [
        counters(period),
        [
          plan.countAll([current]),
          newcomers[i][0],
          plan.countAll([current, previous]),
          plan.countAll([previous]),
        ],
      ];
    });
  });

  const isExact = space.counting !== "hll";
  return periods.map((period, i) => {
    const days = timeline.daysInRange(period);
    const [users, newUsers, returning, previous] = table[2 * i + 1];
    const knowsPrevious = isExact && !timeline.daysOf(period - 1).some((day) => unknown.has(day));
    const row: SeriesRow<Counting> = {
      period: timeline.nameOf(period),
      events:
        filter.facet === WHOLE
          ? table[2 * i].reduce((sum, count) => sum + count, 0)
          : eventsIn(cellsOf(days)),
      users,
      newUsers: isExact && unknown.size === 0 ? newUsers : null,
      returning: knowsPrevious ? returning : null,
      churned: knowsPrevious ? previous - returning : null,
    };
    if (withoutSums) row.sum = days.some((day) => withoutSums.has(day)) ? null : totalOf(cellsOf(days));
    return row;
  });
}
