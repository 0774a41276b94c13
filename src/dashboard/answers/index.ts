// Answers the page's questions from an `Analytics`. Nothing in this folder writes.

import { type Answers, PERCENTILES, type Topic } from "../protocol.js";
import type { Question } from "../question.js";
import type { Subject } from "../subject.js";
import { cohorts } from "./cohorts.js";
import { funnel } from "./funnel.js";
import { type Known, knownOf, outline } from "./outline.js";
import { active, retention, series, visits } from "./over-time.js";
import { breakdown, entries, events, exits, top, trending } from "./rankings.js";
import { minutes, online } from "./recent.js";
import { refusalFor } from "./refusals.js";
import { totals } from "./totals.js";

const ANSWERS: { [T in Topic]: (known: Known, question: Question) => Promise<Answers[T]> } = {
  outline,
  totals,
  series,
  visits,
  retention,
  active,
  online,
  minutes,
  top,
  entries,
  exits,
  trending,
  events,
  breakdown,
  values: ({ site }, { range, filter }) => site.stats({ ...range, ...filter, percentiles: PERCENTILES }),
  cohorts,
  funnel,
};

/** Rejects with a `Refusal` if the site cannot answer, and with the store's own error if that fails. */
export async function answer(subject: Subject, question: Question): Promise<unknown> {
  await subject.prepare?.();
  const known = await knownOf(subject);
  try {
    return await ANSWERS[question.topic](known, question);
  } catch (error) {
    throw refusalFor(error) ?? error;
  }
}
