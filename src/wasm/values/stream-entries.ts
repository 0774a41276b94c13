// A stream's entries are kept in blocks. A block holds the same listpack items as one of Redis's stream nodes, and ends
// where that would. So a block is saved by copying it, and approximate trimming keeps what Redis keeps.
//
//   block   [LIVE][DEAD][USED][ROOM]  count, names..., 0,  entry, entry, ...
//   entry   flags, time, sequence, values..., items                   if it has the block's names
//           flags, time, sequence, count, (name, value)..., items     if not
//
// An entry's time and sequence are relative to the block's key, and `items` counts the items before it. A deleted entry
// is only flagged, until its whole block is removed.

import { type Bulk, MAX_UTF8_BYTES_A_UNIT, toBytes } from "../../bytes.js";
import type { Int64 } from "../../numbers/int64.js";
import { listOf } from "../../shape.js";
import { FRAMING_BYTES } from "../core.js";
import type { Address } from "../exports.js";
import { TREAP_NODE_NAME } from "../layout.js";
import { checkReplySize } from "./collection.js";
import {
  ADDED,
  BLOCKS,
  FIELD_BYTES,
  ID_BYTES,
  LAST,
  LENGTH,
  type StreamRecord,
  type StreamValue,
} from "./stream.js";
import { headingOf } from "./stream-heading.js";
import {
  compareIds,
  FIRST_ID,
  type Id,
  idText,
  LAST_ID,
  readUint64,
  sum,
  unsigned,
  writeUint64,
} from "./stream-id.js";
import { ItemReader, MOST_ITEM_BYTES, type Sized, writeInteger, writeText } from "./stream-items.js";

// A block's fields: its counts of live and deleted entries, the bytes of items used and allocated, and the items.
export const LIVE = 0;
export const DEAD = 1;
const USED = 2;
const ROOM = 3;
const ITEMS = 4;

export const IS_DELETED = 1;
export const HAS_BLOCKS_NAMES = 2;

/** A block ends at this size whatever the settings allow, so that the allocator can always hold it. */
const LARGEST_BLOCK = 2 ** 29;
/** Up to this size a block grows fourfold, and a new block starts as large as the one before. */
const USUAL_BLOCK = 4085;
/** The header and the end mark of a listpack, which Redis counts in a node's size. */
const LISTPACK_BYTES = 7;
/** The most items that adding an entry writes besides names and values, those that start a block included. */
const OWN_ITEMS = 7;
/** A new block is given at most this much room beyond USUAL_BLOCK, unless its first entry needs more. */
const SPARE_BYTES = 16 * MOST_ITEM_BYTES;
const LONGEST_NUMBER = 25;

export interface Entry {
  readonly id: Id;
  readonly block: StreamRecord;
  /** The address of the entry's flags. */
  readonly at: number;
}

/**
 * Returns the address of a block's field. It is quicker than `addressOf`, since a block's key always has an ID's
 * length. This and the file's other direct readers gain over a tenth on XADD.
 */
const fieldAt = (block: StreamRecord, field: number): Address =>
  block + TREAP_NODE_NAME + 1 + ID_BYTES + field * FIELD_BYTES;

/** Reads a block's field. It is quicker than `StreamValue.count`, since these fields all fit in their low 32 bits. */
const countOf = ({ core }: StreamValue, block: StreamRecord, field: number): number =>
  core.view.getInt32(fieldAt(block, field) + 4);

export function itemsOf(stream: StreamValue, block: StreamRecord): Uint8Array {
  return stream.core.window(fieldAt(block, ITEMS), countOf(stream, block, USED));
}

/** Adds an empty block at the end, with room for `bytes` of items. */
function addBlock(stream: StreamValue, id: Id, bytes: number): StreamRecord {
  const { root } = stream;
  const fields = Math.ceil(bytes / FIELD_BYTES);
  const block = stream.add(root + BLOCKS, id, ITEMS + fields);
  stream.set(block, ROOM, fields * FIELD_BYTES);
  stream.setLink(root, block);
  return block;
}

