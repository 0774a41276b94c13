// A string that is not a bitmap or a HyperLogLog. It is held as a whole number in the cell's `value`, as a name after
// the key in the cell's own block, or as a name in a separate block.

import { INTEGER_STRING, LONG_NAME, NO_VALUE, RAW_STRING, SHORT_STRING } from "../../src/wasm/layout";
import { passPointOfNoReturn, reserveEntries } from "../base/journal";
import { capacityOf, footprint, free } from "../base/memory";
import { copyBytes, nameBytes, nameEnd, nameLength, newBlankName, newName } from "../base/name";
import { Cell, replaceValue } from "../keyspace/cell";
import { defineEncoding } from "../keyspace/encodings";

function create(): usize {
  return newName(0, 0);
}

function release(root: usize): bool {
  free(root);
  return true;
}

function rebase(_root: usize): void {}

defineEncoding(RAW_STRING, create, release, footprint, rebase);

export function cellSetInteger(cell: Cell, value: f64): void {
  reserveEntries(1);
  replaceValue(cell, INTEGER_STRING, reinterpret<u64>(value));
}

function fitsInCell(cell: Cell, length: u32): bool {
  if (cell.isDraft || length >= u32(LONG_NAME)) return false;
  const block = changetype<usize>(cell);
  return nameEnd(cell.name) + 1 + length <= block + capacityOf(block);
}

/** Appends bytes, by building a new string. Requires: the cell has no value, or a string that is held as a name. */
export function cellAppend(cell: Cell, bytes: usize, length: u32): void {
  reserveEntries(1);
  const old = cell.encoding === NO_VALUE ? 0 : nameLength(cell.root);
  const name = newBlankName(old + length);
  if (old) copyBytes(nameBytes(name), nameBytes(cell.root), old);
  copyBytes(nameBytes(name) + old, bytes, length);
  replaceValue(cell, RAW_STRING, name);
}

/** Sets the cell to a string. With `inPlace` it may write over the old one, which passes the point of no return. */
export function cellSetBytes(cell: Cell, bytes: usize, length: u32, inPlace: u32): void {
  reserveEntries(1);
  if ((inPlace || cell.encoding === NO_VALUE) && fitsInCell(cell, length)) {
    // Keep the string in the cell's own block, after the key.
    const name = nameEnd(cell.name);
    if (cell.encoding !== NO_VALUE) passPointOfNoReturn(name);
    store<u8>(name, length);
    copyBytes(name + 1, bytes, length);
    if (cell.encoding !== SHORT_STRING) replaceValue(cell, SHORT_STRING, name);
  } else if (inPlace && cell.encoding === RAW_STRING && nameLength(cell.root) === length) {
    // The old string has the same length, so reuse its block.
    passPointOfNoReturn(cell.root);
    copyBytes(nameBytes(cell.root), bytes, length);
  } else {
    replaceValue(cell, RAW_STRING, newName(bytes, length));
  }
}
