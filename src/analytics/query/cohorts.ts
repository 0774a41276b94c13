import { flag, nameOf, wholeNumber } from "../checks.js";
import { recordedDays } from "../indexes/calendar.js";
import type { Namespace } from "../schema/namespace.js";
import { type ExactPlan, NOBODY } from "../store/plan.js";
import { periodOf } from "../time/days.js";
import type { Cohort, CohortQuery } from "../types.js";
import type { Filter } from "./filter.js";
import { both, conditionsOf } from "./filter.js";
import { exact, measure } from "./measure.js";
import { audiencesOf } from "./planner.js";
import { filterOf } from "./selection.js";
import { byDays, Timeline, unionsOn } from "./timeline.js";

const MAX_COHORT_CELLS = 1_000_000;

/** Gives the key of the users of a period from `first` to `last` and of all later ones. Each is made from the next. */
function onwardUnions(
  plan: ExactPlan,
  timeline: Timeline,
  usersOf: (days: number[]) => string,
  first: number,
  last: number,
): (period: number) => string {
  const keys = new Map([[last + 1, usersOf(timeline.daysAfter(last))]]);
  for (let period = last; period >= first; period--) {
    const both = [usersOf(timeline.daysOf(period)), keys.get(period + 1) ?? NOBODY];
    keys.set(period, plan.union(both.filter((key) => key !== NOBODY)));
  }
  return (period) => keys.get(period) ?? NOBODY;
}

export async function cohorts(space: Namespace, query: CohortQuery): Promise<Cohort[]> {
  const [by, followFor] = [query.by ?? "day", query.periods ?? 7];
  const isUnbounded = flag(query.unbounded, "unbounded");
  const recorded = await recordedDays(space);
  const timeline = new Timeline(recorded, query, by, space.zone.dayOf(space.now()));
  const { periods } = timeline;
  wholeNumber(followFor, "periods", Math.floor(MAX_COHORT_CELLS / Math.max(periods.length, 1)));
  // A period that has not begun has no retention yet, which is not the same as none.
  const present = periodOf(timeline.present, by);

  const named = (field: "startEvent" | "returnEvent"): Filter =>
    conditionsOf(space, { event: nameOf(query[field], field) });
  const { earlier, inRange, sliceOf } = timeline;
  const filter = both(await filterOf(space, query), named("startEvent"));
  const starters = await audiencesOf(space, { days: [...earlier, ...inRange], filter, sliceOf });
  const lastFollowed = isUnbounded ? Infinity : periods[periods.length - 1] + followFor;
  const followed = recorded.filter(
    (day) => periodOf(day, by) > periods[0] && periodOf(day, by) <= lastFollowed,
  );
  const returners = await audiencesOf(space, { days: followed, filter: named("returnEvent") });

  const table = await measure(space, [...starters, ...returners], (anyPlan) => {
    const plan = exact(anyPlan, "A cohort table");
    const startersOn = byDays(starters);
    const [startersOf, returnersOf] = [unionsOn(plan, startersOn), unionsOn(plan, byDays(returners))];
    const usersIn =
      isUnbounded && periods.length > 0
        ? onwardUnions(
            plan,
            timeline,
            returnersOf,
            periods[0] + 1,
            Math.min(present, periods[periods.length - 1] + followFor),
          )
        : (period: number): string => returnersOf(timeline.daysOf(period));
    const keys = periods.map((period) => ({
      users: startersOf(timeline.daysInRange(period)),
      later: Array.from({ length: Math.min(followFor, present - period) }, (_, i) => usersIn(period + 1 + i)),
    }));
    return plan.countCohorts(plan.keysOf(startersOn(earlier)), keys);
  });
  return table.map(([size, ...retained], i) => ({ period: timeline.nameOf(periods[i]), size, retained }));
}