function resizeLast(stream: StreamValue, old: StreamRecord, bytes: number): StreamRecord {
  // Copy the block out first, since a draft's record is freed as soon as it is removed.
  const copy = stream.core.bytes.slice(fieldAt(old, 0), fieldAt(old, ITEMS) + countOf(stream, old, USED));
  const id = stream.idOf(old);
  stream.remove(old);
  const block = addBlock(stream, id, bytes);
  const room = stream.get(block, ROOM);
  stream.core.bytes.set(copy, fieldAt(block, 0));
  stream.set(block, ROOM, room);
  return block;
}

/** Adds a block at the end, and fills it with items. Requires: they have been checked. */
export function loadBlock(stream: StreamValue, id: Id, items: Uint8Array, live: number, dead: number): void {
  const block = addBlock(stream, id, items.length);
  stream.core.bytes.set(items, fieldAt(block, ITEMS));
  stream.set(block, USED, items.length);
  stream.set(block, LIVE, live);
  stream.set(block, DEAD, dead);
  stream.raise(stream.root, LENGTH, live);
}

/**
 * Copies the blocks that a trim left with only deleted entries. A saved stream leaves them out, but Redis's COPY keeps
 * them.
 */
export function copyEmptyBlocks(source: StreamValue, target: StreamValue): void {
  for (const block of source.each(source.root + BLOCKS)) {
    if (countOf(source, block, LIVE) === 0)
      loadBlock(target, source.idOf(block), itemsOf(source, block).slice(), 0, countOf(source, block, DEAD));
  }
  target.setLink(target.root, target.find(target.root + BLOCKS, LAST_ID, -1));
}

/** The size of a count as a listpack's item. */
const bytesOfCount = (count: number): number =>
  count < 2 ** 7 ? 2 : count < 2 ** 12 ? 3 : count < 2 ** 15 ? 4 : count < 2 ** 23 ? 5 : 6;

/** An entry joins the last block only if its names and values take fewer bytes than this. */
function bytesLeftIn(stream: StreamValue, last: StreamRecord): number {
  if (!last) return 0;
  const { entries, bytes } = stream.core.streamNodeLimits;
  const live = countOf(stream, last, LIVE);
  const dead = countOf(stream, last, DEAD);
  if (entries > 0 && live + dead >= entries) return 0;
  const sizeInRedis = LISTPACK_BYTES + bytesOfCount(live) + bytesOfCount(dead) + countOf(stream, last, USED);
  return Math.min(bytes || LARGEST_BLOCK, LARGEST_BLOCK) - sizeInRedis;
}

/** Returns a block with `needed` bytes to spare: the last one if the entry `joinsLast`, and otherwise a new one. */
function blockFor(
  stream: StreamValue,
  last: StreamRecord,
  id: Id,
  joinsLast: boolean,
  needed: number,
): StreamRecord {
  if (!last) return addBlock(stream, id, needed);
  const used = countOf(stream, last, USED);
  const spare = countOf(stream, last, ROOM) - used;
  if (joinsLast) {
    if (spare >= needed) return last;
    const grown = used < USUAL_BLOCK ? Math.min(4 * used, USUAL_BLOCK) : used + (used >> 1);
    return resizeLast(stream, last, Math.max(used + needed, grown));
  }
  if (spare > used / 8) resizeLast(stream, last, used);
  // The new block is likely to grow as large as the last one did.
  return addBlock(stream, id, Math.max(needed, Math.min(used + needed, USUAL_BLOCK + SPARE_BYTES)));
}

/**
 * Returns the bytes in an entry's names and values. For a small entry that surely fits in `bytesLeft`, it returns a
 * cheaper upper bound.
 */
function sizeOf(args: readonly Bulk[], first: number, bytesLeft: number): number {
  let size = 0;
  for (let at = first; at < args.length; at++) {
    const arg = args[at];
    if (typeof arg === "string") size += MAX_UTF8_BYTES_A_UNIT * arg.length;
    else size += typeof arg === "number" ? LONGEST_NUMBER : arg.length;
  }
  if (size < USUAL_BLOCK / 8 && size < bytesLeft) return size;
  return args.slice(first).reduce<number>((total, arg) => total + toBytes(arg).length, 0);
}

/**
 * Adds an entry whose names and values are the arguments from `first` on. Pass `isFinal` if the command does nothing
 * more that can fail: it then skips the journal. Requires: `id` is above the stream's last ID.
 */
