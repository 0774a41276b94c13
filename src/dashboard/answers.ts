// Answers the page's questions from an `Analytics`. Nothing here writes.

import { ifCovered } from "../analytics/errors.js";
import { recordedDays } from "../analytics/indexes/calendar.js";
import { spaceOf } from "../analytics/internals.js";
import { activeUsers } from "../analytics/query/active-users.js";
import { outlineOf } from "../analytics/query/outline.js";
import { rankEvents } from "../analytics/query/ranking.js";
import { dayName, MINUTE, parseDay } from "../analytics/time/days.js";
import { TimeZone } from "../analytics/time/time-zone.js";
import type { Period } from "../analytics/types.js";
import {
  type Answers,
  LAST_MINUTES,
  type Option,
  type Outline,
  PERCENTILES,
  type Range,
  type Topic,
  type Totals,
} from "./protocol.js";
import type { Filter, Question } from "./question.js";
import { rangeBefore } from "./ranges.js";
import type { Subject } from "./subject.js";

const ONLINE_MINUTES = 5;
const COHORT_PERIODS = 12;
const MAX_EVENT_NAMES = 1000;

const HINTS: Record<Option, string> = {
  dimensions: 'Give Analytics the option dimensions, such as dimensions: ["country"].',
  values: "Give Analytics the option values: true.",
  keepMinutes: "Give Analytics the option keepEvents: true.",
  sequences: "Give Analytics the option keepEvents: true.",
};

/** Null if a part is unknown. */
const total = (parts: (number | null)[]): number | null =>
  parts.reduce((sum, part) => (sum === null || part === null ? null : sum + part), 0);

async function outline({ site, title, hints, isStill, loaded, warning }: Subject): Promise<Outline> {
  const found = await outlineOf(site);
  const zone = new TimeZone(found.timeZone);
  const today = zone.dayOf(found.now);
  return {
    ...found,
    ...(loaded && {
      firstDay: loaded.range.from,
      lastDay: loaded.range.to,
      endsAtMidnight: zone.dayOf(found.now - 1) < today,
      endsLate: zone.dayOf(found.now + 60 * MINUTE) > today,
      notes: loaded.notes,
    }),
    events: found.events.slice(0, MAX_EVENT_NAMES),
    today: dayName(today),
    title,
    isLive: !isStill,
    warning: warning?.(),
    hints: { ...HINTS, ...hints },
  };
}

async function totalsOf({ site }: Subject, range: Range, filter: Filter): Promise<Totals> {
  const months = await site.series({ ...range, ...filter, by: "month" });
  return {
    ...range,
    users: await site.uniques({ ...range, ...filter }),
    newUsers: total(months.map((row) => row.newUsers)),
    events: months.reduce((sum, row) => sum + row.events, 0),
    ...(months[0].sum !== undefined && { sum: total(months.map((row) => row.sum ?? null)) }),
  };
}

async function totals(subject: Subject, { range, filter }: Question): Promise<Answers["totals"]> {
  const current = await totalsOf(subject, range, filter);
  const [firstDay] = await recordedDays(spaceOf(subject.site));
  const earlier = rangeBefore(range);
  // Against a period that was recorded only in part, everything would seem to have grown.
  const isCovered = firstDay <= parseDay(earlier.from) && earlier.to < range.from;
  if (!isCovered) return { current, before: null };
  // An option that was turned on later may cover the range, and not the days before it.
  return { current, before: (await ifCovered(totalsOf(subject, earlier, filter))) ?? null };
}

async function series({ site }: Subject, { range, filter, by }: Question): Promise<Answers["series"]> {
  const rows = await site.series({ ...range, ...filter, by });
  if (by !== "hour") return rows;
  const now = spaceOf(site).now();
  return rows.filter((row) => row.events > 0 || Date.parse(row.period) <= now);
}

async function lastMinutes({ site }: Subject): Promise<number> {
  const space = spaceOf(site);
  await space.open("read");
  const { keepMinutes, keepEvents } = space.features;
  return keepMinutes && !keepEvents ? Math.min(LAST_MINUTES, keepMinutes) : LAST_MINUTES;
}

async function minutes(subject: Subject, { filter }: Question): Promise<Answers["minutes"]> {
  const count = await lastMinutes(subject);
  const now = spaceOf(subject.site).now();
  const [from, to] = [now - (count - 1) * MINUTE, now].map((time) => new Date(time).toISOString());
  return subject.site.series({ from, to, ...filter, by: "minute" });
}

const trending = async (subject: Subject, { filter, limit }: Question): Promise<Answers["trending"]> =>
  subject.site.top({ ...filter, minutes: await lastMinutes(subject), limit });

async function funnel({ site }: Subject, { range, steps, order }: Question): Promise<Answers["funnel"]> {
  const counts = await site.funnel({ ...range, events: steps, ...order });
  return steps.map((event, step) => ({ event, users: counts[step] }));
}

const ANSWERS: { [T in Topic]: (subject: Subject, question: Question) => Promise<Answers[T]> } = {
  outline,
  totals,
  series,
  active: ({ site }, { range, filter }) => activeUsers(spaceOf(site), { ...range, ...filter }),
  minutes,
  trending,
  funnel,
  events: ({ site }, { range, filter, limit }) => rankEvents(spaceOf(site), { ...range, ...filter }, limit),
  online: async ({ site, loaded }) =>
    loaded?.online ?? { users: await site.online({ minutes: ONLINE_MINUTES }), minutes: ONLINE_MINUTES },
  top: ({ site }, { range, filter, limit }) => site.top({ ...range, ...filter, limit }),
  breakdown: ({ site }, { range, filter, dimension, limit }) =>
    site.breakdown({ ...range, ...filter, by: dimension, limit }),
  values: ({ site }, { range, filter }) => site.stats({ ...range, ...filter, percentiles: PERCENTILES }),
  cohorts: ({ site }, { range, by, cohort }) =>
    site.cohorts({ ...range, ...cohort, by: by as Period, periods: COHORT_PERIODS }),
};

export const answer = (subject: Subject, question: Question): Promise<unknown> =>
  ANSWERS[question.topic](subject, question);
