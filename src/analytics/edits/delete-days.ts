// Removes days whole. Whatever lists a key goes no sooner than that key, so a second run finds what a first has left.

import { type Bucket, dayBucket } from "../time/buckets.js";
import { DAY, spanOf } from "../time/days.js";
import { WHOLE } from "../schema/features.js";
import { eventsNamedBy, type ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { cellsIn, eventsOn, hoursAndMinutesOf } from "../people/places.js";
import { allFinished, type Command } from "../store/port.js";
import type { DayRange } from "../types.js";

const keysOfCells = (shard: ShardKeys, bucket: Bucket, names: string[]): string[] =>
  names.flatMap((name) =>
    (["users", "roll", "items", "histogram"] as const).map((kind) => shard.key(kind, bucket.name, name)),
  );

async function deleteCells(space: Namespace, shard: ShardKeys, bucket: Bucket): Promise<void> {
  const { grain } = bucket;
  const facets = [WHOLE, ...space.features.facets];
  const known = new Set((await cellsIn(space, shard, bucket)).map(({ name }) => name));
  const kinds = ["cells", "sums", "rests", "values", "vouched"] as const;
  const lists = facets.flatMap(({ name }) => kinds.map((kind) => shard.key(kind, bucket.name, name)));
  const replies = await space.run(shard, [
    ...facets.map(({ name }): Command => ["hkeys", shard.key("cells", bucket.name, name)]),
    ["del", keysOfCells(shard, bucket, [...known]), lists],
    ...(grain ? [["zrem", shard.indexOf(grain), bucket.name] satisfies Command] : []),
  ]);
  // A writer may have added cells since they were listed.
  const newer = replies
    .slice(0, facets.length)
    .flat()
    .map(String)
    .filter((name) => !known.has(name));
  if (newer.length > 0) await space.run(shard, [["del", keysOfCells(shard, bucket, newer)]]);
}

function keysOfEvents(shard: ShardKeys, day: number, events: string[]): string[] {
  const keys = shard.of(day);
  return [
    keys.users(""),
    keys.items,
    ...events.flatMap((event) => [keys.users(event), keys.itemsOf(event), keys.sequence(event)]),
  ];
}

async function deleteDay(space: Namespace, day: number): Promise<void> {
  const bucket = dayBucket(space.zone, day);
  const presence = [bucket.start, `(${space.zone.instantOf((day + 1) * DAY)}`];
  await allFinished(
    space.shards.map(async (shard) => {
      for (const each of [...(await hoursAndMinutesOf(space, shard, day)), bucket])
        await deleteCells(space, shard, each);
    }),
  );
  const events = await eventsOn(space, day);
  // One shard's counters name keys of the others.
  if (space.shards.length > 1)
    await space.runOnShards((shard) => [["del", keysOfEvents(shard, day, events)]]);
  const replies = await space.runOnShards((shard) => [
    ["hkeys", shard.of(day).counters],
    ["del", keysOfEvents(shard, day, events), shard.of(day).counters],
    ["zrem", shard.days, bucket.name],
    ["zremrangebyscore", shard.online, presence],
    ["zremrangebyscore", shard.ahead, presence],
  ]);
  const newer = eventsNamedBy(replies.flatMap(([fields]) => fields as string[])).filter(
    (event) => !events.includes(event),
  );
  if (newer.length > 0)
    await space.runOnShards((shard) => [["del", keysOfEvents(shard, day, newer).slice(2)]]);
}

export async function deleteDays(space: Namespace, range: DayRange): Promise<void> {
  if (range.from === undefined && range.to === undefined)
    throw new TypeError("deleteDays needs from, to or both");
  for (const day of await space.recordedDays(spanOf(range))) await deleteDay(space, day);
}
