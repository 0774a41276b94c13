import { listOf, shown } from "../checks.js";
import { Histogram } from "../histogram.js";
import { recordedDays } from "../indexes/calendar.js";
import type { Namespace } from "../schema/namespace.js";
import { spanOf } from "../time/days.js";
import type { Stats, StatsQuery } from "../types.js";
import { valuesVerdict } from "./coverage.js";
import { groupsOf } from "./planner.js";
import { filterOf } from "./selection.js";

const MAX_PERCENTILES = 1000;

export async function stats(space: Namespace, query: StatsQuery): Promise<Stats> {
  const { percentiles = [50, 95] } = query;
  if (listOf(percentiles, "percentiles").length > MAX_PERCENTILES)
    throw new RangeError(`percentiles may have ${MAX_PERCENTILES} entries at most`);
  for (const percent of percentiles) {
    if (typeof percent !== "number" || !(percent >= 0 && percent <= 100))
      throw new RangeError(`Each of percentiles must be a number from 0 to 100, not ${shown(percent)}`);
  }
  const days = await recordedDays(space, spanOf(query));
  const verdict = await valuesVerdict(space, { days }, "stats");
  if (verdict !== true) throw verdict;
  const [group] = await groupsOf(space, {
    days,
    filter: await filterOf(space, query),
    sums: true,
    percentiles: true,
  });
  const [sum, histogram] = [group?.sum?.total ?? 0, group?.histogram ?? new Histogram([])];
  const { count } = histogram;
  return {
    count,
    sum,
    mean: count === 0 ? null : sum / count,
    percentiles: percentiles.map((each) => histogram.percentile(each)),
  };
}
