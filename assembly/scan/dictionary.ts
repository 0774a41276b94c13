// Gives each distinct text a code, counting from 1 in order of arrival. The empty text has the code 0.
//
//   slots    [hash, code] [ empty ] [hash, code] ...     open addressing, at most 5/8 full
//   ends     [0][0][3][5]                                text n runs from ends[n] to ends[n + 1]
//   bytes    annbo
//
// A few dozen texts are looked up together, in passes, each of which touches what the next will read. So their cache misses overlap.

import { PADDING } from "../../src/report/scanner/layout";
import { sameBytes } from "./bytes";
import { tooManyNames } from "./host";
import { endOf, setWord, startOf, wordAt } from "./round";

const FEWEST_SLOTS: u32 = 1024;
/** The allocator has no block of 1 GiB. */
const MOST_BYTES: u32 = 1 << 29;
/** A smaller table stays in the processor's cache by itself. */
const FEWEST_SLOTS_TOUCHED: u32 = 1 << 13;
/** With many more, the pages that were touched first would be forgotten before they are used. */
const TOUCHED_AT_ONCE: u32 = 64;

const CYCLE_BYTES: u32 = 256;
/** The last eight are the multiplier. */
export const KEY_BYTES: u32 = CYCLE_BYTES + 8;
/** The host fills it with random bytes, so that no one can write a file whose names collide. */
export const hashKey = memory.data(KEY_BYTES, 16);

const hashes = memory.data(TOUCHED_AT_ONCE * 4, 4);
const candidates = memory.data(TOUCHED_AT_ONCE * 4, 4);
/** Takes the sum of what was touched, which keeps the compiler from dropping the reads. */
const touched = memory.data(4, 4);

/** Sixteen bytes of ones, and then sixteen of zeros. */
const masks = memory.data<u64>([u64.MAX_VALUE, u64.MAX_VALUE, 0, 0]);

/** One step of NH, the universal hash of UMAC (Black and others, 1999): the sum of two products of keyed words. */
function step(bytes: v128, key: u32): u64 {
  const words = i32x4.add(bytes, v128.load(hashKey + key));
  const low = u64(i64x2.extract_lane(words, 0));
  const high = u64(i64x2.extract_lane(words, 1));
  return u64(u32(low)) * (low >> 32) + u64(u32(high)) * (high >> 32);
}

function mixed(sum: u64): u64 {
  return (sum ^ (sum >> 32)) * (load<u64>(hashKey + CYCLE_BYTES) | 1);
}

function hashOf(start: usize, length: u32): u32 {
  let sum = u64(length);
  let key: u32 = 0;
  for (; length > 16; length -= 16, start += 16) {
    sum += inline.always(step(v128.load(start), key));
    // The key starts again after each stretch of text, so the stretches are mixed in turn.
    key = (key + 16) % CYCLE_BYTES;
    if (key === 0) sum = mixed(sum);
  }
  const last = v128.and(v128.load(start), v128.load(masks + 16 - length));
  return u32(mixed(sum + inline.always(step(last, key))) >> 32);
}

function zeroed(bytes: u32): usize {
  const block = heap.alloc(bytes);
  memory.fill(block, 0, bytes);
  return block;
}

@unmanaged
export class Dictionary {
  // The host reads the first three.
  count: u32;
  ends: usize;
  bytes: usize;
  room: u32;
  slots: usize;
  slotCount: u32;

  @inline slotFor(hash: u32): usize {
    return this.slots + ((hash & (this.slotCount - 1)) << 3);
  }

  @inline spells(code: u32, start: usize, length: u32): bool {
    const own = wordAt(this.ends, code);
    const text = this.bytes + own;
    return wordAt(this.ends, code + 1) - own === length && inline.always(sameBytes(text, start, length));
  }

