// One database: a table of cells, a queue of key deadlines and a queue of values whose parts have deadlines.

import { DATABASE_COUNT } from "../../src/wasm/layout";
import { hashBytes, randomBelow } from "../base/hash";
import {
  commit,
  defineStep,
  isJournalEmpty,
  JournalEntry,
  passPointOfNoReturn,
  record,
  recordDetail,
  reserveEntries,
  settleNothing,
} from "../base/journal";
import { fragmented, free, tryAllocateUnmetered } from "../base/memory";
import { newName } from "../base/name";
import { planSlide, slide } from "../base/sliding";
import { IGNORE_ORDER, Table } from "../structures/table/table";
import { Cell, cellOf, freeValue, rebaseCell } from "./cell";
import { DeadlineQueue } from "./deadline-queue";
import { hasValueLapsed } from "./encodings";
import { addPendingObjects, dispose, reclaim } from "./lazy-free";
import { applyRenewals, renew } from "./renewals";

export const NO_DEADLINE: i64 = i64.MIN_VALUE;

const KEYSPACE_BYTES: u32 = offsetof<Table>() + 2 * offsetof<DeadlineQueue>();
const keyspaces = memory.data(DATABASE_COUNT * KEYSPACE_BYTES, 16);

for (let id = 0; id < DATABASE_COUNT; id++) keyTable(id).reset();

export function keyTable(id: u32): Table {
  return changetype<Table>(keyspaces + id * KEYSPACE_BYTES);
}

/**
 * Returns a queue without applying the renewals that are waiting. `ofParts` chooses the queue of values whose parts
 * expire.
 */
function queueWithoutRenewals(id: u32, ofParts: bool): DeadlineQueue {
  const queues = keyspaces + id * KEYSPACE_BYTES + offsetof<Table>();
  return changetype<DeadlineQueue>(queues + u32(ofParts) * offsetof<DeadlineQueue>());
}

export function queueAt(id: u32, ofParts: bool): DeadlineQueue {
  applyRenewals();
  return queueWithoutRenewals(id, ofParts);
}

export function partQueueOf(cell: Cell): DeadlineQueue {
  return queueAt(cell.keyspace, true);
}

export function keyFind(id: u32, bytes: usize, length: u32): usize {
  const name = keyTable(id).find(bytes, length).name;
  return name ? changetype<usize>(cellOf(name)) : 0;
}

function removeKey(cell: Cell, inSteps: bool): void {
  const table = keyTable(cell.keyspace);
  table.remove(table.slotOf(cell.name));
  assignDeadline(cell, NO_DEADLINE);
  freeValue(cell.encoding, cell.root, inSteps);
  free(changetype<usize>(cell));
}

function undoKey(entry: JournalEntry): void {
  removeKey(changetype<Cell>(entry.owner), false);
}

const KEY_ADDED = defineStep(undoKey, settleNothing);

/** Adds a key with no value and `room` bytes for a short string. Returns null if the key is there already. */
export function keyAdd(id: u32, bytes: usize, length: u32, room: u32): Cell | null {
  const table = keyTable(id);
  const hash = hashBytes(bytes, length);
  if (table.lookUp(hash, bytes, length).name) return null;
  reserveEntries(1);
  table.reserve(hash, IGNORE_ORDER);
  const cell = cellOf(newName(bytes, length, offsetof<Cell>(), room));
  cell.reset(u8(id));
  table.insert(hash, cell.name);
  record(KEY_ADDED, changetype<usize>(cell), 0, 0);
  return cell;
}

function shrinkQueues(id: u32): void {
  queueAt(id, false).shrink();
  queueAt(id, true).shrink();
}

/**
 * Removes a key that expired or was evicted. It stays removed even if the running command then fails. Requires: the
 * journal has no entry for the key.
 */
export function keyDrop(cell: Cell, inSteps: bool): void {
  const id = cell.keyspace;
  removeKey(cell, inSteps);
  // A rollback may need the queues' spare capacity, so they shrink only while there is nothing to undo.
  if (isJournalEmpty()) shrinkQueues(id);
}

/** Deletes a key for the running command. It commits first, since the journal may have entries for the key. */
export function keyDelete(cell: Cell, inSteps: bool): void {
  commit();
  passPointOfNoReturn(changetype<usize>(cell));
  keyDrop(cell, inSteps);
}

export function keyExactDeadline(cell: Cell): i64 {
  return cell.deadlineSlot ? queueAt(cell.keyspace, false).at(cell.deadlineSlot).due : NO_DEADLINE;
}

/** Returns the deadline as a double, which spares the host a BigInt. It is rounded beyond 2^53. */
export function keyDeadline(cell: Cell): f64 {
  return f64(keyExactDeadline(cell));
}

function assignDeadline(cell: Cell, time: i64): void {
  const queue = queueAt(cell.keyspace, false);
  if (time !== NO_DEADLINE) queue.schedule(time, cell, cell.deadlineSlotAddress);
  else if (cell.deadlineSlot) queue.remove(cell.deadlineSlot);
}

function restoreDeadline(entry: JournalEntry): void {
  assignDeadline(changetype<Cell>(entry.owner), entry.detail);
}

