import { FunnelWalk, MAX_ORDERED_STEPS } from "../../wasm/funnel.js";
import { flag, listOf, nameOf, shown } from "../checks.js";
import { spanOf } from "../time/days.js";
import type { Namespace } from "../schema/namespace.js";
import { originOf } from "../indexes/records.js";
import type { DayRange } from "../types.js";
import { requireCovered } from "./coverage.js";
import { exact, measure } from "./measure.js";
import { plainPlaces } from "./selecting.js";

export interface FunnelQuery extends DayRange {
  events: readonly string[];
  /** Each step must be strictly later than the one before. It needs the option `sequences`. */
  ordered?: boolean;
  /** With `ordered`: the most milliseconds from the first step to any other. */
  within?: number;
}

async function inAnyOrder(space: Namespace, days: number[], events: string[]): Promise<number[]> {
  const places = events.map((event) => plainPlaces(space, days, event));
  const [counts] = await measure(space, (anyPlan) => {
    const plan = exact(anyPlan, "A funnel");
    const steps = places.map((step) => plan.union(plan.keysOf(step)));
    return [steps.map((_, step) => plan.countAll(steps.slice(0, step + 1)))];
  });
  return counts;
}

/** It holds one day of one shard at a time, and a row for each of the shard's users. */
async function inOrder(
  space: Namespace,
  days: number[],
  events: string[],
  within: number,
): Promise<number[]> {
  space.requireIds("An ordered funnel");
  space.features.require("sequences", "An ordered funnel");
  if (events.length > MAX_ORDERED_STEPS)
    throw new RangeError(`An ordered funnel has ${MAX_ORDERED_STEPS} steps at most`);
  await requireCovered(space, "sequences", days);
  const totals = events.map(() => 0);
  const distinct = [...new Set(events)];
  for (const shard of space.shards) {
    const walk = new FunnelWalk(events.length, within);
    for (const day of days) {
      const sequences = await space.port.readBytes(distinct.map((event) => shard.of(day).sequence(event)));
      walk.addDay(
        events.map((event) => sequences[distinct.indexOf(event)]),
        originOf(day) - originOf(days[0]) + 1,
      );
    }
    walk.counts.forEach((count, step) => {
      totals[step] += count;
    });
  }
  return totals;
}

export async function funnel(space: Namespace, query: FunnelQuery): Promise<number[]> {
  const events = listOf(query.events, "events").map((event) => nameOf(event, "event"));
  // An empty name would stand for any event, and hide a name that the caller forgot.
  if (events.includes("")) throw new TypeError("Each of a funnel's events must have a name");
  const isOrdered = flag(query.ordered, "ordered");
  const { within = Infinity } = query;
  if (typeof within !== "number" || !(within >= 0))
    throw new RangeError(`within must be a number of milliseconds, not ${shown(within)}`);
  if (query.within !== undefined && !isOrdered) throw new TypeError("within needs ordered: true");
  const days = await space.recordedDays(spanOf(query));
  return isOrdered ? inOrder(space, days, events, within) : inAnyOrder(space, days, events);
}
