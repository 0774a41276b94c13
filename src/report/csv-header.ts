// Finds a table's separator and its header, which may lie below a title or an export's details.
import Papa from "papaparse";
import { rolesFilled } from "./columns.js";
import type { ColumnNames } from "./types.js";

const SEPARATORS = [",", "\t", ";", "|"];
const ROWS_SEARCHED = 50;

export interface Header {
  separator: string;
  names: string[];
  /** Where the data starts in the head. */
  end: number;
}

export const isBlank = (cells: string[]): boolean => cells.every((cell) => cell.trim() === "");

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

/** The first row that names the most roles. If none names any, the first of the widest, for the error to list. */
export function findHeader(head: string, wanted: ColumnNames): Header | undefined {
  const ranked = SEPARATORS.flatMap((separator) => firstRows(head, separator))
    .map((row) => ({ row, roles: row.names.length > 1 ? rolesFilled(row.names, wanted) : 0 }))
    .sort(
      (a, b) =>
        b.roles - a.roles ||
        (a.roles < 2 && b.row.names.length - a.row.names.length) ||
        a.row.end - b.row.end,
    );
  return ranked[0]?.row;
}
