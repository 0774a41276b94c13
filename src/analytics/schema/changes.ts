// What `configure` can change, as a line of the settings holds it.

import { checkFields } from "../checks.js";
import type { Configuration } from "../types.js";
import { choicesIn, Features } from "./features.js";

export const CONFIGURABLE = ["keepDays", "keepEvents", "dedupeHours"] as const;

export interface Changes {
  /** False stands for "for ever". */
  keepDays?: number | false;
  keepEvents?: number | boolean;
  dedupeHours?: number;
  /** Every entry that there is from now on. */
  dimensions?: string[][];
}

export function changesIn(given: Configuration): Changes {
  checkFields(given, "configure", [...CONFIGURABLE, "dimensions"]);
  const { choices, facets } = new Features(choicesIn({ ...given, keepDays: given.keepDays ?? undefined }));
  return {
    ...Object.fromEntries([...choices].filter(([, value]) => !Array.isArray(value))),
    ...(given.keepDays === null && { keepDays: false }),
    ...(given.dimensions !== undefined && { dimensions: facets.map(({ dimensions }) => [...dimensions]) }),
  };
}
