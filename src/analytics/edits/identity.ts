// Edits of who a user is.

import { untimedOrderOf } from "../ingest/untimed.js";
import { childrenOf, parentOf, readPath, setListed } from "../people/aliases.js";
import { vacate } from "../people/moving.js";
import type { Namespace } from "../schema/namespace.js";
import { lineOf } from "../schema/settings.js";
import { removeExpired } from "./upkeep.js";

/** Tells whether the id had no parent, and so took this one. */
async function adopt(space: Namespace, parent: string, child: string): Promise<boolean> {
  const shard = space.shardOf(child);
  await setListed(space, parent, child, true);
  const [won] = await space.commands.run(shard, [
    ["hsetnx", shard.aliases, child, parent],
    ["incr", shard.edition],
  ]);
  return Number(won) === 1;
}

async function setParent(space: Namespace, child: string, parent: string | undefined): Promise<void> {
  const shard = space.shardOf(child);
  await space.commands.run(shard, [
    parent === undefined ? ["hdel", shard.aliases, child] : ["hset", shard.aliases, child, parent],
  ]);
}

async function join(space: Namespace, anonymous: string, user: string): Promise<void> {
  for (;;) {
    const [from, to] = [(await readPath(space, anonymous)).person, (await readPath(space, user)).person];
    if (from === to || (await adopt(space, to, from))) return;
    // A root that has a parent is part of a ring.
    if ((await readPath(space, from)).person === from) await setParent(space, from, undefined);
  }
}

export async function identify(space: Namespace, anonymous: string, user: string): Promise<void> {
  space.requireIds("identify");
  if (anonymous === user) return;
  await space.checkSettings("write");
  if (!space.features.hasAliases) await space.addSettings(lineOf(["aliases", true], space.now()));
  await join(space, anonymous, user);
  untimedOrderOf(space).join(anonymous, user);
  for (const id of [anonymous, user]) {
    const { person, aliases } = await readPath(space, id);
    for (const alias of aliases) {
      await vacate(space, alias, person);
      // The way from `id` stays until here, so that a second run finds what a first left undone.
      for (const child of (await childrenOf(space, alias)).filter((each) => each !== person)) {
        if ((await parentOf(space, child)) === alias) {
          await setListed(space, person, child, true);
          await setParent(space, child, person);
        }
        await setListed(space, alias, child, false);
      }
    }
  }
}

export async function forget(space: Namespace, user: string): Promise<void> {
  space.requireIds("forget");
  await space.open("read");
  if (space.settings.text === null) return;
  // Days that are too old may still be there, and searches pass them over.
  await removeExpired(space);
  const { person, aliases } = await readPath(space, user);
  const family = new Set([person, ...aliases]);
  const pairs: [parent: string, child: string][] = [];
  for (const parent of family) {
    for (const child of await childrenOf(space, parent)) {
      pairs.push([parent, child]);
      if ((await readPath(space, child)).person === person) family.add(child);
    }
  }
  for (const id of family) await vacate(space, id, undefined);
  // Leaves go first, and the way from `user` last, so that a second run finds what a first left undone.
  for (const [parent, child] of pairs.reverse()) {
    if (family.has(child) && !aliases.includes(child)) await unalias(space, child);
    await setListed(space, parent, child, false);
  }
  for (const alias of aliases.reverse()) await unalias(space, alias);
}

async function unalias(space: Namespace, id: string): Promise<void> {
  const shard = space.shardOf(id);
  if ((await parentOf(space, id)) === undefined) return;
  await space.commands.remove(shard, [
    ["hdel", shard.aliases, id],
    ["incr", shard.edition],
  ]);
}
