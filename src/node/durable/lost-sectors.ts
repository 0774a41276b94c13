// A power cut may store a later sector of the log and not an earlier one, which then reads as zeros. That is a
// torn tail if the log had not been synced that far, and damage if it had.
// The line that opens a group tells them apart, since it says how much of the file was on the disk before the group was written.

import { fstatSync } from "node:fs";
import { crc32 } from "node:zlib";
import { CHECKSUM_BYTES, checksumPrefix } from "../../log/checksum.js";
import { groupPrefix, parseGroupLine } from "../../log/framing.js";
import type { StoredLog } from "../../log/reader.js";
import { chunksOf, readRange } from "./files.js";

/** The least that a disk writes whole. */
export const SECTOR_BYTES = 512;

const PAGE_BYTES = 4096;
const LONGEST_LINE = 64;

const isZero = (bytes: Uint8Array): boolean => bytes.every((byte) => byte === 0);
const sectorEnd = (offset: number): number => offset - (offset % SECTOR_BYTES) + SECTOR_BYTES;

/**
 * Whether a sector that begins before `end` is all zeros, or the one that holds `start` is from there on, as when
 * it kept what an earlier write had put in it.
 */
function holdsLostSector(file: number, start: number, end: number, size: number): boolean {
  const aligned = sectorEnd(start);
  if (aligned > size) return false;
  if (isZero(readRange(file, start, aligned))) return true;
  for (const chunk of chunksOf(file, aligned, Math.min(size, sectorEnd(end - 1)))) {
    for (let at = 0; at + SECTOR_BYTES <= chunk.length; at += SECTOR_BYTES) {
      if (isZero(chunk.subarray(at, at + SECTOR_BYTES))) return true;
    }
  }
  return false;
}

/** Whether a later line says that the file was synced past `offset`, however the bytes around it parse. */
function wasSyncedPast(file: number, offset: number, size: number, tag: string): boolean {
  const prefix = groupPrefix(tag);
  for (const chunk of chunksOf(file, offset, size, LONGEST_LINE)) {
    const bytes = Buffer.from(chunk.buffer);
    for (let at = bytes.indexOf(prefix); at >= 0; at = bytes.indexOf(prefix, at + 1)) {
      const [line] = bytes.toString("latin1", at, at + LONGEST_LINE).split("\r\n");
      if ((parseGroupLine(line)?.synced ?? 0) > offset) return true;
    }
  }
  return false;
}

/** A power cut can leave a file longer than what reached it, and the rest reads as zeros. */
function endOfContent(file: number, start: number): number {
  for (let end = fstatSync(file).size; end > start; end -= PAGE_BYTES) {
    const from = Math.max(start, end - PAGE_BYTES);
    const last = readRange(file, from, end).findLastIndex((byte) => byte !== 0);
    if (last >= 0) return from + last + 1;
  }
  return start;
}

function holdsChecksum(file: number, start: number, end: number, tag: string): boolean {
  for (const chunk of chunksOf(file, start, end, CHECKSUM_BYTES)) {
    const at = Buffer.from(chunk.buffer).indexOf(checksumPrefix(tag));
    if (at >= 0 && at + CHECKSUM_BYTES <= chunk.length) return true;
  }
  return false;
}

/** The log that a file has from `start` on. */
export function logInFile(file: number, start: number): StoredLog {
  const size = endOfContent(file, start);
  function hasLostSector(tag: string | undefined, from: number, to = from + SECTOR_BYTES): boolean {
    // Of a log with no checksums, only the first checksum can be a write of ours.
    const mayBeUnsynced = (): boolean =>
      tag === undefined ? size - from <= CHECKSUM_BYTES : !wasSyncedPast(file, from, size, tag);
    return holdsLostSector(file, from, to, size) && mayBeUnsynced();
  }
  return {
    start,
    firstSum: 0,
    crc32,
    chunks: (from) => chunksOf(file, from, size),
    tears: { hasLostSector, holdsChecksum: (tag, from) => holdsChecksum(file, from, size, tag) },
  };
}
