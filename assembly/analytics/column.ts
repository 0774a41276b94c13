// A column of names, as the host lays it out: a code for each row of a batch, and the dictionary of those codes.
//
//   [header][code of row 0][code of row 1] ... [0][0][end of name 1][end of name 2] ... [the names' bytes, back to back]
//
// The kernels take a column and a list of u32 row numbers. No name in such a list is empty.

import { hashBytes } from "../base/hash";
import { Table } from "../structures/table/table";

/** How many rows have their cache misses overlapped. */
export const ROWS_A_ROUND: u32 = 64;

export const roundHashes = memory.data(ROWS_A_ROUND * 4, 4);

export function wordAt(list: usize, index: u32): u32 {
  return load<u32>(list + (index << 2));
}

export function setWord(list: usize, index: u32, value: u32): void {
  store<u32>(list + (index << 2), value);
}

/** Good after `Column.prefetch`, for the rows of that round. */
export function hashAt(index: u32): u32 {
  return wordAt(roundHashes, index % ROWS_A_ROUND);
}

@unmanaged
export class Column {
  rowCount: u32;
  nameCount: u32;
  ends: usize;
  text: usize;

  @inline code(row: u32): u32 {
    return wordAt(changetype<usize>(this) + offsetof<Column>(), row);
  }

  @inline bytesOf(code: u32): usize {
    return this.text + wordAt(this.ends, code);
  }

  @inline lengthOf(code: u32): u32 {
    return wordAt(this.ends, code + 1) - wordAt(this.ends, code);
  }

  @inline bytes(row: u32): usize {
    return this.bytesOf(this.code(row));
  }

  @inline length(row: u32): u32 {
    return this.lengthOf(this.code(row));
  }

  /** Hashes the names of the round of rows from `start` on, and fetches what looking them up will read. */
  prefetch(table: Table | null, rows: usize, start: u32, count: u32): void {
    const size = min(ROWS_A_ROUND, count - start);
    for (let index: u32 = 0; index < size; index++) {
      const row = wordAt(rows, start + index);
      setWord(roundHashes, index, hashBytes(this.bytes(row), this.length(row)));
    }
    if (table) table.prefetchAll(roundHashes, size);
  }
}
