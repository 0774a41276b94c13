// A batch's rows into one key. Each kernel moves the rows that changed something to the front of the list and
// gives their number, so that the log gets no more than those.

import { NUMBER_FIELD } from "../../src/wasm/layout";
import { hashBytes } from "../base/hash";
import { passPointOfNoReturn } from "../base/journal";
import { nameEnd } from "../base/name";
import { Cell } from "../keyspace/cell";
import { Bitset, NOT_FOUND } from "../structures/bitset/bitset";
import { tableCount, tableFind } from "../structures/browse";
import { Sketch } from "../structures/hll/sketch";
import { isPack } from "../structures/pack";
import { IGNORE_ORDER, Table } from "../structures/table/table";
import { bitsetAddAll, bitsetExtend } from "../types/bitset";
import { fieldIncrement, Hash, hashPutNumber, headerOf, putInTable, spreadOut } from "../types/hash";
import { addToTable, parseInteger, setAdd, tableOf } from "../types/set";
import { SortedSet, scoreOf, sortedSetPut } from "../types/sorted-set";
import { Column, hashAt, ROWS_A_ROUND, roundHashes, setWord, wordAt } from "./column";
import { fillHash, fillSortedSet } from "./filling";
import { Identities } from "./identities";
import { addScores, countIn, totalAt } from "./totals";

/** Moving a member in a sorted set costs about as much as putting this many in a new one, in order. */
const MOVES_A_REBUILD: u32 = 4;
const FEWEST_REBUILT: u32 = 64;

/** The bit offset that a dictionary's field holds, as a number or as text, or NOT_FOUND. */
export function offsetIn(field: usize): i64 {
  if (headerOf(field) !== NUMBER_FIELD) return parseInteger(nameEnd(field), headerOf(field));
  const value = load<f64>(nameEnd(field));
  return value >= 0 && value <= f64(u32.MAX_VALUE) ? i64(value) : NOT_FOUND;
}

/** The rows of one round whose names must be looked up. */
const roundRows = memory.data(ROWS_A_ROUND * 4, 4);

/**
 * Writes each row's bit offset to `offsets`, by row. `known` has those of the codes met so far, plus 1. New names join
 * the dictionary with offsets from `next` on. Gives -1 if an offset, old or new, is not a u32.
 */
export function rowsNumber(
  cell: Cell,
  names: Column,
  rows: usize,
  count: u32,
  next: f64,
  offsets: usize,
  known: usize,
): i32 {
  const dictionary = spreadOut(cell);
  let added: u32 = 0;
  for (let taken: u32 = 0; taken < count; ) {
    // Gather a round of rows whose offsets are not known yet.
    let size: u32 = 0;
    for (; taken < count && size < ROWS_A_ROUND; taken++) {
      const row = wordAt(rows, taken);
      const stored = wordAt(known, names.code(row));
      setWord(offsets, row, stored - 1);
      setWord(roundRows, size, row);
      size += u32(stored === 0);
    }

    // Look them up side by side, and give each new name the next offset.
    names.prefetch(dictionary, roundRows, 0, size);
    for (let index: u32 = 0; index < size; index++) {
      const row = wordAt(roundRows, index);
      const field = dictionary.findPrefetched(index, hashAt(index), names.bytes(row), names.length(row));
      const offset = field ? offsetIn(field) : i64(next) + added;
      if (u64(offset) > u64(u32.MAX_VALUE)) return -1;
      setWord(offsets, row, u32(offset));
      setWord(known, names.code(row), u32(offset) + 1);
      if (field) continue;
      store<f64>(
        putInTable(dictionary, hashAt(index), names.bytes(row), names.length(row), NUMBER_FIELD),
        f64(offset),
      );
      setWord(rows, added++, row);
    }
  }
  return added;
}

/** It leaves the new offsets in the list, in place of their rows. */
export function rowsSetBits(bitmap: Bitset, offsets: usize, rows: usize, count: u32): u32 {
  let highest: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const offset = wordAt(offsets, wordAt(rows, index));
    setWord(rows, index, offset);
    highest = max(highest, offset);
  }
  bitsetExtend(bitmap, (highest >> 3) + 1);
  return bitsetAddAll(bitmap, rows, count);
}

export function rowsAddMembers(set: Cell, names: Column, rows: usize, count: u32): u32 {
  let added: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const table = tableOf(set);
    if (index % ROWS_A_ROUND === 0) names.prefetch(table, rows, index, count);
    const row = wordAt(rows, index);
    const bytes = names.bytes(row);
    const length = names.length(row);
    if (table ? addToTable(table, hashAt(index), bytes, length) : setAdd(set, bytes, length)) {
      setWord(rows, added++, row);
    }
  }
  return added;
}

/** Requires: room for them all is reserved. */
export function rowsAddToSketch(sketch: Sketch, names: Column, rows: usize, count: u32): u32 {
  passPointOfNoReturn(changetype<usize>(sketch));
  let raised: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const row = wordAt(rows, index);
    if (sketch.add(names.bytes(row), names.length(row))) setWord(rows, raised++, row);
  }
  return raised;
}

export function findMember(set: Cell, hash: u32, bytes: usize, length: u32): usize {
  if (isPack(set.root)) return tableFind(set.root, bytes, length);
  return changetype<SortedSet>(set.root).lookUp(hash, bytes, length).name;
}

