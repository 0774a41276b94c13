import { findSortedSet } from "../../families/sorted-sets/type.js";
import { topOfUnion } from "../../wasm/values/summaries.js";
import { MINUTES } from "../time/buckets.js";
import type { Cell } from "../indexes/summaries/cells.js";
import { wholeNumber } from "../checks.js";
import { MINUTE, spanOf } from "../time/days.js";
import type { Embedded } from "../store/embedded/embedded.js";
import { WHOLE } from "../schema/features.js";
import { ITEMS_BY_EVENT, type ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished, type Command, scoredMembers } from "../store/port.js";
import type { ItemCount, Selection } from "../types.js";
import { clockCells, startsBetween } from "./clock.js";
import { onServerOrCopy } from "../store/server/copying.js";
import { requireCovered } from "./coverage.js";
import { Filter, wholeCells } from "./selecting.js";
import { addUp, lastOf, type Ranking } from "./tallies.js";

export const MAX_TOP = 1_000_000;

/** Redis's order: by UTF-8 bytes, which is by code points and not by UTF-16 units. */
export function compareAsBytes(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

function topIn(store: Embedded, keys: string[], limit: number): Ranking {
  return store.read(({ db }) => {
    const sets = keys.flatMap((key) => findSortedSet(db, key) ?? []);
    return lastOf(sets.length === 1 ? sets[0] : topOfUnion(db.core, sets, limit), limit);
  });
}

async function topOn(space: Namespace, shard: ShardKeys, days: number[], limit: number): Promise<Ranking> {
  const keys = days.map((day) => shard.of(day).items);
  if (space.embedded) return topIn(space.embedded, keys, limit);
  const totals = keys.length === 1 ? keys[0] : shard.scratch("items");
  const best: Command = ["zrevrange", totals, 0, limit - 1, "WITHSCORES"];
  const commands: Command[] =
    keys.length === 1 ? [best] : [["zunionstore", totals, keys.length, keys], best, ["del", totals]];
  return onServerOrCopy(
    async () => scoredMembers((await space.run(shard, commands)).find(Array.isArray)),
    async (db) => {
      const sets = await space.readEach(
        shard,
        keys.map((key) => ["zrange", key, 0, -1, "WITHSCORES"]),
      );
      keys.forEach((key, at) =>
        db.zadd(
          key,
          scoredMembers(sets[at]).flatMap(([item, count]) => [count, item]),
        ),
      );
    },
    (copy) => topIn(copy, keys, limit),
  );
}

const itemsOf = (cells: Cell[]): [ShardKeys, string][] =>
  cells.map((cell) => [cell.shard, cell.key("items")]);

/** The minute under way, and as many before it. */
async function trending(
  space: Namespace,
  selection: Selection,
  minutes: number,
  limit: number,
): Promise<Ranking> {
  if (selection.from !== undefined || selection.to !== undefined)
    throw new TypeError("top takes minutes or a range of days, not both");
  const recorded = await space.recordedDays();
  space.features.require("keepMinutes", "top by minutes");
  wholeNumber(minutes, "minutes, under this keepMinutes,", Number(space.features.keepMinutes));
  const now = space.now();
  const starts = startsBetween(space, MINUTES, space.zone.startOf(now - minutes * MINUTE, MINUTE), now);
  return addUp(
    space,
    itemsOf(await clockCells(space, new Filter(space, selection), MINUTES, starts, recorded, now)),
    limit,
  );
}

async function inDays(space: Namespace, selection: Selection, limit: number): Promise<Ranking> {
  const days = await space.recordedDays(spanOf(selection));
  const filter = new Filter(space, selection);
  const { facet, event } = filter;
  if (days.length === 0) return [];
  if (facet !== WHOLE) return addUp(space, itemsOf(await wholeCells(space, filter, days)), limit);
  // An item lives in one shard's sorted sets, so the best of all are among the best of each.
  if (event === "")
    return (await allFinished(space.shards.map((shard) => topOn(space, shard, days, limit)))).flat();
  await requireCovered(space, ITEMS_BY_EVENT, days);
  const tallies = space.shards.flatMap((shard) =>
    days.map((day): [ShardKeys, string] => [shard, shard.of(day).itemsOf(event)]),
  );
  return addUp(space, tallies, limit);
}

export async function top(
  space: Namespace,
  selection: Selection,
  minutes: number | undefined,
  limit: number,
): Promise<ItemCount[]> {
  wholeNumber(limit, "limit", MAX_TOP);
  const ranking = await (minutes === undefined
    ? inDays(space, selection, limit)
    : trending(space, selection, minutes, limit));
  return ranking
    .map(([item, count]) => ({ item, count }))
    .sort((a, b) => b.count - a.count || compareAsBytes(b.item, a.item))
    .slice(0, limit);
}
