// The columns that a question reads: the event's name, the item, and some dimensions, numbered in that order.
//
// A question has up to 16 tests, such as the steps of a funnel. Each name has a mask, with a bit for each test that it
// passes, and a row passes a test if its names in all columns do. So a row costs one lookup for each column:
//
//   code in the block ── runMasks ──▶ mask
//                     └─ runCodes ──▶ code in `names`, if the question groups by this column or lists its rows

import { allocateZeroed } from "../../base/memory";
import { Names, newNames } from "./names";
import { newVector, Vector } from "./vector";

@unmanaged
export class Column {
  // The host reads the first.
  names: Names;
  /** By code in `names`, for no name and for those that the tests mention. */
  masks: Vector;
  /** The mask of every other name. */
  otherMask: u32;
  isTested: bool;
  /** If not, `names` has only those that the tests mention. */
  keepsNames: bool;
  runMasks: Vector;
  runCodes: Vector;
  /** Where its codes are in the block at hand, and how many bytes each has. */
  codes: usize;
  width: u32;

  /** Leaves the run's dictionary with the code 0 alone. */
  restart(): void {
    this.runMasks.length = this.runCodes.length = 0;
    this.runMasks.push(this.masks.word(0));
    this.runCodes.push(0);
    this.codes = this.width = 0;
  }

  /** Takes the next name of the run's dictionary. */
  learn(start: usize, length: u32): void {
    const code = this.names.codeOf(start, length, this.keepsNames);
    const isMentioned = code !== 0 && code < this.masks.length >> 2;
    this.runMasks.push(isMentioned ? this.masks.word(code) : this.otherMask);
    this.runCodes.push(code);
  }

  /** Writes what `table` has for the codes of `count` rows from `first` on, or with `narrows`, ANDs it in. */
  @inline translate(table: Vector, first: u32, count: u32, into: usize, narrows: bool): void {
    const width = this.width;
    const bits = u32((u64(1) << (width << 3)) - 1);
    // Only a damaged block has a code that its dictionary lacks.
    const last = (table.length >> 2) - 1;
    const entries = table.data;
    let at = this.codes + first * width;
    for (let end = into + (count << 2); into < end; into += 4, at += width) {
      const entry = load<u32>(entries + (min(load<u32>(at) & bits, last) << 2));
      store<u32>(into, narrows ? load<u32>(into) & entry : entry);
    }
  }
}

let columns = changetype<Vector>(0);
let dimensions = changetype<Names>(0);

export function columnCount(): u32 {
  return columns ? columns.length >> 2 : 0;
}

export function columnAt(index: u32): Column {
  return changetype<Column>(columns.word(index));
}

/** The column of the dimension with this name, if the question reads it. */
export function dimensionNamed(start: usize, length: u32): Column | null {
  const code = dimensions.codeOf(start, length, false);
  return code ? columnAt(code + 1) : null;
}

/** Adds the next column. Only a dimension has a name. The masks are those of no name, and of unmentioned names. */
export function scanAddColumn(
  name: usize,
  length: u32,
  isTested: bool,
  keepsNames: bool,
  noneMask: u32,
  otherMask: u32,
): Column {
  if (!columns) {
    columns = newVector();
    dimensions = newNames();
  }
  if (length) dimensions.codeOf(name, length, true);
  const column = changetype<Column>(allocateZeroed(offsetof<Column>()));
  column.names = newNames();
  column.masks = newVector();
  column.masks.push(noneMask);
  column.otherMask = otherMask;
  column.isTested = isTested;
  column.keepsNames = keepsNames;
  column.runMasks = newVector();
  column.runCodes = newVector();
  column.restart();
  columns.push(u32(changetype<usize>(column)));
  return column;
}

/** Gives a name a mask of its own. Requires: the column has no such name yet. */
export function scanMention(column: Column, name: usize, length: u32, mask: u32): void {
  column.names.codeOf(name, length, true);
  column.masks.push(mask);
}
