// A skiplist node holds a sorted block of entries, in columns.
//
//   level 0   [Node][scores][members]
//   above     [Node][scores][members][spans][children][prefixes]
//
// Above level 0 an entry stands for a node on the level below. It repeats that node's first entry, with
// the member's first bytes, so that a tie seldom needs the member itself.

import { prefetch } from "../../base/memory";
import { nameBytes, nameLength, prefixOf } from "../../base/name";
import { forward, forwardAt } from "../../base/sliding";

export const WIDEST_NODE: u32 = 64;

/** Where each column starts. Multiplying one of these by the node's capacity gives a byte offset. */
const MEMBERS: u32 = 8;
const SPANS: u32 = 12;
const CHILDREN: u32 = 16;
const PREFIXES: u32 = 20;
const END: u32 = 36;

/** Flags for the columns that `prefetch` can fetch. */
export const SCORES: u32 = 1;
export const MEMBER_LIST: u32 = 2;
export const CHILD_LIST: u32 = 4;

const CACHE_LINE: u32 = 64;

function prefetchFourLines(address: usize): void {
  prefetch(address);
  prefetch(address + CACHE_LINE);
  prefetch(address + 2 * CACHE_LINE);
  prefetch(address + 3 * CACHE_LINE);
}

@unmanaged
export class Node {
  /** The next node on the same level. */
  next: Node | null;
  count: u16;
  capacity: u8;
  level: u8;

  @inline get isFull(): bool {
    return this.count === u16(this.capacity);
  }
  @inline score(index: u32): f64 {
    return load<f64>(this.scores + (index << 3));
  }
  /** Returns an entry's member: the address of a name that the sorted set's table owns. */
  @inline member(index: u32): usize {
    return load<usize>(this.column(MEMBERS) + (index << 2));
  }
  /** Returns how many members lie under an entry. */
  @inline span(index: u32): u32 {
    return load<u32>(this.column(SPANS) + (index << 2));
  }
  @inline child(index: u32): Node {
    return load<Node>(this.column(CHILDREN) + (index << 2));
  }
  /** Returns the first (`half` is 0) or second (1) eight bytes of an entry's member, as `prefixOf` gives them. */
  @inline prefix(index: u32, half: u32): u64 {
    return load<u64>(this.column(PREFIXES) + (index << 4) + (half << 3));
  }

  @inline setEntry(index: u32, score: f64, member: usize): void {
    store<f64>(this.scores + (index << 3), score);
    store<usize>(this.column(MEMBERS) + (index << 2), member);
  }

  @inline setSpan(index: u32, span: u32): void {
    store<u32>(this.column(SPANS) + (index << 2), span);
  }

  /**
   * Points an entry at `child`, and copies in the child's first entry and its count of members. Requires: it is not
   * empty.
   */
  describe(index: u32, child: Node): void {
    const member = child.member(0);
    const prefix = this.column(PREFIXES) + (index << 4);
    this.setEntry(index, child.score(0), member);
    this.setSpan(index, child.membersBefore(child.count));
    store<Node>(this.column(CHILDREN) + (index << 2), child);
    store<u64>(prefix, prefixOf(nameBytes(member), nameLength(member), 0));
    store<u64>(prefix, prefixOf(nameBytes(member), nameLength(member), 1), 8);
  }

  /** Returns how many members lie under the entries before `index`. */
  membersBefore(index: u32): u32 {
    if (!this.level) return index;
    // Add four spans at a time, masking out those from `index` on. The next column follows, so no read is out of
    // bounds.
    let sums = i32x4.splat(0);
    let places = i32x4(0, 1, 2, 3);
    for (let at = this.column(SPANS), end = at + (index << 2); at < end; at += 16) {
      sums = i32x4.add(sums, v128.and(v128.load(at), i32x4.lt_s(places, i32x4.splat(index))));
      places = i32x4.add(places, i32x4.splat(4));
    }
    return (
      i32x4.extract_lane(sums, 0) +
      i32x4.extract_lane(sums, 1) +
      i32x4.extract_lane(sums, 2) +
      i32x4.extract_lane(sums, 3)
    );
  }

