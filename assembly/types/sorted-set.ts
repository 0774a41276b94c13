// A sorted set: [score][name] records, in order in a pack, or else in a table with a skiplist over them.

import { SCORE_BYTES, SORTED_SET } from "../../src/wasm/layout";
import { hashBytes } from "../base/hash";
import { defineStep, JournalEntry, passPointOfNoReturn, record, reserveEntries } from "../base/journal";
import { footprint, free } from "../base/memory";
import { compareName, nameBytes, nameLength, newName } from "../base/name";
import { addOutput, clearOutput } from "../base/workspace";
import { Cell } from "../keyspace/cell";
import { defineEncoding } from "../keyspace/encodings";
import { tableCount } from "../structures/browse";
import { emptyPackIn, isPack, packOf } from "../structures/pack";
import { bound } from "../structures/skiplist/bound";
import { Node } from "../structures/skiplist/node";
import { Skiplist } from "../structures/skiplist/skiplist";
import { IGNORE_ORDER, Table } from "../structures/table/table";
import { removeRecord, repack, restoreRecord, unpack } from "./records";

export function scoreOf(member: usize): f64 {
  return load<f64>(member - SCORE_BYTES);
}

function freeMember(member: usize): void {
  free(member - SCORE_BYTES);
}

@unmanaged
export class SortedSet extends Table {
  @inline get list(): Skiplist {
    return changetype<Skiplist>(changetype<usize>(this) + offsetof<Table>());
  }

  /**
   * Adds a member or changes its score, with the result of `sortedSetPut`. The old entry stays in the skiplist until
   * the write commits.
   */
  put(hash: u32, bytes: usize, length: u32, score: f64, keepsOld: bool = false): usize {
    const slot = this.lookUp(hash, bytes, length);
    const old = slot.name;
    if (old && keepsOld) return old;
    reserveEntries(1);
    if (!old) this.reserve(hash, IGNORE_ORDER);
    const member = newName(bytes, length, SCORE_BYTES);
    store<f64>(member - SCORE_BYTES, score);
    if (old) slot.name = member;
    else this.insert(hash, member);
    // Record the step before the skiplist's insert, which may run out of memory.
    record(SCORE_PUT, changetype<usize>(this), member, old);
    this.list.insert(score, member);
    return 0;
  }

  /** Takes a member out of the skiplist and frees it. Requires: the table no longer points to it. */
  discard(member: usize): void {
    this.list.remove(scoreOf(member), member);
    freeMember(member);
  }
}

export const SORTED_SET_BYTES: u32 = offsetof<Table>() + offsetof<Skiplist>();

const empty = emptyPackIn(memory.data(4, 4), SCORE_BYTES);

function create(): usize {
  return empty;
}

export function releaseSortedSet(root: usize): bool {
  const set = changetype<SortedSet>(root);
  if (isPack(root)) packOf(root).release();
  else if (set.list.freeSome() && set.freeSome(freeMember)) free(root);
  else return false;
  return true;
}

export function sizeOfSortedSet(root: usize): u64 {
  const set = changetype<SortedSet>(root);
  return isPack(root)
    ? packOf(root).footprint()
    : footprint(root) + set.list.footprint() + set.footprint(SCORE_BYTES);
}

export function rebaseSortedSet(root: usize): void {
  if (isPack(root)) return;
  changetype<SortedSet>(root).list.rebase();
  changetype<SortedSet>(root).rebase();
}

defineEncoding(SORTED_SET, create, releaseSortedSet, sizeOfSortedSet, rebaseSortedSet);

function undoScore(entry: JournalEntry): void {
  restoreRecord(entry);
  changetype<SortedSet>(entry.owner).discard(entry.added);
}

function settleScore(entry: JournalEntry): void {
  if (entry.replaced) changetype<SortedSet>(entry.owner).discard(entry.replaced);
}

const SCORE_PUT = defineStep(undoScore, settleScore);

function precedes(member: usize, score: f64, bytes: usize, length: u32): bool {
  return scoreOf(member) === score ? compareName(member, bytes, length) < 0 : scoreOf(member) < score;
}

/**
 * Adds a member or changes its score, and returns 0. With `keepsOld`, a member that is there already is left unchanged,
 * and its name is returned.
 */
