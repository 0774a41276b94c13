// Finds a table's separator and its header, which may lie below a title or an export's details.
import Papa from "papaparse";
import { TimeZone } from "../../analytics/time/time-zone.js";
import { rolesFilled } from "../columns/claims.js";
import { TimeReader } from "../columns/times.js";
import { type ColumnNames, DATE_ORDERS, type TextLayout } from "../types.js";

const SEPARATORS = [",", "\t", ";", "|"];
const ROWS_SEARCHED = 50;
/** Marks of data or of markup, which a column's name does not have. */
const NOT_A_NAME = /\d:\d\d|\d[-/.]\d\d?[-/.]\d|^\s*\d{8,}\s*$|^\s*<|[{}]|.{80}/;

interface Header {
  separator: string;
  names: string[];
  /** Where the data starts in the head. */
  end: number;
}

const isBlank = (cells: string[]): boolean => cells.every((cell) => cell.trim() === "");

/** A time of day gives a row of data away, and looking for roles in each such row would slow the start. */
const mayBeHeader = ({ names }: Header): boolean =>
  names.length > 1 && !names.some((name) => /\d\d:\d\d:\d\d/.test(name));

function firstRows(head: string, separator: string): Header[] {
  const rows: Header[] = [];
  Papa.parse<string[]>(head, {
    delimiter: separator,
    newline: "\n",
    fastMode: false,
    preview: ROWS_SEARCHED,
    step: ({ data, meta }) => rows.push({ separator, names: data, end: meta.cursor }),
  });
  return rows.filter((row) => !isBlank(row.names));
}

/** Whether a row with few usual names, or none, still heads a table: it is of names, and most rows below are as wide. */
function headsTable(head: string, { separator, names, end }: Header, wanted: ColumnNames): boolean {
  const isOfNames = !names.some((name) => NOT_A_NAME.test(name));
  if (rolesFilled(names, wanted) > 0) return isOfNames || (names.length > 1 && wanted.time !== undefined);
  const below = firstRows(head.slice(end), separator);
  const asWide = below.filter((row) => row.names.length === names.length);
  return isOfNames && names.length > 1 && below.length > 0 && 2 * asWide.length > below.length;
}

/** The first row of a table that has no header: it has a time, and most rows below are as wide and have one there too. */
function firstDataRow(candidates: Header[][]): Header | undefined {
  const readers = DATE_ORDERS.map((order) => new TimeReader(new TimeZone("UTC"), order));
  const isTime = (cell: string): boolean => readers.some((reader) => !Number.isNaN(reader.read(cell.trim())));
  return candidates
    .filter(([first, ...below]) => {
      const width = first?.names.length ?? 0;
      const alike = (at: number) => below.filter(({ names }) => names.length === width && isTime(names[at]));
      return (
        width > 1 && first.names.some((cell, at) => isTime(cell) && 2 * alike(at).length >= below.length)
      );
    })
    .map(([first]) => first)
    .sort((a, b) => b.names.length - a.names.length)[0];
}

function layoutFor({ separator, names: cells }: Header, names: string[]): TextLayout {
  // In `a, "b, c"` the space would hide the quote.
  const skipsSpaces = cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
  const syntax = { kind: "table", separator, names, order: [...names.keys()], skipsSpaces } as const;
  return { format: separator === "\t" ? "TSV" : "CSV", syntax, names };
}

/**
 * The header is the first row that names the most roles, and it is certain if it names two. If none names any, it is the
 * first of the widest, for the error to list. Undefined if the text is no table.
 */
export function csvLayout(
  head: string,
  given: ColumnNames,
): (TextLayout & { isCertain?: boolean }) | undefined {
  // A column's number could be any cell's text.
  const wanted = Object.fromEntries(Object.entries(given).filter(([, name = ""]) => !/^\d{1,3}$/.test(name)));
  const candidates = SEPARATORS.map((separator) => firstRows(head, separator));
  const [best] = candidates
    .flat()
    .map((row) => ({ row, roles: mayBeHeader(row) ? rolesFilled(row.names, wanted) : 0 }))
    .sort(
      (a, b) =>
        b.roles - a.roles ||
        (a.roles < 2 && b.row.names.length - a.row.names.length) ||
        a.row.end - b.row.end,
    );
  const isCertain = best?.roles >= 2;
  const first = isCertain ? undefined : firstDataRow(candidates);
  if (first)
    return {
      ...layoutFor(
        first,
        first.names.map((_, at) => String(at + 1)),
      ),
      firstRow: first.names,
    };
  if (!best || !(isCertain || headsTable(head, best.row, wanted))) return undefined;
  const linesAbove = head.slice(0, best.row.end).split("\n").length - 1;
  return { ...layoutFor(best.row, best.row.names), linesAbove, isCertain };
}
