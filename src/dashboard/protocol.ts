// What the page may ask, and what comes back. A question is a query string, whether it goes to a worker or over HTTP.

import type { Outline as SiteOutline } from "../analytics/query/outline.js";
import type {
  BreakdownRow,
  Cohort,
  ConversionRow,
  Counting,
  ItemCount,
  ItemRow,
  Period,
  SeriesRow,
  Stats,
  VisitsRow,
} from "../analytics/types.js";
import { isFilter } from "./filters.js";

export type Grain = "hour" | Period;
export const GRAINS: readonly Grain[] = ["hour", "day", "week", "month"];

/** These bound the work that one question can ask for. */
export const MAX_POINTS = 1000;
export const MAX_COHORTS = 120;
export const MAX_ROWS = 100_000;
export const MAX_STEPS = 8;

export const RECENT_MINUTES = 60;
export const PERCENTILES = [50, 75, 90, 95, 99];

export type Sort = "name" | "users" | "events" | "sum" | "visits" | "bounceRate" | "meanDuration";

const RANGE = ["from", "to"];
const RANKING = ["limit", "sort", "reverse"];

/** The parameters of each question, besides the filters, which all but the outline take. Any other is refused. */
export const PARAMETERS = {
  outline: [],
  totals: [...RANGE, "against"],
  series: [...RANGE, "by"],
  visits: [...RANGE, "by"],
  retention: [...RANGE, "by"],
  active: RANGE,
  online: [],
  minutes: [],
  top: [...RANGE, ...RANKING],
  entries: [...RANGE, ...RANKING],
  exits: [...RANGE, ...RANKING],
  trending: RANKING,
  events: [...RANGE, ...RANKING],
  breakdown: [...RANGE, ...RANKING, "dimension"],
  values: RANGE,
  cohorts: [...RANGE, "by", "startEvent", "returnEvent", "unbounded"],
  funnel: [...RANGE, "step", "ordered", "within", "dimension"],
} satisfies Record<Topic, string[]>;

export type Topic = keyof Answers;

export const takes = (topic: Topic, parameter: string): boolean =>
  isFilter(parameter) ? topic !== "outline" : (PARAMETERS[topic] as string[]).includes(parameter);

/** The page's one way to its figures. Any rejection but a `Refusal` means that the store or the server has failed. */
export type Ask = (query: string) => Promise<unknown>;

/** The store works, and cannot answer this question. The message is for the page's reader. */
export class Refusal extends Error {}

export interface Range {
  from: string;
  to: string;
}

export interface Outline extends SiteOutline {
  title: string;
  today: string;
  events: string[];
  /** False for files and copies, whose clock stands at `now`. */
  isLive: boolean;
  /** For files: what their load left out or assumed. */
  notes?: string[];
  /** False for files in which no event has a user. */
  hasUsers: boolean;
  /** False for files that have dates with no times, where hours and visits would mean nothing. */
  hasTimes: boolean;
  /** Whether the items are the pages of a web site. */
  hasPages: boolean;
  /** Why new events are missing, if they are. */
  warning?: string;
  /** The line to add so that events are recorded. */
  setup: string;
}

export type VisitTotals = Pick<VisitsRow, "visits" | "bounces" | "duration">;

/** Of each day's users, those who came back the next day and those who did not, added up over days. */
export type Returns = Pick<SeriesRow<Counting>, "returning" | "churned">;

/** A figure that cannot be known is null or left out. */
export interface Totals extends Range, Returns, Partial<VisitTotals> {
  /** The time of day at which the last day is cut off, such as "09:30". */
  until?: string;
  users: number;
  newUsers: number | null;
  events: number;
  sum?: number | null;
}

/** How much of a period is in the range and was recorded. A whole period has no `coverage`. */
export interface Covered {
  period: string;
  coverage?: "part" | "none";
}

/** The users of the 1, 7 and 30 days that end with `period`. Null where those days were not all recorded. */
export interface ActiveUsers extends Covered {
  daily: number;
  weekly: number | null;
  monthly: number | null;
}

export type Point = SeriesRow<Counting> & Covered;

export interface Answers {
  outline: Outline;
  totals: {
    current: Totals;
    /** The same part of the period before, or null if that is not known in full. */
    before: Totals | null;
    /** If a day cannot be cut at a time of day, these finished days of the range are what `before` matches. */
    finished?: Totals;
  };
  series: Point[];
  visits: (VisitTotals & Covered)[];
  retention: (Returns & Covered)[];
  active: ActiveUsers[];
  /** `isUnfiltered` is set if there are filters and the site cannot apply them. */
  online: { users: number; minutes: number; isUnfiltered?: true };
  minutes: Point[];
  top: (ItemCount & Partial<ItemRow>)[];
  entries: VisitsRow[];
  exits: VisitsRow[];
  trending: Answers["top"];
  events: BreakdownRow[];
  breakdown: BreakdownRow[];
  values: Stats;
  /** `unfinished` is the index in `retained` of a period that is still going on. */
  cohorts: (Cohort & Covered & { unfinished?: number })[];
  funnel: {
    /** How many users reached each step. */
    users: number[];
    medianTime: number | null;
    /** With `dimension`: the same for each of the first step's commonest values. */
    split?: ConversionRow[];
  };
}
