// A visit is one user's events in order of time, until a long gap or the day's end.

import { shown, wholeNumber } from "../checks.js";
import { recordedDays } from "../indexes/calendar.js";
import type { Namespace } from "../schema/namespace.js";
import { DAY, dayName, MINUTE, spanOf } from "../time/days.js";
import type { VisitsQuery, VisitsRow } from "../types.js";
import { checkDimension } from "./filter.js";
import { MAX_LIMIT } from "./limits.js";
import { groupsOf } from "./planner.js";
import type { Grouping } from "./query.js";
import { filterOf } from "./selection.js";

function groupingOf(space: Namespace, by: unknown): Grouping | undefined {
  if (by === undefined || by === "day") return by;
  return by === "entryItem" || by === "exitItem" ? "item" : { dimension: checkDimension(space, by, "by") };
}

export const IDLE_MINUTES = 30;

export async function visits(space: Namespace, query: VisitsQuery): Promise<VisitsRow[]> {
  const { idleMinutes = IDLE_MINUTES, limit = 10 } = query;
  if (typeof idleMinutes !== "number" || !(idleMinutes > 0 && idleMinutes <= DAY / MINUTE))
    throw new RangeError(
      `idleMinutes must be above 0 and at most ${DAY / MINUTE}, not ${shown(idleMinutes)}`,
    );
  space.requireIds("visits");
  const best = { sort: "visits", limit: wholeNumber(limit, "limit", MAX_LIMIT) } as const;
  const days = await recordedDays(space, spanOf(query));
  const by = groupingOf(space, query.by);
  const groups = await groupsOf(space, {
    days,
    filter: await filterOf(space, query),
    by,
    walk: { kind: "visits", idle: idleMinutes * MINUTE, byExit: query.by === "exitItem" },
    best: by === "day" ? undefined : best,
  });
  if (!by && groups.length === 0) groups.push({ name: "", events: 0 });
  return groups.map(
    ({ name, users = 0, figures: [count = 0, events = 0, bounces = 0, duration = 0] = [] }) => ({
      name: by === "day" ? dayName(Number(name)) : name || null,
      visits: count,
      users,
      events,
      bounces,
      duration,
    }),
  );
}
