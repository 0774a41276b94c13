// Walks every structure and the heap between commands, and aborts at the first thing that is wrong.

import {
  BLOOM,
  CELL_DEADLINE_SLOT,
  CELL_ENCODING,
  CELL_FREQUENCY,
  CELL_NAME,
  CELL_TOUCHED_AT,
  CHUNKED_STRING,
  COUNT_MIN,
  CUCKOO,
  DATABASE_COUNT,
  HASH,
  INTEGER_SET,
  INTEGER_STRING,
  LIST,
  QUEUE_COUNT,
  RAW_STRING,
  SHORT_STRING,
  SKETCH_STRING,
  SORTED_SET,
  STREAM,
  T_DIGEST,
  TABLE_SET,
  TOP_K,
  TREAP_NODE_LINK,
  TREAP_NODE_NAME,
  TREAP_NODE_SECTION,
} from "../src/wasm/layout";
import { blockAt, footprint, heapStart, top, usedBytes } from "./base/memory";
import { compareName, nameBytes, nameEnd, nameLength, prefixOf } from "./base/name";
import { Cell, cellOf, valueFootprint } from "./keyspace/cell";
import { DeadlineQueue } from "./keyspace/deadline-queue";
import { keyTable, queueAt } from "./keyspace/keyspace";
import { reclaim } from "./keyspace/lazy-free";
import { Bitset, NOT_FOUND } from "./structures/bitset/bitset";
import { LONGEST_ARRAY } from "./structures/bitset/chunk";
import { tableCount } from "./structures/browse";
import { Digest } from "./structures/centroids";
import { LONGEST_SPARSE, Sketch } from "./structures/hll/sketch";
import { Layer } from "./structures/layers";
import { isPack, MOST_RECORDS, Pack, packOf } from "./structures/pack";
import { Node, WIDEST_NODE } from "./structures/skiplist/node";
import { THINNEST_NODE } from "./structures/skiplist/skiplist";
import { Table } from "./structures/table/table";
import { isBefore as isNodeBefore, TreapNode, treapNodeAt } from "./structures/treap";
import { bitsetRecount } from "./types/bitset";
import { Hash } from "./types/hash";
import { List } from "./types/list";
import { SortedSet, scoreOf } from "./types/sorted-set";

function checkHeap(): void {
  let used: f64 = 0;
  let wasFree = false;
  let address = heapStart;
  for (; address < top; address += blockAt(address).size) {
    const block = blockAt(address);
    assert(block.size >= 16 && block.followsFree === wasFree, "a block's header is wrong");
    assert(!(wasFree && block.isFree), "two free blocks touch");
    wasFree = block.isFree;
    if (wasFree)
      assert(load<usize>(address + block.size - 4) === block.size, "a free block's footer is wrong");
    else used += f64(block.size);
  }
  assert(address === top && !wasFree, "the heap does not end in a used block");
  assert(used === usedBytes(), "the count of used bytes is wrong");
}

function checkTable(table: Table): void {
  let total: u32 = 0;
  for (let index: u32 = 0; index < table.segmentCount; index++) {
    const segment = table.segment(index);
    let count: u32 = 0;
    for (let at: u32 = 0; at < segment.capacity; at++) {
      const slot = segment.slot(at);
      if (!slot.name) continue;
      assert(table.slotOf(slot.name) === slot, "a name cannot be found in its table");
      count++;
    }
    assert(count === segment.count, "a segment's count is wrong");
    assert(table.isOrdered || count < segment.capacity, "a segment has no empty slot");
    total += count;
  }
  assert(total === table.count, "a table's count is wrong");
}

function checkBitset(bitset: Bitset): void {
  let total: u64 = 0;
  for (let index: u32 = 0; index < bitset.chunkCount; index++) {
    const chunk = bitset.chunk(index);
    assert(!index || bitset.chunk(index - 1).key < chunk.key, "chunks are out of order");
    assert(chunk.count > 0 && chunk.count <= bitset.fullest, "a chunk's count is out of range");
    total += chunk.count;
    if (chunk.isDense) {
      assert(chunk.bits.count() === chunk.count, "a chunk's count is wrong");
      continue;
    }
    assert(chunk.count <= u32(chunk.capacity) && u32(chunk.capacity) <= LONGEST_ARRAY, "an array overflows");
    for (let at: u32 = 1; at < chunk.count; at++)
      assert(chunk.at(at - 1) < chunk.at(at), "an array is out of order");
  }
  assert(total === bitset.count && f64(total) === bitsetRecount(bitset), "a bitset's count is wrong");
}

function checkSketch(sketch: Sketch): void {
  if (sketch.isDense) return;
  assert(sketch.entryCount <= sketch.capacity && sketch.capacity <= LONGEST_SPARSE, "a sketch overflows");
  for (let index: u32 = 1; index < sketch.entryCount; index++) {
    assert(sketch.entry(index - 1) >> 8 < sketch.entry(index) >> 8, "registers are out of order");
  }
}

