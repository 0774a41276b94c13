// Gathers the chosen rows by user, for the measures that look at each user's events together: that user's trail.
//
//   partition 0    [page]─▶[page]          the records of the users whose id ends in the same six bits, in order of arrival
//   partition 1    [page]
//   ...
//   a record       [id: u32][group: u32]   and if it is timed, [time: 48 bits][mask of the tests that it passed: 16 bits]
//
// A partition is small enough to stay in the processor's cache while it is walked, and no user is in two. So memory has a
// bound: when the pages reach it, the upper half of the open partitions is dropped, and left to another pass over the events.

import { MASK_BITS, PARTITIONS } from "../../../src/wasm/event-layout";
import { allocate, allocateZeroed, free } from "../../base/memory";
import { setWord, wordAt } from "../column";
import { newVector, Vector } from "./vector";

const PAGE_BYTES: u32 = 8192;
/** A page starts with the address of the next, or 0. */
const PAGE_HEADER: u32 = 16;
export const UNTIMED_RECORD: u32 = 8;
export const TIMED_RECORD: u32 = 16;

@unmanaged
class Partition {
  firstPage: usize;
  lastPage: usize;
  cursor: usize;
  end: usize;
}

let partitions: usize = 0;
let recordBytes: u32 = 0;
let firstOpen: u32 = 0;
let openCount: u32 = 0;
let pageCount: u32 = 0;
let mostPages: u32 = 0;
/** By id, less its last six bits: a count of records, and then a place in `sorted`. It is all zeros between sorts. */
let places = changetype<Vector>(0);
/** The records of the partition that was last sorted. */
let sorted = changetype<Vector>(0);
let users = changetype<Vector>(0);

function partitionAt(index: u32): Partition {
  return changetype<Partition>(partitions + index * offsetof<Partition>());
}

/** Opens the partitions from `first` on, for one pass over the events. */
export function trailsStart(first: u32, isTimed: bool, mostBytes: u32): void {
  if (!partitions) {
    partitions = allocateZeroed(PARTITIONS * offsetof<Partition>());
    places = newVector();
    sorted = newVector();
    users = newVector();
  }
  recordBytes = isTimed ? TIMED_RECORD : UNTIMED_RECORD;
  firstOpen = first;
  openCount = PARTITIONS - first;
  mostPages = mostBytes / PAGE_BYTES;
}

/** The first partition that this pass has left to the next. */
export function trailsEnd(): u32 {
  return firstOpen + openCount;
}

function dropPartition(index: u32): void {
  for (let page = partitionAt(index).firstPage; page; pageCount--) {
    const next = load<usize>(page);
    free(page);
    page = next;
  }
  memory.fill(changetype<usize>(partitionAt(index)), 0, offsetof<Partition>());
}

function addPage(partition: Partition): void {
  const page = allocate(PAGE_BYTES);
  store<usize>(page, 0);
  if (partition.lastPage) store<usize>(partition.lastPage, page);
  else partition.firstPage = page;
  partition.lastPage = page;
  partition.cursor = page + PAGE_HEADER;
  partition.end = page + PAGE_BYTES;
  pageCount++;
}

/** The lists are those of a `Round`. */
export function gather(
  count: u32,
  ids: usize,
  groups: usize,
  times: usize,
  rows: usize,
  masks: usize,
  origin: u64,
  highestId: u32,
): void {
  places.cover(highestId / PARTITIONS + 1, 4);
  const bytes = recordBytes;
  const first = firstOpen;
  const open = openCount;
  for (let index: u32 = 0; index < count; index++) {
    const id = wordAt(ids, index);
    if (!id || (id % PARTITIONS) - first >= open) continue;
    const partition = partitionAt(id % PARTITIONS);
    if (partition.cursor === partition.end) addPage(partition);
    const record = partition.cursor;
    partition.cursor = record + bytes;
    store<u32>(record, id);
    store<u32>(record, wordAt(groups, index), 4);
    if (bytes === TIMED_RECORD)
      store<u64>(
        record,
        ((origin + wordAt(times, index)) << MASK_BITS) | wordAt(masks, wordAt(rows, index)),
        8,
      );
  }
  while (pageCount > mostPages && openCount > 1) {
    for (const kept = openCount >> 1; openCount > kept; ) dropPartition(firstOpen + --openCount);
  }
}

function endOf(partition: Partition, page: usize): usize {
  return page === partition.lastPage ? partition.cursor : page + PAGE_BYTES;
}

/** Empties a partition into one list in which each user's records lie together, in order of arrival. It is a counting sort. */
export function sortPartition(index: u32): Vector {
  const partition = partitionAt(index);
  const next = places.data;
  const bytes = recordBytes;
  users.length = 0;
  for (let page = partition.firstPage; page; page = load<usize>(page)) {
    for (let record = page + PAGE_HEADER, end = endOf(partition, page); record < end; record += bytes) {
      const user = load<u32>(record) / PARTITIONS;
      if (!wordAt(next, user)) users.push(user);
      setWord(next, user, wordAt(next, user) + bytes);
    }
  }

  // Turn the counts into starting places, and then move each record to its user's next place.
  let total: u32 = 0;
  for (let at: u32 = 0; at < users.length >> 2; at++) {
    const size = wordAt(next, users.word(at));
    setWord(next, users.word(at), total);
    total += size;
  }
  sorted.length = 0;
  const list = sorted.extend(total);
  for (let page = partition.firstPage; page; page = load<usize>(page)) {
    for (let record = page + PAGE_HEADER, end = endOf(partition, page); record < end; record += bytes) {
      const user = load<u32>(record) / PARTITIONS;
      const place = wordAt(next, user);
      setWord(next, user, place + bytes);
      if (bytes === TIMED_RECORD) v128.store(list + place, v128.load(record));
      else store<u64>(list + place, load<u64>(record));
    }
  }
  for (let at: u32 = 0; at < users.length >> 2; at++) setWord(next, users.word(at), 0);
  dropPartition(index);
  return sorted;
}
