// A small set, hash or sorted set in one block. A table costs a header, slots, and a block for each record,
// which for three short members is more than the members themselves.
//
//   [Pack][record][record] ...
//
// Records are laid out as in a table, so whoever holds a name's address reads it in the same way:
//
//   set           [name]
//   hash          [value length: i32][name][value]
//   sorted set    [score: f64][name]
//
// A value's root is the pack's address plus 1, so an odd root is a pack and an even one is a table. Adding a record
// makes a new pack, which the journal undoes like any replaced value. Removing one closes the gap in place.
//
// Invariants:
// - There are at most MOST_RECORDS records in at most MOST_BYTES, since a search compares them one by one.
// - Every name is shorter than LONG_NAME.
// - Records are in order of arrival, or in a sorted set by score and then by name.

import { FIELD_HEADER_BYTES, LONG_NAME, NUMBER_FIELD } from "../../src/wasm/layout";
import { allocate, footprint, free, heapStart, truncate } from "../base/memory";
import { copyBytes, nameEquals } from "../base/name";

export const MOST_RECORDS: u32 = 16;
const MOST_BYTES: u32 = 512;

const stashed = memory.data(offsetof<Pack>() + MOST_BYTES + 16, 4);

/** The name of the record that `Pack.spliced` added last. */
export let splicedName: usize = 0;

@unmanaged
export class Pack {
  count: u8;
  /** How many bytes each record has before its name. */
  header: u8;
  /** The total size of the records, in bytes. */
  length: u16;

  @inline get address(): usize {
    return changetype<usize>(this);
  }
  @inline get root(): usize {
    return this.address + 1;
  }
  @inline get first(): usize {
    return this.address + offsetof<Pack>() + this.header;
  }
  /** The address that the name of one more record would have. */
  @inline get end(): usize {
    return this.first + this.length;
  }

  /** Returns the name of the record that follows the one with this name. */
  @inline after(name: usize): usize {
    const next = name + 1 + load<u8>(name) + this.header;
    if (i32(this.header) !== FIELD_HEADER_BYTES) return next;
    const valueLength = load<i32>(name - FIELD_HEADER_BYTES);
    return next + (valueLength === NUMBER_FIELD ? sizeof<f64>() : valueLength);
  }

  /** Returns the name of the record at `index`, or `end` if `index` is the count. */
  at(index: u32): usize {
    let name = this.first;
    for (; index; index--) name = this.after(name);
    return name;
  }

  /** Returns the name that equals these bytes, or 0 if no record has it. */
  find(bytes: usize, length: u32): usize {
    for (let name = this.first, end = this.end; name < end; name = this.after(name)) {
      if (u32(load<u8>(name)) === length && nameEquals(name, bytes, length)) return name;
    }
    return 0;
  }

  /**
   * Returns whether a record with these lengths would fit. If `dropped` is not 0, it names a record that the new one
   * replaces.
   */
  admits(dropped: usize, length: u32, valueBytes: u32): bool {
    if (length >= u32(LONG_NAME) || (!dropped && u32(this.count) === MOST_RECORDS)) return false;
    return this.lengthWith(dropped, length, valueBytes) <= MOST_BYTES;
  }

  /**
   * Returns a copy of the pack without the record `dropped`, which may be 0, and with a new record before `place`. The
   * caller fills in the header and value around `splicedName`. Requires: `admits` is true for the record.
   */
  spliced(dropped: usize, place: usize, bytes: usize, length: u32, valueBytes: u32): Pack {
    const total = this.lengthWith(dropped, length, valueBytes);
    const copy = changetype<Pack>(allocate(offsetof<Pack>() + total));
    copy.count = this.count + u8(!dropped);
    copy.header = this.header;
    copy.length = u16(total);
    splicedName = this.copyRecords(copy.first, this.first, place, dropped);
    store<u8>(splicedName, length);
    copyBytes(splicedName + 1, bytes, length);
    this.copyRecords(splicedName + 1 + length + valueBytes + this.header, place, this.end, dropped);
    return copy;
  }

  /** Removes `count` records from `name` on. Never fails. */
  cut(name: usize, count: u32): void {
    let kept = name;
    for (let left = count; left; left--) kept = this.after(kept);
    memory.copy(name - this.header, kept - this.header, this.end - kept);
    this.count -= u8(count);
    this.length -= u16(kept - name);
    truncate(this.address, offsetof<Pack>() + this.length);
  }

  /** Copies the pack to a fixed buffer, so that it can be read after it is freed. The next call overwrites the copy. */
  stash(): Pack {
    memory.copy(stashed, this.address, offsetof<Pack>() + this.length);
    return changetype<Pack>(stashed);
  }

  release(): void {
    if (this.address >= heapStart) free(this.address);
  }

  footprint(): u64 {
    return this.address >= heapStart ? footprint(this.address) : 0;
  }

  private lengthWith(dropped: usize, length: u32, valueBytes: u32): u32 {
    const freed = dropped ? u32(this.after(dropped) - dropped) : 0;
    return u32(this.length) - freed + u32(this.header) + 1 + length + valueBytes;
  }

  /**
   * Copies the records from `from` up to `to`, except `dropped`, and returns where the next would go. All addresses are
   * those of names.
   */
  private copyRecords(target: usize, from: usize, to: usize, dropped: usize): usize {
    if (dropped >= from && dropped < to) {
      return this.copyRecords(this.copyRecords(target, from, dropped, 0), this.after(dropped), to, 0);
    }
    copyBytes(target - this.header, from - this.header, u32(to - from));
    return target + to - from;
  }
}

export function isPack(root: usize): bool {
  return (root & 1) !== 0;
}

export function packOf(root: usize): Pack {
  return changetype<Pack>(root - 1);
}

/**
 * Makes an empty pack at an address outside the heap, and returns its root. Every new value of a type starts as that
 * one pack.
 */
export function emptyPackIn(address: usize, header: u32): usize {
  changetype<Pack>(address).header = u8(header);
  return changetype<Pack>(address).root;
}
