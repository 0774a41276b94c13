// Whether a choice was on for all of a day's events. Writers count the events that they record under each choice, so
// this holds for late events, merged days and writers that missed the change, which a date alone would not.

import { NotCoveredError } from "../errors.js";
import { daysIn } from "../indexes/calendar.js";
import { readCounters } from "../indexes/counters.js";
import { compareAsBytes } from "../lists.js";
import { counterField, coverageField, ITEMS_BY_EVENT } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { type Grain, timeName } from "../time/buckets.js";
import { dayName } from "../time/days.js";
import type { Query } from "./query.js";

/** For the choices that no option makes. */
const CAUSES: Record<string, string> = {
  [ITEMS_BY_EVENT]: "before items were counted by event",
  summaries: "with no summaries, and are no longer kept",
};

/** What summaries must have been recorded under, besides their own options. */
export const summaryChoices = ({ features }: Namespace): string[] =>
  features.hasLateSummaries ? ["summaries"] : [];

/** Those of the days that have events which were recorded without the choice. */
export async function uncoveredDays(
  space: Namespace,
  choice: string,
  days: readonly number[],
): Promise<number[]> {
  const counts = await readCounters(space, days, [counterField(""), coverageField(choice)]);
  return days.filter((_, at) => counts.some((ofShard) => ofShard[at][0] > ofShard[at][1]));
}

/** The start of the first hour or minute that is whole under a choice which was turned on during its day. */
const firstWholeStart = (space: Namespace, choice: string, grain: Grain): number =>
  Number.isFinite(space.settings.since(choice))
    ? space.zone.endOf(space.settings.since(choice), grain.length)
    : Infinity;

/** Tells which hours or minutes of these days are whole under a choice. */
export async function clockCoverage(
  space: Namespace,
  choice: string,
  grain: Grain,
  days: readonly number[],
): Promise<(start: number) => boolean> {
  const uncovered = new Set(await uncoveredDays(space, choice, days));
  const first = firstWholeStart(space, choice, grain);
  return (start) => {
    const day = space.zone.dayOf(start);
    return !uncovered.has(day) || (start >= first && day === space.zone.dayOf(first));
  };
}

async function refusalOf(space: Namespace, choice: string, grain?: Grain): Promise<NotCoveredError> {
  const { zone, settings } = space;
  const days = await daysIn(space, space.shards);
  const last = (await uncoveredDays(space, choice, days)).at(-1) ?? zone.dayOf(space.now()) - 1;
  const since = settings.since(choice);
  const turnedOn = zone.dayOf(Number.isFinite(since) ? since : space.now());
  const first = Math.min(days.find((day) => day > last) ?? Infinity, Math.max(last + 1, turnedOn));
  const start = grain ? firstWholeStart(space, choice, grain) : Infinity;
  const coverable =
    grain && Number.isFinite(start) && zone.dayOf(start) === last
      ? `${grain.name} that it can cover is ${timeName(zone, start)}`
      : `day that it can cover is ${dayName(first)}`;
  const cause = CAUSES[choice] ?? `without ${space.features.describe(choice)}`;
  return new NotCoveredError(
    `The question reaches back to events that were recorded ${cause}: the first ${coverable}`,
    choice in CAUSES ? "keepEvents" : choice.replace(/:.*/s, ""),
    dayName(first),
  );
}

/** True if all of a range's events were recorded under all of these choices, and otherwise the refusal. */
export async function coverageOf(
  space: Namespace,
  { days, clock }: Pick<Query, "days" | "clock">,
  choices: string[],
): Promise<true | NotCoveredError> {
  const refusals: NotCoveredError[] = [];
  for (const choice of choices) {
    const isCovered = clock
      ? clock.starts.every(await clockCoverage(space, choice, clock.grain, days))
      : (await uncoveredDays(space, choice, days)).length === 0;
    if (!isCovered) refusals.push(await refusalOf(space, choice, clock?.grain));
  }
  return refusals.sort((a, b) => compareAsBytes(String(b.firstDay), String(a.firstDay)))[0] ?? true;
}

export async function valuesVerdict(
  space: Namespace,
  range: Pick<Query, "days" | "clock">,
  question: string,
): Promise<true | NotCoveredError> {
  if (space.features.values) return coverageOf(space, range, ["values"]);
  return new NotCoveredError(`${question} needs the option values`, "values");
}

/** Those of the days whose events are not all kept. */
export async function daysWithoutEvents(space: Namespace, days: number[]): Promise<number[]> {
  if (!space.features.keepEvents) return days;
  const [oldest, uncovered] = [
    space.retention.oldestEventDay(space.now()),
    new Set(await uncoveredDays(space, "keepEvents", days)),
  ];
  return days.filter((day) => day < oldest || uncovered.has(day));
}
