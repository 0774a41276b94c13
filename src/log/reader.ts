import { type Bulk, toText } from "../bytes.js";
import { ProtocolError } from "../resp/protocol-error.js";
import { RequestParser } from "../resp/request-parser.js";
import { CHECKSUM_BYTES, type Crc32, parseChecksum, RunningSum } from "./checksum.js";
import { parseGroupLine } from "./framing.js";

export interface StoredLog {
  /** Where its commands start. A snapshot may come before. */
  readonly start: number;
  /** The sum that it goes on from. */
  readonly firstSum: number;
  readonly crc32: Crc32;
  /** Its bytes from an offset on. */
  chunks(from: number): IterableIterator<Uint8Array>;
  /** For a medium that can store a part of a write. */
  readonly tears?: Tears;
}

/** Tells what a crash has left from damage. */
export interface Tears {
  /** Whether a power cut can have kept some of a range from the disk. With no `to`, the range is one sector. */
  hasLostSector(tag: string | undefined, from: number, to?: number): boolean;
  /** Whether a whole checksum line with this tag lies after an offset, however the bytes around it parse. */
  holdsChecksum(tag: string, from: number): boolean;
}

/** Where the whole writes of a log end. */
export interface LogEnd {
  readonly size: number;
  /** The CRC-32 of those bytes. */
  readonly sum: number;
  /** Undefined if the log has no checksums. */
  readonly tag: string | undefined;
}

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

interface Logged {
  readonly command: Bulk[];
  readonly offset: number;
}

const isNamed = ([name]: readonly Bulk[], word: string): boolean =>
  typeof name === "string" && name.length === word.length && name.toUpperCase() === word;

/** Whatever lies past the end that it gives is a torn tail. */
export function readLog(log: StoredLog, apply: Apply): LogEnd {
  const { start, tears } = log;
  const newSum = (): RunningSum => new RunningSum(log.chunks(0), log.crc32, log.firstSum);
  const parser = new RequestParser();
  parser.checksLineEnds = true;
  const running = newSum();
  let tag: string | undefined;
  /** The ends of the last checksum, of the last whole command or transaction, and of the last thing parsed. */
  let checked = start;
  let whole = start;
  let parsed = start;
  let transaction: Logged[] | undefined;
  /** A group that may have lost a sector from inside a value. Its commands wait for its checksum. */
  let held: { start: number; end: number; commands: Logged[] } | undefined;
  let hasChecksumFailed = false;

  const damage = (reason: string): LogDamage => new LogDamage(tag === undefined ? whole : checked, reason);

  function accept(logged: Logged): void {
    if (held) held.commands.push(logged);
    else apply(logged.command, logged.offset);
  }

  function release(): void {
    for (const { command, offset } of held?.commands ?? []) apply(command, offset);
    held = undefined;
  }

  /** Where the log ends, if a power cut explains why the reading stopped. */
  function endAtLostSector(): LogEnd | undefined {
    // The running sum has gone past the end if a checksum failed.
    const endAt = (end: number): LogEnd => ({ size: end, sum: newSum().upTo(end), tag });
    if (held && tears?.hasLostSector(tag, held.start, held.end)) return endAt(held.start);
    if (hasChecksumFailed || !tears?.hasLostSector(tag, whole)) return undefined;
    release();
    return endAt(whole);
  }

  function readAnnotation(text: string, end: number): void {
    if (!text.startsWith("#") || text.includes("\0")) throw damage(`there is no command at offset ${parsed}`);
    const group = parseGroupLine(text);
    if (group && !transaction) {
      release();
      held = { start: parsed, end: end + group.length + CHECKSUM_BYTES, commands: [] };
    }
    const checksum = parseChecksum(text);
    if (!checksum) return;
    tag = checksum.tag;
    if (checksum.sum !== running.upTo(end - CHECKSUM_BYTES)) {
      // A longer line has lost its own end, which says nothing of the writes before it.
      hasChecksumFailed = end - parsed <= CHECKSUM_BYTES;
      throw damage(`the writes from there to offset ${end} do not match their checksum`);
    }
    checked = end;
    release();
  }

  function readCommand(command: Bulk[]): void {
    if (isNamed(command, "MULTI")) {
      if (transaction) throw damage(`the MULTI at offset ${parsed} is inside another`);
      transaction = [];
    } else if (!transaction) {
      accept({ command, offset: parsed });
    } else if (isNamed(command, "EXEC")) {
      for (const queued of transaction) accept(queued);
      transaction = undefined;
    } else {
      transaction.push({ command, offset: parsed });
    }
  }

  try {
    for (const chunk of log.chunks(start)) {
      parser.push(chunk);
      for (let parts = parser.next(); parts; parts = parser.next()) {
        const end = start + parser.offset;
        // A group that was cut short has no checksum, and Redis may have gone on from there.
        if (held && parsed >= held.end) release();
        if (parser.wasInline) readAnnotation(toText(parts[0]), end);
        else readCommand(parts);
        parsed = end;
        if (!transaction) whole = end;
      }
    }
  } catch (thrown) {
    const fault =
      thrown instanceof ProtocolError ? damage(`the command at offset ${parsed} is malformed`) : thrown;
    const end = fault instanceof LogDamage && endAtLostSector();
    if (end) return end;
    throw fault;
  }
  const end = endAtLostSector();
  if (end) return end;
  // A damaged length can swallow the rest of the log, which then looks like one unfinished command.
  if (tag !== undefined && tears?.holdsChecksum(tag, checked)) {
    throw damage("the writes that begin there run over their checksum");
  }
  release();
  return { size: whole, sum: running.upTo(whole), tag };
}
