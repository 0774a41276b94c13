import { HOURS, MINUTES } from "./time/buckets.js";
import { checkFields, idOf, oneOf } from "./checks.js";
import { PERIODS } from "./time/days.js";
import { deleteDays } from "./edits/delete-days.js";
import { forget, identify } from "./edits/identity.js";
import { merge } from "./edits/merge.js";
import { type EventSource, Recorder } from "./ingest/recorder.js";
import { SingleWriter } from "./ingest/write.js";
import { spaceOf, spaces } from "./internals.js";
import { Namespace } from "./schema/namespace.js";
import { segment, uniques } from "./query/audiences.js";
import { breakdown } from "./query/breakdown.js";
import { clockSeries } from "./query/clock.js";
import { type CohortQuery, cohorts } from "./query/cohorts.js";
import { type FunnelQuery, funnel } from "./query/funnel.js";
import { has, members } from "./query/members.js";
import { online } from "./query/online.js";
import { SELECTION_FIELDS } from "./query/selecting.js";
import { series } from "./query/series.js";
import { stats } from "./query/stats.js";
import { top } from "./query/top.js";
import type {
  AnalyticsEvent,
  AnalyticsOptions,
  BreakdownRow,
  Cohort,
  Counting,
  DayRange,
  ItemCount,
  Period,
  Segment,
  Selection,
  SeriesRow,
  Stats,
} from "./types.js";

/** Unique users, retention, top items and who is online, on an embedded engine or on Redis. */
export class Analytics<C extends Counting = "bitmap"> {
  readonly #space: Namespace;
  readonly #singles: SingleWriter;

  constructor(options: AnalyticsOptions<C> = {}) {
    this.#space = new Namespace(options);
    this.#singles = new SingleWriter(this.#space);
    spaces.set(this, this.#space);
  }

  /** Records one event. When the promise resolves, the store has it. */
  async track(event: AnalyticsEvent): Promise<void> {
    const writing = this.#singles.write(event);
    if (writing) await writing;
  }

  /** Records events in batches grouped by key. An async iterable may yield arrays of events, which is faster. */
  async trackAll(events: EventSource): Promise<void> {
    await new Recorder(this.#space).record(events);
  }

  /** How many different users there were. */
  async uniques(query: Selection = {}): Promise<number> {
    checkFields(query, "uniques", SELECTION_FIELDS);
    return uniques(this.#space, query);
  }

  /** One row for each day, week or month of the range. With "hll", only `events` and `users` are known. */
  series(query?: DayRange & { event?: string; where?: undefined; by?: Period }): Promise<SeriesRow<C>[]>;
  /** By hour or minute, `from` and `to` may be ISO 8601 times. A figure that cannot be known is null. */
  series(query: Selection & { by?: Period | "hour" | "minute" }): Promise<SeriesRow<Counting>[]>;
  async series(query: Selection & { by?: Period | "hour" | "minute" } = {}): Promise<SeriesRow<Counting>[]> {
    checkFields(query, "series", ["from", "to", "by", "event", "where"]);
    const by = oneOf(query.by ?? "day", "by", [...PERIODS, "hour", "minute"]);
    if (by !== "hour" && by !== "minute") return series(this.#space, query, by);
    return clockSeries(this.#space, query, by === "hour" ? HOURS : MINUTES);
  }

  /** Events, users and sums for the `limit` (by default 10) values of a dimension that have the most events. */
  async breakdown(query: Selection & { by: string; limit?: number }): Promise<BreakdownRow[]> {
    checkFields(query, "breakdown", ["by", ...SELECTION_FIELDS, "limit"]);
    return breakdown(this.#space, query, query.by, query.limit ?? 10);
  }

  /** The count, sum and mean of the events' values, and `percentiles` (by default 50 and 95) to within 1%. */
  async stats(query: Selection & { percentiles?: readonly number[] } = {}): Promise<Stats> {
    checkFields(query, "stats", [...SELECTION_FIELDS, "percentiles"]);
    return stats(this.#space, query, query.percentiles ?? [50, 95]);
  }

  /** The users first seen in each period, and how many came back in each of the next `periods` (by default 7). */
  async cohorts(query: CohortQuery = {}): Promise<Cohort[]> {
    checkFields(query, "cohorts", ["from", "to", "by", "periods", "startEvent", "returnEvent", "unbounded"]);
    return cohorts(this.#space, query);
  }

  /** How many users match every selection of `all`, at least one of `any`, and none of `none`. */
  async segment(query: Segment): Promise<number> {
    checkFields(query, "segment", ["all", "any", "none"]);
    return segment(this.#space, query);
  }

  /** The ids of a segment's users, in no order. */
  async *members(query: Segment = {}): AsyncGenerator<string, void, undefined> {
    checkFields(query, "members", ["all", "any", "none"]);
    yield* members(this.#space, query);
  }

  /** Whether one user matches a selection. */
  async has(user: string | number | bigint, query: Selection = {}): Promise<boolean> {
    checkFields(query, "has", SELECTION_FIELDS);
    return has(this.#space, idOf(user, "user"), query);
  }

  /** How many users did the first event, the first two, and so on: in any order, unless `ordered`. */
  async funnel(query: FunnelQuery): Promise<number[]> {
    checkFields(query, "funnel", ["from", "to", "events", "ordered", "within"]);
    return funnel(this.#space, query);
  }

  /** The `limit` (by default 10) items with the most events in the days, or the last `minutes`, in ZREVRANGE order. */
  async top(query: Selection & { minutes?: number; limit?: number } = {}): Promise<ItemCount[]> {
    checkFields(query, "top", [...SELECTION_FIELDS, "minutes", "limit"]);
    return top(this.#space, query, query.minutes, query.limit ?? 10);
  }

  /** How many users had an event in the last `minutes` (by default 5, at most a day), both ends included. */
  async online(query: { minutes?: number } = {}): Promise<number> {
    checkFields(query, "online", ["minutes"]);
    return online(this.#space, query.minutes ?? 5);
  }

  /** Makes one person of two ids, under `user`, in the past and for later events. */
  async identify(anonymous: string | number | bigint, user: string | number | bigint): Promise<void> {
    await identify(this.#space, idOf(anonymous, "anonymous"), idOf(user, "user"));
  }

  /** Takes a person, under all their ids, out of everything but the totals of events, items and values. */
  async forget(user: string | number | bigint): Promise<void> {
    await forget(this.#space, idOf(user, "user"));
  }

  /** Removes days whole. One end may be open. */
  async deleteDays(range: DayRange): Promise<void> {
    checkFields(range, "deleteDays", ["from", "to"]);
    await deleteDays(this.#space, range);
  }

  /** Adds the data of another `Analytics`, on any store. Merging it again counts its events again, and no user twice. */
  async merge(other: Analytics<Counting>): Promise<void> {
    await merge(this.#space, spaceOf(other));
  }
}
