// A column's different names, numbered once for a command. Counting any list of its rows then compares no bytes.
//
//   row        0     1     2     3
//   numbers    0     1     0     2        an index into `names`
//   names      [hat] [cap] [map]
//   counts     0     0     0              not 0 only while counting

import { borrow } from "../base/workspace";
import { Column, setWord, wordAt } from "./column";
import { adoptTotals, numberName, startTotals, Total, totalAt, totalCount, totalIn } from "./totals";

@unmanaged
export class Identities {
  numbers: usize;
  names: usize;
  counts: usize;
  counted: usize;

  /** Makes the totals those of these rows, and leaves one row for each name. Gives how many there are. */
  count(rows: usize, count: u32): u32 {
    const numbers = this.numbers;
    const counts = this.counts;
    let distinct: u32 = 0;
    for (let index: u32 = 0; index < count; index++) {
      // With no branch, since whether a name is new cannot be predicted.
      const row = wordAt(rows, index);
      const number = wordAt(numbers, row);
      const before = wordAt(counts, number);
      setWord(counts, number, before + 1);
      setWord(rows, distinct, row);
      distinct += u32(before === 0);
    }
    for (let index: u32 = 0; index < distinct; index++) {
      const number = wordAt(numbers, wordAt(rows, index));
      const name = totalIn(this.names, number);
      const total = totalIn(this.counted, index);
      total.sum = f64(wordAt(counts, number));
      total.hash = name.hash;
      total.bytes = name.bytes;
      total.length = name.length;
      setWord(counts, number, 0);
    }
    adoptTotals(this.counted, distinct);
    return distinct;
  }
}

export function rowsIdentify(column: Column): Identities {
  const identities = changetype<Identities>(borrow(offsetof<Identities>() + (column.rowCount << 2)));
  identities.numbers = changetype<usize>(identities) + offsetof<Identities>();
  // A dictionary may hold a name twice, or names that no row has. Each code in use is numbered once, and kept plus 1.
  const known = borrow(column.nameCount << 2);
  memory.fill(known, 0, column.nameCount << 2);
  startTotals();
  for (let row: u32 = 0; row < column.rowCount; row++) {
    const code = column.code(row);
    if (!wordAt(known, code))
      setWord(known, code, 1 + numberName(column.bytesOf(code), column.lengthOf(code)));
    setWord(identities.numbers, row, wordAt(known, code) - 1);
  }
  identities.names = changetype<usize>(totalAt(0));
  identities.counted = borrow(totalCount * offsetof<Total>());
  identities.counts = borrow(totalCount << 2);
  memory.fill(identities.counts, 0, totalCount << 2);
  return identities;
}
