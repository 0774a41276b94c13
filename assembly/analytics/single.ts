// Records one event, in one call, in keys that all exist. The large tables are prefetched together, so that their cache
// misses overlap.

import { NUMBER_FIELD } from "../../src/wasm/layout";
import { hashBytes } from "../base/hash";
import { prefetch } from "../base/memory";
import { prefetchName } from "../base/name";
import { firstStage, secondStage } from "../base/workspace";
import { Cell } from "../keyspace/cell";
import { Bitset } from "../structures/bitset/bitset";
import { tableFind } from "../structures/browse";
import { isPack } from "../structures/pack";
import { Table } from "../structures/table/table";
import { bitsetAdd, bitsetExtend } from "../types/bitset";
import { fieldIncrement, headerOf, putInTable, spreadOut } from "../types/hash";
import { scoreOf, sortedSetRescore } from "../types/sorted-set";
import { cellSetInteger } from "../types/string";
import { setWord, wordAt } from "./column";
import { addToCount, findMember, offsetIn, putMember } from "./recording";
import { countIn } from "./totals";

/** Returns the slot where a search of the cell's table begins, or 0 if there is no table worth prefetching. */
function homeIn(cell: Cell | null, hash: u32): usize {
  if (!cell || isPack(cell.root) || changetype<Table>(cell.root).isOrdered) return 0;
  return changetype<Table>(cell.root).homeOf(hash);
}

/** Returns the name that a search will probably find. Requires: `homeIn` did not return 0. */
function candidateIn(cell: Cell | null, hash: u32): usize {
  return changetype<Table>(changetype<Cell>(cell).root).candidate(hash);
}

function setBit(bitmap: Cell, offset: u32): void {
  if (bitsetAdd(changetype<Bitset>(bitmap.root), offset))
    bitsetExtend(changetype<Bitset>(bitmap.root), (offset >> 3) + 1);
}

/**
 * Adds 1 to some of a hash's fields. Their names fill `length` bytes of the first stage, each after a u32 with its own
 * length. Returns false, with nothing changed, if a field is missing or holds no count.
 */
export function countSingle(root: usize, length: u32): bool {
  let count: u32 = 0;
  // Find and check every field before changing any.
  for (let at = firstStage; at < firstStage + length; at += 4 + load<u32>(at)) {
    const field = tableFind(root, at + 4, load<u32>(at));
    if (!field || headerOf(field) !== NUMBER_FIELD || countIn(field) >= f64.MAX_SAFE_INTEGER) return false;
    setWord(secondStage, count++, u32(field));
  }
  for (let index: u32 = 0; index < count; index++) fieldIncrement(wordAt(secondStage, index), 1);
  return true;
}

/**
 * Records the user in the first stage and the item in the second. Returns the user's bit offset, or -1 if that or the
 * item's count is not a u32. It may pass the point of no return. Requires: `nextOffset` holds a number.
 */
export function recordSingle(
  ids: Cell,
  nextOffset: Cell,
  anyUsers: Cell,
  eventUsers: Cell | null,
  online: Cell,
  items: Cell | null,
  eventItems: Cell | null,
  userLength: u32,
  itemLength: u32,
  time: f64,
): f64 {
  const userHash = hashBytes(firstStage, userLength);
  const itemHash = hashBytes(secondStage, itemLength);
  const dictionary = spreadOut(ids);
  // Prefetch the four tables' slots, and then the names that those slots point to.
  const inIds = homeIn(ids, userHash);
  const inOnline = homeIn(online, userHash);
  const inItems = homeIn(items, itemHash);
  const inEventItems = homeIn(eventItems, itemHash);
  prefetch(inEventItems);
  prefetch(inIds);
  prefetch(inOnline);
  prefetch(inItems);
  if (inIds) prefetchName(candidateIn(ids, userHash));
  if (inOnline) prefetchName(candidateIn(online, userHash));
  if (inItems) prefetchName(candidateIn(items, itemHash));
  if (inEventItems) prefetchName(candidateIn(eventItems, itemHash));

  // Find the user's bit offset, or give a new user the next one.
  const field = dictionary.lookUp(userHash, firstStage, userLength).name;
  const offset = field ? offsetIn(field) : i64(reinterpret<f64>(nextOffset.value));
  if (u64(offset) > u64(u32.MAX_VALUE)) return -1;
  if (!field) {
    store<f64>(putInTable(dictionary, userHash, firstStage, userLength, NUMBER_FIELD), f64(offset));
    cellSetInteger(nextOffset, f64(offset + 1));
  }
  // Count the item for this event name, set the user's bits, and move the user's last-seen time forward.
  if (eventItems && addToCount(eventItems, itemHash, secondStage, itemLength, 1) < 0) return -1;
  setBit(anyUsers, u32(offset));
  if (eventUsers) setBit(eventUsers, u32(offset));
  const seen = findMember(online, userHash, firstStage, userLength);
  if (!seen || scoreOf(seen) < time) putMember(online, userHash, firstStage, userLength, time);
  // The item's overall score comes last, since changing it in place cannot be undone.
  if (items) {
    const item = findMember(items, itemHash, secondStage, itemLength);
    if (item) sortedSetRescore(items, item, scoreOf(item) + 1);
    else putMember(items, itemHash, secondStage, itemLength, 1);
  }
  return f64(offset);
}
