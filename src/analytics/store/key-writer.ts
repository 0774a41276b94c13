import type { Int64 } from "../../numbers/int64.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Bucket } from "../time/buckets.js";

/** Writes that need no users' numbers, as part of one transaction in one shard. */
export interface KeyWriter {
  increment(key: string, field: string, amount: Int64): void;
  incrementFloat(key: string, field: string, amount: number): void;
  incrementScore(key: string, member: string, amount: number): void;
  putScore(key: string, member: string, score: number): void;
  /** Adds the day to the shard's index, and takes out those before `oldest`, if that is given. */
  indexDay(day: number, name: string, oldest: number | undefined): void;
  /** Removes the members that score below `least`. */
  trim(key: string, least: number): void;
  /** It does nothing if there is no such key, or no TTL to give. */
  expire(key: string, milliseconds: number | undefined): void;
}

/** What a write did to the index of days. */
export interface DayChanges {
  hasGainedDay: boolean;
  /** The shards that dropped a day which is no longer kept. */
  losers: ShardKeys[];
}

/** Lets questions and edits find a bucket's keys in a shard. */
export function indexBucket(
  writer: KeyWriter,
  space: Namespace,
  shard: ShardKeys,
  bucket: Bucket,
  now: number,
): void {
  const { grain } = bucket;
  if (grain) {
    writer.putScore(shard.indexOf(grain), bucket.name, bucket.start);
    writer.trim(shard.indexOf(grain), space.retention.oldestKeptStart(grain, now));
  } else {
    writer.indexDay(bucket.day, bucket.name, undefined);
  }
}
