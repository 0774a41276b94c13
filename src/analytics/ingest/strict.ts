// Under `strict`, an event that is probably a slip is refused, with the likely mend.

import { shown } from "../checks.js";
import type { Features } from "../schema/features.js";
import type { Namespace } from "../schema/namespace.js";
import { DAY, LONGEST_GAP_IN_DAYS } from "../time/days.js";
import type { AnalyticsEvent } from "../types.js";
import { fieldLike, isRead, lettersOf } from "./near-misses.js";

/** March 1973. Epoch seconds stay below this until the year 5138. */
const EARLIEST_PLAUSIBLE = 1e11;

/** By field: other words for it than its near misses, in lower case and with letters alone. */
const OTHER_WORDS = {
  eventId: /^(id|uuid|(message|insert)id)$/,
  user: /^(anonymous|customer|u)?(id)?$/,
  item: /^(product|page|sku|path|url)(id)?$/,
  event: /^(action)?(name|type)?$/,
  time: /^at$/,
  value: /^(amount|price|revenue|total|duration|latency)$/,
  props: /^(attributes|tags)$/,
};

function mendFor(event: AnalyticsEvent, field: string, features: Features): string {
  if (field === "value") return "turn on the option values";
  if (field === "props") return "list them in the option dimensions";
  if (features.dimensions.includes(field)) return "put it in props";
  const letters = lettersOf(field);
  const others = Object.entries(OTHER_WORDS).filter(([, words]) => letters !== "" && words.test(letters));
  const meant = [fieldLike(field), ...others.map(([name]) => name).reverse()].find(
    (name) => name && event[name as keyof AnalyticsEvent] === undefined,
  );
  return meant ? `did you mean ${shown(meant)}?` : "put it in props and in dimensions, or leave it out";
}

export function checkStrictFields(space: Namespace, event: AnalyticsEvent, features: Features): void {
  // A program that is running still sends what `configure` has dropped.
  const wasDropped = (name: string): boolean =>
    space.settings.droppedFacets.some(({ dimensions }) => dimensions.includes(name));
  for (const field in event) {
    if (isRead(field, features) || event[field as keyof AnalyticsEvent] === undefined) continue;
    if (field === "props" && space.settings.droppedFacets.length > 0) continue;
    throw new TypeError(`An event has no field ${shown(field)}: ${mendFor(event, field, features)}`);
  }
  if (typeof event.props !== "object") return;
  for (const name in event.props) {
    if (!features.dimensions.includes(name) && !wasDropped(name))
      throw new TypeError(
        `props has ${shown(name)}, which is not a dimension: add it to dimensions, or leave it out`,
      );
  }
}

export const latestPlausible = (now: number): number => now + LONGEST_GAP_IN_DAYS * DAY;

export const isPlausible = (time: number, latest: number): boolean =>
  time >= EARLIEST_PLAUSIBLE && time <= latest;

/** Whether a number is in the 1970s as milliseconds, and plausible as seconds. Under a clock that is there itself, none is. */
export const isSeconds = (time: number, now: number): boolean =>
  time < EARLIEST_PLAUSIBLE && now >= EARLIEST_PLAUSIBLE && isPlausible(time * 1000, latestPlausible(now));

export const mayBeSeconds = (time: number): boolean => time < EARLIEST_PLAUSIBLE;

export function checkStrictTime(time: number, given: unknown, now: number): void {
  const latest = latestPlausible(now);
  if (isPlausible(time, latest)) return;
  let mend = time < EARLIEST_PLAUSIBLE ? "it is before 1973" : "it is more than ten years ahead";
  if (isPlausible(time * 1000, latest)) mend = "it looks like epoch seconds, so multiply it by 1000";
  else if (isPlausible(time / 1000, latest)) mend = "it looks like epoch microseconds, so divide it by 1000";
  else if (isPlausible(time / 1e6, latest)) mend = "it looks like epoch nanoseconds, so divide it by 1000000";
  throw new RangeError(`time ${shown(given)} is implausible as epoch milliseconds: ${mend}`);
}