  /** Requires: there is a free slot, and room in `ends`. */
  @inline codeOf(hash: u32, start: usize, length: u32): u32 {
    let probe = hash;
    for (let code = load<u32>(this.slotFor(probe), 4); code; code = load<u32>(this.slotFor(++probe), 4)) {
      if (load<u32>(this.slotFor(probe)) === hash && this.spells(code, start, length)) return code;
    }
    return this.add(this.slotFor(probe), hash, start, length);
  }

  add(slot: usize, hash: u32, start: usize, length: u32): u32 {
    const used = wordAt(this.ends, this.count);
    if (used + length > this.room) {
      if (used + length > MOST_BYTES) tooManyNames();
      this.room = min(MOST_BYTES, 2 * (used + length));
      this.bytes = heap.realloc(this.bytes, this.room + PADDING);
    }
    for (let done: u32 = 0; done < length; done += 16)
      v128.store(this.bytes + used + done, v128.load(start + done));
    store<u64>(slot, u64(hash) | (u64(this.count) << 32));
    setWord(this.ends, ++this.count, used + length);
    return this.count - 1;
  }

  resize(slotCount: u32): void {
    if (slotCount > MOST_BYTES >> 3) tooManyNames();
    const old = this.slots;
    const oldEnd = old + (this.slotCount << 3);
    this.slots = zeroed(slotCount << 3);
    this.slotCount = slotCount;
    this.ends = heap.realloc(this.ends, (mostCodes(slotCount) + 1) << 2);
    for (let slot = old; slot < oldEnd; slot += 8) {
      if (!load<u32>(slot, 4)) continue;
      let probe = load<u32>(slot);
      while (load<u32>(this.slotFor(probe), 4)) probe++;
      store<u64>(this.slotFor(probe), load<u64>(slot));
    }
    heap.free(old);
  }

  /** Reads what looking up the round's `hashes` will read: their slots, then their ends, then their bytes. */
  touch(count: u32): void {
    let sum: u32 = 0;
    for (let row: u32 = 0; row < count; row++)
      setWord(candidates, row, load<u32>(this.slotFor(wordAt(hashes, row)), 4));
    for (let row: u32 = 0; row < count; row++)
      setWord(candidates, row, wordAt(this.ends, wordAt(candidates, row)));
    for (let row: u32 = 0; row < count; row++) sum += load<u8>(this.bytes + wordAt(candidates, row));
    store<u32>(touched, sum);
  }
}

function mostCodes(slotCount: u32): u32 {
  return (slotCount >> 3) * 5;
}

export function newDictionary(): Dictionary {
  const dictionary = changetype<Dictionary>(zeroed(offsetof<Dictionary>()));
  dictionary.count = 1;
  dictionary.ends = zeroed(8);
  dictionary.bytes = heap.alloc(PADDING);
  dictionary.resize(FEWEST_SLOTS);
  return dictionary;
}

export function freeDictionary(dictionary: Dictionary): void {
  heap.free(dictionary.slots);
  heap.free(dictionary.ends);
  heap.free(dictionary.bytes);
  heap.free(changetype<usize>(dictionary));
}

function encodeFew(dictionary: Dictionary, spans: usize, count: u32, codes: usize): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = startOf(spans, row);
    const length = u32(endOf(spans, row) - start);
    setWord(hashes, row, inline.always(hashOf(start, length)));
  }
  if (dictionary.slotCount >= FEWEST_SLOTS_TOUCHED) dictionary.touch(count);
  for (let row: u32 = 0; row < count; row++) {
    const start = startOf(spans, row);
    const length = u32(endOf(spans, row) - start);
    setWord(codes, row, length ? dictionary.codeOf(wordAt(hashes, row), start, length) : 0);
  }
}

/** Writes the code of each span's text to `codes`. */
export function encode(dictionary: Dictionary, spans: usize, count: u32, codes: usize): void {
  while (dictionary.count + count > mostCodes(dictionary.slotCount))
    dictionary.resize(2 * dictionary.slotCount);
  for (let done: u32 = 0; done < count; done += TOUCHED_AT_ONCE)
    encodeFew(dictionary, spans + (done << 3), min(TOUCHED_AT_ONCE, count - done), codes + (done << 2));
}
