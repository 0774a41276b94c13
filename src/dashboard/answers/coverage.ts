// Which days are whole. Beside whole days, one that is not looks like a collapse, or makes the next look like a boom.

import { ifCovered } from "../../analytics/errors.js";
import { HOURS } from "../../analytics/time/buckets.js";
import type { Covered, Range } from "../protocol.js";
import { addDays, contains, isEmpty, overlapOf } from "../ranges.js";
import type { Known } from "./outline.js";

/** Recording is taken to have begun during the first day, unless its first hour has events. */
async function startsWhole({ site, keptFrom }: Known, firstDay: string): Promise<boolean> {
  // The days before it were recorded too, and have been dropped since.
  if (firstDay === keptFrom) return true;
  const hours = await ifCovered(site.series({ from: firstDay, to: firstDay, by: "hour" }));
  return hours !== undefined && hours[0].events > 0;
}

/** Files are taken to hold all of their last day if they reach into its last hour, or have no times. */
const endsWhole = ({ loaded, hasTimes, zone, now }: Known): boolean =>
  loaded !== undefined && (!hasTimes || zone.dayOf(now + HOURS.length) > zone.dayOf(now));

export interface Coverage {
  /** The days of which something was recorded and is still kept. */
  recorded: Range;
  /** The days that were recorded from midnight to midnight. */
  whole: Range;
}

export async function coverageOf(known: Known): Promise<Coverage> {
  const { today, lastDay } = known;
  const firstDay = known.firstDay ?? today;
  return {
    recorded: { from: firstDay, to: lastDay !== null && lastDay > today ? lastDay : today },
    whole: {
      from: (await startsWhole(known, firstDay)) ? firstDay : addDays(firstDay, 1),
      to: endsWhole(known) ? today : addDays(today, -1),
    },
  };
}

/** The mark of a period with these days, of which only those in `range` are counted. */
export function markOf({ recorded, whole }: Coverage, days: Range, range: Range): Omit<Covered, "period"> {
  if (contains(overlapOf(whole, range), days)) return {};
  return { coverage: isEmpty(overlapOf(overlapOf(recorded, range), days)) ? "none" : "part" };
}
