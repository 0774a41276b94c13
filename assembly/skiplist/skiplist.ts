// A skiplist (Pugh, 1990) with wide nodes and spans, ordered by score, then by the member's bytes.
//
// The first node is the head. While it is alone it is short and only as wide as it needs to be; from
// then on it is as tall as any node can be. Every other node is WIDEST_NODE wide and is never empty,
// and all but the last hold at least THINNEST_NODE entries.

import { random } from "../hash";
import { allocate, footprint, free, tryAllocateUnmetered } from "../memory";
import { compareName, nameBytes, nameLength } from "../name";
import { Entry, Node, nodeBytes, nodeIn, TALLEST_NODE, WIDEST_NODE } from "./node";

export const THINNEST_NODE: u32 = WIDEST_NODE / 4;
const NARROWEST_NODE: u32 = 4;

/** What a search passes over: entries before a member, or not after it, and so on. */
export const UP_TO_MEMBER = 0;
export const BELOW_SCORE = 1;
export const UP_TO_SCORE = 2;
export const BELOW_BYTES = 3;
export const UP_TO_BYTES = 4;

/** Where the last search left a level. */
@unmanaged
class Step {
  node: Node;
  rank: u32;
}

const path = memory.data(TALLEST_NODE * offsetof<Step>(), 8);

export function step(level: u32): Step {
  return changetype<Step>(path + level * offsetof<Step>());
}

function memberIsAtMost(member: usize, other: usize): bool {
  if (member === other) return true;
  const order = compareName(member, nameBytes(other), nameLength(other));
  // Until a write commits, a member's old and new entries are both here, and may even tie.
  return order ? order < 0 : member < other;
}

function heightFor(capacity: u32): u32 {
  return capacity === WIDEST_NODE ? TALLEST_NODE : 1;
}

@unmanaged
export class Skiplist {
  head: Node;
  levels: u32;
  count: u32;

  reset(): void {
    this.head = changetype<Node>(0);
    this.levels = 0;
    this.count = 0;
  }

  /** Counts the entries that `mode` passes over, and leaves the path at the last of them. */
  @inline search(mode: i32, score: f64, bytes: usize, length: u32): u32 {
    let node = this.head;
    let rank: u32 = 0;
    let refused: Node | null = null;
    for (let level = i32(this.levels) - 1; level >= 0; level--) {
      for (let next = node.link(level).next; next && next !== refused; next = node.link(level).next) {
        if (!this.passes(mode, next.entry(0), score, bytes, length)) {
          refused = next;
          break;
        }
        rank += node.link(level).span;
        node = next;
      }
      step(level).node = node;
      step(level).rank = rank;
    }
    let index: u32 = 0;
    for (let size = u32(node.count); size > 0; ) {
      const half = size >> 1;
      index += select<u32>(size - half, 0, this.passes(mode, node.entry(index + half), score, bytes, length));
      size = half;
    }
    return rank + index;
  }

  /** How many entries there are up to this one, itself included if it is there. */
  countUpTo(score: f64, member: usize): u32 {
    return this.search(UP_TO_MEMBER, score, member, 0);
  }

  /** Leaves the path at the node that holds `rank`, and gives the entry's index in it. */
  seek(rank: u32): u32 {
    let node = this.head;
    let start: u32 = 0;
    for (let level = i32(this.levels) - 1; level >= 0; level--) {
      for (
        let next = node.link(level).next;
        next && start + node.link(level).span <= rank;
        next = node.link(level).next
      ) {
        start += node.link(level).span;
        node = next;
      }
      step(level).node = node;
      step(level).rank = start;
    }
    return rank - start;
  }

  insert(score: f64, member: usize): void {
    if (!this.levels) this.resizeHead(allocate(nodeBytes(NARROWEST_NODE, 1)), NARROWEST_NODE);
    const rank = this.countUpTo(score, member);
    if (step(0).node.count === u16(step(0).node.capacity)) {
      this.makeRoom(rank - step(0).rank);
      // The entry goes after the one before it: the node that holds its own rank may be the next, and full.
      this.seek(rank ? rank - 1 : 0);
    }
    const node = step(0).node;
    const index = rank - step(0).rank;
    node.shift(index, 1);
    node.entry(index).score = score;
    node.entry(index).member = member;
    this.addToSpans(1);
  }

