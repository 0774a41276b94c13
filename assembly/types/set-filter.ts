// Checks one set's members against another set. Every union, intersection and difference that involves a table is made
// of this step.

import { INTEGER_SET, LONGEST_RUN, TABLE_SET } from "../../src/wasm/layout";
import { prefetch, requireRoom } from "../base/memory";
import { nameBytes, nameLength, prefetchName } from "../base/name";
import { Cell } from "../keyspace/cell";
import { Bitset, NOT_FOUND } from "../structures/bitset/bitset";
import { tableCount } from "../structures/browse";
import { isPack, Pack, packOf } from "../structures/pack";
import { SLOT_BYTES, Slot } from "../structures/table/segment";
import { Table } from "../structures/table/table";
import {
  addToTable,
  digits,
  LEAST_BYTES_A_MEMBER,
  printInteger,
  setAdd,
  setAddInteger,
  setHas,
  tableOf,
} from "./set";

/** A batch of members whose memory is prefetched together, so that their cache misses overlap. */
const waitingSlots = memory.data(LONGEST_RUN * SLOT_BYTES, 8);
const candidates = memory.data(LONGEST_RUN * 4, 4);

function waiting(index: u32): Slot {
  return changetype<Slot>(waitingSlots + index * SLOT_BYTES);
}

function filterIntegers(
  into: Cell | null,
  source: Bitset,
  other: Cell | null,
  keepShared: bool,
  enough: u64,
): u64 {
  // Every integer is about to become a name in a table, so fail now if they cannot all fit.
  if (into && into.encoding === TABLE_SET && !other) {
    requireRoom((f64(source.count) - f64(tableCount(into.root))) * LEAST_BYTES_A_MEMBER);
  }
  let kept: u64 = 0;
  for (let value = source.next(0, true); value !== NOT_FOUND && kept < enough; ) {
    if (!other || setHas(other, digits, printInteger(u32(value))) === keepShared) {
      if (into) setAddInteger(into, u32(value));
      kept++;
    }
    value = source.after(value);
  }
  return kept;
}

function prefetchHomes(count: u32, table: Table): void {
  for (let index: u32 = 0; index < count; index++)
    store<usize>(candidates + (index << 2), table.homeOf(waiting(index).hash));
  for (let index: u32 = 0; index < count; index++) prefetch(load<usize>(candidates + (index << 2)));
}

/** Prefetches what comparing the waiting members with `other` will read. Returns how many are left to compare. */
function prefetchWaiting(count: u32, other: Table, keepShared: bool): u32 {
  prefetchHomes(count, other);
  // Find each member's likely match. An intersection drops the members that have none, before their bytes are fetched.
  let left: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const member = waiting(index);
    const candidate = other.candidate(member.hash);
    store<usize>(candidates + (left << 2), candidate);
    waiting(left).assign(member.hash, member.name);
    left += u32(candidate !== 0 || !keepShared);
  }
  for (let index: u32 = 0; index < left; index++) {
    prefetchName(waiting(index).name);
    prefetchName(load<usize>(candidates + (index << 2)));
  }
  return left;
}

/** Filters the `count` waiting members, and returns how many were kept. */
function filterWaiting(
  into: Cell | null,
  count: u32,
  other: Cell | null,
  keepShared: bool,
  enough: u64,
): u64 {
  // Prefetch from the table that will be searched: the other set's, or with none, the target's.
  const table = other ? tableOf(other) : null;
  if (table && !table.isOrdered) count = prefetchWaiting(count, table, keepShared);
  const destination = into && !other ? tableOf(into) : null;
  if (destination && !destination.isOrdered) {
    prefetchHomes(count, destination);
    for (let index: u32 = 0; index < count; index++) prefetchName(waiting(index).name);
  }
  let kept: u64 = 0;
  for (let index: u32 = 0; index < count && kept < enough; index++) {
    const hash = waiting(index).hash;
    const bytes = nameBytes(waiting(index).name);
    const length = nameLength(waiting(index).name);
    if (other) {
      const isShared = table ? table.lookUp(hash, bytes, length).name !== 0 : setHas(other, bytes, length);
      if (isShared !== keepShared) continue;
    }
    // Look at the target's form each time, since adding a member may turn it into a table.
    const target = into ? tableOf(into) : null;
    if (target) addToTable(target, hash, bytes, length);
    else if (into) setAdd(into, bytes, length);
    kept++;
  }
  return kept;
}

function filterPack(into: Cell | null, source: Pack, other: Cell | null, keepShared: bool, enough: u64): u64 {
  let kept: u64 = 0;
  for (let name = source.first; name < source.end && kept < enough; name = source.after(name)) {
    if (other && setHas(other, nameBytes(name), nameLength(name)) !== keepShared) continue;
    if (into) setAdd(into, nameBytes(name), nameLength(name));
    kept++;
  }
  return kept;
}

function filterTable(
  into: Cell | null,
  source: Table,
  other: Cell | null,
  keepShared: bool,
  enough: u64,
): u64 {
  const unsalt = source.unsalt;
  let kept: u64 = 0;
  for (let index: u32 = 0; index < source.segmentCount; index++) {
    const segment = source.segment(index);
    for (let at: u32 = 0; at < segment.capacity && kept < enough; ) {
      // Gather the next batch. An empty slot is written too and then overwritten, so that the loop has no branch.
      let count: u32 = 0;
      for (; at < segment.capacity && count < u32(LONGEST_RUN); at++) {
        const slot = segment.slot(at);
        waiting(count).assign(slot.hash * unsalt, slot.name);
        count += u32(slot.name !== 0);
      }
      kept += filterWaiting(into, count, other, keepShared, enough - kept);
    }
  }
  return kept;
}

/**
 * Counts, up to `enough`, the members of `source` that `other` has (`keepShared`) or lacks, and adds them
 * to `into`. With no `other`, every member counts. A hash may be the source, and stands for its fields.
 */
export function setFilter(
  into: Cell | null,
  source: Cell,
  other: Cell | null,
  keepShared: bool,
  enough: f64,
): f64 {
  if (isPack(source.root)) return f64(filterPack(into, packOf(source.root), other, keepShared, u64(enough)));
  return f64(
    source.encoding === INTEGER_SET
      ? filterIntegers(into, changetype<Bitset>(source.root), other, keepShared, u64(enough))
      : filterTable(into, changetype<Table>(source.root), other, keepShared, u64(enough)),
  );
}
