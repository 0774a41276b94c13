// Figures by hour, for data that spans a few days. Nobody knows the span before the last row, and most files outgrow it.
// So rows first wait as copies of their columns, which costs little, and are counted only when many have gathered.

import { Analytics } from "../analytics/analytics.js";
import { HOURS, timeName } from "../analytics/buckets.js";
import { clustersOf, DAY } from "../analytics/days.js";
import { Namespace } from "../analytics/namespace.js";
import type { Batch } from "../analytics/recording/batch.js";
import { Recorder } from "../analytics/recording/recorder.js";
import type { TimeZone } from "../analytics/time-zone.js";
import { Tally } from "../client/tally.js";
import type { Names } from "../wasm/values/column.js";
import { detached, withBounds } from "./digest.js";
import { FAR_FUTURE } from "./online.js";
import type { HourRow } from "./types.js";

const MOST_DAYS = 3;
const MOST_WAITING_BYTES = 2 ** 25;

interface Rows {
  times: Float64Array;
  users: Names;
  values?: Float64Array;
}

/** A store of its own, with one day, in which each hour is the name of an event. */
class HourStore {
  readonly #events = new Map<number, number>();
  readonly #site: Analytics;
  readonly #recorder: Recorder;

  constructor(
    private readonly zone: TimeZone,
    private readonly hasValues: boolean,
  ) {
    const settings = { store: new Tally(), values: hasValues, now: () => FAR_FUTURE };
    const space = new Namespace(settings);
    space.ranksByEvent = false;
    this.#site = new Analytics(settings);
    this.#recorder = new Recorder(space);
  }

  add({ times, users, values }: Rows): void {
    this.#recorder.makeRoom(times.length);
    const { batch } = this.#recorder;
    const places = new Map<number, number>();
    const choices = new Int32Array(times.length);
    for (let row = 0; row < times.length; row++) {
      const start = this.zone.startOf(times[row], HOURS.length);
      if (!places.has(start)) places.set(start, places.size);
      choices[row] = places.get(start) as number;
      if (values) batch.details.push(values[row], []);
    }
    const starts = [...places.keys()];
    const counts = starts.map((start) => this.#events.get(start) ?? 0);
    for (const choice of choices) counts[choice]++;
    for (const [at, start] of starts.entries()) this.#events.set(start, counts[at]);
    const groups = starts.map((start) => batch.groupOf(0, String(start)));
    batch.addAll(groups, choices, withBounds(times));
    batch.users.append(users);
    batch.items.append({ count: times.length, ends: new Uint32Array(times.length + 1), bytes: users.bytes });
  }

  async rows(first: number, last: number): Promise<HourRow[]> {
    await this.#recorder.flush();
    const { zone } = this;
    const rows: HourRow[] = [];
    for (let at = zone.startOf(first, HOURS.length); at <= last; at = zone.endOf(at, HOURS.length)) {
      const event = String(at);
      rows.push({
        hour: timeName(zone, at),
        events: this.#events.get(at) ?? 0,
        users: await this.#site.uniques({ event }),
        ...(this.hasValues && { sum: (await this.#site.stats({ event })).sum }),
      });
    }
    return rows;
  }
}

export class Hours {
  /** Undefined once the data has outgrown hours. */
  #kept: { rowsByDay: Map<number, number>; waiting: Rows[]; store?: HourStore } | undefined = {
    rowsByDay: new Map(),
    waiting: [],
  };
  #waitingBytes = 0;
  #hasClock = false;

  constructor(
    private readonly zone: TimeZone,
    private readonly hasValues: boolean,
  ) {}

  /** Requires: the batch is sealed. */
  see({ days, size, times, users, details }: Batch): void {
    const kept = this.#kept;
    if (!kept) return;
    const { rowsByDay } = kept;
    for (const { number, rows } of days) rowsByDay.set(number, (rowsByDay.get(number) ?? 0) + rows.length);
    if (spanOfMost(rowsByDay) > MOST_DAYS) {
      this.#kept = undefined;
      return;
    }
    const rows = {
      times: times.slice(0, size),
      users: detached(users),
      values: this.hasValues ? details.values.slice(0, size) : undefined,
    };
    this.#hasClock ||= rows.times.some((time) => this.zone.wallClockAt(time) % DAY !== 0);
    kept.waiting.push(rows);
    this.#waitingBytes += 20 * size + users.byteLength;
    if (this.#waitingBytes > MOST_WAITING_BYTES) this.#count(kept);
  }

  /** Every hour from one time to the other. Undefined if the data spans more days, or has only dates. */
  async between(first: number, last: number): Promise<HourRow[] | undefined> {
    const isShort = this.zone.dayOf(last) - this.zone.dayOf(first) < MOST_DAYS;
    return this.#kept && this.#hasClock && isShort ? this.#count(this.#kept).rows(first, last) : undefined;
  }

  #count(kept: { waiting: Rows[]; store?: HourStore }): HourStore {
    kept.store ??= new HourStore(this.zone, this.hasValues);
    for (const rows of kept.waiting.splice(0)) kept.store.add(rows);
    this.#waitingBytes = 0;
    return kept.store;
  }
}

/** How many days the data spans, strays apart. */
function spanOfMost(rowsByDay: Map<number, number>): number {
  const days = [...rowsByDay.keys()].sort((a, b) => a - b);
  const rowsOn = (some: number[]): number => some.reduce((sum, day) => sum + (rowsByDay.get(day) ?? 0), 0);
  const [most] = clustersOf(days, (day) => ({ first: day, last: day })).sort((a, b) => rowsOn(b) - rowsOn(a));
  return most[most.length - 1] - most[0] + 1;
}
