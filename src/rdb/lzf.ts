// Marc Lehmann's LZF, the one compression that RDB allows.
//
//   000nnnnn, bytes                n + 1 bytes as they are
//   nnnddddd dddddddd              n + 2 bytes copied from d + 1 bytes back, for n from 1 to 6
//   111ddddd nnnnnnnn dddddddd     n + 9 bytes copied from d + 1 bytes back

import { MAX_STRING_BYTES } from "../limits.js";
import { Malformed } from "./format.js";
import type { Writer } from "./writer.js";

const LONGEST_LITERAL = 32;
const SHORTEST_COPY = 3;
const LONG_COPY = 7;
const LONGEST_COPY = 264;
const FARTHEST = 8192;
const PIECE_BYTES = 8 * FARTHEST;
/** Up to this length, a loop beats a call. */
const SHORT_COPY = 32;

/** What the tokens expand to, or -1 if one reaches outside the input or the output. */
function expandedLength(tokens: Uint8Array): number {
  let length = 0;
  let at = 0;
  while (at < tokens.length) {
    const control = tokens[at++];
    if (control < LONGEST_LITERAL) {
      at += control + 1;
      length += control + 1;
      continue;
    }
    const count = (control >> 5) + 2 + (control >> 5 === LONG_COPY ? tokens[at++] : 0);
    if ((((control & 31) << 8) | tokens[at++]) >= length) return -1;
    length += count;
  }
  return at === tokens.length ? length : -1;
}

/** A copy may overlap its source, and then repeats it. */
function copyBack(bytes: Uint8Array, at: number, distance: number, count: number): void {
  const from = at - distance;
  if (count <= SHORT_COPY) {
    for (let index = 0; index < count; index++) bytes[at + index] = bytes[from + index];
  } else if (distance === 1) {
    bytes.fill(bytes[from], at, at + count);
  } else {
    for (let done = 0; done < count; done += distance + done) {
      bytes.copyWithin(at + done, from, from + Math.min(count - done, distance + done));
    }
  }
}

/** A compressed string. It is checked first, so that nothing is allocated for a length that is only claimed. */
export class Compressed {
  private next = 0;

  constructor(
    private readonly tokens: Uint8Array,
    readonly length: number,
  ) {
    if (length > MAX_STRING_BYTES) throw new Malformed("a string is longer than 512 MiB");
    if (expandedLength(tokens) !== length) throw new Malformed("a compressed string is not valid");
  }

  expand(): Uint8Array {
    const bytes = new Uint8Array(this.length);
    this.next = 0;
    this.fill(bytes, 0, this.length);
    return bytes;
  }

  /** Expands through a small window. The bytes are good only during the call. */
  forEachPiece(visit: (offset: number, bytes: Uint8Array) => void): void {
    const window = new Uint8Array(FARTHEST + PIECE_BYTES + LONGEST_COPY);
    let filled = FARTHEST;
    this.next = 0;
    for (let offset = 0; offset < this.length; offset += PIECE_BYTES) {
      const end = FARTHEST + Math.min(PIECE_BYTES, this.length - offset);
      filled = this.fill(window, filled, end);
      visit(offset, window.subarray(FARTHEST, end));
      window.copyWithin(0, PIECE_BYTES);
      filled -= PIECE_BYTES;
    }
  }

  /** Expands whole tokens until `end` is reached, and gives where it stopped. */
  private fill(bytes: Uint8Array, start: number, end: number): number {
    const { tokens } = this;
    let { next } = this;
    let at = start;
    while (at < end) {
      const control = tokens[next++];
      if (control < LONGEST_LITERAL) {
        for (let left = control; left >= 0; left--) bytes[at++] = tokens[next++];
        continue;
      }
      const count = (control >> 5) + 2 + (control >> 5 === LONG_COPY ? tokens[next++] : 0);
      copyBack(bytes, at, (((control & 31) << 8) | tokens[next++]) + 1, count);
      at += count;
    }
    this.next = next;
    return at;
  }
}

/** Writes LZF that shortens only runs of zeros: all that a bitmap needs, with no search for matches. */
export class ZeroRunCompressor {
  private readonly literal = new Uint8Array(LONGEST_LITERAL);
  private literalLength = 0;
  /** The bytes before this offset are written, or wait in `literal`. */
  private done = 0;

  constructor(private readonly writer: Writer) {}

  /** Pieces come in order, and what lies between them is zeros. */
  add(offset: number, bytes: Uint8Array): void {
    for (let index = 0; index < bytes.length; index++) {
      if (bytes[index] === 0) continue;
      this.addZerosUpTo(offset + index);
      this.addByte(bytes[index]);
    }
  }

  end(length: number): void {
    this.addZerosUpTo(length);
    this.endLiteral();
  }

  private addZerosUpTo(offset: number): void {
    const { writer } = this;
    if (offset - this.done > SHORTEST_COPY + 1) {
      this.addByte(0);
      this.endLiteral();
      while (offset - this.done >= SHORTEST_COPY) {
        const count = Math.min(offset - this.done, LONGEST_COPY);
        writer.byte(Math.min(count - 2, LONG_COPY) << 5);
        if (count - 2 >= LONG_COPY) writer.byte(count - 2 - LONG_COPY);
        writer.byte(0);
        this.done += count;
      }
    }
    while (this.done < offset) this.addByte(0);
  }

  private addByte(byte: number): void {
    this.literal[this.literalLength++] = byte;
    this.done++;
    if (this.literalLength === LONGEST_LITERAL) this.endLiteral();
  }

  private endLiteral(): void {
    if (this.literalLength === 0) return;
    this.writer.byte(this.literalLength - 1);
    this.writer.copy(this.literal, 0, this.literalLength);
    this.literalLength = 0;
  }
}
