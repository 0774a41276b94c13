import { listOf, shown } from "../checks.js";
import { spanOf } from "../time/days.js";
import { BIN_COUNT, Histogram } from "../histogram.js";
import type { Namespace } from "../schema/namespace.js";
import { totalOf } from "../sums.js";
import type { Selection, Stats } from "../types.js";
import { requireCovered } from "./coverage.js";
import { Filter, wholeCells } from "./selecting.js";
import { addUp } from "./tallies.js";

const MAX_PERCENTILES = 1000;

export async function stats(
  space: Namespace,
  selection: Selection,
  percents: readonly number[],
): Promise<Stats> {
  if (listOf(percents, "percentiles").length > MAX_PERCENTILES)
    throw new RangeError(`percentiles may have ${MAX_PERCENTILES} entries at most`);
  for (const percent of percents) {
    if (typeof percent !== "number" || !(percent >= 0 && percent <= 100))
      throw new RangeError(`Each of percentiles must be a number from 0 to 100, not ${shown(percent)}`);
  }
  const days = await space.recordedDays(spanOf(selection));
  space.features.require("values", "stats");
  await requireCovered(space, "values", days);
  const cells = await wholeCells(space, new Filter(space, selection), days, true);
  const histogram = new Histogram(
    await addUp(
      space,
      cells.map((cell) => [cell.shard, cell.key("histogram")]),
      BIN_COUNT,
    ),
  );
  const { count } = histogram;
  const sum = totalOf(cells);
  return {
    count,
    sum,
    mean: count === 0 ? null : sum / count,
    percentiles: percents.map((each) => histogram.percentile(each)),
  };
}
