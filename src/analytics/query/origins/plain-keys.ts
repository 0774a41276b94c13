// Answers from a day's users, counters and rankings, which tell events apart by name alone.

import { eventCountsOn, readCounters } from "../../indexes/counters.js";
import { allFinished, sumOf } from "../../lists.js";
import type { Place } from "../../people/places.js";
import { counterField, ITEMS_BY_EVENT, type ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { storeOf } from "../../store/stores.js";
import { dayBucket } from "../../time/buckets.js";
import { coverageOf } from "../coverage.js";
import { isByName } from "../filter.js";
import type { AudienceQuery, Group, Origin, Query } from "../query.js";
import { withUsers } from "../query.js";

/** The names whose keys hold exactly the matching events, if there are such. The empty one has all events. */
async function namesFor(
  space: Namespace,
  { days, filter: { event } }: AudienceQuery,
): Promise<string[] | undefined> {
  if (event.isAny) return [""];
  if (!event.isNegated) return event.has("") ? undefined : [...event.names];
  const counts = await allFinished(days.map((day) => eventCountsOn(space, day)));
  const names = [...new Set(counts.flatMap((each) => [...each.keys()]))].filter((name) => event.has(name));
  return names.includes("") ? undefined : names;
}

async function placesOf(space: Namespace, days: number[], names: string[]): Promise<Place[]> {
  const named = space.counting === "bitmap" ? names.filter(Boolean) : [];
  // Rolls are rare here, and a server can answer by itself only if there are none.
  const counts = await space.commands.runOnShards((shard) => {
    const rolls = days.flatMap((day) => named.map((event) => shard.of(day).roll(event)));
    return rolls.length > 0 ? [["exists", rolls]] : [];
  });
  const hasNoRoll = counts.flat().every((count) => Number(count) === 0);
  return days.flatMap((day) => {
    const bucket = dayBucket(space.zone, day);
    return names.map((event) => ({ bucket, event, hasNoRoll }));
  });
}

async function byDay(space: Namespace, days: number[], names: string[]): Promise<Group[]> {
  if (names.length === 0) return [];
  const counts = await readCounters(space, days, names.map(counterField));
  return days.map((day, at) => ({
    name: String(day),
    events: sumOf(counts.flatMap((ofShard) => ofShard[at])),
  }));
}

async function byEvent(space: Namespace, query: Query): Promise<Group[]> {
  const totals = new Map<string, number>();
  for (const counts of await allFinished(query.days.map((day) => eventCountsOn(space, day))))
    for (const [name, count] of counts)
      if (name !== "" && query.filter.event.has(name)) totals.set(name, (totals.get(name) ?? 0) + count);
  const groups = Array.from(totals, ([name, events]) => ({ name, events }));
  return withUsers(space, query, groups, ({ name }) => placesOf(space, query.days, [name]));
}

async function byItem(space: Namespace, { days, best }: Query, names: string[]): Promise<Group[]> {
  const [store, limit] = [storeOf(space), best?.limit ?? Infinity];
  if (days.length === 0) return [];
  const hashes = (): [ShardKeys, string][] =>
    space.shards.flatMap((shard) =>
      days.flatMap((day) => names.map((event): [ShardKeys, string] => [shard, shard.of(day).itemsOf(event)])),
    );
  // An item lives in one shard's sorted sets, so the best of all are among the best of each.
  const rankings = await allFinished(
    names[0] === ""
      ? space.shards.map((shard) =>
          store.topOfSets(
            shard,
            days.map((day) => shard.of(day).items),
            limit,
          ),
        )
      : [store.topOfHashes(hashes(), limit)],
  );
  return rankings.flat().map(([name, events]) => ({ name, events }));
}

export const plainKeys: Origin = {
  async judge(space, query) {
    const { filter, by, users } = query;
    const isDetailed =
      query.clock || query.sums || query.percentiles || query.walk || query.atLeast || filter.among;
    if (isDetailed || !isByName(filter) || typeof by === "object" || (by === "item" && users)) return false;
    if (by === "event") return true;
    if (!(await namesFor(space, query))) return false;
    return by !== "item" || filter.event.isAny || coverageOf(space, query, [ITEMS_BY_EVENT]);
  },

  async groups(space, query) {
    if (query.by === "event") return byEvent(space, query);
    const names = (await namesFor(space, query)) ?? [];
    return query.by === "item" ? byItem(space, query, names) : byDay(space, query.days, names);
  },

  audiences: async (space, query) => placesOf(space, query.days, (await namesFor(space, query)) ?? []),
};
