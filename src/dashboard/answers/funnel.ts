import type { Conditions, Selection } from "../../analytics/types.js";
import type { Answers } from "../protocol.js";
import type { Question } from "../question.js";
import type { Known } from "./outline.js";
import { requireExactUsers } from "./refusals.js";

/**
 * A filter applies to every step. But no event can be both a "view" and a "buy", so a filter on a field that a step
 * names itself chooses users instead: those who had an event that matches all the filters.
 */
function selectionFor({ range, filter, steps }: Question): Selection {
  const clashing = steps.map(({ field }) => field).filter((field) => filter[field] !== undefined);
  if (clashing.length === 0) return { ...range, ...filter };
  const lifted = Object.fromEntries(clashing.map((field) => [field, undefined]));
  return { ...range, ...filter, ...lifted, among: { all: [{ ...range, ...filter }] } };
}

export async function funnel(known: Known, question: Question): Promise<Answers["funnel"]> {
  requireExactUsers(known);
  const { site } = known;
  const { steps, isOrdered, within, dimension } = question;
  const events = steps.map(({ field, name }): Conditions => ({ [field]: name }));
  const query = { ...selectionFor(question), events };
  if (!isOrdered) return { users: await site.funnel(query), medianTime: null };
  const [{ users, medianTime }] = await site.conversion({ ...query, within });
  if (!dimension) return { users, medianTime };
  return { users, medianTime, split: await site.conversion({ ...query, within, by: dimension }) };
}
