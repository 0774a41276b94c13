import { allocateZeroed, relocate } from "../../base/memory";

const FEWEST_BYTES: u32 = 256;
/** A load of a word may begin at the last byte. */
const PADDING: u32 = 16;

/** A list of bytes that grows. Bytes that were never written are zeros. */
@unmanaged
export class Vector {
  // The host reads the first two.
  data: usize;
  length: u32;
  capacity: u32;

  @inline word(index: u32): u32 {
    return load<u32>(this.data + (index << 2));
  }

  @inline setWord(index: u32, value: u32): void {
    store<u32>(this.data + (index << 2), value);
  }

  /** Adds bytes at the end, and returns where they are. It may move the list. */
  @inline extend(bytes: u32): usize {
    if (bytes > this.capacity - this.length) this.grow(u64(this.length) + bytes);
    this.length += bytes;
    return this.data + this.length - bytes;
  }

  @inline push(word: u32): void {
    store<u32>(this.extend(4), word);
  }

  /** Makes the list long enough for `count` elements of `size` bytes. */
  @inline cover(count: u32, size: u32): void {
    const bytes = u64(count) * size;
    if (bytes > this.capacity) this.grow(bytes);
    this.length = max(this.length, u32(bytes));
  }

  grow(bytes: u64): void {
    const capacity = max<u64>(FEWEST_BYTES, bytes + (bytes >> 1));
    this.data = relocate(this.data, allocateZeroed(capacity + PADDING), this.length);
    this.capacity = u32(capacity);
  }
}

export function newVector(): Vector {
  return changetype<Vector>(allocateZeroed(offsetof<Vector>()));
}
