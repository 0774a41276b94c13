// An ordered map: a search tree by key that is also a heap by random priority, which keeps it shallow whatever
// the order of the keys (Seidel and Aragon, "Randomized search trees", 1996).
//
//   [TreapNode][the key, as a name][the owner's bytes]      in one block
//
// Invariants:
// - Nodes sort by section, then by name.
// - No node has a higher priority than its parent.
// - Linking and unlinking need no memory, so each can undo the other.
//
// A `place`, like `top`, is the address of a pointer to a subtree. A node's own address is the place of its left child.

import { compareName, nameBytes, nameLength } from "../base/name";

@unmanaged
export class TreapNode {
  left: usize;
  right: usize;
  /** The first part of the key. It lets one tree hold many separate ordered maps. */
  section: usize;
  /** Another node, or 0. The treap does not use it: its meaning is up to the owner. */
  link: usize;
  priority: u32;

  @inline get name(): usize {
    return changetype<usize>(this) + offsetof<TreapNode>();
  }
}

const RIGHT = offsetof<TreapNode>("right");

export function treapNodeAt(address: usize): TreapNode {
  return changetype<TreapNode>(address);
}

function compare(node: TreapNode, section: usize, bytes: usize, length: u32): i32 {
  if (node.section !== section) return node.section < section ? -1 : 1;
  return compareName(node.name, bytes, length);
}

export function isBefore(first: usize, second: usize): bool {
  const node = treapNodeAt(second);
  return compare(treapNodeAt(first), node.section, nameBytes(node.name), nameLength(node.name)) < 0;
}

/** Returns the place that points to the node, or if it is not in the tree, the place where its priority puts it. */
function placeOf(place: usize, node: usize): usize {
  for (let at = load<usize>(place); at && at !== node; at = load<usize>(place)) {
    if (treapNodeAt(at).priority < treapNodeAt(node).priority) break;
    place = isBefore(at, node) ? at + RIGHT : at;
  }
  return place;
}

/** Inserts a node. Requires: no node in the tree has its key. */
export function link(top: usize, node: usize): void {
  const place = placeOf(top, node);
  // The node replaces the subtree at its place. Split that subtree by key: lower nodes go to its left, and higher to
  // its right.
  let lower = node;
  let higher = node + RIGHT;
  let at = load<usize>(place);
  store<usize>(place, node);
  while (at) {
    if (isBefore(at, node)) {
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

export function unlink(top: usize, node: usize): void {
  let place = placeOf(top, node);
  // Merge the node's two subtrees into its place, always taking the one with the higher priority.
  let lower = treapNodeAt(node).left;
  let higher = treapNodeAt(node).right;
  while (lower && higher) {
    if (treapNodeAt(lower).priority > treapNodeAt(higher).priority) {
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
    let order = compare(treapNodeAt(at), section, bytes, length);
    if (!order) {
      if (takesEqual) return at;
      order = -side;
    }
    if (order * side > 0) nearest = at;
    at = order < 0 ? treapNodeAt(at).right : treapNodeAt(at).left;
  }
  return nearest && treapNodeAt(nearest).section === section ? nearest : 0;
}
