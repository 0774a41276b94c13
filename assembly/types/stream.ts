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
  isExempt,
  JournalEntry,
  record,
  reserveEntries,
  saveForUndo,
  settleNothing,
} from "../base/journal";
import { allocateZeroed, FREES_A_STEP, footprint, free } from "../base/memory";
import { nameEnd, newName } from "../base/name";
import { forwardAt } from "../base/sliding";
import { defineEncoding } from "../keyspace/encodings";
import { link, seek, TreapNode, treapNodeAt, unlink } from "../structures/treap";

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
    const top = treapNodeAt(root).left;
    if (!top) {
      free(root);
      store<u32>(streamCount, load<u32>(streamCount) - 1);
      return true;
    }
    const lower = treapNodeAt(top).left;
    treapNodeAt(root).left = lower ? lower : treapNodeAt(top).right;
    if (lower) {
      treapNodeAt(top).left = treapNodeAt(lower).right;
      treapNodeAt(lower).right = top;
    } else {
      free(top);
    }
  }
  return false;
}

function size(node: usize): u64 {
  return node ? footprint(node) + size(treapNodeAt(node).left) + size(treapNodeAt(node).right) : 0;
}

function rebase(node: usize): void {
  if (!node) return;
  rebase(treapNodeAt(node).left);
  rebase(treapNodeAt(node).right);
  // Every field before `priority` is a pointer.
  for (let place = node; place < node + offsetof<TreapNode>("priority"); place += 4) forwardAt(place);
}

defineEncoding(STREAM, create, release, size, rebase);

function undoAdding(entry: JournalEntry): void {
  unlink(entry.owner, entry.added);
  free(entry.added);
}

function undoRemoval(entry: JournalEntry): void {
  link(entry.owner, entry.replaced);
}

function freeRemoved(entry: JournalEntry): void {
  free(entry.replaced);
}

const RECORD_ADDED = defineStep(undoAdding, settleNothing);
const RECORD_REMOVED = defineStep(undoRemoval, freeRemoved);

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
  const name = newName(key, length, offsetof<TreapNode>(), room);
  const node = name - offsetof<TreapNode>();
  memory.fill(nameEnd(name), 0, room);
  treapNodeAt(node).section = section;
  treapNodeAt(node).link = linked;
  treapNodeAt(node).priority = random();
  link(root, node);
  record(RECORD_ADDED, root, node, 0);
  return node;
}

export function streamRemove(root: usize, node: usize): void {
  reserveEntries(1);
  unlink(root, node);
  record(RECORD_REMOVED, root, 0, node);
}

/** Journals `count` fields of eight bytes at `address`. The host calls it before it changes any of them. */
export function streamSaveForUndo(root: usize, address: usize, count: u32): void {
  if (!isExempt(root)) saveForUndo(address, count);
}
