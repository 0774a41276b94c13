// Under `strict`, an event that is probably a slip is refused, with the likely mend.

import { shown } from "../checks.js";
import type { Features } from "../schema/features.js";
import { DAY, LONGEST_GAP_IN_DAYS } from "../time/days.js";
import type { AnalyticsEvent } from "../types.js";

/** March 1973. Epoch seconds stay below this until the year 5138. */
const EARLIEST_PLAUSIBLE = 1e11;

/** By field: how others spell it, in lower case and with letters alone. */
const SPELLINGS = {
  user: /^(user|visitor|distinct|anonymous|customer|u)?(id)?$/,
  item: /^(item|product|page|sku|path|url)(id)?$/,
  event: /^(event|action)?(name|type)?$/,
  time: /^(time|timestamp|ts|date|datetime|createdat|at)$/,
  value: /^(value|amount|price|revenue|total|duration|latency)$/,
  props: /^(props?|properties|dimensions|attributes|tags)$/,
};

function mendFor(field: string, features: Features): string {
  if (field === "value") return "turn on the option values";
  if (field === "props") return "list them in the option dimensions";
  const letters = field.toLowerCase().replace(/[^a-z]/g, "");
  const meant = Object.entries(SPELLINGS).find(([, spelling]) => letters !== "" && spelling.test(letters));
  if (meant && !features.dimensions.includes(field)) return `did you mean ${shown(meant[0])}?`;
  return `put it in props${features.dimensions.includes(field) ? "" : " and in dimensions, or leave it out"}`;
}

function isRead(field: string, features: Features): boolean {
  if (field === "value") return features.values;
  if (field === "props") return features.facets.length > 0;
  return field === "user" || field === "item" || field === "event" || field === "time";
}

export function checkStrictFields(event: AnalyticsEvent, features: Features): void {
  for (const field in event) {
    if (isRead(field, features) || event[field as keyof AnalyticsEvent] === undefined) continue;
    throw new TypeError(`An event has no field ${shown(field)}: ${mendFor(field, features)}`);
  }
  if (typeof event.props !== "object") return;
  for (const name in event.props) {
    if (!features.dimensions.includes(name))
      throw new TypeError(
        `props has ${shown(name)}, which is not a dimension: add it to dimensions, or leave it out`,
      );
  }
}

export const latestPlausible = (now: number): number => now + LONGEST_GAP_IN_DAYS * DAY;

export const isPlausible = (time: number, latest: number): boolean =>
  time >= EARLIEST_PLAUSIBLE && time <= latest;

export function checkStrictTime(time: number, given: unknown, now: number): void {
  const latest = latestPlausible(now);
  if (isPlausible(time, latest)) return;
  let mend = time < EARLIEST_PLAUSIBLE ? "it is before 1973" : "it is more than ten years ahead";
  if (isPlausible(time * 1000, latest)) mend = "it looks like epoch seconds, so multiply it by 1000";
  else if (isPlausible(time / 1000, latest)) mend = "it looks like epoch microseconds, so divide it by 1000";
  else if (isPlausible(time / 1e6, latest)) mend = "it looks like epoch nanoseconds, so divide it by 1000000";
  throw new RangeError(`time ${shown(given)} is implausible as epoch milliseconds: ${mend}`);
}
