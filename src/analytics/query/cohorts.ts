import { flag, nameOf, wholeNumber } from "../checks.js";
import { periodOf } from "../time/days.js";
import type { Namespace } from "../schema/namespace.js";
import type { Cohort, DayRange, Period } from "../types.js";
import { exact, measure } from "./measure.js";
import { type ExactPlan, NOBODY } from "../store/plan.js";
import { plainPlaces } from "./selecting.js";
import { Timeline, unionsOn } from "./timeline.js";

const MAX_COHORT_CELLS = 1_000_000;

export interface CohortQuery extends DayRange {
  by?: Period;
  periods?: number;
  /** A cohort is the users who first did this in its period. By default, anything. */
  startEvent?: string;
  /** What counts as coming back. By default, anything. */
  returnEvent?: string;
  /** Counts those who came back in a period or in any later one. */
  unbounded?: boolean;
}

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
  const [start, comeback] = [
    nameOf(query.startEvent, "startEvent"),
    nameOf(query.returnEvent, "returnEvent"),
  ];
  const isUnbounded = flag(query.unbounded, "unbounded");
  const timeline = new Timeline(await space.recordedDays(), query, by, space.zone.dayOf(space.now()));
  const { periods } = timeline;
  wholeNumber(followFor, "periods", Math.floor(MAX_COHORT_CELLS / Math.max(periods.length, 1)));
  // A period that has not begun has no retention yet, which is not the same as none.
  const present = periodOf(timeline.present, by);

  const table = await measure(space, (anyPlan) => {
    const plan = exact(anyPlan, "A cohort table");
    const startersOf = unionsOn(plan, (days) => plainPlaces(space, days, start));
    const returnersOf =
      comeback === start ? startersOf : unionsOn(plan, (days) => plainPlaces(space, days, comeback));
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
    return plan.countCohorts(plan.keysOf(plainPlaces(space, timeline.earlier, start)), keys);
  });
  return table.map(([size, ...retained], i) => ({ period: timeline.nameOf(periods[i]), size, retained }));
}
