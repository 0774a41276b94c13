// The report for a terminal. Users' text goes last on its line, where its width cannot bend a column.

import type { Report } from "../types.js";
import {
  breakdownNotes,
  breakdownTable,
  eventTable,
  hourTable,
  VALUE_NOTE,
  valueTable,
  withSums,
} from "./details.js";
import {
  cohortNotes,
  cohortTable,
  countingNote,
  countingTable,
  DAY_NOTE,
  dayTable,
  headlines,
  period,
  type Table,
  whole,
} from "./figures.js";
import { describeSources, notesOn } from "./notes.js";
import { printable } from "./printable.js";

/** Numbers go to the right, and the column `textAt` to the left. */
function aligned({ heads, rows }: Table, textAt = 0): string[] {
  const widths = heads.map((head, i) =>
    rows.reduce((widest, row) => Math.max(widest, row[i].length), head.length),
  );
  const pad = (cell: string, i: number): string => {
    if (i !== textAt) return cell.padStart(widths[i]);
    return i === heads.length - 1 ? cell : cell.padEnd(widths[i]);
  };
  return [heads, ...rows].map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

const section = (title: string, table: Table, textAt = 0, ...notes: string[]): string[] =>
  table.rows.length === 0 ? [] : ["", title, ...aligned(table, textAt), ...notes.map((note) => `  ${note}`)];

/** Moves a table's first column, which is users' text, to the end. */
function ranking(title: string, { heads, rows }: Table, ...notes: string[]): string[] {
  const turned = ([name, ...figures]: string[]): string[] => [...figures, name];
  return section(title, { heads: turned(heads), rows: rows.map(turned) }, heads.length - 1, ...notes);
}

export function renderText(report: Report): string {
  const totals = headlines(report);
  const valueWidth = Math.max(...totals.map(({ value }) => value.length));
  const items = report.top.map(({ item, count }) => [item, whole(count)]);
  const notes = notesOn(report);
  const lines = [
    ...describeSources(report),
    period(report),
    "",
    ...totals.map(({ label, value, note }) => `  ${label.padEnd(20)}${value.padStart(valueWidth)}  ${note}`),
    ...(notes.length > 0 ? ["", ...notes.map((note) => `  ${note}`)] : []),
    ...section(`Values of ${report.value?.column}`, valueTable(report), -1, VALUE_NOTE),
    ...section("Days", withSums(report, dayTable(report), report.days), 0, ...DAY_NOTE.split(/(?<=\.) /)),
    ...section("Hours", hourTable(report)),
    ...section("Cohorts", cohortTable(report), 0, ...cohortNotes(report)),
    ...ranking("Top items", { heads: ["Item", "Events"], rows: items }),
    ...ranking("Top events", eventTable(report)),
    ...(report.breakdowns ?? []).flatMap((each) =>
      ranking(`By ${each.by}`, breakdownTable(report, each), ...breakdownNotes(report, each)),
    ),
    ...section("Unique users, three ways", countingTable(report), 0, countingNote(report)),
  ];
  return `${lines.map(printable).join("\n")}\n`;
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
export const renderJson = (report: Report): string =>
  `${JSON.stringify({ ...report, notes: notesOn(report) }, null, 2)
    .split("\n")
    .map(printable)
    .join("\n")}\n`;
