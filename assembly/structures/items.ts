// A command's items, as the host stages them: their bytes back to back, and a record for each.

@unmanaged
export class Item {
  length: u32;
  /** The host may put an increment here, and the core puts the item's result. */
  number: u32;
}

export function itemAt(items: usize, index: u32): Item {
  return changetype<Item>(items + (index << 3));
}
