// How many users took the first of some steps, the first two, and so on.

import { tagOf } from "../../bytes.js";
import { MASK_BITS } from "../../wasm/event-layout.js";
import { checkFields, flag, listOf, nameOf, shown, wholeNumber } from "../checks.js";
import { recordedDays } from "../indexes/calendar.js";
import type { Namespace } from "../schema/namespace.js";
import { spanOf } from "../time/days.js";
import { Turn } from "../turn.js";
import type { Conditions, ConversionQuery, ConversionRow, FunnelQuery } from "../types.js";
import type { Filter } from "./filter.js";
import { both, checkDimension, conditionsOf } from "./filter.js";
import { MAX_LIMIT } from "./limits.js";
import { exact, measure } from "./measure.js";
import { audiencesOf, groupsOf } from "./planner.js";
import { CONDITION_FIELDS, filterOf } from "./selection.js";

/** Requires: the namespace is open. */
function stepsOf(space: Namespace, { events }: Pick<FunnelQuery, "events">): Filter[] {
  return listOf(events, "events").map((step) => {
    if (tagOf(step) === "Object") {
      checkFields(step, "A step", CONDITION_FIELDS);
      return conditionsOf(space, step as Conditions);
    }
    const name = nameOf(step, "event");
    // An empty name would stand for any event, and hide a name that the caller forgot.
    if (name === "") throw new TypeError("Each of a funnel's events must have a name");
    return conditionsOf(space, { event: name });
  });
}

async function inAnyOrder(space: Namespace, query: FunnelQuery): Promise<number[]> {
  const days = await recordedDays(space, spanOf(query));
  const steps = stepsOf(space, query);
  const filter = await filterOf(space, query);
  const users = await new Turn().inSequence(steps, (step) =>
    audiencesOf(space, { days, filter: both(filter, step) }),
  );
  const [counts] = await measure(space, users.flat(), (anyPlan) => {
    const plan = exact(anyPlan, "A funnel");
    const unions = users.map((step) => plan.union(plan.keysOf(step)));
    return [unions.map((_, step) => plan.countAll(unions.slice(0, step + 1)))];
  });
  return counts;
}

async function inOrder(
  space: Namespace,
  query: ConversionQuery,
  hasTimes: boolean,
): Promise<ConversionRow[]> {
  const { within = Infinity, limit = 10 } = query;
  if (typeof within !== "number" || !(within >= 0))
    throw new RangeError(`within must be a number of milliseconds, not ${shown(within)}`);
  space.requireIds("An ordered funnel");
  const best = { sort: "users", limit: wholeNumber(limit, "limit", MAX_LIMIT) } as const;
  const days = await recordedDays(space, spanOf(query));
  const steps = stepsOf(space, query);
  if (steps.length > MASK_BITS) throw new RangeError(`An ordered funnel has ${MASK_BITS} steps at most`);
  const by = query.by === undefined ? undefined : { dimension: checkDimension(space, query.by, "by") };
  const [filter, walk] = [await filterOf(space, query), { kind: "funnel", steps, within, hasTimes } as const];
  const groups = steps.length === 0 ? [] : await groupsOf(space, { days, filter, by, walk, best });
  const rows = groups.map(({ name, figures = [], medianTime = null }) => ({
    name: name || null,
    users: figures.slice(0, steps.length),
    medianTime,
  }));
  return by || rows.length > 0 ? rows : [{ name: null, users: steps.map(() => 0), medianTime: null }];
}

export async function funnel(space: Namespace, query: FunnelQuery): Promise<number[]> {
  if (flag(query.ordered, "ordered")) return (await inOrder(space, query, false))[0].users;
  if (query.within !== undefined) throw new TypeError("within needs ordered: true");
  return inAnyOrder(space, query);
}

export const conversion = (space: Namespace, query: ConversionQuery): Promise<ConversionRow[]> =>
  inOrder(space, query, true);
