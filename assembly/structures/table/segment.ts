// A segment is an array of open-addressed slots with linear probing. A name's home, the slot where its search begins,
// rises with its hash whatever the capacity. So "every hash below X has been seen" stays true across a resize, and X is
// SCAN's cursor.

import { scale } from "../../base/hash";
import { free } from "../../base/memory";
import { nameEquals } from "../../base/name";

export const SLOT_BYTES: u32 = 8;

@unmanaged
export class Slot {
  hash: u32;
  /** The address of the name, or 0 in an empty slot. */
  name: usize;

  @inline assign(hash: u32, name: usize): void {
    this.hash = hash;
    this.name = name;
  }
}

/** In the methods, `shift` is the number of leading hash bits that chose the segment. */
@unmanaged
export class Segment {
  slots: usize;
  capacity: u32;
  count: u32;

  @inline slot(index: u32): Slot {
    return changetype<Slot>(this.slots + index * SLOT_BYTES);
  }

  @inline home(hash: u32, shift: u32): u32 {
    return scale(hash << shift, this.capacity);
  }

  @inline after(index: u32): u32 {
    return index + 1 === this.capacity ? 0 : index + 1;
  }

  @inline get isCrowded(): bool {
    return (this.count + 1) * 4 > this.capacity * 3;
  }

  @inline get isWasteful(): bool {
    return this.capacity > 16 && this.count * 5 < this.capacity;
  }

  /** Returns the slot that holds these bytes, or else the empty slot where they belong. */
  @inline probe(hash: u32, shift: u32, bytes: usize, length: u32): Slot {
    let index = this.home(hash, shift);
    let slot = this.slot(index);
    while (slot.name && !(slot.hash === hash && nameEquals(slot.name, bytes, length))) {
      index = this.after(index);
      slot = this.slot(index);
    }
    return slot;
  }

  @inline place(hash: u32, shift: u32, name: usize): void {
    let index = this.home(hash, shift);
    while (this.slot(index).name) index = this.after(index);
    this.slot(index).assign(hash, name);
  }

  /** Empties a slot, and closes the gap by moving later entries back, so that there are no tombstones. */
  vacate(slot: Slot, shift: u32): void {
    let gap = u32(changetype<usize>(slot) - this.slots) / SLOT_BYTES;
    for (let index = this.after(gap); this.slot(index).name; index = this.after(index)) {
      const entry = this.slot(index);
      const home = this.home(entry.hash, shift);
      // An entry must stay if its home lies between the gap and itself, allowing for the wrap at the end of the array.
      const staysPut = gap < index ? gap < home && home <= index : gap < home || home <= index;
      if (staysPut) continue;
      this.slot(gap).assign(entry.hash, entry.name);
      gap = index;
    }
    this.slot(gap).assign(0, 0);
  }

  adopt(slots: usize, capacity: u32): void {
    memory.fill(slots, 0, capacity * SLOT_BYTES);
    this.slots = slots;
    this.capacity = capacity;
  }

  /** Moves every entry into new slots, multiplying its hash by `salt`, and frees the old slots. */
  rehash(slots: usize, capacity: u32, shift: u32, salt: u32 = 1): void {
    const old = this.slots;
    const oldEnd = old + this.capacity * SLOT_BYTES;
    this.adopt(slots, capacity);
    for (let address = old; address < oldEnd; address += SLOT_BYTES) {
      const slot = changetype<Slot>(address);
      if (slot.name) this.place(slot.hash * salt, shift, slot.name);
    }
    free(old);
  }
}

export function roomyCapacity(count: u32): u32 {
  return count * 2 + 8;
}

export function slotBytes(capacity: u32): u64 {
  return u64(capacity) * SLOT_BYTES;
}
