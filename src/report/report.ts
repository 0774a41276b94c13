// Loads sources, then asks `Analytics` the report's questions.
import type { Analytics } from "../analytics/analytics.js";
import { compareCountings } from "../analytics/query/comparison.js";
import { DAY, dayName, firstDayOf, MINUTE, periodOf } from "../analytics/time/days.js";
import type { Period } from "../analytics/types.js";
import { type LoadOptions, loadSources } from "./load.js";
import type { Breakdown, Report, Source, ValueSummary } from "./types.js";

const COHORT_PERIODS = 12;

export interface ReportOptions extends LoadOptions {
  top?: number;
  cohortsBy?: Period;
}

const periodFor = (days: number): Period => (days <= 31 ? "day" : days <= 26 * 7 ? "week" : "month");

/** A week or a month is over on its last day. A day is over in its last hour, or if the data has only dates. */
function unfinished(lastWallClock: number, by: Period): Pick<Report, "unfinishedPeriod"> {
  const day = Math.floor(lastWallClock / DAY);
  const clock = lastWallClock - day * DAY;
  const isOver =
    by === "day" ? clock === 0 || clock >= DAY - 60 * MINUTE : periodOf(day + 1, by) > periodOf(day, by);
  return isOver ? {} : { unfinishedPeriod: dayName(firstDayOf(periodOf(day, by), by)) };
}

async function mostFrequent(
  site: Analytics,
  counts: Map<string, number>,
  limit: number,
  hasValues: boolean,
): Promise<Report["byEvent"]> {
  const ranked = [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? 1 : -1)).slice(0, limit);
  const rows: Report["byEvent"] = [];
  for (const [event, count] of ranked) {
    const users = await site.uniques({ event });
    rows.push({ event, count, users, ...(hasValues && { sum: (await site.stats({ event })).sum }) });
  }
  return rows;
}

async function breakdowns(site: Analytics, columns: string[], limit: number): Promise<Breakdown[]> {
  const tables: Breakdown[] = [];
  for (const by of new Set(columns)) tables.push({ by, rows: await site.breakdown({ by, limit }) });
  return tables;
}

async function valueSummary(site: Analytics, column: string): Promise<ValueSummary> {
  const { percentiles, ...totals } = await site.stats({ percentiles: [50, 95, 99] });
  const [median, p95, p99] = percentiles;
  return { column, ...totals, median, p95, p99 };
}

export async function buildReport(sources: Source[], options: ReportOptions = {}): Promise<Report> {
  const { top = 10, by = [], value } = options;
  const loaded = await loadSources(sources, { ...options, countsHours: true });
  const { site, space, range, eventCounts, strays, hours } = loaded;
  const total = (field: "events" | "skipped"): number =>
    loaded.sources.reduce((sum, summary) => sum + summary[field], 0);
  const series = await site.series(range);
  const users = await site.uniques();
  const cohortsBy = options.cohortsBy ?? periodFor(series.length);
  const cohorts = await site.cohorts({ ...range, by: cohortsBy, periods: COHORT_PERIODS });
  return {
    events: total("events"),
    skipped: total("skipped"),
    users,
    eventsWithoutUser: loaded.eventsWithoutUser,
    online: loaded.online,
    lastEvent: new Date(loaded.lastEvent).toISOString(),
    timeZone: space.zone.name,
    top: await site.top({ limit: top }),
    byEvent: await mostFrequent(site, eventCounts, top, Boolean(value)),
    days: series
      .filter((row) => row.events > 0)
      .map(({ period, events, users, newUsers, returning, sum }) => ({
        day: period,
        events,
        users,
        newUsers,
        returning,
        ...(typeof sum === "number" && { sum }),
      })),
    ...(hours && { hours }),
    ...(by.length > 0 && { breakdowns: await breakdowns(site, by, top) }),
    ...(value ? { value: await valueSummary(site, value) } : {}),
    cohortsBy,
    cohorts: cohorts.filter((cohort) => cohort.size > 0),
    ...unfinished(space.zone.wallClockAt(loaded.lastEvent), cohortsBy),
    ...(await compareCountings(space)),
    ...(strays.count > 0 && { strays }),
    sources: loaded.sources,
    ...(loaded.unreadFiles.length > 0 && { unreadFiles: loaded.unreadFiles }),
  };
}
