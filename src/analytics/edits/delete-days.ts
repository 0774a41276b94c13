// Removes days whole. Whatever lists a key goes no sooner than that key, so a second run finds what a first has left.

import { INDEXES } from "../indexes/all.js";
import { recordedDays } from "../indexes/calendar.js";
import type { Listing } from "../indexes/index-type.js";
import { allFinished, pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";
import { spanOf } from "../time/days.js";
import type { DayRange } from "../types.js";

const KEYS_A_COMMAND = 10_000;

/** One shard's listings, together. */
interface Part extends Required<Listing> {
  shard: ShardKeys;
  /** The keys of `lists`, each once. */
  hashes: string[];
}

async function partOf(space: Namespace, shard: ShardKeys, day: number): Promise<Part> {
  const listings = await allFinished(INDEXES.map(async (index) => index.list(space, shard, day)));
  const lists = listings.flatMap((each) => each.lists ?? []);
  const hashes = [...new Set(lists.map(({ key }) => key))];
  const keys = [...listings.flatMap((each) => each.keys ?? []), ...hashes];
  return { shard, hashes, lists, keys, erasers: listings.flatMap((each) => each.erasers ?? []) };
}

/** By shard, the keys that the hashes' fields name. `fields` goes by shard, and then by hash. */
function keysNamedBy(space: Namespace, parts: Part[], fields: unknown[][]): string[][] {
  const named = parts.map(() => new Set<string>());
  for (const { shard, hashes, lists } of parts) {
    const fieldsOf = new Map(hashes.map((key, at) => [key, fields[shard.number][at] as string[]]));
    for (const { key, isShared, keysOf } of lists)
      for (const owner of isShared ? space.shards : [shard])
        for (const each of keysOf(fieldsOf.get(key) ?? [], owner)) named[owner.number].add(each);
  }
  return named.map((keys) => [...keys]);
}

async function deleteDay(space: Namespace, day: number): Promise<void> {
  const { commands, shards } = space;
  const parts = await allFinished(shards.map((shard) => partOf(space, shard, day)));
  const listing = ({ number }: ShardKeys): Command[] => parts[number].hashes.map((key) => ["hkeys", key]);
  const deleting = (keys: string[]): Command[] => pagesOf(keys, KEYS_A_COMMAND).map((page) => ["del", page]);
  const remove = (keys: string[][]): Promise<unknown> =>
    allFinished(shards.map((shard) => commands.readEach(shard, deleting(keys[shard.number]))));

  const known = keysNamedBy(
    space,
    parts,
    await allFinished(shards.map((shard) => commands.readEach(shard, listing(shard)))),
  );
  // One shard's hashes name keys of the others.
  if (shards.length > 1) await remove(known);
  const replies = await commands.runOnShards((shard) => [
    ...listing(shard),
    ...deleting([...known[shard.number], ...parts[shard.number].keys]),
    ...parts[shard.number].erasers,
  ]);
  // A writer may have added names since they were listed.
  const deleted = new Set(known.flat());
  await remove(keysNamedBy(space, parts, replies).map((keys) => keys.filter((key) => !deleted.has(key))));
}

export async function deleteDays(space: Namespace, range: DayRange): Promise<void> {
  if (range.from === undefined && range.to === undefined)
    throw new TypeError("deleteDays needs from, to or both");
  for (const day of await recordedDays(space, spanOf(range))) await deleteDay(space, day);
}
