// A count-min sketch (Cormode and Muthukrishnan, 2005): one layer of u32 counters, row by row. An item counts once in each
// row, and its estimate is the least of those counters. A counter stops at its maximum.

import { COUNT_MIN, COUNT_MIN_DEPTH, COUNT_MIN_WIDTH, FILTER_ITEMS } from "../../src/wasm/layout";
import { passPointOfNoReturn } from "../base/journal";
import { defineEncoding } from "../keyspace/encodings";
import { itemAt } from "../structures/items";
import { createLayers, Layer, rebaseLayers, releaseLayers, sizeOfLayers } from "../structures/layers";
import { hashInRow } from "../structures/murmur";

defineEncoding(COUNT_MIN, createLayers, releaseLayers, sizeOfLayers, rebaseLayers);

/** Adds each item's number to it, and gives it its new estimate. A query adds 0. */
export function countMinAdd(root: Layer, bytes: usize, items: usize, count: u32): void {
  const width = u32(root.get(COUNT_MIN_WIDTH));
  const depth = u32(root.get(COUNT_MIN_DEPTH));
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const item = itemAt(items, index);
    const amount = item.number;
    if (amount) passPointOfNoReturn(changetype<usize>(root));
    let least = u32.MAX_VALUE;
    for (let row: u32 = 0, counters = root.newest.bytes; row < depth; row++, counters += width << 2) {
      const counter = counters + ((hashInRow(bytes, item.length, row) % width) << 2);
      const sum = load<u32>(counter) + amount;
      const stopped = sum < amount ? u32.MAX_VALUE : sum;
      store<u32>(counter, stopped);
      least = min(least, stopped);
    }
    item.number = least;
  }
}

/** `sources` has two f64s for each: a root, and its weight. */
function weightedSum(sources: usize, count: u32, offset: u32): f64 {
  let sum: f64 = 0;
  for (let source = sources; source < sources + (count << 4); source += 16)
    sum +=
      f64(load<u32>(changetype<Layer>(usize(load<f64>(source))).newest.bytes + offset)) *
      load<f64>(source, 8);
  return sum;
}

/** Sets each counter to the sources' weighted sum. Returns false, with nothing changed, if one would not fit. */
export function countMinMerge(root: Layer, sources: usize, count: u32, total: f64): bool {
  const layer = root.newest;
  for (let offset: u32 = 0; offset < layer.length; offset += 4) {
    const sum = weightedSum(sources, count, offset);
    if (sum < 0 || sum > f64(u32.MAX_VALUE)) return false;
  }
  passPointOfNoReturn(changetype<usize>(root));
  for (let offset: u32 = 0; offset < layer.length; offset += 4)
    store<u32>(layer.bytes + offset, u32(weightedSum(sources, count, offset)));
  root.set(FILTER_ITEMS, total);
  return true;
}
