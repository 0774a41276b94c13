// From a table's cells to what a batch takes. It needs no store, so another thread can do it.

import type { BoundedTimes } from "../analytics/recording/batch.js";
import { NameColumn } from "../analytics/recording/name-column.js";
import type { TimeZone } from "../analytics/time-zone.js";
import type { Names } from "../wasm/values/column.js";
import type { AsciiRows } from "./ascii-rows.js";
import { TimeReader } from "./times.js";

/** Up to this many event names are told apart by their bytes, with no string made for each row. */
const FEW_EVENTS = 8;

/** Rows on consecutive lines, as plain data. Row n belongs to `groups[choices[n]]`. */
export interface Digest extends BoundedTimes {
  readonly choices: Int32Array;
  readonly groups: readonly { readonly day: number; readonly event: string }[];
  readonly users: Names;
  readonly items: Names;
}

/** A copy with no room to spare. */
export const detached = ({ count, ends, bytes }: Names): Names => ({
  count,
  ends: ends.slice(0, count + 1),
  bytes: bytes.slice(0, ends[count]),
});

/** A copy in one buffer, which can be handed to another thread. It uses up one of `spares`, if there are any. */
export function portable(digest: Digest, spares: ArrayBuffer[]): Digest {
  const { users, items } = digest;
  const rows = digest.times.length;
  const length = 20 * rows + 8 + users.ends[rows] + items.ends[rows];
  const spare = spares.pop();
  const buffer = spare && spare.byteLength >= length ? spare : new ArrayBuffer(length + (length >> 4));
  const times = new Float64Array(buffer, 0, rows);
  const choices = new Int32Array(buffer, 8 * rows, rows);
  function copy({ count, ends, bytes }: Names, endsAt: number, bytesAt: number): Names {
    const own = new Uint32Array(buffer, endsAt, count + 1);
    const names = { count, ends: own, bytes: new Uint8Array(buffer, bytesAt, ends[count]) };
    own.set(ends.subarray(0, count + 1));
    names.bytes.set(bytes.subarray(0, ends[count]));
    return names;
  }
  times.set(digest.times);
  choices.set(digest.choices);
  return {
    ...digest,
    times,
    choices,
    users: copy(users, 12 * rows, 20 * rows + 8),
    items: copy(items, 16 * rows + 4, 20 * rows + 8 + users.ends[rows]),
  };
}

export function withBounds(times: Float64Array): BoundedTimes {
  let earliest = times[0];
  let latest = earliest;
  for (let row = 1; row < times.length; row++) {
    if (times[row] < earliest) earliest = times[row];
    if (times[row] > latest) latest = times[row];
  }
  return { times, earliest, latest };
}

/** Requires: the view goes on for 3 bytes more. */
function sameBytesAt(view: DataView, a: number, b: number, length: number): boolean {
  for (let at = 0; at < length; at += 4) {
    const differing = view.getInt32(a + at, true) ^ view.getInt32(b + at, true);
    if (differing << (8 * Math.max(0, at + 4 - length)) !== 0) return false;
  }
  return true;
}

function fill(names: NameColumn, rows: AsciiRows, column: number, from: number, to: number): Names {
  names.clear();
  if (column >= 0) names.pushAll(rows.view, rows.starts, from * rows.width + column, rows.width, to - from);
  else for (let row = from; row < to; row++) names.push("");
  return names;
}

export class Digester {
  readonly #zone: TimeZone;
  readonly #times: TimeReader;
  readonly #users = new NameColumn();
  readonly #items = new NameColumn();

  constructor(zone: TimeZone) {
    this.#zone = zone;
    this.#times = new TimeReader(zone);
  }

  /**
   * The rows from `from` up to `to`, or up to the first whose time or names need more care. Undefined if there are none.
   * It is good until the next call.
   */
  digest(rows: AsciiRows, from: number, to: number): Digest | undefined {
    const { at } = rows;
    let end = this.#times.readAll(rows, from, to);
    for (const column of [at.user, at.item, at.event]) end = rows.firstUntrimmed(column, from, end);
    if (end === from) return undefined;
    return {
      ...withBounds(rows.times.subarray(from, end)),
      choices: rows.choices.subarray(from, end),
      groups: this.#group(rows, from, end),
      users: fill(this.#users, rows, at.user, from, end),
      items: fill(this.#items, rows, at.item, from, end),
    };
  }

  /** It fills `rows.choices`. A group may be listed more than once. */
  #group(rows: AsciiRows, from: number, to: number): Digest["groups"] {
    const { times, choices, starts, width, view, text } = rows;
    const zone = this.#zone;
    const column = rows.at.event;
    const groups: { day: number; event: string }[] = [];
    /** For each group: where its name is in the block. Those of the day at hand begin at `firstOfDay`. */
    const nameStarts: number[] = [];
    let firstOfDay = 0;
    let day = Number.NaN;
    for (let row = from; row < to; row++) {
      const previous = day;
      day = zone.dayOf(times[row]);
      if (day !== previous) firstOfDay = groups.length;
      const start = column < 0 ? 0 : starts[row * width + column];
      const length = column < 0 ? 0 : starts[row * width + column + 1] - start - 1;
      let choice = Math.max(firstOfDay, groups.length - FEW_EVENTS);
      for (; choice < groups.length; choice++) {
        if (groups[choice].event.length === length && sameBytesAt(view, start, nameStarts[choice], length))
          break;
      }
      if (choice === groups.length) {
        groups.push({ day, event: text.slice(start, start + length) });
        nameStarts.push(start);
      }
      choices[row] = choice;
    }
    return groups;
  }
}
