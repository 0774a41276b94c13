import type { Comparison } from "../analytics/query/comparison.js";
import type { BreakdownRow, Cohort, ItemCount, Period } from "../analytics/types.js";
import type { Tool } from "./columns/known-names.js";
import type { Term } from "./columns/terms.js";
import type { Syntax, TextSyntax } from "./formats/cutter.js";
import type { Block, Job, Part, Plan } from "./input/plan.js";

export const ONLINE_MINUTES = 30;

export type Role = "user" | "time" | "item" | "event";

/** Column names. One that is left out is looked for by its usual names; the empty string means "none". */
export type ColumnNames = Partial<Record<Role, string>>;

export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export const DECIMAL_MARKS = ["point", "comma"] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Bytes of which any can be reached at once. */
export interface SourceFile {
  readonly byteLength: number;
  /** Set if another thread can open it too. */
  readonly path?: string;
  /** Fills the target. */
  read(target: Uint8Array, position: number): Promise<void>;
}

export interface Source {
  /** A path's `name=value` folders are columns. */
  name: string;
  /** The folder that it was found in, if that was named in its place. Such a file may hold no events. */
  folder?: string;
  /** The text in UTF-8, cut anywhere. It can be opened again if there is a `file`. */
  open(): Chunks;
  /** The bytes as they are stored. */
  file?: SourceFile;
  /** Whether those bytes are the text itself. */
  isPlain?: boolean;
}

export interface ReadOptions {
  columns?: ColumnNames;
  /** Reads a source with no obvious column for users as events with no user, in place of refusing it. */
  mayLackUser?: boolean;
  /** Columns to record as dimensions. */
  by?: string[];
  /** The column of each event's value. */
  value?: string;
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  /** An nginx `log_format` string, for every source that is text. */
  logFormat?: string;
  /** Keeps a web log's crawlers, styles, scripts and images. */
  allRequests?: boolean;
  threads?: Threads;
}

/** It answers its jobs in order. `path` is that of the source's file, if parts refer to one. */
export interface OtherThread {
  read(plan: Plan, path: string | undefined, job: Job): Promise<Block>;
}

export interface Threads {
  readonly others: readonly OtherThread[];
  /** Lets the event loop turn, so that their answers come in. */
  listen(): Promise<void>;
  /** Call this when all sources have been read, to free the threads' memory before the questions are asked. */
  stop(): void;
}

/** A column's or a field's values in the first rows. */
export type Sampler = (at: number) => Promise<string[]>;

/** What the head of a source says about all of it. */
export interface Layout {
  readonly format: string;
  readonly syntax: Syntax;
  /** Those of the columns. */
  readonly names: string[];
  /** What gives each column. By default, column n is field n. */
  readonly terms?: readonly (readonly Term[])[];
  /** As in `Plan`. */
  readonly checks?: readonly Term[];
  /** If the format says more of it than the names do. */
  readonly tool?: Tool;
  /** How many lines a title and a header take. */
  readonly linesAbove?: number;
  /** Set for a table with no header, whose columns are named by their numbers. */
  readonly firstRow?: string[];
  /** By field. */
  readonly sample: Sampler;
}

export type TextLayout = Omit<Layout, "sample"> & { readonly syntax: TextSyntax };

/** A source that is open. */
export interface Table extends Layout {
  /** Set if parts refer to it. */
  readonly file?: SourceFile;
  /** About how many parts of text it would make, if that is known. */
  readonly work?: number;
  parts(): AsyncGenerator<Part, void>;
}

/** How many of a source's rows were of each kind. A kind with none is left out. */
export interface RowCounts {
  /** Those whose user is a forwarded address. */
  forwarded?: number;
  /** Those with a private address and no forwarded one. It is left out unless they are most. */
  unforwarded?: number;
  /** Those whose user is a word for none, such as NULL. */
  placeholders?: number;
  /** Those whose user a spreadsheet has rounded. */
  roundedIds?: number;
  // A web log's lines that are left out, and so are not among `events`.
  crawlers?: number;
  assets?: number;
  /** The server's own messages. */
  otherLines?: number;
}

export interface SourceSummary extends RowCounts {
  name: string;
  folder?: string;
  format: string;
  columns: ColumnNames;
  /** Columns with a better name for their role, whose first rows had nothing of use. */
  passedOver?: ColumnNames;
  /** How dates such as 01/02/2026 were read. Left out if there were none, or they came in several orders. */
  dateOrder?: DateOrder;
  /** The orders that such dates came in, if there were several. */
  mixedDateOrders?: DateOrder[];
  /** Events whose value is no number, if there are any. */
  unreadValues?: { count: number; line: number; text: string };
  events: number;
  skipped: number;
  firstSkipped: { line: number; reason: string }[];
}

/** A file that was not read: one with the content of an earlier one, or one in a folder that holds no events. */
export interface UnreadFile {
  name: string;
  sameAs?: string;
  reason?: string;
}

export interface DayRow {
  day: string;
  events: number;
  users: number;
  newUsers: number;
  /** Users also active on the calendar day before. */
  returning: number;
  sum?: number;
}

export interface HourRow {
  /** Its start, in ISO 8601 with the zone's offset. */
  hour: string;
  events: number;
  users: number;
  sum?: number;
}

export interface Breakdown {
  by: string;
  rows: BreakdownRow[];
}

/** All but `count` and `sum` are null if no event has a value. */
export interface ValueSummary {
  column: string;
  count: number;
  sum: number;
  mean: number | null;
  median: number | null;
  p95: number | null;
  p99: number | null;
}

/** Rows dated more than ten years from the rest. They count in the totals, and not in the days or the cohorts. */
export interface Strays {
  count: number;
  first: { source: string; line: number; time: string }[];
}

/** What `--json` prints. */
export interface Report extends Comparison {
  events: number;
  skipped: number;
  users: number;
  eventsWithoutUser: number;
  online: number;
  lastEvent: string;
  timeZone: string;
  top: ItemCount[];
  byEvent: { event: string; count: number; users: number; sum?: number }[];
  days: DayRow[];
  /** Only if the data spans three days or fewer, and has times of day. */
  hours?: HourRow[];
  breakdowns?: Breakdown[];
  value?: ValueSummary;
  cohortsBy: Period;
  cohorts: Cohort[];
  /** The first day of the last cohort period, if the data ends before that period does. */
  unfinishedPeriod?: string;
  /** Left out if there are none. */
  strays?: Strays;
  sources: SourceSummary[];
  /** Left out if there are none. */
  unreadFiles?: UnreadFile[];
}
