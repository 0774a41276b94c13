// A run is many strings that pass between host and core at once: their bytes back to back in the first
// stage, and a 32-bit word for each in the second.

import { LONGEST_RUN, SHORT_TEXT } from "../../src/wasm/layout";
import { hashBytes } from "../base/hash";
import { copyBytes, nameBytes, nameLength } from "../base/name";
import { addOutput, clearOutput, firstStage, secondStage } from "../base/workspace";
import { isPack, packOf } from "./pack";
import { Table } from "./table/table";

const hashes = memory.data(LONGEST_RUN * 4, 4);

/**
 * Returns the word for one string: its length in a run that goes in, or the address of its name in a run that goes out.
 */
export function runWord(index: u32): u32 {
  return load<u32>(secondStage + (index << 2));
}

/** Returns the hash of one string. Requires: `prefetchRun` has been called for this run. */
export function runHash(index: u32): u32 {
  return load<u32>(hashes + (index << 2));
}

/** Hashes the run's strings and prefetches their records in the table, so that the cache misses overlap. */
export function prefetchRun(table: Table, count: u32): void {
  for (let index: u32 = 0, bytes = firstStage; index < count; bytes += runWord(index++)) {
    store<u32>(hashes + (index << 2), hashBytes(bytes, runWord(index)));
  }
  table.prefetchAll(hashes, count);
}

/** Looks up each string of the run, and outputs the address of its name in the collection, or 0. */
export function tableFindRun(root: usize, count: u32): void {
  if (isPack(root)) {
    clearOutput();
    for (let index: u32 = 0, bytes = firstStage; index < count; bytes += runWord(index++)) {
      addOutput(packOf(root).find(bytes, runWord(index)));
    }
    return;
  }
  const table = changetype<Table>(root);
  prefetchRun(table, count);
  clearOutput();
  for (let index: u32 = 0, bytes = firstStage; index < count; bytes += runWord(index++)) {
    addOutput(table.lookUp(runHash(index), bytes, runWord(index)).name);
  }
}

/**
 * Copies the names that the second stage lists into the first, back to back. Returns their total length, or -1 unless
 * all are short and ASCII.
 */
export function joinAsciiNames(count: u32): i32 {
  let end = firstStage;
  for (let index: u32 = 0; index < count; index++) {
    const name = runWord(index);
    const length = nameLength(name);
    if (length > u32(SHORT_TEXT)) return -1;
    copyBytes(end, nameBytes(name), length);
    end += length;
  }
  // OR all the bytes together, with zeros after the end. A top bit in the result means that one was not ASCII.
  let seen = i8x16.splat(0);
  v128.store(end, seen);
  for (let at = firstStage; at < end; at += 16) seen = v128.or(seen, v128.load(at));
  return i8x16.bitmask(seen) ? -1 : i32(end - firstStage);
}
