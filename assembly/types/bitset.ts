// A bitset as a key's value: a bitmap or other long string, or a set of 32-bit integers.

import { BATCH, CHUNK_BYTES, CHUNKED_STRING, INTEGER_SET } from "../../src/wasm/layout";
import {
  defineStep,
  JournalEntry,
  passPointOfNoReturn,
  record,
  reserveEntries,
  settleNothing,
} from "../base/journal";
import { footprint, free } from "../base/memory";
import { copyBytes } from "../base/name";
import { addOutput, borrow, clearOutput } from "../base/workspace";
import { defineEncoding } from "../keyspace/encodings";
import { Bitset, NOT_FOUND, newBitset } from "../structures/bitset/bitset";
import { spare } from "../structures/bitset/combine";

function release(root: usize): bool {
  if (!changetype<Bitset>(root).freeSome()) return false;
  free(root);
  return true;
}

function size(root: usize): u64 {
  return footprint(root) + changetype<Bitset>(root).footprint();
}

function rebase(root: usize): void {
  changetype<Bitset>(root).rebase();
}

defineEncoding(CHUNKED_STRING, newBitset, release, size, rebase);
defineEncoding(INTEGER_SET, newBitset, release, size, rebase);

function undoBit(entry: JournalEntry): void {
  changetype<Bitset>(entry.owner).remove(u32(entry.added));
}

/** Undoes `bitsetAddAll`. `entry.added` is the address of a count, followed by the values that were new. */
function undoBits(entry: JournalEntry): void {
  for (let index = load<u32>(entry.added); index; index--) {
    changetype<Bitset>(entry.owner).remove(load<u32>(entry.added + (index << 2)));
  }
}

function undoOpening(entry: JournalEntry): void {
  changetype<Bitset>(entry.owner).recount(u32(entry.added));
}

function undoExtending(entry: JournalEntry): void {
  changetype<Bitset>(entry.owner).byteLength = u32(entry.added);
}

/** Undoes `bitsetAppend`. `entry.added` is the string's length before the append. */
function undoAppending(entry: JournalEntry): void {
  const bitset = changetype<Bitset>(entry.owner);
  const end = u32(entry.added) << 3;
  for (let bit = bitset.next(end, true); bit !== NOT_FOUND; bit = bitset.after(bit)) bitset.remove(u32(bit));
  undoExtending(entry);
}

const APPENDED = defineStep(undoAppending, settleNothing);
const BIT_SET = defineStep(undoBit, settleNothing);
const BITS_SET = defineStep(undoBits, settleNothing);
const CHUNK_OPENED = defineStep(undoOpening, settleNothing);
const EXTENDED = defineStep(undoExtending, settleNothing);

export function bitsetCount(bitset: Bitset): f64 {
  return f64(bitset.count);
}

export function bitsetCountRange(bitset: Bitset, first: u32, last: u32): f64 {
  return f64(bitset.countRange(first, last));
}

export function bitsetHas(bitset: Bitset, value: u32): bool {
  return bitset.has(value);
}

export function bitsetAdd(bitset: Bitset, value: u32): bool {
  reserveEntries(1);
  if (!bitset.add(value)) return false;
  record(BIT_SET, changetype<usize>(bitset), value, 0);
  return true;
}

/** Adds the `count` u32s at `values`. Returns how many were new, and leaves those at the front of `values`. */
export function bitsetAddAll(bitset: Bitset, values: usize, count: u32): u32 {
  if (count === 1) return u32(bitsetAdd(bitset, load<u32>(values)));
  // One journal entry covers them all. It points to a list of the new values, which `addAll` keeps up to date.
  reserveEntries(1);
  const added = borrow((count + 2) << 2);
  store<u32>(added, 0);
  record(BITS_SET, changetype<usize>(bitset), added, 0);
  bitset.addAll(values, count, added);
  copyBytes(values, added + 4, load<u32>(added) << 2);
  return load<u32>(added);
}

