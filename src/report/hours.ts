// Figures by hour, for data that spans a few days. Nobody knows the span before the last row, and most files outgrow it.
// So hours are counted here, by the users' codes, and dropped as soon as the span is too long.

import { ValueColumn } from "../analytics/indexes/summaries/cell-columns.js";
import type { Batch } from "../analytics/ingest/batch.js";
import { splitRows } from "../analytics/ingest/splitting.js";
import { Sum } from "../analytics/sums.js";
import { HOURS, timeName } from "../analytics/time/buckets.js";
import { clustersOf, DAY } from "../analytics/time/days.js";
import type { TimeZone } from "../analytics/time/time-zone.js";
import { Tally } from "../client/lite-tally.js";
import type { HourRow } from "./types.js";

const MOST_DAYS = 3;

/** How many days the data spans, strays apart. */
function spanOfMost(rowsByDay: Map<number, number>): number {
  const days = [...rowsByDay.keys()].sort((a, b) => a - b);
  const rowsOn = (some: number[]): number => some.reduce((sum, day) => sum + (rowsByDay.get(day) ?? 0), 0);
  const [most] = clustersOf(days, (day) => ({ first: day, last: day })).sort((a, b) => rowsOn(b) - rowsOn(a));
  return most[most.length - 1] - most[0] + 1;
}

export class Hours {
  readonly #rowsByDay = new Map<number, number>();
  /** By the hour's start. */
  readonly #totals = new Map<number, { events: number; sum: Sum }>();
  /** A bitmap for each hour, named by its start. */
  #users: Tally | undefined;
  #isOutgrown = false;
  #hasClock = false;

  constructor(
    private readonly zone: TimeZone,
    private readonly hasValues: boolean,
  ) {}

  /** Requires: the batch is sealed, and its users' codes are distinct. */
  see(batch: Batch): void {
    if (this.#isOutgrown) return;
    const rowsByDay = this.#rowsByDay;
    for (const { number, rows } of batch.days)
      rowsByDay.set(number, (rowsByDay.get(number) ?? 0) + rows.length);
    this.#isOutgrown = spanOfMost(rowsByDay) > MOST_DAYS;
    if (this.#isOutgrown) this.#users?.close();
    else this.#count(batch);
  }

  /** Every hour from one time to the other. Undefined if the data spans more days, or has only dates. */
  between(first: number, last: number): HourRow[] | undefined {
    const { zone } = this;
    if (this.#isOutgrown || !this.#hasClock || zone.dayOf(last) - zone.dayOf(first) >= MOST_DAYS)
      return undefined;
    const rows: HourRow[] = [];
    for (let at = zone.startOf(first, HOURS.length); at <= last; at = zone.endOf(at, HOURS.length)) {
      const totals = this.#totals.get(at);
      rows.push({
        hour: timeName(zone, at),
        events: totals?.events ?? 0,
        users: this.#users?.bitcount(String(at)) ?? 0,
        ...(this.hasValues && { sum: totals?.sum.total ?? 0 }),
      });
    }
    return rows;
  }

  #count({ size, rows, times, users, values }: Batch): void {
    const { zone } = this;
    const codesByStart = new Map<number, number>();
    const codes = new Uint32Array(size);
    for (let row = 0; row < size; row++) {
      const start = zone.startOf(times[row], HOURS.length);
      if (!codesByStart.has(start)) codesByStart.set(start, codesByStart.size);
      codes[row] = codesByStart.get(start) as number;
      this.#hasClock ||= zone.wallClockAt(times[row]) % DAY !== 0;
    }
    const [starts, amounts] = [[...codesByStart.keys()], values && new ValueColumn(values, size)];
    this.#users ??= new Tally();
    for (const { code, rows: own } of splitRows(rows, codes, starts.length)) {
      const { events = 0, sum = new Sum() } = this.#totals.get(starts[code]) ?? {};
      const total = amounts
        ? new Sum(sum.units + BigInt(amounts.unitsOf(own)), sum.rest + amounts.restOf(own))
        : sum;
      this.#totals.set(starts[code], { events: events + own.length, sum: total });
      const bits = users.named(own).map((row) => users.codes[row]);
      if (bits.length > 0) this.#users.setbits(String(starts[code]), bits);
    }
  }
}
