// Lets a second instance of the core read a byte-for-byte copy of linear memory, for a background snapshot. Wasm's
// globals are not in that memory, so these functions carry over the ones that a reader needs.

import { adoptKeys, stashKeys } from "./hash";
import { forgetHoles, growTo, top } from "./memory";

/** Returns how many bytes of memory to copy. Requires: no running command holds a draft or has journal entries. */
export function prepareCopy(): usize {
  stashKeys();
  return top;
}

/** Grows memory to hold a copy of this length, and returns false if it cannot. */
export function makeRoomForCopy(length: f64): bool {
  return growTo(u64(length) + 64);
}

/**
 * Starts using a copy that the host has written. It is only for reading: it allocates above the copied bytes, and must
 * free none of them.
 */
export function adoptCopy(length: usize): void {
  adoptKeys();
  forgetHoles(length);
}
