import type { ShardKeys } from "./keys.js";
import type { Namespace } from "./namespace.js";
import type { Command } from "./port.js";

async function lookUp(space: Namespace, shard: ShardKeys, ids: string[]): Promise<unknown[]> {
  const [offsets] = await space.run(shard, [["hmget", shard.ids, ids]]);
  return offsets as unknown[];
}

/**
 * Gives distinct new ids the next free offsets.
 *
 * INCRBY reserves offsets that no other writer gets, and HSETNX decides between writers that meet the same
 * id. The loser takes the winner's offset; its own stays unused, which costs one bit and changes no count.
 */
async function enrol(space: Namespace, shard: ShardKeys, ids: string[]): Promise<Map<string, unknown>> {
  const [end] = await space.run(shard, [["incrby", shard.nextOffset, ids.length]]);
  const start = Number(end) - ids.length;
  const offsets = new Map<string, unknown>();
  const claims = ids.map((id, i): Command => ["hsetnx", shard.ids, id, start + i]);
  const won = await space.run(shard, claims);
  for (let i = 0; i < ids.length; i++) offsets.set(ids[i], start + i);

  const lost = ids.filter((_, i) => Number(won[i]) === 0);
  const winners = lost.length > 0 ? await lookUp(space, shard, lost) : [];
  for (let i = 0; i < lost.length; i++) offsets.set(lost[i], winners[i]);
  return offsets;
}

/** The bit offset of each id. An id may come more than once. */
export async function offsetsOf(space: Namespace, shard: ShardKeys, ids: string[]): Promise<Uint32Array> {
  const found = await lookUp(space, shard, ids);
  const missing = new Set<string>();
  for (let i = 0; i < ids.length; i++) if (found[i] === null) missing.add(ids[i]);
  const enrolled = missing.size > 0 ? await enrol(space, shard, [...missing]) : undefined;
  const offsets = new Uint32Array(ids.length);
  for (let i = 0; i < ids.length; i++) offsets[i] = Number(found[i] ?? enrolled?.get(ids[i]));
  return offsets;
}
