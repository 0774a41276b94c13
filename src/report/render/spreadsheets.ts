// The report's tables as CSV files, with numbers as numbers.
import Papa from "papaparse";
import type { Report } from "../types.js";
import { describeSkips, describeStrays, unfinishedAt } from "./figures.js";
import { describeSources, notesOn } from "./notes.js";

type Cell = string | number | boolean | null | undefined;

/** Papa Parse's own pattern misses a cell of several lines. */
const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
/** Where the list separator is a semicolon, an unquoted one would start a cell. */
const needsQuotes = (cell: Cell): boolean => typeof cell === "string" && /[;\t]/.test(cell);

const csv = (heads: string[], rows: Cell[][]): string =>
  `${Papa.unparse([heads, ...rows], { escapeFormulae: FORMULA, quotes: needsQuotes, newline: "\n" })}\n`;

const listing = <Row>(rows: Row[], ...fields: (keyof Row & string)[]): string =>
  csv(
    fields,
    rows.map((row) => fields.map((field) => row[field] as Cell)),
  );

function cohortSheet(report: Report): string {
  const { cohorts } = report;
  const periods = Array.from({ length: cohorts[0]?.retained.length ?? 0 }, (_, at) => at);
  return csv(
    ["period", "size", ...periods.map((at) => `after${at + 1}`), "unfinished"],
    cohorts.map((cohort) => {
      const at = unfinishedAt(report, cohort);
      const unfinished = at < 0 ? "" : at === 0 ? "size" : `after${at}`;
      return [cohort.period, cohort.size, ...periods.map((at) => cohort.retained[at]), unfinished];
    }),
  );
}

const sumIn = ({ value }: Report): "sum"[] => (value ? ["sum"] : []);

/** The files that only some reports have, and how each starts. */
export const OPTIONAL_SHEETS = new Map([
  ["hours.csv", "hour,events,users"],
  ["breakdowns.csv", "by,name,events,users"],
  ["value.csv", "column,count,sum"],
]);

/** All breakdowns share one file, so that no column's name becomes a file's. */
function detailSheets(report: Report): Map<string, string> {
  const { hours, breakdowns, value } = report;
  const sheets = new Map<string, string>();
  if (hours) sheets.set("hours.csv", listing(hours, "hour", "events", "users", ...sumIn(report)));
  if (breakdowns) {
    const rows = breakdowns.flatMap(({ by, rows }) => rows.map((row) => ({ by, ...row })));
    sheets.set("breakdowns.csv", listing(rows, "by", "name", "events", "users", ...sumIn(report), "partial"));
  }
  if (value)
    sheets.set("value.csv", listing([value], "column", "count", "sum", "mean", "median", "p95", "p99"));
  return sheets;
}

/** Each file's text, by its name. */
export function renderSheets(report: Report): Map<string, string> {
  const totals = [
    "events",
    "skipped",
    "users",
    "eventsWithoutUser",
    "online",
    "lastEvent",
    "timeZone",
  ] as const;
  const notes = [
    ...describeSources(report),
    ...notesOn(report),
    ...report.sources.flatMap(describeSkips),
    ...describeStrays(report),
  ];
  return new Map([
    ["summary.csv", listing([report], ...totals)],
    ["days.csv", listing(report.days, "day", "events", "users", "newUsers", "returning", ...sumIn(report))],
    ["cohorts.csv", cohortSheet(report)],
    ["top-items.csv", listing(report.top, "item", "count")],
    ["top-events.csv", listing(report.byEvent, "event", "count", "users", ...sumIn(report))],
    ...detailSheets(report),
    ["countings.csv", listing(report.countings, "counting", "users", "bytes")],
    [
      "notes.csv",
      csv(
        ["note"],
        notes.map((note) => [note.trim()]),
      ),
    ],
  ]);
}
