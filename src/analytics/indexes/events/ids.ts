// A user's number is that of one shard. A scan reads all shards, and names users by an id that has the shard in it.

import { UserBits } from "../../people/user-bits.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";

export const shardBitsOf = ({ shards }: Namespace): number => 32 - Math.clz32(shards.length - 1);

export const scanIdOf = (space: Namespace, shard: number, number: number): number =>
  number * 2 ** shardBitsOf(space) + shard + 1;

/** Requires: the id is not 0, which stands for no user. */
export function userOfScanId(space: Namespace, id: number): { shard: ShardKeys; number: number } {
  const bits = shardBitsOf(space);
  return { shard: space.shards[(id - 1) & ((1 << bits) - 1)], number: (id - 1) >>> bits };
}

/** From a bitmap of ids less 1 to each shard's users. */
export function splitByShard(space: Namespace, bitmap: Uint8Array): UserBits[] {
  const all = new UserBits(bitmap);
  if (space.shards.length === 1) return [all];
  const bits = shardBitsOf(space);
  const parts = space.shards.map(() => new UserBits());
  for (const bit of all.numbers()) parts[bit & ((1 << bits) - 1)].add(bit >>> bits);
  return parts;
}

export function joinShards(space: Namespace, parts: readonly UserBits[]): Uint8Array {
  if (parts.length === 1) return parts[0].bytes;
  const all = new UserBits();
  for (const [shard, part] of parts.entries())
    for (const number of part.numbers()) all.add(scanIdOf(space, shard, number) - 1);
  return all.bytes;
}
