// A list: a ring of pointers to names, whose capacity is 0 or a power of two.

import { LIST } from "../../src/wasm/layout";
import {
  defineStep,
  JournalEntry,
  passPointOfNoReturn,
  record,
  reserveEntries,
  settleNothing,
} from "../base/journal";
import {
  allocate,
  allocateZeroed,
  FREES_A_STEP,
  footprint,
  free,
  tryAllocateUnmetered,
} from "../base/memory";
import { nameEquals, newName } from "../base/name";
import { forward } from "../base/sliding";
import { defineEncoding } from "../keyspace/encodings";

const SMALLEST_RING: u32 = 4;

@unmanaged
export class List {
  ring: usize;
  capacity: u32;
  first: u32;
  count: u32;

  @inline at(index: u32): usize {
    return load<usize>(this.place(index));
  }

  @inline put(index: u32, item: usize): void {
    store<usize>(this.place(index), item);
  }

  reserve(): void {
    if (this.count < this.capacity) return;
    const capacity = max(SMALLEST_RING, this.capacity * 2);
    this.resize(allocate(u64(capacity) << 2), capacity);
  }

  /** Drops items at both ends, which the caller has freed, and shrinks a ring that is mostly empty. Never fails. */
  shorten(front: u32, back: u32): void {
    this.first += front;
    this.count -= front + back;
    let capacity = this.capacity;
    while (capacity > SMALLEST_RING && this.count * 4 <= capacity) capacity >>= 1;
    const ring = capacity < this.capacity ? tryAllocateUnmetered(u64(capacity) << 2) : 0;
    if (ring) this.resize(ring, capacity);
  }

  /** Inserts an item at `index`, by moving the items on whichever side has fewer. */
  insert(index: u32, bytes: usize, length: u32): void {
    this.reserve();
    const item = newName(bytes, length);
    if (index * 2 < this.count) {
      this.first--;
      for (let at: u32 = 0; at < index; at++) this.put(at, this.at(at + 1));
    } else {
      for (let at = this.count; at > index; at--) this.put(at, this.at(at - 1));
    }
    this.put(index, item);
    this.count++;
  }

  trim(front: u32, back: u32): void {
    for (let index: u32 = 0; index < front; index++) free(this.at(index));
    for (let index = this.count - back; index < this.count; index++) free(this.at(index));
    this.shorten(front, back);
  }

  @inline private place(index: u32): usize {
    return this.ring + (((this.first + index) & (this.capacity - 1)) << 2);
  }

  private resize(ring: usize, capacity: u32): void {
    for (let index: u32 = 0; index < this.count; index++) store<usize>(ring + (index << 2), this.at(index));
    free(this.ring);
    this.ring = ring;
    this.capacity = capacity;
    this.first = 0;
  }
}

function create(): usize {
  return allocateZeroed(offsetof<List>());
}

function release(root: usize): bool {
  const list = changetype<List>(root);
  for (let left = min(list.count, FREES_A_STEP); left; left--) free(list.at(--list.count));
  if (list.count) return false;
  free(list.ring);
  free(root);
  return true;
}

function size(root: usize): u64 {
  const list = changetype<List>(root);
  let total = footprint(root) + footprint(list.ring);
  for (let index: u32 = 0; index < list.count; index++) total += footprint(list.at(index));
  return total;
}

function rebase(root: usize): void {
  const list = changetype<List>(root);
  for (let index: u32 = 0; index < list.count; index++) list.put(index, forward(list.at(index)));
  list.ring = forward(list.ring);
}

defineEncoding(LIST, create, release, size, rebase);

/** Undoes a push. `entry.added` is 1 if it was at the front, and 0 if at the back. */
function undoPush(entry: JournalEntry): void {
  changetype<List>(entry.owner).trim(u32(entry.added), 1 - u32(entry.added));
}

const ITEM_PUSHED = defineStep(undoPush, settleNothing);

export function listCount(list: List): u32 {
  return list.count;
}

export function listAt(list: List, index: u32): usize {
  return list.at(index);
}

export function listInsert(list: List, index: u32, bytes: usize, length: u32): void {
  list.insert(index, bytes, length);
  passPointOfNoReturn(changetype<usize>(list));
}

export function listPush(list: List, atFront: bool, bytes: usize, length: u32): void {
  reserveEntries(1);
  list.insert(atFront ? 0 : list.count, bytes, length);
  record(ITEM_PUSHED, changetype<usize>(list), u32(atFront), 0);
}

export function listReplace(list: List, index: u32, bytes: usize, length: u32): void {
  const item = newName(bytes, length);
  passPointOfNoReturn(changetype<usize>(list));
  free(list.at(index));
  list.put(index, item);
}

export function listTrim(list: List, front: u32, back: u32): void {
  passPointOfNoReturn(changetype<usize>(list));
  list.trim(front, back);
}

/**
 * Returns the index of the first match from `from` up to but not including `end`, or -1. It searches backwards if `end`
 * is lower.
 */
export function listFind(list: List, from: i32, end: i32, bytes: usize, length: u32): i32 {
  const direction = end < from ? -1 : 1;
  for (let index = from; index !== end; index += direction) {
    if (nameEquals(list.at(index), bytes, length)) return index;
  }
  return -1;
}

/**
 * Removes up to `most` matches, starting from one end, and returns how many. It touches no item beyond the last of
 * them.
 */
export function listRemove(list: List, fromBack: bool, most: u32, bytes: usize, length: u32): u32 {
  const start = fromBack ? i32(list.count) - 1 : 0;
  const direction = fromBack ? -1 : 1;
  let removed: u32 = 0;
  let passed = 0;
  // Free the matches, and leave 0 in their places.
  for (; u32(passed) < list.count && removed < most; passed++) {
    const index = start + passed * direction;
    if (!nameEquals(list.at(index), bytes, length)) continue;
    free(list.at(index));
    list.put(index, 0);
    removed++;
  }
  if (!removed) return 0;
  passPointOfNoReturn(changetype<usize>(list));
  // Close the gaps by moving the other items inwards, so that the empty places gather at the end where the search
  // began.
  for (let read = passed - 1, write = read; read >= 0; read--) {
    const item = list.at(start + read * direction);
    if (item) list.put(start + write-- * direction, item);
  }
  list.shorten(fromBack ? 0 : removed, fromBack ? removed : 0);
  return removed;
}
