import type { Period } from "../../analytics/types.js";
import type { Answers } from "../protocol.js";
import type { Question } from "../question.js";
import { periodAround } from "../ranges.js";
import { coverageOf, markOf } from "./coverage.js";
import type { Known } from "./outline.js";
import { requireExactUsers } from "./refusals.js";

const PERIODS_FOLLOWED = 12;

export async function cohorts(known: Known, question: Question): Promise<Answers["cohorts"]> {
  requireExactUsers(known);
  const { range, filter, cohort } = question;
  const by = question.by as Period;
  const coverage = await coverageOf(known);
  const rows = await known.site.cohorts({ ...range, ...filter, ...cohort, by, periods: PERIODS_FOLLOWED });
  return rows.map((row) => {
    const unfinished = row.retained.findIndex(
      (_, at) => periodAround(row.period, by, at + 1).to > coverage.whole.to,
    );
    return {
      ...row,
      ...markOf(coverage, periodAround(row.period, by), range),
      ...(unfinished >= 0 && { unfinished }),
    };
  });
}