  /** Does nothing if the entry is not there. Never fails. */
  remove(score: f64, member: usize): void {
    if (!this.levels) return;
    const end = this.countUpTo(score, member) - step(0).rank;
    if (end && step(0).node.entry(end - 1).member === member) this.cut(end - 1, 1);
  }

  /** Removes `count` entries from `index` on in the path's node. Never fails. */
  cut(index: u32, count: u32): void {
    const node = step(0).node;
    node.shift(index + count, -i32(count));
    this.addToSpans(-i32(count));
    if (u32(node.count) >= THINNEST_NODE) return;
    const next = node.link(0).next;
    if (next) {
      this.pull(next, u32(node.count + next.count) <= WIDEST_NODE ? u32(next.count) : THINNEST_NODE);
    } else if (node === this.head) {
      this.narrowHead();
    } else if (!node.count) {
      this.seek(this.count - 1);
      this.pull(node, 0);
    }
  }

  release(): void {
    for (let node: Node | null = this.head; node; ) {
      const block = node.block;
      node = node.link(0).next;
      free(block);
    }
  }

  footprint(): u64 {
    let total: u64 = 0;
    for (let node: Node | null = this.head; node; node = node.link(0).next) total += footprint(node.block);
    return total;
  }

  @inline private passes(mode: i32, entry: Entry, score: f64, bytes: usize, length: u32): bool {
    if (mode === BELOW_SCORE) return entry.score < score;
    if (mode === UP_TO_SCORE) return entry.score <= score;
    if (mode === UP_TO_MEMBER)
      return entry.score === score ? memberIsAtMost(entry.member, bytes) : entry.score < score;
    return compareName(entry.member, bytes, length) < i32(mode === UP_TO_BYTES);
  }

  private addToSpans(change: i32): void {
    for (let level: u32 = 0; level < this.levels; level++) step(level).node.link(level).span += change;
    this.count += change;
  }

  private resizeHead(block: usize, capacity: u32): void {
    const head = nodeIn(block, capacity, heightFor(capacity));
    if (this.levels) {
      head.append(this.head, 0, this.count);
      free(this.head.block);
    }
    head.link(0).span = this.count;
    this.head = head;
    this.levels = 1;
  }

  private narrowHead(): void {
    const capacity = u32(this.head.capacity) >> 1;
    if (capacity < NARROWEST_NODE || this.count * 2 >= capacity) return;
    const block = tryAllocateUnmetered(nodeBytes(capacity, 1));
    if (block) this.resizeHead(block, capacity);
  }

  /** Widens or splits the path's node, which is full and is about to get an entry at `index`. */
  private makeRoom(index: u32): void {
    const node = step(0).node;
    if (u32(node.capacity) < WIDEST_NODE) {
      const capacity = u32(node.capacity) * 2;
      this.resizeHead(allocate(nodeBytes(capacity, heightFor(capacity))), capacity);
      return;
    }
    const height = min(TALLEST_NODE, 1 + (ctz(random()) >> 1));
    const sibling = nodeIn(allocate(nodeBytes(WIDEST_NODE, height)), WIDEST_NODE, height);
    // Rising scores, such as times, would leave every node half empty.
    const kept = index === WIDEST_NODE && !node.link(0).next ? WIDEST_NODE - 1 : WIDEST_NODE / 2;
    sibling.append(node, kept, WIDEST_NODE - kept);
    node.count = u16(kept);

    for (; this.levels < height; this.levels++) {
      step(this.levels).node = this.head;
      step(this.levels).rank = 0;
      this.head.link(this.levels).span = this.count;
    }
    const start = step(0).rank + kept;
    for (let level: u32 = 0; level < height; level++) {
      const before = step(level).node.link(level);
      const distance = start - step(level).rank;
      sibling.link(level).next = before.next;
      sibling.link(level).span = before.span - distance;
      before.next = sibling;
      before.span = distance;
    }
  }

  /** Moves the first `count` entries of `next` to the path's node, and drops `next` if that empties it. */
  private pull(next: Node, count: u32): void {
    step(0).node.append(next, 0, count);
    next.shift(count, -i32(count));
    for (let level: u32 = 0; level < u32(next.height); level++) {
      const before = step(level).node.link(level);
      const moved = next.count ? count : next.link(level).span;
      before.span += moved;
      next.link(level).span -= moved;
      if (!next.count) before.next = next.link(level).next;
    }
    if (!next.count) free(next.block);
  }
}
