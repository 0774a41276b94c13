// Adds numbers up by name, in a hash table in working space. It points at the names where they are, and copies none.
//
//   slots      open addressing; each holds an entry's number plus 1, or 0
//   entries    [Total][Total] ... in order of arrival, at most half as many as there are slots

import { NUMBER_FIELD } from "../../src/wasm/layout";
import { hashBytes, loadTail } from "../base/hash";
import { nameBytes, nameEnd, nameLength, prefetchName, sameBytes } from "../base/name";
import { borrow } from "../base/workspace";
import { isPack, packOf } from "../structures/pack";
import { Table } from "../structures/table/table";
import { headerOf } from "../types/hash";
import { parseInteger } from "../types/set";
import { scoreOf } from "../types/sorted-set";
import { ROWS_A_ROUND, setWord, wordAt } from "./column";

@unmanaged
export class Total {
  sum: f64;
  hash: u32;
  bytes: usize;
  length: u32;
  /** A word for the caller to use as it likes. */
  note: u32;
}

const FEWEST_SLOTS: u32 = 32;

let slots: usize = 0;
let entries: usize = 0;
let slotCount: u32 = 0;
export let totalCount: u32 = 0;

export function totalIn(list: usize, index: u32): Total {
  return changetype<Total>(list + index * offsetof<Total>());
}

export function totalAt(index: u32): Total {
  return totalIn(entries, index);
}

function resize(count: u32): void {
  const old = entries;
  slots = borrow(count << 2);
  entries = borrow((count >> 1) * offsetof<Total>());
  slotCount = count;
  memory.fill(slots, 0, count << 2);
  memory.copy(entries, old, totalCount * offsetof<Total>());
  for (let index: u32 = 0; index < totalCount; index++) {
    let slot = totalAt(index).hash & (count - 1);
    while (wordAt(slots, slot)) slot = (slot + 1) & (count - 1);
    setWord(slots, slot, index + 1);
  }
}

export function startTotals(): void {
  totalCount = 0;
  resize(FEWEST_SLOTS);
}

/**
 * Takes over a list of totals made elsewhere, whose names all differ. They are copied and indexed only if `addToTotal`
 * is called.
 */
export function adoptTotals(list: usize, count: u32): void {
  entries = list;
  totalCount = count;
  slotCount = 0;
}

/** Adds to a name's total, which it creates if need be, and returns the total's index. */
export function addToTotal(hash: u32, bytes: usize, length: u32, amount: f64): u32 {
  if (totalCount << 1 >= slotCount) resize(max(FEWEST_SLOTS, 8 << (31 - clz(totalCount | 1))));
  let slot = hash & (slotCount - 1);
  for (; wordAt(slots, slot); slot = (slot + 1) & (slotCount - 1)) {
    const total = totalAt(wordAt(slots, slot) - 1);
    if (total.hash !== hash || total.length !== length || !sameBytes(total.bytes, bytes, length)) continue;
    total.sum += amount;
    return wordAt(slots, slot) - 1;
  }
  // The search ended at an empty slot, so the name is new.
  const total = totalAt(totalCount++);
  total.sum = amount;
  total.hash = hash;
  total.bytes = bytes;
  total.length = length;
  setWord(slots, slot, totalCount);
  return totalCount - 1;
}

const GUESS_BITS: u32 = 14;
/**
 * A cache of totals' indexes, under a very cheap hash with no key. After a wrong guess, the name is looked up by the
 * keyed hash.
 */
const guesses = memory.data(2 << GUESS_BITS, 2);

/** Returns the index of a name's total, which it creates if need be. It is quickest when names mostly repeat. */
export function numberName(bytes: usize, length: u32): u32 {
  const ends = length < 8 ? loadTail(bytes, length) : load<u64>(bytes) + 31 * load<u64>(bytes + length - 8);
  const guess = guesses + (u32((ends * 0x9e3779b97f4a7c15) >> (64 - GUESS_BITS)) << 1);
  let number = u32(load<u16>(guess));
  const total = totalAt(number);
  if (number < totalCount && total.length === length && sameBytes(total.bytes, bytes, length)) return number;
  number = addToTotal(hashBytes(bytes, length), bytes, length, 0);
  store<u16>(guess, number);
  return number;
}

/** Returns the count that a hash's field holds, as a number or as text. The result is negative if it holds no count. */
export function countIn(field: usize): f64 {
  const header = headerOf(field);
  return header === NUMBER_FIELD ? load<f64>(nameEnd(field)) : f64(parseInteger(nameEnd(field), header));
}

/**
 * Adds each member's score, or each field's count, to the totals. The value must not change while the totals are in
 * use.
 */
export function addScores(root: usize, isHash: bool = false): void {
  if (isPack(root)) {
    const pack = packOf(root);
    for (let name = pack.first; name < pack.end; name = pack.after(name)) {
      addToTotal(
        hashBytes(nameBytes(name), nameLength(name)),
        nameBytes(name),
        nameLength(name),
        isHash ? countIn(name) : scoreOf(name),
      );
    }
    return;
  }
  const table = changetype<Table>(root);
  const unsalt = table.unsalt;
  for (let index: u32 = 0; index < table.segmentCount; index++) {
    const segment = table.segment(index);
    // Take the slots in batches, and prefetch a batch's names before reading any.
    for (let start: u32 = 0; start < segment.capacity; start += ROWS_A_ROUND) {
      const end = min(segment.capacity, start + ROWS_A_ROUND);
      for (let at = start; at < end; at++) prefetchName(segment.slot(at).name);
      for (let at = start; at < end; at++) {
        const name = segment.slot(at).name;
        if (name)
          addToTotal(
            segment.slot(at).hash * unsalt,
            nameBytes(name),
            nameLength(name),
            isHash ? countIn(name) : scoreOf(name),
          );
      }
    }
  }
}
