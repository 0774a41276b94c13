// What folders mean to a report, on a disk or dropped on a page.
import { ReportError } from "../errors.js";
import type { Report } from "../types.js";

/** As for Spark, names that start with a dot or an underscore are not data: `_SUCCESS`, `_temporary`, checksums. */
const isHidden = (name: string): boolean => /^[._]/.test(name) && !/^_[^=]*=/.test(name);

/** Tables whose files may hold rows that were deleted or replaced, by a name in one of their folders. */
const TABLES_WITH_HISTORY: [kind: string, mark: RegExp][] = [
  ["a Delta", /^_delta_log$/],
  ["a Hudi", /^\.hoodie(_partition_metadata.*)?$/],
  ["an Iceberg", /^(v?\d+.*\.metadata\.json(\.gz)?|version-hint\.text)$/],
];

/** Of the names in a folder, those to read, in order. */
export function dataIn(folder: string, names: string[]): string[] {
  const [kind] = TABLES_WITH_HISTORY.find(([, mark]) => names.some((name) => mark.test(name))) ?? [];
  if (kind) {
    throw new ReportError(
      `${folder}: this is ${kind} table, whose files may hold deleted rows or old versions of rows: export it as Parquet`,
    );
  }
  return names.filter((name) => !isHidden(name)).sort();
}

export const lastPart = (path: string): string => path.split(/[\\/]/).findLast((part) => part !== "") ?? path;

/** A page is passed on, and its maker's folders are nobody else's business. */
export const withoutFolders = <T extends Pick<Report, "sources" | "strays" | "unreadFiles">>(full: T): T => ({
  ...full,
  sources: full.sources.map((each) => ({
    ...each,
    name: lastPart(each.name),
    folder: each.folder && lastPart(each.folder),
  })),
  unreadFiles: full.unreadFiles?.map((each) => ({
    ...each,
    name: lastPart(each.name),
    sameAs: each.sameAs && lastPart(each.sameAs),
  })),
  strays: full.strays && {
    ...full.strays,
    first: full.strays.first.map((row) => ({ ...row, source: lastPart(row.source) })),
  },
});
