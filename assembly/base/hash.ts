// The tables' hash function and the structures' random numbers (SplitMix64). The hash is SipHash-1-3 (Aumasson and
// Bernstein, 2012) under a random key, so that untrusted input cannot be chosen to collide.

let key0: u64 = 0;
let key1: u64 = 0;
let randomState: u64 = 0;

export function seed(first: u64, second: u64, third: u64): void {
  key0 = first;
  key1 = second;
  randomState = third;
}

const stashedKeys = memory.data(16, 8);

/** Saves the hash keys in linear memory, where `adoptKeys` finds them in a copy. Globals are not copied. */
export function stashKeys(): void {
  store<u64>(stashedKeys, key0);
  store<u64>(stashedKeys, key1, 8);
}

export function adoptKeys(): void {
  key0 = load<u64>(stashedKeys);
  key1 = load<u64>(stashedKeys, 8);
}

export function random(): u32 {
  randomState += 0x9e3779b97f4a7c15;
  let mixed = (randomState ^ (randomState >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return u32(mixed >> 32);
}

/** Maps 32 uniform bits onto 0 to `bound` - 1 without dividing. */
export function scale(bits: u32, bound: u32): u32 {
  return u32((u64(bits) * u64(bound)) >> 32);
}

export function randomBelow(bound: u32): u32 {
  return scale(random(), bound);
}

/** Reads `count` bytes, fewer than 8, as a little-endian number. */
export function loadTail(address: usize, count: u32): u64 {
  return load<u64>(address) & ((u64(1) << u64(count << 3)) - 1);
}

export function hashBytes(bytes: usize, length: u32): u32 {
  let v0 = key0 ^ 0x736f6d6570736575;
  let v1 = key1 ^ 0x646f72616e646f6d;
  let v2 = key0 ^ 0x6c7967656e657261;
  let v3 = key1 ^ 0x7465646279746573;
  const tail = bytes + (length & ~7);
  const lastWord = loadTail(tail, length & 7) | (u64(length) << 56);
  // Mix in each 8-byte word with one round. The round is written out again below, so that neither loop has a branch.
  for (let at = bytes; at <= tail; at += 8) {
    const word = select<u64>(load<u64>(at), lastWord, at < tail);
    v3 ^= word;
    v0 += v1;
    v2 += v3;
    v1 = rotl<u64>(v1, 13) ^ v0;
    v3 = rotl<u64>(v3, 16) ^ v2;
    v0 = rotl<u64>(v0, 32) + v3;
    v2 += v1;
    v1 = rotl<u64>(v1, 17) ^ v2;
    v3 = rotl<u64>(v3, 21) ^ v0;
    v2 = rotl<u64>(v2, 32);
    v0 ^= word;
  }
  // Finish with three more rounds, and fold the state into 32 bits.
  v2 ^= 0xff;
  for (let round = 0; round < 3; round++) {
    v0 += v1;
    v2 += v3;
    v1 = rotl<u64>(v1, 13) ^ v0;
    v3 = rotl<u64>(v3, 16) ^ v2;
    v0 = rotl<u64>(v0, 32) + v3;
    v2 += v1;
    v1 = rotl<u64>(v1, 17) ^ v2;
    v3 = rotl<u64>(v3, 21) ^ v0;
    v2 = rotl<u64>(v2, 32);
  }
  return u32(v0 ^ v1 ^ v2 ^ v3);
}
