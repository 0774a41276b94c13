// Adds up rows whose figures may be unknown.

import type { Returns } from "../protocol.js";

/** A double has 15 reliable digits. Rounding to them keeps a total of prices from ending in 0000001. */
const RELIABLE_DIGITS = 15;

/** Gives null if any part is unknown. */
export function totalOf(parts: (number | null)[]): number | null {
  if (parts.includes(null)) return null;
  return Number((parts as number[]).reduce((sum, part) => sum + part, 0).toPrecision(RELIABLE_DIGITS));
}

/** A day whose eve is unknown is left out, which leaves the share of the others right. */
export function returnsOf(days: Returns[]): Returns {
  const known = days.filter(({ returning }) => returning !== null);
  if (known.length === 0) return { returning: null, churned: null };
  return {
    returning: totalOf(known.map(({ returning }) => returning)),
    churned: totalOf(known.map(({ churned }) => churned)),
  };
}
