// A run is many strings that pass between host and core at once: their bytes back to back in the first
// stage, and a 32-bit word for each in the second.

import { SHORT_TEXT } from "../src/wasm/layout";
import { copyBytes, nameBytes, nameLength } from "./name";
import { firstStage, secondStage } from "./workspace";

/** A string's length on the way in, and its name on the way out. */
export function runWord(index: u32): u32 {
  return load<u32>(secondStage + (index << 2));
}

/** Gives the length of the run, or -1 unless every name is short and ASCII. */
export function joinAsciiNames(count: u32): i32 {
  let end = firstStage;
  for (let index: u32 = 0; index < count; index++) {
    const name = runWord(index);
    const length = nameLength(name);
    if (length > u32(SHORT_TEXT)) return -1;
    copyBytes(end, nameBytes(name), length);
    end += length;
  }
  let seen = i8x16.splat(0);
  v128.store(end, seen);
  for (let at = firstStage; at < end; at += 16) seen = v128.or(seen, v128.load(at));
  return i8x16.bitmask(seen) ? -1 : i32(end - firstStage);
}
