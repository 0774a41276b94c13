// A set of 32-bit integers in the manner of Roaring (Chambi, Lemire, Kaser and Godin, 2016). It backs
// integer sets, bitmaps and long strings.
//
//   Bitset -> [Chunk, Chunk, ...] in order of key -> u16 array or 8 KiB of bits
//
// Between commands no chunk is empty, and every count is right.

import { randomBelow } from "../../base/hash";
import {
  allocate,
  allocateZeroed,
  FREES_A_STEP,
  footprint,
  free,
  relocate,
  tryAllocateUnmetered,
} from "../../base/memory";
import { forward } from "../../base/sliding";
import { CHUNK_BITS } from "./bits";
import { Chunk, LONGEST_ARRAY, SHORTEST_ARRAY, THIN_BITS } from "./chunk";

const ENTRY_BYTES: u32 = offsetof<Chunk>();
const RANDOM_TRIES: u32 = 64;
export const NOT_FOUND: i64 = -1;

@unmanaged
export class Bitset {
  count: u64;
  chunks: usize;
  chunkCount: u32;
  capacity: u32;
  /** An upper bound on the count of any chunk, which `random` needs. */
  fullest: u32;
  /** The length of the string, when the bitset is one. */
  byteLength: u32;

  @inline chunk(index: u32): Chunk {
    return changetype<Chunk>(this.chunks + index * ENTRY_BYTES);
  }

  @inline holdsKeyAt(index: u32, key: u32): bool {
    return index < this.chunkCount && u32(this.chunk(index).key) === key;
  }

  /**
   * Returns the index where the chunk with this key is or belongs. When no lower chunk is missing, as with dense ids,
   * that is the key itself.
   */
  @inline indexOf(key: u32): u32 {
    return this.holdsKeyAt(key, key) ? key : this.search(key);
  }

  find(key: u32): Chunk | null {
    const index = this.indexOf(key);
    return this.holdsKeyAt(index, key) ? this.chunk(index) : null;
  }

  has(value: u32): bool {
    const chunk = this.find(value >> 16);
    return chunk !== null && chunk.has(value & 0xffff);
  }

  @inline add(value: u32): bool {
    const chunk = this.ensureChunk(value >> 16);
    const isNew = chunk.add(value & 0xffff);
    this.count += u64(isNew);
    if (chunk.count > this.fullest) this.fullest = chunk.count;
    return isNew;
  }

  /**
   * Adds `count` u32s, and writes at `added` how many were new and then those values. That list is up to date whenever
   * an allocation can fail, so that a rollback can remove them.
   */
  addAll(values: usize, count: u32, added: usize): void {
    let kept: u32 = 0;
    for (let at = values, end = values + (count << 2); at < end; at += 4) {
      const before = kept;
      let fullest = this.fullest;
      // The fast loop takes values for as long as their chunks are dense and need no search.
      for (; at < end; at += 4) {
        const value = load<u32>(at);
        const chunk = this.chunk(value >> 16);
        store<u32>(added + (kept << 2), value, 4);
        if (!this.holdsKeyAt(value >> 16, value >> 16) || !chunk.isDense) break;
        // Set the bit with no branch, since whether a value is new cannot be predicted.
        const byte = chunk.bits.address + ((value & 0xffff) >> 3);
        const old = u32(load<u8>(byte));
        const isNew = (~old >> (~value & 7)) & 1;
        store<u8>(byte, old | (0x80 >> (value & 7)));
        const held = chunk.count + isNew;
        chunk.count = held;
        fullest = max(fullest, held);
        kept += isNew;
      }
      // Bring the counts up to date, and only then add the value that stopped the loop, which may need memory.
      this.fullest = fullest;
      this.count += u64(kept - before);
      store<u32>(added, kept);
      if (at < end) kept += u32(this.addAmong(load<u32>(at), u32(end - at) >> 2));
    }
    store<u32>(added, kept);
  }

  /**
   * Like `add`, when `left` values remain to be added. If they are enough to overflow every array, a fairly full chunk
   * is made dense at once, which avoids slow inserts.
   */
  private addAmong(value: u32, left: u32): bool {
    const chunk = this.find(value >> 16);
    if (chunk && chunk.count > THIN_BITS && left > LONGEST_ARRAY * this.chunkCount) chunk.makeDense();
    return this.add(value);
  }

  /** Removes a value, and returns whether it was there. Never fails. */
  remove(value: u32): bool {
    const chunk = this.find(value >> 16);
    if (!chunk || !chunk.remove(value & 0xffff)) return false;
    this.count--;
    if (!chunk.count) this.drop(chunk);
    return true;
  }

  @inline ensureChunk(key: u32): Chunk {
    const index = this.indexOf(key);
    return this.holdsKeyAt(index, key)
      ? this.chunk(index)
      : this.insertChunk(index, key, SHORTEST_ARRAY, SHORTEST_ARRAY << 1);
  }

