// An ordered map: a search tree by key that is also a heap by random priority, which keeps it shallow whatever
// the order of the keys (Seidel and Aragon, "Randomized search trees", 1996).
//
//   [Knot][the key, as a name][the owner's bytes]      one block
//
// Invariants:
// - Knots sort by section, then by name.
// - No knot has a higher priority than its parent.
// - Linking and unlinking need no memory, so each can undo the other.
//
// A `place`, like `top`, is the address of a pointer to a subtree. A node's own address is the place of its left child.

import { compareName, nameBytes, nameLength } from "../base/name";

@unmanaged
export class Knot {
  left: usize;
  right: usize;
  /** The first part of the key. It lets one tree hold many separate ordered maps. */
  section: usize;
  /** Another node, or 0. The treap does not use it: its meaning is up to the owner. */
  link: usize;
  priority: u32;

  @inline get name(): usize {
    return changetype<usize>(this) + offsetof<Knot>();
  }
}

const RIGHT = offsetof<Knot>("right");

export function knotAt(address: usize): Knot {
  return changetype<Knot>(address);
}

function compare(knot: Knot, section: usize, bytes: usize, length: u32): i32 {
  if (knot.section !== section) return knot.section < section ? -1 : 1;
  return compareName(knot.name, bytes, length);
}

export function isBefore(first: usize, second: usize): bool {
  const knot = knotAt(second);
  return compare(knotAt(first), knot.section, nameBytes(knot.name), nameLength(knot.name)) < 0;
}

/** Returns the place that points to the node, or if it is not in the tree, the place where its priority puts it. */
function placeOf(place: usize, knot: usize): usize {
  for (let at = load<usize>(place); at && at !== knot; at = load<usize>(place)) {
    if (knotAt(at).priority < knotAt(knot).priority) break;
    place = isBefore(at, knot) ? at + RIGHT : at;
  }
  return place;
}

/** Inserts a node. Requires: no node in the tree has its key. */
export function link(top: usize, knot: usize): void {
  const place = placeOf(top, knot);
  // The node replaces the subtree at its place. Split that subtree by key: lower nodes go to its left, and higher to
  // its right.
  let lower = knot;
  let higher = knot + RIGHT;
  let at = load<usize>(place);
  store<usize>(place, knot);
  while (at) {
    if (isBefore(at, knot)) {
      store<usize>(lower, at);
      lower = at + RIGHT;
      at = load<usize>(lower);
    } else {
      store<usize>(higher, at);
      higher = at;
      at = load<usize>(higher);
    }
  }
  store<usize>(lower, 0);
  store<usize>(higher, 0);
}

export function unlink(top: usize, knot: usize): void {
  let place = placeOf(top, knot);
  // Merge the node's two subtrees into its place, always taking the one with the higher priority.
  let lower = knotAt(knot).left;
  let higher = knotAt(knot).right;
  while (lower && higher) {
    if (knotAt(lower).priority > knotAt(higher).priority) {
      store<usize>(place, lower);
      place = lower + RIGHT;
      lower = load<usize>(place);
    } else {
      store<usize>(place, higher);
      place = higher;
      higher = load<usize>(place);
    }
  }
  store<usize>(place, lower | higher);
}

/**
 * Finds a node of the section by its key, or returns 0. It returns the node with this very key only if `takesEqual`.
 * Failing that, it returns the nearest above if `side` is 1, the nearest below if it is -1, and none if it is 0.
 */
export function seek(
  top: usize,
  section: usize,
  bytes: usize,
  length: u32,
  side: i32,
  takesEqual: bool,
): usize {
  let nearest: usize = 0;
  for (let at = load<usize>(top); at; ) {
    let order = compare(knotAt(at), section, bytes, length);
    if (!order) {
      if (takesEqual) return at;
      order = -side;
    }
    if (order * side > 0) nearest = at;
    at = order < 0 ? knotAt(at).right : knotAt(at).left;
  }
  return nearest && knotAt(nearest).section === section ? nearest : 0;
}
