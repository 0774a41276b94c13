// A skiplist node holds a sorted block of entries. Its links lie before its header, so that a search
// finds the low links and the first entry in one cache line.
//
//   [link height-1] ... [link 0][count, capacity, height][entry 0][entry 1] ...
//                               ^ the node's address

export const WIDEST_NODE: u32 = 64;
export const TALLEST_NODE: u32 = 12;

@unmanaged
export class Link {
  next: Node | null;
  /** Entries from the start of this node to the start of the next on this level, or to the end. */
  span: u32;
}

@unmanaged
export class Entry {
  score: f64;
  /** A name that the sorted set's table owns. */
  member: usize;
}

const LINK_BYTES: u32 = offsetof<Link>();
const ENTRY_BYTES: u32 = offsetof<Entry>();

@unmanaged
export class Node {
  count: u16;
  capacity: u8;
  height: u8;

  @inline link(level: u32): Link {
    return changetype<Link>(changetype<usize>(this) - (level + 1) * LINK_BYTES);
  }

  @inline entry(index: u32): Entry {
    return changetype<Entry>(changetype<usize>(this) + offsetof<Node>() + index * ENTRY_BYTES);
  }

  @inline get block(): usize {
    return changetype<usize>(this) - u32(this.height) * LINK_BYTES;
  }

  /** Opens a gap at `index` (a positive `by`), or closes the one before it (a negative one). */
  @inline shift(index: u32, by: i32): void {
    const from = changetype<usize>(this.entry(index));
    memory.copy(from + by * ENTRY_BYTES, from, (u32(this.count) - index) * ENTRY_BYTES);
    this.count += u16(by);
  }

  append(source: Node, from: u32, count: u32): void {
    const end = changetype<usize>(this.entry(this.count));
    memory.copy(end, changetype<usize>(source.entry(from)), count * ENTRY_BYTES);
    this.count += u16(count);
  }
}

export function nodeBytes(capacity: u32, height: u32): u32 {
  return height * LINK_BYTES + offsetof<Node>() + capacity * ENTRY_BYTES;
}

export function nodeIn(block: usize, capacity: u32, height: u32): Node {
  memory.fill(block, 0, height * LINK_BYTES);
  const node = changetype<Node>(block + height * LINK_BYTES);
  node.count = 0;
  node.capacity = u8(capacity);
  node.height = u8(height);
  return node;
}
