// What a sealed batch needs to be cut into cells: for each row, a code for its bucket and for its value of each facet.

import type { Int64 } from "../../../numbers/int64.js";
import type { Rows } from "../../../wasm/values/column.js";
import { BIN_COUNT, binOf } from "../../histogram.js";
import type { Batch, Day } from "../../ingest/batch.js";
import type { LabelColumn } from "../../ingest/event-columns.js";
import { NameColumn } from "../../ingest/name-column.js";
import { commonestCodes, type Part } from "../../ingest/splitting.js";
import type { Facet } from "../../schema/features.js";
import { escaped } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { unitsIn, unitsOf } from "../../sums.js";
import { type Bucket, clockBucket, type Grain } from "../../time/buckets.js";
import type { Application } from "./admission.js";
import { cellName, isLacking, LONGEST_VALUE, OTHER } from "./cells.js";

/** The code of the values that are counted together. */
const OTHERS = 0;

/** A dimension's values, numbered anew from 1 as the rows use them and spelt as cells do. Long ones are among the others. */
function spelt({ codes: given, labels: { texts } }: LabelColumn, size: number): [Uint32Array, string[]] {
  const codes = new Uint32Array(size);
  const known = new Uint32Array(texts.length);
  const values = [OTHER];
  for (let row = 0; row < size; row++) {
    const label = given[row];
    if (known[label] === 0 && texts[label].length <= LONGEST_VALUE)
      known[label] = values.push(escaped(texts[label])) - 1;
    codes[row] = known[label];
  }
  return [codes, values];
}

export class FacetColumn {
  /** By code, as cells spell them. */
  readonly values: string[];
  /** As given, before the day's cap. */
  readonly #given: Uint32Array;
  /** Good for a day's rows once `settle` has had its verdicts. It is `#given` itself until a value is refused. */
  codes: Uint32Array;
  /** By event, then by code. */
  readonly #cells = new Map<string, string[]>();

  constructor(
    readonly facet: Facet,
    { dimensions, features, size }: Batch,
  ) {
    const [first, ...rest] = facet.dimensions.map((name) =>
      spelt(dimensions[features.dimensions.indexOf(name)], size),
    );
    let [codes, values] = first;
    for (const [next, texts] of rest) {
      const pairs = new Map<number, number>();
      const joined = [`${values[OTHERS]}:${OTHER}`];
      const before = values;
      codes = codes.map((code, row) => {
        const own = next[row];
        if (code === OTHERS && own === OTHERS) return OTHERS;
        const pair = code * texts.length + own;
        if (!pairs.has(pair)) pairs.set(pair, joined.push(`${before[code]}:${texts[own]}`) - 1);
        return Number(pairs.get(pair));
      });
      values = joined;
    }
    this.values = values;
    this.#given = codes;
    this.codes = codes;
  }

  /** The names of an event's cells, by their codes. Each is spelt once, however many hours and minutes have it. */
  cellsOf(event: string, parts: readonly Part[]): string[] {
    const known = this.#cells.get(event) ?? [];
    this.#cells.set(event, known);
    return parts.map(({ code }) => {
      known[code] ??= cellName(event, this.facet, this.values[code]);
      return known[code];
    });
  }

  /** The day's values, the most frequent first, and how to take the verdicts on them. */
  apply({ number, rows }: Day): Application & { settle(verdicts: boolean[]): void } {
    const [given, { values }] = [this.#given, this];
    const applying = commonestCodes(rows, given, values.length).filter(
      (code) => code !== OTHERS && !isLacking(values[code]),
    );
    let hasMoved = false;
    const settle = (verdicts: boolean[]): void => {
      const refused = new Set(applying.filter((_, at) => !verdicts[at]));
      if (refused.size === 0 && !hasMoved) return;
      hasMoved = true;
      if (this.codes === given) this.codes = given.slice();
      for (const row of rows) this.codes[row] = refused.has(given[row]) ? OTHERS : given[row];
    };
    return { day: number, facet: this.facet, values: applying.map((code) => values[code]), settle };
  }
}

export class ClockColumn {
  /** By code. The first stands for any that is no longer kept. */
  readonly buckets: (Bucket | undefined)[] = [undefined];
  readonly codes: Uint32Array;

  constructor(space: Namespace, grain: Grain, { times, size }: Batch, now: number) {
    const { zone } = space;
    const oldest = space.retention.oldestKeptStart(grain, now);
    const known = new Map<number, number>();
    this.codes = new Uint32Array(size);
    let [start, end, code] = [0, 0, 0];
    for (let row = 0; row < size; row++) {
      const time = times[row];
      if (time < oldest) continue;
      if (time < start || time >= end) {
        start = zone.startOf(time, grain.length);
        end = zone.endOf(time, grain.length);
        if (start >= oldest && !known.has(start))
          known.set(start, this.buckets.push(clockBucket(zone, grain, start)) - 1);
        code = known.get(start) ?? 0;
      }
      this.codes[row] = code;
    }
  }
}

/** By bin, counted from the lowest: its code in the batch at hand. It is all zeros between batches. */
let codesOfBins: Uint32Array | undefined;

/** A batch's values as they are added up: in units, and as a histogram's fields. */
export class ValueColumn {
  /** The bin that each row's value falls in. */
  readonly bins = new NameColumn();
  readonly #units: Float64Array;
  /** Undefined while all values are whole units. */
  #rests: Float64Array | undefined;
  /** How many rows have no value. */
  #gaps = 0;

  constructor(values: Float64Array, size: number) {
    this.bins.codes = new Uint32Array(size);
    this.#units = new Float64Array(size);
    codesOfBins ??= new Uint32Array(BIN_COUNT);
    for (const bin of this.#read(values, codesOfBins)) {
      codesOfBins[bin + BIN_COUNT / 2] = 0;
      this.bins.own.push(String(bin));
    }
    this.bins.seal(size, this.#gaps);
  }

  unitsOf(rows: Rows): Int64 {
    return unitsIn(rows, (some) => sumAt(this.#units, some));
  }

  restOf(rows: Rows): number {
    return this.#rests ? sumAt(this.#rests, rows) : 0;
  }

  /** Gives the bins in the order of their codes. */
  #read(values: Float64Array, codesOfBins: Uint32Array): number[] {
    const { codes } = this.bins;
    const units = this.#units;
    const bins: number[] = [];
    for (let row = 0; row < codes.length; row++) {
      const value = values[row];
      if (Number.isNaN(value)) {
        this.#gaps++;
        continue;
      }
      const bin = binOf(value) | 0;
      codesOfBins[bin + BIN_COUNT / 2] ||= bins.push(bin);
      codes[row] = codesOfBins[bin + BIN_COUNT / 2];
      const exact = unitsOf(value);
      if (Number.isNaN(exact)) {
        this.#rests ??= new Float64Array(codes.length);
        this.#rests[row] = value;
      } else {
        units[row] = exact;
      }
    }
    return bins;
  }
}

function sumAt(numbers: Float64Array, rows: Rows): number {
  let sum = 0;
  for (let at = 0; at < rows.length; at++) sum += numbers[rows[at]];
  return sum;
}
