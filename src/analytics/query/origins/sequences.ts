// Answers ordered funnels from sequences, which have only each event's name, user and time.

import { NotCoveredError } from "../../errors.js";
import { coverageOf, summaryChoices } from "../coverage.js";
import type { Filter } from "../filter.js";
import { both, isByName } from "../filter.js";
import type { Origin } from "../query.js";
import { scannedGroups } from "./scanned-groups.js";

export const sequences: Origin = {
  async judge(space, query) {
    const { walk, filter, by } = query;
    if (walk?.kind !== "funnel" || by || !space.features.hasSummaries) return false;
    const isListed = (step: Filter): boolean =>
      isByName(step) && !step.event.isNegated && !step.event.has("");
    if (!walk.steps.every((step) => isListed(both(filter, step)))) return false;
    if (space.features.sequences) return coverageOf(space, query, ["sequences", ...summaryChoices(space)]);
    return new NotCoveredError("An ordered funnel needs the option sequences, or keepEvents", "keepEvents");
  },

  groups: (space, query) => scannedGroups(space, query, true),
};
