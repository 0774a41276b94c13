// From what the indexes list to the keys themselves, in every shard.

import type { Listing } from "../indexes/index-type.js";
import { allFinished, pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { MOST_ARGUMENTS } from "../store/commit.js";
import type { Command } from "../store/port.js";

export type Lister = (shard: ShardKeys) => (Listing | Promise<Listing>)[];

/** One shard's listings, together. */
interface Part extends Required<Listing> {
  shard: ShardKeys;
  /** The keys of `lists`, each once. */
  hashes: string[];
}

async function partOf(shard: ShardKeys, list: Lister): Promise<Part> {
  const listings = await allFinished(list(shard).map(async (each) => each));
  const lists = listings.flatMap((each) => each.lists ?? []);
  const hashes = [...new Set(lists.map(({ key }) => key))];
  const keys = [...listings.flatMap((each) => each.keys ?? []), ...hashes];
  return { shard, hashes, lists, keys, erasers: listings.flatMap((each) => each.erasers ?? []) };
}

const fieldReads = ({ hashes }: Part): Command[] => hashes.map((key) => ["hkeys", key]);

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

async function survey(space: Namespace, list: Lister): Promise<{ parts: Part[]; named: string[][] }> {
  const parts = await allFinished(space.shards.map((shard) => partOf(shard, list)));
  const fields = await allFinished(
    parts.map((part) => space.commands.readEach(part.shard, fieldReads(part))),
  );
  return { parts, named: keysNamedBy(space, parts, fields) };
}

/** Gives the keys a TTL, or takes theirs away. */
export async function setLifetime(
  space: Namespace,
  list: Lister,
  lifetime: number | undefined,
): Promise<void> {
  const { parts, named } = await survey(space, list);
  const commandFor = (key: string): Command =>
    lifetime === undefined ? ["persist", key] : ["pexpire", key, lifetime];
  for (const { shard, keys } of parts)
    for (const page of pagesOf([...keys, ...named[shard.number]], MOST_ARGUMENTS))
      await space.commands.remove(shard, page.map(commandFor));
}

/** Whatever lists a key goes no sooner than that key, so a second run finds what a first has left. */
export async function removeListed(space: Namespace, list: Lister): Promise<void> {
  const { commands, shards } = space;
  const { parts, named } = await survey(space, list);
  const deleting = (keys: string[]): Command[] => pagesOf(keys, MOST_ARGUMENTS).map((page) => ["del", page]);
  const remove = (keys: string[][]): Promise<unknown> =>
    allFinished(shards.map((shard) => commands.remove(shard, deleting(keys[shard.number]))));

  // One shard's hashes name keys of the others.
  if (shards.length > 1) await remove(named);
  const fields = await allFinished(
    parts.map((part) => {
      const writes = [...deleting([...named[part.shard.number], ...part.keys]), ...part.erasers];
      return commands.remove(part.shard, writes, fieldReads(part));
    }),
  );
  // A writer may have added names since they were listed.
  const deleted = new Set(named.flat());
  await remove(keysNamedBy(space, parts, fields).map((keys) => keys.filter((key) => !deleted.has(key))));
}
