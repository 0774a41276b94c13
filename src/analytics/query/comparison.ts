// For the report: what the same users would count and cost under each way of counting.

import { Tally } from "../../client/lite-tally.js";
import { findHash } from "../../families/hashes/type.js";
import { HashValue } from "../../wasm/values/hash.js";
import { abandon, spillDictionary } from "../../wasm/values/summaries.js";
import type { Value } from "../../wasm/values/value.js";
import { Embedded } from "../store/embedded/embedded.js";
import type { Namespace } from "../schema/namespace.js";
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
  if (space.embedded && space.shards.length === 1) return compareIn(space.embedded, space.shards[0].ids);
  // One dictionary in an engine of its own, so that the figures do not depend on which store it is.
  const db = new Tally();
  try {
    // Each shard's offsets start at 0, so its bits go after those of the shards before.
    let firstBit = 0;
    for (const shard of space.shards) {
      for await (const page of space.scan(shard, "hscan", shard.ids)) {
        db.hset(
          "ids",
          page.map((text, at) => (at % 2 === 0 ? text : firstBit + Number(text))),
        );
      }
      firstBit += Number((await space.run(shard, [["get", shard.nextOffset]]))[0]);
    }
    return compareIn(new Embedded(db), "ids");
  } finally {
    db.close();
  }
}
