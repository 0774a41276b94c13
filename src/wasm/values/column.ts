// A batch's columns in linear memory, and the kernels that write many of its rows into one key.

import { kernelsOf } from "../analytics-kernels.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import type { Bitmap } from "./bitset.js";
import type { HashValue } from "./hash.js";
import type { SetValue } from "./set.js";
import type { Sketch } from "./sketch.js";
import type { SortedSetValue } from "./sorted-set.js";

/** Row numbers. */
export type Rows = Uint32Array;

/** A dictionary: names back to back. That of code n runs from `ends[n]` to `ends[n + 1]`, and that of code 0 is empty. */
export interface Names {
  readonly count: number;
  readonly ends: Uint32Array;
  readonly bytes: Uint8Array;
  /**
   * The users' bit offsets by code, as far as they have been looked up, so that no later batch looks them up again. Only
   * a dictionary whose store has no other writer or editor may have this. Each is stored plus 1, and 0 is unknown.
   */
  offsets?: Uint32Array;
}

/** A name for each row. */
export interface CodedNames {
  readonly size: number;
  readonly codes: Uint32Array;
  readonly names: Names;
}

/** Bytes in linear memory, good until anything else is staged. */
export interface Staged {
  address: Address;
  length: number;
}

/** Up to this many elements, a loop beats making a view to copy from. */
const SHORT_COPY = 64;
const HEADER_WORDS = 4;

function copyInto(target: Uint8Array | Uint32Array, at: number, source: typeof target, count: number): void {
  if (count > SHORT_COPY) target.set(source.subarray(0, count), at);
  else for (let index = 0; index < count; index++) target[at + index] = source[index];
}

/**
 * A column of names, lent to the core for one command. Its methods take rows whose names are not empty, and give
 * how many of them changed something. `changed` then lists those.
 */
export class Column {
  private address: Address = 0;
  private list: Address = 0;
  /** Each row's bit offset. */
  private offsets: Address = 0;
  /** The same by code, in the form of `Names.offsets`. */
  private knownOffsets: Address = 0;
  private identities: Address = 0;

  constructor(
    private readonly core: Core,
    private readonly column: CodedNames,
  ) {}

  /** Call this first in each command. assembly/analytics/column.ts draws what it writes. */
  lend(): void {
    const { core } = this;
    const { size, codes, names } = this.column;
    const { count, ends, bytes } = names;
    this.offsets = this.identities = 0;
    this.address = core.borrow(4 * (HEADER_WORDS + size + count + 1) + ends[count]);
    const { words } = core;
    const header = this.address / 4;
    const endsAt = header + HEADER_WORDS + size;
    const bytesAt = 4 * (endsAt + count + 1);
    words[header] = size;
    words[header + 1] = count;
    words[header + 2] = 4 * endsAt;
    words[header + 3] = bytesAt;
    copyInto(words, header + HEADER_WORDS, codes, size);
    copyInto(words, endsAt, ends, count + 1);
    copyInto(core.bytes, bytesAt, bytes, ends[count]);
  }

  /** Saves the offsets that were learnt, if the dictionary keeps them. Call this when the command can no longer fail. */
  keepOffsets(): void {
    const { names } = this.column;
    const first = this.knownOffsets / 4;
    if (names.offsets && this.offsets) names.offsets = this.core.words.slice(first, first + names.count);
  }

  /** The rows that the last call changed something with, or after `setBits` their offsets. */
  changed(count: number): Uint32Array {
    return this.core.words.slice(this.list / 4, this.list / 4 + count);
  }

  /** Learns the rows' offsets, giving new names those from `next` on. It gives -1 if one is not a u32. */
  number(dictionary: HashValue, rows: Rows, next: number): number {
    if (this.offsets === 0) this.lendOffsets();
    return kernelsOf(this.core).rowsNumber(
      dictionary.cell,
      this.address,
      this.stage(rows),
      rows.length,
      next,
      this.offsets,
      this.knownOffsets,
    );
  }

  /** Requires: the rows have been numbered. */
  setBits(bitmap: Bitmap, rows: Rows): number {
    return kernelsOf(this.core).rowsSetBits(bitmap.root, this.offsets, this.stage(rows), rows.length);
  }

