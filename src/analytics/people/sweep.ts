// Takes the ids that no kept day uses out of the dictionary.
//
// A writer may use a number between the look at the days and its retirement. So the days are looked at again
// afterwards, and such an id gets a new number. Numbers are never given out twice.

import { daysIn } from "../indexes/calendar.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { leavers, release, retire } from "./leaving.js";
import { moveTraces } from "./moving.js";
import { notInSets, UserBits } from "./user-bits.js";

interface Entry {
  id: string;
  number: number;
}

/** An embedded engine answers at once, so without a pause a large dictionary would hold the event loop. */
const PAGES_A_TURN = 10;

async function idleFinder(
  space: Namespace,
  shard: ShardKeys,
): Promise<(entries: Entry[]) => Promise<Entry[]>> {
  const keys = (await daysIn(space, [shard])).reverse().map((day) => shard.of(day).users(""));
  const used = space.counting === "bitmap" ? await UserBits.read(space, shard, keys) : undefined;
  let pages = 0;
  return async (entries) => {
    if (++pages % PAGES_A_TURN === 0) await new Promise((resolve) => setTimeout(resolve));
    if (used) return entries.filter(({ number }) => !used.has(number));
    const idle = new Set(
      await notInSets(
        space,
        shard,
        keys,
        entries.map(({ id }) => id),
      ),
    );
    return entries.filter(({ id }) => idle.has(id));
  };
}

async function sweepShard(space: Namespace, shard: ShardKeys): Promise<void> {
  const seemsIdle = await idleFinder(space, shard);
  for await (const page of space.commands.scan(shard, "hscan", shard.ids)) {
    const entries = Array.from({ length: page.length / 2 }, (_, at) => ({
      id: page[2 * at],
      number: Number(page[2 * at + 1]),
    }));
    await retire(
      space,
      shard,
      new Map((await seemsIdle(entries)).map(({ id, number }) => [id, String(number)])),
      "idle",
    );
  }
  const isIdle = await idleFinder(space, shard);
  for await (const page of leavers(space, shard)) {
    const retired = page.filter(({ reason }) => reason === "idle");
    const idle = new Set(await isIdle(retired));
    for (const { id, number } of retired.filter((each) => !idle.has(each))) {
      await moveTraces(space, { shard, id, numbers: [number] }, id);
    }
    await release(
      space,
      shard,
      retired.map(({ number }) => number),
    );
  }
}

/** Call this after removing days. */
export async function sweep(space: Namespace): Promise<void> {
  if (space.isNumbered) for (const shard of space.shards) await sweepShard(space, shard);
}
