// Who is online: those whose latest time is recent, and those with a time in `ahead` that has come since.

import { shown } from "../checks.js";
import { MINUTE, PRESENCE_HORIZON } from "../time/days.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished } from "../store/port.js";

async function countSince(space: Namespace, shard: ShardKeys, since: number, now: number): Promise<number> {
  const [seen, due] = await space.readEach(shard, [
    // No upper bound: another writer's clock may be a little ahead of ours.
    ["zcount", shard.online, since, "+inf"],
    ["zrangebyscore", shard.ahead, since, now],
  ]);
  const arrivals = [...new Set((due as string[]).map((entry) => entry.slice(entry.indexOf(":") + 1)))];
  if (arrivals.length === 0) return Number(seen);
  const [times] = await space.run(shard, [["zmscore", shard.online, arrivals]]);
  return Number(seen) + (times as unknown[]).filter((time) => time === null || Number(time) < since).length;
}

export async function online(space: Namespace, minutes: number): Promise<number> {
  if (typeof minutes !== "number" || !(minutes > 0 && minutes * MINUTE <= PRESENCE_HORIZON)) {
    throw new RangeError(
      `minutes must be above 0 and at most ${PRESENCE_HORIZON / MINUTE}, not ${shown(minutes)}`,
    );
  }
  await space.open("read");
  const now = space.now();
  const counts = await allFinished(
    space.shards.map((shard) => countSince(space, shard, now - minutes * MINUTE, now)),
  );
  return counts.reduce((sum, count) => sum + count);
}