  /** Inserts an empty chunk at `index`, with `bytes` of data for the caller to write. */
  insertChunk(index: u32, key: u32, capacity: u32, bytes: u32): Chunk {
    if (this.chunkCount === this.capacity) {
      const grown = this.capacity + (this.capacity >> 1) + 1;
      this.chunks = relocate(this.chunks, allocate(grown * ENTRY_BYTES), this.chunkCount * ENTRY_BYTES);
      this.capacity = grown;
    }
    const data = allocate(bytes);
    const chunk = this.chunk(index);
    const address = changetype<usize>(chunk);
    memory.copy(address + ENTRY_BYTES, address, (this.chunkCount++ - index) * ENTRY_BYTES);
    chunk.key = u16(key);
    chunk.capacity = u16(capacity);
    chunk.count = 0;
    chunk.data = data;
    return chunk;
  }

  setCount(chunk: Chunk, count: u32): void {
    this.count += u64(count) - u64(chunk.count);
    this.fullest = max(this.fullest, count);
    chunk.count = count;
  }

  /** Restores the invariants after a chunk's bits were written directly. Never fails. */
  recount(key: u32): void {
    const chunk = this.find(key);
    if (!chunk) return;
    if (chunk.isDense) this.setCount(chunk, chunk.bits.count());
    if (chunk.count) chunk.compact();
    else this.drop(chunk);
  }

  /** Counts the values from `first` to `last`, both included. */
  countRange(first: u32, last: u32): u64 {
    let total: u64 = 0;
    for (let index = this.indexOf(first >> 16); index < this.chunkCount; index++) {
      const chunk = this.chunk(index);
      if (chunk.base > last) break;
      total += last - chunk.base < 0xffff ? chunk.countBelow(last - chunk.base + 1) : chunk.count;
      if (chunk.base < first) total -= chunk.countBelow(first - chunk.base);
    }
    return total;
  }

  /**
   * Returns the first value from `from` on that is in the set (if `wanted`) or is not in it (otherwise), or NOT_FOUND.
   */
  next(from: u32, wanted: bool): i64 {
    let position = i64(from);
    for (let index = this.indexOf(from >> 16); index < this.chunkCount; index++) {
      const chunk = this.chunk(index);
      const base = i64(chunk.base);
      // A gap before this chunk is all zeros, so the absent value is found.
      if (!wanted && position < base) break;
      const bit = chunk.next(u32(max(position - base, 0)), wanted);
      position = base + bit;
      if (bit < CHUNK_BITS) return position;
    }
    return wanted || position > i64(u32.MAX_VALUE) ? NOT_FOUND : position;
  }

  /** Returns the least value in the set that is above `value`, or NOT_FOUND. */
  after(value: i64): i64 {
    return value === i64(u32.MAX_VALUE) ? NOT_FOUND : this.next(u32(value) + 1, true);
  }

  /** Returns a value chosen uniformly at random. Requires: the set is not empty. */
  random(): u32 {
    // Draw a chunk and a rank, and reject a rank that the chunk lacks. That gives every value the same chance.
    for (let tries: u32 = 0; tries < RANDOM_TRIES; tries++) {
      const chunk = this.chunk(randomBelow(this.chunkCount));
      const rank = randomBelow(this.fullest);
      if (rank < chunk.count) return chunk.base + chunk.select(rank);
    }
    // The chunks are very uneven, or `fullest` is too high. Walk them all to a random rank, and correct `fullest` on
    // the way.
    let rank = i64(randomBelow(u32(min<u64>(this.count, u32.MAX_VALUE))));
    let picked: u32 = 0;
    this.fullest = 0;
    for (let index: u32 = 0; index < this.chunkCount; index++) {
      const chunk = this.chunk(index);
      if (rank >= 0 && rank < i64(chunk.count)) picked = chunk.base + chunk.select(u32(rank));
      rank -= chunk.count;
      this.fullest = max(this.fullest, chunk.count);
    }
    return picked;
  }

  /** Frees a bounded number of chunks from the end, and returns true once all are gone. */
  freeSome(): bool {
    for (let left = min(this.chunkCount, FREES_A_STEP); left; left--)
      free(this.chunk(--this.chunkCount).data);
    if (this.chunkCount) return false;
    free(this.chunks);
    return true;
  }

  rebase(): void {
    for (let index: u32 = 0; index < this.chunkCount; index++) this.chunk(index).rebase();
    this.chunks = forward(this.chunks);
  }

  footprint(): u64 {
    let total = footprint(this.chunks);
    for (let index: u32 = 0; index < this.chunkCount; index++) total += footprint(this.chunk(index).data);
    return total;
  }

  private search(key: u32): u32 {
    let low: u32 = 0;
    for (let size = this.chunkCount; size > 0; ) {
      const half = size >> 1;
      low += select<u32>(size - half, 0, u32(this.chunk(low + half).key) < key);
      size = half;
    }
    return low;
  }

  /** Removes an empty chunk, and shrinks the array of chunks once it is three quarters empty. */
  private drop(chunk: Chunk): void {
    free(chunk.data);
    const address = changetype<usize>(chunk);
    memory.copy(address, address + ENTRY_BYTES, changetype<usize>(this.chunk(--this.chunkCount)) - address);
    if (this.capacity <= 4 || this.chunkCount * 4 > this.capacity) return;
    const chunks = tryAllocateUnmetered(this.chunkCount * 2 * ENTRY_BYTES);
    if (!chunks) return;
    this.chunks = relocate(this.chunks, chunks, this.chunkCount * ENTRY_BYTES);
    this.capacity = this.chunkCount * 2;
  }
}

export function newBitset(): usize {
  return allocateZeroed(offsetof<Bitset>());
}
