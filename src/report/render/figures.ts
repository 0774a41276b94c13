// The words and numbers that the terminal and the page share.

import { dayName, parseDay, periodOf } from "../../analytics/time/days.js";
import { TimeZone } from "../../analytics/time/time-zone.js";
import type { Cohort } from "../../analytics/types.js";
import { placeIn } from "../errors.js";
import { ONLINE_MINUTES, type Report, type SourceSummary } from "../types.js";

export const whole = (count: number): string => count.toLocaleString("en-US");

export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (part: number, of: number, digits = 1): string =>
  of === 0 ? "–" : `${((100 * part) / of).toFixed(digits)}%`;

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export interface Table {
  heads: string[];
  rows: string[][];
}

export function period({ days, timeZone }: Report): string {
  const [first, last] = [days[0].day, days[days.length - 1].day];
  return `${first === last ? first : `${first} to ${last}`}, ${timeZone}`;
}

export function describeSkips({ name, format, skipped, firstSkipped }: SourceSummary): string[] {
  if (skipped === 0) return [];
  const lines = firstSkipped.map(({ line, reason }) => `  ${placeIn(format, line)}: ${reason}`);
  const more = skipped > lines.length ? [`  and ${whole(skipped - lines.length)} more`] : [];
  return [`${name}: skipped ${counted(skipped, "unreadable row")}`, ...lines, ...more];
}

export function describeStrays({
  strays,
  sources = [],
}: Partial<Pick<Report, "strays" | "sources">>): string[] {
  if (!strays?.count) return [];
  const formatOf = (source: string): string => sources.find(({ name }) => name === source)?.format ?? "";
  const lines = strays.first.map(
    ({ source, line, time }) => `  ${source}, ${placeIn(formatOf(source), line)}: ${time}`,
  );
  const more = strays.count > lines.length ? [`  and ${whole(strays.count - lines.length)} more`] : [];
  const summary = `Counted in the totals, but left out of the days and cohorts: ${counted(strays.count, "row")} dated over ten years from the rest`;
  return [summary, ...lines, ...more];
}

/** For each day, the users of the calendar day before. */
function usersTheDayBefore({ days }: Report): number[] {
  return days.map(({ day }, i) => (days[i - 1]?.day === dayName(parseDay(day) - 1) ? days[i - 1].users : 0));
}

export function headlines(report: Report): { label: string; value: string; note: string }[] {
  const { days, events, skipped, users, online, lastEvent, timeZone } = report;
  const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
  const userDays = sum(days.map((day) => day.users));
  const clock = new Date(new TimeZone(timeZone).wallClockAt(Date.parse(lastEvent))).toISOString();
  return [
    {
      label: "Events",
      value: whole(events),
      note: `on ${counted(days.length, "day")}${skipped > 0 ? `; ${counted(skipped, "row")} skipped` : ""}`,
    },
    {
      label: "Unique users",
      value: whole(users),
      note: `${whole(Math.round(userDays / days.length))} a day on average`,
    },
    {
      label: "Next-day retention",
      value: percent(sum(days.map((day) => day.returning)), userDays - days[days.length - 1].users),
      note: "came back a day later",
    },
    {
      label: "Online",
      value: whole(online),
      note: `in the ${ONLINE_MINUTES} minutes to ${clock.slice(0, 10)} ${clock.slice(11, 16)}`,
    },
  ];
}

export function dayTable(report: Report): Table {
  const before = usersTheDayBefore(report);
  return {
    heads: ["Day", "Events", "Users", "New", "Returning", "Retention"],
    rows: report.days.map(({ day, events, users, newUsers, returning }, i) => [
      day,
      ...[events, users, newUsers, returning].map(whole),
      percent(returning, before[i]),
    ]),
  };
}

export const DAY_NOTE =
  "New users were seen on no earlier day. Returning users were also active on the day before, and retention is their share of that day's users.";

/** Which of a cohort's periods the data ends in, counting its first as 0. -1 for none. */
export function unfinishedAt({ unfinishedPeriod, cohortsBy }: Report, { period, retained }: Cohort): number {
  if (unfinishedPeriod === undefined) return -1;
  const at = periodOf(parseDay(unfinishedPeriod), cohortsBy) - periodOf(parseDay(period), cohortsBy);
  return at <= retained.length ? at : -1;
}

export function cohortTable(report: Report): Table {
  const { cohorts, cohortsBy } = report;
  const periods = Array.from({ length: cohorts[0]?.retained.length ?? 0 }, (_, i) => i);
  return {
    heads: ["First seen", "Users", ...periods.map((i) => `+${i + 1}`)],
    rows: cohorts.map((cohort) => {
      const { period, size, retained } = cohort;
      const cells = [
        whole(size),
        ...periods.map((i) => (i < retained.length ? percent(retained[i], size, 0) : "")),
      ];
      const unfinished = unfinishedAt(report, cohort);
      if (unfinished >= 0) cells[unfinished] += "*";
      return [cohortsBy === "month" ? period.slice(0, 7) : period, ...cells];
    }),
  };
}

export const cohortNotes = (report: Report, by = report.cohortsBy): string[] => [
  `Of the users first seen in a ${by}, the share active so many ${by}s later.`,
  ...(report.cohorts.some((cohort) => unfinishedAt(report, cohort) >= 0)
    ? [`* Unfinished: the data ends before this ${by} does, so the figure may still rise.`]
    : []),
];

const STRUCTURES = { set: "Set", bitmap: "Bitmap", hll: "HyperLogLog" };

export function countingTable({ countings, users: exact }: Report): Table {
  return {
    heads: ["Structure", "Users", "Error", "Memory"],
    rows: countings.map(({ counting, users, bytes }) => [
      STRUCTURES[counting],
      whole(users),
      users === exact ? "none" : `${users > exact ? "+" : ""}${percent(users - exact, exact, 2)}`,
      size(bytes),
    ]),
  };
}

export const countingNote = ({ dictionaryBytes }: Report): string =>
  `The bitmap also needs a dictionary from id to bit (${size(dictionaryBytes)}), which all days share.`;