/** Sets or clears a bit of a string in place, and returns the old bit. */
export function bitsetAssign(bitset: Bitset, offset: u32, bit: u32): bool {
  const old = bit ? !bitset.add(offset) : bitset.remove(offset);
  passPointOfNoReturn(changetype<usize>(bitset));
  bitset.byteLength = max(bitset.byteLength, (offset >> 3) + 1);
  return old;
}

export function bitsetRemove(bitset: Bitset, value: u32): bool {
  passPointOfNoReturn(changetype<usize>(bitset));
  return bitset.remove(value);
}

export function bitsetNext(bitset: Bitset, from: u32, wanted: bool): f64 {
  return f64(bitset.next(from, wanted));
}

export function bitsetRandom(bitset: Bitset): u32 {
  return bitset.random();
}

/** Outputs up to `wanted` values from `from` on. Returns the next `from`, or 0 at the end. */
export function bitsetScan(bitset: Bitset, from: u32, wanted: u32): u32 {
  clearOutput();
  let value = bitset.next(from, true);
  for (let left = min<u32>(wanted, BATCH); left > 0 && value !== NOT_FOUND; left--) {
    addOutput(usize(value));
    value = bitset.after(value);
  }
  return value === NOT_FOUND ? 0 : u32(value);
}

export function bitsetByteLength(bitset: Bitset): u32 {
  return bitset.byteLength;
}

export function bitsetExtend(bitset: Bitset, byteLength: u32): void {
  if (byteLength <= bitset.byteLength) return;
  reserveEntries(1);
  record(EXTENDED, changetype<usize>(bitset), bitset.byteLength, 0);
  bitset.byteLength = byteLength;
}

/** Returns the address of a chunk's bytes, which is valid until the next call, or 0 if they are all zero. */
export function bitsetReadChunk(bitset: Bitset, key: u32): usize {
  const chunk = bitset.find(key);
  return chunk ? chunk.view(spare).address : 0;
}

/** Makes a chunk dense, and returns the address of its bytes. Call `bitsetCloseChunk` after writing them. */
export function bitsetOpenChunk(bitset: Bitset, key: u32): usize {
  const open = bitset.find(key);
  if (open && open.isDense) return open.bits.address;
  reserveEntries(1);
  record(CHUNK_OPENED, changetype<usize>(bitset), key, 0);
  const chunk = bitset.ensureChunk(key);
  chunk.makeDense();
  return chunk.bits.address;
}

export function bitsetCloseChunk(bitset: Bitset, key: u32): void {
  passPointOfNoReturn(changetype<usize>(bitset));
  bitset.recount(key);
}

/** Appends bytes to a string. Unlike a write in place, this can be undone, since there were only zeros past the end. */
export function bitsetAppend(bitset: Bitset, bytes: usize, length: u32): void {
  reserveEntries(1);
  record(APPENDED, changetype<usize>(bitset), bitset.byteLength, 0);
  for (let done: u32 = 0; done < length; ) {
    const key = bitset.byteLength / CHUNK_BYTES;
    const start = bitset.byteLength % CHUNK_BYTES;
    const part = min(length - done, CHUNK_BYTES - start);
    memory.copy(bitsetOpenChunk(bitset, key) + start, bytes + done, part);
    bitset.recount(key);
    bitset.byteLength += part;
    done += part;
  }
}

/** Counts the bits again, ignoring the chunks' stored counts. The invariant checker and the benchmark use it. */
export function bitsetRecount(bitset: Bitset): f64 {
  let total: u64 = 0;
  for (let index: u32 = 0; index < bitset.chunkCount; index++) {
    const chunk = bitset.chunk(index);
    total += chunk.isDense ? chunk.bits.count() : chunk.count;
  }
  return f64(total);
}

/**
 * Returns the bytes in chunks that are more than half full. Their inverses may take little memory, unlike the others'.
 */
export function bitsetFullBytes(bitset: Bitset): f64 {
  let chunks: u32 = 0;
  for (let index: u32 = 0; index < bitset.chunkCount; index++) {
    chunks += u32(bitset.chunk(index).count > u32(CHUNK_BYTES * 4));
  }
  return f64(chunks) * CHUNK_BYTES;
}
