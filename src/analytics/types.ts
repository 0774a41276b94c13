export type Counting = "bitmap" | "set" | "hll";

/** Weeks start on Monday. A period is named by its first day. */
export type Period = "day" | "week" | "month";

export interface AnalyticsOptions<C extends Counting = Counting, D extends string = string> {
  /** A `Tally`, or an ioredis or node-redis client, single or cluster. By default, a new embedded engine. */
  store?: { multi(...args: never[]): unknown };
  /** The start of every key. By default, "analytics". */
  namespace?: string;
  /** How the users of a day are kept. By default, "bitmap". */
  counting?: C;
  /** The IANA zone whose midnights divide days. By default, "UTC". */
  timeZone?: string;
  /** How many cluster slots the data is split over. By default, 1. */
  shards?: number;
  /** How many days a day is kept after it ends. By default, as it is stored, or else for ever. */
  keepDays?: number;
  /** For how many hours an `eventId` is remembered. By default, 48. */
  dedupeHours?: number;
  /** The props to filter and group by. Where there are only summaries, a list among them allows `where` on those at once. */
  dimensions?: readonly (D | readonly D[])[];
  /**
   * Keeps the events themselves, for as long as their day or for so many days, so that any filters combine. By default it is
   * true for a new namespace that counts exactly and has `dimensions`, `values`, `sequences`, `keepHours` or `keepMinutes`.
   */
  keepEvents?: boolean | number;
  /** Reads each event's `value`, for sums and percentiles. */
  values?: boolean;
  /** How many hours an hour's summary is kept after it ends, and how far back an open range of hours goes. */
  keepHours?: number;
  /** The same for minutes. */
  keepMinutes?: number;
  /** Keeps each event's user and time, for ordered funnels where events are not kept. */
  sequences?: boolean;
  /** Refuses an event with an unknown field or an implausible time. */
  strict?: boolean;
  /** The clock, in milliseconds. By default, `Date.now`. */
  now?: () => number;
}

/** What `configure` changes. Whatever is left out stays as it is. */
export interface Configuration extends Pick<AnalyticsOptions, "dimensions" | "keepEvents" | "dedupeHours"> {
  /** Null keeps days for ever. */
  keepDays?: number | null;
}

/** A number stands for its decimal text. Null and the empty string mean "none". */
export type Name = string | number | bigint | null;

/** Where the options name the dimensions, no other name compiles. */
export type Props<D extends string> = string extends D
  ? unknown
  : { readonly [Dimension in D]?: unknown } | null;

export interface AnalyticsEvent<P = object | null> {
  /** An event whose id was seen within `dedupeHours` is ignored. */
  eventId?: Name;
  user?: Name;
  item?: Name;
  event?: Name;
  /** Epoch milliseconds, a Date, or ISO 8601 text (in `timeZone` if it has no offset). By default, now. */
  time?: number | Date | string;
  /** Under `values`, a finite number such as a price. Otherwise it is not read. */
  value?: unknown;
  /** Under `dimensions`, an object such as `{ country: "FR" }`. Otherwise it is not read. */
  props?: P;
}

/** Days such as "2026-12-01", both included. An end that is left out is open. */
export interface DayRange {
  from?: string;
  to?: string;
}

/** One name or any of a list, or with `not` any other. Null stands for events that have none. */
export type Names<T = Name> = T | readonly T[] | { readonly not: T | readonly T[] };

export type Where<D extends string = string> = { readonly [Dimension in D]?: Names<Name | boolean> };

/** What an event must be like. It is also a step of a funnel. */
export interface Conditions<D extends string = string> {
  event?: Names;
  item?: Names;
  where?: Where<D>;
}

/** Some events in a range of days. */
export interface Selection<D extends string = string> extends DayRange, Conditions<D> {
  /** Only the events of this segment's users. It has a range of its own. */
  among?: Segment<D>;
}

/** The users who had a selection's events. */
export interface UserSelection<D extends string = string> extends Selection<D> {
  /** Only those who had so many of them. */
  atLeast?: number;
}

export interface SeriesQuery<D extends string = string> extends Selection<D> {
  /** By default, "day". By hour or minute, `from` and `to` may be ISO 8601 times. */
  by?: Period | "hour" | "minute";
}

export type Sort = "events" | "users" | "sum";

