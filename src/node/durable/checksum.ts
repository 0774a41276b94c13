// A checksum is an annotation line, which Redis skips: "#CRC32:<tag>:<sum>\r\n", eight hex digits each.
// The sum is of every byte of the file before the line, so it also shows a lost or repeated group.
// The tag is random and the same all through a file, so that no stored value passes for such a line.

import { randomBytes } from "node:crypto";
import { crc32 } from "node:zlib";
import { chunksOf } from "./files.js";

const PATTERN = /^#CRC32:([0-9a-f]{8}):([0-9a-f]{8})$/;

const prefixOf = (tag: string): string => `#CRC32:${tag}:`;

export const newTag = (): string => randomBytes(4).toString("hex");

export const checksumLine = (tag: string, sum: number): string =>
  `${prefixOf(tag)}${sum.toString(16).padStart(8, "0")}\r\n`;

export const CHECKSUM_BYTES = checksumLine("00000000", 0).length;

export function parseChecksum(annotation: string): { tag: string; sum: number } | undefined {
  const match = PATTERN.exec(annotation);
  return match ? { tag: match[1], sum: Number.parseInt(match[2], 16) } : undefined;
}

/** Whether a whole checksum line with this tag lies in a range, however the bytes around it parse. */
export function holdsChecksum(file: number, start: number, end: number, tag: string): boolean {
  for (const chunk of chunksOf(file, start, end, CHECKSUM_BYTES)) {
    const at = Buffer.from(chunk.buffer).indexOf(prefixOf(tag));
    if (at >= 0 && at + CHECKSUM_BYTES <= chunk.length) return true;
  }
  return false;
}

/** The CRC-32 of ever longer beginnings of a file. */
export class RunningSum {
  private readonly chunks: Iterator<Uint8Array>;
  private unread: Uint8Array = new Uint8Array(0);
  private at = 0;
  private sum = 0;

  constructor(file: number, size: number) {
    this.chunks = chunksOf(file, 0, size);
  }

  upTo(offset: number): number {
    while (this.at < offset) {
      if (this.unread.length === 0) this.unread = this.chunks.next().value;
      const part = this.unread.subarray(0, offset - this.at);
      this.sum = crc32(part, this.sum);
      this.at += part.length;
      this.unread = this.unread.subarray(part.length);
    }
    return this.sum;
  }
}
