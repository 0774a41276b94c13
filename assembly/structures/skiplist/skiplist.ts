// A deterministic skiplist (Munro, Papadakis and Sedgewick, 1992) with spans for rank, ordered by score,
// then by the member's bytes. Every level is a list of wide nodes, and the first entry of each node is
// promoted to the level above, which gives the whole the shape of a B+ tree. With nodes of 3 in place of 64:
//
//   level 1 (head)    [ 1 ann: 3        5 di: 2         8 fay: 2 ]      score, member: span
//                         |               |               |
//   level 0           [1 ann 2 bo 2 cy] -> [5 di 7 ed] -> [8 fay 9 gil]
//
// A search takes a Bound. On each level it counts the entries before the bound, and goes down through the
// last of them, or through the first entry if there is none. To find the rank of "7 ed": two entries of the
// head lie before it, so it goes down through "5 di" and skips a span of 3; one entry of that node lies
// before it; the rank is 3 + 1. Nodes are wide so that this costs one cache miss a level.
//
// The search records the node and entry that it took on each level in `path`. An insert or a removal then updates spans
// and promoted entries along that path, with no second search.
//
// Invariants:
// - The top level is one node, the head, only as wide as it needs to be.
// - Every other node is WIDEST_NODE wide and is never empty, and all but the last on level 0 hold at least
//   THINNEST_NODE entries.
// - An entry above level 0 repeats its child's first entry, and its span is the number of members below it.

import { allocate, footprint, free, tryAllocateUnmetered } from "../../base/memory";
import { Bound, bound } from "./bound";
import { CHILD_LIST, MEMBER_LIST, Node, nodeBytes, nodeIn, SCORES, WIDEST_NODE } from "./node";

export const THINNEST_NODE: u32 = WIDEST_NODE / 4;
const NARROWEST_NODE: u32 = 4;
/** This many levels hold 2^32 members even in the thinnest nodes. */
const MOST_LEVELS: u32 = 9;

/** The node that the last search visited on one level, and the entry that it took there. */
@unmanaged
class Visit {
  node: Node;
  index: u32;
}

const path = memory.data(MOST_LEVELS * offsetof<Visit>(), 8);

function visitAt(level: u32): Visit {
  return changetype<Visit>(path + level * offsetof<Visit>());
}

function newNode(capacity: u32, level: u32): Node {
  return nodeIn(allocate(nodeBytes(capacity, level)), capacity, level);
}

/** Shares the entries of two neighbours under `parent` evenly, or joins them if one node can hold them all. */
function rebalance(parent: Node, leftIndex: u32): void {
  const left = parent.child(leftIndex);
  const right = parent.child(leftIndex + 1);
  const held = u32(left.count);
  const total = held + u32(right.count);
  const wanted = total <= WIDEST_NODE ? total : total >> 1;
  if (wanted >= held) left.take(held, right, 0, wanted - held);
  else right.take(0, left, wanted, held - wanted);
  parent.describe(leftIndex, left);
  if (right.count) {
    parent.describe(leftIndex + 1, right);
    return;
  }
  // The right node is now empty, so take it out of its level and its parent.
  left.next = right.next;
  parent.shift(leftIndex + 2, -1);
  free(changetype<usize>(right));
}

/** Splits the full node that the last search visited on a level. Requires: its parent has room for another entry. */
function split(level: u32): void {
  const node = visitAt(level).node;
  const above = visitAt(level + 1);
  const sibling = newNode(WIDEST_NODE, level);
  // When appending to the last node, leave it nearly full. Otherwise rising scores, such as times, would leave every
  // node half empty.
  const kept = visitAt(level).index === WIDEST_NODE && !node.next ? WIDEST_NODE - 1 : WIDEST_NODE / 2;
  sibling.take(0, node, kept, WIDEST_NODE - kept);
  sibling.next = node.next;
  node.next = sibling;
  above.node.shift(above.index + 1, 1);
  above.node.describe(above.index, node);
  above.node.describe(above.index + 1, sibling);
}

