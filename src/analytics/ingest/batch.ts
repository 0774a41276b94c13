// Events that are written together. Sealing sorts their row numbers by day and event name, and moves no column:
//
//   row      0      1      2      3
//   group    0      1      0      2        0: Monday, "view"   1: Tuesday, "view"   2: Monday, "buy"
//
//   rows     [0 2][3] [1]                  each day's rows lie together, and within them each event's

import type { Rows } from "../../wasm/values/column.js";
import { groupBy } from "../lists.js";
import { Features } from "../schema/features.js";
import type { TimeZone } from "../time/time-zone.js";
import type { AnalyticsEvent } from "../types.js";
import { EventColumns } from "./event-columns.js";
import { grown, NO_ROWS } from "./name-column.js";

const FIRST_ROW: Rows = new Uint32Array(1);
const NO_FEATURES = new Features([]);
/** V8 optimizes a function that is called often sooner than one that runs for long. */
const ROWS_A_CALL = 2048;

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

const RECENT_GROUPS = 4096;
/** By a hash of a day and an event's code: the group that last had it. A wrong guess only means a look in a map. */
const recentGroups = new Int32Array(RECENT_GROUPS);

/** Numbers the pairs of a day and an event's code that a batch has, and counts their rows. */
class Groups {
  readonly days: number[] = [];
  readonly events: number[] = [];
  readonly counts: number[] = [];
  readonly #byPair = new Map<number, number>();

  numberOf(day: number, event: number): number {
    const slot = (Math.imul(day, 61) + event) & (RECENT_GROUPS - 1);
    const guess = recentGroups[slot];
    if (guess < this.days.length && this.days[guess] === day && this.events[guess] === event) return guess;
    recentGroups[slot] = this.#find(day, event);
    return recentGroups[slot];
  }

  #find(day: number, event: number): number {
    const pair = day * 2 ** 28 + event;
    if (!this.#byPair.has(pair)) {
      this.#byPair.set(pair, this.days.push(day) - 1);
      this.events.push(event);
      this.counts.push(0);
    }
    return this.#byPair.get(pair) as number;
  }
}

/** Puts each row at its group's place, which moves on. */
function scatter(groupOfRow: Uint32Array, places: Uint32Array, order: Rows, from: number, to: number): void {
  for (let row = from; row < to; row++) order[places[groupOfRow[row]]++] = row;
}

function scatterByDay(
  groupOfRow: Uint32Array,
  dayOfGroup: Uint32Array,
  places: Uint32Array,
  order: Rows,
): void {
  for (let row = 0; row < order.length; row++) order[places[dayOfGroup[groupOfRow[row]]]++] = row;
}

export class Batch extends EventColumns {
  /** The options that the rows were read under. They say what `dimensions` holds. */
  features = NO_FEATURES;
  /** With `keepsCopies`, a copy of each event, to read again if the store's options turn out to be others. */
  readonly copies: AnalyticsEvent[] = [];
  /** By row, for the events that have one. */
  readonly eventIds = new Map<number, string>();
  /** The rows whose time is a little after the clock's, only to keep their user's events in order. */
  readonly nudged = new Set<number>();
  /** How many events of the same call came before. */
  firstIndex = 0;

  // Sealing sets these.
  rows: Rows = NO_ROWS;
  days: Day[] = [];
  earliest = Infinity;
  latest = -Infinity;
  rowsWithoutUser = 0;

  #rowsWithoutItem = 0;
  #groupOfRow = new Uint32Array(0);
  #order = new Uint32Array(0);

  /** `#order` with each day's rows in the order of recording, once that has been asked for. */
  #inOrder: Rows | undefined;
  #groupDays: number[] = [];

  constructor(readonly keepsCopies = false) {
    super();
  }

  /** Requires: there are no rows. */
  begin(features: Features): void {
    if (features !== this.features) this.shape(features.values, features.dimensions.length);
    this.features = features;
  }

  /** Lets go of the dimensions that have been dropped since the rows were read. */
  narrowTo(current: Features): void {
    const { features, dimensions } = this;
    this.features = features.narrowedTo(current);
    this.dimensions = this.features.dimensions.map((name) => dimensions[features.dimensions.indexOf(name)]);
  }

  everyRow(): Rows {
    return new Uint32Array(this.size).map((_, row) => row);
  }

  /** Some rows as a sealed batch of their own. Requires: this one is sealed. */
  select(rows: Rows, zone: TimeZone): Batch {
    const batch = new Batch();
    batch.begin(this.features);
    batch.copyRows(this, rows);
    for (const [at, row] of this.eventIds.size + this.nudged.size > 0 ? rows.entries() : []) {
      const id = this.eventIds.get(row);
      if (id !== undefined) batch.eventIds.set(at, id);
      if (this.nudged.has(row)) batch.nudged.add(at);
    }
    batch.seal(zone);
    return batch;
  }

