// Closes the heap's holes by sliding every used block down, so that freed memory serves blocks of any size.
//
//   before   | A |  hole  | B | C | hole | D |
//   after    | A | B | C | D |
//
// An address moves down by the size of all the holes below it. `planSlide` makes that quick to work out:
// it chains the holes in order of address, writes the running total into each, and notes for each stretch of
// the heap the last hole that starts before it. Then the owners pass every pointer that they hold through
// `forward`, while all blocks are still in place, and `slide` moves them.

import { Block, blockAt, forgetHoles, growTo, heapStart, top } from "./memory";

const STRETCH_BITS: usize = 9;

/** The view of a free block that holds between `planSlide` and `slide`. */
@unmanaged
class Hole {
  word: usize;
  /** The address of the next hole up, or `top` after the last. */
  above: usize;
  /** The bytes in this hole and all those below it. */
  total: usize;
}

/** An empty hole that heads the chain, so that the first real one needs no special case. */
const origin = changetype<Hole>(memory.data(offsetof<Hole>(), 4));

/**
 * Returns where the index keeps the entry for an address's stretch. The index lies in the unused memory above the heap.
 */
function indexEntry(address: usize): usize {
  return top + (((address - heapStart) >> STRETCH_BITS) << 2);
}

/** Chains the holes and builds the index. Returns false, with nothing changed, if there is no memory for the index. */
export function planSlide(): bool {
  if (!growTo(u64(top) + u64(indexEntry(top) - top) + 4)) return false;
  let last = origin;
  let unwritten = indexEntry(heapStart);
  for (let address = heapStart; address < top; address += blockAt(address).size) {
    if (!blockAt(address).isFree) continue;
    // Every stretch up to this hole's starts after the previous hole, so its search begins there.
    for (; unwritten <= indexEntry(address); unwritten += 4) store<Hole>(unwritten, last);
    changetype<Hole>(address).total = last.total + blockAt(address).size;
    last.above = address;
    last = changetype<Hole>(address);
  }
  // End the chain, and index the stretches above the last hole.
  last.above = top;
  for (; unwritten <= indexEntry(top); unwritten += 4) store<Hole>(unwritten, last);
  return true;
}

/**
 * Returns where the byte at `address` will be after the slide. The address may be inside a block, outside the heap, or
 * 0.
 */
export function forward(address: usize): usize {
  if (address < heapStart) return address;
  let hole = load<Hole>(indexEntry(address));
  while (hole.above < address) hole = changetype<Hole>(hole.above);
  return address - hole.total;
}

/** Updates the pointer that is stored at `place` to where its target will be after the slide. */
export function forwardAt(place: usize): void {
  store<usize>(place, forward(load<usize>(place)));
}

/** Moves each run of used blocks down over the holes below it. */
export function slide(): void {
  let target = origin.above;
  for (let hole = origin.above; hole < top; ) {
    const next = changetype<Hole>(hole).above;
    const first: Block = blockAt(hole + blockAt(hole).size);
    const length = next - first.address;
    // The run's first block no longer follows a free one, so clear its flags.
    first.word = first.size;
    memory.copy(target, first.address, length);
    target += length;
    hole = next;
  }
  forgetHoles(target);
}
