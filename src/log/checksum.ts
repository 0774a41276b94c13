// A checksum is an annotation line, which Redis skips: "#CRC32:<tag>:<sum>\r\n", eight hex digits each.
// The sum is of every byte of the log before the line, so it also shows a lost or repeated group.
// The tag is random and the same all through a log, so that no stored value passes for such a line.

const PATTERN = /^#CRC32:([0-9a-f]{8}):([0-9a-f]{8})$/;

/** Continues a CRC-32 over more bytes. The platform brings the fastest that it has. */
export type Crc32 = (bytes: Uint8Array, sum: number) => number;

const hex = (word: number): string => word.toString(16).padStart(8, "0");

export const checksumPrefix = (tag: string): string => `#CRC32:${tag}:`;

export const newTag = (): string => hex(crypto.getRandomValues(new Uint32Array(1))[0]);

export const checksumLine = (tag: string, sum: number): string => `${checksumPrefix(tag)}${hex(sum)}\r\n`;

export const CHECKSUM_BYTES = checksumLine("00000000", 0).length;

export function parseChecksum(annotation: string): { tag: string; sum: number } | undefined {
  const match = PATTERN.exec(annotation);
  return match ? { tag: match[1], sum: Number.parseInt(match[2], 16) } : undefined;
}

/** The CRC-32 of ever longer beginnings of some bytes. */
export class RunningSum {
  private unread: Uint8Array = new Uint8Array(0);
  private at = 0;

  constructor(
    private readonly chunks: Iterator<Uint8Array>,
    private readonly crc32: Crc32,
    private sum: number,
  ) {}

  upTo(offset: number): number {
    while (this.at < offset) {
      if (this.unread.length === 0) this.unread = this.chunks.next().value;
      const part = this.unread.subarray(0, offset - this.at);
      this.sum = this.crc32(part, this.sum);
      this.at += part.length;
      this.unread = this.unread.subarray(part.length);
    }
    return this.sum;
  }
}
