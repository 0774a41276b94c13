// Answers from the events themselves, for any filter, grouping and measure.

import { MARKS_USERS } from "../../../wasm/event-layout.js";
import { NotCoveredError } from "../../errors.js";
import { splitByShard } from "../../indexes/events/ids.js";
import { Found } from "../../people/places.js";
import type { Namespace } from "../../schema/namespace.js";
import { dayBucket } from "../../time/buckets.js";
import { dayName } from "../../time/days.js";
import { coverageOf } from "../coverage.js";
import type { Origin } from "../query.js";
import { dimensionsOf } from "../query.js";
import { scannedGroups } from "./scanned-groups.js";
import { QueryScan } from "./scanning.js";

/** Of the entries of `dimensions` that have this one, the first that was turned on. */
function choiceFor({ features, settings }: Namespace, dimension: string): string {
  const choices = features.facets
    .filter(({ dimensions }) => dimensions.includes(dimension))
    .map(({ choice }) => choice);
  return choices.reduce((best, choice) => (settings.since(choice) < settings.since(best) ? choice : best));
}

export const keptEvents: Origin = {
  async judge(space, query) {
    const { features, retention } = space;
    if (!features.keepEvents) {
      const but = space.counting === "hll" ? ', which counting "hll" cannot have' : "";
      return new NotCoveredError(`The question needs the option keepEvents${but}`, "keepEvents");
    }
    const oldest = retention.oldestEventDay(space.now());
    if (query.days[0] < oldest) {
      const message = `The question reaches back further than keepEvents: the first day that is kept is ${dayName(oldest)}`;
      return new NotCoveredError(message, "keepEvents", dayName(oldest));
    }
    return coverageOf(space, query, [
      "keepEvents",
      ...dimensionsOf(query).map((name) => choiceFor(space, name)),
    ]);
  },

  groups: (space, query) => scannedGroups(space, query),

  async audiences(space, query) {
    const scanning = new QueryScan(space, query);
    const { scan } = scanning.reader;
    const found: Found[] = [];
    let first: number | undefined;
    function endSlice(): void {
      if (first !== undefined)
        found.push(new Found(dayBucket(space.zone, first), splitByShard(space, scan.takeUsers())));
    }
    function onDay(day: number): void {
      if (first !== undefined && query.sliceOf?.(day) === query.sliceOf?.(first)) return;
      endSlice();
      first = day;
    }
    scan.measure(MARKS_USERS, query.atLeast);
    await scanning.pass({ onDay });
    endSlice();
    return found;
  },
};