/** Frees the last node on level 1 under `node`, with its children, and returns whether `node` itself was freed. */
function freeLastNodes(node: Node): bool {
  if (node.level === 1) while (node.count) free(changetype<usize>(node.child(--node.count)));
  else if (node.level && freeLastNodes(node.child(node.count - 1))) node.count--;
  if (node.level && node.count) return false;
  free(changetype<usize>(node));
  return true;
}

@unmanaged
export class Skiplist {
  /** The one node on the top level. It is null until the first insert. */
  head: Node;
  count: u32;

  reset(): void {
    this.head = changetype<Node>(0);
    this.count = 0;
  }

  /** Returns the first node on a level. */
  first(level: u32): Node {
    let node = this.head;
    while (u32(node.level) > level) node = node.child(0);
    return node;
  }

  @inline get levels(): u32 {
    return changetype<usize>(this.head) ? u32(this.head.level) + 1 : 0;
  }

  /** The node on level 0 where the last search ended. */
  @inline get found(): Node {
    return visitAt(0).node;
  }

  /** Counts the members that lie before a bound. */
  countTo(place: Bound): u32 {
    return this.count ? place.passedIn(this.descend(place, SCORES)) + this.membersBeforeFound() : 0;
  }

  /** Returns how many members come before this one. Requires: its entry is in the list. */
  rank(score: f64, member: usize): u32 {
    return (
      this.descend(bound.justAfter(score, member), MEMBER_LIST).indexOf(member) + this.membersBeforeFound()
    );
  }

  /** Sets `found` to the node that holds `rank`, and returns the entry's index in it. Requires: the rank exists. */
  seek(rank: u32): u32 {
    let node = this.head;
    let members = this.count;
    for (let level = u32(node.level); level > 0; level--) {
      let index: u32 = 0;
      // Walk the spans from the nearer end of the node, since leaderboards are read from the highest rank.
      if (rank < members >> 1) {
        while (rank >= node.span(index)) rank -= node.span(index++);
      } else {
        for (index = node.count; rank < members; ) members -= node.span(--index);
        rank -= members;
      }
      members = node.span(index);
      visitAt(level).node = node;
      visitAt(level).index = index;
      node = node.child(index);
    }
    visitAt(0).node = node;
    return rank;
  }

  /** Inserts an entry. Pass `isLast` only if every entry sorts before this one: it then compares no members. */
  insert(score: f64, member: usize, isLast: bool = false): void {
    if (!this.levels) this.head = newNode(NARROWEST_NODE, 0);
    const place = isLast ? bound.atScore(score, true) : bound.justAfter(score, member);
    // Search again after each split, until the search ends in a node that has room.
    for (;;) {
      visitAt(0).index = place.passedIn(this.descend(place));
      if (!this.found.isFull) break;
      this.makeRoom();
    }
    const index = visitAt(0).index;
    this.found.shift(index, 1);
    this.found.setEntry(index, score, member);
    this.addToSpans(1);
    // A node's first entry is repeated on the levels above, so update those if this one came first.
    for (let level: u32 = 1; !index && level < this.levels; level++) {
      visitAt(level).node.describe(visitAt(level).index, visitAt(level - 1).node);
    }
  }

  /**
   * Inserts a last entry with no search. Requires: every entry sorts before this one, and nothing has searched the list
   * since the previous `append`.
   */
  append(score: f64, member: usize): void {
    if (!this.count || this.found.isFull) {
      this.insert(score, member, true);
      return;
    }
    this.found.setEntry(this.found.count++, score, member);
    this.addToSpans(1);
  }

  /** Gives a member another score. If memory runs out, the member stays where it was. */
  move(member: usize, from: f64, to: f64): void {
    this.insert(to, member);
    this.remove(from, member);
  }

  /** Removes an entry, or does nothing if it is not there. Never fails. */
  remove(score: f64, member: usize): void {
    if (!this.count) return;
    const place = bound.justAfter(score, member);
    const node = this.descend(place);
    const index = node.indexOf(member);
    if (index >= u32(node.count)) return;
    // While `move` runs, the node may hold the member twice. If the first has the other score, find this one by its
    // bound.
    this.cut(node.score(index) === score ? index : place.passedIn(node) - 1, 1);
  }