  seal(zone: TimeZone): void {
    const { size } = this;
    if (size === 1) {
      this.#sealOne(zone);
      return;
    }
    [this.earliest, this.latest, this.rowsWithoutUser, this.#rowsWithoutItem] = [Infinity, -Infinity, 0, 0];
    this.#groupOfRow = grown(this.#groupOfRow, size);
    const groups = new Groups();
    for (let row = 0; row < size; row += ROWS_A_CALL)
      this.#survey(zone, groups, row, Math.min(size, row + ROWS_A_CALL));
    this.users.seal(size, this.rowsWithoutUser);
    this.items.seal(size, this.#rowsWithoutItem);
    this.#sort(groups);
  }

  /** A day's rows in the order in which they were recorded. */
  inOrder({ rows, groups }: Day): Rows {
    if (groups.length === 1) return rows;
    const startOf = (own: Rows): number => (own.byteOffset - this.rows.byteOffset) / own.BYTES_PER_ELEMENT;
    if (!this.#inOrder) {
      const indexes = new Map(this.days.map(({ number }, at) => [number, at]));
      const dayOfGroup = Uint32Array.from(this.#groupDays, (day) => Number(indexes.get(day)));
      const places = Uint32Array.from(this.days, (day) => startOf(day.rows));
      this.#inOrder = new Uint32Array(this.size);
      scatterByDay(this.#groupOfRow, dayOfGroup, places, this.#inOrder);
    }
    return this.#inOrder.subarray(startOf(rows), startOf(rows) + rows.length);
  }

  /** The rows whose time is from `first` to `last`, the last row first. */
  rowsBetween(first: number, last: number): Rows {
    const { times, size } = this;
    if (this.latest < first || this.earliest > last) return NO_ROWS;
    if (size === 1) return FIRST_ROW;
    const found: number[] = [];
    for (let end = size; end > 0; end -= ROWS_A_CALL)
      collect(times, first, last, Math.max(0, end - ROWS_A_CALL), end, found);
    return new Uint32Array(found);
  }

  override clear(): void {
    super.clear();
    if (this.copies.length > 0) this.copies.length = 0;
    if (this.eventIds.size > 0) this.eventIds.clear();
    if (this.nudged.size > 0) this.nudged.clear();
  }

  /** A single event is common, and needs no sorting. */
  #sealOne(zone: TimeZone): void {
    this.earliest = this.latest = this.times[0];
    this.rowsWithoutUser = Number(this.users.codes[0] === 0);
    this.users.seal(1, this.rowsWithoutUser);
    this.items.seal(1, Number(this.items.codes[0] === 0));
    this.rows = FIRST_ROW;
    const groups = [{ event: this.events.textAt(0), rows: FIRST_ROW }];
    this.days = [{ number: zone.dayOf(this.latest), rows: FIRST_ROW, groups }];
  }

  /** Finds each row's group, and all else that takes a look at every row. */
  #survey(zone: TimeZone, groups: Groups, from: number, to: number): void {
    const [{ times }, users, items, events] = [this, this.users.codes, this.items.codes, this.events.codes];
    const [groupOfRow, { counts }] = [this.#groupOfRow, groups];
    let { earliest, latest } = this;
    let [noUsers, noItems] = [0, 0];
    for (let row = from; row < to; row++) {
      const time = times[row];
      if (time < earliest) earliest = time;
      if (time > latest) latest = time;
      if (users[row] === 0) noUsers++;
      if (items[row] === 0) noItems++;
      const group = groups.numberOf(zone.dayOf(time) | 0, events[row] | 0);
      groupOfRow[row] = group;
      counts[group]++;
    }
    [this.earliest, this.latest] = [earliest, latest];
    this.rowsWithoutUser += noUsers;
    this.#rowsWithoutItem += noItems;
  }

  #sort({ days, events, counts }: Groups): void {
    const { size } = this;
    const { texts } = this.events.labels;
    const order = grown(this.#order, size);
    const places = new Uint32Array(counts.length);
    let end = 0;
    this.days = Array.from(
      groupBy(days.keys(), (group) => days[group]),
      ([number, own]) => {
        const start = end;
        const groups = own.map((group) => {
          places[group] = end;
          end += counts[group];
          return { event: texts[events[group]], rows: order.subarray(places[group], end) };
        });
        return { number, rows: order.subarray(start, end), groups };
      },
    );
    for (let row = 0; row < size; row += ROWS_A_CALL)
      scatter(this.#groupOfRow, places, order, row, Math.min(size, row + ROWS_A_CALL));
    [this.#order, this.#groupDays, this.#inOrder] = [order, days, undefined];
    this.rows = order.subarray(0, size);
  }
}

function collect(
  times: Float64Array,
  first: number,
  last: number,
  from: number,
  to: number,
  found: number[],
): void {
  for (let row = to - 1; row >= from; row--) if (times[row] >= first && times[row] <= last) found.push(row);
}