  /** Counts the entries that score below `score`, or no more than it if `inclusive`. */
  @inline countToScore(score: f64, inclusive: bool): u32 {
    let index: u32 = 0;
    for (let size = u32(this.count); size > 0; ) {
      const half = size >> 1;
      const other = this.score(index + half);
      index += select<u32>(size - half, 0, inclusive ? other <= score : other < score);
      size = half;
    }
    return index;
  }

  /** Returns the index of the entry with this member's address, or at least `count` if there is none. */
  indexOf(member: usize): u32 {
    const members = this.column(MEMBERS);
    const wanted = i32x4.splat(i32(member));
    for (let index: u32 = 0; index < u32(this.count); index += 4) {
      const matches = i32x4.bitmask(i32x4.eq(v128.load(members + (index << 2)), wanted));
      if (matches) return index + ctz(matches);
    }
    return this.count;
  }

  /**
   * Prefetches some columns of a full-width node, which a search would otherwise wait for in turn. A processor fetches
   * only about ten cache lines at a time, so a search should name only the columns that it reads.
   */
  @inline prefetch(columns: u32): void {
    const start = changetype<usize>(this);
    const pointers = this.scores + (columns & CHILD_LIST ? CHILDREN : MEMBERS) * WIDEST_NODE;
    prefetch(start);
    if (columns & SCORES) {
      prefetchFourLines(start + CACHE_LINE);
      prefetchFourLines(start + 5 * CACHE_LINE);
    }
    if (columns !== SCORES) prefetchFourLines(pointers);
  }

  /**
   * Moves the entries from `index` on by `by` places. A positive `by` opens a gap, and a negative one overwrites
   * entries.
   */
  @inline shift(index: u32, by: i32): void {
    this.copy(index + by, this, index, u32(this.count) - index);
    this.count += u16(by);
  }

  /** Moves `count` entries out of `source`, starting at its index `from`, and inserts them here at `to`. */
  take(to: u32, source: Node, from: u32, count: u32): void {
    this.shift(to, count);
    this.copy(to, source, from, count);
    source.shift(from + count, -i32(count));
  }

  /**
   * Updates the pointers in this node and all below it before the heap slides, and returns the node's own new address.
   */
  rebased(): Node {
    for (let index: u32 = 0; index < u32(this.count); index++) {
      forwardAt(this.column(MEMBERS) + (index << 2));
      if (this.level) store<Node>(this.column(CHILDREN) + (index << 2), this.child(index).rebased());
    }
    this.next = changetype<Node | null>(forward(changetype<usize>(this.next)));
    return changetype<Node>(forward(changetype<usize>(this)));
  }

  @inline private get scores(): usize {
    return changetype<usize>(this) + offsetof<Node>();
  }

  @inline private column(start: u32): usize {
    return this.scores + start * u32(this.capacity);
  }

  private copy(to: u32, source: Node, from: u32, count: u32): void {
    if (!count) return;
    this.copyColumn(0, MEMBERS, to, source, from, count);
    this.copyColumn(MEMBERS, SPANS, to, source, from, count);
    if (!this.level) return;
    this.copyColumn(SPANS, CHILDREN, to, source, from, count);
    this.copyColumn(CHILDREN, PREFIXES, to, source, from, count);
    this.copyColumn(PREFIXES, END, to, source, from, count);
  }

  @inline private copyColumn(start: u32, end: u32, to: u32, source: Node, from: u32, count: u32): void {
    const width = end - start;
    memory.copy(this.column(start) + to * width, source.column(start) + from * width, count * width);
  }
}

export function nodeBytes(capacity: u32, level: u32): u32 {
  return offsetof<Node>() + capacity * (level ? END : SPANS);
}

export function nodeIn(block: usize, capacity: u32, level: u32): Node {
  const node = changetype<Node>(block);
  node.next = null;
  node.count = 0;
  node.capacity = u8(capacity);
  node.level = u8(level);
  return node;
}
