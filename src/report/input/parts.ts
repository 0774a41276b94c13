// Cuts a text into parts of whole lines, without looking at more than their ends.

import { ReportError } from "../errors.js";
import { LONGEST_ROW } from "../scanner/layout.js";
import type { SourceFile } from "../types.js";
import type { Part } from "./plan.js";

/** The most bytes in a part. The first part is the head, from which the format and the columns are learnt. */
export const PART_BYTES = LONGEST_ROW;
const END_SEARCHED = 4096;
const [LINE_FEED, RETURN] = [0x0a, 0x0d];

const ROWS_A_PART_OF_TEXT = 20_000;

/** About how many parts of text take as long to read as these bytes of text, or rows of Parquet. */
export const workOf = (size: { bytes: number } | { rows: number }): number =>
  "bytes" in size ? size.bytes / PART_BYTES : size.rows / ROWS_A_PART_OF_TEXT;

/** Where the last whole line ends, or 0. The last byte is only there to show whether a line feed follows a return. */
export function lastLineEnd(bytes: Uint8Array): number {
  for (let at = bytes.length - 2; at >= 0; at--) {
    if (bytes[at] === LINE_FEED || (bytes[at] === RETURN && bytes[at + 1] !== LINE_FEED)) return at + 1;
  }
  return 0;
}

/** Where a text goes on after this many lines. */
export function afterLines(bytes: Uint8Array, count: number): number {
  let at = 0;
  for (let left = count; left > 0 && at < bytes.length; at++) {
    if (bytes[at] === LINE_FEED || (bytes[at] === RETURN && bytes[at + 1] !== LINE_FEED)) left--;
  }
  return at;
}

export const longLine = (): ReportError =>
  new ReportError("a line is longer than 1 MiB: the report reads text with one event a line");

/** A stream of bytes that is taken in lengths of one's own choosing. */
export class ByteQueue {
  readonly #chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  readonly #waiting: Uint8Array[] = [];

  constructor(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
    this.#chunks =
      Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  }

  /** It gives fewer only at the stream's end. */
  async take(length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(length);
    let filled = 0;
    while (filled < length) {
      const chunk: Uint8Array | undefined = this.#waiting.pop() ?? (await this.#chunks.next()).value;
      if (!chunk) break;
      bytes.set(chunk.subarray(0, length - filled), filled);
      if (chunk.length > length - filled) this.putBack(chunk.subarray(length - filled));
      filled = Math.min(length, filled + chunk.length);
    }
    return bytes.subarray(0, filled);
  }

  putBack(bytes: Uint8Array): void {
    this.#waiting.push(bytes);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    for (let bytes = await this.take(PART_BYTES); bytes.length > 0; bytes = await this.take(PART_BYTES))
      yield bytes;
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

export async function* streamParts(queue: ByteQueue): AsyncGenerator<Part> {
  for (;;) {
    const bytes = await queue.take(PART_BYTES + 1);
    const end = bytes.length > PART_BYTES ? lastLineEnd(bytes) : bytes.length;
    if (bytes.length === 0) return;
    if (end === 0) throw longLine();
    queue.putBack(bytes.slice(end));
    yield { bytes: bytes.subarray(0, end) };
  }
}

/** Each thread reads its own parts of such a file, so only their last bytes are read here. */
export async function* fileParts(file: SourceFile, from: number): AsyncGenerator<Part> {
  async function endOfPart(start: number): Promise<number> {
    if (start + PART_BYTES >= file.byteLength) return file.byteLength;
    for (const length of [END_SEARCHED, PART_BYTES + 1]) {
      const [bytes, position] = [new Uint8Array(length), start + PART_BYTES + 1 - length];
      await file.read(bytes, position);
      const end = lastLineEnd(bytes);
      if (end > 0) return position + end;
    }
    throw longLine();
  }
  for (let start = from; start < file.byteLength; ) {
    const end = await endOfPart(start);
    yield { start, end };
    start = end;
  }
}
