// Reads a question from a query string, which may come from anyone.

import { oneOf, shown, wholeNumber } from "../analytics/checks.js";
import { spanOf } from "../analytics/time/days.js";
import {
  GRAINS,
  type Grain,
  MAX_COHORTS,
  MAX_POINTS,
  MAX_ROWS,
  MAX_STEPS,
  PARAMETERS,
  type Range,
  type Topic,
  takes,
  WHERE,
} from "./protocol.js";
import { periodsIn } from "./ranges.js";

const MAX_QUERY_LENGTH = 8192;
const TOPICS = Object.keys(PARAMETERS) as Topic[];

export interface Filter {
  event?: string;
  where?: Record<string, string | null>;
}

export interface Question {
  topic: Topic;
  range: Range;
  filter: Filter;
  by: Grain;
  limit: number;
  dimension: string;
  cohort: { startEvent?: string; returnEvent?: string; unbounded?: boolean };
  steps: string[];
  order: { ordered?: boolean; within?: number };
}

function checkNames(params: URLSearchParams, topic: Topic): void {
  for (const name of params.keys()) {
    if (name !== "ask" && !takes(topic, name)) {
      throw new RangeError(`${topic} has no parameter ${shown(name)}`);
    }
    if (name !== "step" && params.getAll(name).length > 1)
      throw new RangeError(`${shown(name)} is given twice`);
  }
}

function checkLength(range: Range, by: Grain, most: number): void {
  spanOf(range);
  if (periodsIn(range, by) > most) throw new RangeError(`The range has more than ${most} ${by}s`);
}

/** Leaves out what was not given, so that `Analytics` is asked only for the options in use. */
const given = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

/** Throws a RangeError that says what is wrong. */
export function parseQuestion(query: string): Question {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new RangeError(`A question has at most ${MAX_QUERY_LENGTH} characters`);
  }
  const params = new URLSearchParams(query);
  const topic = oneOf(params.get("ask"), "ask", TOPICS);
  checkNames(params, topic);

  const text = (name: string): string | undefined => params.get(name) || undefined;
  const flag = (name: string): true | undefined =>
    oneOf(text(name) ?? "false", name, ["true", "false"]) === "true" || undefined;
  function count(name: string, most: number): number | undefined {
    const digits = text(name);
    return digits ? wholeNumber(/^\d+$/.test(digits) ? Number(digits) : digits, name, most) : undefined;
  }

  const range = { from: text("from") ?? "", to: text("to") ?? "" };
  const by = oneOf(text("by") ?? "day", "by", topic === "cohorts" ? GRAINS.slice(1) : GRAINS);
  if (takes(topic, "from")) {
    checkLength(range, takes(topic, "by") ? by : "month", topic === "cohorts" ? MAX_COHORTS : MAX_POINTS);
  }
  const steps = params.getAll("step");
  if (topic === "funnel") wholeNumber(steps.length, "The number of steps", MAX_STEPS);
  const conditions = [...params]
    .filter(([name]) => name.startsWith(WHERE))
    .map(([name, value]) => [name.slice(WHERE.length), value || null] as const);

  return {
    topic,
    range,
    filter: given({
      event: text("event"),
      where: conditions.length > 0 ? Object.fromEntries(conditions) : undefined,
    }),
    by,
    limit: count("limit", MAX_ROWS) ?? 10,
    dimension: text("dimension") ?? "",
    cohort: given({
      startEvent: text("startEvent"),
      returnEvent: text("returnEvent"),
      unbounded: flag("unbounded"),
    }),
    steps,
    order: given({ ordered: flag("ordered"), within: count("within", Number.MAX_SAFE_INTEGER) }),
  };
}
