import type { Tally } from "../../client/lite-tally.js";
import type { Embedded } from "../store/embedded/embedded.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished, pagesOf } from "../store/port.js";
import { onServerOrCopy } from "../store/server/copying.js";
import { type Count, ExactPlan, type Plan, planFrom } from "../store/plan.js";
import { READINGS } from "../store/embedded/readings.js";
import { TRANSACTIONS } from "../store/server/transactions.js";

const KEYS_A_READ = 1000;

type Build = (plan: Plan) => Count[][];

const resolve = (table: Count[][], results: unknown[]): number[][] =>
  table.map((row) => row.map((count) => Number(results[count] ?? 0)));

function measureIn(store: Embedded, space: Namespace, shard: ShardKeys, build: Build): number[][] {
  return store.read(({ db }) => {
    const reading = new READINGS[space.counting](db, shard);
    return resolve(build(planFrom(space, shard, reading)), reading.results);
  });
}

async function copyKeys(space: Namespace, { shard, userKeys, counters }: Plan, db: Tally): Promise<void> {
  const keys = [...userKeys];
  if (space.counting === "set") {
    const sets = await space.readEach(
      shard,
      keys.map((key) => ["smembers", key]),
    );
    keys.forEach((key, at) => db.sadd(key, sets[at] as string[]));
  } else {
    for (const page of pagesOf(keys, KEYS_A_READ)) {
      (await space.port.readBytes(page)).forEach((bytes, at) => bytes && db.set(page[at], bytes));
    }
  }
  const counts = await space.readEach(
    shard,
    counters.map(([key, field]) => ["hget", key, field]),
  );
  counters.forEach(([key, field], at) => db.hset(key, field, Number(counts[at])));
}

async function measureOn(space: Namespace, shard: ShardKeys, build: Build): Promise<number[][]> {
  if (space.embedded) return measureIn(space.embedded, space, shard, build);
  const transaction = new TRANSACTIONS[space.counting](shard);
  const plan = planFrom(space, shard, transaction);
  const table = build(plan);
  // No command turns a roll into a bitmap.
  const hasRolls = [...plan.userKeys].some((key) => shard.isRoll(key));
  return onServerOrCopy(
    hasRolls ? undefined : async () => resolve(table, await space.run(shard, transaction.commands)),
    (db) => copyKeys(space, plan, db),
    (copy) => measureIn(copy, space, shard, build),
  );
}

/** Builds the same table of counts on every shard and adds the tables up: no user is in two shards. */
export async function measure(space: Namespace, build: Build): Promise<number[][]> {
  const tables = await allFinished(space.shards.map((shard) => measureOn(space, shard, build)));
  return tables.reduce((sums, table) => sums.map((row, i) => row.map((sum, j) => sum + table[i][j])));
}

export function exact(plan: Plan, question: string): ExactPlan {
  if (plan instanceof ExactPlan) return plan;
  throw new Error(
    `${question} needs an intersection of users, and a HyperLogLog can only count unions: ` +
      'use counting "bitmap" or "set"',
  );
}
