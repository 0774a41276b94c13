// Hashes of counts, added up by field. A field may be in any shard.

import { toText } from "../../bytes.js";
import { findHash } from "../../families/hashes/type.js";
import type { SortedSetValue } from "../../wasm/values/sorted-set.js";
import { topOfUnion } from "../../wasm/values/summaries.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished, pagesOf } from "../store/port.js";

const KEYS_AT_ONCE = 64;

export type Ranking = [name: string, count: number][];

export function lastOf(set: SortedSetValue, limit: number): Ranking {
  const count = Math.min(limit, set.size);
  return set
    .range(set.size - count, count)
    .map((handle) => [toText(set.nameAt(handle)), set.scoreAt(handle)]);
}

/** In no order. It has at least the `limit` fields with the highest totals. */
export async function addUp(
  space: Namespace,
  tallies: [ShardKeys, string][],
  limit: number,
): Promise<Ranking> {
  if (space.embedded) {
    return space.embedded.read(({ db }) =>
      lastOf(
        topOfUnion(
          db.core,
          tallies.flatMap(([, key]) => findHash(db, key) ?? []),
          limit,
        ),
        limit,
      ),
    );
  }
  const totals = new Map<string, number>();
  for (const page of pagesOf(tallies, KEYS_AT_ONCE)) {
    for (const hash of await allFinished(page.map(([shard, key]) => space.readHash(shard, key)))) {
      for (const [name, count] of hash) totals.set(name, (totals.get(name) ?? 0) + Number(count));
    }
  }
  return [...totals];
}
