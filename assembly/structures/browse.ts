// The reads that the host can make of any collection of names. Each takes the root of a table or of a pack.

import { BATCH } from "../../src/wasm/layout";
import { random, randomBelow } from "../base/hash";
import { addOutput, clearOutput } from "../base/workspace";
import { isPack, packOf } from "./pack";
import { Table } from "./table/table";

export function tableCount(root: usize): u32 {
  return isPack(root) ? u32(packOf(root).count) : changetype<Table>(root).count;
}

/** Returns the salt that decides a table's order. It is 1 while the names are in order of arrival. */
export function tableSalt(root: usize): u32 {
  return isPack(root) ? 1 : changetype<Table>(root).salt;
}

export function tableFind(root: usize, bytes: usize, length: u32): usize {
  return isPack(root) ? packOf(root).find(bytes, length) : changetype<Table>(root).find(bytes, length).name;
}

/**
 * Outputs about `wanted` names, those whose hashes come next from `from` on. Returns the next `from`, or 0 at the end.
 */
export function tableScan(root: usize, from: u32, wanted: u32): u32 {
  clearOutput();
  // A pack, or a table in order of arrival, is small enough to output whole.
  if (isPack(root)) {
    const pack = packOf(root);
    for (let name = pack.first; name < pack.end; name = pack.after(name)) addOutput(name);
    return 0;
  }
  const table = changetype<Table>(root);
  if (table.isOrdered) {
    for (let index: u32 = 0; index < table.count; index++) addOutput(table.slot(index).name);
    return 0;
  }
  // Choose a run of home slots in one segment, and work out `end`, the first hash whose home is beyond them.
  const segment = table.segmentOf(from);
  const bits = u64(32 - table.shift);
  const capacity = u64(segment.capacity);
  const firstHome = segment.home(from, table.shift);
  const homes = min(min(wanted, u32(BATCH)) * 2, segment.capacity - firstHome);
  const segmentStart = (u64(from) >> bits) << bits;
  const end = segmentStart + ((u64(firstHome + homes) << bits) + capacity - 1) / capacity;

  // Output every name with a hash from `from` up to `end`. Probing may have pushed one past the run, so go on to an
  // empty slot.
  let index = firstHome;
  for (let step: u32 = 0; step < segment.capacity; step++) {
    const slot = segment.slot(index);
    if (!slot.name && step >= homes) break;
    if (slot.name && slot.hash >= from && u64(slot.hash) < end) addOutput(slot.name);
    index = segment.after(index);
  }
  return u32(end);
}

/** Returns a name chosen uniformly at random. Requires: the collection is not empty. */
export function tableRandom(root: usize): usize {
  let rank = randomBelow(tableCount(root));
  if (isPack(root)) return packOf(root).at(rank);
  const table = changetype<Table>(root);
  if (table.isOrdered) return table.slot(rank).name;
  // Choose a segment in proportion to its count, and then try random slots in it until one is filled.
  let index: u32 = 0;
  while (rank >= table.segment(index).count) rank -= table.segment(index++).count;
  const segment = table.segment(index);
  let name: usize = 0;
  while (!name) name = segment.slot(randomBelow(segment.capacity)).name;
  return name;
}

/** Returns a random name more quickly than `tableRandom`, but only roughly uniformly, which is enough for eviction. */
export function tableSample(table: Table): usize {
  if (table.isOrdered) return tableRandom(changetype<usize>(table));
  let name: usize = 0;
  while (!name) {
    const hash = random();
    const segment = table.segmentOf(hash);
    name = segment.slot(segment.home(hash, table.shift)).name;
  }
  return name;
}
