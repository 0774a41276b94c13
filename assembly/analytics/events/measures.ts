// What is done with the chosen rows. A question turns on any of these.

import {
  ADDS_TOTALS,
  ADDS_VALUES,
  GATHERS_TRAILS,
  LARGEST_EXACT,
  LISTS_ROWS,
  MARKS_USERS,
  ROW_WORDS,
  UNITS,
} from "../../../src/wasm/event-layout";
import { allocateZeroed } from "../../base/memory";
import { wordAt } from "../column";
import { columnAt, columnCount } from "./columns";
import { scanTotals, Totals, totalsAt } from "./totals";
import { gather } from "./trails";
import { newVector, Vector } from "./vector";

/** So many rows' lists fit in the processor's first cache. */
export const ROUND_ROWS: u32 = 1024;

/** The chosen ones among up to `ROUND_ROWS` rows of a block. */
@unmanaged
export class Round {
  count: u32;
  /** These four have a u32 for each chosen row. `rows` counts from the round's first. */
  rows: usize;
  ids: usize;
  times: usize;
  groups: usize;
  /** These two go by row, chosen or not. `values` is 0 if the block has none. */
  masks: usize;
  values: usize;
  /** The round's first row in its block, and its number of rows. */
  first: u32;
  size: u32;
  /** The place of its first row's user in the log, and how far on each next one is. */
  position: u32;
  stride: u32;
  highestId: u32;
  groupCount: u32;
  /** What is added to a time to compare it with those of other days. */
  origin: u64;

  allocate(): void {
    const bytes = ROUND_ROWS << 2;
    this.rows = allocateZeroed(5 * bytes);
    this.ids = this.rows + bytes;
    this.times = this.ids + bytes;
    this.groups = this.times + bytes;
    this.masks = this.groups + bytes;
  }

  @inline valueAt(index: u32): f64 {
    return this.values ? load<f64>(this.values + (wordAt(this.rows, index) << 3)) : NaN;
  }
}

let measures: u32 = 0;
let atLeast: u32 = 1;
/** Marked users as a bitmap, or listed rows. The host empties it. */
let results = changetype<Vector>(0);
/** By id, how many events the user has had. Only `atLeast` needs it. */
let frequencies = changetype<Vector>(0);

/** Chooses the measures. Returns the list of results. */
export function scanMeasure(wanted: u32, fewestEvents: u32): Vector {
  measures = wanted;
  atLeast = fewestEvents;
  if (!results) {
    results = newVector();
    frequencies = newVector();
  }
  return results;
}

/** Adding this leaves a whole number below 2^51 in the low bits, which is quicker than a conversion that checks its range. */
const SHIFTER: f64 = 6755399441055744.0;

function wholeOf(whole: f64): i64 {
  return reinterpret<i64>(whole + SHIFTER) - reinterpret<i64>(SHIFTER);
}

function addValues(round: Round, list: usize): void {
  for (let index: u32 = 0; index < round.count; index++) {
    const value = round.valueAt(index);
    const totals = totalsAt(list, wordAt(round.groups, index));
    const units = floor(value * UNITS + 0.5);
    if (units / UNITS === value && abs(value) < LARGEST_EXACT) totals.units += wholeOf(units);
    else if (!Number.isNaN(value)) totals.rest += value;
  }
}

function markUsers(round: Round): void {
  results.cover((round.highestId >> 3) + 1, 1);
  if (atLeast > 1) frequencies.cover(round.highestId + 1, 4);
  const bitmap = results.data;
  const counts = frequencies;
  for (let index: u32 = 0; index < round.count; index++) {
    const id = wordAt(round.ids, index);
    if (!id) continue;
    if (atLeast > 1) {
      counts.setWord(id, counts.word(id) + 1);
      if (counts.word(id) < atLeast) continue;
    }
    const byte = bitmap + ((id - 1) >> 3);
    store<u8>(byte, u32(load<u8>(byte)) | (u32(0x80) >> ((id - 1) & 7)));
  }
}

/** Each row is its value as an f64, and then words: its place in the log, id, time, and code in each column. */
function listRows(round: Round): void {
  const bytes = (ROW_WORDS + columnCount()) << 2;
  const list = results.extend(round.count * bytes);
  for (let index: u32 = 0; index < round.count; index++) {
    const at = list + index * bytes;
    store<f64>(at, round.valueAt(index));
    store<u32>(at, round.position + wordAt(round.rows, index) * round.stride, 8);
    store<u32>(at, wordAt(round.ids, index), 12);
    store<u32>(at, wordAt(round.times, index), 16);
  }
  for (let number: u32 = 0; number < columnCount(); number++) {
    // The masks are needed no more, so their list takes the codes.
    const column = columnAt(number);
    column.translate(column.runCodes, round.first, round.size, round.masks, false);
    for (let index: u32 = 0; index < round.count; index++)
      store<u32>(
        list + index * bytes + ((ROW_WORDS + number) << 2),
        wordAt(round.masks, wordAt(round.rows, index)),
      );
  }
}

export function measure(round: Round): void {
  scanTotals().cover(round.groupCount, offsetof<Totals>());
  const list = scanTotals().data;
  const count = round.count;
  const groups = round.groups;
  if (measures & ADDS_TOTALS)
    for (let index: u32 = 0; index < count; index++) totalsAt(list, wordAt(groups, index)).events += 1;
  if (measures & ADDS_VALUES && round.values) addValues(round, list);
  if (measures & MARKS_USERS) markUsers(round);
  if (measures & GATHERS_TRAILS)
    gather(count, round.ids, groups, round.times, round.rows, round.masks, round.origin, round.highestId);
  if (measures & LISTS_ROWS) listRows(round);
}
