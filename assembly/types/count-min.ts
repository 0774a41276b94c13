// A count-min sketch (Cormode and Muthukrishnan, 2005): one layer of u32 counters, row by row. An item counts once in each
// row, and its estimate is the least of those counters. A counter stops at its maximum.

import { COUNT_MIN, COUNT_MIN_DEPTH, COUNT_MIN_WIDTH } from "../../src/wasm/layout";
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
