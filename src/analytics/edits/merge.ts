// Adds another namespace's data, a day at a time. A day's counters go first: they name the day's keys, so whatever a
// merge that was cut short has added can be found by the other edits.

import { INDEXES } from "../indexes/all.js";
import { recordedDays } from "../indexes/calendar.js";
import { sweep } from "../people/sweep.js";
import { daysWithoutEvents } from "../query/coverage.js";
import type { Namespace } from "../schema/namespace.js";
import { DayMerge } from "./day-merge.js";
import { identify } from "./identity.js";
import { checkFit } from "./merge-fit.js";
import { Ledger } from "./merge-ledger.js";
import { UserMerge } from "./merge-users.js";
import { replayDay } from "./replay.js";

export async function merge(target: Namespace, source: Namespace): Promise<void> {
  const recorded = await recordedDays(source);
  await target.open("read");
  // A source that has never been written to has no options but those that it was given.
  if (source.settings.text === null) return;
  const days = recorded.filter((day) => day >= target.retention.oldestKeptDay(target.now()));
  const unkept = await daysWithoutEvents(source, days);
  checkFit(target, source, unkept);
  await target.open("write");
  const ledger = await Ledger.open(target, source, recorded);
  if (!ledger.isDone) {
    for (const shard of source.features.hasAliases ? source.shards : []) {
      for (const [alias, user] of await source.commands.readHash(shard, shard.aliases))
        await identify(target, alias, user);
    }
    const users = new UserMerge(target, source);
    for (const day of days) {
      if (unkept.includes(day)) await mergeKeys(new DayMerge(target, source, ledger, users, day));
      else await replayDay(target, source, ledger, users, day);
    }
    for (const shard of source.shards) await users.addPresence(shard);
    await users.flush();
    if (target.keepDays !== null) await sweep(target, []);
  }
  await ledger.close();
}

async function mergeKeys(merging: DayMerge): Promise<void> {
  for (const index of INDEXES) for (const shard of merging.source.shards) await index.merge?.(merging, shard);
  await merging.users.flush();
}
