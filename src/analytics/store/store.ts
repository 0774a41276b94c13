// What the two kinds of store do differently. An embedded engine takes a batch or a question as one command of its own, and
// a server takes ordinary commands. Nothing else asks which kind it has.

import type { Batch } from "../ingest/batch.js";
import type { Roster } from "../people/roster.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Expectation } from "./commit.js";
import type { Embedded } from "./embedded/embedded.js";
import type { KeyWriter } from "./key-writer.js";
import type { Build, KeysOf } from "./plan.js";

/** In no order. */
export type Ranking = [name: string, count: number][];

/** A batch that must not be written twice. Each of its shards takes it only if it is as expected, and notes that it has. */
export interface Step {
  shards: ShardKeys[];
  expected(shard: ShardKeys): Expectation[];
  note(writer: KeyWriter, shard: ShardKeys): void;
}

export interface Written {
  /** Whether it was the first write of some day in some shard. */
  hasGainedDay: boolean;
  /** Why an event was left out, with those after it, under options that the writer learnt of only now. */
  refusal?: unknown;
}

export interface Store {
  /** The same object for two stores that are known to hold the same keys. */
  readonly identity: object;
  /** The most events of one transaction. */
  readonly batchRows: number;
  /** The same for a load that has the store to itself, and has met so many names. */
  loadRows(nameCount: number): number;
  newBatch(): Batch;
  /** Learns of options that another instance has turned on, if that needs no waiting. */
  refresh(): void;
  /** Gives a function to call after a long array's first batch, with how many times as many events are still to come. */
  watchGrowth(): (timesMore: number) => void;
  /** It gives a promise only if it must wait. Requires: the batch is sealed, and the namespace is open. */
  write(batch: Batch, now: number, roster?: Roster, step?: Step): Written | Promise<Written>;
  /** All or nothing. Tells whether it ran, which it does not if the store is not as expected or its settings have changed. */
  transact(shard: ShardKeys, expected: Expectation[], write: (writer: KeyWriter) => void): Promise<boolean>;
  measure(shard: ShardKeys, keysOf: KeysOf, build: Build): Promise<number[][]>;
  /** Adds up sorted sets of one shard. The result has at least the `limit` highest. */
  topOfSets(shard: ShardKeys, keys: string[], limit: number): Promise<Ranking>;
  /** The same for hashes of counts, in any shards. */
  topOfHashes(keys: [ShardKeys, string][], limit: number): Promise<Ranking>;
  /** Lends an engine with the ids of all shards in one hash, whose numbers are distinct. */
  withDictionary<T>(work: (engine: Embedded, key: string) => T): Promise<T>;
}
