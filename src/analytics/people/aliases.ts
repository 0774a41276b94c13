// Ids that `identify` has made one person form a tree, whose root is the id that the person is counted under:
//
//   device-7 -> ann <- device-9        `aliases` in each id's shard points at its parent
//                                      `known-as` in the parent's shard lists the pair, as JSON
//
// A pair is listed before the alias is set, so the list may say too much, and never too little. A tree is flat except
// while an `identify` is under way. Two that race can close a ring, whose root is then its smallest id.

import type { Namespace } from "../schema/namespace.js";

export interface Path {
  person: string;
  /** The other ids on the way there, nearest to the start first. */
  aliases: string[];
}

export function pathOf(id: string, parentOf: (id: string) => string | undefined): Path {
  const ids: string[] = [];
  let next: string | undefined = id;
  for (; next !== undefined && !ids.includes(next); next = parentOf(next)) ids.push(next);
  const person = next === undefined ? ids[ids.length - 1] : ids.slice(ids.indexOf(next)).sort()[0];
  return { person, aliases: ids.filter((each) => each !== person) };
}

export async function parentOf(space: Namespace, id: string): Promise<string | undefined> {
  const shard = space.shardOf(id);
  const [parent] = await space.commands.run(shard, [["hget", shard.aliases, id]]);
  return parent === null ? undefined : String(parent);
}

export async function readPath(space: Namespace, id: string): Promise<Path> {
  const parents = new Map<string, string | undefined>();
  let next: string | undefined = id;
  for (; next !== undefined && !parents.has(next); next = parents.get(next)) {
    parents.set(next, await parentOf(space, next));
  }
  return pathOf(id, (each) => parents.get(each));
}

export async function childrenOf(space: Namespace, parent: string): Promise<string[]> {
  const shard = space.shardOf(parent);
  // Each pair starts with ["parent", and "-" is the character after the comma.
  const start = `[${JSON.stringify(parent)}`;
  const [pairs] = await space.commands.run(shard, [
    ["zrangebylex", shard.knownAs, `[${start},`, `(${start}-`],
  ]);
  return (pairs as string[]).map((pair) => JSON.parse(pair)[1]);
}

export async function setListed(
  space: Namespace,
  parent: string,
  child: string,
  isListed: boolean,
): Promise<void> {
  const shard = space.shardOf(parent);
  const pair = JSON.stringify([parent, child]);
  if (isListed) await space.commands.run(shard, [["zadd", shard.knownAs, 0, pair]]);
  else await space.commands.remove(shard, [["zrem", shard.knownAs, pair]]);
}
