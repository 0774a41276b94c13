// What Bloom filters, cuckoo filters and count-min sketches are made of: a root, and a chain of byte arrays from the newest
// to the oldest. The root and each layer have some numbers, whose meanings src/wasm/layout.ts gives.
//
//   [root: newest, count, numbers] -> [layer: older, length, numbers, bytes ...] -> [layer] -> 0
//
// A filter that is full gains a layer. A layer never changes its length.

import { LAYER_HEADER_BYTES, LAYER_NUMBERS } from "../../src/wasm/layout";
import { defineStep, JournalEntry, record, reserveEntries, settleNothing } from "../base/journal";
import { allocateZeroed, footprint, free } from "../base/memory";
import { forwardAt } from "../base/sliding";

@unmanaged
export class Layer {
  /** In the root, this is the newest layer. */
  older: Layer | null;
  /** In the root, this is the number of layers. */
  length: u32;

  @inline get bytes(): usize {
    return changetype<usize>(this) + LAYER_HEADER_BYTES;
  }
  @inline addressOf(number: i32): usize {
    return changetype<usize>(this) + LAYER_NUMBERS + (number << 3);
  }
  @inline get(number: i32): f64 {
    return load<f64>(this.addressOf(number));
  }
  @inline set(number: i32, value: f64): void {
    store<f64>(this.addressOf(number), value);
  }
  @inline get newest(): Layer {
    return changetype<Layer>(this.older);
  }
}

export function createLayers(): usize {
  return allocateZeroed(LAYER_HEADER_BYTES);
}

export function releaseLayers(root: usize): bool {
  for (let layer: Layer | null = changetype<Layer>(root); layer; ) {
    const block = changetype<usize>(layer);
    layer = layer.older;
    free(block);
  }
  return true;
}

export function sizeOfLayers(root: usize): u64 {
  let size: u64 = 0;
  for (let layer: Layer | null = changetype<Layer>(root); layer; layer = layer.older)
    size += footprint(changetype<usize>(layer));
  return size;
}

export function rebaseLayers(root: usize): void {
  for (let layer: Layer | null = changetype<Layer>(root); layer; ) {
    const place = changetype<usize>(layer);
    layer = layer.older;
    forwardAt(place);
  }
}

export function dropNewest(root: Layer): void {
  const layer = root.newest;
  root.older = layer.older;
  root.length--;
  free(changetype<usize>(layer));
}

function undoAdding(entry: JournalEntry): void {
  dropNewest(changetype<Layer>(entry.owner));
}

const LAYER_ADDED = defineStep(undoAdding, settleNothing);

/** Adds a layer of zeros, and returns it. */
export function layersAdd(root: Layer, length: u32): Layer {
  reserveEntries(1);
  const layer = changetype<Layer>(allocateZeroed(u64(length) + LAYER_HEADER_BYTES));
  layer.older = root.older;
  layer.length = length;
  root.older = layer;
  root.length++;
  record(LAYER_ADDED, changetype<usize>(root), 0, 0);
  return layer;
}
