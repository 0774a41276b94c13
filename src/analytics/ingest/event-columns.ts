// The one form that events have between their source and the store, whether they come from a file or from `trackAll`.
// Times and values are numbers. Every other column is codes beside a dictionary, in which the code 0 stands for none:
//
//   row        0      1      2
//   times      9:00   9:05   9:07
//   users      1      2      1        dictionary   0: ""   1: "ann"    2: "bo"
//   events     1      1      0        dictionary   0: ""   1: "view"
//
// A dictionary may outlast the rows, as a file's does. Then whatever is done to a name is done once for the whole file.

import type { Rows } from "../../wasm/values/column.js";
import { asStored } from "../checks.js";
import { grown, NameColumn } from "./name-column.js";

/** Up to this many labels, comparing beats hashing a string that has just been read. */
const FEW_LABELS = 8;
const MOST_KEPT_LABELS = 512;
const MOST_KEPT_LENGTH = 2 ** 13;

/** The dictionary of an event name or a dimension. Rows are grouped by its codes, so no text has two. */
export class Labels {
  /** By code. */
  readonly texts = [""];
  /** Of all texts together, in characters. */
  length = 0;
  readonly #codes = new Map<string, number>();

  codeOf(text: string): number {
    const { texts } = this;
    if (texts.length <= FEW_LABELS)
      for (let code = 0; code < texts.length; code++) if (texts[code] === text) return code;
    return text === "" ? 0 : (this.#codes.get(text) ?? this.#learn(text));
  }

  clear(): void {
    this.texts.length = 1;
    this.length = 0;
    this.#codes.clear();
  }

  #learn(text: string): number {
    const stored = asStored(text);
    const code = this.#codes.get(stored) ?? this.texts.push(stored) - 1;
    this.#codes.set(text, code).set(stored, code);
    this.length += text.length;
    return code;
  }
}

export class LabelColumn {
  codes = new Uint32Array(1);
  readonly own = new Labels();
  /** Its own, unless the rows' source has one. */
  labels = this.own;

  textAt(row: number): string {
    return this.labels.texts[this.codes[row]];
  }

  clear(): void {
    this.labels = this.own;
    // The next rows mostly have the same few labels.
    if (this.own.texts.length > MOST_KEPT_LABELS || this.own.length > MOST_KEPT_LENGTH) this.own.clear();
  }
}

export class EventColumns {
  size = 0;
  /** Epoch milliseconds. */
  times = new Float64Array(1);
  /** NaN stands for none. It is undefined unless the namespace has values. */
  values: Float64Array | undefined;
  readonly users = new NameColumn();
  readonly items = new NameColumn();
  readonly events = new LabelColumn();
  dimensions: LabelColumn[] = [];

  /** About how much memory the names take that came with these rows. */
  get byteLength(): number {
    let length = this.users.own.byteLength + this.items.own.byteLength + this.events.own.length;
    for (const { own } of this.dimensions) length += own.length;
    return length;
  }

  /** Chooses the optional columns. Requires: there are no rows. */
  shape(hasValues: boolean, dimensionCount: number): void {
    this.values = hasValues ? (this.values ?? new Float64Array(this.times.length)) : undefined;
    this.dimensions = Array.from(
      { length: dimensionCount },
      (_, at) => this.dimensions[at] ?? new LabelColumn(),
    );
    this.#resize(this.times.length);
  }

  /** Makes room for this many more rows. It may replace every array. */
  reserve(rows: number): void {
    if (this.size + rows > this.times.length) this.#resize(Math.max(this.size + rows, 4 * this.times.length));
  }

  /** Takes some of another's rows, with their names. Requires: there are no rows, and both have the same columns. */
  copyRows(source: EventColumns, rows: Rows): void {
    this.reserve(rows.length);
    this.size = rows.length;
    this.times.set(Float64Array.from(rows, (row) => source.times[row]));
    this.values?.set(Float64Array.from(rows, (row) => source.values?.[row] ?? Number.NaN));
    this.users.copyRows(source.users, rows);
    this.items.copyRows(source.items, rows);
    const theirs = [source.events, ...source.dimensions];
    for (const [at, column] of [this.events, ...this.dimensions].entries()) {
      const { codes, labels } = theirs[at];
      column.labels = labels;
      column.codes.set(rows.map((row) => codes[row]));
    }
  }

  /** Keeps the columns' memory. */
  clear(): void {
    this.size = 0;
    this.users.clear();
    this.items.clear();
    this.events.clear();
    for (const column of this.dimensions) column.clear();
  }

  #resize(rows: number): void {
    this.times = grown(this.times, rows);
    this.values &&= grown(this.values, rows);
    for (const column of [this.users, this.items, this.events, ...this.dimensions])
      column.codes = grown(column.codes, rows);
  }
}
