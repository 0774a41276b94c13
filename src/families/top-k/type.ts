// Redis saves its heap as it lies in memory, and then the items. An entry is six u32s:
//
//   [fingerprint][the item's length][a pointer, which means nothing in a file][count][padding]
//
// The first entry's padding holds our counter of chances, so that a copy goes on as the original would.

import { concatenate } from "../../rdb/writer.js";
import {
  LARGEST_LAYER,
  TOP_K,
  TOP_K_CHANCES,
  TOP_K_DECAY,
  TOP_K_DEPTH,
  TOP_K_WIDTH,
} from "../../wasm/layout.js";
import { BUCKET_BYTES, TopK } from "../../wasm/values/top-k.js";
import { newDraft } from "../../wasm/values/value.js";
import { demand, isWithin, moduleType } from "../shared/module-types.js";

const ENTRY_WORDS = 6;
const [FINGERPRINT, LENGTH, COUNT, PADDING] = [0, 1, 4, 5];
const ZERO_BYTE = new Uint8Array(1);

export const MOST_LEADERS = 1_000_000;

export const fits = (k: number, width: number, depth: number): boolean =>
  isWithin(k, 1, MOST_LEADERS) && isWithin(width * depth, 1, LARGEST_LAYER / BUCKET_BYTES);

export const topKType = moduleType({
  name: "TopK-TYPE",
  version: 0,
  encoding: TOP_K,
  *save(fields, core, cell) {
    const top = new TopK(core, cell);
    const { leaders } = top;
    fields.integers(leaders.length, top.get(TOP_K_WIDTH), top.get(TOP_K_DEPTH));
    fields.double(top.get(TOP_K_DECAY));
    yield* fields.layer(top.layers[0]);
    const heap = new Uint32Array(leaders.length * ENTRY_WORDS);
    for (const [at, { fingerprint, count, name }] of leaders.entries()) {
      heap[at * ENTRY_WORDS + FINGERPRINT] = fingerprint;
      heap[at * ENTRY_WORDS + LENGTH] = name && core.nameLength(name);
      heap[at * ENTRY_WORDS + COUNT] = count;
    }
    heap[PADDING] = top.get(TOP_K_CHANCES);
    fields.bytes(new Uint8Array(heap.buffer));
    for (const { name } of leaders)
      fields.bytes(
        name === 0
          ? ZERO_BYTE
          : concatenate([core.window(core.nameBytes(name), core.nameLength(name)), ZERO_BYTE]),
      );
  },
  load(fields, core) {
    const [k, width, depth, decay] = [fields.integer(), fields.integer(), fields.integer(), fields.double()];
    demand(fits(k, width, depth) && decay > 0 && decay <= 1, "a Top-K's size or decay");
    const buckets = fields.bytes(width * depth * BUCKET_BYTES);
    const heap = new Uint32Array(new Uint8Array(fields.bytes(4 * k * ENTRY_WORDS)).buffer);
    const top = new TopK(core, newDraft(core, TOP_K)).setUp(k, width, depth, decay);
    top.set(TOP_K_CHANCES, heap[PADDING]).layers[0].bytes.set(buckets);
    for (let at = 0; at < k; at++) {
      const [item, count] = [fields.bytes(), heap[at * ENTRY_WORDS + COUNT]];
      demand(item.at(-1) === 0, "a Top-K's item");
      if (count > 0 || item.length > 1)
        top.putLeader(at, heap[at * ENTRY_WORDS + FINGERPRINT], count, item.subarray(0, -1));
    }
    return top;
  },
});
