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

import { toBytes } from "../../../bytes.js";
import {
  CONTINUES_RUN,
  DECLARATIONS,
  FIRST_DIMENSION,
  FLAG_BITS,
  HAS_VALUES,
} from "../../../wasm/event-layout.js";
import type { Rows } from "../../../wasm/values/column.js";
import type { EventColumns } from "../../ingest/event-columns.js";
import { grown } from "../../ingest/name-column.js";
import { originOf } from "../records.js";

/** A log that is this long goes on in the next part, well before a string's limit of 512 MB. */
export const PART_BYTES = 2 ** 26;
const MOST_BLOCK_ROWS = 2 ** 15;
const LONGEST_VARINT = 5;

/** The dictionaries of a run of blocks. */
export class Run {
  /** By column, from the event's name on. */
  readonly codes: Map<string, number>[];
  /** About how much memory its names take. */
  weight = 0;
  isStarted = false;

  constructor(readonly dimensions: readonly string[]) {
    this.codes = Array.from({ length: FIRST_DIMENSION - 1 + dimensions.length }, () => new Map());
  }
}

const ENTRY_WEIGHT = 48;

const widthFor = (names: number): number => (names === 0 ? 0 : names < 0x100 ? 1 : names < 0x10000 ? 2 : 4);
const varintBytes = (value: number): number => 1 + Math.floor((31 - Math.clz32(value | 1)) / 7);

export interface BlockRows {
  batch: EventColumns;
  rows: Rows;
  day: number;
  /** By row, each user's number. Rows with no user may have anything. */
  numbers: ArrayLike<number>;
  /** By row, codes that are equal wherever the items are. The fewer there are, the fewer names are read. */
  itemCodes: Uint32Array;
}

/** Writes blocks into a buffer that it uses again. */
export class BlockWriter {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;
  /** For each column in turn, its rows' codes in the run. */
  #codes = new Uint32Array(16);
  /** By a code of the batch, its code in the run. It is all zeros between columns. */
  #known = new Uint32Array(16);
  #names: [column: number, name: Uint8Array][] = [];

  /** The result is good until the next call. Requires: the run has the batch's dimensions. */
  encode(run: Run, given: BlockRows): Uint8Array {
    const { rows } = given;
    this.#length = 0;
    for (let first = 0; first < rows.length; first += MOST_BLOCK_ROWS)
      this.#addBlock(
        run,
        given,
        rows.length > MOST_BLOCK_ROWS ? rows.subarray(first, first + MOST_BLOCK_ROWS) : rows,
      );
    return this.#bytes.subarray(0, this.#length);
  }

  #addBlock(run: Run, given: BlockRows, rows: Rows): void {
    const { batch, itemCodes } = given;
    const count = rows.length;
    this.#names = run.isStarted ? [] : run.dimensions.map((name) => [DECLARATIONS, toBytes(name)]);
    this.#codes = grown(this.#codes, count * run.codes.length);
    this.#translate(run, 0, batch.events.codes, batch.events, rows);
    this.#translate(run, 1, itemCodes, batch.items, rows);
    for (let at = 0; at < batch.dimensions.length; at++)
      this.#translate(run, 2 + at, batch.dimensions[at].codes, batch.dimensions[at], rows);

    const values = batch.values && hasAny(batch.values, rows) ? batch.values : undefined;
    const head = (count << FLAG_BITS) | (run.isStarted ? CONTINUES_RUN : 0) | (values ? HAS_VALUES : 0);
    let size = varintBytes(head) + varintBytes(this.#names.length) + count * (values ? 16 : 8);
    for (const [, { length }] of this.#names) size += 1 + varintBytes(length) + length;
    for (const codes of run.codes) size += count * widthFor(codes.size);
    this.#reserve(LONGEST_VARINT + size);
    this.#putVarint(size);
    this.#putVarint(head);
    this.#putVarint(this.#names.length);
    for (const [column, name] of this.#names) {
      this.#bytes[this.#length++] = column;
      this.#putVarint(name.length);
      this.#bytes.set(name, this.#length);
      this.#length += name.length;
    }
    this.#putNumbers(given, rows, values);
    for (let at = 0; at < run.codes.length; at++)
      this.#putCodes(at * count, count, widthFor(run.codes[at].size));
    run.isStarted = true;
  }

  /** Finds the rows' codes in one of the run's dictionaries, and notes the names that are new to it. */
  #translate(
    run: Run,
    at: number,
    given: Uint32Array,
    column: { textAt(row: number): string },
    rows: Rows,
  ): void {
    const [codes, first] = [this.#codes, at * rows.length];
    let known = this.#known;
    for (let index = 0; index < rows.length; index++) {
      const own = given[rows[index]];
      if (own >= known.length) known = this.#known = grown(known, 2 * own);
      // Each is kept plus 1, since 0 is a code too.
      if (known[own] === 0) known[own] = 1 + this.#codeOf(run, at, column.textAt(rows[index]));
      codes[first + index] = known[own] - 1;
    }
    for (let index = 0; index < rows.length; index++) known[given[rows[index]]] = 0;
  }

  #codeOf(run: Run, at: number, name: string): number {
    const codes = run.codes[at];
    const code = name === "" ? 0 : codes.get(name);
    if (code !== undefined) return code;
    this.#names.push([at + 1, toBytes(name)]);
    run.weight += ENTRY_WEIGHT + name.length;
    return codes.set(name, codes.size + 1).size;
  }

  #putNumbers({ batch, numbers, day }: BlockRows, rows: Rows, values: Float64Array | undefined): void {
    const [view, count, origin] = [this.#view, rows.length, originOf(day)];
    const [users, { times }, start] = [batch.users.codes, batch, this.#length];
    for (let index = 0; index < count; index++) {
      const row = rows[index];
      view.setUint32(start + 4 * index, users[row] === 0 ? 0 : numbers[row] + 1, true);
      view.setUint32(start + 4 * (count + index), times[row] - origin, true);
      if (values) view.setFloat64(start + 8 * (count + index), values[row], true);
    }
    this.#length += count * (values ? 16 : 8);
  }

  #putCodes(first: number, count: number, width: number): void {
    const [view, codes, start] = [this.#view, this.#codes, this.#length];
    // Each code is written whole, and the next overwrites the bytes that it does not need.
    if (width > 0)
      for (let index = 0; index < count; index++)
        view.setUint32(start + width * index, codes[first + index], true);
    this.#length += count * width;
  }

  #putVarint(value: number): void {
    let left = value;
    for (; left >= 0x80; left >>>= 7) this.#bytes[this.#length++] = (left & 0x7f) | 0x80;
    this.#bytes[this.#length++] = left;
  }

  #reserve(bytes: number): void {
    const wanted = this.#length + bytes + Uint32Array.BYTES_PER_ELEMENT;
    if (wanted <= this.#bytes.length) return;
    this.#bytes = grown(this.#bytes, 2 * wanted);
    this.#view = new DataView(this.#bytes.buffer);
  }
}

function hasAny(values: Float64Array, rows: Rows): boolean {
  for (let at = 0; at < rows.length; at++) if (!Number.isNaN(values[rows[at]])) return true;
  return false;
}
