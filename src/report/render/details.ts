// The tables that only some reports have: hours, breakdowns and values.

import type { Breakdown, Report } from "../types.js";
import { counted, type Table, whole } from "./figures.js";

const CENTS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const SMALL = { maximumSignificantDigits: 3 };

export const amount = (value: number | null | undefined): string =>
  typeof value !== "number"
    ? "–"
    : value.toLocaleString("en-US", value !== 0 && Math.abs(value) < 0.1 ? SMALL : CENTS);

/** Adds a column of sums, if the report has values. */
export const withSums = ({ value }: Report, table: Table, rows: { sum?: number | null }[]): Table =>
  value
    ? {
        heads: [...table.heads, "Sum"],
        rows: table.rows.map((cells, at) => [...cells, amount(rows[at].sum)]),
      }
    : table;

export function hourTable(report: Report): Table {
  const hours = report.hours?.filter(({ events }) => events > 0) ?? [];
  // When the clocks go back, only the offset tells two hours apart.
  const hasShift = new Set(hours.map(({ hour }) => hour.slice(19))).size > 1;
  const rows = hours.map(({ hour, events, users }) => [
    `${hour.slice(0, 10)} ${hour.slice(11, 16)}${hasShift ? ` ${hour.slice(19)}` : ""}`,
    whole(events),
    whole(users),
  ]);
  return withSums(report, { heads: ["Hour", "Events", "Users"], rows }, hours);
}

export function eventTable(report: Report): Table {
  const rows = report.byEvent.map(({ event, count, users }) => [event, whole(count), whole(users)]);
  return withSums(report, { heads: ["Event", "Count", "Users"], rows }, report.byEvent);
}

export function breakdownTable(report: Report, { by, rows }: Breakdown): Table {
  const cells = rows.map(({ name, events, users, partial }) => [
    `${name ?? "(none)"}${partial ? " *" : ""}`,
    whole(events),
    whole(users),
  ]);
  return withSums(report, { heads: [by, "Events", "Users"], rows: cells }, rows);
}

export function breakdownNotes({ events }: Report, { rows }: Breakdown): string[] {
  const rest = rows.reduce((left, row) => left - row.events, events);
  return [
    ...(rest > 0 ? [`Not listed: ${counted(rest, "event")}. A higher --top shows more.`] : []),
    ...(rows.some(({ other }) => other)
      ? ["(other) holds the values past a day's first 1,000, and those that are too long."]
      : []),
    ...(rows.some(({ partial }) => partial)
      ? ["* Some of its events may be missing: on some day it was not among the first 1,000 values."]
      : []),
  ];
}

export const valueTable = ({ value }: Report): Table => ({
  heads: ["Count", "Sum", "Mean", "Median", "95th", "99th"],
  rows: value
    ? [[whole(value.count), ...[value.sum, value.mean, value.median, value.p95, value.p99].map(amount)]]
    : [],
});

export const VALUE_NOTE = "Of the events that have a value. The median and the percentiles are within 1%.";
