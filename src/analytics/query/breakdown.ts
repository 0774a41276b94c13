import { type Cell, eventsIn, spellValues } from "../indexes/summaries/cells.js";
import { shown, wholeNumber } from "../checks.js";
import { spanOf } from "../time/days.js";
import type { Facet } from "../schema/features.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished, groupBy } from "../store/port.js";
import { totalOf } from "../sums.js";
import type { BreakdownRow, Selection } from "../types.js";
import { uncoveredDays } from "./coverage.js";
import { measure } from "./measure.js";
import { areWhole, Filter, wholeCells } from "./selecting.js";
import { compareAsBytes, MAX_TOP } from "./top.js";

/** Tells for each value whether some of its events may be among `others`. */
async function arePartial(
  space: Namespace,
  facet: Facet,
  others: Cell[],
  values: string[],
): Promise<boolean[]> {
  const days = [...new Set(others.map(({ bucket }) => bucket.day))];
  if (facet.dimensions.length > 1) return values.map(() => days.length > 0);
  const spelt = values.map((value) => spellValues([value]));
  const verdicts = await allFinished(days.map((day) => areWhole(space, day, facet, spelt)));
  return values.map((_, at) => verdicts.some((ofDay) => !ofDay[at]));
}

export async function breakdown(
  space: Namespace,
  selection: Selection,
  by: unknown,
  limit: number,
): Promise<BreakdownRow[]> {
  if (typeof by !== "string") throw new TypeError(`by must be the name of a dimension, not ${shown(by)}`);
  wholeNumber(limit, "limit", MAX_TOP);
  const days = await space.recordedDays(spanOf(selection));
  const { values } = space.features;
  const filter = new Filter(space, selection, by);
  const hasSums = values && (await uncoveredDays(space, "values", days)).length === 0;
  const byValue = groupBy(await wholeCells(space, filter, days, hasSums), (cell) =>
    cell.isOther ? undefined : cell.valueFor(by),
  );
  // Among equals, those that lack the dimension and the others come last.
  const rank = (value: string | undefined): number => (value === undefined ? 2 : value === "" ? 1 : 0);
  const best = Array.from(byValue, ([value, cells]) => ({ value, cells, events: eventsIn(cells) }))
    .sort(
      (a, b) =>
        b.events - a.events || rank(a.value) - rank(b.value) || compareAsBytes(a.value ?? "", b.value ?? ""),
    )
    .slice(0, limit);
  const partial = await arePartial(
    space,
    filter.facet,
    byValue.get(undefined) ?? [],
    best.map(({ value }) => value ?? ""),
  );
  const [users] = await measure(space, (plan) => [
    best.map(({ cells }) => plan.countAny(plan.keysOf(cells))),
  ]);
  return best.map(({ value, cells, events }, at) => {
    const row: BreakdownRow = {
      name: value === undefined ? "(other)" : value || null,
      events,
      users: users[at],
    };
    if (values) row.sum = hasSums ? totalOf(cells) : null;
    if (value === undefined) row.other = true;
    else if (partial[at]) row.partial = true;
    return row;
  });
}
