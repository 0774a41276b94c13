import { writeAscii } from "../ascii.js";
import { type Bulk, encoder } from "../bytes.js";

export type Protocol = 2 | 3;

const code = (character: string): number => character.charCodeAt(0);
/** As a little-endian word. */
const CRLF = code("\r") | (code("\n") << 8);
const ZERO = code("0");
export const BULK = code("$");
export const ARRAY = code("*");

/** Up to this length, a loop over characters beats TextEncoder. */
const SHORT_TEXT = 64;
/** A marker, the digits of a 32-bit number, and CRLF. */
const HEADER_BYTES = 13;
const SMALLEST_BUFFER = 256;
const USUAL_BUFFER = 16 * 1024;
const LARGEST_KEPT_BUFFER = 2 ** 20;
const NO_BYTES = new Uint8Array(0);
const NO_VIEW = new DataView(NO_BYTES.buffer);

/** Thrown inside `within`, in place of growing the buffer past its limit. */
class Overflow {}

/** Gathers replies or commands as RESP, until `take` hands them over in one piece. */
export class RespWriter {
  private bytes = NO_BYTES;
  /** What has been written lies in this from `start` on. Others only read the two. */
  view = NO_VIEW;
  start = 0;
  private at = 0;
  private mostBytes = Infinity;

  constructor(public protocol: Protocol = 2) {}

  /** The bytes written since the last `take`. */
  get length(): number {
    return this.at - this.start;
  }

  /** What `take` would give. */
  peek(): Uint8Array {
    return this.bytes.subarray(this.start, this.at);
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

  /** Keeps what `write` writes if it has at most `room` bytes, and returns whether it did. No memory is taken for the excess. */
  within(room: number, write: () => void): boolean {
    const before = this.length;
    // Space is reserved for the longest header, which may be more than is then written.
    this.mostBytes = before + room + HEADER_BYTES;
    try {
      write();
      if (this.length <= before + room) return true;
    } catch (thrown) {
      if (!(thrown instanceof Overflow)) throw thrown;
    } finally {
      this.mostBytes = Infinity;
    }
    this.at = this.start + before;
    return false;
  }

  /** Bytes, or the UTF-8 of text, with no framing. */
  raw(value: string | Uint8Array): void {
    const bytes = typeof value === "string" ? encoder.encode(value) : value;
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.at);
    this.at += bytes.length;
  }

  bulk(value: Bulk): void {
    if (typeof value === "object") this.blob(BULK, value);
    else this.text(typeof value === "number" ? String(value) : value);
  }

  text(text: string): void {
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

  line(marker: number, text: string): void {
    this.reserve(1);
    this.bytes[this.at++] = marker;
    if (!this.asciiLine(text)) this.raw(`${text}\r\n`);
  }

  /** Writes the text and CRLF, or nothing if the text is not ASCII. */
  asciiLine(text: string): boolean {
    const { length } = text;
    this.reserve(length + 2);
    const { view, at } = this;
    if (!writeAscii(view, at, text)) return false;
    view.setUint16(at + length, CRLF, true);
    this.at = at + length + 2;
    return true;
  }

  header(marker: number, count: number): void {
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
