// The headline figures, and the same for the period before.

import { ifCovered } from "../../analytics/errors.js";
import { totalsIn, visitsIn } from "../../analytics/query/stretch.js";
import { DAY, parseDay } from "../../analytics/time/days.js";
import type { Conditions } from "../../analytics/types.js";
import { type Answers, MAX_POINTS, type Range, type Returns, type Totals } from "../protocol.js";
import type { Question } from "../question.js";
import { contains, isEmpty, lengthOf, movedBack, overlapOf, periodAround } from "../ranges.js";
import { coverageOf } from "./coverage.js";
import type { Known } from "./outline.js";
import { returnsOf, totalOf } from "./sums.js";

const UNKNOWN: Returns = { returning: null, churned: null };

const hasVisits = ({ keepsEvents, hasTimes }: Known): boolean => keepsEvents && hasTimes;

/** Retention leaves out the days after `lastWhole`, whose users may yet come back, unless there are no others. */
async function totalsOf(known: Known, range: Range, filter: Conditions, lastWhole: string): Promise<Totals> {
  const { site, values, keptFrom } = known;
  const selection = { ...range, ...filter };
  const by = lengthOf(range) <= MAX_POINTS ? "day" : "month";
  const rows = await site.series({ ...selection, by });
  const finished = rows.filter(({ period }) => period <= lastWhole);
  const [all] = (hasVisits(known) && (await ifCovered(site.visits(selection)))) || [];
  // Once days have been dropped, everyone on the oldest day that is left seems new.
  const seemNew = keptFrom !== null && keptFrom === known.firstDay && range.from <= keptFrom;
  return {
    ...range,
    users: await site.uniques(selection),
    newUsers: seemNew ? null : totalOf(rows.map((row) => row.newUsers)),
    events: totalOf(rows.map((row) => row.events)) ?? 0,
    ...(values && { sum: totalOf(rows.map((row) => row.sum ?? null)) }),
    ...(all && { visits: all.visits, bounces: all.bounces, duration: all.duration }),
    ...(by === "day" ? returnsOf(finished.length > 0 ? finished : rows.slice(0, 1)) : UNKNOWN),
  };
}

/** The totals of a range whose last day is cut off at the time of day that it is now. */
async function totalsUntilNow(known: Known, range: Range, filter: Conditions): Promise<Totals> {
  const { site, zone, now, today, values } = known;
  const clock = zone.wallClockAt(now) - parseDay(today) * DAY;
  const stretch = {
    ...filter,
    start: zone.instantOf(parseDay(range.from) * DAY),
    end: zone.instantOf(parseDay(range.to) * DAY + clock) + 1,
  };
  const { sum, ...counts } = await totalsIn(site, stretch);
  const days = lengthOf(range) <= MAX_POINTS ? await site.series({ ...range, ...filter }) : [];
  return {
    ...range,
    until: new Date(clock).toISOString().slice(11, 16),
    ...counts,
    newUsers: null,
    ...(values && { sum }),
    ...(await visitsIn(site, stretch)),
    ...(days.length > 1 ? returnsOf(days.slice(0, -1)) : UNKNOWN),
  };
}

/** How many days earlier the period before starts. A month that is too short to hold the same days is not used. */
function distanceBack({ range, against }: Question): number {
  const month = lengthOf(periodAround(range.from, "month", -1));
  return against === "month" && month >= lengthOf(range) ? month : lengthOf(range);
}

export async function totals(known: Known, question: Question): Promise<Answers["totals"]> {
  const { range, filter } = question;
  const { whole } = await coverageOf(known);
  const totalsOver = (days: Range): Promise<Totals> => totalsOf(known, days, filter, whole.to);
  const current = await totalsOver(range);
  const begun = overlapOf(range, { from: range.from, to: known.today });
  const distance = distanceBack(question);
  // Against a period that was recorded only in part, everything would seem to have grown.
  if (isEmpty(begun) || !contains(whole, movedBack(begun, distance))) return { current, before: null };

  // While new events are missing, today's figures do not reach the present time.
  if (begun.to > whole.to && known.keepsEvents && !known.warning?.()) {
    const before = await ifCovered(totalsUntilNow(known, movedBack(begun, distance), filter));
    if (before) return { current, before };
  }
  const finished = overlapOf(begun, whole);
  // A detail that was turned on later may cover the range, and not the days before it.
  const before = isEmpty(finished) ? undefined : await ifCovered(totalsOver(movedBack(finished, distance)));
  if (!before) return { current, before: null };
  return { current, before, ...(finished.to < begun.to && { finished: await totalsOver(finished) }) };
}
