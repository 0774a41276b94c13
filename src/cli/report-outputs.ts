// The files that a report writes. Their places are checked before the work, and no input is overwritten.
import { constants, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ReportError } from "../report/errors.js";
import type { Source } from "../report/types.js";
import { reasonOf } from "./disk-file.js";
import { checkAccess } from "./report-files.js";

/** `--html a.csv b.csv`, with the page's name forgotten, must not destroy a.csv. */
export function checkPagePath(path: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new ReportError(`--html ${path}: this is a folder`);
  if (existing?.isFile() && existing.size > 0 && !/\.html?$/i.test(path)) {
    throw new ReportError(`--html ${path}: only a file whose name ends in .html is overwritten`);
  }
  checkAccess(existsSync(path) ? path : dirname(path), constants.W_OK, `--html ${path}`);
}

export function checkSheetsPath(folder: string): void {
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  if (!statSync(existing).isDirectory())
    throw new ReportError(`--csv ${folder}: this is a file, not a folder`);
  checkAccess(existing, constants.W_OK, `--csv ${folder}`);
}

function identityOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
  return stats && `${stats.dev} ${stats.ino}`;
}

/** `optional` has how each table starts that only some reports have. One that an earlier run left is removed. */
export function writeSheets(
  folder: string,
  sheets: Map<string, string>,
  optional: Map<string, string>,
  inputs: Source[],
): void {
  const read = new Set(inputs.flatMap(({ name }) => identityOf(name) ?? []));
  const clash = [...sheets.keys()].find((name) => read.has(identityOf(join(folder, name)) ?? ""));
  if (clash)
    throw new ReportError(`--csv ${folder}: ${clash} there is one of the inputs; choose another folder`);
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of sheets) writeFileSync(join(folder, name), text);
    for (const [name, start] of optional) {
      const path = join(folder, name);
      const isStale = !sheets.has(name) && statSync(path, { throwIfNoEntry: false })?.isFile();
      // A file of that name with other columns is the user's own.
      if (isStale && !read.has(identityOf(path) ?? "") && readFileSync(path, "utf8").startsWith(start))
        rmSync(path);
    }
  } catch (cause) {
    throw new ReportError(`--csv ${folder}: ${reasonOf(cause)}`, { cause });
  }
}
