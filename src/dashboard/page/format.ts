// Numbers and dates as the page spells them.

import type { Grain, Outline, Range } from "../protocol.js";
import { ratioOf } from "../scores.js";

const numbers = (options: Intl.NumberFormatOptions): ((value: number) => string) =>
  new Intl.NumberFormat("en-US", options).format;

const large = numbers({ maximumFractionDigits: 2 });
const small = numbers({ maximumSignificantDigits: 3 });
const cents = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const NOTHING = "–";

export function figure(value: number | null | undefined): string {
  if (value === null || value === undefined) return NOTHING;
  return Math.abs(value) < 1 ? small(value) : large(value);
}

/** A sum or a mean, whose decimals line up in a column. */
export const amount = (value: number | null | undefined): string =>
  value && Math.abs(value) >= 1 ? cents(value) : figure(value);

export const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });

export const share = (ratio: number | null | undefined, digits = 1): string =>
  typeof ratio === "number" ? `${(100 * ratio).toFixed(digits)}%` : NOTHING;

export const percent = (part: number, of: number, digits = 1): string => share(ratioOf(part, of), digits);

/** A length of time in its two largest units, such as "3m 07s". */
export function duration(milliseconds: number | null | undefined): string {
  if (typeof milliseconds !== "number") return NOTHING;
  const seconds = Math.round(milliseconds / 1000);
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  const padded = (count: number): string => String(count % 60).padStart(2, "0");
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${padded(minutes)}m`;
  return minutes > 0 ? `${minutes}m ${padded(seconds)}s` : `${seconds}s`;
}

const DATE = { month: "short", day: "numeric" } as const;

const dateOf = (period: string, parts: Intl.DateTimeFormatOptions): string =>
  new Date(period.slice(0, 10)).toLocaleDateString("en-US", { timeZone: "UTC", ...parts });

export const dayLabel = (day: string): string => dateOf(day, { ...DATE, year: "numeric" });

export function rangeLabel({ from, to }: Range): string {
  if (from === to) return dayLabel(from);
  return `${from.slice(0, 4) === to.slice(0, 4) ? dateOf(from, DATE) : dayLabel(from)} to ${dayLabel(to)}`;
}

/** An hour's or a minute's name holds the site's own wall clock, which is shown whatever the reader's zone. */
const clockOf = (period: string): string => period.slice(11, 16);

export function axisLabel(period: string, by: Grain | "minute"): string {
  if (by === "minute" || (by === "hour" && clockOf(period) !== "00:00")) return clockOf(period);
  return dateOf(period, by === "month" ? { month: "short", year: "numeric" } : DATE);
}

export function periodLabel(period: string, by: Grain | "minute"): string {
  if (by === "month") return dateOf(period, { month: "long", year: "numeric" });
  if (by === "week") return `Week of ${dayLabel(period)}`;
  const day = dateOf(period, { ...DATE, weekday: "short", year: "numeric" });
  return by === "day" ? day : `${day}, ${clockOf(period)}`;
}

/** The time at which the site's clock stands. */
export function nowLabel({ now, timeZone }: Outline): string {
  const parts = { ...DATE, hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone } as const;
  return new Date(now).toLocaleString("en-US", parts);
}

/** "the last 5 minutes", or where the clock stands, the time at which they end. */
export const lastMinutes = (count: number, outline: Outline): string =>
  outline.isLive ? `the last ${count} minutes` : `the ${count} minutes to ${nowLabel(outline)}`;
