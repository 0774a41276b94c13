// The one model behind every question: a range, a filter, a grouping and measures. The planner hands it to the first
// origin that can answer it.

import type { NotCoveredError } from "../errors.js";
import type { Histogram } from "../histogram.js";
import { allFinished, compareAsBytes } from "../lists.js";
import type { Audience, Place } from "../people/places.js";
import type { Namespace } from "../schema/namespace.js";
import type { Sum } from "../sums.js";
import type { Grain } from "../time/buckets.js";
import type { Sort } from "../types.js";
import type { Filter } from "./filter.js";
import { measure } from "./measure.js";

/** Hours or minutes in a row, by their starts. */
export interface Clock {
  grain: Grain;
  starts: number[];
}

export type Grouping = "day" | "clock" | "event" | "item" | { dimension: string };

/** A measure that follows each user's events in order of time. */
export type Walk =
  | { kind: "funnel"; steps: Filter[]; within: number; hasTimes: boolean }
  | { kind: "visits"; idle: number; byExit: boolean };

export interface Query {
  /** The recorded days of the range, in order. */
  days: number[];
  /** Narrows the days further. */
  clock?: Clock;
  /** Narrows the days to the instants from `start` and before `end`. Only a scan reads it, so it must not go to the planner. */
  stretch?: { start: number; end: number };
  filter: Filter;
  /** If it is left out, all events are one group. Events with no name or no item are in no group by those. */
  by?: Grouping;
  /** The measures. Events are always counted in groups. */
  users?: boolean;
  sums?: boolean;
  percentiles?: boolean;
  walk?: Walk;
  /** Gives only the `limit` groups with the most of something, best first. */
  best?: { sort: Sort | "visits"; limit: number };
}

/** A query for the users themselves, and not for figures. */
export interface AudienceQuery extends Pick<Query, "days" | "filter"> {
  /** Only users with so many events count. */
  atLeast?: number;
  /** Days with one slice need not be told apart, and may all be found under the first of them. By default, all have one. */
  sliceOf?(day: number): number;
}

export interface Group {
  /** A name, a day's number or a bucket's start. It is empty for events that lack a dimension, and undefined for a summary's others. */
  name: string | undefined;
  events: number;
  users?: number;
  sum?: Sum;
  histogram?: Histogram;
  /** Some of its events may be among the others. */
  isPartial?: boolean;
  /** A funnel's users at each step, or the visits, events, bounces and duration. */
  figures?: number[];
  medianTime?: number | null;
}

/** True if an origin can answer, false if it never could, and otherwise what it lacks. */
export type Verdict = boolean | NotCoveredError;

/** One of the things that answers can be worked out from. */
export interface Origin {
  judge(space: Namespace, query: Query & AudienceQuery): Promise<Verdict>;
  /** In no order, unless `best` has cut them down. Those with no events may be left out. */
  groups(space: Namespace, query: Query): Promise<Group[]>;
  audiences?(space: Namespace, query: AudienceQuery): Promise<Audience[]>;
}

export const dimensionsOf = ({ filter, by, walk }: Query): string[] => [
  ...new Set([
    ...[filter, ...(walk?.kind === "funnel" ? walk.steps : [])].flatMap(({ where }) => [...where.keys()]),
    ...(typeof by === "object" ? [by.dimension] : []),
  ]),
];

const scoreOf = (group: Group, sort: Sort | "visits"): number =>
  (sort === "visits" ? group.figures?.[0] : sort === "sum" ? group.sum?.total : group[sort]) ?? 0;

/** Among equals, items go as in ZREVRANGE. Other names go forwards, with the lacking and the others last. */
export function bestOf<T extends Group>(groups: T[], { best, by }: Query): T[] {
  if (!best) return groups;
  const rank = ({ name }: Group): number => (name === undefined ? 2 : name === "" ? 1 : 0);
  const direction = by === "item" && best.sort !== "visits" ? -1 : 1;
  return groups
    .sort(
      (a, b) =>
        scoreOf(b, best.sort) - scoreOf(a, best.sort) ||
        rank(a) - rank(b) ||
        direction * compareAsBytes(a.name ?? "", b.name ?? ""),
    )
    .slice(0, best.limit);
}

/** Counts the users of groups whose users are in keys, and only those of the best if the order does not depend on them. */
export async function withUsers<T extends Group>(
  space: Namespace,
  query: Query,
  groups: T[],
  placesOf: (group: T) => Place[] | Promise<Place[]>,
): Promise<T[]> {
  const wanted = query.best?.sort === "users" ? groups : bestOf(groups, query);
  if (!query.users) return wanted;
  const places = await allFinished(wanted.map(async (group) => placesOf(group)));
  const [users] = await measure(space, places.flat(), (plan) => [
    places.map((own) => plan.countAny(plan.keysOf(own))),
  ]);
  return wanted.map((group, at) => ({ ...group, users: users[at] }));
}
