// Who is online. `online` has each user's latest time. A time in the future would hide the user's real last visit, so it
// waits in `ahead`, as "time:user". With clocks that run fast, that has an entry for each event. So `identify` leaves its
// entries as they are, and a question follows their aliases.

import type { Trace } from "../people/traces.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { KeyWriter } from "../store/key-writer.js";
import type { Command } from "../store/port.js";
import { DAY, PRESENCE_HORIZON } from "../time/days.js";
import type { Index } from "./index-type.js";

export const userAhead = (entry: string): string => entry.slice(entry.indexOf(":") + 1);

/** Follows a write to one of the two keys. */
export function tidyPresence(
  writer: KeyWriter,
  space: Namespace,
  shard: ShardKeys,
  key: string,
  now: number,
): void {
  writer.expire(key, space.retention.lifetimeOfPresence);
  writer.trim(shard.online, now - PRESENCE_HORIZON);
  writer.trim(shard.ahead, now - PRESENCE_HORIZON);
}

export const presenceIndex: Index = {
  writeLast(writing) {
    const { space, batch, now } = writing;
    const { shards } = space;
    const { users, times } = batch;
    if (space.omits.presence) return;
    for (const { shard, rows } of users.byShard(
      batch.rowsBetween(now - PRESENCE_HORIZON, now),
      shards.length,
    )) {
      const writer = writing.of(shard);
      writer.seeUsers(rows);
      tidyPresence(writer, space, shards[shard], shards[shard].online, now);
    }
    for (const { shard, rows } of users.byShard(
      batch.rowsBetween(now + 1, now + PRESENCE_HORIZON),
      shards.length,
    )) {
      for (const row of rows) {
        // An event that was only put after its user's last has happened already.
        if (batch.nudged.has(row)) writing.of(shard).seeUser(users.textAt(row), now);
        else writing.of(shard).seeAhead(users.textAt(row), times[row]);
      }
      for (const key of [shards[shard].online, shards[shard].ahead])
        tidyPresence(writing.of(shard), space, shards[shard], key, now);
    }
  },

  list({ zone }, shard, day) {
    const range = [zone.instantOf(day * DAY), `(${zone.instantOf((day + 1) * DAY)}`];
    return { erasers: [shard.online, shard.ahead].map((key) => ["zremrangebyscore", key, range]) };
  },
};

/** A user's trace among those who are online, if there is any. */
export async function presenceOf(
  space: Namespace,
  id: string,
  isErasing: boolean,
): Promise<Trace | undefined> {
  const shard = space.shardOf(id);
  const [latest] = await space.commands.run(shard, [["zscore", shard.online, id]]);
  const entries = isErasing ? (await space.commands.readHash(shard, shard.ahead, "zscan")).keys() : [];
  const ahead = [...entries].filter((entry) => userAhead(entry) === id);
  if (latest === null && ahead.length === 0) return undefined;
  return {
    give(to, person) {
      to.seeIds([[person, Number(latest)]]);
      to.expire(to.shard.online, space.retention.lifetimeOfPresence);
    },
    erasers: [["zrem", shard.online, id], ...ahead.map((entry): Command => ["zrem", shard.ahead, entry])],
  };
}
