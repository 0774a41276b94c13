// A cuckoo filter (Fan and others, 2014) that grows by layers. A layer is buckets of one-byte slots, in which 0 is free. An
// item is a fingerprint in one of two buckets, and either bucket follows from the other and the fingerprint.
//
// Invariant: a layer's number of buckets is a power of two, and no less than that of an older layer. So a bucket's number
// in a newer layer also says which buckets the fingerprint would have in an older one.

import {
  CUCKOO,
  CUCKOO_BUCKET_SIZE,
  CUCKOO_BUCKETS,
  CUCKOO_DELETIONS,
  CUCKOO_EXPANSION,
  CUCKOO_ITERATIONS,
  FILTER_FULL,
  FILTER_ITEMS,
  LARGEST_LAYER,
} from "../../src/wasm/layout";
import { journalLength, passPointOfNoReturn, rollBackTo, saveForUndo } from "../base/journal";
import { defineEncoding } from "../keyspace/encodings";
import { itemAt } from "../structures/items";
import {
  createLayers,
  dropNewest,
  Layer,
  layersAdd,
  rebaseLayers,
  releaseLayers,
  sizeOfLayers,
} from "../structures/layers";
import { MULTIPLIER_32, murmur64 } from "../structures/murmur";

defineEncoding(CUCKOO, createLayers, releaseLayers, sizeOfLayers, rebaseLayers);

const FREE: u32 = 0;
/** The host counts layers before a command. This stops one command that repeats an item from adding layers for ever. */
const MOST_LAYERS: u32 = 1024;

/** That of the filter at hand. */
let bucketSize: u32 = 0;

function fingerprintOf(hash: u64): u32 {
  return u32(hash % 255) + 1;
}

function otherBucket(bucket: u32, fingerprint: u32): u32 {
  return bucket ^ (fingerprint * MULTIPLIER_32);
}

/** Any number stands for a bucket, by its lowest bits. */
function slotsOf(layer: Layer, bucket: u32): usize {
  return layer.bytes + (bucket & (u32(layer.get(CUCKOO_BUCKETS)) - 1)) * bucketSize;
}

/** Returns the bucket's first slot that holds a byte, or 0. */
function findInBucket(layer: Layer, bucket: u32, wanted: u32): usize {
  for (let slot = slotsOf(layer, bucket), end = slot + bucketSize; slot < end; slot++)
    if (load<u8>(slot) === wanted) return slot;
  return 0;
}

function findInLayer(layer: Layer, bucket: u32, fingerprint: u32, wanted: u32): usize {
  const slot = findInBucket(layer, bucket, wanted);
  return slot ? slot : findInBucket(layer, otherBucket(bucket, fingerprint), wanted);
}

/** The same in every layer, from the newest. */
function find(root: Layer, hash: u64, wanted: u32): usize {
  for (let layer: Layer | null = root.newest; layer; layer = layer.older) {
    const slot = findInLayer(layer, u32(hash), fingerprintOf(hash), wanted);
    if (slot) return slot;
  }
  return 0;
}

function put(slot: usize, fingerprint: u32): void {
  saveForUndo(slot, 1, 1);
  store<u8>(slot, fingerprint);
}

/** Makes room in the newest layer by sending fingerprints to their other buckets. If that takes too long, it is undone. */
function displace(root: Layer, hash: u64): bool {
  const layer = root.newest;
  const before = journalLength();
  let bucket = u32(hash);
  let homeless = fingerprintOf(hash);
  for (let turn: u32 = 0; turn < u32(root.get(CUCKOO_ITERATIONS)); turn++) {
    const slot = slotsOf(layer, bucket) + (turn % bucketSize);
    const displaced: u32 = load<u8>(slot);
    put(slot, homeless);
    homeless = displaced;
    bucket = otherBucket(bucket, homeless);
    const free = findInBucket(layer, bucket, FREE);
    if (!free) continue;
    put(free, homeless);
    return true;
  }
  rollBackTo(before);
  return false;
}

