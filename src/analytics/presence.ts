// Who is online: a sorted set of each user's latest time. A time in the future would hide the user's
// real last visit there, so it waits in a second sorted set, as "time:user", until it is due.
import { shown } from "./checks.js";
import { DAY, MINUTE } from "./days.js";
import type { ShardKeys } from "./keys.js";
import type { Namespace } from "./namespace.js";
import { type Command, scoredMembers } from "./port.js";

/** How far from now, either way, a time is kept. */
export const PRESENCE_HORIZON = DAY;

export type Sighting = [user: string, time: number];

const SIGHTINGS_A_COMMAND = 500;

function raiseScores(key: string, sightings: Sighting[]): Command[] {
  const commands: Command[] = [];
  for (let i = 0; i < sightings.length; i++) {
    if (i % SIGHTINGS_A_COMMAND === 0) commands.push(["zadd", key, "GT"]);
    commands[commands.length - 1].push(sightings[i][1], sightings[i][0]);
  }
  return commands;
}

const trim = (key: string, now: number): Command => [
  "zremrangebyscore",
  key,
  "-inf",
  `(${now - PRESENCE_HORIZON}`,
];

export function presenceCommands(
  space: Namespace,
  shard: ShardKeys,
  sightings: Sighting[],
  now: number,
): Command[] {
  const write = (key: string, entries: Sighting[]): Command[] => {
    if (entries.length === 0) return [];
    const expiry: Command[] = space.keepDays === null ? [] : [["pexpire", key, 2 * PRESENCE_HORIZON]];
    return [trim(key, now), ...raiseScores(key, entries), ...expiry];
  };
  const past = sightings.filter((sighting) => sighting[1] <= now);
  const future = sightings.filter((sighting) => sighting[1] > now);
  const waiting = future.map(([user, time]): Sighting => [`${time}:${user}`, time]);
  return write(shard.online, past).concat(write(shard.ahead, waiting));
}

export async function online(space: Namespace, minutes: number): Promise<number> {
  if (typeof minutes !== "number" || !(minutes > 0 && minutes * MINUTE <= PRESENCE_HORIZON)) {
    throw new RangeError(
      `minutes must be above 0 and at most ${PRESENCE_HORIZON / MINUTE}, not ${shown(minutes)}`,
    );
  }
  await space.open("read");
  const now = space.now();
  const due = await space.runOnShards((shard) => [["zrangebyscore", shard.ahead, "-inf", now, "WITHSCORES"]]);
  const replies = await space.runOnShards((shard) => {
    const entries = scoredMembers(due[space.shards.indexOf(shard)][0]);
    const sightings = entries.map(([entry, time]): Sighting => [entry.slice(entry.indexOf(":") + 1), time]);
    return [
      ...presenceCommands(space, shard, sightings, now),
      ...entries.map(([entry]): Command => ["zrem", shard.ahead, entry]),
      trim(shard.online, now),
      // No upper bound: another writer's clock may be a little ahead of ours.
      ["zcount", shard.online, now - minutes * MINUTE, "+inf"],
    ];
  });
  return replies.reduce((sum, shardReplies) => sum + Number(shardReplies.at(-1)), 0);
}
