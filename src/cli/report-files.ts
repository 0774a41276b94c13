// The sources that a command line names.
import { accessSync, constants, createReadStream, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { ReportError } from "../report/errors.js";
import { dataIn } from "../report/input/folders.js";
import { fileSource, textOf, type Unpacker } from "../report/input/sources.js";
import type { Source } from "../report/types.js";
import { fileAt, reasonOf } from "./disk-file.js";

/** zlib unpacks this much on a thread of its own, before it needs the main one again. */
const UNPACKED_AT_ONCE = 2 ** 21;

export function checkAccess(path: string, mode: number, label: string): void {
  try {
    accessSync(path, mode);
  } catch (cause) {
    throw new ReportError(`${label}: ${reasonOf(cause)}`, { cause });
  }
}

// A failure reaches whoever reads the last stream.
const gunzip: Unpacker = (packed) =>
  pipeline(
    Readable.from(packed, { objectMode: false }),
    createGunzip({ chunkSize: UNPACKED_AT_ONCE }),
    () => {},
  );

/** A pipe can be read only once, and only from its start. */
function pipeSource(name: string, open: () => Readable, encoding?: string): Source {
  async function* chunks(): AsyncGenerator<Uint8Array> {
    try {
      yield* open();
    } catch (cause) {
      throw new ReportError(reasonOf(cause), { cause });
    }
  }
  return { name, open: () => textOf(name, chunks(), gunzip, encoding) };
}

/** Checks the file now, so that a mistyped last name does not wait for the files before it. */
function sourceAt(name: string, encoding?: string): Source {
  checkAccess(name, constants.R_OK, name);
  return statSync(name).isFile()
    ? fileSource(name, fileAt(name), gunzip, encoding)
    : pipeSource(name, () => createReadStream(name), encoding);
}

/** `seen` has the real paths so far, so that a link counts no file twice and leads in no circle. */
function filesAt(path: string, seen: Set<string>): string[] {
  checkAccess(path, constants.R_OK, path);
  const [real, stats] = [realpathSync(path), statSync(path)];
  if (seen.has(real)) return [];
  seen.add(real);
  if (!stats.isDirectory()) return stats.isFile() ? [path] : [];
  return dataIn(path, readdirSync(path)).flatMap((name) => filesAt(join(path, name), seen));
}

/** A file, standard input for "-", or every file in and below a folder. */
export function sourcesAt(path: string, encoding?: string): Source[] {
  if (path === "-") return [pipeSource("standard input", () => process.stdin, encoding)];
  checkAccess(path, constants.R_OK, path);
  if (!statSync(path).isDirectory()) return [sourceAt(path, encoding)];
  const files = filesAt(path, new Set());
  if (files.length === 0) throw new ReportError(`${path}: this folder has no files`);
  const folder = /^\.*$/.test(basename(path)) ? resolve(path) : path;
  return files.map((name) => ({ ...sourceAt(name, encoding), folder }));
}
