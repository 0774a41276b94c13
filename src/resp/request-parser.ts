import { readAscii } from "../ascii.js";
import { type Bulk, toBinaryString } from "../bytes.js";
import { MAX_ARGUMENTS, MAX_STRING_BYTES } from "../limits.js";
import { parseInt64 } from "../numbers/int64.js";
import { splitInline } from "./inline.js";
import { ProtocolError } from "./protocol-error.js";
import { Cursor, readShortCommand, viewOfPart } from "./short-commands.js";

const LF = 10;
const CR = 13;
const DOLLAR = 36;
const STAR = 42;
const ZERO = 48;

const MAX_LINE_BYTES = 64 * 1024;
const MAX_UNAUTHENTICATED_ARGUMENTS = 10;
const MAX_UNAUTHENTICATED_BULK_BYTES = 16 * 1024;
const MOST_QUICK_DIGITS = 9;
/** A longer list of arguments grows only as they arrive. */
const MOST_PRESIZED = 16;
const INCOMPLETE = Number.NEGATIVE_INFINITY;
const NO_BYTES = new Uint8Array(0);
const NO_VIEW = new DataView(NO_BYTES.buffer);

/**
 * Reads commands from a stream of bytes that may be cut anywhere: `push` each chunk, then call `next` until it
 * gives undefined. Long or non-ASCII arguments are views, so a chunk must not be changed once it is pushed.
 */
export class RequestParser {
  maxBulkBytes = MAX_STRING_BYTES;
  /** While false, only small commands are accepted. */
  isAuthenticated = true;
  /** Redis does not look at the line ends inside a command. A reader of stored commands should. */
  checksLineEnds = false;
  /** While false, a blank line or an empty array comes as no parts, so a flood of them cannot hold `next`. */
  skipsBlanks = true;
  /** Whether the last command was a line of words. A log's `#` annotation comes as one. */
  wasInline = false;
  /** Where in the stream the last whole command ended. Blank lines and empty arrays after it count too. */
  offset = 0;

  private bytes: Uint8Array = NO_BYTES;
  private view: DataView = NO_VIEW;
  private at = 0;
  private end = 0;
  /** The place in the stream of `bytes[0]`. */
  private base = 0;
  /** How far past `at` an unfinished line has been searched. */
  private searched = 0;
  /** The unfinished command. */
  private parts: Bulk[] | undefined = undefined;
  private filled = 0;
  private count = 0;
  private bulkLength = INCOMPLETE;

  /** The bytes pushed since `offset`. At the end of a file, any at all are a torn command. */
  get pendingBytes(): number {
    return this.base + this.end - this.offset;
  }

  /** How many arguments of an unfinished command are held. */
  get pendingArguments(): number {
    return this.filled;
  }

  push(chunk: Uint8Array): void {
    const left = this.end - this.at;
    if (left === 0) {
      this.moveTo(chunk, chunk.length);
      return;
    }
    if (this.end + chunk.length > this.bytes.length) {
      // Always a new buffer, since arguments that were given out may be views of the old one.
      const grown = new Uint8Array(2 * left + chunk.length);
      grown.set(this.bytes.subarray(this.at, this.end));
      this.moveTo(grown, left);
    }
    this.bytes.set(chunk, this.end);
    this.end += chunk.length;
  }

  /** The next command, name first, or undefined until more arrives. Throws a ProtocolError. */
  next(): Bulk[] | undefined {
    const cursor = this.lookAhead();
    const short = cursor && readShortCommand(cursor);
    if (short) {
      this.skip(cursor.at - this.at);
      return short;
    }
    while (this.at < this.end) {
      const isInline = this.parts === undefined && this.bytes[this.at] !== STAR;
      const parts = isInline ? this.readInline() : this.readArray();
      if (parts === undefined) return undefined;
      this.offset = this.base + this.at;
      this.wasInline = isInline;
      if (parts.length > 0 || !this.skipsBlanks) return parts;
    }
    this.moveTo(NO_BYTES, 0);
    return undefined;
  }

  /** For a reader of short commands, which `skip`s each as it is used. Undefined unless a command may start here. */
  lookAhead(): Cursor | undefined {
    return this.parts === undefined && this.at < this.end
      ? new Cursor(this.view, this.at, this.end)
      : undefined;
  }

  /** Passes over the next command, which has this many bytes. */
  skip(length: number): void {
    this.at += length;
    this.offset = this.base + this.at;
    this.searched = 0;
    this.wasInline = false;
  }

