// Finds rows whose time lies far from all the rest, such as a 0 that was read as 1970. One of them would stretch
// the chart and the cohorts over decades. Rows are sorted into eras as long as the longest gap, so a stray row
// never shares an era with a row of the main body.

import type { Batch } from "../analytics/ingest/batch.js";
import { clustersOf, DAY, LONGEST_GAP_IN_DAYS, MINUTE } from "../analytics/time/days.js";
import type { Block } from "./input/plan.js";
import { ONLINE_MINUTES, type Strays } from "./types.js";

const ERA_LENGTH = LONGEST_GAP_IN_DAYS * DAY;
const STRAYS_LISTED = 5;
const ONLINE_WINDOW = ONLINE_MINUTES * MINUTE;

class Era {
  count = 0;
  earliest = Infinity;
  latest = -Infinity;
  readonly firstRows: Strays["first"] = [];
  /** By code, the last time of each user who was seen in the window that ends at `latest`. */
  readonly online = new Map<number, number>();

  constructor(readonly start: number) {}

  add(rows: number, earliest: number, latest: number): void {
    this.count += rows;
    this.earliest = Math.min(this.earliest, earliest);
    this.latest = Math.max(this.latest, latest);
  }
}

const rowsIn = (eras: Era[]): number => eras.reduce((sum, { count }) => sum + count, 0);

export class Eras {
  readonly #byNumber = new Map<number, Era>();

  /** Counts a block's rows, and remembers where an era's first are, in case they turn out to be strays. */
  noteRows({ size, times, lines, earliest, latest }: Block, source: string, firstLine: number): void {
    if (size === 0) return;
    const only = this.#eraOf(earliest);
    if (only === this.#eraOf(latest) && only.firstRows.length === STRAYS_LISTED) {
      only.add(size, earliest, latest);
      return;
    }
    for (let row = 0; row < size; row++) {
      const era = this.#eraOf(times[row]);
      era.add(1, times[row], times[row]);
      if (era.firstRows.length < STRAYS_LISTED)
        era.firstRows.push({
          source,
          line: firstLine + lines[row],
          time: new Date(times[row]).toISOString(),
        });
    }
  }

  /** Notes who is online at each era's end so far. Requires: the batch is sealed, and its rows have been noted. */
  see(batch: Batch): void {
    const { times, users } = batch;
    for (const { latest, online } of this.#byNumber.values()) {
      for (const [user, time] of online) if (time < latest - ONLINE_WINDOW) online.delete(user);
      for (const row of users.named(batch.rowsBetween(latest - ONLINE_WINDOW, latest))) {
        if (times[row] > (online.get(users.codes[row]) ?? -Infinity))
          online.set(users.codes[row], times[row]);
      }
    }
  }

  /** The time of the main body's last event so far, if there is a row. */
  get lastEvent(): number | undefined {
    return this.#sorted().body.at(-1)?.latest;
  }

  /** The main body's first and last times, how many users are online at its end, and the strays. */
  split(): { firstEvent: number; lastEvent: number; online: number; strays: Strays } {
    const { eras, body } = this.#sorted();
    const [first, last] = [eras.indexOf(body[0]), eras.indexOf(body[body.length - 1])];
    const strays = eras.filter((_, at) => at < first || at > last);
    const lastEvent = eras[last].latest;
    // The window may reach back into the era before.
    const sightings = body.slice(-2).flatMap(({ online }) => [...online]);
    const online = new Set(
      sightings.filter(([, time]) => time >= lastEvent - ONLINE_WINDOW).map(([user]) => user),
    );
    const listed = strays.flatMap(({ firstRows }) => firstRows).slice(0, STRAYS_LISTED);
    return {
      firstEvent: body[0].earliest,
      lastEvent,
      online: online.size,
      strays: { count: rowsIn(strays), first: listed },
    };
  }

  #sorted(): { eras: Era[]; body: Era[] } {
    const eras = [...this.#byNumber.values()].sort((a, b) => a.start - b.start);
    const clusters = clustersOf(eras, (era) => ({ first: era.earliest / DAY, last: era.latest / DAY }));
    const most = Math.max(...clusters.map(rowsIn));
    // A cluster of a size to rival the largest is data too, and so is all between the two.
    return { eras, body: clusters.filter((cluster) => 2 * rowsIn(cluster) > most).flat() };
  }

  #eraOf(time: number): Era {
    const number = Math.floor(time / ERA_LENGTH);
    if (!this.#byNumber.has(number)) this.#byNumber.set(number, new Era(number * ERA_LENGTH));
    return this.#byNumber.get(number) as Era;
  }
}
