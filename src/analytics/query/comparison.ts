// For the report: what the same users would count and cost under each way of counting.

import { findHash } from "../../families/hashes/type.js";
import { HashValue } from "../../wasm/values/hash.js";
import { abandon, spillDictionary } from "../../wasm/values/summaries.js";
import type { Value } from "../../wasm/values/value.js";
import type { Namespace } from "../schema/namespace.js";
import type { Embedded } from "../store/embedded/embedded.js";
import { storeOf } from "../store/stores.js";
import type { Counting } from "../types.js";

export interface Comparison {
  countings: { counting: Counting; users: number; bytes: number }[];
  /** What a bitmap needs besides itself, once for all days. */
  dictionaryBytes: number;
}

function compareIn(store: Embedded, key: string): Comparison {
  return store.read(({ db }) => {
    const dictionary = findHash(db, key) ?? HashValue.draft(db.core);
    const { set, bitmap, sketch } = spillDictionary(dictionary);
    const bytesOf = (value: Value): number => (dictionary.size === 0 ? 0 : value.footprint);
    const comparison: Comparison = {
      countings: [
        { counting: "set", users: set.size, bytes: bytesOf(set) },
        { counting: "bitmap", users: bitmap.count(), bytes: bytesOf(bitmap) },
        { counting: "hll", users: Number(sketch.recount()), bytes: bytesOf(sketch) },
      ],
      dictionaryBytes: bytesOf(dictionary),
    };
    abandon(set);
    return comparison;
  });
}

/** Puts every user that a "bitmap" namespace has seen into a set, a bitmap and a HyperLogLog. It only reads. */
export async function compareCountings(space: Namespace): Promise<Comparison> {
  if (space.counting !== "bitmap") throw new Error('Only a "bitmap" namespace keeps the ids to compare');
  await space.open("read");
  return storeOf(space).withDictionary(compareIn);
}
