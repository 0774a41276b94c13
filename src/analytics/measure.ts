import type { ShardKeys } from "./keys.js";
import type { Namespace } from "./namespace.js";
import { BitmapPlan, type Count, ExactPlan, type Plan, SetPlan, SketchPlan } from "./plan.js";

const PLANS = { bitmap: BitmapPlan, set: SetPlan, hll: SketchPlan };

/** Builds the same table of counts on every shard and adds the tables up: no user is in two shards. */
export async function measure(space: Namespace, build: (plan: Plan) => Count[][]): Promise<number[][]> {
  let table: Count[][] = [];
  const replies = await space.runOnShards((shard: ShardKeys) => {
    const plan = new PLANS[space.counting](shard, space.port.embedded);
    table = build(plan);
    return plan.commands();
  });
  const total = (count: Count): number => replies.reduce((sum, shard) => sum + Number(shard[count] ?? 0), 0);
  return table.map((row) => row.map(total));
}

export function exact(plan: Plan, question: string): ExactPlan {
  if (plan instanceof ExactPlan) return plan;
  throw new Error(
    `${question} needs an intersection of users, and a HyperLogLog can only count unions: ` +
      'use counting "bitmap" or "set"',
  );
}
