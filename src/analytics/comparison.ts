// For the report: what the same users would count and cost under each way of counting.
import { Tally } from "../index.js";
import type { ShardKeys } from "./keys.js";
import type { Namespace } from "./namespace.js";
import type { Counting } from "./types.js";

const IDS_A_SCAN = 10_000;

export interface Comparison {
  countings: { counting: Counting; users: number; bytes: number }[];
  /** What a bitmap needs besides itself, once for all days. */
  dictionaryBytes: number;
}

/** A shard's dictionary in pages of id, offset, id, offset. An id may come twice. */
async function* dictionaryPages(space: Namespace, shard: ShardKeys): AsyncGenerator<string[]> {
  let cursor = "0";
  do {
    const [reply] = await space.run(shard, [["hscan", shard.ids, cursor, "COUNT", IDS_A_SCAN]]);
    const [next, page] = reply as [unknown, unknown[]];
    cursor = String(next);
    yield page.flat().map(String);
  } while (cursor !== "0");
}

/**
 * Puts every user that a "bitmap" namespace has seen into a set, a bitmap and a HyperLogLog. They are built in
 * an engine of their own, so the store is only read, and the figures do not depend on which store it is.
 */
export async function compareCountings(space: Namespace): Promise<Comparison> {
  if (space.counting !== "bitmap") throw new Error('Only a "bitmap" namespace keeps the ids to compare');
  await space.open("read");
  const db = new Tally();
  const bytesOf = (key: string): number => Number(db.call("memory", "usage", key) ?? 0);
  try {
    for (const shard of space.shards) {
      // Each shard's offsets start at 0, so its bits go after those of the shard before.
      const firstBit = db.strlen("bitmap") * 8;
      for await (const page of dictionaryPages(space, shard)) {
        const ids = page.filter((_, i) => i % 2 === 0);
        const bits = ids.map((_, i) => firstBit + Number(page[2 * i + 1]));
        db.sadd("set", ids);
        db.setbits("bitmap", bits);
        db.pfadd("hll", ids);
        db.hset("dictionary", page);
      }
    }
    const counts = { set: db.scard("set"), bitmap: db.bitcount("bitmap"), hll: db.pfcount("hll") };
    return {
      countings: (["set", "bitmap", "hll"] as const).map((counting) => ({
        counting,
        users: counts[counting],
        bytes: bytesOf(counting),
      })),
      dictionaryBytes: bytesOf("dictionary"),
    };
  } finally {
    db.close();
  }
}
