// Turns a query into a scan, and runs it.

import { MemoryFull } from "../../../wasm/core.js";
import { DAY_BITS, MASK_BITS } from "../../../wasm/event-layout.js";
import type { ScanColumn } from "../../../wasm/event-scan.js";
import { joinShards } from "../../indexes/events/ids.js";
import type { Reading } from "../../indexes/events/reader.js";
import { EventReader, WHOLE_DAY } from "../../indexes/events/reader.js";
import { originOf } from "../../indexes/records.js";
import type { Namespace } from "../../schema/namespace.js";
import { DAY } from "../../time/days.js";
import type { Filter } from "../filter.js";
import { ANY, both, EVERYTHING, type Match } from "../filter.js";
import type { Query } from "../query.js";
import { dimensionsOf } from "../query.js";

/** A trail's times have 48 bits. */
const LONGEST_WALK_IN_DAYS = Math.floor(2 ** (64 - MASK_BITS) / DAY) - 4;

/** What a row must pass to count, to match each step of a funnel, or to start a visit and to make it wanted. */
function testsOf({ filter, walk }: Query): Filter[] {
  if (!walk) return [filter];
  if (walk.kind === "funnel") return walk.steps.map((step) => both(filter, step));
  return [
    { ...EVERYTHING, where: filter.where },
    { ...filter, where: EVERYTHING.where },
  ];
}

function columnOf(dimension: string, matches: Match[], keepsNames: boolean): ScanColumn {
  const maskOf = (passes: (match: Match) => boolean): number =>
    matches.reduce((mask, match, test) => mask | (Number(passes(match)) << test), 0);
  const names = new Set(matches.flatMap((match) => [...match.names]));
  return {
    dimension,
    masks: new Map(Array.from(names, (name) => [name, maskOf((match) => match.has(name))])),
    otherMask: maskOf(({ isNegated }) => isNegated),
    keepsNames,
  };
}

export class QueryScan {
  readonly reader: EventReader;
  /** The column that it groups by, if it does. */
  readonly column: number | undefined;
  readonly #sequences: Map<string, number> | undefined;
  /** By day, the index of its first hour or minute among the clock's, and their starts. */
  readonly #periods = new Map<number, { first: number; starts: number[] }>();

  /** With `fromSequences`, requires: the query is a funnel whose steps each list some event names, and ask no more. */
  constructor(
    private readonly space: Namespace,
    private readonly query: Query,
    fromSequences = false,
  ) {
    const { by, filter, walk, clock } = query;
    const [tests, dimensions] = [testsOf(query), dimensionsOf(query)];
    const index =
      typeof by === "object" ? 2 + dimensions.indexOf(by.dimension) : ["event", "item"].indexOf(String(by));
    this.column = index < 0 ? undefined : index;
    const columns = [
      columnOf(
        "",
        tests.map(({ event }) => event),
        index === 0,
      ),
      columnOf(
        "",
        tests.map(({ item }) => item),
        index === 1,
      ),
      ...dimensions.map((name, at) =>
        columnOf(
          name,
          tests.map(({ where }) => where.get(name) ?? ANY),
          index === 2 + at,
        ),
      ),
    ];
    if (fromSequences) [this.#sequences, columns[0]] = [columns[0].masks, columns[1]];
    this.reader = new EventReader(space, {
      testCount: tests.length,
      columns,
      groupBy: this.column ?? (by && "time"),
      takesAll: walk?.kind === "visits",
      among: filter.among && joinShards(space, filter.among),
    });
    for (const [first, start] of clock?.starts.entries() ?? []) {
      const day = space.zone.dayOf(start);
      if (!this.#periods.has(day)) this.#periods.set(day, { first, starts: [] });
      this.#periods.get(day)?.starts.push(start);
    }
    const { days } = query;
    if (walk?.kind === "funnel" && days[days.length - 1] - days[0] > LONGEST_WALK_IN_DAYS)
      throw new RangeError("An ordered funnel spans 8,900 years at most");
  }

  /** One pass over the query's days. `onWindow` may take the scan's results, and `onDay` hears of each day before its rows. */
  async pass(hooks: { onWindow?(): void; onDay?(day: number): void } = {}): Promise<void> {
    const reading: Reading = {
      sequences: this.#sequences,
      startDay: (day, at) => {
        hooks.onDay?.(day);
        this.#startDay(day, at);
      },
      needsEvents: !this.#sequences,
    };
    try {
      for await (const _ of this.reader.read(this.query.days, reading)) hooks.onWindow?.();
    } catch (error) {
      throw error instanceof MemoryFull
        ? new RangeError("The question needs more memory than there is")
        : error;
    }
  }

  #startDay(day: number, at: number): void {
    const { days, clock, stretch, walk } = this.query;
    // A funnel compares times across days. A visit only needs to know that the day has changed.
    const origin = walk?.kind === "visits" ? at * 2 ** DAY_BITS : (day - days[0]) * DAY;
    const periods = this.#periods.get(day);
    if (!clock || !periods) {
      const { start = -Infinity, end = Infinity } = stretch ?? {};
      const [earliest, latest] = WHOLE_DAY;
      const bounds = [Math.max(earliest, start - originOf(day)), Math.min(latest, end - originOf(day))];
      this.reader.scan.startDay(origin, at, bounds);
      return;
    }
    const { first, starts } = periods;
    const bounds = [...starts, this.space.zone.endOf(starts[starts.length - 1], clock.grain.length)];
    this.reader.scan.startDay(
      origin,
      first,
      bounds.map((time) => time - originOf(day)),
    );
  }
}
