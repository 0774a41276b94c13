// A day's number of events: in all, by name, and by each choice that they were recorded under. A reader adds up all shards.

import type { DayMerge } from "../edits/day-merge.js";
import { allFinished, sumOf } from "../lists.js";
import {
  counterField,
  coverageField,
  type DayKeys,
  eventsNamedBy,
  ITEMS_BY_EVENT,
  type ShardKeys,
} from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Index, Listing } from "./index-type.js";

const ALL_FIELD = counterField("");
const RANKED_FIELD = coverageField(ITEMS_BY_EVENT);
const KEPT_FIELD = coverageField("keepEvents");
const SUMMED_FIELD = coverageField("summaries");

/** A day is merged key by key only if its events are not all kept. The source may also have begun its summaries late. */
function adaptCoverage({ source, target }: DayMerge, counts: Map<string, string>): void {
  const all = counts.get(ALL_FIELD);
  const isSummed = source.features.hasLateSummaries
    ? counts.get(SUMMED_FIELD) === all
    : source.features.hasSummaries;
  for (const field of [KEPT_FIELD, SUMMED_FIELD, ...(isSummed ? [] : target.features.coverageFields)])
    counts.delete(field);
  if (all && isSummed && target.features.hasLateSummaries) counts.set(SUMMED_FIELD, all);
}

export const countersIndex: Index = {
  // An event is counted in its user's shard, so that an event which comes again goes where it went before.
  write(writing, { groups }) {
    const { space, batch } = writing;
    const totals = [ALL_FIELD];
    if (!space.omits.itemsByEvent) totals.push(RANKED_FIELD);
    for (const field of batch.features.coverageFields) totals.push(field);
    if (writing.keepsEvents) totals.push(KEPT_FIELD);
    if (space.features.hasLateSummaries) totals.push(SUMMED_FIELD);
    const byShard: { fields: string[]; amounts: number[] }[] = [];
    for (const { event, rows } of groups) {
      for (const own of batch.users.allByShard(rows, space.shards.length)) {
        byShard[own.shard] ??= { fields: totals.slice(), amounts: totals.map(() => 0) };
        const { fields, amounts } = byShard[own.shard];
        for (let at = 0; at < totals.length; at++) amounts[at] += own.rows.length;
        if (event === "") continue;
        fields.push(counterField(event));
        amounts.push(own.rows.length);
      }
    }
    byShard.forEach(({ fields, amounts }, shard) => {
      const { counters } = writing.keysOf(shard);
      writing.of(shard).incrementAll(counters, fields, amounts);
      writing.written(shard, counters);
    });
  },

  list: (_space, shard, day) => ({
    keys: [shard.of(day).counters],
    erasers: [["zrem", shard.days, shard.of(day).name]],
  }),

  merge: (merging, shard) =>
    merging.addHash(shard, (own) => own.of(merging.day).counters, {
      change: (counts) => adaptCoverage(merging, counts),
    }),
};

/** A listing of the keys that each of the day's event names has. Any shard may count the events of another's keys. */
export function listedByEvent(
  shard: ShardKeys,
  day: number,
  keysOf: (keys: DayKeys, event: string) => string[],
): Listing["lists"] {
  const ofFields = (fields: string[], own: ShardKeys): string[] =>
    eventsNamedBy(fields).flatMap((event) => keysOf(own.of(day), event));
  return [{ key: shard.of(day).counters, isShared: true, keysOf: ofFields }];
}

/** A day's events by name. The empty name has those with none. */
export async function eventCountsOn(space: Namespace, day: number): Promise<Map<string, number>> {
  const hashes = await allFinished(
    space.shards.map((shard) => space.commands.readHash(shard, shard.of(day).counters)),
  );
  const totalOf = (event: string): number =>
    sumOf(hashes.map((hash) => Number(hash.get(counterField(event)) ?? 0)));
  const names = eventsNamedBy(hashes.flatMap((hash) => [...hash.keys()])).sort();
  const counts = new Map(names.map((name) => [name, totalOf(name)]));
  const unnamed = totalOf("") - sumOf([...counts.values()]);
  return unnamed > 0 ? counts.set("", unnamed) : counts;
}

/** The names of a day's events, in order. */
export const eventsOn = async (space: Namespace, day: number): Promise<string[]> =>
  [...(await eventCountsOn(space, day)).keys()].filter((name) => name !== "");

/** By shard and then by day, the numbers in some fields of the counters. */
export function readCounters(
  space: Namespace,
  days: readonly number[],
  fields: string[],
): Promise<number[][][]> {
  return allFinished(
    space.shards.map(async (shard) => {
      const replies = await space.commands.readEach(
        shard,
        days.map((day) => ["hmget", shard.of(day).counters, fields]),
      );
      return replies.map((counts) => (counts as unknown[]).map(Number));
    }),
  );
}
