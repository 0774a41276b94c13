// XXH3-64 (Collet's xxHash specification, 0.2.0) with seed 0 and the default secret: Redis's DIGEST.

const PRIME32_1: u64 = 0x9e3779b1;
const PRIME32_2: u64 = 0x85ebca77;
const PRIME32_3: u64 = 0xc2b2ae3d;
const PRIME64_1: u64 = 0x9e3779b185ebca87;
const PRIME64_2: u64 = 0xc2b2ae3d27d4eb4f;
const PRIME64_3: u64 = 0x165667b19e3779f9;
const PRIME64_4: u64 = 0x85ebca77c2b2ae63;
const PRIME64_5: u64 = 0x27d4eb2f165667c5;
const PRIME_MX1: u64 = 0x165667919e3779f9;
const PRIME_MX2: u64 = 0x9fb21c651e98df25;
const LOW_HALF: u64 = 0xffffffff;

const STRIPE: u32 = 64;
const STRIPES_IN_BLOCK: u32 = 16;
const SECRET_SIZE: u32 = 192;
const SECRET = memory.data<u64>([
  0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072, 0x78e5c0cc4ee679cb,
  0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0, 0xcb00c391bb52283c, 0xa32e531b8b65d088,
  0x4ef90da297486471, 0xd8acdea946ef1938, 0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a,
  0x647378d9c97e9fc8, 0xc3ebd33483acc5ea, 0xeb6313faffa081c5, 0x49daf0b751dd0d17, 0x9e68d429265516d3,
  0xfca1477d58be162b, 0xce31d07ad1b8f88f, 0x280416958f3acb45, 0x7e404bbbcafbd7af,
]);
/** Eight 64-bit accumulators, for inputs of more than 240 bytes. */
const LANES = memory.data(STRIPE, 8);

function secretAt(offset: u32): u64 {
  return load<u64>(SECRET + offset);
}

/** Multiplies to 128 bits, and returns the XOR of the product's two halves. */
function foldedProduct(left: u64, right: u64): u64 {
  const lowest = (left & LOW_HALF) * (right & LOW_HALF);
  const first = (left >> 32) * (right & LOW_HALF) + (lowest >> 32);
  const second = (left & LOW_HALF) * (right >> 32) + (first & LOW_HALF);
  return (left * right) ^ ((left >> 32) * (right >> 32) + (first >> 32) + (second >> 32));
}

function avalanche(hash: u64): u64 {
  hash = (hash ^ (hash >> 37)) * PRIME_MX1;
  return hash ^ (hash >> 32);
}

function avalancheOfXxh64(hash: u64): u64 {
  hash = (hash ^ (hash >> 33)) * PRIME64_2;
  hash = (hash ^ (hash >> 29)) * PRIME64_3;
  return hash ^ (hash >> 32);
}

function mix16(data: usize, secretOffset: u32): u64 {
  return foldedProduct(
    load<u64>(data) ^ secretAt(secretOffset),
    load<u64>(data, 8) ^ secretAt(secretOffset + 8),
  );
}

function hashUpTo3(data: usize, length: u32): u64 {
  const first = u32(load<u8>(data));
  const middle = u32(load<u8>(data + (length >> 1)));
  const last = u32(load<u8>(data + length - 1));
  const combined = last | (length << 8) | (first << 16) | (middle << 24);
  return avalancheOfXxh64(u64(combined ^ u32(secretAt(0) ^ secretAt(4))));
}

function hashUpTo8(data: usize, length: u32): u64 {
  const combined = (u64(load<u32>(data)) << 32) | u64(load<u32>(data + length - 4));
  let hash = combined ^ secretAt(8) ^ secretAt(16);
  hash = (hash ^ rotl<u64>(hash, 49) ^ rotl<u64>(hash, 24)) * PRIME_MX2;
  hash = (hash ^ ((hash >> 35) + u64(length))) * PRIME_MX2;
  return hash ^ (hash >> 28);
}

function hashUpTo16(data: usize, length: u32): u64 {
  const low = load<u64>(data) ^ secretAt(24) ^ secretAt(32);
  const high = load<u64>(data + length - 8) ^ secretAt(40) ^ secretAt(48);
  return avalanche(u64(length) + bswap<u64>(low) + high + foldedProduct(low, high));
}

function hashUpTo128(data: usize, length: u32): u64 {
  let hash = u64(length) * PRIME64_1;
  for (let offset: u32 = 0; offset * 2 < length; offset += 16) {
    hash += mix16(data + offset, offset * 2) + mix16(data + length - 16 - offset, offset * 2 + 16);
  }
  return avalanche(hash);
}

function hashUpTo240(data: usize, length: u32): u64 {
  let hash = u64(length) * PRIME64_1;
  for (let offset: u32 = 0; offset < 128; offset += 16) hash += mix16(data + offset, offset);
  hash = avalanche(hash);
  for (let offset: u32 = 128; offset + 16 <= length; offset += 16) hash += mix16(data + offset, offset - 125);
  return avalanche(hash + mix16(data + length - 16, 119));
}

function accumulate(stripe: usize, secretOffset: u32): void {
  for (let lane: u32 = 0; lane < STRIPE; lane += 8) {
    const keyed = load<u64>(stripe + lane) ^ secretAt(secretOffset + lane);
    const neighbour = load<u64>(stripe + (lane ^ 8));
    store<u64>(LANES + lane, load<u64>(LANES + lane) + neighbour + (keyed & LOW_HALF) * (keyed >> 32));
  }
}

function scramble(): void {
  for (let lane: u32 = 0; lane < STRIPE; lane += 8) {
    const value = load<u64>(LANES + lane);
    store<u64>(LANES + lane, (value ^ (value >> 47) ^ secretAt(SECRET_SIZE - STRIPE + lane)) * PRIME32_1);
  }
}

function hashLong(data: usize, length: u32): u64 {
  const initial = memory.data<u64>([
    PRIME32_3,
    PRIME64_1,
    PRIME64_2,
    PRIME64_3,
    PRIME64_4,
    PRIME32_2,
    PRIME64_5,
    PRIME32_1,
  ]);
  memory.copy(LANES, initial, STRIPE);
  // The last stripe, whole or not, is taken from the end of the input under a secret of its own.
  const stripes = (length - 1) / STRIPE;
  for (let stripe: u32 = 0; stripe < stripes; stripe++) {
    const placeInBlock = stripe % STRIPES_IN_BLOCK;
    accumulate(data + stripe * STRIPE, placeInBlock * 8);
    if (placeInBlock === STRIPES_IN_BLOCK - 1) scramble();
  }
  accumulate(data + length - STRIPE, SECRET_SIZE - STRIPE - 7);
  let hash = u64(length) * PRIME64_1;
  for (let lane: u32 = 0; lane < STRIPE; lane += 16) hash += mix16(LANES + lane, lane + 11);
  return avalanche(hash);
}

export function xxh3(data: usize, length: u32): u64 {
  if (length === 0) return avalancheOfXxh64(secretAt(56) ^ secretAt(64));
  if (length <= 3) return hashUpTo3(data, length);
  if (length <= 8) return hashUpTo8(data, length);
  if (length <= 16) return hashUpTo16(data, length);
  if (length <= 128) return hashUpTo128(data, length);
  if (length <= 240) return hashUpTo240(data, length);
  return hashLong(data, length);
}
