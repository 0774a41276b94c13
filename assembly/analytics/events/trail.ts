// One user's timed records, in order of time. Those with equal times keep the order in which they were recorded.

import { MASK_BITS } from "../../../src/wasm/event-layout";
import { TIMED_RECORD } from "./trails";
import { newVector, Vector } from "./vector";

let spareRecords = changetype<Vector>(0);
/** Where `layOut` has left the trail. */
export let trail: usize = 0;
export let trailEnd: usize = 0;

export function idOf(record: usize): u32 {
  return load<u32>(record);
}

export function groupOf(record: usize): u32 {
  return load<u32>(record, 4);
}

export function timeOf(record: usize): u64 {
  return load<u64>(record, 8) >> MASK_BITS;
}

export function passes(record: usize, test: u32): bool {
  return ((load<u32>(record, 8) >> test) & 1) !== 0;
}

/** A merge sort, from the bottom up. It may leave the trail elsewhere. */
function sortByTime(bytes: u32): void {
  if (!spareRecords) spareRecords = newVector();
  spareRecords.cover(bytes, 1);
  let spare = spareRecords.data;
  for (let width = TIMED_RECORD; width < bytes; width <<= 1) {
    for (let start: u32 = 0; start < bytes; start += 2 * width) {
      let left = trail + start;
      const middle = trail + min(start + width, bytes);
      const end = trail + min(start + 2 * width, bytes);
      for (let right = middle, into = spare + start; left < middle || right < end; into += TIMED_RECORD) {
        const takesLeft = right === end || (left < middle && timeOf(left) <= timeOf(right));
        v128.store(into, v128.load(takesLeft ? left : right));
        if (takesLeft) left += TIMED_RECORD;
        else right += TIMED_RECORD;
      }
    }
    const merged = spare;
    spare = trail;
    trail = merged;
  }
}

/** Makes the trail that of the user whose records start at `first`. Returns where the next user's start. */
export function layOut(first: usize, end: usize): usize {
  // Events mostly arrive in order, so most trails need no sorting.
  let isLate: u32 = 0;
  let next = first + TIMED_RECORD;
  for (; next < end && idOf(next) === idOf(first); next += TIMED_RECORD)
    isLate |= u32(timeOf(next) < timeOf(next - TIMED_RECORD));
  trail = first;
  if (isLate) sortByTime(u32(next - first));
  trailEnd = trail + (next - first);
  return next;
}
