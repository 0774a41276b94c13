// The scanner of event files: a wasm module of its own, which shares no memory with the core. It knows where fields
// begin and end, reads the usual forms of time and amount, and gives each distinct text a code.

export { mendLineEnds } from "./bytes";
export { cutDelimited } from "./delimited";
export { encode, freeDictionary, hashKey, KEY_BYTES, newDictionary } from "./dictionary";
export { cutJsonLines } from "./json";
export { cutFormattedLog } from "./log-format";
export { applyMeanings, greatest, least, nextDoubt, setDate, setWhole } from "./meanings";
export { kinds, readAmounts, readTimes, unread } from "./numbers";
export { listUnplain } from "./plain";
export { beginText, cursor, faults, line, lines, starts } from "./round";
export { cutWebLog } from "./web-log";

export function allocate(bytes: usize): usize {
  return heap.alloc(bytes);
}

export function release(block: usize): void {
  heap.free(block);
}