function settleDeadline(entry: JournalEntry): void {
  shrinkQueues(changetype<Cell>(entry.owner).keyspace);
}

const DEADLINE_CHANGED = defineStep(restoreDeadline, settleDeadline);

export function keySetExactDeadline(cell: Cell, time: i64): void {
  reserveEntries(1);
  if (!cell.deadlineSlot && time !== NO_DEADLINE) queueAt(cell.keyspace, false).reserve();
  recordDetail(DEADLINE_CHANGED, changetype<usize>(cell), keyExactDeadline(cell), time === NO_DEADLINE);
  assignDeadline(cell, time);
}

export function keySetDeadline(cell: Cell, time: f64): void {
  keySetExactDeadline(cell, i64(time));
}

/** Replaces a deadline without allocating, and passes the point of no return. Requires: the key has a deadline. */
export function keyRenewDeadline(cell: Cell, time: f64): void {
  passPointOfNoReturn(changetype<usize>(cell));
  renew(queueWithoutRenewals(cell.keyspace, false), cell, time);
}

export function keyClearDeadline(cell: Cell): void {
  keySetExactDeadline(cell, NO_DEADLINE);
}

/** Makes sure that adding this key to the queue of values whose parts expire will need no memory. */
export function queueReserve(cell: Cell): void {
  partQueueOf(cell).reserve();
}

/**
 * Returns the cell with the earliest deadline, if that is before `now`. It gives up, and returns null, after sorting
 * `mostMoves` postponed entries.
 */
export function queueDue(id: u32, ofParts: bool, now: f64, mostMoves: u32): Cell | null {
  const queue = queueAt(id, ofParts);
  for (; queue.count && queue.earliest < now && mostMoves; mostMoves--) {
    if (!queue.advance()) return queue.at(1).cell;
  }
  return null;
}

/** Returns a random key among those that have a deadline. Requires: there is one. */
export function queueRandom(id: u32): Cell {
  const queue = queueAt(id, false);
  return queue.at(1 + randomBelow(queue.count)).cell;
}

function hasLivingValue(cell: Cell, now: f64): bool {
  return !hasValueLapsed(cell.encoding, cell.root, now);
}

/** Returns some key that has not expired by `now`, or null. It is for when random picks keep meeting expired keys. */
export function keyFindLiving(id: u32, now: f64): Cell | null {
  const queue = queueAt(id, false);
  // Try the keys that have a deadline, from the end of the heap, where the latest deadlines are.
  for (let slot = queue.count; slot; slot--) {
    const entry = queue.at(slot);
    if (f64(entry.due) >= now && hasLivingValue(entry.cell, now)) return entry.cell;
  }
  // Then try the keys that have none, if there are any.
  const table = keyTable(id);
  for (let index: u32 = 0; index < table.segmentCount && table.count > queue.count; index++) {
    const segment = table.segment(index);
    for (let at: u32 = 0; at < segment.capacity; at++) {
      const name = segment.slot(at).name;
      if (name && !cellOf(name).deadlineSlot && hasLivingValue(cellOf(name), now)) return cellOf(name);
    }
  }
  return null;
}

function disposeOfKey(name: usize): void {
  addPendingObjects(-1);
  freeValue(cellOf(name).encoding, cellOf(name).root, true);
  free(changetype<usize>(cellOf(name)));
}

function releaseKeys(table: usize): bool {
  if (!changetype<Table>(table).freeSome(disposeOfKey)) return false;
  free(table);
  return true;
}

/** Removes every key. With `inSteps`, most of the memory is left for `reclaim` to free. */
export function keyspaceClear(id: u32, inSteps: bool): void {
  const parts = queueAt(id, true);
  // Clear the slot that each value keeps, so that one which is freed later does not look for its entry in the queue.
  for (let slot: u32 = 1; slot <= parts.count; slot++) store<u32>(parts.at(slot).slotAddress, 0);
  parts.release();
  queueAt(id, false).release();

  const table = keyTable(id);
  // Each key is pending until `disposeOfKey` reaches it, so the table itself counts for nothing.
  addPendingObjects(table.count);
  const detached = inSteps ? tryAllocateUnmetered(offsetof<Table>()) : 0;
  if (detached) {
    memory.copy(detached, changetype<usize>(table), offsetof<Table>());
    table.reset();
    dispose(releaseKeys.index, detached, true, 0);
  } else {
    while (!table.freeSome(disposeOfKey));
    while (reclaim());
  }
}

function rebaseKey(name: usize): void {
  rebaseCell(cellOf(name));
}

/**
 * Slides all blocks together, so every address that the host holds is invalid afterwards. Requires: no command is
 * running.
 */
export function closeHoles(): void {
  // Finish the work that holds addresses which no keyspace would update.
  while (reclaim());
  applyRenewals();
  store<u8>(fragmented, 0);
  if (!planSlide()) return;
  // Update every pointer while the blocks are still in place, and then move them.
  for (let id = 0; id < DATABASE_COUNT; id++) {
    keyTable(id).rebase(rebaseKey);
    queueAt(id, false).rebase();
    queueAt(id, true).rebase();
  }
  slide();
}
