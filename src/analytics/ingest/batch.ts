// Events that are written together. Sealing groups their row numbers by day and event name, and moves no column:
//
//   row      0        1         2        3
//   day      Monday   Tuesday   Monday   Monday
//   event    view     view      buy      view
//
//   Monday   [0 2 3]      view [0 3]   buy [2]
//   Tuesday  [1]          view [1]

import type { Rows } from "../../wasm/values/column.js";
import { Features } from "../features.js";
import type { TimeZone } from "../time-zone.js";
import type { AnalyticsEvent } from "../types.js";
import { EventColumns } from "./event-columns.js";
import { grown, NO_ROWS } from "./name-column.js";
import { splitRows } from "./splitting.js";

const FIRST_ROW: Rows = new Uint32Array(1);
const NO_FEATURES = new Features([]);

/** The events of one name, or of none, on one day. */
export interface Group {
  readonly event: string;
  readonly rows: Rows;
}

export interface Day {
  readonly number: number;
  readonly rows: Rows;
  readonly groups: readonly Group[];
}

export class Batch extends EventColumns {
  /** The options that the rows were read under. They say what `dimensions` holds. */
  features = NO_FEATURES;
  /** For a server, whose options may turn out to be others: a copy of each event, to read again. */
  readonly copies: AnalyticsEvent[] = [];
  /** How many events of the same call came before. */
  firstIndex = 0;

  // Sealing sets these.
  rows: Rows = NO_ROWS;
  days: Day[] = [];
  earliest = Infinity;
  latest = -Infinity;

  #counting: Rows = FIRST_ROW;
  #dayCodes = new Uint32Array(1);

  /** Requires: there are no rows. */
  begin(features: Features): void {
    if (features !== this.features) this.shape(features.values, features.dimensions.length);
    this.features = features;
  }

  seal(zone: TimeZone): void {
    const { size, events } = this;
    this.users.seal(size);
    this.items.seal(size);
    this.#countRows();
    this.#findBounds();
    this.days = this.#byDay(zone).map(({ code, rows }) => ({
      number: code,
      rows,
      groups: splitRows(rows, events.codes, events.labels.texts.length).map((part) => ({
        event: events.labels.texts[part.code],
        rows: part.rows,
      })),
    }));
  }

  /** The rows whose time is from `first` to `last`, the last row first. */
  rowsBetween(first: number, last: number): Rows {
    const { times, size } = this;
    if (this.latest < first || this.earliest > last) return NO_ROWS;
    if (size === 1) return FIRST_ROW;
    let count = 0;
    for (let row = 0; row < size; row++) if (times[row] >= first && times[row] <= last) count++;
    const rows = new Uint32Array(count);
    for (let row = 0; count > 0; row++) if (times[row] >= first && times[row] <= last) rows[--count] = row;
    return rows;
  }

  override clear(): void {
    super.clear();
    if (this.copies.length > 0) this.copies.length = 0;
  }

  #countRows(): void {
    const known = this.#counting.length;
    const counting = grown(this.#counting, this.size);
    for (let row = known; row < counting.length; row++) counting[row] = row;
    this.#counting = counting;
    this.rows = this.size === 1 ? FIRST_ROW : counting.subarray(0, this.size);
  }

  #findBounds(): void {
    const { times, size } = this;
    let [earliest, latest] = [Infinity, -Infinity];
    for (let row = 0; row < size; row++) {
      if (times[row] < earliest) earliest = times[row];
      if (times[row] > latest) latest = times[row];
    }
    this.earliest = earliest;
    this.latest = latest;
  }

  /** Each part's code is its day's number. */
  #byDay(zone: TimeZone): { code: number; rows: Rows }[] {
    const { times, size, rows } = this;
    if (size === 0) return [];
    if (size === 1) return [{ code: zone.dayOf(times[0]), rows }];
    // Where clocks go back at midnight, a later time can be of an earlier day.
    const first = zone.dayOf(this.earliest) - 1;
    const codes = grown(this.#dayCodes, size);
    this.#dayCodes = codes;
    for (let row = 0; row < size; row++) codes[row] = zone.dayOf(times[row]) - first;
    const parts = splitRows(rows, codes, zone.dayOf(this.latest) + 2 - first);
    return parts.map((part) => ({ code: first + part.code, rows: part.rows }));
  }
}
