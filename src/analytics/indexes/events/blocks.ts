// Kept events. A day's are in one log for each shard: a header (see store/log-header.ts), and then blocks.
//
//   a block    [size][rows << 2 | flags][count][name] ...  [users][times][values]  [events][items][dimension] ...
//   a name     [column: u8][length][UTF-8]
//
// Sizes, counts and lengths are LEB128 varints, and `size` is that of the rest of the block. Users and times are u32s, as
// in a sequence. Values are f64s with NaN for none, and are there only under the flag HAS_VALUES. All are little-endian.
//
// The last columns hold codes. Each name gets the next code of its column, from 1 on, and 0 stands for none. A code takes
// 0, 1, 2 or 4 bytes, whichever is enough for the column's names so far. Column 1 is the event's name, and 2 the item. A
// name in column 0 is that of a dimension, which gets the next column.
//
// A block under the flag CONTINUES_RUN goes on with the columns and names of the block before it. That keeps one event at
// a time as small as a batch, but only a writer that knows that it wrote the last block may use it. Any other block starts
// a new run, so writers need not know of each other. A block's rows are in the order in which they were recorded.

import { writeAscii } from "../../../ascii.js";
import { isAscii, toBytes } from "../../../bytes.js";
import {
  CONTINUES_RUN,
  DECLARATIONS,
  FIRST_DIMENSION,
  FLAG_BITS,
  HAS_VALUES,
} from "../../../wasm/event-layout.js";
import type { Rows } from "../../../wasm/values/column.js";
import type { EventColumns, LabelColumn } from "../../ingest/event-columns.js";
import { grown, NameColumn } from "../../ingest/name-column.js";
import { originOf } from "../records.js";

/** A log that is this long goes on in the next part, well before a string's limit of 512 MB. */
export const PART_BYTES = 2 ** 26;
const MOST_BLOCK_ROWS = 2 ** 15;
const LONGEST_VARINT = 5;
/** About how many bytes a map takes for an entry. */
const ENTRY_WEIGHT = 48;
const ITEM = 1;

/** The dictionaries of a run of blocks. They go by column, from the event's name on. */
export class Run {
  readonly sizes: number[];
  /** Each name's code. A run that no later batch will continue needs none. */
  readonly codes: Map<string, number>[] | undefined;
  /** About how much memory `codes` take. */
  weight = 0;
  isStarted = false;

  constructor(
    readonly dimensions: readonly string[],
    mayContinue = false,
  ) {
    this.sizes = Array(FIRST_DIMENSION - 1 + dimensions.length).fill(0);
    this.codes = mayContinue ? this.sizes.map(() => new Map()) : undefined;
  }
}

export const widthFor = (names: number): number =>
  names === 0 ? 0 : names < 0x100 ? 1 : names < 0x10000 ? 2 : 4;
export const varintBytes = (value: number): number => 1 + Math.floor((31 - Math.clz32(value | 1)) / 7);

export interface BlockRows {
  batch: EventColumns;
  rows: Rows;
  day: number;
  /** By row, each user's number. Rows with no user may have anything. */
  numbers: ArrayLike<number>;
  /** By row, codes that are equal just where the items are. */
  itemCodes: Uint32Array;
}

/** Bytes that are written one after another, into memory that is used again. */
export class Output {
  bytes = new Uint8Array(256);
  view = new DataView(this.bytes.buffer);
  length = 0;

  /** There is always room for a word more. */
  reserve(bytes: number): void {
    const wanted = this.length + bytes + Uint32Array.BYTES_PER_ELEMENT;
    if (wanted <= this.bytes.length) return;
    this.bytes = grown(this.bytes, 2 * wanted);
    this.view = new DataView(this.bytes.buffer);
  }

  putVarint(value: number): void {
    let left = value;
    for (; left >= 0x80; left >>>= 7) this.bytes[this.length++] = (left & 0x7f) | 0x80;
    this.bytes[this.length++] = left;
  }

  putBytes(source: Uint8Array, start: number, end: number): void {
    const { bytes, length } = this;
    for (let at = start; at < end; at++) bytes[length + at - start] = source[at];
    this.length += end - start;
  }
}

/** One column of the rows at hand. */
class Translation {
  /** By a code of the batch, its code in the run plus 1. It is all zeros between calls. */
  known = new Uint32Array(16);
  /** Where `known` is not 0. */
  readonly met: number[] = [];
  /** The block's rows' codes in the run. */
  codes = new Uint32Array(1);
}

export class BlockWriter {
  readonly #blocks = new Output();
  /** The names that are new with the block at hand. */
  readonly #names = new Output();
  #nameCount = 0;
  readonly #columns: Translation[] = [];

