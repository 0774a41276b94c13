// Settles between the columns that claim a role, by their first values.
import { DAY } from "../../analytics/time/days.js";
import { TimeZone } from "../../analytics/time/time-zone.js";
import { DATE_ORDERS, type Sampler } from "../types.js";
import type { Claim } from "./claims.js";
import { isPlaceholder } from "./names.js";
import { CLOCK_ALONE, TimeReader } from "./times.js";

const TIMES_TRIED = 200;

export interface Verdict {
  /** More than one is an ambiguity. */
  columns: number[];
  /** A column with a better name, and nothing of use in the sample. */
  passedOver?: number;
}

export const filledIn = (values: string[]): number =>
  values.reduce((count, value) => count + (value.trim() === "" || isPlaceholder(value.trim()) ? 0 : 1), 0);

const isUncontested = (claims: Claim[]): boolean =>
  claims.length === 1 && claims[0].columns.length === 1 && claims[0].by !== "nested";

/** The best claim that has columns which pass. With none, a column may still fill up further on. */
async function firstPassing(claims: Claim[], passes: (column: number) => Promise<boolean>): Promise<Verdict> {
  for (const claim of claims) {
    const columns: number[] = [];
    for (const column of claim.columns) if (await passes(column)) columns.push(column);
    if (columns.length === 0) continue;
    return {
      columns,
      passedOver: claim === claims[0] || claims[0].by !== "name" ? undefined : claims[0].columns[0],
    };
  }
  return { columns: claims.find(({ by }) => by !== "nested")?.columns ?? [] };
}

export const bestFilled = async (claims: Claim[], sample: Sampler): Promise<Verdict> =>
  isUncontested(claims) ? claims[0] : firstPassing(claims, async (at) => filledIn(await sample(at)) > 0);

/** A column's sample as times. Its dates may be in any order, so a row has a reading for each. */
class Times {
  readonly readings: number[][];
  readonly isEmpty: boolean;
  readonly areTimes: boolean;
  readonly haveClock: boolean;

  constructor(values: string[], readers: TimeReader[], hasDateBeside: boolean) {
    const step = Math.ceil(values.length / TIMES_TRIED);
    const tried = values.filter((_, at) => at % step === 0).map((value) => value.trim());
    this.readings = tried.map((text) => readers.map((reader) => reader.read(text)).filter(Number.isFinite));
    const clocks = hasDateBeside ? tried.filter((text) => CLOCK_ALONE.test(text)).length : 0;
    this.isEmpty = filledIn(tried) === 0;
    this.areTimes = 2 * (clocks + this.readings.filter((row) => row.length > 0).length) > filledIn(tried);
    this.haveClock = clocks > 0 || this.readings.some(([time = 0]) => time % DAY !== 0);
  }

  /** Whether these fall on the other's dates, in some zone. A sign-up time does not. */
  refine({ readings: dates }: Times): boolean {
    const agrees = (days: number[], row: number): boolean =>
      days.length === 0 ||
      days.some((day) => this.readings[row]?.some((time) => Math.abs(time - day - DAY / 2) <= 1.1 * DAY));
    return this.areTimes && this.haveClock && dates.filter(agrees).length >= 0.9 * dates.length;
  }
}

/** `dateAt` is a column of dates that a time of day can be joined to, or -1. */
export async function bestTime(claims: Claim[], sample: Sampler, dateAt: number): Promise<Verdict> {
  if (isUncontested(claims)) return claims[0];
  const readers = DATE_ORDERS.map((order) => new TimeReader(new TimeZone("UTC"), order));
  const times = new Map<number, Times>();
  for (const column of claims.flatMap(({ columns }) => columns)) {
    times.set(column, new Times(await sample(column), readers, dateAt >= 0));
  }
  const of = (column: number): Times => times.get(column) as Times;
  // If the plain time column is in a spelling that is not read, saying so beats counting by a birth date.
  const hasOwn = claims.some(({ by, columns }) => by === "name" && columns.some((at) => !of(at).isEmpty));
  const eligible = hasOwn ? claims.filter(({ by }) => by === "name") : claims;
  const verdict = await firstPassing(eligible, async (column) => of(column).areTimes);
  const dates = verdict.columns.filter((column) => of(column).areTimes && !of(column).haveClock);
  if (dates.length === 0) return verdict;
  const finer = [...times.keys()].find((column) => dates.every((date) => of(column).refine(of(date))));
  if (finer === undefined) return verdict;
  const rivals = verdict.columns.filter((column) => column !== finer && !dates.includes(column));
  return { ...verdict, columns: [finer, ...rivals] };
}
