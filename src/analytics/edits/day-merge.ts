import { eventsOn } from "../indexes/counters.js";
import { pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { KeyWriter } from "../store/key-writer.js";
import { indexBucket } from "../store/key-writer.js";
import { transactAlways } from "../store/stores.js";
import type { Bucket } from "../time/buckets.js";
import { dayBucket } from "../time/buckets.js";
import type { Count, Ledger } from "./ledger.js";
import type { UserMerge } from "./merge-users.js";
import type { SourceDay } from "./source-day.js";

const COUNTS_A_TRANSACTION = 10_000;

/** One day on its way from one namespace into another, key by key: what the indexes need for that. */
export class DayMerge {
  readonly day: number;
  readonly bucket: Bucket;
  #events: Promise<string[]> | undefined;

  constructor(
    readonly target: Namespace,
    readonly source: Namespace,
    readonly users: UserMerge,
    private readonly from: SourceDay,
  ) {
    this.day = from.day;
    this.bucket = dayBucket(target.zone, from.day);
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

  /** What the target has of one of the source's shards. */
  ledgerOf(shard: ShardKeys): Ledger {
    return this.from.ledgers.get(shard) as Ledger;
  }

  /** Adds a hash of counts to the same key in the target, or to `into`. `change` may edit the counts first. */
  async addHash(
    shard: ShardKeys,
    keyIn: (shard: ShardKeys) => string,
    options: { into?: string; bucket?: Bucket; change?(counts: Map<string, string>): void } = {},
  ): Promise<void> {
    const [home, key] = [this.homeOf(shard), keyIn(shard)];
    const { into = keyIn(home), bucket, change } = options;
    const fields = await this.source.commands.readHash(shard, key);
    change?.(fields);
    const counts = Array.from(
      fields,
      ([name, note]): Count => ({
        name,
        note,
        add: (writer, before) => writer.increment(into, name, Number(note) - Number(before)),
      }),
    );
    await this.addCounts({ shard, key, counts }, { shard: home, keys: [into], bucket });
  }

  /** Adds what has grown of the counts in one of the source's keys, to some keys of a bucket. */
  async addCounts(
    from: { shard: ShardKeys; key: string; counts: Count[] },
    { shard, keys, bucket }: { shard: ShardKeys; keys: string[]; bucket?: Bucket },
  ): Promise<void> {
    const prefix = from.shard.nameOf(from.key);
    const counts = from.counts.map((count) => ({ ...count, name: JSON.stringify([prefix, count.name]) }));
    if (counts.length > 0) await this.from.confirm(from.shard);
    for (const page of pagesOf(counts, COUNTS_A_TRANSACTION))
      await this.ledgerOf(from.shard).addCounts(shard, page, (writer) =>
        this.#list(writer, shard, keys, bucket),
      );
  }

  /** For a write to one of the day's keys that may be repeated. */
  write(shard: ShardKeys, key: string, write: (writer: KeyWriter) => void): Promise<void> {
    return transactAlways(this.target, shard, (writer) => {
      write(writer);
      this.#list(writer, shard, [key]);
    });
  }

  /** Follows a write to some keys of a bucket, so that they are found and expire with it. */
  #list(writer: KeyWriter, shard: ShardKeys, keys: string[], bucket = this.bucket): void {
    const { target } = this;
    for (const key of keys) writer.expire(key, target.retention.lifetimeOfBucket(bucket, target.now()));
    for (const each of new Set([this.bucket, bucket])) indexBucket(writer, shard, each);
  }
}
