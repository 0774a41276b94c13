// Who is online: those whose latest time is recent, and those with a time in `ahead` that has come since.

import { shown } from "../checks.js";
import { userAhead } from "../indexes/presence.js";
import { allFinished, groupBy, sumOf } from "../lists.js";
import { pathOf } from "../people/aliases.js";
import type { Namespace } from "../schema/namespace.js";
import { MINUTE, PRESENCE_HORIZON } from "../time/days.js";

/** The people behind some ids. */
async function peopleOf(space: Namespace, ids: string[]): Promise<string[]> {
  const parents = new Map<string, string | undefined>();
  for (let wanted = space.features.hasAliases ? ids : []; wanted.length > 0; ) {
    for (const [shard, own] of groupBy(wanted, (id) => space.shardOf(id))) {
      const [found] = (await space.commands.run(shard, [["hmget", shard.aliases, own]])) as unknown[][];
      own.forEach((id, at) => parents.set(id, found[at] === null ? undefined : String(found[at])));
    }
    wanted = [...new Set(wanted.flatMap((id) => parents.get(id) ?? []))].filter((id) => !parents.has(id));
  }
  return [...new Set(ids.map((id) => pathOf(id, (each) => parents.get(each)).person))];
}

async function countSince(space: Namespace, since: number, now: number): Promise<number> {
  const replies = await allFinished(
    space.shards.map((shard) =>
      space.commands.readEach(shard, [
        // No upper bound: another writer's clock may be a little ahead of ours.
        ["zcount", shard.online, since, "+inf"],
        ["zrangebyscore", shard.ahead, since, now],
      ]),
    ),
  );
  const arrivals = await peopleOf(space, [
    ...new Set(replies.flatMap(([, due]) => (due as string[]).map(userAhead))),
  ]);
  const times = await allFinished(
    Array.from(
      groupBy(arrivals, (id) => space.shardOf(id)),
      ([shard, own]) => space.commands.run(shard, [["zmscore", shard.online, own]]),
    ),
  );
  const uncounted = times.flat(2).filter((time) => time === null || Number(time) < since);
  return sumOf(replies.map(([seen]) => Number(seen))) + uncounted.length;
}

export async function online(space: Namespace, minutes: number): Promise<number> {
  if (typeof minutes !== "number" || !(minutes > 0 && minutes * MINUTE <= PRESENCE_HORIZON)) {
    throw new RangeError(
      `minutes must be above 0 and at most ${PRESENCE_HORIZON / MINUTE}, not ${shown(minutes)}`,
    );
  }
  await space.open("read");
  const now = space.now();
  return countSince(space, now - minutes * MINUTE, now);
}