  /** Between commands, gives up the bytes that follow, for a reader of something else. */
  takeRest(): Uint8Array {
    const rest = this.bytes.subarray(this.at, this.end);
    this.moveTo(NO_BYTES, 0);
    return rest;
  }

  private moveTo(bytes: Uint8Array, end: number): void {
    this.base += this.at;
    this.bytes = bytes;
    this.view = bytes === NO_BYTES ? NO_VIEW : new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = 0;
    this.end = end;
  }

  private readInline(): Bulk[] | undefined {
    const lineEnd = this.find(LF, "too big inline request");
    if (lineEnd < 0) return undefined;
    const line = this.bytes.subarray(this.at, lineEnd);
    this.at = lineEnd + 1;
    return splitInline(line);
  }

  private readArray(): Bulk[] | undefined {
    const parts = this.parts ?? this.startArray();
    if (parts === undefined) return undefined;
    const { view, end, count } = this;
    while (this.filled < count) {
      const length = this.bulkLength === INCOMPLETE ? this.readBulkLength() : this.bulkLength;
      if (length === INCOMPLETE || this.at + length + 2 > end) {
        this.bulkLength = length;
        this.parts = parts;
        return undefined;
      }
      this.bulkLength = INCOMPLETE;
      parts[this.filled++] = readAscii(view, this.at, length) ?? viewOfPart(view, this.at, length);
      this.endLine(this.at + length);
    }
    this.parts = undefined;
    this.filled = 0;
    return parts;
  }

  private startArray(): Bulk[] | undefined {
    const count = this.readLength("too big mbulk count string");
    if (count === INCOMPLETE) return undefined;
    if (!(count <= MAX_ARGUMENTS)) throw new ProtocolError("invalid multibulk length");
    if (count > MAX_UNAUTHENTICATED_ARGUMENTS && !this.isAuthenticated) {
      throw new ProtocolError("unauthenticated multibulk length");
    }
    this.count = count;
    return count > 0 && count <= MOST_PRESIZED ? new Array<Bulk>(count) : [];
  }

  private readBulkLength(): number {
    if (this.at === this.end) return INCOMPLETE;
    const marker = this.bytes[this.at];
    if (marker !== DOLLAR) throw new ProtocolError(`expected '$', got '${String.fromCharCode(marker)}'`);
    const length = this.readLength("too big bulk count string");
    if (length === INCOMPLETE) return length;
    if (!(length >= 0 && length <= this.maxBulkBytes)) throw new ProtocolError("invalid bulk length");
    if (length > MAX_UNAUTHENTICATED_BULK_BYTES && !this.isAuthenticated) {
      throw new ProtocolError("unauthenticated bulk length");
    }
    return length;
  }

  /** The number on the line after a marker byte, or NaN if that is no integer. */
  private readLength(tooLong: string): number {
    const { bytes, end } = this;
    const first = this.at + 1;
    const last = Math.min(end - 2, first + MOST_QUICK_DIGITS);
    let value = 0;
    for (let at = first; at <= last; at++) {
      const digit = bytes[at] - ZERO;
      if (digit === CR - ZERO && at > first) {
        this.searched = 0;
        this.endLine(at);
        return value;
      }
      if (digit < 0 || digit > 9 || (value === 0 && at > first)) break;
      value = value * 10 + digit;
    }
    const lineEnd = this.find(CR, tooLong);
    if (lineEnd < 0 || lineEnd + 2 > end) return INCOMPLETE;
    this.endLine(lineEnd);
    return Number(parseInt64(toBinaryString(bytes.subarray(first, lineEnd))));
  }

  private endLine(lineEnd: number): void {
    if (this.checksLineEnds && (this.bytes[lineEnd] !== CR || this.bytes[lineEnd + 1] !== LF)) {
      throw new ProtocolError("expected CRLF");
    }
    this.at = lineEnd + 2;
  }

  /** The index of the byte that ends the line at `at`, or -1. */
  private find(byte: number, tooLong: string): number {
    const line = this.bytes.subarray(this.at, Math.min(this.end, this.at + MAX_LINE_BYTES + 1));
    const index = line.indexOf(byte, this.searched);
    if (index < 0 && line.length > MAX_LINE_BYTES) throw new ProtocolError(tooLong);
    this.searched = index < 0 ? line.length : 0;
    return index < 0 ? -1 : this.at + index;
  }
}
