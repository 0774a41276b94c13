// Walks a log of event blocks, which src/analytics/indexes/events/blocks.ts draws, or a sequence of one event name.

import {
  CONTINUES_RUN,
  DECLARATIONS,
  FIRST_DIMENSION,
  FLAG_BITS,
  HAS_VALUES,
} from "../../../src/wasm/event-layout";
import { allocateZeroed } from "../../base/memory";
import { Column, columnAt, columnCount, dimensionNamed } from "./columns";
import { takeRows } from "./rows";

const MOST_COLUMNS: u32 = 256;
const DAMAGED = -1;

/** One column of the run at hand, whether or not the question reads it. */
@unmanaged
class Stored {
  nameCount: u32;
  column: Column | null;
}

let stored: usize = 0;
let storedCount: u32 = 0;
/** Where the next varint is. */
let cursor: usize = 0;

function storedAt(index: u32): Stored {
  return changetype<Stored>(stored + index * offsetof<Stored>());
}

function takeVarint(): u32 {
  let value: u32 = 0;
  for (let shift: u32 = 0; shift < 35; shift += 7) {
    const byte: u32 = load<u8>(cursor++);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

function declare(column: Column | null): void {
  const own = storedAt(storedCount++);
  own.nameCount = 0;
  own.column = column && (column.isTested || column.keepsNames) ? column : null;
}

function startRun(): void {
  if (!stored) stored = allocateZeroed(MOST_COLUMNS * offsetof<Stored>());
  for (let index: u32 = 0; index < columnCount(); index++) columnAt(index).restart();
  storedCount = 0;
  declare(null);
  declare(columnAt(0));
  declare(columnAt(1));
}

/** Adds the block's new names to the run's dictionaries. Returns false if they make no sense. */
function takeNames(end: usize): bool {
  for (let left = takeVarint(); left > 0; left--) {
    const index: u32 = load<u8>(cursor++);
    const length = takeVarint();
    if (cursor > end || length > u32(end - cursor) || index >= storedCount) return false;
    if (index === DECLARATIONS) {
      if (storedCount === MOST_COLUMNS) return false;
      declare(dimensionNamed(cursor, length));
    } else {
      const column = storedAt(index).column;
      storedAt(index).nameCount++;
      if (column) column.learn(cursor, length);
    }
    cursor += length;
  }
  return true;
}

function takeBlock(end: usize, position: u32): bool {
  const head = takeVarint();
  const rows = head >> FLAG_BITS;
  if (!(head & CONTINUES_RUN)) startRun();
  if (storedCount < u32(FIRST_DIMENSION) || !takeNames(end)) return false;

  // Find each column's codes. Their width follows from the size of the dictionary.
  const users = cursor;
  let rowBytes: u32 = head & HAS_VALUES ? 16 : 8;
  for (let index: u32 = 1; index < storedCount; index++) {
    const own = storedAt(index);
    const width: u32 = own.nameCount === 0 ? 0 : own.nameCount < 0x100 ? 1 : own.nameCount < 0x10000 ? 2 : 4;
    const column = own.column;
    if (column) {
      column.codes = users + rows * rowBytes;
      column.width = width;
    }
    rowBytes += width;
  }
  if (users > end || u64(rows) * rowBytes !== u64(end - users)) return false;
  const values = head & HAS_VALUES ? users + 8 * rows : 0;
  takeRows(rows, users, users + 4 * rows, 4, values, u32.MAX_VALUE, position);
  return true;
}

/**
 * Takes the whole blocks among `length` bytes, which are at `position` in their log. Returns how many bytes those are,
 * or -1 if one is damaged.
 */
export function scanBlocks(start: usize, length: u32, position: u32): i32 {
  const end = start + length;
  let done = start;
  while (done < end) {
    cursor = done;
    const size = takeVarint();
    if (cursor > end || size > u32(end - cursor)) break;
    done = cursor + size;
    if (size > 0 && !takeBlock(done, position - u32(start))) return DAMAGED;
  }
  return i32(done - start);
}

/** The same for a sequence, all of whose records pass the tests of `mask`. Requires: no column is tested. */
export function scanSequence(start: usize, length: u32, position: u32, mask: u32): i32 {
  takeRows(length >> 3, start, start + 4, 8, 0, mask, position - u32(start));
  return i32(length & ~7);
}