/** Checks that each entry on a level above 0 stands for the next node below, and that no node is left out. */
function checkLevel(first: Node): void {
  let expected: Node | null = first.child(0);
  for (let node: Node | null = first; node; node = node.next) {
    for (let index: u32 = 0; index < u32(node.count); index++) {
      const child = node.child(index);
      const member = child.member(0);
      assert(child === expected && child.level + 1 === node.level, "a link is wrong");
      assert(node.member(index) === member && node.score(index) === child.score(0), "a promotion is stale");
      for (let half: u32 = 0; half < 2; half++) {
        const prefix = prefixOf(nameBytes(member), nameLength(member), half);
        assert(node.prefix(index, half) === prefix, "a prefix is stale");
      }
      assert(node.span(index) === child.membersBefore(child.count), "a span is wrong");
      assert(u32(child.capacity) === WIDEST_NODE, "a node is too narrow");
      assert(u32(child.count) >= (child.next || child.level ? THINNEST_NODE : 1), "a node is too thin");
      expected = child.next;
    }
  }
  assert(!expected, "a node was not promoted");
}

function isBefore(left: usize, right: usize): bool {
  if (scoreOf(left) !== scoreOf(right)) return scoreOf(left) < scoreOf(right);
  return compareName(left, nameBytes(right), nameLength(right)) < 0;
}

/** Checks a sorted set. For a hash's deadlines, `owner` is the hash, which must have every member as a field. */
function checkSortedSet(set: SortedSet, owner: Table): void {
  checkTable(set);
  const list = set.list;
  assert(list.count === set.count, "a skiplist and its table disagree");
  if (!list.levels) return;
  assert(!list.head.next && list.head.count <= u16(list.head.capacity), "a skiplist's head is wrong");
  assert(list.head.membersBefore(list.head.count) === list.count, "a skiplist's count is wrong");
  for (let level: u32 = 1; level < list.levels; level++) checkLevel(list.first(level));
  // Walk level 0, and check each entry against the table and against the entry before it.
  let previous: usize = 0;
  for (let node: Node | null = list.first(0); node; node = node.next) {
    for (let index: u32 = 0; index < u32(node.count); index++) {
      const member = node.member(index);
      assert(set.slotOf(member).name === member, "an entry is not in the table");
      assert(owner === set || owner.slotOf(member).name, "a deadline outlived its field");
      assert(node.score(index) === scoreOf(member), "an entry's score is stale");
      assert(!previous || isBefore(previous, member), "entries are out of order");
      previous = member;
    }
  }
}

function checkHash(hash: Hash): void {
  checkTable(hash);
  if (hash.deadlines) checkSortedSet(changetype<SortedSet>(hash.deadlines), hash);
}

function checkPack(pack: Pack, isSorted: bool): void {
  assert(u32(pack.count) <= MOST_RECORDS && pack.at(pack.count) === pack.end, "a pack's count is wrong");
  assert(pack.footprint() >= u64(pack.length) + 8, "a pack overflows its block");
  for (let name = pack.first, previous: usize = 0; name < pack.end; name = pack.after(name)) {
    assert(pack.find(nameBytes(name), nameLength(name)) === name, "a name is in a pack twice");
    assert(!isSorted || !previous || isBefore(previous, name), "records are out of order");
    previous = name;
  }
}

/** Checks a subtree, whose nodes must all sort between `low` and `high`. A bound of 0 means none. */
function checkTreap(node: usize, low: usize, high: usize, highestPriority: u32): void {
  if (!node) return;
  const priority = treapNodeAt(node).priority;
  const link = treapNodeAt(node).link;
  assert(priority <= highestPriority, "a node outranks its parent");
  assert((!low || isNodeBefore(low, node)) && (!high || isNodeBefore(node, high)), "nodes are out of order");
  assert(!blockAt((treapNodeAt(node).section & ~3) - 4).isFree, "a node outlived its owner");
  assert(!link || !blockAt(link - 4).isFree, "a node links to one that is gone");
  checkTreap(treapNodeAt(node).left, low, node, priority);
  checkTreap(treapNodeAt(node).right, node, high, priority);
}

function checkLayers(root: Layer): void {
  assert(root.length, "a value has no layer");
  let count: u32 = 0;
  for (let layer: Layer | null = root.newest; layer; layer = layer.older, count++)
    assert(footprint(changetype<usize>(layer)) > u64(layer.length), "a layer overflows its block");
  assert(count === root.length, "a count of layers is wrong");
}

function checkDigest(digest: Digest): void {
  const count = digest.merged + digest.unmerged;
  assert(count <= digest.allocated && digest.allocated <= digest.room, "a digest overflows");
  let weight: f64 = 0;
  for (let index: u32 = 0; index < u32(count); index++) weight += digest.at(index).weight;
  assert(weight === digest.mergedWeight + digest.unmergedWeight, "a digest's weight is wrong");
}

