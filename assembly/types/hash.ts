// A hash: [value length][field name][value] records in a pack or a table. A whole number is held as a double,
// so that counting needs no text. Fields with a TTL are also in a sorted set, scored by their deadline, and a
// hash that has any is a table.

import { FIELD_HEADER_BYTES, HASH, NUMBER_FIELD } from "../../src/wasm/layout";
import { hashBytes } from "../base/hash";
import {
  defineStep,
  JournalEntry,
  record,
  recordDetail,
  reserveEntries,
  settleNothing,
} from "../base/journal";
import { allocateZeroed, footprint, free, isPastReturn, setPastReturn } from "../base/memory";
import { copyBytes, nameBytes, nameEnd, nameLength, newName } from "../base/name";
import { forward } from "../base/sliding";
import { Cell } from "../keyspace/cell";
import { DeadlineQueue } from "../keyspace/deadline-queue";
import { defineEncoding, defineLapse } from "../keyspace/encodings";
import { partQueueOf } from "../keyspace/keyspace";
import { emptyPackIn, isPack, packOf } from "../structures/pack";
import { Table } from "../structures/table/table";
import { removeRecord, repack, restoreRecord, unpack } from "./records";
import {
  rebaseSortedSet,
  releaseSortedSet,
  SORTED_SET_BYTES,
  SortedSet,
  sizeOfSortedSet,
  sortedSetCountToScore,
  sortedSetRemove,
} from "./sorted-set";

/** Up to this many fields stay in order of arrival, since Redis replies in that order for a hash so small. */
const KEEP_ORDER: u32 = 512;

/**
 * Where a hash is in the queue of values whose parts expire. Its time there may be earlier than its first deadline, but
 * never later.
 */
@unmanaged
class QueueEntry {
  queue: DeadlineQueue;
  /** The slot in `queue`, or 0 while the hash is not in it. */
  slot: u32;

  @inline get slotAddress(): usize {
    return changetype<usize>(this) + offsetof<QueueEntry>("slot");
  }

  cancel(): void {
    if (this.slot) this.queue.remove(this.slot);
  }
}

@unmanaged
export class Hash extends Table {
  /** The address of a block that holds a SortedSet of deadlines and then a QueueEntry, or 0 if no field has a TTL. */
  deadlines: usize;

  @inline get queueEntry(): QueueEntry {
    return changetype<QueueEntry>(this.deadlines + SORTED_SET_BYTES);
  }

  /** Frees a bounded part of the deadlines, and returns true once all are gone. */
  freeSomeDeadlines(): bool {
    if (!this.deadlines) return true;
    this.queueEntry.cancel();
    if (releaseSortedSet(this.deadlines)) this.deadlines = 0;
    return !this.deadlines;
  }
}

const empty = emptyPackIn(memory.data(4, 4), FIELD_HEADER_BYTES);

function freeField(field: usize): void {
  free(field - FIELD_HEADER_BYTES);
}

function create(): usize {
  return empty;
}

function release(root: usize): bool {
  const hash = changetype<Hash>(root);
  if (isPack(root)) packOf(root).release();
  else if (hash.freeSomeDeadlines() && hash.freeSome(freeField)) free(root);
  else return false;
  return true;
}

function size(root: usize): u64 {
  if (isPack(root)) return packOf(root).footprint();
  const hash = changetype<Hash>(root);
  const ofDeadlines = hash.deadlines ? sizeOfSortedSet(hash.deadlines) : 0;
  return footprint(root) + hash.footprint(FIELD_HEADER_BYTES) + ofDeadlines;
}

function rebase(root: usize): void {
  if (isPack(root)) return;
  const hash = changetype<Hash>(root);
  if (hash.deadlines) rebaseSortedSet(hash.deadlines);
  hash.deadlines = forward(hash.deadlines);
  hash.rebase();
}

function hasLapsed(root: usize, now: f64): bool {
  const deadlines = hashDeadlines(root);
  return deadlines !== 0 && sortedSetCountToScore(deadlines, now, false) === changetype<Hash>(root).count;
}

defineEncoding(HASH, create, release, size, rebase);
defineLapse(HASH, hasLapsed);

function undoField(entry: JournalEntry): void {
  restoreRecord(entry);
  freeField(entry.added);
}

function settleField(entry: JournalEntry): void {
  if (entry.replaced) freeField(entry.replaced);
}

const FIELD_PUT = defineStep(undoField, settleField);

function undoIncrement(entry: JournalEntry): void {
  store<u64>(entry.owner, entry.detail);
}

const NUMBER_CHANGED = defineStep(undoIncrement, settleNothing);

/**
 * Adds to a field's number in place. Returns false, with nothing changed, if it holds text or the sum is not a safe
 * integer.
 */
export function fieldIncrement(field: usize, amount: f64): bool {
  const value = nameEnd(field);
  if (headerOf(field) !== NUMBER_FIELD || abs(load<f64>(value) + amount) > f64.MAX_SAFE_INTEGER) return false;
  reserveEntries(1);
  recordDetail(NUMBER_CHANGED, value, load<u64>(value), false);
  store<f64>(value, load<f64>(value) + amount);
  return true;
}

/** Returns a field's header, which is its value's length, or NUMBER_FIELD if the value is a double. */
export function headerOf(field: usize): i32 {
  return load<i32>(field - FIELD_HEADER_BYTES);
}

