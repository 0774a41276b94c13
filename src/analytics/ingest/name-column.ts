// The users or the items of some rows. Their dictionary is UTF-8, since that is what the core takes.

import { writeAscii } from "../../ascii.js";
import { encoder, MAX_UTF8_BYTES_A_UNIT, toText } from "../../bytes.js";
import { SHORT_TEXT } from "../../wasm/layout.js";
import type { CodedNames, Names, Rows } from "../../wasm/values/column.js";
import { groupBy } from "../lists.js";
import { shardOf } from "../schema/keys.js";

const MOST_PENDING = 256;
const LONGEST_PENDING = 2 ** 16;

/** The list itself if it has this length or more, and else a longer copy. */
export function grown<List extends Uint8Array | Uint16Array | Uint32Array | Float64Array>(
  list: List,
  length: number,
): List {
  if (length <= list.length) return list;
  const larger = new (list.constructor as new (length: number) => List)(length);
  larger.set(list);
  return larger;
}

export interface ShardRows {
  readonly shard: number;
  rows: Rows;
}

export const NO_ROWS: Rows = new Uint32Array(0);
const NO_SHARDS: readonly ShardRows[] = [];

/**
 * A dictionary that is only appended to, so a name that comes twice has two codes. The store looks each code up anyway,
 * and a lookup here as well would cost more than it saves.
 */
export class NameList implements Names {
  count = 1;
  ends = new Uint32Array(3);
  bytes = new Uint8Array(SHORT_TEXT);
  #view = new DataView(this.bytes.buffer);
  /** The last names, not yet in `bytes`. Their `ends` count characters. */
  #pending = "";
  #pendingCount = 0;

  get byteLength(): number {
    return this.ends[this.count];
  }

  /** Gives the name's code. Names are joined and encoded together, which costs a third of reading their characters. */
  push(name: string): number {
    if (name === "") return 0;
    this.reserve(1);
    this.ends[this.count + 1] = this.ends[this.count] + name.length;
    this.pushJoined(name, 1);
    return this.count - 1;
  }

  /** `push` for a name of another dictionary. Requires: no name is pending. */
  pushFrom({ bytes, ends }: Names, code: number): number {
    if (code === 0) return 0;
    this.reserve(1);
    const [start, offset] = [this.ends[this.count], ends[code]];
    const length = ends[code + 1] - offset;
    this.#reserveBytes(start + length);
    for (let at = 0; at < length; at++) this.bytes[start + at] = bytes[offset + at];
    this.ends[this.count + 1] = start + length;
    return this.count++;
  }

  /** Gives `ends` room for this many more names. */
  reserve(count: number): void {
    if (this.count + count >= this.ends.length) this.ends = grown(this.ends, 4 * this.ends.length + count);
  }

  /** `push` for names that the caller has joined, and whose `ends` it has written by their lengths. */
  pushJoined(text: string, count: number): void {
    this.#pending += text;
    this.#pendingCount += count;
    this.count += count;
    if (this.#pendingCount >= MOST_PENDING || this.#pending.length > LONGEST_PENDING) this.settle();
  }

  /** Call this after pushing names, and before reading `bytes` or `ends`. */
  settle(): void {
    const { ends, count } = this;
    const text = this.#pending;
    const first = count - this.#pendingCount;
    const start = ends[first];
    this.#pending = "";
    this.#pendingCount = 0;
    if (text === "") return;
    this.#reserveBytes(start + text.length);
    if (text.length <= SHORT_TEXT && writeAscii(this.#view, start, text)) return;
    // Only ASCII fits whole in as many bytes as it has characters.
    if (encoder.encodeInto(text, this.bytes.subarray(start, start + text.length)).read === text.length)
      return;
    this.#reserveBytes(start + MAX_UTF8_BYTES_A_UNIT * text.length);
    for (let code = first, from = 0; code < count; code++) {
      const name = text.slice(from, ends[code + 1] - start);
      from += name.length;
      ends[code + 1] = ends[code] + encoder.encodeInto(name, this.bytes.subarray(ends[code])).written;
    }
  }

  clear(): void {
    this.count = 1;
    this.#pendingCount = 0;
    this.#pending = "";
  }

  #reserveBytes(length: number): void {
    if (length <= this.bytes.length) return;
    this.bytes = grown(this.bytes, Math.max(length, 4 * this.bytes.length));
    this.#view = new DataView(this.bytes.buffer);
  }
}

export const textOf = ({ bytes, ends }: Names, code: number): string =>
  toText(bytes.subarray(ends[code], ends[code + 1]));

export class NameColumn implements CodedNames {
  codes = new Uint32Array(1);
  readonly own = new NameList();
  /** Its own, unless the rows' source has one. */
  names: Names = this.own;
  size = 0;
  /** How many rows have no name. */
  #gaps = 0;
  readonly #onlyShard: ShardRows[] = [{ shard: 0, rows: NO_ROWS }];

  /** Call this when all rows are in, and before reading them. */
  seal(size: number, gaps: number): void {
    this.own.settle();
    this.size = size;
    this.#gaps = gaps;
  }

  /** Requires: there are no rows, and room for these. */
  copyRows({ names, codes }: NameColumn, rows: Rows): void {
    for (let at = 0; at < rows.length; at++) this.codes[at] = this.own.pushFrom(names, codes[rows[at]]);
  }

  /** Gives some rows other names. Requires: the dictionary is its own, and no name becomes empty or stops being so. */
  rename(names: Iterable<[row: number, name: string]>): void {
    for (const [row, name] of names) this.codes[row] = this.own.push(name);
    this.own.settle();
  }

  clear(): void {
    this.names = this.own;
    this.own.clear();
  }

  bytesAt(row: number): Uint8Array {
    const { bytes, ends } = this.names;
    return bytes.slice(ends[this.codes[row]], ends[this.codes[row] + 1]);
  }

  textAt(row: number): string {
    return textOf(this.names, this.codes[row]);
  }

  /** A row with no name is in the first shard. */
  shardAt(row: number, shards: number): number {
    const [code, { ends, bytes }] = [this.codes[row], this.names];
    return code === 0 ? 0 : shardOf(bytes, ends[code], ends[code + 1], shards);
  }

  /** Those of the rows that have a name. */
  named(rows: Rows): Rows {
    if (this.#gaps === 0) return rows;
    if (this.#gaps === this.size) return NO_ROWS;
    const { codes } = this;
    const kept = new Uint32Array(rows.length);
    let count = 0;
    for (let at = 0; at < rows.length; at++) if (codes[rows[at]] !== 0) kept[count++] = rows[at];
    return count === rows.length ? rows : kept.subarray(0, count);
  }

  /** The rows of each shard that has any, less those with no name. The list is good until the next call. */
  byShard(rows: Rows, shards: number): readonly ShardRows[] {
    return this.allByShard(this.named(rows), shards);
  }

  /** The same, with the rows that have no name in the first shard. */
  allByShard(rows: Rows, shards: number): readonly ShardRows[] {
    if (rows.length === 0) return NO_SHARDS;
    if (shards === 1) {
      this.#onlyShard[0].rows = rows;
      return this.#onlyShard;
    }
    const lists = groupBy(rows, (row) => this.shardAt(row, shards));
    return Array.from(lists, ([shard, list]) => ({ shard, rows: new Uint32Array(list) }));
  }
}
