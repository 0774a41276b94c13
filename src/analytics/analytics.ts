import { checkFields, idOf, oneOf } from "./checks.js";
import { configure } from "./edits/configure.js";
import { deleteDays } from "./edits/delete-days.js";
import { forget, identify } from "./edits/identity.js";
import { merge } from "./edits/merge.js";
import { type EventSource, Recorder } from "./ingest/recorder.js";
import { SingleWriter } from "./ingest/write.js";
import { spaceOf, spaces } from "./internals.js";
import { segment, uniques } from "./query/audiences.js";
import { clockSeries } from "./query/clock.js";
import { cohorts } from "./query/cohorts.js";
import { conversion, funnel } from "./query/funnel.js";
import { has, members } from "./query/members.js";
import { online } from "./query/online.js";
import { breakdown, top } from "./query/ranking.js";
import { SELECTION_FIELDS, USER_FIELDS } from "./query/selection.js";
import { series } from "./query/series.js";
import { stats } from "./query/stats.js";
import { visits } from "./query/visits.js";
import { Namespace } from "./schema/namespace.js";
import { HOURS, MINUTES } from "./time/buckets.js";
import { PERIODS, spanOf } from "./time/days.js";
import type {
  AnalyticsEvent,
  AnalyticsOptions,
  BreakdownQuery,
  BreakdownRow,
  Cohort,
  CohortQuery,
  Configuration,
  ConversionQuery,
  ConversionRow,
  Counting,
  DayRange,
  FunnelQuery,
  ItemCount,
  ItemRow,
  Period,
  Props,
  Segment,
  SeriesQuery,
  SeriesRow,
  Sort,
  Stats,
  StatsQuery,
  TopQuery,
  UserSelection,
  VisitsQuery,
  VisitsRow,
} from "./types.js";

/**
 * Unique users, retention, top items and who is online, on an embedded engine or on Redis. `D` is the dimensions' names. `P`
 * follows from it, and stands apart so that any instance can be passed as a plain `Analytics`.
 */
export class Analytics<C extends Counting = "bitmap", D extends string = string, P = Props<D>> {
  readonly #space: Namespace;
  readonly #singles: SingleWriter;

