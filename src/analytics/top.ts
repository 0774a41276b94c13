import { wholeNumber } from "./checks.js";
import { spanOf } from "./days.js";
import type { Namespace } from "./namespace.js";
import { scoredMembers } from "./port.js";
import type { DayRange, ItemCount } from "./types.js";

export const MAX_TOP = 1_000_000;

/** Redis's order: by UTF-8 bytes, which is by code points and not by UTF-16 units. */
function compareAsBytes(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** An item lives in one shard, so the best of all are among the best of each. */
export async function top(space: Namespace, range: DayRange, limit: number): Promise<ItemCount[]> {
  wholeNumber(limit, "limit", MAX_TOP);
  const days = await space.recordedDays(spanOf(range));
  if (days.length === 0) return [];
  const replies = await space.runOnShards((shard) => {
    const keys = days.map((day) => shard.items(day));
    if (keys.length === 1) return [["zrevrange", keys[0], 0, limit - 1, "WITHSCORES"]];
    const totals = shard.scratch("items");
    return [
      ["zunionstore", totals, keys.length, ...keys],
      ["zrevrange", totals, 0, limit - 1, "WITHSCORES"],
      ["del", totals],
    ];
  });
  return replies
    .flatMap((shardReplies) => scoredMembers(shardReplies.find(Array.isArray)))
    .map(([item, count]) => ({ item, count }))
    .sort((a, b) => b.count - a.count || compareAsBytes(b.item, a.item))
    .slice(0, limit);
}
