// What a batch does to the keys of cells. `cells.ts` says what those are.

import type { Int64 } from "../../../numbers/int64.js";
import type { Rows } from "../../../wasm/values/column.js";
import type { Batch, Day } from "../../ingest/batch.js";
import type { NameColumn } from "../../ingest/name-column.js";
import { type Part, splitRows } from "../../ingest/splitting.js";
import { type Facet, WHOLE } from "../../schema/features.js";
import { escaped, type Kind } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { indexBucket } from "../../store/key-writer.js";
import type { Writers } from "../../store/shard-writer.js";
import { type Bucket, dayBucket, grainsOf, MINUTES } from "../../time/buckets.js";
import { ClockColumn, FacetColumn, ValueColumn } from "./cell-columns.js";
import { hasOwnUsers } from "./cells.js";

/** One event name's rows in one bucket and shard. */
interface Spot {
  shard: number;
  bucket: Bucket;
  lifetime: number | undefined;
  /** Escaped. */
  event: string;
}

export class CellLayout {
  /** Apply the day's cap on values, by settling each of these, before calling `write`. */
  readonly applications: ReturnType<FacetColumn["apply"]>[];
  readonly values: ValueColumn | undefined;
  readonly #facets: FacetColumn[];
  readonly #clocks: ClockColumn[];

  /** Undefined if no option calls for cells. Requires: the batch is sealed. */
  static of(space: Namespace, batch: Batch, now: number): CellLayout | undefined {
    const { hasDetails, keepHours, keepMinutes } = batch.features;
    return space.features.hasSummaries && (hasDetails || keepHours || keepMinutes)
      ? new CellLayout(space, batch, now)
      : undefined;
  }

  private constructor(
    private readonly space: Namespace,
    private readonly batch: Batch,
    private readonly now: number,
  ) {
    const { features } = batch;
    const oldest = space.retention.oldestKeptDay(now);
    const days = batch.days.filter(({ number }) => number >= oldest);
    this.#facets = features.facets.map((facet) => new FacetColumn(facet, batch));
    this.#clocks = grainsOf(features).map((grain) => new ClockColumn(space, grain, batch, now));
    this.applications = days.flatMap((day) => this.#facets.map((column) => column.apply(day)));
    this.values = batch.values && new ValueColumn(batch.values, batch.size);
  }

  write(day: Day, writers: Writers & { listDay(shard: number): void }): void {
    const { space, batch, now } = this;
    const whole = dayBucket(space.zone, day.number);
    for (const group of day.groups) {
      const event = escaped(group.event);
      for (const { shard, rows } of batch.users.allByShard(group.rows, space.shards.length)) {
        const writeIn = (bucket: Bucket, own: Rows): void =>
          this.#writeSpot(
            writers,
            { shard, bucket, event, lifetime: space.retention.lifetimeOfBucket(bucket, now) },
            own,
          );
        writers.listDay(shard);
        writeIn(whole, rows);
        for (const { buckets, codes } of this.#clocks) {
          if (buckets.length === 1) continue;
          for (const part of splitRows(rows, codes, buckets.length)) {
            const bucket = buckets[part.code];
            if (!bucket) continue;
            writeIn(bucket, part.rows);
            indexBucket(writers.of(shard), space.shards[shard], bucket);
          }
        }
      }
    }
  }

  #writeSpot(writers: Writers, spot: Spot, rows: Rows): void {
    if (spot.bucket.grain || this.values)
      this.#writeCells(writers, spot, WHOLE, [spot.event], [{ code: 0, rows }]);
    for (const column of this.#facets) {
      const parts = splitRows(rows, column.codes, column.values.length);
      this.#writeCells(writers, spot, column.facet, column.cellsOf(spot.event, parts), parts);
    }
  }

  #writeCells(writers: Writers, spot: Spot, facet: Facet, cells: string[], parts: Part[]): void {
    const { values, batch } = this;
    const { shard, bucket, lifetime } = spot;
    const keyOf = (kind: Kind, part: string): string => this.space.shards[shard].key(kind, bucket.name, part);
    function tally(kind: Kind, cell: string, names: NameColumn, rows: Rows): void {
      if (rows.length > 0) writers.of(shard).tally(keyOf(kind, cell), names, rows, lifetime);
    }
    const hasUsers = hasOwnUsers(bucket, facet);
    // Items are ranked by day and for what is trending, and percentiles are asked by day.
    const isDetailed = facet === WHOLE || !this.space.omits.cellDetails;
    const hasItems = isDetailed && hasUsers && (!bucket.grain || bucket.grain === MINUTES);
    for (let at = 0; at < parts.length; at++) {
      const { rows } = parts[at];
      const users = hasUsers ? batch.users.named(rows) : undefined;
      if (users?.length) writers.of(shard).addToCell(bucket.name, cells[at], users, lifetime);
      if (hasItems) tally("items", cells[at], batch.items, batch.items.named(rows));
      if (isDetailed && values && !bucket.grain)
        tally("histogram", cells[at], values.bins, values.bins.named(rows));
    }
    function increment(kind: Kind, amountOf: (rows: Rows) => Int64): void {
      const key = keyOf(kind, facet.name);
      const amounts = parts.map(({ rows }) => amountOf(rows));
      writers.of(shard).incrementAll(key, cells, amounts);
      writers.of(shard).expire(key, lifetime);
    }
    increment("cells", (rows) => rows.length);
    if (!values) return;
    increment("sums", (rows) => values.unitsOf(rows));
    const rests = keyOf("rests", facet.name);
    for (let at = 0; at < parts.length; at++) {
      const rest = values.restOf(parts[at].rows);
      if (rest !== 0) writers.of(shard).incrementFloat(rests, cells[at], rest);
    }
    writers.of(shard).expire(rests, lifetime);
  }
}
