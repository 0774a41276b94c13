// Gives each distinct name that a question meets a code, from 1 on. The code 0 stands for no name.
//
//   slots    [hash, code] [ empty ] [hash, code] ...     open addressing, at most half full
//   ends     [0][0][3][5]                                name n runs from ends[n] to ends[n + 1]
//   bytes    hatbo

import { hashBytes } from "../../base/hash";
import { allocateZeroed, free } from "../../base/memory";
import { newVector, Vector } from "./vector";

const FEWEST_SLOTS: u32 = 16;

@unmanaged
export class Names {
  // The host reads the first three.
  count: u32;
  ends: Vector;
  bytes: Vector;
  slots: usize;
  slotCount: u32;

  @inline slotAt(probe: u32): usize {
    return this.slots + ((probe & (this.slotCount - 1)) << 3);
  }

  /** A name that is not there is added if `adds`, and otherwise has the code 0. */
  codeOf(start: usize, length: u32, adds: bool): u32 {
    const hash = hashBytes(start, length);
    let probe = hash;
    for (let code = load<u32>(this.slotAt(probe), 4); code; code = load<u32>(this.slotAt(++probe), 4)) {
      if (load<u32>(this.slotAt(probe)) !== hash) continue;
      const own = this.ends.word(code);
      if (this.ends.word(code + 1) - own === length && !memory.compare(this.bytes.data + own, start, length))
        return code;
    }
    if (!adds) return 0;
    memory.copy(this.bytes.extend(length), start, length);
    this.ends.push(this.bytes.length);
    store<u64>(this.slotAt(probe), u64(hash) | (u64(this.count++) << 32));
    if (this.count > this.slotCount >> 1) this.resize(2 * this.slotCount);
    return this.count - 1;
  }

  resize(slotCount: u32): void {
    const old = this.slots;
    const oldCount = this.slotCount;
    this.slots = allocateZeroed(u64(slotCount) << 3);
    this.slotCount = slotCount;
    for (let index: u32 = 0; index < oldCount; index++) {
      const entry = load<u64>(old + (index << 3));
      if (!entry) continue;
      let probe = u32(entry);
      while (load<u64>(this.slotAt(probe))) probe++;
      store<u64>(this.slotAt(probe), entry);
    }
    if (old) free(old);
  }
}

export function newNames(): Names {
  const names = changetype<Names>(allocateZeroed(offsetof<Names>()));
  names.count = 1;
  names.ends = newVector();
  names.ends.cover(2, 4);
  names.bytes = newVector();
  names.resize(FEWEST_SLOTS);
  return names;
}
