// HeavyKeeper (Gong and others, 2018). It has two layers:
//
//   the older    rows of buckets     [fingerprint][count]
//   the newer    a min-heap of k     [fingerprint][count][the item's name, or 0][unused]
//
// An item that meets another's bucket wears its count down, with a chance that falls as the count rises. So frequent items
// keep their buckets. The chances come from a counter that is saved with the value, so a copy makes the same choices.

import {
  LEADER_BYTES,
  TOP_K,
  TOP_K_CHANCES,
  TOP_K_DECAY,
  TOP_K_DEPTH,
  TOP_K_WIDTH,
} from "../../src/wasm/layout";
import { defineStep, JournalEntry, record, reserveEntries, saveForUndo } from "../base/journal";
import { footprint, free } from "../base/memory";
import { nameEquals, newName } from "../base/name";
import { forward } from "../base/sliding";
import { defineEncoding } from "../keyspace/encodings";
import { itemAt } from "../structures/items";
import { createLayers, Layer, rebaseLayers, releaseLayers, sizeOfLayers } from "../structures/layers";
import { hashInRow, murmur32 } from "../structures/murmur";

const FINGERPRINT_SEED: u32 = 1919;

/** A bucket is the first two fields alone. */
@unmanaged
class Leader {
  fingerprint: u32;
  count: u32;
  name: usize;
}

/** It is 0 while the value is being made. */
function leaderCount(root: Layer): u32 {
  return root.length < 2 ? 0 : root.newest.length / LEADER_BYTES;
}

function leaderAt(root: Layer, index: u32): Leader {
  return changetype<Leader>(root.newest.bytes + index * LEADER_BYTES);
}

function release(address: usize): bool {
  const root = changetype<Layer>(address);
  for (let index: u32 = 0; index < leaderCount(root); index++) free(leaderAt(root, index).name);
  return releaseLayers(address);
}

function size(address: usize): u64 {
  const root = changetype<Layer>(address);
  let names: u64 = 0;
  for (let index: u32 = 0; index < leaderCount(root); index++) names += footprint(leaderAt(root, index).name);
  return names + sizeOfLayers(address);
}

function rebase(address: usize): void {
  const root = changetype<Layer>(address);
  for (let index: u32 = 0; index < leaderCount(root); index++)
    leaderAt(root, index).name = forward(leaderAt(root, index).name);
  rebaseLayers(address);
}

defineEncoding(TOP_K, createLayers, release, size, rebase);

function freeAdded(entry: JournalEntry): void {
  free(entry.added);
}

function freeExpelled(entry: JournalEntry): void {
  free(entry.replaced);
}

const NAME_REPLACED = defineStep(freeAdded, freeExpelled);

/** Names a leader. Requires: the value is a draft, and the leader has no name. */
export function topKName(root: Layer, index: u32, bytes: usize, length: u32): void {
  leaderAt(root, index).name = newName(bytes, length);
}

/** Returns a number from 0 up to 1. */
function nextChance(root: Layer): f64 {
  let mixed = u32(root.get(TOP_K_CHANCES)) + 0x9e3779b9;
  root.set(TOP_K_CHANCES, f64(mixed));
  mixed = (mixed ^ (mixed >> 16)) * 0x85ebca6b;
  mixed = (mixed ^ (mixed >> 13)) * 0xc2b2ae35;
  return f64(mixed ^ (mixed >> 16)) / 4294967296;
}

function power(base: f64, exponent: u32): f64 {
  let result: f64 = 1;
  // What is below the smallest chance is as good as 0, and smaller numbers are slow to multiply.
  for (; exponent; exponent >>= 1, base *= base) {
    if (base < 1e-10) return 0;
    if (exponent & 1) result *= base;
  }
  return result;
}

function bucketAt(buckets: usize, width: u32, row: u32, hash: u32): Leader {
  return changetype<Leader>(buckets + ((row * width + (hash % width)) << 3));
}

