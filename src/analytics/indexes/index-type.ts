// An index is one kind of key, with all that is ever done to it. Writing a batch and each edit are loops over the indexes,
// so a new kind of key is added in one place.

import type { DayMerge } from "../edits/day-merge.js";
import type { Day } from "../ingest/batch.js";
import type { BatchWriting } from "../ingest/writing.js";
import type { Search, Trace } from "../people/traces.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";

/** The keys that an index has for one day in one shard. */
export interface Listing {
  keys?: string[];
  /** Hashes whose fields name more keys. Those of a shared one may be in any shard. */
  lists?: { key: string; isShared?: boolean; keysOf(fields: string[], shard: ShardKeys): string[] }[];
  /** Commands that take the day out of the keys that span days. */
  erasers?: Command[];
}

export interface Index {
  /** Adds one day of a batch. */
  write?(writing: BatchWriting, day: Day): void;
  /** Adds what does not go by day. It comes after all the days. */
  writeLast?(writing: BatchWriting): void;
  list(space: Namespace, shard: ShardKeys, day: number): Listing | Promise<Listing>;
  /** Adds one day of one of another namespace's shards. */
  merge?(merging: DayMerge, shard: ShardKeys): Promise<void>;
  /** Finds one user's traces in a day that has that user. */
  tracesOn?(search: Search): Promise<Trace[]>;
}
