// A stamp lets a merge know a day that it has met before, even in a copy of the store. Each shard's hash `stamps` has:
//
//   2026-12-01          a random token, chosen at the day's first write. A day that is deleted and written again has another.
//   2026-12-01:writes   a number that rises with every write to the day

import { allFinished, pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";
import { newToken } from "../store/tokens.js";
import type { Index } from "./index-type.js";

const DAYS_A_TRANSACTION = 1000;

export interface Stamp {
  token: string;
  writes: string;
}

export const stampsIndex: Index = {
  list: (_space, shard, day) => ({
    // The ledger holds the stamps of the days that were merged into this one.
    keys: [shard.of(day).ledger],
    erasers: [["hdel", shard.stamps, shard.of(day).name, shard.of(day).writesField]],
  }),
};

/** It gives null if the shard does not have the day, and undefined if the day is from a release without stamps. */
export async function stampOf(
  space: Namespace,
  shard: ShardKeys,
  day: number,
): Promise<Stamp | null | undefined> {
  const { name, writesField } = shard.of(day);
  // A first write lists and stamps the day at once, so a day that is listed before its stamp is read has one.
  const [listed] = await space.commands.run(shard, [["zscore", shard.days, name]]);
  const [[token, writes]] = (await space.commands.run(shard, [
    ["hmget", shard.stamps, name, writesField],
  ])) as unknown[][];
  if (token !== null) return { token: String(token), writes: String(writes ?? 0) };
  return listed === null ? null : undefined;
}

/** Stamps the days that a release without stamps wrote, so that all later copies of the store agree on them. */
export async function stampEarlierDays(space: Namespace): Promise<void> {
  async function stamp(shard: ShardKeys): Promise<void> {
    const [days, fields] = (await space.commands.readEach(shard, [
      ["zrange", shard.days, 0, -1],
      ["hkeys", shard.stamps],
    ])) as string[][];
    const stamped = new Set(fields);
    const writes = days
      .filter((day) => !stamped.has(day))
      .map((day): Command => ["hsetnx", shard.stamps, day, newToken()]);
    for (const page of pagesOf(writes, DAYS_A_TRANSACTION)) await space.commands.run(shard, page);
  }
  await allFinished(space.shards.map(stamp));
}
