// A set: a bitset while every member is the plain decimal text of a 32-bit unsigned integer, else a table.

import { INTEGER_SET, TABLE_SET } from "../../src/wasm/layout";
import { bitsetAdd } from "../bitset/api";
import { Bitset, NOT_FOUND } from "../bitset/bitset";
import { hashBytes } from "../hash";
import { MEMBER_PUT, record, reserveEntries } from "../journal";
import { Cell, cellMove, newDraft } from "../keyspace/cell";
import { free, secure } from "../memory";
import { nameBytes, nameLength, newName } from "../name";
import { Table } from "../table/table";

/** Up to this many members, Redis replies in order of arrival, and so do we. */
const KEEP_ORDER: u32 = 128;
/** The smallest block, and a slot in the fullest table. */
const LEAST_BYTES_A_MEMBER: f64 = 26;
const MOST_DIGITS: u32 = 10;
const digits = memory.data(MOST_DIGITS + 16);

function parseInteger(bytes: usize, length: u32): i64 {
  if (!length || length > MOST_DIGITS || (length > 1 && load<u8>(bytes) === 0x30)) return NOT_FOUND;
  let value: i64 = 0;
  for (let index: u32 = 0; index < length; index++) {
    const digit = u32(load<u8>(bytes + index)) - 0x30;
    if (digit > 9) return NOT_FOUND;
    value = value * 10 + digit;
  }
  return value > i64(u32.MAX_VALUE) ? NOT_FOUND : value;
}

/** Writes `digits` and gives their number. */
function printInteger(value: u32): u32 {
  let length: u32 = 1;
  for (let rest = value; rest >= 10; rest /= 10) length++;
  for (let index = length; index > 0; value /= 10) store<u8>(digits + --index, 0x30 + (value % 10));
  return length;
}

function addToTable(table: Table, hash: u32, bytes: usize, length: u32): bool {
  if (table.lookUp(hash, bytes, length).name) return false;
  reserveEntries(1);
  table.reserve(hash, KEEP_ORDER);
  const member = newName(bytes, length);
  table.insert(hash, member);
  record(MEMBER_PUT, changetype<usize>(table), member, 0);
  return true;
}

export function setAddInteger(cell: Cell, value: u32): bool {
  if (cell.encoding === INTEGER_SET) return bitsetAdd(changetype<Bitset>(cell.root), value);
  const length = printInteger(value);
  return addToTable(changetype<Table>(cell.root), hashBytes(digits, length), digits, length);
}

export function setAdd(cell: Cell, bytes: usize, length: u32): bool {
  if (cell.encoding === INTEGER_SET) {
    const value = parseInteger(bytes, length);
    if (value !== NOT_FOUND) return setAddInteger(cell, u32(value));
    const table = newDraft(TABLE_SET);
    setFilter(table, cell, null, false, f64.MAX_SAFE_INTEGER);
    cellMove(cell, table);
  }
  return addToTable(changetype<Table>(cell.root), hashBytes(bytes, length), bytes, length);
}

export function setHas(cell: Cell, bytes: usize, length: u32): bool {
  if (cell.encoding === TABLE_SET) return changetype<Table>(cell.root).find(bytes, length).name !== 0;
  const value = parseInteger(bytes, length);
  return value !== NOT_FOUND && changetype<Bitset>(cell.root).has(u32(value));
}

export function setRemove(cell: Cell, bytes: usize, length: u32): bool {
  if (cell.encoding === INTEGER_SET) {
    const value = parseInteger(bytes, length);
    return value !== NOT_FOUND && changetype<Bitset>(cell.root).remove(u32(value));
  }
  const table = changetype<Table>(cell.root);
  const slot = table.find(bytes, length);
  const member = slot.name;
  if (!member) return false;
  table.remove(slot);
  free(member);
  return true;
}

/** The inverse of an odd number modulo 2^32, by Newton's method. */
function inverse(odd: u32): u32 {
  let guess = odd;
  for (let round = 0; round < 4; round++) guess *= 2 - odd * guess;
  return guess;
}

function filterIntegers(
  into: Cell | null,
  source: Bitset,
  other: Cell | null,
  keepShared: bool,
  enough: u64,
): u64 {
  if (into && into.encoding === TABLE_SET && !other) {
    secure((f64(source.count) - f64(changetype<Table>(into.root).count)) * LEAST_BYTES_A_MEMBER);
  }
  let kept: u64 = 0;
  for (let value = source.next(0, true); value !== NOT_FOUND && kept < enough; ) {
    if (!other || setHas(other, digits, printInteger(u32(value))) === keepShared) {
      if (into) setAddInteger(into, u32(value));
      kept++;
    }
    value = value === i64(u32.MAX_VALUE) ? NOT_FOUND : source.next(u32(value) + 1, true);
  }
  return kept;
}

function filterTable(
  into: Cell | null,
  source: Table,
  other: Cell | null,
  keepShared: bool,
  enough: u64,
): u64 {
  // Taking the salt out of a stored hash is far cheaper than hashing again.
  const unsalt = inverse(source.salt);
  let kept: u64 = 0;
  for (let index: u32 = 0; index < source.segmentCount; index++) {
    const segment = source.segment(index);
    for (let at: u32 = 0; at < segment.capacity && kept < enough; at++) {
      const member = segment.slot(at).name;
      if (!member) continue;
      const hash = segment.slot(at).hash * unsalt;
      const bytes = nameBytes(member);
      const length = nameLength(member);
      if (other) {
        const isShared =
          other.encoding === TABLE_SET
            ? changetype<Table>(other.root).lookUp(hash, bytes, length).name !== 0
            : setHas(other, bytes, length);
        if (isShared !== keepShared) continue;
      }
      if (into && into.encoding === TABLE_SET) addToTable(changetype<Table>(into.root), hash, bytes, length);
      else if (into) setAdd(into, bytes, length);
      kept++;
    }
  }
  return kept;
}

/**
 * Counts, up to `enough`, the members of `source` that `other` has (`keepShared`) or lacks, and adds them
 * to `into`. With no `other`, every member counts.
 */
export function setFilter(
  into: Cell | null,
  source: Cell,
  other: Cell | null,
  keepShared: bool,
  enough: f64,
): f64 {
  return f64(
    source.encoding === INTEGER_SET
      ? filterIntegers(into, changetype<Bitset>(source.root), other, keepShared, u64(enough))
      : filterTable(into, changetype<Table>(source.root), other, keepShared, u64(enough)),
  );
}
