// What keeps a namespace to `keepDays` and its like. Writers remove what has grown too old. Where the store evicts nothing,
// keys also have TTLs, so that they go even if nobody writes any more. Elsewhere a TTL would mark a key for eviction.

import { INDEXES } from "../indexes/all.js";
import { daysIn, hoursAndMinutesOf, listedBuckets, listedDays } from "../indexes/calendar.js";
import { eventsIndex } from "../indexes/events/index.js";
import { listBuckets } from "../indexes/summaries/index.js";
import { allFinished, groupBy, pagesOf } from "../lists.js";
import { sweep } from "../people/sweep.js";
import type { Namespace } from "../schema/namespace.js";
import { lineOf } from "../schema/settings.js";
import { grainsOf } from "../time/buckets.js";
import { ALL_DAYS, MINUTE } from "../time/days.js";
import { type Lister, removeListed, setLifetime } from "./listed-keys.js";

const BUCKETS_A_TRANSACTION = 24;

export const keysOfDay =
  (space: Namespace, day: number): Lister =>
  (shard) =>
    INDEXES.map((index) => index.list(space, shard, day));

const eventsOfDay =
  (space: Namespace, day: number): Lister =>
  (shard) => [eventsIndex.list(space, shard, day)];

/** Removes the kept events of those of these days that have any. */
export async function removeEvents(space: Namespace, days: number[]): Promise<void> {
  const found = await allFinished(
    space.shards.map((shard) =>
      space.commands.readEach(
        shard,
        days.map((day) => ["exists", shard.of(day).events(0)]),
      ),
    ),
  );
  for (const day of days.filter((_, at) => found.some((own) => Number(own[at]) > 0)))
    await removeListed(space, eventsOfDay(space, day));
}

export async function removeExpired(space: Namespace): Promise<void> {
  const { retention, features, shards, upkeep } = space;
  const now = space.now();
  const span = { first: ALL_DAYS.first, last: retention.oldestKeptDay(now) - 1 };
  const days = features.keepDays === null ? [] : await listedDays(space, shards, span);
  for (const day of days) await removeListed(space, keysOfDay(space, day));
  if (days.length > 0) await sweep(space);

  for (const grain of features.hasSummaries ? grainsOf(features) : []) {
    const buckets = await listedBuckets(
      space,
      shards,
      grain,
      "-inf",
      retention.oldestKeptStart(grain, now) - 1,
    );
    for (const page of pagesOf(buckets, BUCKETS_A_TRANSACTION))
      await removeListed(space, (shard) => [listBuckets(space, shard, page)]);
  }

  // No index says which days still have their events, so they are looked for only once a day.
  const oldest = retention.oldestEventDay(now);
  if (typeof features.keepEvents !== "number" || oldest === upkeep.oldestEventDay) return;
  await removeEvents(space, await daysIn(space, shards, { first: ALL_DAYS.first, last: oldest - 1 }));
  upkeep.oldestEventDay = oldest;
}

/** Gives every key the TTL that the settings call for, which may be none. */
export async function renewLifetimes(space: Namespace): Promise<void> {
  const { retention, features, shards } = space;
  for (const day of await daysIn(space, shards)) {
    await setLifetime(space, keysOfDay(space, day), retention.lifetimeOf(day, space.now()));
    if (!retention.hasLifetimes) continue;
    // Some of the day's keys go sooner than the rest.
    if (typeof features.keepEvents === "number")
      await setLifetime(space, eventsOfDay(space, day), retention.lifetimeOfEvents(day, space.now()));
    const buckets = (await allFinished(shards.map((shard) => hoursAndMinutesOf(space, shard, day)))).flat();
    for (const [bucket] of groupBy(buckets, ({ name }) => name).values())
      await setLifetime(
        space,
        (shard) => [listBuckets(space, shard, [bucket])],
        retention.lifetimeOfBucket(bucket, space.now()),
      );
  }
  await setLifetime(space, (shard) => [{ keys: [shard.online, shard.ahead] }], retention.lifetimeOfPresence);
}

/** If the store may evict keys that have a TTL, this takes the TTLs away, and has all writers give none from now on. */
export async function avoidEviction(space: Namespace): Promise<void> {
  if (!space.features.hasRetention || space.features.hasNoTtls) return;
  await space.readEvictionPolicy();
  if (space.retention.hasLifetimes) return;
  // The setting says that this was done, so it comes after. The second pass is for what others wrote meanwhile.
  await renewLifetimes(space);
  await space.changeSettings(lineOf(["noTtls", true], space.now()));
  await renewLifetimes(space);
}

export const isUpkeepDue = (space: Namespace, now: number): boolean =>
  space.features.hasRetention && Math.floor(now / MINUTE) !== space.upkeep.minute;

/** A writer calls this once a minute. It comes before the write, since a full store may need it to take any. */
export async function keepUp(space: Namespace): Promise<void> {
  space.upkeep.minute = Math.floor(space.now() / MINUTE);
  try {
    // Another process may have made the days last longer.
    await space.checkSettings("write");
    await removeExpired(space);
    await avoidEviction(space);
  } catch (error) {
    space.upkeep.minute = undefined;
    throw error;
  }
}