  /** Requires: the rows have been numbered, as for the next two. */
  highestOffset(rows: Rows): number {
    const { words } = this.core;
    const offsets = this.offsets / 4;
    let highest = 0;
    for (let at = 0; at < rows.length; at++) highest = Math.max(highest, words[offsets + rows[at]]);
    return highest;
  }

  /** Each row's offset, if it has been numbered. It is good until the next call into the core. */
  get numbers(): Uint32Array {
    return this.core.words.subarray(this.offsets / 4);
  }

  /** For each row a code that only rows with the same name have. It is good until the core's memory grows. */
  distinctCodes(): Uint32Array {
    const identities = this.identify() >>> 0;
    const first = this.core.words[identities / 4] / 4;
    return this.core.words.subarray(first, first + this.column.size);
  }

  /** Each row's offset plus 1. */
  stageRoll(rows: Rows): Staged {
    const address = this.core.room(4 * rows.length);
    const { words } = this.core;
    const [offsets, roll] = [this.offsets / 4, address / 4];
    for (let at = 0; at < rows.length; at++) words[roll + at] = words[offsets + rows[at]] + 1;
    return { address, length: 4 * rows.length };
  }

  /** Each row's offset plus 1, and its time since `origin`. */
  stageSequence(rows: Rows, times: Float64Array, origin: number): Staged {
    const address = this.core.room(8 * rows.length);
    const { words } = this.core;
    const [offsets, sequence] = [this.offsets / 4, address / 4];
    for (let at = 0; at < rows.length; at++) {
      words[sequence + 2 * at] = words[offsets + rows[at]] + 1;
      words[sequence + 2 * at + 1] = times[rows[at]] - origin;
    }
    return { address, length: 8 * rows.length };
  }

  /** Changes nothing, and leaves the rows whose names are fields of the hash. */
  find(hash: HashValue, rows: Rows): number {
    return kernelsOf(this.core).rowsFind(hash.root, this.address, this.stage(rows), rows.length);
  }

  addMembers(set: SetValue, rows: Rows): number {
    return kernelsOf(this.core).rowsAddMembers(set.cell, this.address, this.stage(rows), rows.length);
  }

  /** Takes the steps that may fail, and gives the one that passes the point of no return. */
  prepareToAdd(sketch: Sketch, rows: Rows): () => number {
    const { core } = this;
    core.wasm.sketchReserve(sketch.root, rows.length);
    core.room(4 * rows.length);
    return () => kernelsOf(core).rowsAddToSketch(sketch.root, this.address, this.stage(rows), rows.length);
  }

  /** Adds to each name's score the number of its rows, and leaves one row for each name. */
  count(set: SortedSetValue, rows: Rows): number {
    return kernelsOf(this.core).rowsCount(set.cell, this.identify(), this.stage(rows), rows.length);
  }

  /** The same for a hash's fields. It gives -1 if one holds no count. */
  tally(hash: HashValue, rows: Rows): number {
    return kernelsOf(this.core).rowsTally(hash.cell, this.identify(), this.stage(rows), rows.length);
  }

  /** The new total of the row that `count` or `tally` left at `index`. */
  counted(index: number): number {
    return kernelsOf(this.core).rowsCounted(index);
  }

  /** Raises each name's score to its row's. */
  raise(set: SortedSetValue, rows: Rows, scores: Float64Array): number {
    const { core } = this;
    const address = core.room(8 * this.column.size, core.secondStage);
    for (let at = 0; at < rows.length; at++)
      core.view.setFloat64(address + 8 * rows[at], scores[rows[at]], true);
    return kernelsOf(core).rowsRaise(set.cell, this.address, this.stage(rows), rows.length, address);
  }

  private lendOffsets(): void {
    const { size, names } = this.column;
    this.offsets = this.core.borrow(4 * (size + names.count));
    this.knownOffsets = this.offsets + 4 * size;
    const first = this.knownOffsets / 4;
    this.core.words.fill(0, first, first + names.count);
    if (names.offsets) this.core.words.set(names.offsets, first);
  }

  private identify(): Address {
    this.identities ||= kernelsOf(this.core).rowsIdentify(this.address);
    return this.identities;
  }

  private stage(rows: Rows): Address {
    this.list = this.core.room(4 * rows.length);
    copyInto(this.core.words, this.list / 4, rows, rows.length);
    return this.list;
  }
}
