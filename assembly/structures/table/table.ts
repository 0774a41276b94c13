// The byte-string table: a set of names, behind keys, set members, sorted-set members and hash fields.
// It takes three forms as it grows.
//
//   ordered   slots[0 .. count) in order of arrival, searched one by one; salt is 1
//   flat      one open-addressed Segment
//   spread    256 Segments chosen by the hash's top byte, so that no resize moves much at once
//
// Slots hold the keyed hash times the table's own odd salt. Without the salt, copying one table into
// another in slot order would pile every entry onto the same few slots.

import { LONGEST_RUN } from "../../../src/wasm/layout";
import { hashBytes, random } from "../../base/hash";
import { full } from "../../base/host";
import {
  allocate,
  FREES_A_STEP,
  footprint,
  free,
  freeCount,
  prefetch,
  relocate,
  tryAllocate,
  tryAllocateUnmetered,
} from "../../base/memory";
import { nameBytes, nameEquals, nameLength, prefetchName } from "../../base/name";
import { forward } from "../../base/sliding";
import { roomyCapacity, Segment, SLOT_BYTES, Slot, slotBytes } from "./segment";

/**
 * The `orderedLimit` of a table whose order nobody asks for. Up to this many entries, searching one by one is as quick
 * as hashing.
 */
export const IGNORE_ORDER: u32 = 8;

/** A table takes the spread form above this many names, and the flat form again below GATHER_BELOW. */
export const SPREAD_ABOVE: u32 = 32768;
const GATHER_BELOW: u32 = 4096;
const SEGMENT_BITS: u32 = 8;
const SEGMENT_COUNT: u32 = 1 << SEGMENT_BITS;
const SPREAD_MARK: u32 = u32.MAX_VALUE;

/** For each hash of the last `prefetchAll`, the name that its lookup will probably find. */
const wanted = memory.data(LONGEST_RUN * 4, 4);
const missingSlot = memory.data(SLOT_BYTES, 8);

function segmentIn(directory: usize, index: u32): Segment {
  return changetype<Segment>(directory + index * offsetof<Segment>());
}

function freeDirectory(directory: usize): void {
  for (let index: u32 = 0; index < SEGMENT_COUNT; index++) free(segmentIn(directory, index).slots);
  free(directory);
}

@unmanaged
export class Table extends Segment {
  salt: u32;

  @inline get isOrdered(): bool {
    return this.salt === 1;
  }
  @inline get isSpread(): bool {
    return this.capacity === SPREAD_MARK;
  }
  @inline get shift(): u32 {
    return this.isSpread ? SEGMENT_BITS : 0;
  }
  @inline get segmentCount(): u32 {
    return this.isSpread ? SEGMENT_COUNT : 1;
  }
  @inline segment(index: u32): Segment {
    return this.isSpread ? segmentIn(this.slots, index) : this;
  }
  @inline segmentOf(salted: u32): Segment {
    return this.segment(salted >> (32 - SEGMENT_BITS));
  }

  /**
   * The inverse of the salt. Multiplying a slot's hash by it gives the name's own hash, far more cheaply than hashing
   * again.
   */
  get unsalt(): u32 {
    // The inverse of an odd number modulo 2^32, by Newton's method.
    let guess = this.salt;
    for (let round = 0; round < 4; round++) guess *= 2 - this.salt * guess;
    return guess;
  }

  reset(): void {
    this.slots = 0;
    this.capacity = 0;
    this.count = 0;
    this.salt = 1;
  }

  /** Returns the slot that holds these bytes, or a slot whose name is 0 if none does. */
  lookUp(hash: u32, bytes: usize, length: u32): Slot {
    if (!this.isOrdered) {
      const salted = hash * this.salt;
      return this.segmentOf(salted).probe(salted, this.shift, bytes, length);
    }
    for (let index: u32 = 0; index < this.count; index++) {
      const slot = this.slot(index);
      if (slot.hash === hash && nameEquals(slot.name, bytes, length)) return slot;
    }
    return changetype<Slot>(missingSlot);
  }

  /**
   * Returns the address of the slot where a search for this hash begins. Requires: the table is not in order of
   * arrival.
   */
  @inline homeOf(hash: u32): usize {
    const salted = hash * this.salt;
    const segment = this.segmentOf(salted);
    return changetype<usize>(segment.slot(segment.home(salted, this.shift)));
  }

