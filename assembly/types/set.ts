// A set: a bitset while every member is the plain decimal text of a 32-bit unsigned integer, else names in a
// pack or a table.

import { INTEGER_SET, TABLE_SET } from "../../src/wasm/layout";
import { hashBytes } from "../base/hash";
import { defineStep, JournalEntry, record, reserveEntries, settleNothing } from "../base/journal";
import { footprint, free, requireRoom } from "../base/memory";
import { nameBytes, nameLength, newName } from "../base/name";
import { firstStage } from "../base/workspace";
import { Cell, cellMove, newDraft } from "../keyspace/cell";
import { defineEncoding } from "../keyspace/encodings";
import { Bitset, NOT_FOUND } from "../structures/bitset/bitset";
import { tableFind } from "../structures/browse";
import { emptyPackIn, isPack, packOf } from "../structures/pack";
import { prefetchRun, runHash, runWord } from "../structures/runs";
import { Table } from "../structures/table/table";
import { bitsetAdd, bitsetRemove } from "./bitset";
import { removeRecord, repack, restoreRecord, unpack } from "./records";

/** The least that a member of a table takes: the smallest block, plus its share of slots in the fullest table. */
export const LEAST_BYTES_A_MEMBER: f64 = 26;
/** Up to this many members stay in order of arrival, since Redis replies in that order for a set so small. */
const KEEP_ORDER: u32 = 128;
const MOST_DIGITS: u32 = 10;
export const digits = memory.data(MOST_DIGITS + 16);

const empty = emptyPackIn(memory.data(4, 4), 0);

function create(): usize {
  return empty;
}

function release(root: usize): bool {
  if (isPack(root)) packOf(root).release();
  else if (changetype<Table>(root).freeSome(free)) free(root);
  else return false;
  return true;
}

function size(root: usize): u64 {
  return isPack(root) ? packOf(root).footprint() : footprint(root) + changetype<Table>(root).footprint(0);
}

function rebase(root: usize): void {
  if (!isPack(root)) changetype<Table>(root).rebase();
}

defineEncoding(TABLE_SET, create, release, size, rebase);

function undoMember(entry: JournalEntry): void {
  restoreRecord(entry);
  free(entry.added);
}

const MEMBER_PUT = defineStep(undoMember, settleNothing);

/** Returns the u32 whose plain decimal text these bytes are, or NOT_FOUND. */
export function parseInteger(bytes: usize, length: u32): i64 {
  if (!length || length > MOST_DIGITS || (length > 1 && load<u8>(bytes) === 0x30)) return NOT_FOUND;
  let value: i64 = 0;
  for (let index: u32 = 0; index < length; index++) {
    const digit = u32(load<u8>(bytes + index)) - 0x30;
    if (digit > 9) return NOT_FOUND;
    value = value * 10 + digit;
  }
  return value > i64(u32.MAX_VALUE) ? NOT_FOUND : value;
}

/** Writes a number's decimal text to `digits`, and returns its length. */
export function printInteger(value: u32): u32 {
  let length: u32 = 1;
  for (let rest = value; rest >= 10; rest /= 10) length++;
  for (let index = length; index > 0; value /= 10) store<u8>(digits + --index, 0x30 + (value % 10));
  return length;
}

export function addToTable(table: Table, hash: u32, bytes: usize, length: u32): bool {
  if (table.lookUp(hash, bytes, length).name) return false;
  reserveEntries(1);
  table.reserve(hash, KEEP_ORDER);
  const member = newName(bytes, length);
  table.insert(hash, member);
  record(MEMBER_PUT, changetype<usize>(table), member, 0);
  return true;
}

/** Returns the set's table, or null while the set is a bitset or a pack. */
export function tableOf(cell: Cell): Table | null {
  return cell.encoding === TABLE_SET && !isPack(cell.root) ? changetype<Table>(cell.root) : null;
}

function addName(cell: Cell, bytes: usize, length: u32): bool {
  if (isPack(cell.root)) {
    const pack = packOf(cell.root);
    if (pack.find(bytes, length)) return false;
    if (pack.admits(0, length, 0)) return repack(cell, 0, pack.end, bytes, length, 0) !== 0;
    // The member does not fit in the pack, so move them all to a table.
    const old = unpack(cell, offsetof<Table>());
    for (let name = old.first; name < old.end; name = old.after(name)) {
      addName(cell, nameBytes(name), nameLength(name));
    }
  }
  return addToTable(changetype<Table>(cell.root), hashBytes(bytes, length), bytes, length);
}

/** Converts a set of integers into a set of names, so that it can take a member that is no integer. */
function convertToNames(cell: Cell): void {
  const integers = changetype<Bitset>(cell.root);
  requireRoom(f64(integers.count) * LEAST_BYTES_A_MEMBER);
  const names = newDraft(TABLE_SET);
  for (let value = integers.next(0, true); value !== NOT_FOUND; value = integers.after(value)) {
    addName(names, digits, printInteger(u32(value)));
  }
  cellMove(cell, names);
}

export function setAddInteger(cell: Cell, value: u32): bool {
  if (cell.encoding === INTEGER_SET) return bitsetAdd(changetype<Bitset>(cell.root), value);
  return addName(cell, digits, printInteger(value));
}

export function setAdd(cell: Cell, bytes: usize, length: u32): bool {
  if (cell.encoding === INTEGER_SET) {
    const value = parseInteger(bytes, length);
    if (value !== NOT_FOUND) return setAddInteger(cell, u32(value));
    convertToNames(cell);
  }
  return addName(cell, bytes, length);
}

/** Adds the run of `count` strings that the host has staged, and returns how many were new. */
export function setAddRun(cell: Cell, count: u32): u32 {
  const table = tableOf(cell);
  let added: u32 = 0;
  if (table) prefetchRun(table, count);
  for (let index: u32 = 0, bytes = firstStage; index < count; bytes += runWord(index++)) {
    const length = runWord(index);
    added += u32(table ? addToTable(table, runHash(index), bytes, length) : setAdd(cell, bytes, length));
  }
  return added;
}

export function setHas(cell: Cell, bytes: usize, length: u32): bool {
  if (cell.encoding !== INTEGER_SET) return tableFind(cell.root, bytes, length) !== 0;
  const value = parseInteger(bytes, length);
  return value !== NOT_FOUND && changetype<Bitset>(cell.root).has(u32(value));
}

export function setRemove(cell: Cell, bytes: usize, length: u32): bool {
  if (cell.encoding !== INTEGER_SET) return removeRecord(cell.root, 0, bytes, length);
  const value = parseInteger(bytes, length);
  return value !== NOT_FOUND && bitsetRemove(changetype<Bitset>(cell.root), u32(value));
}