function valueBytesFor(header: i32): u32 {
  return header === NUMBER_FIELD ? sizeof<f64>() : header;
}

/** Allocates a field's record, and leaves the value for the caller to write. */
function newField(bytes: usize, length: u32, header: i32): usize {
  const field = newName(bytes, length, FIELD_HEADER_BYTES, valueBytesFor(header));
  store<i32>(field - FIELD_HEADER_BYTES, header);
  return field;
}

/**
 * Adds or replaces a field, and returns the address at which to write its value. Up to `orderedLimit` fields stay in
 * order of arrival.
 */
export function putInTable(
  hash: Hash,
  hashed: u32,
  bytes: usize,
  length: u32,
  header: i32,
  orderedLimit: u32 = KEEP_ORDER,
): usize {
  const slot = hash.lookUp(hashed, bytes, length);
  const old = slot.name;
  // Allocate everything before changing the table, so that a failure leaves it as it was.
  reserveEntries(1);
  if (!old) hash.reserve(hashed, orderedLimit);
  const field = newField(bytes, length, header);
  if (old) slot.name = field;
  else hash.insert(hashed, field);
  record(FIELD_PUT, changetype<usize>(hash), field, old);
  return nameEnd(field);
}

/** Returns the hash as a table, after converting it if it was a pack. */
export function spreadOut(cell: Cell): Hash {
  if (isPack(cell.root)) {
    const old = unpack(cell, offsetof<Hash>());
    for (let field = old.first; field < old.end; field = old.after(field)) {
      const value = putField(cell, nameBytes(field), nameLength(field), headerOf(field));
      copyBytes(value, nameEnd(field), valueBytesFor(headerOf(field)));
    }
  }
  return changetype<Hash>(cell.root);
}

/** Adds or replaces a field in a pack or a table, and returns the address at which to write its value. */
function putField(cell: Cell, bytes: usize, length: u32, header: i32): usize {
  if (isPack(cell.root)) {
    const pack = packOf(cell.root);
    const old = pack.find(bytes, length);
    if (pack.admits(old, length, valueBytesFor(header))) {
      const field = repack(cell, old, old ? old : pack.end, bytes, length, valueBytesFor(header));
      store<i32>(field - FIELD_HEADER_BYTES, header);
      return nameEnd(field);
    }
  }
  return putInTable(spreadOut(cell), hashBytes(bytes, length), bytes, length, header);
}

export function hashPutBytes(cell: Cell, bytes: usize, length: u32, value: usize, valueLength: u32): void {
  copyBytes(putField(cell, bytes, length, valueLength), value, valueLength);
}

export function hashPutNumber(cell: Cell, bytes: usize, length: u32, value: f64): void {
  store<f64>(putField(cell, bytes, length, NUMBER_FIELD), value);
}

export function hashDeadlines(root: usize): usize {
  return isPack(root) ? 0 : changetype<Hash>(root).deadlines;
}

/** Removes a field and its deadline, and returns whether it was there. Call `hashSchedule` afterwards. */
export function hashRemove(root: usize, bytes: usize, length: u32): bool {
  // `bytes` may point into the deadline's own record, so remove that last.
  const wasThere = removeRecord(root, FIELD_HEADER_BYTES, bytes, length);
  if (hashDeadlines(root)) sortedSetRemove(hashDeadlines(root), bytes, length);
  return wasThere;
}

/**
 * Removes an expired field, given its member in the deadlines. It stays removed even if the running command then fails.
 */
export function hashExpire(root: usize, member: usize): void {
  // This is not the command's own change, so it does not take the command past the point of no return.
  const wasPastReturn = isPastReturn;
  hashRemove(root, nameBytes(member), nameLength(member));
  setPastReturn(wasPastReturn);
}

/**
 * Sets a field's deadline. Call `hashSchedule` afterwards, which will then need no memory. Requires: the field exists.
 */
export function hashSetDeadline(cell: Cell, bytes: usize, length: u32, time: f64): void {
  if (!cell.isDraft) partQueueOf(cell).reserve();
  const hash = spreadOut(cell);
  if (!hash.deadlines) {
    hash.deadlines = allocateZeroed(SORTED_SET_BYTES + offsetof<QueueEntry>());
    changetype<SortedSet>(hash.deadlines).reset();
  }
  changetype<SortedSet>(hash.deadlines).put(hashBytes(bytes, length), bytes, length, time);
}

/**
 * Queues a key's hash for its earliest deadline, or frees its deadlines if none is left. Never fails. Requires: its
 * writes have committed.
 */
export function hashSchedule(cell: Cell): void {
  const deadlines = changetype<SortedSet | null>(hashDeadlines(cell.root));
  if (!deadlines) return;
  const hash = changetype<Hash>(cell.root);
  if (!deadlines.count) {
    while (!hash.freeSomeDeadlines());
    return;
  }
  const queueEntry = hash.queueEntry;
  const queue = partQueueOf(cell);
  // MOVE can bring a hash from another database, whose queue it must leave.
  if (queueEntry.queue !== queue) queueEntry.cancel();
  queueEntry.queue = queue;
  queue.schedule(i64(deadlines.list.first(0).score(0)), cell, queueEntry.slotAddress);
}
