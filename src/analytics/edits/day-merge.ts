import { eventsOn } from "../indexes/counters.js";
import { pagesOf, sortedEntries } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { KeyWriter } from "../store/key-writer.js";
import { indexBucket } from "../store/key-writer.js";
import type { Bucket } from "../time/buckets.js";
import { dayBucket } from "../time/buckets.js";
import type { Ledger } from "./merge-ledger.js";
import type { UserMerge } from "./merge-users.js";

export const FIELDS_A_STEP = 10_000;

/** One day on its way from one namespace into another, key by key: what the indexes need for that. */
export class DayMerge {
  readonly bucket: Bucket;
  #events: Promise<string[]> | undefined;

  constructor(
    readonly target: Namespace,
    readonly source: Namespace,
    private readonly ledger: Ledger,
    readonly users: UserMerge,
    readonly day: number,
  ) {
    this.bucket = dayBucket(target.zone, day);
  }

  /** The source's event names. */
  events(): Promise<string[]> {
    this.#events ??= eventsOn(this.source, this.day);
    return this.#events;
  }

  /** The target's shard for the counts of one of the source's. Readers add counts up over all shards, so any will do. */
  homeOf({ number }: ShardKeys): ShardKeys {
    return this.target.shards[number % this.target.shards.length];
  }

  /** Adds a hash of counts to the same key in the target, or to `into`. */
  async addHash(
    shard: ShardKeys,
    keyIn: (shard: ShardKeys) => string,
    options: { into?: string; bucket?: Bucket; except?: string } = {},
  ): Promise<void> {
    const [home, from] = [this.homeOf(shard), keyIn(shard)];
    const { into = keyIn(home), bucket, except } = options;
    const counts = sortedEntries(await this.source.commands.readHash(shard, from)).filter(
      ([field]) => field !== except,
    );
    for (const [at, page] of pagesOf(counts, FIELDS_A_STEP).entries()) {
      const write = (writer: KeyWriter): void => {
        for (const [field, count] of page) writer.increment(into, field, Number(count));
      };
      await this.once(home, `${from}:${at}`, [into], write, bucket);
    }
  }

  /** A step that writes to these keys of a bucket, and must not happen twice. */
  once(
    shard: ShardKeys,
    step: string,
    keys: string[],
    write: (writer: KeyWriter) => void,
    bucket = this.bucket,
  ): Promise<void> {
    const { target } = this;
    const now = target.now();
    return this.ledger.once(shard, step, (writer) => {
      write(writer);
      for (const key of keys) writer.expire(key, target.retention.lifetimeOfBucket(bucket, now));
      for (const each of new Set([this.bucket, bucket])) indexBucket(writer, target, shard, each, now);
    });
  }
}
