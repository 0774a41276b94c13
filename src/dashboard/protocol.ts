// What the page may ask, and what comes back. A question is a query string, whether it goes to a worker or over HTTP.

import type { ActiveUsers } from "../analytics/query/active-users.js";
import type { Outline as SiteOutline } from "../analytics/query/outline.js";
import type {
  BreakdownRow,
  Cohort,
  Counting,
  ItemCount,
  Period,
  SeriesRow,
  Stats,
} from "../analytics/types.js";

export type Grain = "hour" | Period;
export const GRAINS: readonly Grain[] = ["hour", "day", "week", "month"];

/** `where.country=FR` filters on a dimension, and `where.country=` on its absence. */
export const WHERE = "where.";

/** These bound the work that one question can ask for. */
export const MAX_POINTS = 1000;
export const MAX_COHORTS = 120;
export const MAX_ROWS = 100;
export const MAX_STEPS = 8;

export const LAST_MINUTES = 60;
export const PERCENTILES = [50, 75, 90, 95, 99];

/** The parameters of each question. Any other is refused. */
export const PARAMETERS = {
  outline: [],
  totals: ["from", "to", "event", WHERE],
  series: ["from", "to", "event", WHERE, "by"],
  active: ["from", "to", "event", WHERE],
  online: [],
  minutes: ["event", WHERE],
  top: ["from", "to", "event", WHERE, "limit"],
  trending: ["event", WHERE, "limit"],
  events: ["from", "to", WHERE, "limit"],
  breakdown: ["from", "to", "event", WHERE, "dimension", "limit"],
  values: ["from", "to", "event", WHERE],
  cohorts: ["from", "to", "by", "startEvent", "returnEvent", "unbounded"],
  funnel: ["from", "to", "step", "ordered", "within"],
} satisfies Record<keyof Answers, string[]>;

export type Topic = keyof Answers;

export function takes(topic: Topic, parameter: string): boolean {
  return (PARAMETERS[topic] as string[]).includes(parameter.startsWith(WHERE) ? WHERE : parameter);
}

/** The page's one way to its figures. It rejects with `Unreachable` if nobody answered. */
export type Ask = (query: string) => Promise<unknown>;

export class Unreachable extends Error {}

export interface Range {
  from: string;
  to: string;
}

export type Option = "dimensions" | "values" | "keepMinutes" | "sequences";

export interface Outline extends SiteOutline {
  title: string;
  /** False for files and copies, whose clock stands at `now`. */
  isLive: boolean;
  /** For files. If so, they most likely have dates with no times, and hours would show nothing. */
  endsAtMidnight?: boolean;
  /** For files: whether they reach into the last hour of their last day. */
  endsLate?: boolean;
  /** For files: what their load left out or assumed. */
  notes?: string[];
  /** Something that the reader must know about all the figures. */
  warning?: string;
  /** For each option, how this page's reader can turn it on. */
  hints: Record<Option, string>;
  today: string;
}

export interface Totals extends Range {
  users: number;
  newUsers: number | null;
  events: number;
  sum?: number | null;
}

export type Point = SeriesRow<Counting>;

export interface Answers {
  outline: Outline;
  /** `before` is as many days just before, or null if nothing is known of them. */
  totals: { current: Totals; before: Totals | null };
  series: Point[];
  active: ActiveUsers[];
  online: { users: number; minutes: number };
  minutes: Point[];
  top: ItemCount[];
  trending: ItemCount[];
  events: BreakdownRow[];
  breakdown: BreakdownRow[];
  values: Stats;
  cohorts: Cohort[];
  funnel: { event: string; users: number }[];
}
