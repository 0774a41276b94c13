import { writeAscii } from "../ascii.js";
import { type Bulk, encoder, toBytes } from "../bytes.js";
import { formatDouble } from "../numbers/double.js";
import { arrayOf, bulk, integer, type Result, type Shape, Shaped, valuesOf } from "../shape.js";

export type Protocol = 2 | 3;

const code = (character: string): number => character.charCodeAt(0);
/** As a little-endian word. */
const CRLF = code("\r") | (code("\n") << 8);
const ZERO = code("0");
const STATUS = code("+");
const ERROR = code("-");
const INTEGER = code(":");
const DOUBLE = code(",");
const BOOLEAN = code("#");
const BIG_NUMBER = code("(");
const NULL = code("_");
const BULK = code("$");
const VERBATIM = code("=");
const ARRAY = code("*");
const SET = code("~");
const MAP = code("%");
const PUSH = code(">");

/** Up to this length, a loop over characters beats TextEncoder. */
const SHORT_TEXT = 64;
/** A marker, the digits of a 32-bit number, and CRLF. */
const HEADER_BYTES = 13;
const SMALLEST_BUFFER = 256;
const USUAL_BUFFER = 16 * 1024;
const LARGEST_KEPT_BUFFER = 2 ** 20;
const NO_BYTES = new Uint8Array(0);
const NO_VIEW = new DataView(NO_BYTES.buffer);

const oneLine = (text: string): string => text.replace(/[\r\n]/g, " ");

/** A result that is RESP already: any number of frames, as SUBSCRIBE gives. */
export class Frames extends Shaped {
  constructor(readonly bytes: Uint8Array) {
    super(bulk, bytes);
  }
}

/** Thrown inside `replyWithin`, in place of growing the buffer past its limit. */
class Overflow {}

/** Gathers replies or commands as RESP, until `take` hands them over in one piece. */
export class RespWriter {
  private bytes = NO_BYTES;
  private view = NO_VIEW;
  private start = 0;
  private at = 0;
  private mostBytes = Infinity;

  constructor(public protocol: Protocol = 2) {}

  /** The bytes written since the last `take`. */
  get length(): number {
    return this.at - this.start;
  }

  /** What `take` would give, less so many bytes at its start. */
  peek(skipped = 0): Uint8Array {
    return this.bytes.subarray(this.start + skipped, this.at);
  }

  /** Forgets the first bytes of what has been written. */
  drop(count: number): void {
    this.start += count;
  }

  /** What has been written. It is never overwritten, so it may wait in a socket's queue. */
  take(): Uint8Array {
    const taken = this.peek();
    if (this.bytes.length > LARGEST_KEPT_BUFFER) {
      this.bytes = NO_BYTES;
      this.view = NO_VIEW;
      this.at = 0;
    }
    this.start = this.at;
    return taken;
  }

  command(parts: readonly Bulk[]): void {
    this.header(ARRAY, parts.length);
    for (let index = 0; index < parts.length; index++) this.bulk(parts[index]);
  }

  reply(shape: Shape, result: Result): void {
    if (shape.kind === "bulk" && typeof result === "string") this.text(result);
    else if (typeof result !== "object" || ArrayBuffer.isView(result)) this.scalar(shape, result);
    else if (result === null) this.nil(shape);
    else if (Array.isArray(result)) this.aggregate(shape, result);
    else if (result instanceof Frames) this.raw(result.bytes);
    else if (result instanceof Shaped) this.reply(result.shape, result.value);
    else this.error(result.message);
  }

  /** Writes a reply if it has at most `room` bytes, and returns whether it did. No memory is taken for the excess. */
  replyWithin(room: number, shape: Shape, result: Result): boolean {
    const before = this.length;
    // Space is reserved for the longest header, which may be more than is then written.
    this.mostBytes = before + room + HEADER_BYTES;
    try {
      this.reply(shape, result);
      if (this.length <= before + room) return true;
    } catch (thrown) {
      if (!(thrown instanceof Overflow)) throw thrown;
    } finally {
      this.mostBytes = Infinity;
    }
    this.at = this.start + before;
    return false;
  }

  error(message: string): void {
    this.line(ERROR, oneLine(message));
  }

  /** A message that answers no command. Its items are bulk strings unless they are Shaped. */
  push(items: readonly Result[]): void {
    this.header(this.protocol === 3 ? PUSH : ARRAY, items.length);
    for (const item of items) this.reply(bulk, item);
  }

