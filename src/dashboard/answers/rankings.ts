// The answers that rank names, in any order that the reader asks for.

import { ifCovered } from "../../analytics/errors.js";
import { MAX_LIMIT } from "../../analytics/query/limits.js";
import { rankEvents } from "../../analytics/query/ranking.js";
import type { Sort as LibrarySort, TopQuery } from "../../analytics/types.js";
import type { Answers, Sort } from "../protocol.js";
import type { Question } from "../question.js";
import { type Ranked, rankedOf, scoreOf } from "../scores.js";
import type { Known } from "./outline.js";
import { recentMinutesOf } from "./recent.js";
import { requireExactUsers } from "./refusals.js";

type Row = Parameters<typeof rankedOf>[0];

const byName = new Intl.Collator("en", { numeric: true }).compare;

/**
 * The library gives the rows with the most of the figures in `sorts`. For any other order, all rows are fetched and
 * sorted here. The first of `sorts` is the usual one.
 */
async function sorted<Given extends Sort, Own extends Row>(
  { sort: wanted, isReversed, limit }: Question,
  sorts: Given[],
  fetch: (order: { sort: Given; limit: number }) => Promise<Own[]>,
): Promise<Own[]> {
  const sort = wanted ?? sorts[0];
  const given = sorts.find((each) => each === sort);
  if (given && !isReversed) return fetch({ sort: given, limit });
  const rows = await fetch({ sort: sorts[0], limit: MAX_LIMIT });
  const compare = (a: Ranked, b: Ranked): number =>
    sort === "name" ? byName(a.name ?? "", b.name ?? "") : (scoreOf(b, sort) ?? 0) - (scoreOf(a, sort) ?? 0);
  const direction = isReversed ? -1 : 1;
  return rows.sort((a, b) => direction * compare(rankedOf(a), rankedOf(b))).slice(0, limit);
}

const SORTS: LibrarySort[] = ["events", "users", "sum"];

/** With a `sort`, rows have their users and sums if the site knows them. If it does not, they go by events. */
function items({ site }: Known, question: Question, when: TopQuery): Promise<Answers["top"]> {
  const query = { ...when, ...question.filter };
  return sorted(question, SORTS, async ({ sort, limit }) => {
    const detailed = question.sort && (await ifCovered(site.top({ ...query, sort, limit })));
    return detailed ?? site.top({ ...query, limit });
  });
}

export const top = (known: Known, question: Question): Promise<Answers["top"]> =>
  items(known, question, question.range);

export const trending = (known: Known, question: Question): Promise<Answers["trending"]> =>
  items(known, question, { minutes: recentMinutesOf(known) });

const visitsBy =
  (by: "entryItem" | "exitItem") =>
  (known: Known, question: Question): Promise<Answers["entries"]> => {
    requireExactUsers(known);
    const query = { ...question.range, ...question.filter, by };
    return sorted(question, ["visits"], ({ limit }) => known.site.visits({ ...query, limit }));
  };

export const entries = visitsBy("entryItem");
export const exits = visitsBy("exitItem");

export const events = ({ site }: Known, question: Question): Promise<Answers["events"]> =>
  sorted(question, SORTS, (order) => rankEvents(site, { ...question.range, ...question.filter, ...order }));

/** Where the range has events from before values were recorded, rows that should go by their sums go by events. */
export function breakdown({ site }: Known, question: Question): Promise<Answers["breakdown"]> {
  const query = { ...question.range, ...question.filter, by: question.dimension ?? "" };
  return sorted(
    question,
    SORTS,
    async ({ sort, limit }) =>
      (await ifCovered(site.breakdown({ ...query, sort, limit }))) ?? site.breakdown({ ...query, limit }),
  );
}
