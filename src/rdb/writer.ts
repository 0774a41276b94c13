import { type Bulk, toBytes } from "../bytes.js";
import type { Int64 } from "../numbers/int64.js";
import { Crc64 } from "./crc64.js";
import { INT_8, INT_16, INT_32, LENGTH_14, LENGTH_32, LENGTH_64 } from "./format.js";

/** Each chunk is the sink's to keep. */
export type Sink = (chunk: Uint8Array) => void;

const FIRST_CHUNK_BYTES = 64;
const LARGEST_CHUNK_BYTES = 2 ** 18;
/** Up to this length, a loop beats making a view to copy from. */
const SHORT_COPY = 64;

const word = new Uint8Array(8);
const wordView = new DataView(word.buffer);

export function concatenate(chunks: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((total, chunk) => total + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

/** Writes RDB's primitives in chunks that start small and grow, so that a short DUMP stays cheap. */
export class Writer {
  /** How many chunks the sink has had. */
  chunks = 0;
  private chunk = new Uint8Array(FIRST_CHUNK_BYTES);
  private at = 0;
  private readonly checksum = new Crc64();

  constructor(private readonly sink: Sink) {}

  byte(value: number): void {
    if (this.at === this.chunk.length) this.nextChunk();
    this.chunk[this.at++] = value;
  }

  copy(source: Uint8Array, start = 0, count = source.length): void {
    const { chunk, at } = this;
    if (count <= SHORT_COPY && count <= chunk.length - at) {
      for (let index = 0; index < count; index++) chunk[at + index] = source[start + index];
      this.at = at + count;
      return;
    }
    for (let done = 0; done < count; ) {
      const part = this.room(count - done);
      this.chunk.set(source.subarray(start + done, start + done + part), this.at);
      this.at += part;
      done += part;
    }
  }

  /** A new chunk holds zeros already. */
  zeros(count: number): void {
    for (let left = count; left > 0; ) {
      const part = this.room(left);
      this.at += part;
      left -= part;
    }
  }

  /** Little-endian, in one to four bytes. */
  int(value: number, size: number): void {
    for (let index = 0; index < size; index++) this.byte(value >> (8 * index));
  }

  int64(value: Int64): void {
    wordView.setBigInt64(0, BigInt(value), true);
    this.copy(word);
  }

  double(value: number): void {
    wordView.setFloat64(0, value, true);
    this.copy(word);
  }

  length(value: Int64): void {
    if (typeof value === "bigint") {
      this.byte(LENGTH_64);
      wordView.setBigUint64(0, value);
      this.copy(word);
    } else if (value < LENGTH_14) {
      this.byte(value);
    } else if (value < 2 ** 14) {
      this.byte(LENGTH_14 | (value >> 8));
      this.byte(value);
    } else {
      const size = value < 2 ** 32 ? 4 : 8;
      this.byte(size === 4 ? LENGTH_32 : LENGTH_64);
      wordView.setUint32(0, Math.floor(value / 2 ** 32));
      wordView.setUint32(4, value);
      this.copy(word, 8 - size, size);
    }
  }

  string(value: Bulk): void {
    if (typeof value === "number" && (value | 0) === value) {
      const size = value === (value << 24) >> 24 ? 1 : value === (value << 16) >> 16 ? 2 : 4;
      this.byte(size === 1 ? INT_8 : size === 2 ? INT_16 : INT_32);
      this.int(value, size);
    } else if (typeof value === "object" || !this.shortAscii(String(value))) {
      const bytes = toBytes(value);
      this.length(bytes.length);
      this.copy(bytes);
    }
  }

  /** Hands over what is left. */
  end(): void {
    const rest = this.chunk.subarray(0, this.at);
    this.checksum.update(rest);
    this.sink(rest);
  }

  endWithChecksum(): void {
    this.end();
    this.sink(this.checksum.digest());
  }

  /** Writes nothing, and gives false, for any other text. */
  private shortAscii(text: string): boolean {
    if (text.length > SHORT_COPY) return false;
    for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) >= 0x80) return false;
    this.length(text.length);
    for (let index = 0; index < text.length; index++) this.byte(text.charCodeAt(index));
    return true;
  }

  /** How many of `wanted` bytes fit in the chunk: one at least. */
  private room(wanted: number): number {
    if (this.at === this.chunk.length) this.nextChunk();
    return Math.min(wanted, this.chunk.length - this.at);
  }

  private nextChunk(): void {
    this.chunks++;
    const length = Math.min(this.chunk.length * 8, LARGEST_CHUNK_BYTES);
    this.end();
    this.chunk = new Uint8Array(length);
    this.at = 0;
  }
}
