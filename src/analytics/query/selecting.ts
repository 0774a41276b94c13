// From a selection's `event` and `where` to the cells or plain keys that hold its events.

import { admittedKey } from "../indexes/summaries/admission.js";
import { type Bucket, dayBucket } from "../time/buckets.js";
import { type Cell, isLacking, readCells, spellValues } from "../indexes/summaries/cells.js";
import { asStored, nameOf, propOf, shown } from "../checks.js";
import { dayName, spanOf } from "../time/days.js";
import { type Facet, WHOLE } from "../schema/features.js";
import type { Namespace } from "../schema/namespace.js";
import type { Place } from "../people/places.js";
import { allFinished } from "../store/port.js";
import type { Selection } from "../types.js";
import { requireCovered } from "./coverage.js";

export const SELECTION_FIELDS = ["from", "to", "event", "where"];

export class Filter {
  readonly event: string;
  /** The empty string stands for events that lack the dimension. */
  readonly where = new Map<string, string>();
  readonly facet: Facet;

  /** `by` is a dimension to tell apart besides. Requires: the namespace is open. */
  constructor(space: Namespace, { event, where = {} }: Selection, by?: string) {
    if (typeof where !== "object" || where === null || Array.isArray(where))
      throw new TypeError(`where must be an object such as { country: "FR" }, not ${shown(where)}`);
    this.event = asStored(nameOf(event, "event"));
    for (const [name, value] of Object.entries(where)) {
      if (value !== undefined) this.where.set(name, asStored(propOf(value, `where.${name}`)));
    }
    this.facet = space.features.facetWith([...this.where.keys(), ...(by === undefined ? [] : [by])]);
  }
}

/** Tells for each spelt value whether all of its events of a day have cells of their own. Requires: the day has others. */
export async function areWhole(
  space: Namespace,
  day: number,
  facet: Facet,
  values: string[],
): Promise<boolean[]> {
  if (values.length === 0) return [];
  const [home] = space.shards;
  const [scores, [merged, ...vouched]] = (await space.readEach(home, [
    ["zmscore", admittedKey(space, day, facet), values],
    // Each merged source that had others counts under "", and under each value that was whole there.
    ["hmget", home.key("vouched", dayName(day), facet.name), "", values],
  ])) as unknown[][];
  return values.map(
    (value, at) => isLacking(value) || (scores[at] !== null && Number(vouched[at]) === Number(merged)),
  );
}

export interface Slice {
  cells: Cell[];
  /** The days on which some of the wanted events may be among the others. */
  capped: number[];
}

export async function readSlice(
  space: Namespace,
  filter: Filter,
  buckets: Bucket[],
  withSums = false,
): Promise<Slice> {
  const { event, where, facet } = filter;
  const lists = await allFinished(
    buckets.flatMap((bucket) =>
      space.shards.map((shard) => readCells(space, shard, bucket, facet, withSums)),
    ),
  );
  const cells = lists.flat().filter((cell) => event === "" || cell.event === event);
  if (where.size === 0) return { cells, capped: [] };
  const days = [...new Set(cells.filter(({ isOther }) => isOther).map(({ bucket }) => bucket.day))];
  const spelt = spellValues(facet.dimensions.map((name) => where.get(name) ?? ""));
  const verdicts = await allFinished(
    days.map(
      async (day) =>
        where.size === facet.dimensions.length && (await areWhole(space, day, facet, [spelt]))[0],
    ),
  );
  return {
    cells: cells.filter(
      (cell) => !cell.isOther && [...where].every(([name, value]) => cell.valueFor(name) === value),
    ),
    capped: days.filter((_, at) => !verdicts[at]),
  };
}

export function refuseCapped({ facet }: Filter, days: readonly number[]): void {
  if (days.length === 0) return;
  throw new RangeError(
    `On ${dayName(days[0])}, ${facet.declaration} had values past its cap of ${facet.cap} a day, or too long, which were ` +
      "counted together. Some events that where asks for may be among them: choose other days",
  );
}

/** The cells of these days, if they hold exactly the filter's events. */
export async function wholeCells(
  space: Namespace,
  filter: Filter,
  days: number[],
  withSums = false,
): Promise<Cell[]> {
  if (filter.facet !== WHOLE) await requireCovered(space, filter.facet.choice, days);
  const { cells, capped } = await readSlice(
    space,
    filter,
    days.map((day) => dayBucket(space.zone, day)),
    withSums,
  );
  refuseCapped(filter, capped);
  return cells;
}

export const plainPlaces = (space: Namespace, days: readonly number[], event: string): Place[] =>
  days.map((day) => ({ bucket: dayBucket(space.zone, day), event }));

/** Where the selection's users are. `recorded` is every day that may be in its range. */
export async function placesOf(space: Namespace, selection: Selection, recorded: number[]): Promise<Place[]> {
  const { first, last } = spanOf(selection);
  const days = recorded.filter((day) => day >= first && day <= last);
  const filter = new Filter(space, selection);
  return filter.facet === WHOLE ? plainPlaces(space, days, filter.event) : wholeCells(space, filter, days);
}
