// Answers from cells, which have added up one mix of dimensions as the events came.

import { shown } from "../../checks.js";
import { NotCoveredError } from "../../errors.js";
import { BIN_COUNT, Histogram } from "../../histogram.js";
import { bucketsIn } from "../../indexes/calendar.js";
import { eventsOn } from "../../indexes/counters.js";
import { areWhole, isCapped } from "../../indexes/summaries/admission.js";
import {
  type Cell,
  cellName,
  eventsIn,
  LONGEST_VALUE,
  readCells,
  spellOthers,
  spellValues,
} from "../../indexes/summaries/cells.js";
import { allFinished, groupBy } from "../../lists.js";
import { Facet, WHOLE } from "../../schema/features.js";
import { escaped } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import type { Ranking } from "../../store/store.js";
import { storeOf } from "../../store/stores.js";
import { Sum } from "../../sums.js";
import { dayBucket, timeName } from "../../time/buckets.js";
import { dayName } from "../../time/days.js";
import { coverageOf, summaryChoices } from "../coverage.js";
import type { Filter } from "../filter.js";
import { ANY } from "../filter.js";
import type { Clock, Origin, Query, Verdict } from "../query.js";
import { dimensionsOf, withUsers } from "../query.js";

/** With more than this, reading all of a bucket's cells is no slower than naming them. */
const MOST_NAMED_CELLS = 1000;

const isLong = (value: string): boolean => value.length > LONGEST_VALUE;

const facetOf = ({ features }: Namespace, query: Query): Facet | undefined =>
  features.facetWith(dimensionsOf(query));

/** The escaped values of the cells that the filter asks for, if it names them all. */
function valuesNamedBy({ where }: Filter, facet: Facet): string[] | undefined {
  let combinations: string[][] = [[]];
  for (const dimension of facet.dimensions) {
    const { names, isNegated } = where.get(dimension) ?? ANY;
    if (isNegated || combinations.length * names.size > MOST_NAMED_CELLS || [...names].some(isLong))
      return undefined;
    combinations = combinations.flatMap((before) => Array.from(names, (name) => [...before, name]));
  }
  return combinations.map(spellValues);
}

/** The cells of the filter's event names. If it names its values, the others are not read. */
async function readCandidates(space: Namespace, query: Query, facet: Facet): Promise<Cell[]> {
  const { filter, clock, days } = query;
  const values = facet === WHOLE ? undefined : valuesNamedBy(filter, facet);
  const buckets = clock
    ? await bucketsIn(space, space.shards, clock.grain, clock.starts[0] ?? 0, clock.starts.at(-1) ?? -1)
    : days.map((day) => dayBucket(space.zone, day));
  const lists = await allFinished(
    Array.from(
      groupBy(buckets, ({ day }) => day),
      async ([day, own]) => {
        const events = values && [
          ...(filter.event.isNegated ? ["", ...(await eventsOn(space, day))] : filter.event.names),
        ];
        const names =
          values && events && events.length * values.length <= MOST_NAMED_CELLS
            ? events.flatMap((event) =>
                [...values, spellOthers(facet)].map((spelt) => cellName(escaped(event), facet, spelt)),
              )
            : undefined;
        const options = { withSums: query.sums, names };
        return allFinished(
          own.flatMap((bucket) =>
            space.shards.map((shard) => readCells(space, shard, bucket, facet, options)),
          ),
        );
      },
    ),
  );
  return lists.flat(2).filter(({ event }) => filter.event.has(event));
}

/** Whether the filter can tell of a day's cell of the others that all of its events match, or that none does. */
async function canPlaceOthers(space: Namespace, day: number, facet: Facet, filter: Filter): Promise<boolean> {
  const values = valuesNamedBy(filter, facet);
  if (values) return (await areWhole(space, day, facet, values)).every(Boolean);
  return facet.dimensions.length === 1 && !(await isCapped(space, day, facet));
}

/** The cells that hold exactly the query's events. It throws if a cap has mixed some of those with others. */
async function cellsOf(space: Namespace, query: Query): Promise<Cell[]> {
  const { filter } = query;
  const facet = facetOf(space, query) ?? WHOLE;
  const cells = await readCandidates(space, query, facet);
  if (filter.where.size === 0) return cells;
  const conditions = [...filter.where];
  const longIn = conditions
    .filter(([, { names }]) => [...names].some(isLong))
    .map(([dimension]) => dimension);
  const doubtful = cells.filter((cell) => longIn.some((dimension) => cell.valueFor(dimension) === undefined));
  const mixed = doubtful.map(({ bucket }) => bucket.day);
  for (const day of new Set(cells.filter(({ isOther }) => isOther).map(({ bucket }) => bucket.day)))
    if (!(await canPlaceOthers(space, day, facet, filter))) mixed.push(day);
  if (mixed.length > 0) {
    const last = mixed.reduce((a, b) => Math.max(a, b));
    throw new NotCoveredError(
      `On ${dayName(last)}, ${facet.declaration} had values past its cap of ${facet.cap} a day, or too long, which were ` +
        "counted together. Some events that where asks for may be among them: choose other days, or turn on keepEvents",
      "keepEvents",
      dayName(last + 1),
    );
  }
  return cells.filter((cell) =>
    conditions.every(([dimension, match]) => {
      const value = cell.valueFor(dimension);
      return value === undefined ? match.isNegated : match.has(value);
    }),
  );
}

