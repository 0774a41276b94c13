// The figures of a ranking's rows, which the page shows and by which rows are sorted.

import type { BreakdownRow, VisitsRow } from "../analytics/types.js";
import type { Answers, Sort } from "./protocol.js";

export type Ranked = Pick<BreakdownRow, "name" | "events"> & Partial<BreakdownRow & VisitsRow>;

/** Gives the rows of items the same fields as all others. */
export const rankedOf = (row: Ranked | Answers["top"][number]): Ranked =>
  "item" in row ? { name: row.item, events: row.count, users: row.users, sum: row.sum } : row;

/** Gives null if either is unknown, or if there is nothing to divide among. */
export const ratioOf = (part: number | null | undefined, whole: number | null | undefined): number | null =>
  typeof part === "number" && whole ? part / whole : null;

export function scoreOf(row: Ranked, sort: Exclude<Sort, "name">): number | null {
  if (sort === "bounceRate") return ratioOf(row.bounces, row.visits);
  return sort === "meanDuration" ? ratioOf(row.duration, row.visits) : (row[sort] ?? null);
}
