// Whether a choice was on for all of a day's events. Writers count the events that they record under each choice, so
// this holds for late events, merged days and writers that missed the change, which a date alone would not.

import { type Grain, timeName } from "../time/buckets.js";
import { dayName } from "../time/days.js";
import { counterField, coverageField, ITEMS_BY_EVENT } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished } from "../store/port.js";

/** Those of the days that have events which were recorded without the choice. */
export async function uncoveredDays(
  space: Namespace,
  choice: string,
  days: readonly number[],
): Promise<number[]> {
  const fields = [counterField(""), coverageField(choice)];
  const replies = await allFinished(
    space.shards.map((shard) =>
      space.readEach(
        shard,
        days.map((day) => ["hmget", shard.of(day).counters, fields]),
      ),
    ),
  );
  const missed = (counts: unknown): number =>
    Number((counts as unknown[])[0]) - Number((counts as unknown[])[1]);
  return days.filter((_, at) => replies.some((ofShard) => missed(ofShard[at]) > 0));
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

export async function refusalOf(space: Namespace, choice: string, grain?: Grain): Promise<Error> {
  const { zone, settings } = space;
  const days = await space.daysIn(space.shards);
  const last = (await uncoveredDays(space, choice, days)).at(-1) ?? zone.dayOf(space.now()) - 1;
  const since = settings.since(choice);
  const turnedOn = zone.dayOf(Number.isFinite(since) ? since : space.now());
  const first = Math.min(days.find((day) => day > last) ?? Infinity, Math.max(last + 1, turnedOn));
  const start = grain ? firstWholeStart(space, choice, grain) : Infinity;
  const coverable =
    grain && Number.isFinite(start) && zone.dayOf(start) === last
      ? `${grain.name} that it can cover is ${timeName(zone, start)}`
      : `day that it can cover is ${dayName(first)}`;
  const cause =
    choice === ITEMS_BY_EVENT
      ? "before items were counted by event"
      : `without ${space.features.describe(choice)}`;
  return new RangeError(
    `The question reaches back to events that were recorded ${cause}: the first ${coverable}`,
  );
}

export async function requireCovered(
  space: Namespace,
  choice: string,
  days: readonly number[],
): Promise<void> {
  if ((await uncoveredDays(space, choice, days)).length > 0) throw await refusalOf(space, choice);
}
