// What sets, hashes and sorted sets share: records in a pack while they are few, and then in a table.

import { JournalEntry, passPointOfNoReturn, reserveEntries } from "../base/journal";
import { allocate, free } from "../base/memory";
import { Cell, replaceValue } from "../keyspace/cell";
import { isPack, Pack, packOf, splicedName } from "../structures/pack";
import { Table } from "../structures/table/table";

/**
 * Replaces the cell's pack with one that has a new record, and returns that record's name. See `Pack.spliced` for the
 * arguments.
 */
export function repack(
  cell: Cell,
  dropped: usize,
  place: usize,
  bytes: usize,
  length: u32,
  valueBytes: u32,
): usize {
  reserveEntries(1);
  replaceValue(
    cell,
    cell.encoding,
    packOf(cell.root).spliced(dropped, place, bytes, length, valueBytes).root,
  );
  return splicedName;
}

/**
 * Replaces the cell's pack with an empty table, at the start of a zeroed block of `bytes`. Returns a copy of the pack,
 * whose records the caller puts in the table.
 */
export function unpack(cell: Cell, bytes: u32): Pack {
  const pack = packOf(cell.root).stash();
  reserveEntries(1);
  const table = allocate(bytes);
  memory.fill(table, 0, bytes);
  changetype<Table>(table).reset();
  replaceValue(cell, cell.encoding, table);
  return pack;
}

/** Takes the record that a step added out of its table, and puts back the one that it replaced. */
export function restoreRecord(entry: JournalEntry): void {
  const table = changetype<Table>(entry.owner);
  const slot = table.slotOf(entry.added);
  if (entry.replaced) slot.name = entry.replaced;
  else table.remove(slot);
}

/**
 * Removes the record with this name, and returns whether there was one. A record starts `header` bytes before its name.
 */
export function removeRecord(root: usize, header: u32, bytes: usize, length: u32): bool {
  passPointOfNoReturn(root);
  if (isPack(root)) {
    const name = packOf(root).find(bytes, length);
    if (name) packOf(root).cut(name, 1);
    return name !== 0;
  }
  const slot = changetype<Table>(root).find(bytes, length);
  const name = slot.name;
  if (!name) return false;
  changetype<Table>(root).remove(slot);
  free(name - header);
  return true;
}
