// One stretch of 65,536 bits of a bitset: a sorted array of u16 positions while few are set, else the bits.

import { CHUNK_BYTES } from "../../../src/wasm/layout";
import { allocate, free, relocate, tryAllocateUnmetered } from "../../base/memory";
import { forward } from "../../base/sliding";
import { Bits, CHUNK_BITS } from "./bits";

/** A chunk with more values becomes dense. Longer arrays would save memory, but each insert would shift kilobytes. */
export const LONGEST_ARRAY: u32 = 1024;
/**
 * A dense chunk becomes an array again at this count. It is well below LONGEST_ARRAY, so that a chunk does not convert
 * back and forth.
 */
export const THIN_BITS: u32 = 512;
/** The size of a dense chunk's block. It has room to align the bits, so that no vector load straddles a cache line. */
export const DENSE_BYTES: u32 = CHUNK_BYTES + 12;
export const SHORTEST_ARRAY: u32 = 6;

export function bitsIn(block: usize): Bits {
  return changetype<Bits>((block + 15) & ~15);
}

@unmanaged
export class Chunk {
  /** The top 16 bits of every value in the chunk. */
  key: u16;
  /** How many values the array has room for, or 0 if the chunk is dense. */
  capacity: u16;
  count: u32;
  data: usize;

  @inline get isDense(): bool {
    return this.capacity === 0;
  }
  @inline get bits(): Bits {
    return bitsIn(this.data);
  }
  @inline get base(): u32 {
    return u32(this.key) << 16;
  }
  @inline at(index: u32): u32 {
    return load<u16>(this.data + (index << 1));
  }

  /** Returns how many entries of the array are below `bit`. */
  lowerBound(bit: u32): u32 {
    let low: u32 = 0;
    for (let size = this.count; size > 0; ) {
      const half = size >> 1;
      low += select<u32>(size - half, 0, this.at(low + half) < bit);
      size = half;
    }
    return low;
  }

  has(bit: u32): bool {
    if (this.isDense) return this.bits.has(bit);
    const index = this.lowerBound(bit);
    return index < this.count && this.at(index) === bit;
  }

  @inline add(bit: u32): bool {
    if (!this.isDense) return this.addToArray(bit);
    const isNew = !this.bits.has(bit);
    this.bits.set(bit);
    this.count += u32(isNew);
    return isNew;
  }

  /** Clears a bit, and returns whether it was set. Never fails. */
  remove(bit: u32): bool {
    if (!this.has(bit)) return false;
    if (this.isDense) {
      this.bits.flip(bit);
    } else {
      const index = this.lowerBound(bit);
      const entry = this.data + (index << 1);
      memory.copy(entry, entry + 2, (this.count - index - 1) << 1);
    }
    this.count--;
    this.compact();
    return true;
  }

  countBelow(bit: u32): u32 {
    return this.isDense ? this.bits.countBelow(bit) : this.lowerBound(bit);
  }

  select(rank: u32): u32 {
    return this.isDense ? this.bits.select(rank) : this.at(rank);
  }

  /** Returns the first position from `from` on whose bit is `wanted`, or CHUNK_BITS if there is none. */
  next(from: u32, wanted: bool): u32 {
    if (this.isDense) return !wanted && this.count === CHUNK_BITS ? CHUNK_BITS : this.bits.next(from, wanted);
    let index = this.lowerBound(from);
    if (wanted) return index < this.count ? this.at(index) : CHUNK_BITS;
    for (; index < this.count && this.at(index) === from; index++) from++;
    return from;
  }

  /** Returns the chunk as a block of bits: its own if it is dense, and otherwise `spare`, filled from the array. */
  view(spare: Bits): Bits {
    if (this.isDense) return this.bits;
    spare.clear();
    for (let index: u32 = 0; index < this.count; index++) spare.set(this.at(index));
    return spare;
  }

  makeDense(): void {
    if (this.isDense) return;
    const block = allocate(DENSE_BYTES);
    this.view(bitsIn(block));
    free(this.data);
    this.data = block;
    this.capacity = 0;
  }

  /**
   * Turns sparse bits into an array, or shrinks a mostly empty array. It does nothing if there is no memory for that.
   */
  compact(): void {
    if (!this.count || this.count > (this.isDense ? THIN_BITS : u32(this.capacity) >> 2)) return;
    const capacity = this.count + (this.count >> 1) + 1;
    const array = tryAllocateUnmetered(capacity << 1);
    if (!array) return;
    if (this.isDense) this.bits.extract(array);
    this.data = relocate(this.data, array, this.isDense ? 0 : this.count << 1);
    this.capacity = u16(capacity);
  }

  /**
   * Updates `data` before the heap slides. The bits are also shifted within their block, to be aligned at its new
   * address.
   */
  rebase(): void {
    const moved = forward(this.data);
    if (this.isDense)
      memory.copy(this.data + (bitsIn(moved).address - moved), this.bits.address, CHUNK_BYTES);
    this.data = moved;
  }

  private addToArray(bit: u32): bool {
    const index = this.lowerBound(bit);
    if (index < this.count && this.at(index) === bit) return false;
    if (this.count === LONGEST_ARRAY) {
      this.makeDense();
      this.bits.set(bit);
    } else {
      // Double the array if it is full, and then open a gap for the value.
      if (this.count === u32(this.capacity)) {
        const capacity = min(LONGEST_ARRAY, this.count * 2);
        this.data = relocate(this.data, allocate(capacity << 1), this.count << 1);
        this.capacity = u16(capacity);
      }
      const entry = this.data + (index << 1);
      if (index < this.count) memory.copy(entry + 2, entry, (this.count - index) << 1);
      store<u16>(entry, bit);
    }
    this.count++;
    return true;
  }
}
