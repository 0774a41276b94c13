// Totals of a stretch of time that need not start or end at midnight, such as yesterday up to this time of day.
// Only kept events can give these. The dashboard asks for them.

import { recordedDays } from "../indexes/calendar.js";
import { spaceOf } from "../internals.js";
import { MINUTE } from "../time/days.js";
import type { Conditions, VisitsRow } from "../types.js";
import { valuesVerdict } from "./coverage.js";
import { conditionsOf } from "./filter.js";
import { keptEvents } from "./origins/kept-events.js";
import type { Group, Query } from "./query.js";
import { IDLE_MINUTES } from "./visits.js";

/** The events that match, from the instant `start` and before the instant `end`. */
export interface Stretch extends Conditions {
  start: number;
  end: number;
}

async function queryFor(site: object, { start, end, ...conditions }: Stretch): Promise<Query> {
  const space = spaceOf(site);
  const days = await recordedDays(space, { first: space.zone.dayOf(start), last: space.zone.dayOf(end - 1) });
  const query = { days, stretch: { start, end }, filter: conditionsOf(space, conditions) };
  const verdict = await keptEvents.judge(space, query);
  if (verdict !== true) throw verdict;
  return query;
}

/** The sum is null unless all of the events were recorded with their values. */
export async function totalsIn(
  site: object,
  stretch: Stretch,
): Promise<{ users: number; events: number; sum: number | null }> {
  const [space, query] = [spaceOf(site), await queryFor(site, stretch)];
  const sums = (await valuesVerdict(space, query, "A sum")) === true;
  const [all]: (Group | undefined)[] = await keptEvents.groups(space, { ...query, users: true, sums });
  return { users: all?.users ?? 0, events: all?.events ?? 0, sum: sums ? (all?.sum?.total ?? 0) : null };
}

/** A visit that goes on past the end is cut there, just as one that is going on now is. */
export async function visitsIn(
  site: object,
  stretch: Stretch,
): Promise<Pick<VisitsRow, "visits" | "bounces" | "duration">> {
  const walk = { kind: "visits", idle: IDLE_MINUTES * MINUTE, byExit: false } as const;
  const groups = await keptEvents.groups(spaceOf(site), { ...(await queryFor(site, stretch)), walk });
  const [visits = 0, , bounces = 0, duration = 0] = groups[0]?.figures ?? [];
  return { visits, bounces, duration };
}
