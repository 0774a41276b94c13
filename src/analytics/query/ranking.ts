// Questions whose rows are the names with the most of something.

import { oneOf, wholeNumber } from "../checks.js";
import { ifCovered } from "../errors.js";
import { recordedDays } from "../indexes/calendar.js";
import { spaceOf } from "../internals.js";
import type { Namespace } from "../schema/namespace.js";
import { MINUTES } from "../time/buckets.js";
import { MINUTE, spanOf } from "../time/days.js";
import type {
  BreakdownQuery,
  BreakdownRow,
  ItemCount,
  ItemRow,
  Selection,
  Sort,
  TopQuery,
} from "../types.js";
import { narrowedTo, startsBetween } from "./clock.js";
import { valuesVerdict } from "./coverage.js";
import { checkDimension } from "./filter.js";
import { MAX_LIMIT, MAX_ROWS } from "./limits.js";
import { groupsOf } from "./planner.js";
import type { Group, Query } from "./query.js";
import { filterOf } from "./selection.js";

const SORTS: readonly Sort[] = ["events", "users", "sum"];

interface Ranked {
  sort?: Sort;
  limit?: number;
}

/** The best groups, with sums only if `wantsSums` and all of the events have theirs. */
async function ranked(
  space: Namespace,
  query: Query,
  { sort = "events", limit = 10 }: Ranked,
  wantsSums: boolean,
): Promise<Group[]> {
  const best = { sort: oneOf(sort, "sort", SORTS), limit: wholeNumber(limit, "limit", MAX_LIMIT) };
  const verdict = wantsSums ? await valuesVerdict(space, query, 'sort "sum"') : false;
  if (sort === "sum" && verdict !== true) throw verdict;
  const groups = await groupsOf(space, { ...query, best, sums: verdict === true });
  return verdict === true ? groups : groups.map((group) => ({ ...group, sum: undefined }));
}

const sumField = ({ features }: Namespace, { sum }: Group): { sum?: number | null } =>
  features.values ? { sum: sum?.total ?? null } : {};

export async function breakdown(space: Namespace, query: BreakdownQuery): Promise<BreakdownRow[]> {
  const days = await recordedDays(space, spanOf(query));
  const by = { dimension: checkDimension(space, query.by, "by") };
  const groups = await ranked(
    space,
    { days, by, users: true, filter: await filterOf(space, query) },
    query,
    true,
  );
  return groups.map((group) => ({
    name: group.name === undefined ? "(other)" : group.name || null,
    events: group.events,
    users: group.users ?? 0,
    ...sumField(space, group),
    ...(group.name === undefined ? { other: true } : group.isPartial && { partial: true }),
  }));
}

/** A breakdown by event name, for the dashboard. */
export async function rankEvents(site: object, query: Selection & Ranked): Promise<BreakdownRow[]> {
  const space = spaceOf(site);
  const days = await recordedDays(space, spanOf(query));
  const byName: Query = { days, by: "event", users: true, filter: await filterOf(space, query) };
  // Summaries have each name's users and each name's sum, but in different keys.
  const groups =
    (await ifCovered(ranked(space, byName, query, true))) ??
    (await ranked(space, byName, { ...query, sort: query.sort === "sum" ? "events" : query.sort }, false));
  return groups.map((group) => ({
    name: group.name ?? "",
    events: group.events,
    users: group.users ?? 0,
    ...sumField(space, group),
  }));
}

/** The minute under way, and as many before it. */
function lastMinutes(
  space: Namespace,
  { minutes, from, to }: TopQuery,
  recorded: number[],
): Pick<Query, "days" | "clock"> {
  if (from !== undefined || to !== undefined)
    throw new TypeError("top takes minutes or a range of days, not both");
  const { keepMinutes, keepEvents } = space.features;
  const count =
    keepMinutes && !keepEvents
      ? wholeNumber(minutes, "minutes, under this keepMinutes,", keepMinutes)
      : wholeNumber(minutes, "minutes", MAX_ROWS - 1);
  const now = space.now();
  return narrowedTo(
    space,
    MINUTES,
    startsBetween(space, MINUTES, space.zone.startOf(now - count * MINUTE, MINUTE), now),
    recorded,
  );
}

export async function top(space: Namespace, query: TopQuery): Promise<(ItemCount | ItemRow)[]> {
  const days = await recordedDays(space, spanOf(query));
  const range = query.minutes === undefined ? { days } : lastMinutes(space, query, days);
  const isDetailed = query.sort !== undefined;
  const filter = await filterOf(space, query);
  const groups = await ranked(space, { ...range, filter, by: "item", users: isDetailed }, query, isDetailed);
  return groups.map((group) => ({
    item: group.name ?? "",
    count: group.events,
    ...(isDetailed && { users: group.users ?? 0, ...sumField(space, group) }),
  }));
}
