// The recorded days, laid out for questions with one row a period.

import { oneOf } from "../checks.js";
import { groupBy } from "../lists.js";
import type { Audience } from "../people/places.js";
import type { ExactPlan } from "../store/plan.js";
import {
  clustersOf,
  dayName,
  firstDayOf,
  LONGEST_GAP_IN_DAYS,
  PERIODS,
  periodOf,
  type Span,
  spanOf,
} from "../time/days.js";
import type { DayRange, Period } from "../types.js";
import { MAX_ROWS } from "./limits.js";

/** More days than this are data and no slip. */
const MOST_STRAY_DAYS = 3;
/** A cluster of any size is a slip if it ends this long before the latest day: a hundred years. */
const LONGEST_HISTORY = 36_525;

/** Where open ends stop: at the first and last recorded days, less strays such as 1970-01-01 or 2999-12-31. */
export function spanOfData(recorded: number[], today: number): Span {
  const clusters = clustersOf(recorded, (day) => ({ first: day, last: day }));
  const distance = (days: number[]): number => Math.max(days[0] - today, today - days[days.length - 1]);
  const nearest = clusters.reduce(
    (best, days) => (distance(days) < distance(best) ? days : best),
    clusters[0],
  );
  const kept = clusters.filter(
    (days) => days === nearest || (days[0] < today && days.length > MOST_STRAY_DAYS),
  );
  const last = kept.at(-1)?.at(-1) ?? -Infinity;
  const earliest = kept.find((days) => days[days.length - 1] >= last - LONGEST_HISTORY);
  return { first: earliest?.[0] ?? Infinity, last };
}

/** The recorded days, laid out over the periods that a range touches. */
export class Timeline {
  readonly periods: number[] = [];
  /** The recorded days before the range. */
  readonly earlier: number[];
  readonly inRange: number[];
  /** The last day on which anyone can have been active. */
  readonly present: number;
  readonly #by: Period;
  readonly #first: number;
  readonly #last: number;
  readonly #days = new Map<number, number[]>();

  constructor(recorded: number[], range: DayRange, by: Period, today: number) {
    const span = spanOf(range);
    this.#by = oneOf(by, "by", PERIODS);
    const data = spanOfData(recorded, today);
    // A given end that lies among strays is asking about them.
    const isEarly = range.to !== undefined && span.last < data.first;
    const isLate = range.from !== undefined && span.first > data.last;
    const near = (end: number): number[] =>
      recorded.filter((day) => Math.abs(day - end) <= LONGEST_GAP_IN_DAYS);
    const first = (isEarly ? near(span.last)[0] : undefined) ?? data.first;
    const last = (isLate ? near(span.first).at(-1) : undefined) ?? data.last;
    this.#first = range.from === undefined ? first : span.first;
    this.#last = range.to === undefined ? last : span.last;
    this.present = Math.max(today, last);
    this.earlier = recorded.filter((day) => day < this.#first);
    this.inRange = recorded.filter((day) => day >= this.#first && day <= this.#last);
    for (const day of recorded) this.#days.set(periodOf(day, by), [...this.daysOf(periodOf(day, by)), day]);
    if (this.#first > this.#last) return;
    const [start, end] = [periodOf(this.#first, by), periodOf(this.#last, by)];
    if (end - start >= MAX_ROWS) throw new RangeError(`The range has more than ${MAX_ROWS} periods`);
    for (let period = start; period <= end; period++) this.periods.push(period);
  }

  /** Tells apart the days that a table must: by period and by side of the range's start, and those before the period before. */
  readonly sliceOf = (day: number): number => {
    const period = periodOf(day, this.#by);
    return period < this.periods[0] - 1 ? -Infinity : 2 * period + Number(day >= this.#first);
  };

  firstDayOf(period: number): number {
    return firstDayOf(period, this.#by);
  }

  nameOf(period: number): string {
    return dayName(this.firstDayOf(period));
  }

  daysOf(period: number): number[] {
    return this.#days.get(period) ?? [];
  }

  /** Less strays in the far future. */
  daysAfter(period: number): number[] {
    return [...this.#days]
      .flatMap(([own, days]) => (own > period ? days : []))
      .filter((day) => day <= this.present);
  }

  daysInRange(period: number): number[] {
    return this.daysOf(period).filter((day) => day >= this.#first && day <= this.#last);
  }
}

/** Gives a function that picks the audiences of some days. */
export function byDays(audiences: readonly Audience[]): (days: number[]) => Audience[] {
  const ofDay = groupBy(audiences, ({ bucket }) => bucket.day);
  return (days) => days.flatMap((day) => ofDay.get(day) ?? []);
}

/** Gives the key of the users of consecutive recorded days, making each union once. */
export function unionsOn(
  plan: ExactPlan,
  audiencesOn: (days: number[]) => Audience[],
): (days: number[]) => string {
  const made = new Map<string, string>();
  return (days) => {
    const name = `${days[0]}+${days.length}`;
    const key = made.get(name) ?? plan.union(plan.keysOf(audiencesOn(days)));
    made.set(name, key);
    return key;
  };
}
