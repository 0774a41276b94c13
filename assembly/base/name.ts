// A name is a byte string that knows its length: a key, a member, a field, a list item, a short string.
//
//   [length: u8][bytes]    or    [LONG_NAME][length: u32][bytes]
//
// Its owner may keep a fixed-size header before it and more data after it, in the same block.

import { LONG_NAME } from "../../src/wasm/layout";
import { loadTail } from "./hash";
import { allocate, prefetch } from "./memory";

export function nameLength(name: usize): u32 {
  const first = u32(load<u8>(name));
  return first < u32(LONG_NAME) ? first : load<u32>(name, 1);
}

export function nameBytes(name: usize): usize {
  return name + (u32(load<u8>(name)) < u32(LONG_NAME) ? 1 : 5);
}

export function nameEnd(name: usize): usize {
  return nameBytes(name) + nameLength(name);
}

/**
 * Prefetches a name, which may be 0. It touches two cache lines, since even a short record with its header often spans
 * two.
 */
export function prefetchName(name: usize): void {
  prefetch(max<usize>(name, 8) - 8);
  prefetch(name + 23);
}

// Copies bytes between ranges that do not overlap. It avoids memory.copy for short strings, since that is a call out of
// wasm, which costs more than the copying.
export function copyBytes(target: usize, source: usize, length: u32): void {
  if (length > 32) {
    memory.copy(target, source, length);
  } else if (length >= 16) {
    v128.store(target, v128.load(source));
    v128.store(target + length - 16, v128.load(source + length - 16));
  } else if (length >= 8) {
    store<u64>(target, load<u64>(source));
    store<u64>(target + length - 8, load<u64>(source + length - 8));
  } else {
    for (let index: u32 = 0; index < length; index++) store<u8>(target + index, load<u8>(source + index));
  }
}

/** Allocates a name whose bytes are yet to be written, with room for `before` and `after` bytes around it. */
export function newBlankName(length: u32, before: u32 = 0, after: u32 = 0): usize {
  const isLong = length >= u32(LONG_NAME);
  const name = allocate(u64(before + (isLong ? 5 : 1)) + u64(length) + u64(after)) + before;
  store<u8>(name, isLong ? LONG_NAME : length);
  if (isLong) store<u32>(name, length, 1);
  return name;
}

export function newName(bytes: usize, length: u32, before: u32 = 0, after: u32 = 0): usize {
  const name = newBlankName(length, before, after);
  copyBytes(nameBytes(name), bytes, length);
  return name;
}

export function nameEquals(name: usize, bytes: usize, length: u32): bool {
  return nameLength(name) === length && sameBytes(nameBytes(name), bytes, length);
}

export function sameBytes(own: usize, bytes: usize, length: u32): bool {
  if (length <= 16) return !(i8x16.bitmask(i8x16.ne(v128.load(own), v128.load(bytes))) & ((1 << length) - 1));
  let offset: u32 = 0;
  for (; offset + 8 <= length; offset += 8) {
    if (load<u64>(own + offset) !== load<u64>(bytes + offset)) return false;
  }
  return loadTail(own + offset, length & 7) === loadTail(bytes + offset, length & 7);
}

/** Returns bytes 0 to 7 (or 8 to 15 if `half` is 1), padded with zeros, as a number that sorts as the bytes do. */
export function prefixOf(bytes: usize, length: u32, half: u32): u64 {
  const skipped = half << 3;
  if (length <= skipped) return 0;
  return bswap<u64>(
    length - skipped < 8 ? loadTail(bytes + skipped, length & 7) : load<u64>(bytes + skipped),
  );
}

/** Returns a negative number, zero or a positive number as the name sorts before, with or after the bytes. */
export function compareName(name: usize, bytes: usize, length: u32): i32 {
  const own = nameBytes(name);
  const ownLength = nameLength(name);
  const shared = min(ownLength, length);
  for (let offset: u32 = 0; offset < shared; offset += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(own + offset), v128.load(bytes + offset)));
    if (!differing) continue;
    const at = offset + ctz(differing);
    if (at < shared) return i32(load<u8>(own + at)) - i32(load<u8>(bytes + at));
  }
  return i32(ownLength - length);
}
