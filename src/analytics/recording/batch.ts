// Events that wait to be written, in columns. Grouping sorts row numbers and moves no name:
//
//   row      0      1      2      3
//   users    ann    bo     ann    cy
//   group    0      1      0      2        0: Monday, "view"   1: Tuesday, "view"   2: Monday, "buy"
//
//   order    [0 2][3] [1]                  each day's rows lie together, and within them each event's

import type { Rows } from "../../wasm/values/column.js";
import { counterField } from "../keys.js";
import type { AnalyticsEvent } from "../types.js";
import { Details } from "./details.js";
import { grown, NameColumn, NO_ROWS } from "./name-column.js";

const FIRST_ROW: Rows = new Uint32Array(1);
/** Up to this many event names, comparing beats hashing a string that has just been read. */
const FEW_EVENTS = 8;

export interface BoundedTimes {
  readonly times: Float64Array;
  readonly earliest: number;
  readonly latest: number;
}

/** `places` has where each group starts in `order`. */
function sortRows(order: Rows, groupOfRow: Uint32Array, places: Uint32Array): void {
  for (let row = 0; row < order.length; row++) {
    const group = groupOfRow[row];
    const place = places[group];
    places[group] = place + 1;
    order[place] = row;
  }
}

/** The events of one name, or of none, on one day. */
export class Group {
  count = 0;
  /** Good after `Batch.seal`. */
  rows: Rows = NO_ROWS;

  readonly counterField: string;

  constructor(
    readonly event: string,
    readonly index: number,
  ) {
    this.counterField = counterField(event);
  }
}

export class Day {
  readonly groups: Group[] = [];
  /** Good after `Batch.seal`. */
  rows: Rows = NO_ROWS;
  #byEvent: Map<string, Group> | undefined;

  constructor(readonly number: number) {}

  find(event: string): Group | undefined {
    if (this.#byEvent) return this.#byEvent.get(event);
    const { groups } = this;
    for (let at = 0; at < groups.length; at++) if (groups[at].event === event) return groups[at];
    return undefined;
  }

  add(group: Group): Group {
    this.groups.push(group);
    this.#byEvent?.set(group.event, group);
    if (this.groups.length > FEW_EVENTS)
      this.#byEvent ??= new Map(this.groups.map((each) => [each.event, each]));
    return group;
  }
}

export class Batch {
  size = 0;
  readonly users = new NameColumn();
  readonly items = new NameColumn();
  readonly details = new Details();
  /** For a server, whose options may turn out to be others: a copy of each event, to read again. */
  readonly events: AnalyticsEvent[] = [];
  /** How many events of the same call came before. */
  firstIndex = 0;
  times = new Float64Array(1);
  /** The `index` of each row's group. */
  groupOfRow = new Uint32Array(1);
  days: Day[] = [];
  /** The least and the greatest of `times`. */
  earliest = Infinity;
  latest = -Infinity;
  #groupCount = 0;
  #lastDay: Day | undefined;
  /** Made when a second day comes. */
  #daysByNumber: Map<number, Day> | undefined;

  get byteLength(): number {
    return this.users.byteLength + this.items.byteLength;
  }

  dayAt(number: number): Day {
    return this.#lastDay?.number === number ? this.#lastDay : this.#turnTo(number);
  }

  groupOf(dayNumber: number, event: string): Group {
    const day = this.dayAt(dayNumber);
    return day.find(event) ?? day.add(new Group(event, this.#groupCount++));
  }

  reserve(rows: number): void {
    while (this.size + rows > this.times.length) this.#grow();
  }

  /** Comes with any times that are written. */
  widen(earliest: number, latest: number): void {
    if (earliest < this.earliest) this.earliest = earliest;
    if (latest > this.latest) this.latest = latest;
  }

  /** Under `values` or `dimensions`, `details.push` goes with each row. */
  addRow(day: number, time: number, user: string, item: string, event: string): void {
    this.reserve(1);
    const group = this.groupOf(day, event);
    group.count++;
    this.groupOfRow[this.size] = group.index;
    this.times[this.size++] = time;
    this.widen(time, time);
    this.users.push(user);
    this.items.push(item);
  }

  /** Row n is in `groups[choices[n]]`. The caller then pushes as many names to `users` and to `items`. */
  addAll(groups: readonly Group[], choices: Int32Array, { times, earliest, latest }: BoundedTimes): void {
    const { size } = this;
    this.widen(earliest, latest);
    this.reserve(times.length);
    this.times.set(times, size);
    const { groupOfRow } = this;
    const indexes = new Uint32Array(groups.map(({ index }) => index));
    const counts = new Uint32Array(groups.length);
    for (let row = 0; row < times.length; row++) {
      counts[choices[row]]++;
      groupOfRow[size + row] = indexes[choices[row]];
    }
    for (let at = 0; at < groups.length; at++) groups[at].count += counts[at];
    this.size += times.length;
  }

  /** Gives each day and group its rows. */
  seal(): void {
    this.users.settle();
    this.items.settle();
    this.details.fillTo(this.size);
    if (this.size === 1 && this.days.length === 1) {
      this.days[0].rows = FIRST_ROW;
      for (const group of this.days[0].groups) group.rows = group.count === 0 ? NO_ROWS : FIRST_ROW;
      return;
    }
    const order = new Uint32Array(this.size);
    const places = new Uint32Array(this.#groupCount);
    let end = 0;
    for (const day of this.days) {
      const start = end;
      for (const group of day.groups) {
        places[group.index] = end;
        group.rows = order.subarray(end, end + group.count);
        end += group.count;
      }
      day.rows = order.subarray(start, end);
    }
    sortRows(order, this.groupOfRow, places);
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

  /** Keeps the columns' memory, and after a single event its day and groups, so some may have no rows next time. */
  clear(): void {
    const keepsDay = this.size === 1 && this.days.length === 1 && this.#groupCount <= FEW_EVENTS;
    this.size = 0;
    this.earliest = Infinity;
    this.latest = -Infinity;
    this.users.clear();
    this.items.clear();
    if (this.events.length > 0) this.events.length = 0;
    if (keepsDay) {
      for (const group of this.days[0].groups) group.count = 0;
      return;
    }
    this.#groupCount = 0;
    this.days = [];
    this.#lastDay = this.#daysByNumber = undefined;
  }

  #grow(): void {
    this.times = grown(this.times, 0);
    this.groupOfRow = grown(this.groupOfRow, 0);
  }

  #turnTo(dayNumber: number): Day {
    if (this.#lastDay) this.#daysByNumber ??= new Map([[this.#lastDay.number, this.#lastDay]]);
    let day = this.#daysByNumber?.get(dayNumber);
    if (!day) {
      day = new Day(dayNumber);
      this.days.push(day);
      this.#daysByNumber?.set(dayNumber, day);
    }
    this.#lastDay = day;
    return day;
  }
}
