import { fstatSync } from "node:fs";
import { type Bulk, toText } from "../../bytes.js";
import { ProtocolError } from "../../resp/protocol-error.js";
import { RequestParser } from "../../resp/request-parser.js";
import { CHECKSUM_BYTES, holdsChecksum, parseChecksum, RunningSum } from "./checksum.js";
import { chunksOf, readRange } from "./files.js";
import type { LogEnd } from "./log-writer.js";

const PAGE_BYTES = 4096;

/** A fault in a log. Everything before `offset` is whole, and passes its checksums if it has any. */
export class LogDamage extends Error {
  constructor(
    readonly offset: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** Gets a command, name first, and where it begins. A transaction's commands come once it is known to be whole. */
export type Apply = (command: readonly Bulk[], offset: number) => void;

const isNamed = ([name]: readonly Bulk[], word: string): boolean =>
  typeof name === "string" && name.length === word.length && name.toUpperCase() === word;

/** A power cut can leave a file longer than what reached it, and the rest reads as zeros. */
function endOfContent(file: number, start: number): number {
  for (let end = fstatSync(file).size; end > start; end -= PAGE_BYTES) {
    const from = Math.max(start, end - PAGE_BYTES);
    const last = readRange(file, from, end).findLastIndex((byte) => byte !== 0);
    if (last >= 0) return from + last + 1;
  }
  return start;
}

/** Reads the commands of a file from `start` on. Whatever lies past the end that it gives is a torn tail. */
export function readLog(file: number, start: number, apply: Apply): LogEnd {
  const size = endOfContent(file, start);
  const parser = new RequestParser();
  parser.checksLineEnds = true;
  const running = new RunningSum(file, size);
  let tag: string | undefined;
  /** The ends of the last checksum, of the last whole command or transaction, and of the last thing parsed. */
  let checked = start;
  let whole = start;
  let parsed = start;
  let transaction: { command: Bulk[]; offset: number }[] | undefined;

  const damage = (reason: string): LogDamage => new LogDamage(tag === undefined ? whole : checked, reason);

  function readAnnotation(text: string, end: number): void {
    if (!text.startsWith("#")) throw damage(`there is no command at offset ${parsed}`);
    const checksum = parseChecksum(text);
    if (!checksum) return;
    tag = checksum.tag;
    if (checksum.sum !== running.upTo(end - CHECKSUM_BYTES)) {
      throw damage(`the writes from there to offset ${end} do not match their checksum`);
    }
    checked = end;
  }

  function readCommand(command: Bulk[]): void {
    if (isNamed(command, "MULTI")) {
      if (transaction) throw damage(`the MULTI at offset ${parsed} is inside another`);
      transaction = [];
    } else if (!transaction) {
      apply(command, parsed);
    } else if (isNamed(command, "EXEC")) {
      for (const queued of transaction) apply(queued.command, queued.offset);
      transaction = undefined;
    } else {
      transaction.push({ command, offset: parsed });
    }
  }

  try {
    for (const chunk of chunksOf(file, start, size)) {
      parser.push(chunk);
      for (let parts = parser.next(); parts; parts = parser.next()) {
        const end = start + parser.offset;
        if (parser.wasInline) readAnnotation(toText(parts[0]), end);
        else readCommand(parts);
        parsed = end;
        if (!transaction) whole = end;
      }
    }
  } catch (thrown) {
    throw thrown instanceof ProtocolError ? damage(`the command at offset ${parsed} is malformed`) : thrown;
  }
  // A damaged length can swallow the rest of the file, which then looks like one unfinished command.
  if (tag !== undefined && holdsChecksum(file, checked, size, tag)) {
    throw damage("the writes that begin there run over their checksum");
  }
  return { size: whole, sum: running.upTo(whole), tag };
}
