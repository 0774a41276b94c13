// A scalable Bloom filter (Almeida and others, 2007). An item sets some bits of the newest layer, at places that two hashes
// give (Kirsch and Mitzenmacher, 2006). A layer that holds its capacity is followed by a larger one with half its error.

import {
  BLOOM,
  BLOOM_BITS_AN_ENTRY,
  BLOOM_CAPACITY,
  BLOOM_ERROR,
  BLOOM_EXPANSION,
  BLOOM_OPTIONS,
  BLOOM_PROBES,
  CANNOT_GROW,
  FILTER_FULL,
  FILTER_ITEMS,
  LARGEST_LAYER,
  NON_SCALING,
} from "../../src/wasm/layout";
import { passPointOfNoReturn, saveForUndo } from "../base/journal";
import { naturalLog } from "../base/logarithm";
import { defineEncoding } from "../keyspace/encodings";
import { itemAt } from "../structures/items";
import {
  createLayers,
  Layer,
  layersAdd,
  rebaseLayers,
  releaseLayers,
  sizeOfLayers,
} from "../structures/layers";
import { MULTIPLIER_64, murmur64 } from "../structures/murmur";

defineEncoding(BLOOM, createLayers, releaseLayers, sizeOfLayers, rebaseLayers);

// Redis has ln 2 and its square to fifteen digits, which decides some sizes.
// biome-ignore lint/suspicious/noApproximativeNumericConstant: the digits that Redis lacks must be left out.
const LN2: f64 = 0.693147180559945;
const LN2_SQUARED: f64 = 0.480453013918201;

const LOOK = 0;
const SET = 1;
const SET_UNDOABLY = 2;

/** Adds a layer, and returns whether it could: it must not be too large, nor its error too small for a double. */
export function bloomGrow(root: Layer, capacity: f64, error: f64): bool {
  if (error === 0) return false;
  const bitsAnEntry = -(naturalLog(error) / LN2_SQUARED);
  const length = 8 * max(1, ceil(floor(capacity * bitsAnEntry) / 64));
  if (!(length <= LARGEST_LAYER)) return false;
  const layer = layersAdd(root, u32(length));
  layer.set(BLOOM_CAPACITY, capacity);
  layer.set(BLOOM_ERROR, error);
  layer.set(BLOOM_BITS_AN_ENTRY, bitsAnEntry);
  layer.set(BLOOM_PROBES, ceil(LN2 * bitsAnEntry));
  return true;
}

/** Returns whether all of an item's bits were set. Probe i is bit (first + i * step) mod bits, where the sum wraps at 2^64. */
function probe(layer: Layer, first: u64, step: u64, action: i32): bool {
  const bits = u64(layer.length) << 3;
  let wereAllSet = true;
  let hash = first;
  for (let left = u32(layer.get(BLOOM_PROBES)); left; left--, hash += step) {
    const bit = hash % bits;
    const address = layer.bytes + usize(bit >> 3);
    const byte: u32 = load<u8>(address);
    const mask: u32 = 1 << (u32(bit) & 7);
    if (action === LOOK) {
      if (!(byte & mask)) return false;
      continue;
    }
    if (action === SET_UNDOABLY && !(byte & mask)) saveForUndo(layer.bytes + (usize(bit >> 3) & ~7), 1);
    wereAllSet = bool(u32(wereAllSet) & u32((byte & mask) !== 0));
    store<u8>(address, byte | mask);
  }
  return wereAllSet;
}

function isInAny(layer: Layer | null, first: u64, step: u64): bool {
  while (layer) {
    if (probe(layer, first, step, LOOK)) return true;
    layer = layer.older;
  }
  return false;
}

/** Returns 1 if the item is new, 0 if it seems to be there, and else why it cannot be added. */
function add(root: Layer, first: u64, step: u64, action: i32): i32 {
  let layer = root.newest;
  const isFull = layer.get(FILTER_ITEMS) >= layer.get(BLOOM_CAPACITY);
  if (isInAny(isFull ? layer : layer.older, first, step)) return 0;
  if (isFull) {
    if (u32(root.get(BLOOM_OPTIONS)) & NON_SCALING) return FILTER_FULL;
    if (!bloomGrow(root, layer.get(BLOOM_CAPACITY) * root.get(BLOOM_EXPANSION), layer.get(BLOOM_ERROR) / 2))
      return CANNOT_GROW;
    layer = root.newest;
  }
  if (probe(layer, first, step, action)) return 0;
  layer.set(FILTER_ITEMS, layer.get(FILTER_ITEMS) + 1);
  root.set(FILTER_ITEMS, root.get(FILTER_ITEMS) + 1);
  return 1;
}

/** Gives each item the result of `add`, and stops after one that fails. Returns how many have a result. */
export function bloomAdd(root: Layer, bytes: usize, items: usize, count: u32): u32 {
  // Only a new layer can fail for memory, so the bits need the journal only if one may come.
  const mayGrow = root.newest.get(FILTER_ITEMS) + f64(count) > root.newest.get(BLOOM_CAPACITY);
  if (mayGrow) {
    saveForUndo(root.addressOf(FILTER_ITEMS), 1);
    saveForUndo(root.newest.addressOf(FILTER_ITEMS), 1);
  } else {
    passPointOfNoReturn(changetype<usize>(root));
  }
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const item = itemAt(items, index);
    const first = murmur64(bytes, item.length, MULTIPLIER_64);
    const result = add(root, first, murmur64(bytes, item.length, first), mayGrow ? SET_UNDOABLY : SET);
    item.number = result;
    if (result < 0) return index + 1;
  }
  return count;
}

export function bloomHas(root: Layer, bytes: usize, items: usize, count: u32): void {
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const item = itemAt(items, index);
    const first = murmur64(bytes, item.length, MULTIPLIER_64);
    item.number = u32(isInAny(root.older, first, murmur64(bytes, item.length, first)));
  }
}
