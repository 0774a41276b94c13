// Redis's byte forms of a HyperLogLog.
//
//   "HYLL", form (0 dense, 1 sparse), 3 unused bytes, the cached count as a little-endian u64, registers
//
// Dense registers take 6 bits each, lowest bits first. Sparse ones are runs:
//   00nnnnnn            n + 1 zeros
//   01nnnnnn nnnnnnnn   n + 1 zeros
//   1vvvvvnn            n + 1 registers holding v + 1

import { REGISTER_COUNT } from "../layout.js";

export const HEADER_BYTES = 16;
export const COUNT_OFFSET = 8;
export const DENSE_BYTES = HEADER_BYTES + (REGISTER_COUNT * 6) / 8;

const MAGIC = [0x48, 0x59, 0x4c, 0x4c];
const FORM_OFFSET = 4;
const DENSE = 0;
const SPARSE = 1;
/** Redis's default hll-sparse-max-bytes. */
const LONGEST_SPARSE = 3000;
const HIGHEST_SPARSE_RANK = 32;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const isDense = (header: Uint8Array): boolean => header[FORM_OFFSET] === DENSE;
export const cachedCountOf = (header: Uint8Array): bigint => viewOf(header).getBigInt64(COUNT_OFFSET, true);

export function isValidHeader(header: Uint8Array, length: number): boolean {
  if (length < HEADER_BYTES || MAGIC.some((byte, index) => header[index] !== byte)) return false;
  return isDense(header) ? length === DENSE_BYTES : header[FORM_OFFSET] === SPARSE;
}

/** Whether decoding and encoding these bytes is sure to give them back. */
export function isPlainDense(bytes: Uint8Array): boolean {
  return isValidHeader(bytes, bytes.length) && viewOf(bytes).getUint32(FORM_OFFSET) === 0;
}

export function encodeCount(count: bigint): Uint8Array {
  const bytes = new Uint8Array(8);
  viewOf(bytes).setBigInt64(0, count, true);
  return bytes;
}

function withHeader(length: number, form: number, cachedCount: bigint): Uint8Array {
  const bytes = new Uint8Array(length);
  bytes.set([...MAGIC, form]);
  bytes.set(encodeCount(cachedCount), COUNT_OFFSET);
  return bytes;
}

export function encodeDense(registers: Uint8Array, cachedCount: bigint): Uint8Array {
  const bytes = withHeader(DENSE_BYTES, DENSE, cachedCount);
  for (let index = 0, at = HEADER_BYTES; index < REGISTER_COUNT; index += 4) {
    const four =
      registers[index] |
      (registers[index + 1] << 6) |
      (registers[index + 2] << 12) |
      (registers[index + 3] << 18);
    bytes[at++] = four;
    bytes[at++] = four >> 8;
    bytes[at++] = four >> 16;
  }
  return bytes;
}

/** Encodes registers in the sparse form, or returns undefined if Redis would have changed to the dense one. */
export function encodeSparse(registers: Uint8Array, cachedCount: bigint): Uint8Array | undefined {
  const runs: number[] = [];
  for (let index = 0; index < REGISTER_COUNT; ) {
    const rank = registers[index];
    const limit = rank === 0 ? REGISTER_COUNT : Math.min(index + 4, REGISTER_COUNT);
    let end = index + 1;
    while (end < limit && registers[end] === rank) end++;
    const extra = end - index - 1;
    if (rank !== 0) runs.push(0x80 | ((rank - 1) << 2) | extra);
    else if (extra < 64) runs.push(extra);
    else runs.push(0x40 | (extra >> 8), extra & 0xff);
    if (rank > HIGHEST_SPARSE_RANK || HEADER_BYTES + runs.length > LONGEST_SPARSE) return undefined;
    index = end;
  }
  const bytes = withHeader(HEADER_BYTES + runs.length, SPARSE, cachedCount);
  bytes.set(runs, HEADER_BYTES);
  return bytes;
}

/** Decodes into `registers`, which must start as zeros. Returns false if the sparse runs do not cover them exactly. */
export function decode(bytes: Uint8Array, registers: Uint8Array): boolean {
  let index = 0;
  if (isDense(bytes)) {
    for (let at = HEADER_BYTES; at < DENSE_BYTES; at += 3) {
      const four = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
      for (let shift = 0; shift < 24; shift += 6) registers[index++] = (four >> shift) & 63;
    }
    return true;
  }
  for (let at = HEADER_BYTES; at < bytes.length && index <= REGISTER_COUNT; at++) {
    const code = bytes[at];
    if (code & 0x80) {
      for (let left = code & 3; left >= 0; left--) registers[index++] = ((code >> 2) & 31) + 1;
    } else {
      index += (code & 0x40 ? ((code & 63) << 8) | bytes[++at] : code) + 1;
    }
  }
  return index === REGISTER_COUNT;
}