export function append(
  stream: StreamValue,
  id: Id,
  args: readonly Bulk[],
  first: number,
  isFinal: boolean,
): void {
  const { core, root } = stream;
  const count = (args.length - first) >> 1;
  const last = stream.linkOf(root);
  const bytesLeft = bytesLeftIn(stream, last);
  const size = sizeOf(args, first, bytesLeft);
  const needed = size + (2 * count + OWN_ITEMS) * MOST_ITEM_BYTES;
  const heading = headingOf(args, first, needed);
  const block = blockFor(stream, last, id, size < bytesLeft, needed);
  const own = stream.addressOf(root, LAST);
  const start = fieldAt(block, ITEMS);
  let at = start + countOf(stream, block, USED);
  if (at === start) {
    core.bytes.set(heading.bytes, start);
    at += heading.bytes.length;
  }
  const end = writeEntry(core.view, at, block, id, args, first, heading.isAt(core.view, start));
  if (isFinal) {
    core.passPointOfNoReturn(own);
  } else {
    stream.saveForUndo(own, ADDED + 1);
    stream.saveForUndo(fieldAt(block, LIVE), USED + 1);
  }
  countEntry(core.view, own, block, id, end - start);
}

/** Writes an entry's items at `start`, and returns the address after them. */
function writeEntry(
  view: DataView,
  start: Address,
  block: StreamRecord,
  id: Id,
  args: readonly Bulk[],
  first: number,
  hasBlocksNames: boolean,
): Address {
  const count = (args.length - first) >> 1;
  const step = hasBlocksNames ? 2 : 1;
  let at = writeInteger(view, start, hasBlocksNames ? HAS_BLOCKS_NAMES : 0);
  for (let part = 0; part < 2; part++)
    at = writeInteger(view, at, sum(id[part], readUint64(view, fieldAt(block, part - 2)), -1));
  if (!hasBlocksNames) at = writeInteger(view, at, count);
  for (let index = first + step - 1; index < args.length; index += step)
    at = writeText(view, at, args[index]);
  return writeInteger(view, at, hasBlocksNames ? count + 3 : 2 * count + 4);
}

/**
 * Updates the stream's last ID and the counts for a new entry, without the journal. `own` is the address of the root's
 * fields.
 */
function countEntry(view: DataView, own: Address, block: StreamRecord, id: Id, used: number): void {
  writeUint64(view, own, id[0]);
  writeUint64(view, own + FIELD_BYTES, id[1]);
  for (let field = own + LENGTH * FIELD_BYTES; field <= own + ADDED * FIELD_BYTES; field += FIELD_BYTES) {
    const low = (view.getInt32(field + 4) + 1) | 0;
    view.setInt32(field + 4, low);
    if (low === 0) view.setInt32(field, view.getInt32(field) + 1);
  }
  const live = fieldAt(block, LIVE) + 4;
  view.setInt32(live, view.getInt32(live) + 1);
  view.setInt32(live + USED * FIELD_BYTES, used);
}

export const offsetId = (base: Id, time: Int64, sequence: Int64): Id => [
  unsigned(sum(base[0], time)),
  unsigned(sum(base[1], sequence)),
];

/**
 * Skips the entries before `lowTime`, which is relative to the block's key, without making IDs for them. It stops early
 * at an entry with names of its own. This gains a third or more on a short XRANGE.
 */
function passEarlier(items: ItemReader, end: Address, count: number, lowTime: Int64): void {
  let { at } = items;
  while (at < end && (items.integer() as number) & HAS_BLOCKS_NAMES) {
    const time = items.integer();
    if (time >= lowTime || time < 0) break;
    items.skip(count + 2);
    at = items.at;
  }
  items.at = at;
}

/**
 * Adds the block's entries from `low` to `high` to `found`, until that has `most`. Returns the last ID that it read.
 */
export function collect(
  stream: StreamValue,
  block: StreamRecord,
  found: Entry[],
  low = FIRST_ID,
  high = LAST_ID,
  most = Infinity,
): Id {
  const base = stream.idOf(block);
  const items = new ItemReader(stream.core, fieldAt(block, ITEMS));
  const end = items.at + countOf(stream, block, USED);
  const count = items.integer() as number;
  let id = base;
  let isWithin = false;
  const isBounded = high !== LAST_ID;
  items.skip(count + 1);
  if (low[0] > base[0]) passEarlier(items, end, count, sum(low[0], base[0], -1));
  while (items.at < end && found.length < most) {
    const { at } = items;
    const flags = items.integer() as number;
    id = offsetId(base, items.integer(), items.integer());
    if (isBounded && compareIds(id, high) > 0) break;
    isWithin ||= compareIds(id, low) >= 0;
    if (isWithin && !(flags & IS_DELETED)) found.push({ id, block, at });
    items.skip(1 + (flags & HAS_BLOCKS_NAMES ? count : 2 * (items.integer() as number)));
  }
  return id;
}

