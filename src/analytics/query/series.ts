// A row for each day, week or month.

import { ifCovered } from "../errors.js";
import { recordedDays } from "../indexes/calendar.js";
import { groupBy, sumOf } from "../lists.js";
import type { Audience } from "../people/places.js";
import type { Namespace } from "../schema/namespace.js";
import { ExactPlan } from "../store/plan.js";
import { Sum } from "../sums.js";
import { periodOf } from "../time/days.js";
import type { Counting, Period, Selection, SeriesRow } from "../types.js";
import { uncoveredDays } from "./coverage.js";
import type { Filter } from "./filter.js";
import { measure } from "./measure.js";
import { audiencesOf, groupsOf } from "./planner.js";
import type { Group } from "./query.js";
import { filterOf } from "./selection.js";
import { byDays, Timeline, unionsOn } from "./timeline.js";

/** The users of the range, and of as many earlier days as are covered. `knownFrom` is where those start. */
async function usersSince(
  space: Namespace,
  filter: Filter,
  timeline: Timeline,
): Promise<{ users: Audience[]; knownFrom: number }> {
  const { periods, earlier, inRange, sliceOf } = timeline;
  const since = (first: number): Promise<Audience[]> =>
    audiencesOf(space, { days: [...earlier.filter((day) => day >= first), ...inRange], filter, sliceOf });
  // New users need all earlier days, and returning ones only the period before.
  const starts = [-Infinity, ...[periods[0] - 1, periods[0]].map((period) => timeline.firstDayOf(period))];
  for (const knownFrom of space.counting === "hll" || earlier.length === 0 ? [] : starts) {
    const users = await ifCovered(since(knownFrom));
    if (users) return { users, knownFrom };
  }
  return { users: await since(Infinity), knownFrom: Infinity };
}

export async function series(
  space: Namespace,
  selection: Selection,
  by: Period,
): Promise<SeriesRow<Counting>[]> {
  const timeline = new Timeline(await recordedDays(space), selection, by, space.zone.dayOf(space.now()));
  const { periods, inRange, earlier } = timeline;
  const filter = await filterOf(space, selection);
  const { users: audiences, knownFrom } = await usersSince(space, filter, timeline);
  const withoutSums = space.features.values
    ? new Set(await uncoveredDays(space, "values", inRange))
    : undefined;
  // Days from before the option have no sums, and may have nothing but plain keys.
  const totalsOn = (days: number[], sums: boolean): Promise<Group[]> =>
    days.length === 0 ? Promise.resolve([]) : groupsOf(space, { days, filter, by: "day", sums });
  const totals = groupBy(
    [
      ...(await totalsOn(
        inRange.filter((day) => withoutSums?.has(day) ?? true),
        false,
      )),
      ...(await totalsOn(
        inRange.filter((day) => !(withoutSums?.has(day) ?? true)),
        true,
      )),
    ],
    ({ name }) => periodOf(Number(name), by),
  );

  const audiencesOn = byDays(audiences);
  const table = await measure(space, audiences, (plan) => {
    if (!(plan instanceof ExactPlan))
      return periods.map((period) => [plan.countAny(plan.keysOf(audiencesOn(timeline.daysInRange(period))))]);
    const usersOf = unionsOn(plan, audiencesOn);
    const keys = periods.map((period) => ({ users: usersOf(timeline.daysInRange(period)), later: [] }));
    const newcomers = plan.countCohorts(plan.keysOf(audiencesOn(earlier)), keys);
    return periods.map((period, i) => {
      const [current, previous] = [keys[i].users, usersOf(timeline.daysOf(period - 1))];
      return [
        plan.countAll([current]),
        newcomers[i][0],
        plan.countAll([current, previous]),
        plan.countAll([previous]),
      ];
    });
  });

  const unknown = new Set(earlier.filter((day) => day < knownFrom));
  const isExact = space.counting !== "hll";
  return periods.map((period, i) => {
    const [users, newUsers, returning, previous] = table[i];
    const own = totals.get(period) ?? [];
    const knowsPrevious = isExact && !timeline.daysOf(period - 1).some((day) => unknown.has(day));
    const row: SeriesRow<Counting> = {
      period: timeline.nameOf(period),
      events: sumOf(own.map(({ events }) => events)),
      users,
      newUsers: isExact && unknown.size === 0 ? newUsers : null,
      returning: knowsPrevious ? returning : null,
      churned: knowsPrevious ? previous - returning : null,
    };
    if (withoutSums)
      row.sum = timeline.daysInRange(period).some((day) => withoutSums.has(day)) ? null : Sum.of(own).total;
    return row;
  });
}