  /** The result is good until the next call. Requires: the run has the batch's dimensions. */
  encode(run: Run, given: BlockRows): Uint8Array {
    const { rows } = given;
    this.#blocks.length = 0;
    while (this.#columns.length < run.sizes.length) this.#columns.push(new Translation());
    try {
      for (let first = 0; first < rows.length; first += MOST_BLOCK_ROWS)
        this.#addBlock(
          run,
          given,
          rows.length > MOST_BLOCK_ROWS ? rows.subarray(first, first + MOST_BLOCK_ROWS) : rows,
        );
    } finally {
      for (const { known, met } of this.#columns) while (met.length > 0) known[met.pop() as number] = 0;
    }
    return this.#blocks.bytes.subarray(0, this.#blocks.length);
  }

  #addBlock(run: Run, given: BlockRows, rows: Rows): void {
    const { batch, itemCodes } = given;
    const blocks = this.#blocks;
    const names = this.#names;
    names.length = this.#nameCount = 0;
    if (!run.isStarted) for (const name of run.dimensions) this.#putText(DECLARATIONS, name);
    this.#translate(run, 0, batch.events.codes, batch.events, rows);
    this.#translate(run, ITEM, itemCodes, batch.items, rows);
    for (let at = 0; at < batch.dimensions.length; at++)
      this.#translate(run, ITEM + 1 + at, batch.dimensions[at].codes, batch.dimensions[at], rows);

    const values = batch.values && hasAny(batch.values, rows) ? batch.values : undefined;
    const head = (rows.length << FLAG_BITS) | (run.isStarted ? CONTINUES_RUN : 0) | (values ? HAS_VALUES : 0);
    let size =
      varintBytes(head) + varintBytes(this.#nameCount) + names.length + rows.length * (values ? 16 : 8);
    for (const count of run.sizes) size += rows.length * widthFor(count);
    blocks.reserve(LONGEST_VARINT + size);
    blocks.putVarint(size);
    blocks.putVarint(head);
    blocks.putVarint(this.#nameCount);
    blocks.putBytes(names.bytes, 0, names.length);
    putNumbers(blocks, given, rows, values);
    for (let at = 0; at < run.sizes.length; at++)
      putCodes(blocks, this.#columns[at].codes, rows.length, widthFor(run.sizes[at]));
    run.isStarted = true;
  }

  /** Finds the rows' codes in one of the run's dictionaries, which learns the names that are new to it. */
  #translate(run: Run, at: number, given: Uint32Array, column: NameColumn | LabelColumn, rows: Rows): void {
    const own = this.#columns[at];
    const codes = grown(own.codes, rows.length);
    let { known } = own;
    own.codes = codes;
    for (let index = 0; index < rows.length; index++) {
      const code = given[rows[index]];
      if (code >= known.length) known = own.known = grown(known, 2 * code);
      if (known[code] === 0) {
        own.met.push(code);
        known[code] = 1 + this.#codeOf(run, at, column, rows[index]);
      }
      codes[index] = known[code] - 1;
    }
  }

  #codeOf(run: Run, at: number, column: NameColumn | LabelColumn, row: number): number {
    const given = column.codes[row];
    if (given === 0) return 0;
    if (run.codes) {
      const name = column.textAt(row);
      const code = run.codes[at].get(name);
      if (code !== undefined) return code;
      run.codes[at].set(name, run.sizes[at] + 1);
      run.weight += ENTRY_WEIGHT + name.length;
    }
    if (column instanceof NameColumn)
      this.#putName(at + 1, column.names.bytes, column.names.ends[given], column.names.ends[given + 1]);
    else this.#putText(at + 1, column.textAt(row));
    return ++run.sizes[at];
  }

  #putName(column: number, bytes: Uint8Array, start: number, end: number): void {
    this.#startName(column, end - start);
    this.#names.putBytes(bytes, start, end);
  }

  #putText(column: number, text: string): void {
    if (!isAscii(text)) {
      const bytes = toBytes(text);
      this.#putName(column, bytes, 0, bytes.length);
      return;
    }
    const names = this.#names;
    this.#startName(column, text.length);
    writeAscii(names.view, names.length, text);
    names.length += text.length;
  }

  #startName(column: number, length: number): void {
    const names = this.#names;
    names.reserve(1 + LONGEST_VARINT + length);
    names.bytes[names.length++] = column;
    names.putVarint(length);
    this.#nameCount++;
  }
}

function putNumbers(
  blocks: Output,
  { batch, numbers, day }: BlockRows,
  rows: Rows,
  values: Float64Array | undefined,
): void {
  const { view, length: start } = blocks;
  const { times } = batch;
  const users = batch.users.codes;
  const count = rows.length;
  const origin = originOf(day);
  for (let index = 0; index < count; index++) {
    const row = rows[index];
    view.setUint32(start + 4 * index, users[row] === 0 ? 0 : numbers[row] + 1, true);
    view.setUint32(start + 4 * (count + index), times[row] - origin, true);
    if (values) view.setFloat64(start + 8 * (count + index), values[row], true);
  }
  blocks.length += count * (values ? 16 : 8);
}

/** Each code is written as a whole word, and the next overwrites the bytes that it does not need. */
function putCodes(blocks: Output, codes: Uint32Array, count: number, width: number): void {
  const { view, length: start } = blocks;
  if (width > 0)
    for (let index = 0; index < count; index++) view.setUint32(start + width * index, codes[index], true);
  blocks.length += count * width;
}

function hasAny(values: Float64Array, rows: Rows): boolean {
  for (let at = 0; at < rows.length; at++) if (!Number.isNaN(values[rows[at]])) return true;
  return false;
}
