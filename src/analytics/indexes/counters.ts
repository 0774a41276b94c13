// A day's number of events: in all, by name, and by each choice that they were recorded under. A reader adds up all shards.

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

export const countersIndex: Index = {
  write(writing, { rows, groups }) {
    const { home, space, batch } = writing;
    const { counters } = writing.keysOf(home);
    const fields = [ALL_FIELD];
    const amounts: number[] = [];
    if (!space.omits.itemsByEvent) fields.push(RANKED_FIELD);
    for (const field of batch.features.coverageFields) fields.push(field);
    if (writing.keepsEvents) fields.push(KEPT_FIELD);
    while (amounts.length < fields.length) amounts.push(rows.length);
    for (const { event, rows: own } of groups) {
      if (event === "") continue;
      fields.push(counterField(event));
      amounts.push(own.length);
    }
    writing.of(home).incrementAll(counters, fields, amounts);
    writing.written(home, counters);
  },

  list: (_space, shard, day) => ({
    keys: [shard.of(day).counters],
    erasers: [["zrem", shard.days, shard.of(day).name]],
  }),

  // A day is merged key by key only if its events are not all kept.
  merge: (merging, shard) =>
    merging.addHash(shard, (own) => own.of(merging.day).counters, { except: KEPT_FIELD }),
};

/** A listing of the keys that each of the day's event names has. A batch counts in one shard, whichever have those keys. */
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
