// A cutter takes up to ROUND rows from the text, and notes where the fields in use lie. It copies nothing.
//
//   text      ann,2026-03-02,"a ""big"" hat"\n bo,soon\n
//
//             row 0             row 1
//   slot 0    ann               bo            each slot is ROUND spans: [start: u32][end: u32]
//   slot 1    "a ""big"" hat"   (empty)       a span keeps its quotes, and a missing field's is empty
//   lines     0                 1             counted from the text's start
//   starts    0                 31            as addresses
//   faults    0                 0
//
// The host gives each field in use a slot, and -1 to the others.

import { ROUND } from "../../src/report/scanner/layout";
import { afterSpaces, byteAt, LINE_FEED } from "./bytes";

const BYTE_ORDER_MARK: u32 = 0xbfbbef;

export const lines = memory.data(ROUND * 4, 4);
export const starts = memory.data(ROUND * 4, 4);
export const faults = memory.data(ROUND * 4, 4);

/** Where the next row starts, and its line. */
export let cursor: usize = 0;
export let line: u32 = 0;
export let textEnd: usize = 0;
/** Whether the input ends with this text. */
export let isLast: bool = false;

let spans: usize = 0;
let slotCount: u32 = 0;

/** Requires: the text ends in a line feed, and `table` has room for the slots. */
export function beginText(start: usize, end: usize, endsInput: bool, table: usize, slots: u32): void {
  moveTo(start, 0);
  textEnd = end;
  isLast = endsInput;
  spans = table;
  slotCount = slots;
}

export function moveTo(address: usize, itsLine: u32): void {
  cursor = address;
  line = itsLine;
}

export function wordAt(list: usize, index: u32): u32 {
  return load<u32>(list + (index << 2));
}

export function setWord(list: usize, index: u32, value: u32): void {
  store<u32>(list + (index << 2), value);
}

export function startOf(list: usize, row: u32): usize {
  return load<u32>(list + (row << 3));
}

export function endOf(list: usize, row: u32): usize {
  return load<u32>(list + (row << 3), 4);
}

export function putSpan(list: usize, row: u32, start: usize, end: usize): void {
  store<u64>(list + (row << 3), u64(start) | (u64(end) << 32));
}

export function spansOf(slot: i32): usize {
  return spans + slot * (ROUND * 8);
}

export function note(slot: i32, row: u32, start: usize, end: usize): void {
  if (slot >= 0) putSpan(spansOf(slot), row, start, end);
}

export function clearRow(row: u32): void {
  for (let slot: u32 = 0; slot < slotCount; slot++) putSpan(spansOf(slot), row, 0, 0);
}

/** Moves the cursor past blank lines, and prepares a row there. False if the round is full or the text has ended. */
export function beginRow(row: u32): bool {
  while (row < u32(ROUND) && cursor < textEnd) {
    // Files that were joined keep their byte-order marks.
    if ((load<u32>(cursor) & 0xffffff) === BYTE_ORDER_MARK) cursor += 3;
    const first = afterSpaces(cursor);
    if (byteAt(first) === LINE_FEED) {
      moveTo(first + 1, line + 1);
      continue;
    }
    setWord(lines, row, line);
    setWord(starts, row, u32(cursor));
    setWord(faults, row, 0);
    clearRow(row);
    return true;
  }
  return false;
}

export function refuseRow(row: u32, fault: u32): void {
  setWord(faults, row, fault);
  clearRow(row);
}
