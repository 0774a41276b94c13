// Changes a namespace's options. The change is one line in the settings, and all else follows from those, so a second run
// finishes what a first has left.

import { daysIn } from "../indexes/calendar.js";
import { dropColumns } from "../indexes/events/rewriting.js";
import { bucketsOf, listFacets } from "../indexes/summaries/index.js";
import { changesIn } from "../schema/changes.js";
import { coverageField } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Configuration } from "../types.js";
import { removeListed } from "./listed-keys.js";
import { avoidEviction, removeEvents, removeExpired, renewLifetimes } from "./upkeep.js";

/** Says that a day's events were not recorded under these choices. If one is turned on again, it does not cover the day. */
async function uncover(space: Namespace, day: number, choices: string[]): Promise<void> {
  for (const shard of space.shards)
    await space.commands.remove(shard, [["hdel", shard.of(day).counters, choices.map(coverageField)]]);
}

/** Removes all that the settings no longer call for. */
async function freeDropped(space: Namespace): Promise<void> {
  const { features, settings, retention, shards } = space;
  const { droppedFacets } = settings;
  await removeExpired(space);
  for (const day of await daysIn(space, shards)) {
    if (!features.keepEvents || day < retention.oldestEventDay(space.now())) {
      await uncover(space, day, ["keepEvents"]);
      await removeEvents(space, [day]);
    }
    if (!features.keepEvents && !features.sequences)
      await removeListed(space, (shard) => [{ keys: [shard.of(day).moves] }]);
    if (droppedFacets.length === 0) continue;
    await uncover(
      space,
      day,
      droppedFacets.map(({ choice }) => choice),
    );
    if (features.hasSummaries)
      await removeListed(space, (shard) => [
        bucketsOf(space, shard, day).then((buckets) => listFacets(shard, buckets, droppedFacets)),
      ]);
    for (const shard of shards) await dropColumns(space, shard, day);
  }
  if (!space.isNumbered) await removeListed(space, (shard) => [{ keys: [shard.ids, shard.leaving] }]);
}

export async function configure(space: Namespace, given: Configuration): Promise<void> {
  const changes = changesIn(given);
  if (changes.keepEvents) space.requireIds("The option keepEvents");
  await space.checkSettings("write");
  // What is too old or was dropped must be gone before a change can call for it again.
  await space.changeSettings("");
  await freeDropped(space);
  const line = space.settings.lineFor(changes, space.now());
  if (line) await space.changeSettings(line);
  await avoidEviction(space);
  await renewLifetimes(space);
  if (line) await freeDropped(space);
}
