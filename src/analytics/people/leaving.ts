// Numbers on their way out of the dictionary. One moves to the hash `leaving` before its traces are touched, so
// writers stop using it, and an edit that is run again after a crash still finds it.

import { pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/commit.js";
import { MOST_ARGUMENTS } from "../store/commit.js";

/** An idle id leaves only if it proves to have no traces. */
export type Reason = "idle" | "edited";

export interface Leaver {
  number: number;
  id: string;
  reason: Reason;
}

/** Takes ids out of the dictionary, given the numbers that they were seen to have. */
export async function retire(
  space: Namespace,
  shard: ShardKeys,
  seen: Map<string, string>,
  reason: Reason,
): Promise<void> {
  const entry = (id: string, number: unknown): string[] => [String(number), JSON.stringify([id, reason])];
  for (const ids of pagesOf([...seen.keys()], MOST_ARGUMENTS / 2)) {
    const writes: Command[] = [
      ["hset", shard.leaving, ids.flatMap((id) => entry(id, seen.get(id)))],
      ["incr", shard.edition],
      ["hdel", shard.ids, ids],
    ];
    const [numbers] = (await space.commands.remove(shard, writes, [
      ["hmget", shard.ids, ids],
    ])) as unknown[][];
    // Another edit may have given an id a new number since.
    const newer = ids.flatMap((id, at) =>
      numbers[at] === null || String(numbers[at]) === seen.get(id) ? [] : entry(id, numbers[at]),
    );
    if (newer.length > 0) await space.commands.remove(shard, [["hset", shard.leaving, newer]]);
  }
}

export async function* leavers(space: Namespace, shard: ShardKeys): AsyncGenerator<Leaver[]> {
  for await (const page of space.commands.scan(shard, "hscan", shard.leaving)) {
    yield Array.from({ length: page.length / 2 }, (_, at) => {
      const [id, reason] = JSON.parse(page[2 * at + 1]);
      return { number: Number(page[2 * at]), id, reason };
    });
  }
}

export async function release(space: Namespace, shard: ShardKeys, numbers: number[]): Promise<void> {
  await space.commands.remove(
    shard,
    pagesOf(numbers, MOST_ARGUMENTS).map((page) => ["hdel", shard.leaving, page]),
  );
}

/** Retires an id's number, and gives it with any that earlier edits left unfinished. */
export async function retireAllOf(space: Namespace, shard: ShardKeys, id: string): Promise<number[]> {
  if (!space.isNumbered) return [];
  const [number] = await space.commands.run(shard, [["hget", shard.ids, id]]);
  if (number !== null) await retire(space, shard, new Map([[id, String(number)]]), "edited");
  const numbers: number[] = [];
  for await (const page of leavers(space, shard))
    for (const each of page) if (each.id === id) numbers.push(each.number);
  return numbers;
}