  constructor(options: AnalyticsOptions<C, D> = {}) {
    this.#space = new Namespace(options);
    this.#singles = new SingleWriter(this.#space);
    spaces.set(this, this.#space);
  }

  /** Records one event. When the promise resolves, the store has it. */
  async track(event: AnalyticsEvent<P>): Promise<void> {
    const writing = this.#singles.write(event as AnalyticsEvent);
    if (writing) await writing;
  }

  /** Records events in batches grouped by key. An async iterable may yield arrays of events, which is faster. */
  async trackAll(events: EventSource<P>): Promise<void> {
    await new Recorder(this.#space).record(events as EventSource);
  }

  /** How many different users there were. */
  async uniques(query: UserSelection<D> = {}): Promise<number> {
    checkFields(query, "uniques", USER_FIELDS);
    return uniques(this.#space, query);
  }

  /** One row for each day, week or month of the range. With "hll", only `events` and `users` are known. */
  series(
    query?: DayRange & {
      event?: string;
      item?: undefined;
      where?: undefined;
      among?: undefined;
      by?: Period;
    },
  ): Promise<SeriesRow<C>[]>;
  /** A figure that cannot be known is null. */
  series(query: SeriesQuery<D>): Promise<SeriesRow<Counting>[]>;
  async series(query: SeriesQuery = {}): Promise<SeriesRow<Counting>[]> {
    checkFields(query, "series", [...SELECTION_FIELDS, "by"]);
    const by = oneOf(query.by ?? "day", "by", [...PERIODS, "hour", "minute"]);
    if (by !== "hour" && by !== "minute") return series(this.#space, query, by);
    return clockSeries(this.#space, query, by === "hour" ? HOURS : MINUTES);
  }

  /** Events, users and sums for the values of a dimension that have the most events, or the most of `sort`. */
  async breakdown(query: BreakdownQuery<D>): Promise<BreakdownRow[]> {
    checkFields(query, "breakdown", ["by", ...SELECTION_FIELDS, "sort", "limit"]);
    return breakdown(this.#space, query);
  }

  /** The count, sum and mean of the events' values, and percentiles to within 1%. */
  async stats(query: StatsQuery<D> = {}): Promise<Stats> {
    checkFields(query, "stats", [...SELECTION_FIELDS, "percentiles"]);
    return stats(this.#space, query);
  }

  /** The users first seen in each period, and how many came back in each of the next `periods` (by default 7). */
  async cohorts(query: CohortQuery<D> = {}): Promise<Cohort[]> {
    checkFields(query, "cohorts", [
      ...SELECTION_FIELDS,
      "by",
      "periods",
      "startEvent",
      "returnEvent",
      "unbounded",
    ]);
    return cohorts(this.#space, query);
  }

  /** How many users match every selection of `all`, at least one of `any`, and none of `none`. */
  async segment(query: Segment<D>): Promise<number> {
    return segment(this.#space, query);
  }

  /** The ids of a segment's users, in no order. */
  async *members(query: Segment<D> = {}): AsyncGenerator<string, void, undefined> {
    yield* members(this.#space, query);
  }

  /** Whether one user matches a selection. */
  async has(user: string | number | bigint, query: UserSelection<D> = {}): Promise<boolean> {
    checkFields(query, "has", USER_FIELDS);
    return has(this.#space, idOf(user, "user"), query);
  }

  /** How many users took the first step, the first two, and so on: in any order, unless `ordered`. */
  async funnel(query: FunnelQuery<D>): Promise<number[]> {
    checkFields(query, "funnel", [...SELECTION_FIELDS, "events", "ordered", "within"]);
    return funnel(this.#space, query);
  }

  /** An ordered funnel and the time that it takes, in all or for each value that its first step has of a dimension. */
  async conversion(query: ConversionQuery<D>): Promise<ConversionRow[]> {
    checkFields(query, "conversion", [...SELECTION_FIELDS, "events", "within", "by", "limit"]);
    return conversion(this.#space, query);
  }

  /** Visits, bounces and duration: in all, or by day, entry, exit or a dimension of each visit's first event. */
  async visits(query: VisitsQuery<D> = {}): Promise<VisitsRow[]> {
    checkFields(query, "visits", [...SELECTION_FIELDS, "by", "idleMinutes", "limit"]);
    return visits(this.#space, query);
  }

  /** The items with the most of `sort`. Among equals they go in ZREVRANGE order. */
  top(query: TopQuery<D> & { sort: Sort }): Promise<ItemRow[]>;
  /** The items with the most events. */
  top(query?: TopQuery<D>): Promise<ItemCount[]>;
  async top(query: TopQuery = {}): Promise<ItemCount[]> {
    checkFields(query, "top", [...SELECTION_FIELDS, "minutes", "sort", "limit"]);
    return top(this.#space, query);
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

  /** Removes days whole, and the ids that only they used. One end may be open. */
  async deleteDays(range: DayRange): Promise<void> {
    checkFields(range, "deleteDays", ["from", "to"]);
    if (range.from === undefined && range.to === undefined)
      throw new TypeError("deleteDays needs from, to or both");
    await deleteDays(this.#space, [spanOf(range)]);
  }

  /** Changes how long things are kept, or the list of dimensions, and frees what is no longer kept. */
  async configure(changes: Configuration): Promise<void> {
    await configure(this.#space, changes);
  }

  /** Adds the data of another `Analytics`, on any store. Merging it again adds only what is new. */
  async merge(other: Analytics<Counting>): Promise<void> {
    await merge(this.#space, spaceOf(other));
  }
}
