// HyperLogLog (Flajolet, Fusy, Gandouet and Meunier, 2007) with Redis's 16,384 registers.
//
//   sparse   a sorted array of (register << 8 | rank), for the registers that are not zero
//   dense    one byte a register, so that a merge is a vector maximum
//
// Redis's own byte forms are made and read by the host.

import { REGISTER_COUNT } from "../../../src/wasm/layout";
import { allocate, allocateZeroed, footprint, free, relocate } from "../../base/memory";
import { murmur64 } from "../murmur";

export const INDEX_BITS: u64 = 14;
export const LONGEST_SPARSE: u32 = 1024;
const REGISTERS: u32 = REGISTER_COUNT;
const STALE: u64 = 1 << 63;

/** A set of dense registers in which sketches are merged, and through which registers pass to and from the host. */
export const union = memory.data(REGISTER_COUNT, 16);

/** The one that Redis uses. */
const HASH_SEED: u64 = 0xadc83b19;

@unmanaged
export class Sketch {
  /** As in Redis's header: the last count, with the top bit set once a register has changed. */
  cachedCount: u64;
  data: usize;
  entryCount: u32;
  capacity: u32;
  isDense: bool;
  /** Whether Redis would hold this sketch densely even if it is small. */
  isDenseInRedis: bool;

  @inline entry(index: u32): u32 {
    return load<u32>(this.data + (index << 2));
  }

  /** Makes sure that `count` more registers can be raised with no more memory. */
  reserve(count: u32): void {
    if (this.isDense || count <= this.capacity - this.entryCount) return;
    if (count <= LONGEST_SPARSE - this.entryCount) {
      const capacity = min(LONGEST_SPARSE, max(this.entryCount + count, this.capacity * 2));
      this.data = relocate(this.data, allocate(capacity << 2), this.entryCount << 2);
      this.capacity = capacity;
      return;
    }
    // The sparse array could overflow, so change to the dense form.
    const registers = allocateZeroed(REGISTERS);
    this.mergeInto(registers);
    free(this.data);
    this.data = registers;
    this.isDense = true;
  }

  /** Adds an element, and returns whether a register rose. Requires: `reserve` has made room. */
  @inline add(bytes: usize, length: u32): bool {
    const hash = murmur64(bytes, length, HASH_SEED);
    const rank = u32(ctz((hash >> INDEX_BITS) | (1 << (64 - INDEX_BITS)))) + 1;
    return this.raise(u32(hash) & (REGISTERS - 1), rank);
  }

  @inline raise(register: u32, rank: u32): bool {
    if (!this.isDense) return this.raiseSparse(register, rank);
    if (u32(load<u8>(this.data + register)) >= rank) return false;
    store<u8>(this.data + register, rank);
    this.cachedCount |= STALE;
    return true;
  }

  /** Raises each of the dense registers at `registers` to at least this sketch's. */
  mergeInto(registers: usize): void {
    if (this.isDense) {
      for (let to = registers, from = this.data, end = to + REGISTERS; to < end; to += 64, from += 64) {
        v128.store(to, i8x16.max_u(v128.load(to), v128.load(from)));
        v128.store(to, i8x16.max_u(v128.load(to, 16), v128.load(from, 16)), 16);
        v128.store(to, i8x16.max_u(v128.load(to, 32), v128.load(from, 32)), 32);
        v128.store(to, i8x16.max_u(v128.load(to, 48), v128.load(from, 48)), 48);
      }
      return;
    }
    for (let index: u32 = 0; index < this.entryCount; index++) {
      const register = registers + (this.entry(index) >> 8);
      store<u8>(register, max(u32(load<u8>(register)), this.entry(index) & 0xff));
    }
  }

  footprint(): u64 {
    return footprint(this.data);
  }

  private raiseSparse(register: u32, rank: u32): bool {
    const entry = (register << 8) | rank;
    // Find the register's place by binary search. Then raise its entry, or open a gap for a new one.
    let index: u32 = 0;
    for (let size = this.entryCount; size > 0; ) {
      const half = size >> 1;
      index += select<u32>(size - half, 0, this.entry(index + half) >> 8 < register);
      size = half;
    }
    const address = this.data + (index << 2);
    if (index < this.entryCount && this.entry(index) >> 8 === register) {
      if (this.entry(index) >= entry) return false;
    } else {
      assert(this.entryCount < this.capacity);
      memory.copy(address + 4, address, (this.entryCount++ - index) << 2);
    }
    store<u32>(address, entry);
    this.cachedCount |= STALE;
    return true;
  }
}

export function unionClear(): void {
  memory.fill(union, 0, REGISTERS);
}

export function unionAdd(sketch: Sketch): void {
  sketch.mergeInto(union);
}

/**
 * Adds four sketches to the union. If all are dense it makes one pass, which saves most of the union's loads and
 * stores, and about a fifth of a PFCOUNT over 30 days.
 */
export function unionAddFour(a: Sketch, b: Sketch, c: Sketch, d: Sketch): void {
  if (!(a.isDense && b.isDense && c.isDense && d.isDense)) {
    unionAdd(a);
    unionAdd(b);
    unionAdd(c);
    unionAdd(d);
    return;
  }
  for (let at: usize = 0, w = a.data, x = b.data, y = c.data, z = d.data; at < REGISTERS; at += 16) {
    const left = i8x16.max_u(v128.load(w + at), v128.load(x + at));
    const right = i8x16.max_u(v128.load(y + at), v128.load(z + at));
    v128.store(union + at, i8x16.max_u(v128.load(union + at), i8x16.max_u(left, right)));
  }
}

/** Copies the union's registers into a sketch. Requires: the sketch is empty. */
export function unionStore(sketch: Sketch): void {
  // Count the registers that are not zero, which decides whether the sketch is sparse or dense.
  let raised: u32 = 0;
  for (let at: u32 = 0; at < REGISTERS; at += 16) {
    raised += popcnt(i8x16.bitmask(i8x16.ne(v128.load(union + at), i8x16.splat(0))));
  }
  sketch.reserve(raised);
  if (sketch.isDense) {
    memory.copy(sketch.data, union, REGISTERS);
    return;
  }
  for (let register: u32 = 0; register < REGISTERS; register++) {
    const rank = u32(load<u8>(union + register));
    if (rank) sketch.raise(register, rank);
  }
}
