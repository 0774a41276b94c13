// Which days, hours and minutes have events. Questions and edits cost by these, however wide their range.

import { allFinished } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";
import type { Bucket, Grain } from "../time/buckets.js";
import { clockBucket, grainsOf, startOfName } from "../time/buckets.js";
import type { Span } from "../time/days.js";
import { ALL_DAYS, DAY, parseDay } from "../time/days.js";

async function namesIn(
  space: Namespace,
  shards: ShardKeys[],
  commandFor: (shard: ShardKeys) => Command,
): Promise<string[]> {
  const replies = await allFinished(shards.map((shard) => space.commands.run(shard, [commandFor(shard)])));
  return [...new Set(replies.flat(2).map(String))];
}

/** The days that these shards list, in order, even those that are too old and have yet to be removed. */
export async function listedDays(
  space: Namespace,
  shards: ShardKeys[],
  { first, last }: Span,
): Promise<number[]> {
  const names = await namesIn(space, shards, (shard) => ["zrangebyscore", shard.days, first, last]);
  return names.map((name) => parseDay(name)).sort((a, b) => a - b);
}

/** Those of them that are kept. */
export function daysIn(
  space: Namespace,
  shards: ShardKeys[],
  { first, last }: Span = ALL_DAYS,
): Promise<number[]> {
  return listedDays(space, shards, {
    first: Math.max(first, space.retention.oldestKeptDay(space.now())),
    last,
  });
}

/** The kept days that have events, in order. It also brings the settings up to date. */
export async function recordedDays(space: Namespace, span: Span = ALL_DAYS): Promise<number[]> {
  await space.open("read");
  return daysIn(space, space.shards, span);
}

/** The hours or minutes that have summaries and start from `first` to `last`, in order, even those that are too old. */
export async function listedBuckets(
  space: Namespace,
  shards: ShardKeys[],
  grain: Grain,
  first: number | "-inf",
  last: number,
): Promise<Bucket[]> {
  const names = await namesIn(space, shards, (shard) => ["zrangebyscore", shard.indexOf(grain), first, last]);
  const starts = names.map(startOfName).sort((a, b) => a - b);
  return starts.map((start) => clockBucket(space.zone, grain, start));
}

/** Those of them that are kept. */
export function bucketsIn(
  space: Namespace,
  shards: ShardKeys[],
  grain: Grain,
  first: number,
  last: number,
): Promise<Bucket[]> {
  return listedBuckets(
    space,
    shards,
    grain,
    Math.max(first, space.retention.oldestKeptStart(grain, space.now())),
    last,
  );
}

export async function hoursAndMinutesOf(space: Namespace, shard: ShardKeys, day: number): Promise<Bucket[]> {
  const lists = await allFinished(
    grainsOf(space.features).map((grain) =>
      listedBuckets(space, [shard], grain, (day - 1) * DAY, (day + 2) * DAY),
    ),
  );
  return lists.flat().filter((bucket) => bucket.day === day);
}