  /**
   * Prefetches the slots and the names that looking up `count` hashes will read. Each round of loads has a loop of its
   * own, with nothing else in it, so that the processor has as many cache misses under way as it can.
   */
  prefetchAll(hashes: usize, count: u32): void {
    const end = count << 2;
    if (this.isOrdered) {
      memory.fill(wanted, 0, end);
      return;
    }
    // Work out the home slots and fetch them. Then find the likely name from each, and fetch those.
    for (let at: u32 = 0; at < end; at += 4) store<usize>(wanted + at, this.homeOf(load<u32>(hashes + at)));
    for (let at: u32 = 0; at < end; at += 4) prefetch(load<usize>(wanted + at));
    for (let at: u32 = 0; at < end; at += 4)
      store<usize>(wanted + at, this.candidate(load<u32>(hashes + at)));
    for (let at: u32 = 0; at < end; at += 4) prefetchName(load<usize>(wanted + at));
  }

  /**
   * Returns the name for the hash at `index` in the last `prefetchAll`, or 0. Requires: no name has been replaced or
   * removed since.
   */
  @inline findPrefetched(index: u32, hash: u32, bytes: usize, length: u32): usize {
    const name = load<usize>(wanted + (index << 2));
    return name && nameEquals(name, bytes, length) ? name : this.lookUp(hash, bytes, length).name;
  }

  /** Returns the first name that a search for this hash would compare, or 0 if it would find nothing. */
  @inline candidate(hash: u32): usize {
    const salted = hash * this.salt;
    const segment = this.segmentOf(salted);
    let index = segment.home(salted, this.shift);
    while (segment.slot(index).name && segment.slot(index).hash !== salted) index = segment.after(index);
    return segment.slot(index).name;
  }

  @inline find(bytes: usize, length: u32): Slot {
    return this.lookUp(hashBytes(bytes, length), bytes, length);
  }

  slotOf(name: usize): Slot {
    return this.find(nameBytes(name), nameLength(name));
  }

  /** Makes sure that `insert` will need no memory. The table stays in order of arrival up to `orderedLimit` names. */
  @inline reserve(hash: u32, orderedLimit: u32): void {
    if (this.isOrdered ? this.count === this.capacity : this.segmentOf(hash * this.salt).isCrowded) {
      this.grow(hash, orderedLimit);
    }
  }

  /** Grows at once to hold about `count` names in all. The names then lose their order of arrival. */
  expect(count: u32): void {
    const capacity = roomyCapacity(min(count, SPREAD_ABOVE));
    if (this.isSpread || count <= this.count || capacity <= this.capacity) return;
    this.rehashTo(this, capacity);
  }

  /** Adds a name. Requires: it is not there yet, and `reserve` has made room for it. */
  insert(hash: u32, name: usize): void {
    if (this.isOrdered) {
      this.slot(this.count).assign(hash, name);
    } else {
      const salted = hash * this.salt;
      const segment = this.segmentOf(salted);
      segment.place(salted, this.shift, name);
      if (this.isSpread) segment.count++;
    }
    this.count++;
  }

  /** Empties a slot, and leaves its name for the caller to free. Never fails. */
  remove(slot: Slot): void {
    this.count--;
    if (this.isOrdered) {
      // Close the gap, so that the rest stay in order of arrival.
      const address = changetype<usize>(slot);
      memory.copy(address, address + SLOT_BYTES, changetype<usize>(this.slot(this.count)) - address);
      this.slot(this.count).assign(0, 0);
      if (this.isWasteful)
        this.resizeOrdered(tryAllocateUnmetered(slotBytes(this.count * 2)), this.count * 2);
      return;
    }
    const segment = this.segmentOf(slot.hash);
    segment.vacate(slot, this.shift);
    if (this.isSpread) {
      segment.count--;
      if (this.count < GATHER_BELOW && this.gather()) return;
    }
    // Shrink a segment that is mostly empty, if there is memory to do so.
    if (!segment.isWasteful) return;
    const capacity = roomyCapacity(segment.count);
    const slots = tryAllocateUnmetered(slotBytes(capacity));
    if (slots) segment.rehash(slots, capacity, this.shift);
  }

  /**
   * Passes names to `dispose` until that has freed FREES_A_STEP blocks or a segment is empty, and returns true once the
   * whole table is gone. After the first call, nothing else may use the table.
   */
  freeSome(dispose: (name: usize) => void): bool {
    // Segments are freed from the last to the first, and a falling capacity marks the progress within one.
    let index = this.segmentCount - 1;
    while (index && !this.segment(index).slots) index--;
    const segment = this.segment(index);
    // The bound is on blocks and not on names, since one key may own thousands of blocks.
    for (const start = freeCount; segment.capacity; ) {
      if (freeCount - start >= FREES_A_STEP) return false;
      const name = segment.slot(--segment.capacity).name;
      if (name) dispose(name);
    }
    free(segment.slots);
    segment.slots = 0;
    if (index) return false;
    if (this.isSpread) free(this.slots);
    this.reset();
    return true;
  }

