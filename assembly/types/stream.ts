// A stream is a treap of records, which is the left child of a root record. The host gives the records their meaning
// (src/wasm/values/stream.ts). A record's section is an address inside the record that owns it. Defragmenting keeps
// addresses in order, so the tree stays sorted.
//
// Unlike the other types, a stream journals removals and changes in place too, because XCLAIM and its like mix them
// with additions. Those entries take only working space, so a full store can still delete.

import { STREAM, STREAM_ROOT_BYTES } from "../../src/wasm/layout";
import { random } from "../base/hash";
import {
  defineStep,
  Entry,
  isExempt,
  record,
  recordDetail,
  reserveEntries,
  settleNothing,
} from "../base/journal";
import { allocateZeroed, FREES_A_STEP, footprint, free } from "../base/memory";
import { nameEnd, newName } from "../base/name";
import { forwardAt } from "../base/sliding";
import { defineEncoding } from "../keyspace/encodings";
import { Knot, knotAt, link, seek, unlink } from "../structures/treap";

/** The address of the number of streams. It is in linear memory and not a global, so that a copy of memory has it. */
export const streamCount = memory.data(4, 4);

function create(): usize {
  const root = allocateZeroed(STREAM_ROOT_BYTES);
  store<u32>(streamCount, load<u32>(streamCount) + 1);
  return root;
}

/**
 * Frees a bounded part of a stream. It rotates the tree right until the top node has no left child and can go, which
 * needs no stack.
 */
function release(root: usize): bool {
  for (let left = FREES_A_STEP; left; left--) {
    const top = knotAt(root).left;
    if (!top) {
      free(root);
      store<u32>(streamCount, load<u32>(streamCount) - 1);
      return true;
    }
    const lower = knotAt(top).left;
    knotAt(root).left = lower ? lower : knotAt(top).right;
    if (lower) {
      knotAt(top).left = knotAt(lower).right;
      knotAt(lower).right = top;
    } else {
      free(top);
    }
  }
  return false;
}

function size(knot: usize): u64 {
  return knot ? footprint(knot) + size(knotAt(knot).left) + size(knotAt(knot).right) : 0;
}

function rebase(knot: usize): void {
  if (!knot) return;
  rebase(knotAt(knot).left);
  rebase(knotAt(knot).right);
  // Every field before `priority` is a pointer.
  for (let place = knot; place < knot + offsetof<Knot>("priority"); place += 4) forwardAt(place);
}

defineEncoding(STREAM, create, release, size, rebase);

function undoAdding(entry: Entry): void {
  unlink(entry.owner, entry.added);
  free(entry.added);
}

function undoRemoval(entry: Entry): void {
  link(entry.owner, entry.replaced);
}

function freeRemoved(entry: Entry): void {
  free(entry.replaced);
}

function restoreBytes(entry: Entry): void {
  store<u64>(entry.owner, entry.detail);
}

const RECORD_ADDED = defineStep(undoAdding, settleNothing);
const RECORD_REMOVED = defineStep(undoRemoval, freeRemoved);
const BYTES_CHANGED = defineStep(restoreBytes, settleNothing);

export function streamSeek(
  root: usize,
  section: usize,
  key: usize,
  length: u32,
  side: i32,
  takesEqual: bool,
): usize {
  return seek(root, section, key, length, side, takesEqual);
}

/** Adds a record with `room` bytes of zeros after its key, and returns it. Requires: the section has no such key. */
export function streamAdd(
  root: usize,
  section: usize,
  key: usize,
  length: u32,
  room: u32,
  linked: usize,
): usize {
  reserveEntries(1);
  const name = newName(key, length, offsetof<Knot>(), room);
  const knot = name - offsetof<Knot>();
  memory.fill(nameEnd(name), 0, room);
  knotAt(knot).section = section;
  knotAt(knot).link = linked;
  knotAt(knot).priority = random();
  link(root, knot);
  record(RECORD_ADDED, root, knot, 0);
  return knot;
}

export function streamRemove(root: usize, knot: usize): void {
  reserveEntries(1);
  unlink(root, knot);
  record(RECORD_REMOVED, root, 0, knot);
}

/** Journals `count` fields of eight bytes at `address`. The host calls it before it changes any of them. */
export function streamKeep(root: usize, address: usize, count: u32): void {
  if (isExempt(root)) return;
  reserveEntries(count);
  for (; count; count--, address += 8) recordDetail(BYTES_CHANGED, address, load<u64>(address), false);
}
