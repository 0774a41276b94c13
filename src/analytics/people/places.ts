// The keys of a day that hold users, as edits walk them.

import { type Bucket, grainsOf } from "../time/buckets.js";
import { type Cell, readCells } from "../indexes/summaries/cells.js";
import { WHOLE } from "../schema/features.js";
import { eventsNamedBy, type ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished } from "../store/port.js";

/** A cell, or a day's users who did one event, or with no name, any. It names the same users in every shard. */
export type Place = Cell | { bucket: Bucket; event: string; facet?: undefined };

export interface UserKeys {
  users: string;
  /** Only a cell has one, and only with bitmaps. */
  roll?: string;
}

export function keysAt(space: Namespace, shard: ShardKeys, place: Place): UserKeys {
  const { bucket } = place;
  if (!place.facet) return { users: shard.of(bucket.day).users(place.event) };
  const users = shard.key("users", bucket.name, place.name);
  return space.counting === "bitmap"
    ? { users, roll: shard.key("roll", bucket.name, place.name) }
    : { users };
}

/** A shard has only the cells that it lists. */
export const isIn = (shard: ShardKeys, place: Place): boolean => !place.facet || place.shard === shard;

/** The keys whose union is a shard's users of these places. */
export const userKeysIn = (space: Namespace, shard: ShardKeys, places: readonly Place[]): string[] =>
  places.flatMap((place) => (isIn(shard, place) ? Object.values(keysAt(space, shard, place)) : []));

/** The names of a day's events. A batch counts them in one shard, whichever have their users. */
export async function eventsOn(space: Namespace, day: number): Promise<string[]> {
  const counters = await allFinished(
    space.shards.map((shard) => space.readHash(shard, shard.of(day).counters)),
  );
  return eventsNamedBy(counters.flatMap((hash) => [...hash.keys()])).sort();
}

export async function cellsIn(
  space: Namespace,
  shard: ShardKeys,
  bucket: Bucket,
  facets = [WHOLE, ...space.features.facets],
): Promise<Cell[]> {
  return (await allFinished(facets.map((facet) => readCells(space, shard, bucket, facet)))).flat();
}

export async function hoursAndMinutesOf(space: Namespace, shard: ShardKeys, day: number): Promise<Bucket[]> {
  return (
    await allFinished(grainsOf(space.features).map((grain) => space.bucketsOfDay(shard, grain, day)))
  ).flat();
}
