// Streams sources through `Analytics`, then asks it the report's questions.
import { compareCountings } from "../analytics/comparison.js";
import { Analytics, type AnalyticsOptions, type Period } from "../analytics/index.js";
import { Namespace } from "../analytics/namespace.js";
import { TimeZone } from "../analytics/time-zone.js";
import { Tally } from "../index.js";
import { ReportError } from "./errors.js";
import { OnlineWindow } from "./online.js";
import { type Event, SourceReader } from "./read.js";
import { TimeReader } from "./times.js";
import type { ColumnNames, DateOrder, Report, Source } from "./types.js";

export const DEFAULT_NAMESPACE = "tallykv-report";
const COHORT_PERIODS = 12;
/** Each name costs a bitmap a day. */
const MAX_EVENT_NAMES = 1000;
/** The clock while loading: later than any event, so that `Analytics` spends nothing on who is online now. */
const FAR_FUTURE = Date.UTC(2200, 0, 1);

export interface ReportOptions {
  columns?: ColumnNames;
  timeZone?: string;
  dateOrder?: DateOrder;
  top?: number;
  cohortsBy?: Period;
  /** An empty engine to work in, for a caller who wants to look at the keys afterwards. */
  db?: Tally;
  /** An empty namespace to record the events in, instead of `db`. */
  remote?: Pick<AnalyticsOptions, "store" | "namespace" | "shards">;
  onProgress?(events: number): void;
}

const periodFor = (days: number): Period => (days <= 31 ? "day" : days <= 26 * 7 ? "week" : "month");

function countEvent(counts: Map<string, number>, event: string): void {
  counts.set(event, (counts.get(event) ?? 0) + 1);
  if (counts.size <= MAX_EVENT_NAMES) return;
  throw new ReportError(
    `the event column has more than ${MAX_EVENT_NAMES} different values: choose another with --event, or none with --event=`,
  );
}

async function mostFrequent(
  site: Analytics,
  counts: Map<string, number>,
  limit: number,
): Promise<Report["byEvent"]> {
  const ranked = [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? 1 : -1)).slice(0, limit);
  const rows: Report["byEvent"] = [];
  for (const [event, count] of ranked) rows.push({ event, count, users: await site.uniques({ event }) });
  return rows;
}

export async function buildReport(sources: Source[], options: ReportOptions = {}): Promise<Report> {
  const { columns = {}, timeZone = "UTC", top = 10, db = new Tally() } = options;
  const zone = new TimeZone(timeZone);
  const times = new TimeReader(zone, options.dateOrder);
  const readers = sources.map((source) => new SourceReader(source, times));
  const online = new OnlineWindow(db);
  const eventCounts = new Map<string, number>();
  let events = 0;

  async function* allBatches(): AsyncGenerator<Event[]> {
    for (const reader of readers) {
      for await (const batch of reader.batches(columns)) {
        for (const { user, time, event } of batch) {
          online.see(user, time);
          if (event !== "") countEvent(eventCounts, event);
        }
        yield batch;
        events += batch.length;
        options.onProgress?.(events);
      }
    }
  }

  let now = FAR_FUTURE;
  const settings = { store: db, namespace: DEFAULT_NAMESPACE, ...options.remote, timeZone, now: () => now };
  const site = new Analytics(settings);
  await site.trackAll(allBatches());
  now = online.lastEvent;

  const series = await site.series();
  const users = await site.uniques();
  const cohortsBy = options.cohortsBy ?? periodFor(series.length);
  const cohorts = await site.cohorts({ by: cohortsBy, periods: COHORT_PERIODS });
  return {
    events,
    skipped: readers.reduce((sum, { summary }) => sum + summary.skipped, 0),
    users,
    online: online.count(),
    lastEvent: new Date(online.lastEvent).toISOString(),
    timeZone: zone.name,
    top: await site.top({ limit: top }),
    byEvent: await mostFrequent(site, eventCounts, top),
    days: series
      .filter((row) => row.events > 0)
      .map(({ period, events, users, newUsers, returning }) => ({
        day: period,
        events,
        users,
        newUsers,
        returning,
      })),
    cohortsBy,
    cohorts: cohorts.filter((cohort) => cohort.size > 0),
    ...(await compareCountings(new Namespace(settings))),
    sources: readers.map((reader) => reader.summary),
  };
}
