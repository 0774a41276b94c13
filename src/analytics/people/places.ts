// The keys of a day that hold users.

import type { Cell } from "../indexes/summaries/cells.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Bucket } from "../time/buckets.js";
import type { UserBits } from "./user-bits.js";

/** A day's users who did one event, or with no name, any. It names the same users in every shard. */
export interface PlainPlace {
  bucket: Bucket;
  event: string;
  facet?: undefined;
  /** Set by a reader that has looked. */
  hasNoRoll?: boolean;
}

export type Place = Cell | PlainPlace;

/** Users that a scan of kept events has found, by shard. No key holds them. */
export class Found {
  constructor(
    readonly bucket: Bucket,
    readonly users: readonly UserBits[],
  ) {}
}

export type Audience = Place | Found;

export const arePlaces = (audiences: readonly Audience[]): audiences is Place[] =>
  !audiences.some((each) => each instanceof Found);

export interface UserKeys {
  users: string;
  /** Only with bitmaps. */
  roll?: string;
}

export function keysAt(space: Namespace, shard: ShardKeys, place: Place): UserKeys {
  const { name, day } = place.bucket;
  const users = place.facet ? shard.key("users", name, place.name) : shard.of(day).users(place.event);
  if (space.counting !== "bitmap") return { users };
  if (place.facet) return { users, roll: shard.key("roll", name, place.name) };
  return place.event === "" || place.hasNoRoll ? { users } : { users, roll: shard.of(day).roll(place.event) };
}

/** A shard has only the cells that it lists. */
export const isIn = (shard: ShardKeys, place: Place): boolean => !place.facet || place.shard === shard;

/** The keys whose union is a shard's users of these places. */
export const userKeysIn = (space: Namespace, shard: ShardKeys, places: readonly Place[]): string[] =>
  places.flatMap((place) => (isIn(shard, place) ? Object.values(keysAt(space, shard, place)) : []));