/** Returns up to `most` entries from `low` to `high`, both included, starting at either end. */
export function range(stream: StreamValue, low: Id, high: Id, most: number, isReversed = false): Entry[] {
  const section = stream.root + BLOCKS;
  const found: Entry[] = [];
  let block = isReversed
    ? stream.find(section, high, -1)
    : stream.find(section, low, -1) || stream.find(section, low, 1);
  for (; block; block = stream.next(block, isReversed ? -1 : 1)) {
    if (isReversed) {
      const rising: Entry[] = [];
      collect(stream, block, rising, low, high);
      while (found.length < most && rising.length > 0) found.push(rising.pop() as Entry);
      if (compareIds(stream.idOf(block), low) <= 0) break;
    } else if (compareIds(collect(stream, block, found, low, high, most), high) >= 0) {
      break;
    }
    if (found.length >= most) break;
    checkReplySize(found.length);
    stream.core.expectStrings(found.length);
  }
  return found;
}

export const entryAt = (stream: StreamValue, id: Id): Entry | undefined => range(stream, id, id, 1)[0];

export const edgeOf = (stream: StreamValue, isLast: boolean): Entry | undefined =>
  range(stream, FIRST_ID, LAST_ID, 1, isLast)[0];

export const firstIdOf = (stream: StreamValue): Id => edgeOf(stream, false)?.id ?? FIRST_ID;

/** The fewest bytes that RESP adds to an entry's ID: its own framing, and the headers of two arrays. */
const ENTRY_FRAMING_BYTES = FRAMING_BYTES + 8;

export type EntryReply = [id: string, namesAndValues: Bulk[]];

export function readEntries(stream: StreamValue, entries: readonly Entry[]): EntryReply[] {
  const items = new ItemReader(stream.core, 0);
  let names: Sized[] = [];
  let namesBlock = 0;
  let total = 0;
  return entries.map(({ id, block, at }) => {
    const isSame = stream.core.bytes[at] & HAS_BLOCKS_NAMES;
    if (isSame && block === namesBlock) {
      // Names that are shared with the entry before are not read again, but the reply repeats them.
      for (const name of names) stream.core.chargeReply(name.length + FRAMING_BYTES);
    } else if (isSame) {
      items.at = fieldAt(block, ITEMS);
      names = [];
      for (let left = items.integer() as number; left > 0; left--) names.push(items.text());
      // Names that are byte arrays are read again for each entry, since a caller may change the arrays.
      namesBlock = names.every((name) => typeof name === "string") ? block : 0;
    }
    items.at = at;
    items.skip(3);
    const pairs = new Array<Bulk>(2 * (isSame ? names.length : (items.integer() as number)));
    total += pairs.length;
    checkReplySize(total);
    for (let index = 0; index < pairs.length; index += 2) {
      pairs[index] = isSame ? names[index >> 1] : items.text();
      pairs[index + 1] = items.text();
    }
    const text = idText(id);
    stream.core.chargeReply(text.length + ENTRY_FRAMING_BYTES);
    return listOf(text, pairs);
  });
}

export function removeBlock(stream: StreamValue, block: StreamRecord): void {
  const { root } = stream;
  stream.raise(root, LENGTH, -countOf(stream, block, LIVE));
  if (stream.linkOf(root) === block) stream.setLink(root, stream.next(block, -1));
  stream.remove(block);
}

/** Marks an entry as deleted, and returns whether its block now has no live entry. */
export function removeEntry(stream: StreamValue, { block, at }: Entry): boolean {
  stream.saveForUndo(at);
  stream.core.bytes[at] |= IS_DELETED;
  stream.raise(stream.root, LENGTH, -1);
  stream.raise(block, DEAD);
  return stream.raise(block, LIVE, -1) === 0;
}