function checkValue(cell: Cell): void {
  const encoding = i32(cell.encoding);
  const table = changetype<Table>(cell.root);
  const bitset = changetype<Bitset>(cell.root);
  const hasLayers = encoding === BLOOM || encoding === CUCKOO || encoding === COUNT_MIN || encoding === TOP_K;
  const hasRecords = encoding === TABLE_SET || encoding === SORTED_SET || encoding === HASH;
  if (hasRecords && isPack(cell.root)) checkPack(packOf(cell.root), encoding === SORTED_SET);
  else if (encoding === SHORT_STRING) assert(cell.root === nameEnd(cell.name), "a short string is astray");
  else if (encoding === LIST) assert(changetype<List>(cell.root).count, "a list is empty");
  else if (encoding === CHUNKED_STRING || encoding === INTEGER_SET) checkBitset(bitset);
  else if (encoding === SKETCH_STRING) checkSketch(changetype<Sketch>(cell.root));
  else if (encoding === TABLE_SET) checkTable(table);
  else if (encoding === SORTED_SET) checkSortedSet(changetype<SortedSet>(cell.root), table);
  else if (encoding === HASH) checkHash(changetype<Hash>(cell.root));
  else if (encoding === STREAM) checkTreap(treapNodeAt(cell.root).left, 0, 0, u32.MAX_VALUE);
  else if (hasLayers) checkLayers(changetype<Layer>(cell.root));
  else if (encoding === T_DIGEST) checkDigest(changetype<Digest>(cell.root));
  else assert(encoding === INTEGER_STRING || encoding === RAW_STRING, "a key has no value that is checked");

  // Then check the rules that hold for a key's value, but not for a structure as such.
  if (encoding === CHUNKED_STRING && bitset.byteLength < 1 << 29) {
    assert(bitset.next(bitset.byteLength << 3, true) === NOT_FOUND, "a bit lies past the string's end");
  }
  if (encoding === INTEGER_SET) assert(bitset.count, "a set is empty");
  if (hasRecords) assert(tableCount(cell.root), "a collection is empty");
}

function checkQueue(queue: DeadlineQueue, table: Table): void {
  assert(!queue.count || queue.earliest === f64(queue.at(1).time), "the earliest deadline is stale");
  for (let slot: u32 = 1; slot <= queue.count; slot++) {
    const entry = queue.at(slot);
    assert(load<u32>(entry.slotAddress) === slot, "an owner has lost its deadline");
    assert(table.slotOf(entry.cell.name).name === entry.cell.name, "a deadline outlived its key");
    assert(slot === 1 || queue.at(slot >> 1).time <= entry.time, "deadlines are out of order");
  }
}

/** Checks one database, and returns the bytes that it owns. */
function checkKeyspace(id: u32): f64 {
  const table = keyTable(id);
  checkTable(table);
  checkQueue(queueAt(id, false), table);
  checkQueue(queueAt(id, true), table);
  let owned = f64(
    table.footprint(offsetof<Cell>()) +
      footprint(queueAt(id, false).entries) +
      footprint(queueAt(id, true).entries),
  );
  for (let index: u32 = 0; index < table.segmentCount; index++) {
    const segment = table.segment(index);
    for (let at: u32 = 0; at < segment.capacity; at++) {
      if (!segment.slot(at).name) continue;
      const cell = cellOf(segment.slot(at).name);
      assert(u32(cell.keyspace) === id, "a key is in the wrong keyspace");
      checkValue(cell);
      owned += valueFootprint(cell);
    }
  }
  return owned;
}

export function checkInvariants(): void {
  // The host reads some records in place, so its offsets must match the classes.
  assert(
    offsetof<Cell>("touchedAt") === CELL_TOUCHED_AT &&
      offsetof<Cell>("deadlineSlot") === CELL_DEADLINE_SLOT &&
      offsetof<Cell>("encoding") === CELL_ENCODING &&
      offsetof<Cell>("frequency") === CELL_FREQUENCY &&
      offsetof<Cell>() === CELL_NAME,
    "the host's layout of a cell is out of date",
  );
  assert(offsetof<DeadlineQueue>("count") === QUEUE_COUNT, "the host's layout of a queue is out of date");
  assert(
    offsetof<TreapNode>("section") === TREAP_NODE_SECTION &&
      offsetof<TreapNode>("link") === TREAP_NODE_LINK &&
      offsetof<TreapNode>() === TREAP_NODE_NAME,
    "the host's layout of a node is out of date",
  );
  // Once pending values are freed, every used byte must belong to some database.
  while (reclaim());
  checkHeap();
  let owned: f64 = 0;
  for (let id = 0; id < DATABASE_COUNT; id++) owned += checkKeyspace(id);
  assert(owned === usedBytes(), "memory has leaked");
}
