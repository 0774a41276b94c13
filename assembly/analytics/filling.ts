// Builds a new hash or sorted set from the totals, and gives it to a key. It is quicker than adding them one by one:
// their names all differ, so none is looked up, and a draft needs no journal.

import {
  FIELD_HEADER_BYTES,
  HASH,
  LONG_NAME,
  NUMBER_FIELD,
  SCORE_BYTES,
  SORTED_SET,
} from "../../src/wasm/layout";
import { allocate, blockSize, free, splitOff } from "../base/memory";
import { copyBytes, nameEnd, newName } from "../base/name";
import { Cell, cellMove, newDraft } from "../keyspace/cell";
import { IGNORE_ORDER, SPREAD_ABOVE, Table } from "../structures/table/table";
import { spreadOut } from "../types/hash";
import { unpack } from "../types/records";
import { SORTED_SET_BYTES, SortedSet } from "../types/sorted-set";
import { rankedAt, sortTotals } from "./ranking";
import { totalAt, totalCount } from "./totals";

/** A short name is copied as one vector, which may run past its record. */
const VECTOR_BYTES: u32 = 16;

function putOneByOne(table: Table, before: u32, after: u32): void {
  for (let index: u32 = 0; index < totalCount; index++) {
    const total = totalAt(index);
    table.reserve(total.hash, IGNORE_ORDER);
    total.note = u32(newName(total.bytes, total.length, before, after));
    table.insert(total.hash, total.note);
  }
}

/**
 * Cuts all the records from one block, which costs a fraction of allocating each. Nothing may fail in the loop, or the
 * uncut rest would leak.
 */
function putFromBlock(table: Table, before: u32, after: u32, bytes: usize): void {
  let rest = allocate(bytes + VECTOR_BYTES);
  for (let index: u32 = 0; index < totalCount; index++) {
    const total = totalAt(index);
    const name = rest + before;
    store<u8>(name, total.length);
    if (total.length <= VECTOR_BYTES) v128.store(name + 1, v128.load(total.bytes));
    else copyBytes(name + 1, total.bytes, total.length);
    rest = splitOff(rest, before + 1 + total.length + after);
    total.note = u32(name);
    table.place(total.hash * table.salt, 0, name);
  }
  table.count = totalCount;
  free(rest);
}

/**
 * Puts every total's name in the table, with `before` and `after` bytes around it for the caller to write. It leaves
 * each name's address in the total's `note`. Requires: the table is empty.
 */
function putNames(table: Table, before: u32, after: u32): void {
  table.expect(totalCount);
  let bytes: usize = 0;
  let longest: u32 = 0;
  for (let index: u32 = 0; index < totalCount; index++) {
    bytes += blockSize(before + 1 + totalAt(index).length + after);
    longest = max(longest, totalAt(index).length);
  }
  // The quick way handles only a flat table and names with a one-byte length.
  if (totalCount > SPREAD_ABOVE || longest >= u32(LONG_NAME)) putOneByOne(table, before, after);
  else putFromBlock(table, before, after, bytes);
}

/** Gives the cell a hash from each total's name to its sum. Requires: there is at least one total. */
export function fillHash(cell: Cell): void {
  const draft = newDraft(HASH);
  putNames(spreadOut(draft), FIELD_HEADER_BYTES, sizeof<f64>());
  for (let index: u32 = 0; index < totalCount; index++) {
    const total = totalAt(index);
    store<i32>(total.note - FIELD_HEADER_BYTES, NUMBER_FIELD);
    store<f64>(nameEnd(total.note), total.sum);
  }
  cellMove(cell, draft);
}

/** Gives the cell a sorted set of the totals' names, scored by their sums. Requires: there is at least one total. */
export function fillSortedSet(cell: Cell): void {
  const ranking = sortTotals();
  const draft = newDraft(SORTED_SET);
  unpack(draft, SORTED_SET_BYTES);
  const set = changetype<SortedSet>(draft.root);
  putNames(set, SCORE_BYTES, 0);
  for (let rank: u32 = 0; rank < totalCount; rank++) {
    const total = rankedAt(ranking, rank);
    store<f64>(total.note - SCORE_BYTES, total.sum);
    set.list.append(total.sum, total.note);
  }
  cellMove(cell, draft);
}
