// MurmurHash64A and MurmurHash2 (Austin Appleby, public domain). Redis's sketches and filters are defined by them.

import { loadTail } from "../base/hash";

export const MULTIPLIER_64: u64 = 0xc6a4a7935bd1e995;
export const MULTIPLIER_32: u32 = 0x5bd1e995;

export function murmur64(bytes: usize, length: u32, seed: u64): u64 {
  let hash = seed ^ (u64(length) * MULTIPLIER_64);
  const tail = bytes + (length & ~7);
  for (let at = bytes; at < tail; at += 8) {
    const word = load<u64>(at) * MULTIPLIER_64;
    hash = (hash ^ ((word ^ (word >> 47)) * MULTIPLIER_64)) * MULTIPLIER_64;
  }
  if (length & 7) hash = (hash ^ loadTail(tail, length & 7)) * MULTIPLIER_64;
  hash = (hash ^ (hash >> 47)) * MULTIPLIER_64;
  return hash ^ (hash >> 47);
}

/** Four hashes of the same bytes, one for each seed. */
function murmurFour(bytes: usize, length: u32, seeds: v128): v128 {
  const multiplier = i32x4.splat(MULTIPLIER_32);
  let hashes = v128.xor(seeds, i32x4.splat(length));
  const tail = bytes + (length & ~3);
  for (let at = bytes; at < tail; at += 4) {
    const word = load<u32>(at) * MULTIPLIER_32;
    hashes = v128.xor(i32x4.mul(hashes, multiplier), i32x4.splat((word ^ (word >> 24)) * MULTIPLIER_32));
  }
  if (length & 3)
    hashes = i32x4.mul(v128.xor(hashes, i32x4.splat(u32(loadTail(tail, length & 3)))), multiplier);
  hashes = i32x4.mul(v128.xor(hashes, i32x4.shr_u(hashes, 13)), multiplier);
  return v128.xor(hashes, i32x4.shr_u(hashes, 15));
}

export function murmur32(bytes: usize, length: u32, seed: u32): u32 {
  return i32x4.extract_lane(murmurFour(bytes, length, i32x4.splat(seed)), 0);
}

const rowHashes = memory.data(16, 16);

/** An item's hash in a row of a sketch, whose seed is the row's number. Requires: its rows are asked for in order, from 0. */
export function hashInRow(bytes: usize, length: u32, row: u32): u32 {
  if (!(row & 3))
    v128.store(rowHashes, murmurFour(bytes, length, i32x4.add(i32x4.splat(row), i32x4(0, 1, 2, 3))));
  return load<u32>(rowHashes + ((row & 3) << 2));
}
