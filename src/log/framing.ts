// A log is commands in RESP, in groups that each end in a checksum. Redis can read it.
//
//   #GROUP:<tag>:<length>:<synced>      only in files: the length of the writes, and how much was on the disk before them
//   *2 $4 INCR $1 n ...                 the writes. A command or transaction that makes several has MULTI and EXEC around them
//   #CRC32:<tag>:<sum>

import { encoder } from "../bytes.js";
import { concatenate } from "../rdb/writer.js";
import { type Write, writeGroup } from "../resp/write-group.js";
import { RespWriter } from "../resp/writer.js";
import { type Crc32, checksumLine } from "./checksum.js";

const GROUP_PATTERN = /^#GROUP:([0-9a-f]{8}):(\d{1,15}):(\d{1,15})$/;

export const groupPrefix = (tag: string): string => `#GROUP:${tag}:`;

export const groupLine = (tag: string, length: number, synced: number): string =>
  `${groupPrefix(tag)}${length}:${synced}\r\n`;

export function parseGroupLine(annotation: string): { length: number; synced: number } | undefined {
  const match = GROUP_PATTERN.exec(annotation);
  return match ? { length: Number(match[2]), synced: Number(match[3]) } : undefined;
}

/** Gathers writes into the next group. */
export class GroupWriter {
  /** The writes so far. */
  readonly open = new RespWriter();
  private database = -1;

  /** `sum` is that of the log so far. */
  constructor(
    private readonly crc32: Crc32,
    readonly tag: string,
    public sum: number,
  ) {}

  add(writes: readonly Write[]): void {
    this.database = writeGroup(this.open, writes, this.database);
  }

  /** Has the next write name its database, so that a reader can start there. */
  forgetDatabase(): void {
    this.database = -1;
  }

  /** Gives the group's bytes, which are never overwritten. */
  finish(openingLine = ""): Uint8Array {
    const { open } = this;
    const opening = encoder.encode(openingLine);
    this.#add(opening);
    this.#add(open.peek());
    const line = encoder.encode(checksumLine(this.tag, this.sum));
    this.#add(line);
    open.raw(line);
    return opening.length === 0 ? open.take() : concatenate([opening, open.take()]);
  }

  #add(bytes: Uint8Array): void {
    // Given a buffer with no memory behind it, zlib starts again from 0.
    if (bytes.length > 0) this.sum = this.crc32(bytes, this.sum);
  }
}
