// A breakdown by event name. Asking about each name in turn would cost as much again for every name there is.

import type { Analytics } from "../analytics/analytics.js";
import { eventsIn } from "../analytics/indexes/summaries/cells.js";
import { spanOf } from "../analytics/time/days.js";
import { spaceOf } from "../analytics/internals.js";
import { counterField } from "../analytics/schema/keys.js";
import type { Namespace } from "../analytics/schema/namespace.js";
import { allFinished } from "../analytics/store/port.js";
import { Filter, wholeCells } from "../analytics/query/selecting.js";
import { compareAsBytes } from "../analytics/query/top.js";
import type { BreakdownRow, Counting, Selection } from "../analytics/types.js";

const NAME_PREFIX = counterField(" ").trimEnd();

/** A name comes once for each day and shard that has it. */
async function countsOf(space: Namespace, selection: Selection): Promise<[name: string, count: number][]> {
  const days = await space.recordedDays(spanOf(selection));
  if (selection.where) {
    const cells = await wholeCells(space, new Filter(space, selection), days);
    return cells.map((cell) => [cell.event, eventsIn([cell])]);
  }
  const hashes = await allFinished(
    space.shards.flatMap((shard) => days.map((day) => space.readHash(shard, shard.of(day).counters))),
  );
  return hashes
    .flatMap((hash) => [...hash])
    .filter(([field]) => field.startsWith(NAME_PREFIX))
    .map(([field, count]) => [field.slice(NAME_PREFIX.length), Number(count)]);
}

export async function rankEvents(
  site: Analytics<Counting>,
  selection: Selection,
  limit: number,
): Promise<BreakdownRow[]> {
  const totals = new Map<string, number>();
  for (const [name, count] of await countsOf(spaceOf(site), selection)) {
    if (name !== "") totals.set(name, (totals.get(name) ?? 0) + count);
  }
  const best = [...totals].sort((a, b) => b[1] - a[1] || compareAsBytes(a[0], b[0])).slice(0, limit);
  const rows: BreakdownRow[] = [];
  for (const [name, events] of best)
    rows.push({ name, events, users: await site.uniques({ ...selection, event: name }) });
  return rows;
}