export function putMember(set: Cell, hash: u32, bytes: usize, length: u32, score: f64): void {
  if (isPack(set.root)) sortedSetPut(set, bytes, length, score, false);
  else changetype<SortedSet>(set.root).put(hash, bytes, length, score);
}

/** Adds to a hash's field, and gives the sum, or -1 if the field holds no count. Nobody asks these for their order. */
export function addToCount(cell: Cell, hash: u32, bytes: usize, length: u32, amount: f64): f64 {
  const table = changetype<Hash | null>(isPack(cell.root) ? usize(0) : cell.root);
  const field = table ? table.lookUp(hash, bytes, length).name : tableFind(cell.root, bytes, length);
  const old = field ? countIn(field) : 0;
  if (old < 0) return -1;
  if (field && fieldIncrement(field, amount)) return old + amount;
  if (table) store<f64>(putInTable(table, hash, bytes, length, NUMBER_FIELD, IGNORE_ORDER), old + amount);
  else hashPutNumber(cell, bytes, length, old + amount);
  return old + amount;
}

/** Lets a hash grow at once for about `count` fields, and give up their order, in which a search goes one by one. */
export function hashExpect(cell: Cell, count: u32): void {
  if (count > IGNORE_ORDER) spreadOut(cell).expect(count);
}

/** Adds to a field, new or not. False, with nothing changed, if it holds text or the sum is not safe. */
export function hashAdd(cell: Cell, bytes: usize, length: u32, amount: f64): bool {
  const table = changetype<Hash | null>(isPack(cell.root) ? usize(0) : cell.root);
  const hash = hashBytes(bytes, length);
  const field = table ? table.lookUp(hash, bytes, length).name : tableFind(cell.root, bytes, length);
  if (field) return fieldIncrement(field, amount);
  if (table) store<f64>(putInTable(table, hash, bytes, length, NUMBER_FIELD), amount);
  else hashPutNumber(cell, bytes, length, amount);
  return true;
}

/** Looks the totals' names up side by side, so that their cache misses overlap. */
function prefetchTotals(table: Table, start: u32, count: u32): void {
  const size = min(ROWS_A_ROUND, count - start);
  for (let index: u32 = 0; index < size; index++) setWord(roundHashes, index, totalAt(start + index).hash);
  table.prefetchAll(roundHashes, size);
}

/** `rowsCount` for a hash's fields. Gives -1 if one holds no count. */
export function rowsTally(cell: Cell, names: Identities, rows: usize, count: u32): i32 {
  const distinct = names.count(rows, count);
  if (tableCount(cell.root) === 0 && distinct > IGNORE_ORDER) {
    fillHash(cell);
    return distinct;
  }
  const table = changetype<Hash | null>(distinct > IGNORE_ORDER ? changetype<usize>(spreadOut(cell)) : 0);
  if (table) table.expect(distinct);
  for (let index: u32 = 0; index < distinct; index++) {
    const total = totalAt(index);
    if (table && index % ROWS_A_ROUND === 0) prefetchTotals(table, index, distinct);
    total.sum = addToCount(cell, total.hash, total.bytes, total.length, total.sum);
    if (total.sum < 0) return -1;
  }
  return distinct;
}

/** Moves the rows whose names are in the table to the front, and gives their number. */
export function rowsFind(root: usize, names: Column, rows: usize, count: u32): u32 {
  let found: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const row = wordAt(rows, index);
    if (tableFind(root, names.bytes(row), names.length(row))) setWord(rows, found++, row);
  }
  return found;
}

/** Adds to each name's score the number of its rows. It leaves one row for each name, for `rowsCounted`. */
export function rowsCount(set: Cell, names: Identities, rows: usize, count: u32): u32 {
  const distinct = names.count(rows, count);
  if (distinct >= FEWEST_REBUILT && distinct * MOVES_A_REBUILD >= tableCount(set.root)) {
    addScores(set.root);
    fillSortedSet(set);
    return distinct;
  }
  for (let index: u32 = 0; index < distinct; index++) {
    const total = totalAt(index);
    const member = findMember(set, total.hash, total.bytes, total.length);
    if (member) total.sum += scoreOf(member);
    putMember(set, total.hash, total.bytes, total.length, total.sum);
  }
  return distinct;
}

/** The new total of the row that `rowsCount` or `rowsTally` left at `index`. */
export function rowsCounted(index: u32): f64 {
  return totalAt(index).sum;
}

/** Raises each name's score to its row's, from the f64s at `scores`. */
export function rowsRaise(set: Cell, names: Column, rows: usize, count: u32, scores: usize): u32 {
  let raised: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    if (index % ROWS_A_ROUND === 0) {
      names.prefetch(isPack(set.root) ? null : changetype<SortedSet>(set.root), rows, index, count);
    }
    const row = wordAt(rows, index);
    const score = load<f64>(scores + (row << 3));
    const member = findMember(set, hashAt(index), names.bytes(row), names.length(row));
    if (member && scoreOf(member) >= score) continue;
    putMember(set, hashAt(index), names.bytes(row), names.length(row), score);
    setWord(rows, raised++, row);
  }
  return raised;
}
