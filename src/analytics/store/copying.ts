// Some work needs an engine that may be written to: a server that takes no writes cannot hold a question's scratch keys,
// and users that a scan has found are in no key. Those are copied into a private engine, and the question is asked there.

import { Tally } from "../../client/lite-tally.js";
import type { Namespace } from "../schema/namespace.js";
import { Embedded } from "./embedded/embedded.js";

export async function onCopy<T>(
  copy: (db: Tally) => Promise<void>,
  work: (engine: Embedded) => T,
): Promise<T> {
  const db = new Tally();
  try {
    await copy(db);
    return work(new Embedded(db));
  } finally {
    db.close();
  }
}

/** Each shard's numbers start at 0, so they go after those of the shards before. */
export function withCopiedDictionary<T>(
  space: Namespace,
  work: (engine: Embedded, key: string) => T,
): Promise<T> {
  async function copy(db: Tally): Promise<void> {
    let first = 0;
    for (const shard of space.shards) {
      for await (const page of space.commands.scan(shard, "hscan", shard.ids))
        if (page.length > 0)
          db.hset(
            "ids",
            page.map((text, at) => (at % 2 === 0 ? text : first + Number(text))),
          );
      first += Number((await space.commands.run(shard, [["get", shard.nextOffset]]))[0]);
    }
  }
  return onCopy(copy, (engine) => work(engine, "ids"));
}