function groupNameOf(cell: Cell, by: Query["by"]): string | undefined {
  if (typeof by === "object") return cell.valueFor(by.dimension);
  if (by === "day" || by === "clock") return String(by === "day" ? cell.bucket.day : cell.bucket.start);
  return by === "event" ? cell.event : "";
}

/** Tells for each value whether some of its events may be among `others`. */
async function arePartial(space: Namespace, others: Cell[], values: string[]): Promise<boolean[]> {
  const days = [...new Set(others.map(({ bucket }) => bucket.day))];
  if (days.length === 0 || others[0].facet.dimensions.length > 1) return values.map(() => days.length > 0);
  const spelt = values.map((value) => spellValues([value]));
  const verdicts = await allFinished(days.map((day) => areWhole(space, day, others[0].facet, spelt)));
  return values.map((_, at) => verdicts.some((ofDay) => !ofDay[at]));
}

const addUp = (
  space: Namespace,
  cells: Cell[],
  kind: "items" | "histogram",
  limit: number,
): Promise<Ranking> =>
  storeOf(space).topOfHashes(
    cells.map((cell) => [cell.shard, cell.key(kind)]),
    limit,
  );

const lacking = (option: string, question: string): NotCoveredError =>
  new NotCoveredError(`${question} needs the option ${option}, or keepEvents`, option);

function clockVerdict(space: Namespace, { grain, starts }: Clock, days: number[]): Verdict {
  const { zone } = space;
  if (!space.features[grain.option]) return lacking(grain.option, `A question by ${grain.name}`);
  const oldest = space.retention.oldestKeptStart(grain, space.now());
  if (!starts.some((start) => start < oldest && zone.dayOf(start) === days[0])) return true;
  const first = zone.endOf(oldest - 1, grain.length);
  return new NotCoveredError(
    `The question reaches back further than ${grain.option}: the first ${grain.name} that is kept is ${timeName(zone, first)}`,
    grain.option,
    dayName(zone.dayOf(first - 1) + 1),
  );
}

export const summaries: Origin = {
  async judge(space, query) {
    const { filter, by, users, clock } = query;
    if (!space.features.hasSummaries || query.walk || query.atLeast || filter.among || !filter.item.isAny)
      return false;
    const facet = facetOf(space, query);
    if (!facet) {
      const wanted = new Facet(dimensionsOf(query).sort());
      return new NotCoveredError(
        `${wanted.dimensions.map(shown).join(" and ")} were not declared together: add ${wanted.declaration} to dimensions, or turn on keepEvents`,
        "keepEvents",
      );
    }
    if (by === "item" && (users || query.sums)) return false;
    // By event name alone, a day has cells only for its values, and they have no users or items.
    if (facet === WHOLE && !clock && (users || by === "item" || !space.features.values)) return false;
    const verdict = clock ? clockVerdict(space, clock, query.days) : true;
    if (verdict !== true) return verdict;
    const ofWhole = clock ? [] : ["values"];
    return coverageOf(space, query, [
      ...summaryChoices(space),
      ...(clock ? [clock.grain.option] : []),
      ...(facet === WHOLE ? ofWhole : [facet.choice]),
    ]);
  },

  async groups(space, query) {
    const { by, best } = query;
    const cells = await cellsOf(space, query);
    if (by === "item")
      return (await addUp(space, cells, "items", best?.limit ?? Infinity)).map(([name, events]) => ({
        name,
        events,
      }));
    const all = Array.from(
      groupBy(by === "event" ? cells.filter(({ event }) => event !== "") : cells, (cell) =>
        groupNameOf(cell, by),
      ),
      ([name, own]) => ({ name, cells: own, events: eventsIn(own), sum: Sum.of(own) }),
    );
    const groups = await withUsers(space, query, all, (group) => group.cells);
    if (query.percentiles) {
      const histogram = new Histogram(await addUp(space, cells, "histogram", BIN_COUNT));
      return groups.map((group) => ({ ...group, histogram }));
    }
    const others = typeof by === "object" ? cells.filter(({ isOther }) => isOther) : [];
    const partial = await arePartial(
      space,
      others,
      groups.map(({ name }) => name ?? ""),
    );
    return groups.map((group, at) => ({ ...group, isPartial: partial[at] }));
  },

  audiences: cellsOf,
};
