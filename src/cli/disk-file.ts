// A file on a disk, read at any place by any thread.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { ReportError } from "../report/errors.js";
import type { SourceFile } from "../report/types.js";

const LONGEST_READ = 2 ** 30;

export function reasonOf(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** What is appended to it later is not read. */
export function fileAt(path: string): SourceFile {
  async function read(target: Uint8Array, position: number): Promise<void> {
    let file: number | undefined;
    try {
      file = openSync(path, "r");
      for (let done = 0, count = 0; done < target.length; done += count) {
        count = readSync(file, target, done, Math.min(target.length - done, LONGEST_READ), position + done);
        if (count === 0) throw new Error("it was cut short while it was read");
      }
    } catch (cause) {
      throw new ReportError(reasonOf(cause), { cause });
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
  return { path, byteLength: statSync(path).size, read };
}