export function sortedSetPut(cell: Cell, bytes: usize, length: u32, score: f64, keepsOld: bool): usize {
  if (isPack(cell.root)) {
    const pack = packOf(cell.root);
    const dropped = pack.find(bytes, length);
    if (dropped && keepsOld) return dropped;
    if (pack.admits(dropped, length, 0)) {
      let place = pack.first;
      while (place < pack.end && precedes(place, score, bytes, length)) place = pack.after(place);
      store<f64>(repack(cell, dropped, place, bytes, length, 0) - SCORE_BYTES, score);
      return 0;
    }
    // The member does not fit in the pack, so move them all to a table with a skiplist.
    const old = unpack(cell, SORTED_SET_BYTES);
    for (let name = old.first; name < old.end; name = old.after(name)) {
      sortedSetPut(cell, nameBytes(name), nameLength(name), scoreOf(name), false);
    }
  }
  return changetype<SortedSet>(cell.root).put(hashBytes(bytes, length), bytes, length, score, keepsOld);
}

/** Gives a member another score in place, with no new record. */
export function sortedSetRescore(cell: Cell, member: usize, score: f64): void {
  if (isPack(cell.root)) {
    sortedSetPut(cell, nameBytes(member), nameLength(member), score, false);
    return;
  }
  changetype<SortedSet>(cell.root).list.move(member, scoreOf(member), score);
  passPointOfNoReturn(cell.root);
  store<f64>(member - SCORE_BYTES, score);
}

export function sortedSetRemove(root: usize, bytes: usize, length: u32): bool {
  if (isPack(root)) return removeRecord(root, SCORE_BYTES, bytes, length);
  const set = changetype<SortedSet>(root);
  const slot = set.find(bytes, length);
  const member = slot.name;
  if (!member) return false;
  passPointOfNoReturn(root);
  set.remove(slot);
  set.discard(member);
  return true;
}

export function sortedSetRank(root: usize, member: usize): u32 {
  if (!isPack(root)) return changetype<SortedSet>(root).list.rank(scoreOf(member), member);
  let rank: u32 = 0;
  for (let name = packOf(root).first; name !== member; name = packOf(root).after(name)) rank++;
  return rank;
}

/** Returns the lowest score, or Infinity if the set is empty. */
export function sortedSetLowest(root: usize): f64 {
  if (!tableCount(root)) return Infinity;
  return isPack(root) ? scoreOf(packOf(root).first) : changetype<SortedSet>(root).list.first(0).score(0);
}

/** Counts the members that score below `score`, or no more than it if `inclusive`. */
export function sortedSetCountToScore(root: usize, score: f64, inclusive: bool): u32 {
  if (!isPack(root)) return changetype<SortedSet>(root).list.countTo(bound.atScore(score, inclusive));
  const pack = packOf(root);
  let count: u32 = 0;
  for (let name = pack.first; name < pack.end; name = pack.after(name)) {
    count += u32(inclusive ? scoreOf(name) <= score : scoreOf(name) < score);
  }
  return count;
}

/**
 * Counts the members that sort before these bytes, or equal them if `inclusive`. It is for sets whose scores are all
 * equal.
 */
export function sortedSetCountToBytes(root: usize, bytes: usize, length: u32, inclusive: bool): u32 {
  if (!isPack(root)) return changetype<SortedSet>(root).list.countTo(bound.atBytes(bytes, length, inclusive));
  const pack = packOf(root);
  let count: u32 = 0;
  for (let name = pack.first; name < pack.end; name = pack.after(name)) {
    count += u32(compareName(name, bytes, length) < i32(inclusive));
  }
  return count;
}

/** Outputs `count` members from `rank` on. Requires: they exist. */
export function sortedSetRange(root: usize, rank: u32, count: u32): void {
  clearOutput();
  if (isPack(root)) {
    for (let name = packOf(root).at(rank); count; count--, name = packOf(root).after(name)) addOutput(name);
    return;
  }
  const list = changetype<SortedSet>(root).list;
  let index = list.seek(rank);
  for (let node: Node | null = list.found; node && count; node = node.next) {
    for (; index < u32(node.count) && count; index++, count--) addOutput(node.member(index));
    index = 0;
  }
}

export function sortedSetRemoveRange(root: usize, rank: u32, count: u32): void {
  if (!count) return;
  passPointOfNoReturn(root);
  if (isPack(root)) {
    packOf(root).cut(packOf(root).at(rank), count);
    return;
  }
  const set = changetype<SortedSet>(root);
  // Remove the range one skiplist node at a time: first its members from the table, and then its entries.
  while (count) {
    const index = set.list.seek(rank);
    const node = set.list.found;
    const taken = min(count, u32(node.count) - index);
    for (let at = index; at < index + taken; at++) {
      const member = node.member(at);
      set.remove(set.slotOf(member));
      freeMember(member);
    }
    set.list.cut(index, taken);
    count -= taken;
  }
}