  /** Bytes, or the UTF-8 of text, with no framing. */
  raw(value: string | Uint8Array): void {
    const bytes = typeof value === "string" ? encoder.encode(value) : value;
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.at);
    this.at += bytes.length;
  }

  private scalar(shape: Shape, value: Bulk | bigint): void {
    const { kind } = shape;
    if (kind === "integer" || kind === "counter") {
      if (typeof value === "number" && value >>> 0 === value) this.header(INTEGER, value);
      else this.line(INTEGER, String(typeof value === "number" ? BigInt(value) : value));
    } else if (kind === "status" && typeof value === "string") {
      this.line(STATUS, value === "OK" ? value : oneLine(value));
    } else if (kind === "double" && typeof value !== "object") {
      const text = typeof value === "number" ? formatDouble(value) : String(value);
      if (this.protocol === 3) this.line(DOUBLE, text);
      else this.bulk(text);
    } else if (kind === "verbatim" && this.protocol === 3 && typeof value !== "bigint") {
      const text = toBytes(value);
      this.header(VERBATIM, `${shape.format}:`.length + text.length);
      this.raw(`${shape.format}:`);
      this.raw(text);
      this.asciiLine("");
    } else if (kind === "boolean") {
      if (this.protocol === 3) this.line(BOOLEAN, value === 1 ? "t" : "f");
      else this.scalar(integer, value);
    } else if (kind === "bigNumber" && this.protocol === 3) {
      this.line(BIG_NUMBER, String(value));
    } else {
      this.bulk(typeof value === "bigint" ? String(value) : value);
    }
  }

  private nil(shape: Shape): void {
    if (this.protocol === 3) this.line(NULL, "");
    else this.line("of" in shape || "first" in shape || "items" in shape ? ARRAY : BULK, "-1");
  }

  private aggregate(shape: Shape, items: readonly Result[]): void {
    const isResp3 = this.protocol === 3;
    const { length } = items;
    if (shape.kind === "map" && shape.dropsNames && !isResp3) {
      this.aggregate(arrayOf(shape.second), valuesOf(items));
    } else if (shape.kind === "map" || shape.kind === "pairs") {
      const nests = isResp3 ? shape.kind === "pairs" : shape.nests;
      this.header(isResp3 && shape.kind === "map" ? MAP : ARRAY, isResp3 || nests ? length / 2 : length);
      for (let index = 0; index < length; index += 2) {
        if (nests) this.header(ARRAY, 2);
        this.reply(shape.first, items[index]);
        this.reply(shape.second, items[index + 1]);
      }
    } else if (shape.kind === "tuple") {
      this.header(ARRAY, length);
      for (let index = 0; index < length; index++) this.reply(shape.items[index], items[index]);
    } else {
      this.header(isResp3 && shape.kind === "set" ? SET : ARRAY, length);
      const each = "of" in shape ? shape.of : shape;
      for (let index = 0; index < length; index++) this.reply(each, items[index]);
    }
  }

  private bulk(value: Bulk): void {
    if (typeof value === "object") this.blob(BULK, value);
    else this.text(typeof value === "number" ? String(value) : value);
  }

  private text(text: string): void {
    if (text.length <= SHORT_TEXT) {
      const before = this.length;
      this.header(BULK, text.length);
      if (this.asciiLine(text)) return;
      this.at = this.start + before;
    }
    this.blob(BULK, encoder.encode(text));
  }

  private blob(marker: number, bytes: Uint8Array): void {
    this.reserve(HEADER_BYTES + bytes.length + 2);
    this.header(marker, bytes.length);
    this.raw(bytes);
    this.asciiLine("");
  }

  private line(marker: number, text: string): void {
    this.reserve(1);
    this.bytes[this.at++] = marker;
    if (!this.asciiLine(text)) this.raw(`${text}\r\n`);
  }

  /** Writes the text and CRLF, or nothing if the text is not ASCII. */
  private asciiLine(text: string): boolean {
    const { length } = text;
    this.reserve(length + 2);
    const { view, at } = this;
    if (!writeAscii(view, at, text)) return false;
    view.setUint16(at + length, CRLF, true);
    this.at = at + length + 2;
    return true;
  }

  private header(marker: number, count: number): void {
    this.reserve(HEADER_BYTES);
    const { bytes, view, at } = this;
    if (count < 10) {
      view.setInt32(at, marker | ((ZERO + count) << 8) | (CRLF << 16), true);
      this.at = at + 4;
      return;
    }
    let digits = 2;
    for (let bound = 100; bound <= count; bound *= 10) digits++;
    bytes[at] = marker;
    for (let place = digits, rest = count; place > 0; place--, rest = (rest / 10) >>> 0) {
      bytes[at + place] = ZERO + (rest % 10);
    }
    view.setUint16(at + digits + 1, CRLF, true);
    this.at = at + digits + 3;
  }

  private reserve(more: number): void {
    if (this.at + more > this.bytes.length) this.grow(more);
  }

  private grow(more: number): void {
    const { length, mostBytes } = this;
    if (length + more > mostBytes) throw new Overflow();
    const usual = Math.max(SMALLEST_BUFFER, Math.min(2 * this.bytes.length, USUAL_BUFFER));
    const grown = new Uint8Array(Math.max(usual, 2 * length + more));
    grown.set(this.bytes.subarray(this.start, this.at));
    this.bytes = grown;
    this.view = new DataView(grown.buffer);
    this.start = 0;
    this.at = length;
  }
}
