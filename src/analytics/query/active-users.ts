// Daily, weekly and monthly active users at a row of dates. The windows overlap, so their days are read once for all.

import type { Analytics } from "../analytics.js";
import { dayName, spanOf } from "../time/days.js";
import { spaceOf } from "../internals.js";
import { measure } from "./measure.js";
import { placesOf } from "./selecting.js";
import type { Counting } from "../types.js";
import type { Answers, Range } from "../../dashboard/protocol.js";
import type { Filter } from "../../dashboard/question.js";

const MAX_DATES = 45;
const WINDOWS = [1, 7, 30];
const LONGEST = Math.max(...WINDOWS);

function datesIn(range: Range): number[] {
  const { first, last } = spanOf(range);
  const days = last - first + 1;
  // Whole weeks apart, the dates fall on one weekday, and so can be compared.
  const stride = days <= MAX_DATES ? 1 : 7 * Math.ceil(days / MAX_DATES / 7);
  return Array.from({ length: Math.ceil(days / stride) }, (_, back) => last - back * stride).reverse();
}

export async function activeUsers(
  site: Analytics<Counting>,
  range: Range,
  filter: Filter,
): Promise<Answers["active"]> {
  const space = spaceOf(site);
  const dates = datesIn(range);
  const { first, last } = spanOf(range);
  const recorded = await space.recordedDays({ first: first - LONGEST, last });
  const inRange = await placesOf(
    space,
    filter,
    recorded.filter((day) => day >= first),
  );
  // An option that was turned on later may cover the range, and not the days before it.
  const earlier = await placesOf(
    space,
    filter,
    recorded.filter((day) => day < first),
  ).catch(() => undefined);
  const places = [...(earlier ?? []), ...inRange];
  const table = await measure(space, (plan) =>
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
