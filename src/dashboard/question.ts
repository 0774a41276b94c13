// Reads a question from a query string, which may come from anyone.

import { oneOf, shown, wholeNumber } from "../analytics/checks.js";
import { spanOf } from "../analytics/time/days.js";
import type { Conditions } from "../analytics/types.js";
import { conditionsOf, filtersIn, isFilter } from "./filters.js";
import {
  GRAINS,
  type Grain,
  MAX_COHORTS,
  MAX_POINTS,
  MAX_ROWS,
  MAX_STEPS,
  PARAMETERS,
  type Range,
  type Sort,
  type Topic,
  takes,
} from "./protocol.js";
import { periodsIn } from "./ranges.js";
import { parseStep, type Step } from "./steps.js";

const MAX_QUERY_LENGTH = 8192;
const TOPICS = Object.keys(PARAMETERS) as Topic[];

const EVENT_SORTS: Sort[] = ["events", "users", "sum", "name"];
const VISIT_SORTS: Sort[] = ["visits", "users", "bounceRate", "meanDuration", "name"];

export interface Question {
  topic: Topic;
  range: Range;
  filter: Conditions;
  isFiltered: boolean;
  /** What totals are compared with: as many days just before, or the same days of the month before. */
  against: "days" | "month";
  by: Grain;
  limit: number;
  sort: Sort | undefined;
  /** Puts the least first, or names from Z to A. */
  isReversed: boolean;
  dimension: string | undefined;
  cohort: { startEvent?: string; returnEvent?: string; unbounded?: boolean };
  steps: Step[];
  isOrdered: boolean;
  within: number | undefined;
}

function checkNames(params: URLSearchParams, topic: Topic): void {
  for (const name of params.keys()) {
    if (name !== "ask" && !takes(topic, name)) {
      throw new RangeError(`${topic} has no parameter ${shown(name)}`);
    }
    if (name !== "step" && !isFilter(name) && params.getAll(name).length > 1)
      throw new RangeError(`${shown(name)} is given twice`);
  }
}

function checkLength(range: Range, by: Grain, most: number): void {
  spanOf(range);
  if (periodsIn(range, by) > most) throw new RangeError(`The range has more than ${most} ${by}s`);
}

/** Throws a RangeError that says what is wrong. */
export function parseQuestion(query: string): Question {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new RangeError(`A question has at most ${MAX_QUERY_LENGTH} characters`);
  }
  const params = new URLSearchParams(query);
  const topic = oneOf(params.get("ask"), "ask", TOPICS);
  checkNames(params, topic);

  const text = (name: string): string | undefined => params.get(name) || undefined;
  const flag = (name: string): boolean => oneOf(text(name) ?? "false", name, ["true", "false"]) === "true";
  function count(name: string, most: number): number | undefined {
    const digits = text(name);
    return digits ? wholeNumber(/^\d+$/.test(digits) ? Number(digits) : digits, name, most) : undefined;
  }

  const range = { from: text("from") ?? "", to: text("to") ?? "" };
  const by = oneOf(text("by") ?? "day", "by", topic === "series" ? GRAINS : GRAINS.slice(1));
  if (takes(topic, "from")) {
    // Retention is worked out for each day, whatever periods it is then added up in.
    const unit = topic === "retention" ? "day" : takes(topic, "by") ? by : "month";
    checkLength(range, unit, topic === "cohorts" ? MAX_COHORTS : MAX_POINTS);
  }
  const steps = params.getAll("step").map(parseStep);
  if (topic === "funnel") wholeNumber(steps.length, "The number of steps", MAX_STEPS);
  if (steps.some(({ name }) => name === "")) throw new RangeError("Each step must have a name");
  if (topic === "breakdown" && !text("dimension")) throw new RangeError("breakdown needs a dimension");
  if (topic === "funnel" && !flag("ordered") && (text("within") ?? text("dimension")))
    throw new RangeError("within and dimension need ordered=true");
  const sorts = topic === "entries" || topic === "exits" ? VISIT_SORTS : EVENT_SORTS;
  const filters = filtersIn(params);

  return {
    topic,
    range,
    filter: conditionsOf(filters),
    isFiltered: filters.length > 0,
    against: oneOf(text("against") ?? "days", "against", ["days", "month"]),
    by,
    limit: count("limit", MAX_ROWS) ?? 10,
    sort: text("sort") ? oneOf(text("sort"), "sort", sorts) : undefined,
    isReversed: flag("reverse"),
    dimension: text("dimension"),
    cohort: {
      startEvent: text("startEvent"),
      returnEvent: text("returnEvent"),
      unbounded: flag("unbounded"),
    },
    steps,
    isOrdered: flag("ordered"),
    within: count("within", Number.MAX_SAFE_INTEGER),
  };
}
