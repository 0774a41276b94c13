// Where a report's rows go: into the recorder's columns, with what the report itself needs noted on the way.

import type { Namespace } from "../analytics/namespace.js";
import type { Batch } from "../analytics/recording/batch.js";
import { EMBEDDED_BATCH } from "../analytics/recording/batch-limits.js";
import { Recorder } from "../analytics/recording/recorder.js";
import type { TimeZone } from "../analytics/time-zone.js";
import type { AsciiRows } from "./ascii-rows.js";
import { type Digest, Digester, withBounds } from "./digest.js";
import { Eras } from "./eras.js";
import { ReportError } from "./errors.js";
import type { Hours } from "./hours.js";

/** Each name costs a bitmap a day. */
const MAX_EVENT_NAMES = 1000;

/**
 * A full batch goes on to the end of its day, up to this many rows. Filling a day's keys at once is cheaper than coming
 * back to them. Values keep to the usual size, within which their sums are exact.
 */
const LONGEST_BATCH = 2.5 * EMBEDDED_BATCH;

/** The first row from `from` up to `to` that is of another day than `from`, or else `to`. */
function endOfDay({ groups, choices }: Digest, from: number, to: number): number {
  const { day } = groups[choices[from]];
  if (groups.every((group) => group.day === day)) return to;
  let row = from;
  while (row < to && groups[choices[row]].day === day) row++;
  return row;
}

/** A row's value or NaN, and a name for each of the store's dimensions. */
export interface RowDetails {
  value: number;
  readonly names: string[];
}

export class Intake {
  readonly recorder: Recorder;
  readonly eras = new Eras();
  readonly eventCounts = new Map<string, number>();
  readonly zone: TimeZone;
  readonly dimensions: readonly string[];
  eventsWithoutUser = 0;
  readonly #digester: Digester;
  /** Of the last row. */
  #day = 0;

  constructor(space: Namespace, hours?: Hours) {
    this.zone = space.zone;
    this.dimensions = space.features.dimensions;
    this.#digester = new Digester(space.zone);
    const inspect = (batch: Batch): void => {
      this.#countEvents(batch);
      this.eventsWithoutUser += batch.users.emptyCount;
      this.eras.see(batch);
      hours?.see(batch);
    };
    this.recorder = new Recorder(space, inspect, space.features.hasDetails ? EMBEDDED_BATCH : LONGEST_BATCH);
  }

  /** An empty name is none. */
  add(
    source: string,
    line: number,
    time: number,
    user: string,
    item: string,
    event: string,
    details?: RowDetails,
  ): void {
    const day = this.zone.dayOf(time);
    const batch = this.#batchFor(day);
    if (this.eras.wantsToNote(time)) this.eras.note(source, line, time);
    batch.addRow(day, time, user, item, event);
    if (details) batch.details.push(details.value, details.names);
  }

  /** Adds rows from `from` on, a column at a time. It gives the first whose time or names need more care, or the count. */
  addAscii(source: string, rows: AsciiRows, from: number): number {
    let row = from;
    // Runs start short, or a file in which many rows need care would be looked through again for each.
    for (let most = 1; row < rows.count; most *= 16) {
      const wanted = Math.min(rows.count, row + most);
      const digest = this.#digester.digest(rows, row, wanted);
      if (digest) this.addDigest(source, rows.firstLine + row, digest);
      row += digest?.times.length ?? 0;
      if (row < wanted) break;
    }
    return row;
  }

  addDigest(source: string, firstLine: number, digest: Digest): void {
    const { recorder, eras } = this;
    const { times, choices, groups } = digest;
    if (eras.wantsToNote(digest.earliest) || eras.wantsToNote(digest.latest)) {
      for (let row = 0; row < times.length; row++) {
        if (eras.wantsToNote(times[row])) eras.note(source, firstLine + row, times[row]);
      }
    }
    for (let from = 0, to = 0; from < times.length; from = to) {
      const batch = this.#batchFor(groups[choices[from]].day);
      to = Math.min(times.length, from + recorder.makeRoom(1));
      if (batch.size >= EMBEDDED_BATCH) to = endOfDay(digest, from, to);
      batch.addAll(
        groups.map(({ day, event }) => batch.groupOf(day, event)),
        choices.subarray(from, to),
        to - from === times.length ? digest : withBounds(times.subarray(from, to)),
      );
      batch.users.append(digest.users, from, to);
      batch.items.append(digest.items, from, to);
      this.#day = groups[choices[to - 1]].day;
    }
  }

  /** A batch with room for a row of this day. */
  #batchFor(day: number): Batch {
    const { recorder } = this;
    // A failure reaches whoever awaits `recorder.writing`.
    if (day !== this.#day && recorder.batch.size >= EMBEDDED_BATCH) recorder.flush().catch(() => {});
    this.#day = day;
    return recorder.batch;
  }

  #countEvents({ days }: Batch): void {
    const counts = this.eventCounts;
    for (const { event, count } of days.flatMap(({ groups }) => groups)) {
      if (event !== "" && count > 0) counts.set(event, (counts.get(event) ?? 0) + count);
    }
    if (counts.size <= MAX_EVENT_NAMES) return;
    throw new ReportError(
      `the event column has more than ${MAX_EVENT_NAMES} different values: choose another with --event, or none with --event=`,
    );
  }
}
