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

export function murmur32(bytes: usize, length: u32, seed: u32): u32 {
  let hash = seed ^ length;
  const tail = bytes + (length & ~3);
  for (let at = bytes; at < tail; at += 4) {
    const word = load<u32>(at) * MULTIPLIER_32;
    hash = (hash * MULTIPLIER_32) ^ ((word ^ (word >> 24)) * MULTIPLIER_32);
  }
  if (length & 3) hash = (hash ^ u32(loadTail(tail, length & 3))) * MULTIPLIER_32;
  hash = (hash ^ (hash >> 13)) * MULTIPLIER_32;
  return hash ^ (hash >> 15);
}
