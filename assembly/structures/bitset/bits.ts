// A block of 65,536 bits in Redis's order (bit 0 is the top bit of byte 0), and the loops that count, search and
// combine such blocks. The loops are unrolled, which gains about a sixth on BITOP and on SINTERCARD of integers.

import { AND, CHUNK_BYTES, DIFF, OR, XOR } from "../../../src/wasm/layout";

export const CHUNK_BITS: u32 = CHUNK_BYTES * 8;
const BYTES: usize = CHUNK_BYTES;

@unmanaged
export class Bits {
  @inline get address(): usize {
    return changetype<usize>(this);
  }

  @inline has(bit: u32): bool {
    return (u32(load<u8>(this.address + (bit >> 3))) & (0x80 >> (bit & 7))) !== 0;
  }

  @inline flip(bit: u32): void {
    const byte = this.address + (bit >> 3);
    store<u8>(byte, u32(load<u8>(byte)) ^ (0x80 >> (bit & 7)));
  }

  @inline set(bit: u32): void {
    const byte = this.address + (bit >> 3);
    store<u8>(byte, u32(load<u8>(byte)) | (0x80 >> (bit & 7)));
  }

  /** Returns the 64 bits from `index` * 64 on, with the first of them as the most significant. */
  @inline word(index: u32): u64 {
    return bswap<u64>(load<u64>(this.address + (index << 3)));
  }

  clear(): void {
    memory.fill(this.address, 0, BYTES);
  }

  copy(source: Bits): void {
    memory.copy(this.address, source.address, BYTES);
  }

  count(): u32 {
    // Two sums let the processor work on both halves of each 64 bytes at once.
    let even: u64 = 0;
    let odd: u64 = 0;
    for (let at = this.address, end = at + BYTES; at < end; at += 64) {
      even +=
        popcnt(load<u64>(at)) +
        popcnt(load<u64>(at, 8)) +
        popcnt(load<u64>(at, 16)) +
        popcnt(load<u64>(at, 24));
      odd +=
        popcnt(load<u64>(at, 32)) +
        popcnt(load<u64>(at, 40)) +
        popcnt(load<u64>(at, 48)) +
        popcnt(load<u64>(at, 56));
    }
    return u32(even + odd);
  }

  /** Counts the bits that are set in both blocks. */
  countShared(other: Bits): u32 {
    let total: u64 = 0;
    for (let a = this.address, b = other.address, end = a + BYTES; a < end; a += 32, b += 32) {
      total +=
        popcnt(load<u64>(a) & load<u64>(b)) +
        popcnt(load<u64>(a, 8) & load<u64>(b, 8)) +
        popcnt(load<u64>(a, 16) & load<u64>(b, 16)) +
        popcnt(load<u64>(a, 24) & load<u64>(b, 24));
    }
    return u32(total);
  }

  /** Sets this block to `left` AND `right`, and returns its count of set bits, in one pass. */
  intersect(left: Bits, right: Bits): u32 {
    let total: u64 = 0;
    for (let to = this.address, a = left.address, b = right.address, end = to + BYTES; to < end; ) {
      v128.store(to, v128.and(v128.load(a), v128.load(b)));
      v128.store(to, v128.and(v128.load(a, 16), v128.load(b, 16)), 16);
      total +=
        popcnt(load<u64>(to)) +
        popcnt(load<u64>(to, 8)) +
        popcnt(load<u64>(to, 16)) +
        popcnt(load<u64>(to, 24));
      to += 32;
      a += 32;
      b += 32;
    }
    return u32(total);
  }

  /** Counts the set bits at positions below `bit`. */
  countBelow(bit: u32): u32 {
    let total: u64 = 0;
    for (let index: u32 = 0; index < bit >> 6; index++)
      total += popcnt(load<u64>(this.address + (index << 3)));
    if (bit & 63) total += popcnt(this.word(bit >> 6) >> u64(64 - (bit & 63)));
    return u32(total);
  }

  /** Returns the first position from `from` on whose bit is `wanted`, or CHUNK_BITS if there is none. */
  next(from: u32, wanted: bool): u32 {
    // Invert the words when looking for a 0, and mask off the bits before `from` in the first word.
    const inverter = wanted ? 0 : u64.MAX_VALUE;
    let mask = u64.MAX_VALUE >> u64(from & 63);
    for (let index = from >> 6; index < CHUNK_BITS >> 6; index++) {
      const word = (this.word(index) ^ inverter) & mask;
      if (word) return (index << 6) + u32(clz(word));
      mask = u64.MAX_VALUE;
    }
    return CHUNK_BITS;
  }

  /** Returns the position of the set bit that has `rank` set bits before it. */
  select(rank: u32): u32 {
    // Skip whole words by their counts, and then step through the word that holds the bit.
    let index: u32 = 0;
    for (; ; index++) {
      const count = u32(popcnt(load<u64>(this.address + (index << 3))));
      if (rank < count) break;
      rank -= count;
    }
    let bit = this.next(index << 6, true);
    for (; rank > 0; rank--) bit = this.next(bit + 1, true);
    return bit;
  }

  /** Writes the positions of the set bits to `target`, in order, as u16s. */
  extract(target: usize): void {
    for (let index: u32 = 0; index < CHUNK_BITS >> 6; index++) {
      if (!load<u64>(this.address + (index << 3))) continue;
      for (let word = this.word(index); word; target += 2) {
        const bit = clz(word);
        store<u16>(target, (index << 6) + u32(bit));
        word ^= (u64(1) << 63) >> bit;
      }
    }
  }

  /** Sets this block to `left` AND, OR, XOR or DIFF `right`. Either may be this block itself. */
  assign(operator: i32, left: Bits, right: Bits): void {
    // Inlining with a constant gives each operator a loop with no branch in it.
    if (operator === AND) this.loop(AND, left, right);
    else if (operator === OR) this.loop(OR, left, right);
    else if (operator === XOR) this.loop(XOR, left, right);
    else this.loop(DIFF, left, right);
  }

  @inline private loop(operator: i32, left: Bits, right: Bits): void {
    for (let at: usize = 0; at < BYTES; at += 64) {
      this.step(operator, left, right, at);
      this.step(operator, left, right, at + 16);
      this.step(operator, left, right, at + 32);
      this.step(operator, left, right, at + 48);
    }
  }

  @inline private step(operator: i32, left: Bits, right: Bits, at: usize): void {
    const a = v128.load(left.address + at);
    const b = v128.load(right.address + at);
    if (operator === AND) v128.store(this.address + at, v128.and(a, b));
    else if (operator === OR) v128.store(this.address + at, v128.or(a, b));
    else if (operator === XOR) v128.store(this.address + at, v128.xor(a, b));
    else v128.store(this.address + at, v128.andnot(a, b));
  }
}