export interface BreakdownQuery<D extends string = string> extends Selection<D> {
  by: D;
  /** By default, "events". */
  sort?: Sort;
  /** By default, 10. */
  limit?: number;
}

export interface TopQuery<D extends string = string> extends Selection<D> {
  /** The minute under way and so many before it, in place of a range of days. */
  minutes?: number;
  /** With this, rows also have `users`, and under `values` their `sum`. */
  sort?: Sort;
  /** By default, 10. */
  limit?: number;
}

export interface StatsQuery<D extends string = string> extends Selection<D> {
  /** By default, 50 and 95. */
  percentiles?: readonly number[];
}

/** The selection narrows the event that starts a cohort, and not the coming back. */
export interface CohortQuery<D extends string = string> extends Selection<D> {
  by?: Period;
  periods?: number;
  /** A cohort is the users who first did this in its period. By default, anything. */
  startEvent?: string;
  /** What counts as coming back. By default, anything. */
  returnEvent?: string;
  /** Counts those who came back in a period or in any later one. */
  unbounded?: boolean;
}

/** The selection applies to every step. */
export interface FunnelQuery<D extends string = string> extends Selection<D> {
  events: readonly (string | Conditions<D>)[];
  /** Each step must be strictly later than the one before. */
  ordered?: boolean;
  /** With `ordered`: the most milliseconds from the first step to any other. */
  within?: number;
}

export interface ConversionQuery<D extends string = string> extends Omit<FunnelQuery<D>, "ordered"> {
  /** A dimension of the first step. */
  by?: D;
  /** By default, 10. */
  limit?: number;
}

/** `where` looks at a visit's first event. `event` and `item` choose the visits that have such an event. */
export interface VisitsQuery<D extends string = string> extends Selection<D> {
  by?: D | "entryItem" | "exitItem" | "day";
  /** A longer gap ends a visit. By default, 30. */
  idleMinutes?: number;
  /** By default, 10. It does not apply to days. */
  limit?: number;
}

type Exact<C extends Counting> = C extends "hll" ? null : number;

export interface SeriesRow<C extends Counting = "bitmap"> {
  period: string;
  events: number;
  users: number;
  /** Users seen on no earlier day. */
  newUsers: Exact<C>;
  /** Users also active in the period before. */
  returning: Exact<C>;
  /** Users active in the period before, and not in this one. */
  churned: Exact<C>;
  /** Under `values`: their sum, or null for a period with events from before the option. */
  sum?: number | null;
}

export interface BreakdownRow {
  /** Null for the events that lack the dimension. */
  name: string | null;
  events: number;
  users: number;
  /** Under `values`: their sum, or null if the range has events from before the option. */
  sum?: number | null;
  /** On the one row, named "(other)", for all values past a day's cap. */
  other?: true;
  /** The value was past the cap on some day, so some of its events may be in the row of the others. */
  partial?: true;
}

export interface Stats {
  /** How many events had a value. */
  count: number;
  sum: number;
  /** Null if `count` is 0, like each percentile. */
  mean: number | null;
  percentiles: (number | null)[];
}

export interface Cohort {
  period: string;
  /** Users first seen in the period. */
  size: number;
  /** How many of them were active one period later, two periods later, and so on. */
  retained: number[];
}

export interface ItemCount {
  item: string;
  count: number;
}

export interface ItemRow extends ItemCount {
  users: number;
  /** Under `values`: their sum, or null if the range has events from before the option. */
  sum?: number | null;
}

export interface ConversionRow {
  /** Null for first steps that lack the dimension, and with no `by`. */
  name: string | null;
  /** How many reached each step. */
  users: number[];
  /** In milliseconds, the median of each finisher's quickest pass. Null if nobody finished. */
  medianTime: number | null;
}

export interface VisitsRow {
  /** Null for visits that lack the dimension or the item, and with no `by`. */
  name: string | null;
  visits: number;
  users: number;
  events: number;
  /** Visits of one event. */
  bounces: number;
  /** The sum of the visits' milliseconds from first to last event. */
  duration: number;
}

/** The users who match every selection of `all`, at least one of `any`, and none of `none`. */
export interface Segment<D extends string = string> {
  all?: readonly UserSelection<D>[];
  any?: readonly UserSelection<D>[];
  none?: readonly UserSelection<D>[];
}
