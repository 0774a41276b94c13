// Counts of unions and intersections of users.

import type { Tally } from "../../client/lite-tally.js";
import { allFinished } from "../lists.js";
import type { Audience, Place } from "../people/places.js";
import { arePlaces, userKeysIn } from "../people/places.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { onCopy } from "../store/copying.js";
import { measureIn } from "../store/embedded/readings.js";
import type { Build, KeysOf } from "../store/plan.js";
import { ExactPlan, type Plan } from "../store/plan.js";
import { storeOf } from "../store/stores.js";
import { BitReader } from "./bit-reader.js";

/** Once some users are in no key, all become bitmaps in a private engine. */
function measureAsBits(
  space: Namespace,
  shard: ShardKeys,
  audiences: readonly Audience[],
  build: Build,
): Promise<number[][]> {
  const keys = new Map(Array.from(new Set(audiences), (audience, at) => [audience, `users:${at}`]));
  const reader = new BitReader(space, shard);
  async function copy(db: Tally): Promise<void> {
    for (const [audience, key] of keys) db.set(key, (await reader.bitsOf([audience])).bytes);
  }
  const keysOf: KeysOf = (some) => some.flatMap((each) => keys.get(each) ?? []);
  return onCopy(copy, (engine) => measureIn(engine, "bitmap", shard, keysOf, build));
}

/** Builds the same table of counts of some audiences on every shard, and adds the tables up: no user is in two shards. */
export async function measure(
  space: Namespace,
  audiences: readonly Audience[],
  build: Build,
): Promise<number[][]> {
  const tables: number[][][] = [];
  if (arePlaces(audiences)) {
    const onShard = (shard: ShardKeys): Promise<number[][]> =>
      storeOf(space).measure(shard, (some) => userKeysIn(space, shard, some as Place[]), build);
    tables.push(...(await allFinished(space.shards.map(onShard))));
  } else {
    for (const shard of space.shards) tables.push(await measureAsBits(space, shard, audiences, build));
  }
  return tables.reduce((sums, table) => sums.map((row, i) => row.map((sum, j) => sum + table[i][j])));
}

export function exact(plan: Plan, question: string): ExactPlan {
  if (plan instanceof ExactPlan) return plan;
  throw new Error(
    `${question} needs an intersection of users, and a HyperLogLog can only count unions: ` +
      'use counting "bitmap" or "set"',
  );
}
