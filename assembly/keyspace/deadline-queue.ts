// A binary heap of deadlines, earliest first, with slots numbered from 1.
//
//   slot 1: time 10, delay 0         due at 10
//   slot 2: time 12, delay 60        due at 72, but sorted as 12
//   slot 3: time 15, delay 0
//
// A cache or a session store keeps postponing deadlines. That only raises an entry's `delay`, and moves nothing. The
// entry is sorted by its real deadline when it reaches the top, which many never do.
//
// Invariants:
// - No entry's `time` is below its parent's, so nothing is due before the top's time.
// - Each entry's owner keeps a u32 that holds the entry's slot, so that any entry can be changed or removed.

import { allocate, relocate, tryAllocateUnmetered } from "../base/memory";
import { forward } from "../base/sliding";
import { Cell } from "./cell";

@unmanaged
class Deadline {
  time: i64;
  delay: u32;
  cell: Cell;
  slotAddress: usize;

  @inline get due(): i64 {
    return this.time + i64(this.delay);
  }
}

const ENTRY_BYTES: u32 = offsetof<Deadline>();

@unmanaged
export class DeadlineQueue {
  /** The top entry's time, which the host reads without calling the core. It means nothing in an empty queue. */
  earliest: f64;
  count: u32;
  capacity: u32;
  entries: usize;

  @inline at(slot: u32): Deadline {
    return changetype<Deadline>(this.entries + (slot - 1) * ENTRY_BYTES);
  }

  /** Makes sure that `schedule` will need no memory. */
  reserve(): void {
    if (this.count < this.capacity) return;
    const capacity = this.capacity + (this.capacity >> 1) + 4;
    this.resize(allocate(u64(capacity) * ENTRY_BYTES), capacity);
  }

  /**
   * Sets a deadline. `slotAddress` is where the owner keeps its entry's slot, and an entry is added if that holds 0.
   */
  schedule(due: i64, cell: Cell, slotAddress: usize): void {
    const slot = load<u32>(slotAddress);
    assert(slot || this.count < this.capacity);
    // A later deadline only changes the delay, if the difference fits in one.
    if (slot && due >= this.at(slot).time && u64(due - this.at(slot).time) <= u64(u32.MAX_VALUE)) {
      this.at(slot).delay = u32(due - this.at(slot).time);
      this.at(slot).cell = cell;
    } else {
      this.sift(slot ? slot : ++this.count, due, 0, cell, slotAddress);
    }
  }

  /**
   * If the top entry was postponed, sorts it by its real deadline and returns true. Requires: the queue is not empty.
   */
  advance(): bool {
    const top = this.at(1);
    if (!top.delay) return false;
    this.sift(1, top.due, 0, top.cell, top.slotAddress);
    return true;
  }

  /** Removes an entry. The capacity stays, so that a rollback can put the entry back with no memory. */
  remove(slot: u32): void {
    store<u32>(this.at(slot).slotAddress, 0);
    const last = this.at(this.count--);
    if (slot <= this.count) this.sift(slot, last.time, last.delay, last.cell, last.slotAddress);
  }

  /**
   * Shrinks a queue that is mostly empty. It leaves room for one more entry, which a running write may have reserved.
   */
  shrink(): void {
    if (this.capacity <= 16 || this.count * 4 > this.capacity) return;
    const capacity = this.count * 2 + 4;
    const entries = tryAllocateUnmetered(u64(capacity) * ENTRY_BYTES);
    if (entries) this.resize(entries, capacity);
  }

  /** Frees all the entries, without clearing the slot numbers that their owners keep. */
  release(): void {
    this.count = 0;
    this.resize(0, 0);
  }

  rebase(): void {
    for (let slot: u32 = 1; slot <= this.count; slot++) {
      const entry = this.at(slot);
      entry.cell = changetype<Cell>(forward(changetype<usize>(entry.cell)));
      entry.slotAddress = forward(entry.slotAddress);
    }
    this.entries = forward(this.entries);
  }

  private resize(entries: usize, capacity: u32): void {
    this.entries = relocate(this.entries, entries, this.count * ENTRY_BYTES);
    this.capacity = capacity;
  }

  private write(slot: u32, time: i64, delay: u32, cell: Cell, slotAddress: usize): void {
    const entry = this.at(slot);
    entry.time = time;
    entry.delay = delay;
    entry.cell = cell;
    entry.slotAddress = slotAddress;
    store<u32>(slotAddress, slot);
  }

  /** Fills the vacant `slot` with an entry, and moves that up or down the heap to where its time belongs. */
  private sift(slot: u32, time: i64, delay: u32, cell: Cell, slotAddress: usize): void {
    for (;;) {
      // Swap with the parent if that is later, or else with the earlier child if that is earlier.
      let neighbour = slot >> 1;
      if (!neighbour || this.at(neighbour).time <= time) {
        neighbour = slot << 1;
        if (neighbour < this.count && this.at(neighbour + 1).time < this.at(neighbour).time) neighbour++;
        if (neighbour > this.count || this.at(neighbour).time >= time) break;
      }
      const moved = this.at(neighbour);
      this.write(slot, moved.time, moved.delay, moved.cell, moved.slotAddress);
      slot = neighbour;
    }
    this.write(slot, time, delay, cell, slotAddress);
    this.earliest = f64(this.at(1).time);
  }
}
