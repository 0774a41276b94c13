// Adds what is new in another namespace, a day at a time. A day's counters go first: they name the day's keys, so whatever
// a merge that was cut short has added can be found by the other edits.

import { shown } from "../checks.js";
import { INDEXES } from "../indexes/all.js";
import { recordedDays } from "../indexes/calendar.js";
import { eventCountsOn } from "../indexes/counters.js";
import { allFinished, sumOf } from "../lists.js";
import { daysWithoutEvents } from "../query/coverage.js";
import type { Namespace } from "../schema/namespace.js";
import { dayName } from "../time/days.js";
import { DayMerge } from "./day-merge.js";
import { identify } from "./identity.js";
import { checkFit } from "./merge-fit.js";
import { UserMerge } from "./merge-users.js";
import { replayDay } from "./replay.js";
import { SourceDay } from "./source-day.js";
import { isUpkeepDue, keepUp } from "./upkeep.js";

const BY_KEYS = "keys";

/** A day keeps to the way in which it was first merged, since the ledger of one way means nothing to the other. */
type Way = "events" | "keys" | "nothing new" | "unknown";

async function wayFor(source: Namespace, from: SourceDay, hasEvents: boolean): Promise<Way> {
  const ledgers = [...from.ledgers.values()];
  if ((await allFinished(ledgers.map((ledger) => ledger.read(BY_KEYS)))).some(Boolean)) return "keys";
  if (hasEvents) return "events";
  const rows = await allFinished(ledgers.map((ledger) => ledger.rowsByShard()));
  if (rows.flat().every((count) => count === 0)) return "keys";
  const events = sumOf([...(await eventCountsOn(source, from.day)).values()]);
  return sumOf(rows.map((counts) => Math.min(...counts))) >= events ? "nothing new" : "unknown";
}

async function mergeKeys(
  target: Namespace,
  source: Namespace,
  users: UserMerge,
  from: SourceDay,
): Promise<void> {
  const merging = new DayMerge(target, source, users, from);
  for (const ledger of from.ledgers.values()) await ledger.note(BY_KEYS, "1");
  for (const index of INDEXES) for (const shard of from.ledgers.keys()) await index.merge?.(merging, shard);
  await users.flush();
}

export async function merge(target: Namespace, source: Namespace): Promise<void> {
  const recorded = await recordedDays(source);
  await target.open("read");
  // A source that has never been written to has no options but those that it was given.
  if (source.settings.text === null) return;
  checkFit(target, source, []);
  const days = recorded.filter((day) => day >= target.retention.oldestKeptDay(target.now()));
  const unkept = new Set(await daysWithoutEvents(source, days));
  const users = new UserMerge(target, source);
  const ways = new Map<SourceDay, Way>();
  for (const day of days) {
    const from = await SourceDay.open(target, source, users, day);
    if (!(await from.isMerged())) ways.set(from, await wayFor(source, from, !unkept.has(day)));
  }
  const daysOf = (way: Way): number[] => [...ways].flatMap(([{ day }, own]) => (own === way ? [day] : []));
  checkFit(target, source, daysOf("keys"));

  await target.open("write");
  if (isUpkeepDue(target, target.now())) await keepUp(target);
  for (const shard of source.features.hasAliases ? source.shards : []) {
    for (const [alias, user] of await source.commands.readHash(shard, shard.aliases))
      await identify(target, alias, user);
  }
  for (const [from, way] of ways) {
    if (way === "events") await replayDay(target, source, users, from);
    if (way === "keys") await mergeKeys(target, source, users, from);
  }
  // An unchanged source adds nothing, so it brings back nobody who was forgotten here.
  if (ways.size > 0) for (const shard of source.shards) await users.addPresence(shard);
  await users.flush();
  for (const [from, way] of ways) if (way !== "unknown") await from.noteAsMerged();
  const [unknown] = daysOf("unknown");
  if (unknown !== undefined)
    throw new Error(
      `Cannot tell what is new on ${dayName(unknown)} in ${shown(source.name)}, which no longer keeps that day's events. ` +
        "The other days were merged. Delete that day here or there, and merge again",
    );
}
