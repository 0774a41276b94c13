// The stretches of time that events are counted in: days, and for a while hours and minutes. An hour or a minute
// lies within one day, and is named by the instant of its start, so one that a zone's clock shows twice is two.

import type { Features } from "../schema/features.js";
import { DAY, dayName, MINUTE } from "./days.js";
import type { TimeZone } from "./time-zone.js";

export interface Grain {
  readonly name: "hour" | "minute";
  readonly length: number;
  readonly option: "keepHours" | "keepMinutes";
}

export const HOURS: Grain = { name: "hour", length: 60 * MINUTE, option: "keepHours" };
export const MINUTES: Grain = { name: "minute", length: MINUTE, option: "keepMinutes" };

export const grainsOf = (features: Features): Grain[] =>
  [HOURS, MINUTES].filter(({ option }) => features[option]);

export interface Bucket {
  /** As keys spell it. */
  readonly name: string;
  readonly day: number;
  /** A day has none. */
  readonly grain?: Grain;
  readonly start: number;
}

export const dayBucket = (zone: TimeZone, day: number): Bucket => ({
  name: dayName(day),
  day,
  start: zone.instantOf(day * DAY),
});

export const clockBucket = (zone: TimeZone, grain: Grain, start: number): Bucket => ({
  name: `${grain.name[0]}${start / 1000}`,
  day: zone.dayOf(start),
  grain,
  start,
});

export const startOfName = (name: string): number => 1000 * Number(name.slice(1));

/** ISO 8601, with the zone's offset. */
export function timeName(zone: TimeZone, time: number): string {
  const wallClock = zone.wallClockAt(time);
  const offset = new Date(Math.abs(wallClock - time)).toISOString().slice(11, 19).replace(/:00$/, "");
  return `${new Date(wallClock).toISOString().slice(0, 19)}${wallClock < time ? "-" : "+"}${offset}`;
}
