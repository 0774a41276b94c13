// The answers about the last minutes.

import { ifCovered } from "../../analytics/errors.js";
import { totalsIn } from "../../analytics/query/stretch.js";
import { MINUTE } from "../../analytics/time/days.js";
import { type Answers, RECENT_MINUTES } from "../protocol.js";
import type { Question } from "../question.js";
import type { Known } from "./outline.js";

const ONLINE_MINUTES = 5;

export const recentMinutesOf = ({ keepMinutes }: Known): number =>
  Math.min(RECENT_MINUTES, keepMinutes ?? RECENT_MINUTES);

export async function online(known: Known, { filter, isFiltered }: Question): Promise<Answers["online"]> {
  const { site, loaded, now } = known;
  const minutes = loaded?.online.minutes ?? ONLINE_MINUTES;
  const stretch = { ...filter, start: now - minutes * MINUTE, end: now + 1 };
  const matching = isFiltered ? await ifCovered(totalsIn(site, stretch)) : undefined;
  if (matching) return { users: matching.users, minutes };
  const users = loaded?.online.users ?? (await site.online({ minutes }));
  return { users, minutes, ...(isFiltered && { isUnfiltered: true }) };
}

export async function minutes(known: Known, { filter }: Question): Promise<Answers["minutes"]> {
  const { site, now } = known;
  const start = now - (recentMinutesOf(known) - 1) * MINUTE;
  const [from, to] = [start, now].map((time) => new Date(time).toISOString());
  const rows = await site.series({ from, to, ...filter, by: "minute" });
  return rows.map((row, at) => (at === rows.length - 1 ? { ...row, coverage: "part" } : row));
}
