// One shard's part of a batch, as a transaction for a store that takes only commands.

import type { Int64 } from "../../../numbers/int64.js";
import type { Rows } from "../../../wasm/values/column.js";
import { BlockWriter, Run } from "../../indexes/events/blocks.js";
import type { Batch } from "../../ingest/batch.js";
import { Labels } from "../../ingest/event-columns.js";
import type { NameColumn } from "../../ingest/name-column.js";
import { Transaction } from "../../people/transaction.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { dayBucket } from "../../time/buckets.js";
import type { ShardWriter } from "../shard-writer.js";

function countsOf(names: NameColumn, rows: Rows): Map<string, number> {
  const counts = new Map<string, number>();
  for (const row of rows) {
    const name = names.textAt(row);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

export class ServerWriter extends Transaction implements ShardWriter {
  constructor(
    space: Namespace,
    shard: ShardKeys,
    private readonly batch: Batch,
    private readonly userAt: (row: number) => string,
  ) {
    super(space, shard);
  }

  seeUser(user: string, time: number): void {
    this.seeIds([[user, time]]);
  }

  noteEventId(id: string, score: number): void {
    this.expected.push([["zscore", this.shard.seen, id], null]);
    this.putScore(this.shard.seen, id, score);
  }

  /** A set needs no number unless events are kept, but the dictionary has every user wherever the store is. */
  meetUsers(rows: Rows): void {
    this.name(Array.from(rows, this.userAt), this.space.isNumbered);
  }

  addUsers(key: string, rows: Rows): void {
    this.addIds({ users: key }, Array.from(rows, this.userAt));
  }

  addToEvent(day: number, event: string, rows: Rows, nameCount: number, lifetime: number | undefined): void {
    const place = { bucket: dayBucket(this.space.zone, day), event };
    this.addIdsAt(place, Array.from(rows, this.userAt), lifetime, nameCount);
  }

  /** Another writer's block may come just before, so each starts a run. */
  appendEvents(day: number, rows: Rows, lifetime: number | undefined): void {
    const { batch } = this;
    this.appendBlocks(day, lifetime, (numberOf) => {
      const numbers: number[] = [];
      for (const row of batch.users.named(rows)) numbers[row] = numberOf(this.userAt(row));
      const [items, itemCodes] = [new Labels(), new Uint32Array(batch.size)];
      for (const row of rows) itemCodes[row] = items.codeOf(batch.items.textAt(row));
      const run = new Run(batch.features.dimensions);
      return new BlockWriter().encode(run, { batch, rows, day, numbers, itemCodes });
    });
  }

  addToCell(bucket: string, cell: string, rows: Rows, lifetime: number | undefined): void {
    const key = this.shard.key("users", bucket, cell);
    const roll = this.shard.key("roll", bucket, cell);
    this.addIds({ users: key, roll }, Array.from(rows, this.userAt));
    this.expire(key, lifetime);
    if (this.space.counting === "bitmap") this.expire(roll, lifetime);
  }

  appendSequence(key: string, day: number, rows: Rows): void {
    this.appendRecords(
      key,
      day,
      Array.from(rows, this.userAt),
      Array.from(rows, (row) => this.batch.times[row]),
    );
  }

  countItems(key: string, rows: Rows): void {
    for (const [item, count] of countsOf(this.batch.items, rows)) this.incrementScore(key, item, count);
  }

  incrementAll(key: string, fields: readonly string[], amounts: readonly Int64[]): void {
    for (const [at, field] of fields.entries())
      if (amounts[at] !== 0) this.increment(key, field, amounts[at]);
  }

  tally(key: string, names: NameColumn, rows: Rows, lifetime: number | undefined): void {
    for (const [name, count] of countsOf(names, rows)) this.increment(key, name, count);
    this.expire(key, lifetime);
  }

  seeUsers(rows: Rows): void {
    const latest = new Map<string, number>();
    for (const row of rows) {
      const user = this.userAt(row);
      latest.set(user, Math.max(latest.get(user) ?? -Infinity, this.batch.times[row]));
    }
    this.seeIds([...latest]);
  }
}