/** Returns whether there was room. */
function add(root: Layer, hash: u64): bool {
  let slot = find(root, hash, FREE);
  if (!slot) {
    if (displace(root, hash)) return true;
    const buckets = root.newest.get(CUCKOO_BUCKETS) * root.get(CUCKOO_EXPANSION);
    if (buckets === 0 || root.length >= MOST_LAYERS || buckets * f64(bucketSize) > LARGEST_LAYER)
      return false;
    layersAdd(root, u32(buckets) * bucketSize).set(CUCKOO_BUCKETS, buckets);
    slot = find(root, hash, FREE);
  }
  put(slot, fingerprintOf(hash));
  return true;
}

/** Gives each item 1 if it was added, 0 if `onlyNew` and it seems to be there, and else FILTER_FULL. */
export function cuckooAdd(root: Layer, bytes: usize, items: usize, count: u32, onlyNew: bool): void {
  bucketSize = u32(root.get(CUCKOO_BUCKET_SIZE));
  saveForUndo(root.addressOf(FILTER_ITEMS), 1);
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const item = itemAt(items, index);
    const hash = murmur64(bytes, item.length, 0);
    item.number = onlyNew && find(root, hash, fingerprintOf(hash)) ? 0 : add(root, hash) ? 1 : FILTER_FULL;
    if (item.number === 1) root.set(FILTER_ITEMS, root.get(FILTER_ITEMS) + 1);
  }
}

function countInBucket(layer: Layer, bucket: u32, fingerprint: u32): u32 {
  let count: u32 = 0;
  for (let slot = slotsOf(layer, bucket), end = slot + bucketSize; slot < end; slot++)
    count += u32(load<u8>(slot) === fingerprint);
  return count;
}

/** Gives each item the number of times that its buckets have its fingerprint. */
export function cuckooCount(root: Layer, bytes: usize, items: usize, count: u32): void {
  bucketSize = u32(root.get(CUCKOO_BUCKET_SIZE));
  for (let index: u32 = 0; index < count; bytes += itemAt(items, index++).length) {
    const hash = murmur64(bytes, itemAt(items, index).length, 0);
    const fingerprint = fingerprintOf(hash);
    let found: u32 = 0;
    for (let layer: Layer | null = root.newest; layer; layer = layer.older)
      found +=
        countInBucket(layer, u32(hash), fingerprint) +
        countInBucket(layer, otherBucket(u32(hash), fingerprint), fingerprint);
    itemAt(items, index).number = found;
  }
}

/** Moves what it can of the newest layer to free slots of the others, the oldest first. Returns whether that was all. */
function emptyNewest(root: Layer): bool {
  const newest = root.newest;
  let isEmpty = true;
  for (let at: u32 = 0; at < newest.length; at++) {
    const fingerprint: u32 = load<u8>(newest.bytes + at);
    if (fingerprint === FREE) continue;
    let oldestSlot: usize = 0;
    for (let layer: Layer | null = changetype<Layer>(newest.older); layer; layer = layer.older) {
      const slot = findInLayer(layer, at / bucketSize, fingerprint, FREE);
      if (slot) oldestSlot = slot;
    }
    if (oldestSlot) {
      store<u8>(oldestSlot, fingerprint);
      store<u8>(newest.bytes + at, FREE);
    } else {
      isEmpty = false;
    }
  }
  return isEmpty;
}

/** Removes one copy of an item, and returns whether there was any. */
export function cuckooRemove(root: Layer, bytes: usize, length: u32): bool {
  bucketSize = u32(root.get(CUCKOO_BUCKET_SIZE));
  const hash = murmur64(bytes, length, 0);
  const slot = find(root, hash, fingerprintOf(hash));
  if (!slot) return false;
  passPointOfNoReturn(changetype<usize>(root));
  store<u8>(slot, FREE);
  root.set(FILTER_ITEMS, max(0, root.get(FILTER_ITEMS) - 1));
  root.set(CUCKOO_DELETIONS, root.get(CUCKOO_DELETIONS) + 1);
  if (root.length > 1 && root.get(CUCKOO_DELETIONS) > root.get(FILTER_ITEMS) * 0.1) {
    while (root.length > 1 && emptyNewest(root)) dropNewest(root);
    root.set(CUCKOO_DELETIONS, 0);
  }
  return true;
}
