// Counts an ordered funnel, one day at a time. It runs in a separate instance of the core, so that its working space
// lasts for the whole question.
//
//   a record       [user + 1: u32][time since the day's origin: 28 bits][step: 4 bits]
//   a user's row   [start, step 0][start, step 1] ...    the latest start of a chain that has reached each step, or 0
//
// A chain is a user's events that match the steps in order. Only the latest start is kept for each step, since it
// leaves the most time for the steps to come. Records are taken in order of time, and those with equal times from the
// last step to the first, so that each step is strictly later than the one before.

import { prefetch } from "../base/memory";
import { borrow } from "../base/workspace";
import { setWord, wordAt } from "./column";

const STEP_BITS: u32 = 4;
const DIGIT_BITS: u32 = 10;
const DIGITS: u32 = 1 << DIGIT_BITS;
const PASSES: u32 = 3;
/** Users' rows are allocated in pages of 2 ** PAGE_BITS, so that ranges of user numbers with no events cost little. */
const PAGE_BITS: u32 = 14;
const LOOK_AHEAD: u32 = 16;

@unmanaged
class FunnelRecord {
  user: u32;
  stamp: u32;
}

const RECORD_BYTES: u32 = offsetof<FunnelRecord>();

let stepCount: u32 = 0;
let pages: usize = 0;
let reached: usize = 0;
let places: usize = 0;
let records: usize = 0;
let spare: usize = 0;
let capacity: u32 = 0;

function borrowZeroed(bytes: u32): usize {
  const block = borrow(bytes);
  memory.fill(block, 0, bytes);
  return block;
}

function recordAt(list: usize, index: u32): FunnelRecord {
  return changetype<FunnelRecord>(list + index * RECORD_BYTES);
}

/** Returns the index in `places` of the counter for a record's digit in one pass of the sort. */
function digitOf(stamp: u32, pass: u32): u32 {
  return pass * DIGITS + ((stamp >> (STEP_BITS + pass * DIGIT_BITS)) & (DIGITS - 1));
}

function rowOf(user: u32): usize {
  const index = user >> PAGE_BITS;
  if (!wordAt(pages, index)) setWord(pages, index, u32(borrowZeroed((stepCount * 8) << PAGE_BITS)));
  return wordAt(pages, index) + (user & ((1 << PAGE_BITS) - 1)) * stepCount * 8;
}

/** Starts a funnel. Requires: there are at most 16 steps. */
export function funnelStart(steps: u32): void {
  stepCount = steps;
  pages = borrowZeroed(4 << (32 - PAGE_BITS));
  reached = borrowZeroed(steps << 2);
  places = borrow((PASSES * DIGITS) << 2);
  capacity = 0;
}

/**
 * Makes room for `count` records, and returns where the host puts them: each step's records for the day, the last
 * step's first.
 */
export function funnelReserve(count: u32): usize {
  if (count > capacity) {
    capacity = count + (count >> 1);
    records = borrow(capacity * RECORD_BYTES);
    spare = borrow(capacity * RECORD_BYTES);
  }
  return records;
}

/** Adds the step's number to `count` records that the host has written, from `first` on. */
export function funnelMark(first: u32, count: u32, step: u32): void {
  for (let index = first; index < first + count; index++) {
    recordAt(records, index).stamp = (recordAt(records, index).stamp << STEP_BITS) | step;
  }
}

/** Sorts the records by time. It is a radix sort, so records with equal times keep their order. */
function sortByTime(count: u32): void {
  // Count the digits for all the passes in one read of the records.
  memory.fill(places, 0, (PASSES * DIGITS) << 2);
  for (let index: u32 = 0; index < count; index++) {
    for (let pass: u32 = 0; pass < PASSES; pass++) {
      const digit = digitOf(recordAt(records, index).stamp, pass);
      setWord(places, digit, wordAt(places, digit) + 1);
    }
  }
  for (let pass: u32 = 0; pass < PASSES; pass++) {
    // Turn this pass's counts into starting places, and then move each record to its digit's next place.
    for (let digit = pass * DIGITS, start: u32 = 0; digit < (pass + 1) * DIGITS; digit++) {
      const size = wordAt(places, digit);
      setWord(places, digit, start);
      start += size;
    }
    const source = records;
    const target = spare;
    for (let index: u32 = 0; index < count; index++) {
      const digit = digitOf(recordAt(source, index).stamp, pass);
      const place = wordAt(places, digit);
      setWord(places, digit, place + 1);
      store<u64>(target + place * RECORD_BYTES, load<u64>(source + index * RECORD_BYTES));
    }
    records = target;
    spare = source;
  }
}

/** Advances every user's chains by one day's records. Requires: `origin` is above 0, and the days come in order. */
export function funnelWalk(count: u32, origin: f64, within: f64): void {
  sortByTime(count);
  for (let index: u32 = 0; index < count; index++) {
    if (index + LOOK_AHEAD < count) prefetch(rowOf(recordAt(records, index + LOOK_AHEAD).user));
    const record = recordAt(records, index);
    if (!record.user) continue;
    const step = record.stamp & ((1 << STEP_BITS) - 1);
    const time = origin + f64(record.stamp >> STEP_BITS);
    const own = rowOf(record.user) + (step << 3);
    // The first step starts a chain. A later step continues the chain of the step before, if that began recently
    // enough.
    const start = step ? load<f64>(own - 8) : time;
    if (start === 0 || time - start > within) continue;
    // Count the user only the first time that they reach this step.
    if (load<f64>(own) === 0) setWord(reached, step, wordAt(reached, step) + 1);
    store<f64>(own, start);
  }
}

export function funnelReached(step: u32): f64 {
  return f64(wordAt(reached, step));
}
