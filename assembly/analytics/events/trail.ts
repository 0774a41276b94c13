// One user's timed records, in order of time. Those with equal times keep the order in which they were recorded.

import { MASK_BITS } from "../../../src/wasm/event-layout";
import { TIMED_RECORD } from "./trails";
import { newVector, Vector } from "./vector";

let records = changetype<Vector>(0);
/** Where `layOut` has left the trail. */
export let trail: usize = 0;
export let trailEnd: usize = 0;

export function groupOf(record: usize): u32 {
  return load<u32>(record, 4);
}

export function timeOf(record: usize): u64 {
  return load<u64>(record, 8) >> MASK_BITS;
}

export function passes(record: usize, test: u32): bool {
  return ((load<u32>(record, 8) >> test) & 1) !== 0;
}

/** A merge sort, from the bottom up. Requires: there is room for as many records again behind them. */
function sortByTime(bytes: u32): void {
  let spare = trail + bytes;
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

/** Copies a chain of records to `trail`. */
export function layOut(last: usize): void {
  if (!records) records = newVector();
  let count: u32 = 0;
  for (let record = last; record; record = load<usize>(record)) count++;
  records.cover(2 * count, TIMED_RECORD);
  trail = records.data;
  // The chain runs backwards. Events mostly arrive in order, so most trails need no sorting.
  let into = trail + count * TIMED_RECORD;
  let later = u64.MAX_VALUE;
  let isLate = false;
  for (let record = last; record; record = load<usize>(record)) {
    into -= TIMED_RECORD;
    v128.store(into, v128.load(record));
    isLate = isLate || timeOf(record) > later;
    later = timeOf(record);
  }
  if (isLate) sortByTime(count * TIMED_RECORD);
  trailEnd = trail + count * TIMED_RECORD;
}
