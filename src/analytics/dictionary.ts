import type { ShardKeys } from "./keys.js";
import type { Namespace } from "./namespace.js";
import type { Command } from "./port.js";

/**
 * The bit offset of each id, giving new ids the next free ones.
 *
 * INCRBY reserves offsets that no other writer gets, and HSETNX decides between writers that meet the same
 * id. The loser takes the winner's offset; its own stays unused, which costs one bit and changes no count.
 */
export async function offsetsOf(space: Namespace, shard: ShardKeys, ids: string[]): Promise<number[]> {
  const lookUp = async (wanted: string[]) =>
    (await space.run(shard, [["hmget", shard.ids, wanted]]))[0] as unknown[];

  const offsets = await lookUp(ids);
  const missing: number[] = [];
  for (let i = 0; i < ids.length; i++) if (offsets[i] === null) missing.push(i);
  if (missing.length === 0) return offsets.map(Number);

  const [end] = await space.run(shard, [["incrby", shard.nextOffset, missing.length]]);
  const start = Number(end) - missing.length;
  for (let n = 0; n < missing.length; n++) offsets[missing[n]] = start + n;
  const claims = missing.map((i, n): Command => ["hsetnx", shard.ids, ids[i], start + n]);
  const won = await space.run(shard, claims);

  const lost = missing.filter((_, n) => Number(won[n]) === 0);
  const winners = lost.length > 0 ? await lookUp(lost.map((i) => ids[i])) : [];
  for (let n = 0; n < lost.length; n++) offsets[lost[n]] = winners[n];
  return offsets.map(Number);
}
