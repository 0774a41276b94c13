// The answers with a row for each period. A period that is not whole is marked.

import { ifCovered } from "../../analytics/errors.js";
import { sumOf } from "../../analytics/lists.js";
import { HOURS } from "../../analytics/time/buckets.js";
import type { Period } from "../../analytics/types.js";
import type { ActiveUsers, Answers, Covered, Range } from "../protocol.js";
import type { Question } from "../question.js";
import { addDays, daysUpTo, lengthOf, periodAround, periodsIn } from "../ranges.js";
import { type Coverage, coverageOf, markOf } from "./coverage.js";
import type { Known } from "./outline.js";
import { requireExactUsers } from "./refusals.js";
import { returnsOf } from "./sums.js";

/** Each date of active users costs three counts. */
const MAX_ACTIVE_DATES = 16;

async function hours(
  { site, now, firstDay }: Known,
  { range, filter }: Question,
): Promise<Answers["series"]> {
  const rows = await site.series({ ...range, ...filter, by: "hour" });
  return rows
    .filter(({ period, events }) => events > 0 || Date.parse(period) <= now)
    .map((row) => {
      if (row.events === 0 && row.period < (firstDay ?? "")) return { ...row, coverage: "none" };
      return Date.parse(row.period) + HOURS.length > now ? { ...row, coverage: "part" } : row;
    });
}

export async function series(known: Known, question: Question): Promise<Answers["series"]> {
  const { range, filter, by } = question;
  if (by === "hour") return hours(known, question);
  const coverage = await coverageOf(known);
  const rows = await known.site.series({ ...range, ...filter, by });
  return rows.map((row) => {
    const mark = markOf(coverage, periodAround(row.period, by), range);
    // A stray event may lie outside the days that count as recorded.
    return { ...row, ...(mark.coverage && row.events > 0 ? { coverage: "part" } : mark) };
  });
}

/** Makes a row for each period of the question from its days. */
function byPeriod<Row>(
  coverage: Coverage,
  question: Question,
  rowOf: (days: Range) => Row,
): (Row & Covered)[] {
  const { range, by } = question;
  return Array.from({ length: periodsIn(range, by) }, (_, later) => {
    const days = periodAround(range.from, by as Period, later);
    return { period: days.from, ...rowOf(days), ...markOf(coverage, days, range) };
  });
}

const isIn = ({ from, to }: Range, day: string | null): boolean => day !== null && from <= day && day <= to;

/** No visit goes past midnight, so a period's figures are the sums of its days'. */
export async function visits(known: Known, question: Question): Promise<Answers["visits"]> {
  requireExactUsers(known);
  const all = await known.site.visits({ ...question.range, ...question.filter, by: "day" });
  return byPeriod(await coverageOf(known), question, (days) => {
    const own = all.filter(({ name }) => isIn(days, name));
    const [count, bounces, duration] = (["visits", "bounces", "duration"] as const).map((figure) =>
      sumOf(own.map((day) => day[figure])),
    );
    return { visits: count, bounces, duration };
  });
}

export async function retention(known: Known, question: Question): Promise<Answers["retention"]> {
  requireExactUsers(known);
  const all = await known.site.series({ ...question.range, ...question.filter, by: "day" });
  const coverage = await coverageOf(known);
  return byPeriod(coverage, question, (days) =>
    returnsOf(all.filter(({ period }) => isIn(days, period) && period <= coverage.recorded.to)),
  );
}

export async function active(known: Known, { range, filter }: Question): Promise<Answers["active"]> {
  const { site, keptFrom } = known;
  const coverage = await coverageOf(known);
  const length = lengthOf(range);
  // Whole weeks apart, the dates fall on one weekday, and so can be compared.
  const stride = length <= MAX_ACTIVE_DATES ? 1 : 7 * Math.ceil(length / MAX_ACTIVE_DATES / 7);
  async function usersUpTo(day: string, count: number): Promise<number | null> {
    const days = daysUpTo(day, count);
    if (keptFrom !== null && days.from < keptFrom) return null;
    return (await ifCovered(site.uniques({ ...days, ...filter }))) ?? null;
  }
  const rows: ActiveUsers[] = [];
  for (let back = 0; back < length; back += stride) {
    const period = addDays(range.to, -back);
    const day = daysUpTo(period, 1);
    rows.unshift({
      period,
      daily: await site.uniques({ ...day, ...filter }),
      weekly: await usersUpTo(period, 7),
      monthly: await usersUpTo(period, 30),
      ...markOf(coverage, day, range),
    });
  }
  return rows;
}