  /** Updates the table's pointers before the heap slides. It first passes each name's old address to `visit`. */
  rebase(visit: ((name: usize) => void) | null = null): void {
    for (let index: u32 = 0; index < this.segmentCount; index++) {
      const segment = this.segment(index);
      for (let at: u32 = 0; at < segment.capacity; at++) {
        const slot = segment.slot(at);
        if (visit && slot.name) visit(slot.name);
        slot.name = forward(slot.name);
      }
      segment.slots = forward(segment.slots);
    }
    if (this.isSpread) this.slots = forward(this.slots);
  }

  /** Returns the bytes that the slots and the names take. Each name's block starts `header` bytes before the name. */
  footprint(header: u32): u64 {
    let total = this.isSpread ? footprint(this.slots) : 0;
    for (let index: u32 = 0; index < this.segmentCount; index++) {
      const segment = this.segment(index);
      total += footprint(segment.slots);
      for (let at: u32 = 0; at < segment.capacity; at++) {
        const name = segment.slot(at).name;
        if (name) total += footprint(name - header);
      }
    }
    return total;
  }

  private grow(hash: u32, orderedLimit: u32): void {
    if (this.isOrdered && this.count < orderedLimit) {
      const capacity = min(orderedLimit, max<u32>(3, this.count * 2));
      this.resizeOrdered(allocate(slotBytes(capacity)), capacity);
    } else if (!this.isSpread && this.count >= SPREAD_ABOVE) {
      this.spread();
    } else {
      const segment = this.segmentOf(hash * this.salt);
      this.rehashTo(segment, roomyCapacity(segment.count));
    }
  }

  private rehashTo(segment: Segment, capacity: u32): void {
    // A table that leaves the order of arrival gets its salt now. It is odd, and never 1.
    const salt = this.isOrdered ? random() | 0x80000001 : 1;
    segment.rehash(allocate(slotBytes(capacity)), capacity, this.shift, salt);
    this.salt *= salt;
  }

  private resizeOrdered(slots: usize, capacity: u32): void {
    if (!slots) return;
    memory.fill(slots, 0, capacity * SLOT_BYTES);
    this.slots = relocate(this.slots, slots, this.count * SLOT_BYTES);
    this.capacity = capacity;
  }

  /** Changes from the flat form to the spread one. If memory runs out, the table is unchanged. */
  private spread(): void {
    const directoryBytes = SEGMENT_COUNT * offsetof<Segment>();
    const directory = allocate(directoryBytes);
    memory.fill(directory, 0, directoryBytes);
    // Count the names that each segment will get.
    for (let at: u32 = 0; at < this.capacity; at++) {
      const slot = this.slot(at);
      if (slot.name) segmentIn(directory, slot.hash >> (32 - SEGMENT_BITS)).count++;
    }
    // Allocate every segment before moving anything, so that a failure can simply free them.
    for (let index: u32 = 0; index < SEGMENT_COUNT; index++) {
      const segment = segmentIn(directory, index);
      const capacity = roomyCapacity(segment.count);
      const slots = tryAllocate(slotBytes(capacity));
      if (!slots) {
        freeDirectory(directory);
        full(f64(slotBytes(roomyCapacity(this.count))));
      }
      segment.adopt(slots, capacity);
    }
    // Move the names, and replace the flat slots with the directory of segments.
    for (let at: u32 = 0; at < this.capacity; at++) {
      const slot = this.slot(at);
      if (slot.name)
        segmentIn(directory, slot.hash >> (32 - SEGMENT_BITS)).place(slot.hash, SEGMENT_BITS, slot.name);
    }
    free(this.slots);
    this.slots = directory;
    this.capacity = SPREAD_MARK;
  }

  /** Changes from the spread form back to the flat one. Returns false if there is no memory for that. */
  private gather(): bool {
    const capacity = roomyCapacity(this.count);
    const slots = tryAllocateUnmetered(slotBytes(capacity));
    if (!slots) return false;
    const directory = this.slots;
    this.adopt(slots, capacity);
    for (let index: u32 = 0; index < SEGMENT_COUNT; index++) {
      const segment = segmentIn(directory, index);
      for (let at: u32 = 0; at < segment.capacity; at++) {
        const slot = segment.slot(at);
        if (slot.name) this.place(slot.hash, 0, slot.name);
      }
    }
    freeDirectory(directory);
    return true;
  }
}
