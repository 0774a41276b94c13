// The functions through which the keyspace handles a value of any type. Each file in types/ registers its encodings
// here. Using an encoding that nobody registered calls entry 0 of wasm's table of functions, which traps.

import { ENCODING_COUNT } from "../../src/wasm/layout";

/** One encoding's functions, as indexes in wasm's table of functions. */
@unmanaged
class Encoding {
  create: u32;
  release: u32;
  size: u32;
  rebase: u32;
  /** It is 0 unless the value's parts can have deadlines. */
  hasLapsed: u32;
}

const encodings = memory.data(ENCODING_COUNT * offsetof<Encoding>(), 4);

function encodingAt(encoding: i32): Encoding {
  assert(u32(encoding) < u32(ENCODING_COUNT));
  return changetype<Encoding>(encodings + encoding * offsetof<Encoding>());
}

/**
 * Registers an encoding. `create` returns the root of an empty value. `release` frees a bounded part of a value, and
 * returns true once all of it is gone. `size` returns what it counts for in `usedBytes`. `rebase` updates every pointer
 * inside it before the heap slides.
 */
export function defineEncoding(
  encoding: i32,
  create: () => usize,
  release: (root: usize) => bool,
  size: (root: usize) => u64,
  rebase: (root: usize) => void,
): void {
  const defined = encodingAt(encoding);
  assert(!defined.create, "an encoding is defined twice");
  defined.create = create.index;
  defined.release = release.index;
  defined.size = size.index;
  defined.rebase = rebase.index;
}

/**
 * Registers, for a value whose parts have deadlines, a function that returns whether all its parts expired before
 * `now`.
 */
export function defineLapse(encoding: i32, hasLapsed: (root: usize, now: f64) => bool): void {
  encodingAt(encoding).hasLapsed = hasLapsed.index;
}

export function hasValueLapsed(encoding: i32, root: usize, now: f64): bool {
  const hasLapsed = encodingAt(encoding).hasLapsed;
  return hasLapsed !== 0 && call_indirect<bool>(hasLapsed, root, now);
}

export function createValue(encoding: i32): usize {
  return call_indirect<usize>(encodingAt(encoding).create);
}

/** Returns the index of an encoding's `release` function in wasm's table of functions. */
export function releaserOf(encoding: i32): u32 {
  return encodingAt(encoding).release;
}

export function sizeOfValue(encoding: i32, root: usize): u64 {
  return call_indirect<u64>(encodingAt(encoding).size, root);
}

export function rebaseValue(encoding: i32, root: usize): void {
  call_indirect<void>(encodingAt(encoding).rebase, root);
}