  /** Removes `count` entries, from `index` on, from the node `found`. Never fails. */
  cut(index: u32, count: u32): void {
    this.found.shift(index + count, -i32(count));
    this.addToSpans(-i32(count));
    if (index && u32(this.found.count) >= THINNEST_NODE) return;
    // Going up the path, refill nodes that are too thin and update the promoted entries. A head with a single entry has
    // no neighbours to share between. One is left when the split that it was made for found no memory.
    for (let level: u32 = 1; level < this.levels && visitAt(level).node.count > 1; level++) {
      const above = visitAt(level);
      const below = visitAt(level - 1).node;
      if (u32(below.count) < THINNEST_NODE) rebalance(above.node, max<u32>(above.index, 1) - 1);
      else above.node.describe(above.index, below);
    }
    this.shrinkHead();
  }

  /** Frees the last node on level 1 with its children, and returns true once the whole list is gone. */
  freeSome(): bool {
    if (this.levels && freeLastNodes(this.head)) this.reset();
    return !this.levels;
  }

  rebase(): void {
    if (this.levels) this.head = this.head.rebased();
  }

  footprint(): u64 {
    let total: u64 = 0;
    for (let level: u32 = 0; level < this.levels; level++) {
      for (let node: Node | null = this.first(level); node; node = node.next) {
        total += footprint(changetype<usize>(node));
      }
    }
    return total;
  }

  /**
   * Searches for `place`, and records the path. Returns the node on level 0 that holds the last entry before it, or
   * else the first node.
   */
  private descend(place: Bound, leafColumns: u32 = SCORES | MEMBER_LIST): Node {
    let node = this.head;
    for (let level = u32(node.level); level > 0; level--) {
      const index = max<u32>(place.passedIn(node), 1) - 1;
      visitAt(level).node = node;
      visitAt(level).index = index;
      node = node.child(index);
      node.prefetch(level > 1 ? SCORES | CHILD_LIST : leafColumns);
    }
    visitAt(0).node = node;
    return node;
  }

  private membersBeforeFound(): u32 {
    let total: u32 = 0;
    for (let level = u32(this.head.level); level > 0; level--) {
      total += visitAt(level).node.membersBefore(visitAt(level).index);
    }
    return total;
  }

  private addToSpans(change: i32): void {
    for (let level = u32(this.head.level); level > 0; level--) {
      const above = visitAt(level);
      above.node.setSpan(above.index, above.node.span(above.index) + change);
    }
    this.count += change;
  }

  /**
   * Makes one change towards room in the node `found`. Each change leaves a valid list, in case the next runs out of
   * memory.
   */
  private makeRoom(): void {
    const head = this.head;
    let level: u32 = 0;
    // Find the highest of the full nodes above `found`. Split it, or if it is the head, widen it or put a new head over
    // it.
    while (level < u32(head.level) && visitAt(level + 1).node.isFull) level++;
    if (level < u32(head.level)) {
      split(level);
    } else if (u32(head.capacity) < WIDEST_NODE) {
      this.moveHead(newNode(u32(head.capacity) * 2, level));
    } else {
      this.head = newNode(NARROWEST_NODE, level + 1);
      this.head.count = 1;
      this.head.describe(0, head);
    }
  }

  private moveHead(node: Node): void {
    node.take(0, this.head, 0, this.head.count);
    free(changetype<usize>(this.head));
    this.head = node;
  }

  /** Drops heads that have a single child, and then halves a head that is mostly empty. */
  private shrinkHead(): void {
    while (this.head.level && this.head.count === 1) {
      const dropped = this.head;
      this.head = dropped.child(0);
      free(changetype<usize>(dropped));
    }
    const capacity = u32(this.head.capacity) >> 1;
    if (capacity < NARROWEST_NODE || u32(this.head.count) * 2 >= capacity) return;
    const block = tryAllocateUnmetered(nodeBytes(capacity, this.head.level));
    if (block) this.moveHead(nodeIn(block, capacity, this.head.level));
  }
}
