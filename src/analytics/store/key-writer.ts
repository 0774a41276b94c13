import type { Int64 } from "../../numbers/int64.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Bucket } from "../time/buckets.js";

/** Writes that need no users' numbers, as part of one transaction in one shard. */
export interface KeyWriter {
  put(key: string, field: string, value: string): void;
  increment(key: string, field: string, amount: Int64): void;
  incrementFloat(key: string, field: string, amount: number): void;
  incrementScore(key: string, member: string, amount: number): void;
  putScore(key: string, member: string, score: number): void;
  /** Adds the day to the shard's index, and stamps it. */
  indexDay(day: number): void;
  /** Removes the members that score below `least`. */
  trim(key: string, least: number): void;
  /** It does nothing if there is no such key, or no TTL to give. */
  expire(key: string, milliseconds: number | undefined): void;
}

/** Lets questions and edits find a bucket's keys in a shard. */
export function indexBucket(writer: KeyWriter, shard: ShardKeys, bucket: Bucket): void {
  if (bucket.grain) writer.putScore(shard.indexOf(bucket.grain), bucket.name, bucket.start);
  else writer.indexDay(bucket.day);
}
