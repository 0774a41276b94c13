// A HyperLogLog as a key's value. Raising a register cannot be undone, so memory is reserved before any is raised.

import { SKETCH_STRING } from "../../src/wasm/layout";
import { passPointOfNoReturn } from "../base/journal";
import { allocateZeroed, footprint, free } from "../base/memory";
import { forward } from "../base/sliding";
import { firstStage } from "../base/workspace";
import { defineEncoding } from "../keyspace/encodings";
import { Sketch } from "../structures/hll/sketch";
import { runWord } from "../structures/runs";

function create(): usize {
  return allocateZeroed(offsetof<Sketch>());
}

function release(root: usize): bool {
  free(changetype<Sketch>(root).data);
  free(root);
  return true;
}

function size(root: usize): u64 {
  return footprint(root) + changetype<Sketch>(root).footprint();
}

function rebase(root: usize): void {
  changetype<Sketch>(root).data = forward(changetype<Sketch>(root).data);
}

defineEncoding(SKETCH_STRING, create, release, size, rebase);

export function sketchReserve(sketch: Sketch, count: u32): void {
  sketch.reserve(count);
}

export function sketchAdd(sketch: Sketch, bytes: usize, length: u32): bool {
  sketch.reserve(1);
  passPointOfNoReturn(changetype<usize>(sketch));
  return sketch.add(bytes, length);
}

/**
 * Adds the run of `count` strings that the host has staged, and returns how many raised a register. Requires:
 * `sketchReserve` has made room for all.
 */
export function sketchAddRun(sketch: Sketch, count: u32): u32 {
  passPointOfNoReturn(changetype<usize>(sketch));
  let raised: u32 = 0;
  for (let index: u32 = 0, bytes = firstStage; index < count; bytes += runWord(index++)) {
    raised += u32(sketch.add(bytes, runWord(index)));
  }
  return raised;
}

export function sketchCachedCount(sketch: Sketch): u64 {
  return sketch.cachedCount;
}

export function sketchCacheCount(sketch: Sketch, count: u64): void {
  sketch.cachedCount = count;
}

export function sketchIsDense(sketch: Sketch): bool {
  return sketch.isDense;
}

export function sketchIsDenseInRedis(sketch: Sketch): bool {
  return sketch.isDenseInRedis;
}

export function sketchMarkDenseInRedis(sketch: Sketch): void {
  sketch.isDenseInRedis = true;
}