/** Returns the item's count in the bucket afterwards. */
function countIn(root: Layer, bucket: Leader, fingerprint: u32, amount: u32): u32 {
  let count = bucket.count;
  let left = amount;
  if (bucket.fingerprint !== fingerprint) {
    // Each arrival may take one from the other item. The one that takes the last is the first to count.
    while (left && count) {
      const chance = power(root.get(TOP_K_DECAY), count);
      if (chance === 0) break;
      count -= u32(nextChance(root) < chance);
      left -= u32(count !== 0);
    }
  }
  saveForUndo(changetype<usize>(bucket), 1);
  if (count === 0) bucket.fingerprint = fingerprint;
  const isOwn = bucket.fingerprint === fingerprint;
  bucket.count = isOwn ? u32(min<u64>(u64(count) + left, u32.MAX_VALUE)) : count;
  return isOwn ? bucket.count : 0;
}

/** Returns the item's place in the heap, or -1. */
function placeOf(root: Layer, fingerprint: u32, bytes: usize, length: u32): i32 {
  for (let index = i32(leaderCount(root)) - 1; index >= 0; index--) {
    const leader = leaderAt(root, index);
    if (leader.fingerprint === fingerprint && leader.name && nameEquals(leader.name, bytes, length))
      return index;
  }
  return -1;
}

/** Puts a leader at a place of the heap, or as far below it as its count calls for. */
function sink(root: Layer, place: u32, fingerprint: u32, count: u32, name: usize): void {
  const k = leaderCount(root);
  for (;;) {
    let child: u32 = 2 * place + 1;
    if (child + 1 < k && leaderAt(root, child + 1).count < leaderAt(root, child).count) child++;
    const leader = leaderAt(root, place);
    saveForUndo(changetype<usize>(leader), LEADER_BYTES >> 3);
    if (child >= k || leaderAt(root, child).count > count) {
      leader.fingerprint = fingerprint;
      leader.count = count;
      leader.name = name;
      return;
    }
    v128.store(changetype<usize>(leader), v128.load(changetype<usize>(leaderAt(root, child))));
    place = child;
  }
}

/** Adds each item's number to it. It gives the item the name of the leader that it expelled, or 0, good until the commit. */
export function topKAdd(root: Layer, bytes: usize, items: usize, count: u32): void {
  const buckets = root.newest.newest.bytes;
  const width = u32(root.get(TOP_K_WIDTH));
  const depth = u32(root.get(TOP_K_DEPTH));
  saveForUndo(root.addressOf(TOP_K_CHANCES), 1);
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const item = itemAt(items, index);
    const fingerprint = murmur32(bytes, item.length, FINGERPRINT_SEED);
    let most: u32 = 0;
    for (let row: u32 = 0; row < depth; row++)
      most = max(
        most,
        countIn(
          root,
          bucketAt(buckets, width, row, hashInRow(bytes, item.length, row)),
          fingerprint,
          item.number,
        ),
      );
    item.number = 0;
    if (most === 0 || most < leaderAt(root, 0).count) continue;
    const place = placeOf(root, fingerprint, bytes, item.length);
    if (place >= 0) {
      // A leader keeps its count if its buckets have been worn down, which also keeps the heap in order.
      const leader = leaderAt(root, place);
      if (most > leader.count) sink(root, place, fingerprint, most, leader.name);
      continue;
    }
    reserveEntries(1);
    const name = newName(bytes, item.length);
    item.number = u32(leaderAt(root, 0).name);
    record(NAME_REPLACED, changetype<usize>(root), name, item.number);
    sink(root, 0, fingerprint, most, name);
  }
}

/** Gives each item its estimate, or with `asksIfLeader` whether it is in the heap. */
export function topKLookUp(root: Layer, bytes: usize, items: usize, count: u32, asksIfLeader: bool): void {
  const buckets = root.newest.newest.bytes;
  const width = u32(root.get(TOP_K_WIDTH));
  const depth = u32(root.get(TOP_K_DEPTH));
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const item = itemAt(items, index);
    const fingerprint = murmur32(bytes, item.length, FINGERPRINT_SEED);
    item.number = asksIfLeader ? u32(placeOf(root, fingerprint, bytes, item.length) >= 0) : 0;
    for (let row: u32 = 0; !asksIfLeader && row < depth; row++) {
      const bucket = bucketAt(buckets, width, row, hashInRow(bytes, item.length, row));
      if (bucket.fingerprint === fingerprint) item.number = max(item.number, bucket.count);
    }
  }
}
