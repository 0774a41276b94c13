// Daily, weekly and monthly active users at a row of dates. The windows overlap, so their days are read once for all.

import { ifCovered } from "../errors.js";
import { recordedDays } from "../indexes/calendar.js";
import type { Audience } from "../people/places.js";
import type { Namespace } from "../schema/namespace.js";
import type { Span } from "../time/days.js";
import { dayName, spanOf } from "../time/days.js";
import type { Selection } from "../types.js";
import { measure } from "./measure.js";
import { audiencesOf } from "./planner.js";
import { filterOf } from "./selection.js";

const MAX_DATES = 45;
const WINDOWS = [1, 7, 30];
const LONGEST = Math.max(...WINDOWS);

/** The users of the 1, 7 and 30 days that end with `day`. Null where those days reach back too far. */
export interface ActiveUsers {
  day: string;
  daily: number;
  weekly: number | null;
  monthly: number | null;
}

function datesIn({ first, last }: Span): number[] {
  const days = last - first + 1;
  // Whole weeks apart, the dates fall on one weekday, and so can be compared.
  const stride = days <= MAX_DATES ? 1 : 7 * Math.ceil(days / MAX_DATES / 7);
  return Array.from({ length: Math.ceil(days / stride) }, (_, back) => last - back * stride).reverse();
}

/** Requires: the range has both ends. */
export async function activeUsers(space: Namespace, selection: Selection): Promise<ActiveUsers[]> {
  const { first, last } = spanOf(selection);
  const dates = datesIn({ first, last });
  const recorded = await recordedDays(space, { first: first - LONGEST, last });
  const filter = await filterOf(space, selection);
  const since = (day: number): Promise<Audience[]> =>
    audiencesOf(space, { days: recorded.filter((each) => each >= day), filter, sliceOf: (each) => each });
  // An option that was turned on later may cover the range, and not the days before it.
  const earlier = await ifCovered(since(-Infinity));
  const places = earlier ?? (await since(first));
  const table = await measure(space, places, (plan) =>
    dates.map((date) =>
      WINDOWS.map((days) =>
        plan.countAny(plan.keysOf(places.filter(({ bucket: { day } }) => day > date - days && day <= date))),
      ),
    ),
  );
  return dates.map((date, at) => {
    const [, weekly, monthly] = WINDOWS.map((days, column) =>
      earlier || date - days + 1 >= first ? table[at][column] : null,
    );
    return { day: dayName(date), daily: table[at][0], weekly, monthly };
  });
}
