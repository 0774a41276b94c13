// Sorts the totals into a sorted set's order. Each gets a sort key of 16 bytes that compares as one number:
//
//   least significant                     most significant
//   [ 8 bytes of the name ][ the sum, as ordered bits ]
//
// A radix sort makes a pass only for the bytes in which keys differ, which are few. Names are compared only where keys
// are equal.

import { prefixOf, sameBytes } from "../base/name";
import { borrow } from "../base/workspace";
import { setWord, wordAt } from "./column";
import { Total, totalAt, totalCount } from "./totals";

@unmanaged
class Ranked {
  prefix: u64;
  sum: u64;
  total: Total;
}

const KEY_BYTES: u32 = 16;
const RANKED_BYTES: u32 = 20;
const BYTE_VALUES: u32 = 256;

export function rankedAt(list: usize, rank: u32): Total {
  return changetype<Ranked>(list + rank * RANKED_BYTES).total;
}

function copyRanked(target: usize, source: usize): void {
  v128.store(target, v128.load(source));
  store<u32>(target, load<u32>(source, KEY_BYTES), KEY_BYTES);
}

/** Returns a mask with a bit for each byte in which the two keys differ. */
function differingBytes(a: usize, b: usize): u32 {
  return i8x16.bitmask(i8x16.ne(v128.load(a), v128.load(b)));
}

/** Maps a double to an unsigned integer that sorts in the same order. */
function orderedBits(sum: f64): u64 {
  // -0 is equal to 0.
  const bits = sum === 0 ? i64(0) : reinterpret<i64>(sum);
  return bits ^ ((bits >> 63) | i64.MIN_VALUE);
}

/** Returns the length of the prefix that all names share, as paths and product codes often do. */
function sharedLength(): u32 {
  let shared = totalAt(0).length;
  for (let index: u32 = 1; index < totalCount; index++) {
    const total = totalAt(index);
    shared = min(shared, total.length);
    if (sameBytes(totalAt(0).bytes, total.bytes, shared)) continue;
    for (shared = 0; load<u8>(totalAt(0).bytes + shared) === load<u8>(total.bytes + shared); ) shared++;
  }
  return shared;
}

/** Copies a list to `target`, stably sorted by one byte of the key. `places` is scratch space for 256 words. */
function sortByByte(target: usize, source: usize, length: u32, byte: u32, places: usize): void {
  const end = source + length;
  memory.fill(places, 0, BYTE_VALUES << 2);
  // Add up the bytes that the entries with each value take.
  for (let at = source; at < end; at += RANKED_BYTES) {
    const value = load<u8>(at + byte);
    setWord(places, value, wordAt(places, value) + RANKED_BYTES);
  }
  // Turn those sizes into the address where each value's entries start.
  for (let value: u32 = 0; value < BYTE_VALUES; value++) {
    const size = wordAt(places, value);
    setWord(places, value, u32(target));
    target += size;
  }
  // Move each entry to the next place for its value.
  for (let at = source; at < end; at += RANKED_BYTES) {
    const value = load<u8>(at + byte);
    const place = wordAt(places, value);
    setWord(places, value, place + RANKED_BYTES);
    copyRanked(place, at);
  }
}

function namePrecedes(a: Total, b: Total): bool {
  const order = memory.compare(a.bytes, b.bytes, min(a.length, b.length));
  return order ? order < 0 : a.length < b.length;
}

/** Sorts part of a list by name, with a merge sort. `spare` has room for half of that part. */
function sortByName(list: usize, count: u32, spare: usize): void {
  if (count < 2) return;
  const half = count >> 1;
  let right = list + half * RANKED_BYTES;
  sortByName(list, half, spare);
  sortByName(right, count - half, spare);
  memory.copy(spare, list, half * RANKED_BYTES);
  const end = list + count * RANKED_BYTES;
  for (let left = spare; list < right; list += RANKED_BYTES) {
    const takesLeft = right === end || namePrecedes(rankedAt(left, 0), rankedAt(right, 0));
    copyRanked(list, takesLeft ? left : right);
    if (takesLeft) left += RANKED_BYTES;
    else right += RANKED_BYTES;
  }
}

/** Sorts each run of equal keys by the whole name. */
function sortTies(list: usize, length: u32, spare: usize): void {
  for (let first = list, end = list + length; first < end; ) {
    let after = first + RANKED_BYTES;
    while (after < end && !differingBytes(first, after)) after += RANKED_BYTES;
    sortByName(first, u32(after - first) / RANKED_BYTES, spare);
    first = after;
  }
}

/** Sorts the totals, and returns a list to read with `rankedAt`. Requires: there is at least one total. */
export function sortTotals(): usize {
  const length = totalCount * RANKED_BYTES;
  let list = borrow(length);
  let spare = borrow(length);
  const places = borrow(BYTE_VALUES << 2);
  // Build the keys from the bytes after the shared prefix, and note which bytes of a key ever differ.
  const shared = sharedLength();
  let bytesToSort: u32 = 0;
  for (let index: u32 = 0; index < totalCount; index++) {
    const ranked = changetype<Ranked>(list + index * RANKED_BYTES);
    const total = totalAt(index);
    ranked.prefix = prefixOf(total.bytes + shared, total.length - shared, 0);
    ranked.sum = orderedBits(total.sum);
    ranked.total = total;
    bytesToSort |= differingBytes(list, changetype<usize>(ranked));
  }
  // Sort by each of those bytes, the least significant first, swapping the two buffers each time.
  for (; bytesToSort; bytesToSort &= bytesToSort - 1) {
    sortByByte(spare, list, length, ctz(bytesToSort), places);
    const sorted = spare;
    spare = list;
    list = sorted;
  }
  sortTies(list, length, spare);
  return list;
}
