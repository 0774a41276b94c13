// A t-digest as a key's value. Its block grows with its values, up to its room, so a large compression costs nothing until
// it is used.

import { T_DIGEST } from "../../src/wasm/layout";
import { passPointOfNoReturn, reserveEntries } from "../base/journal";
import { allocate, allocateZeroed, footprint, free } from "../base/memory";
import { Cell, replaceValue } from "../keyspace/cell";
import { defineEncoding } from "../keyspace/encodings";
import { addCentroid, Digest } from "../structures/centroids";

function create(): usize {
  return allocateZeroed(offsetof<Digest>());
}

function release(root: usize): bool {
  free(root);
  return true;
}

function rebase(_root: usize): void {}

defineEncoding(T_DIGEST, create, release, footprint, rebase);

/** Makes sure that so many more centroids can be added, and returns the digest, which may have moved. */
export function digestReserve(cell: Cell, more: f64): Digest {
  const digest = changetype<Digest>(cell.root);
  const used = digest.merged + digest.unmerged;
  if (min(used + more, digest.room) <= digest.allocated) return digest;
  reserveEntries(1);
  const allocated = min(max(used + more, 2 * digest.allocated), digest.room);
  const grown = allocate(offsetof<Digest>() + (u64(allocated) << 4));
  memory.copy(grown, cell.root, offsetof<Digest>() + (usize(used) << 4));
  changetype<Digest>(grown).allocated = allocated;
  replaceValue(cell, T_DIGEST, grown);
  return changetype<Digest>(grown);
}

/** Adds `count` f64s. */
export function digestAdd(cell: Cell, values: usize, count: u32): void {
  const digest = digestReserve(cell, count);
  passPointOfNoReturn(changetype<usize>(digest));
  for (let index: u32 = 0; index < count; index++) addCentroid(digest, load<f64>(values + (index << 3)), 1);
}

/** Adds another digest's centroids to a draft. Requires: that one has been compressed. */
export function digestAbsorb(draft: Cell, source: Digest): void {
  const digest = digestReserve(draft, source.merged);
  for (let index: u32 = 0; index < u32(source.merged); index++)
    addCentroid(digest, source.at(index).mean, source.at(index).weight);
  digest.least = min(digest.least, source.least);
  digest.greatest = max(digest.greatest, source.greatest);
}
