// The people behind a number.

import { spanOf } from "../time/days.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { readPath } from "../people/aliases.js";
import { isIn, userKeysIn } from "../people/places.js";
import { tracesAt } from "../people/traces.js";
import { notInSets, UserBits } from "../people/user-bits.js";
import type { Segment, Selection } from "../types.js";
import { groupsOf } from "./audiences.js";
import { placesOf } from "./selecting.js";

type Finder = (
  space: Namespace,
  shard: ShardKeys,
  groups: string[][],
  excluded: string[],
) => AsyncGenerator<string>;

/** The dictionary leads from ids to numbers only, so this looks through it for the segment's bits. */
const inBitmaps: Finder = async function* (space, shard, [first, ...rest], excluded) {
  const wanted = await UserBits.read(space, shard, first);
  for (const keys of rest) wanted.narrow(await UserBits.read(space, shard, keys), true);
  wanted.narrow(await UserBits.read(space, shard, excluded), false);
  if (wanted.numbers().next().done) return;
  for await (const page of space.scan(shard, "hscan", shard.ids)) {
    for (let at = 0; at < page.length; at += 2) if (wanted.delete(Number(page[at + 1]))) yield page[at];
  }
};

/** Each user comes from the first set that has them. */
const inSets: Finder = async function* (space, shard, groups, excluded) {
  const [first, ...rest] = groups.map((keys) => [...new Set(keys)]).sort((a, b) => a.length - b.length);
  for (const [at, key] of first.entries()) {
    for await (const page of space.scan(shard, "sscan", key)) {
      let users = await notInSets(space, shard, [...first.slice(0, at), ...excluded], page);
      for (const keys of rest) {
        const lacking = new Set(await notInSets(space, shard, keys, users));
        users = users.filter((user) => !lacking.has(user));
      }
      yield* users;
    }
  }
};

export async function* members(space: Namespace, query: Segment): AsyncGenerator<string, void, undefined> {
  space.requireIds("members");
  const { groups, excluded } = await groupsOf(space, query);
  const find = space.counting === "bitmap" ? inBitmaps : inSets;
  for (const shard of space.shards) {
    yield* find(
      space,
      shard,
      groups.map((places) => userKeysIn(space, shard, places)),
      userKeysIn(space, shard, excluded),
    );
  }
}

export async function has(space: Namespace, user: string, selection: Selection): Promise<boolean> {
  space.requireIds("has");
  const places = await placesOf(space, selection, await space.recordedDays(spanOf(selection)));
  const id = space.features.hasAliases ? (await readPath(space, user)).person : user;
  const shard = space.shardOf(id);
  const [number] = await space.run(shard, [["hget", shard.ids, id]]);
  const subject = { shard, id, numbers: number === null ? [] : [Number(number)] };
  return (
    (
      await tracesAt(
        space,
        subject,
        places.filter((place) => isIn(shard, place)),
      )
    ).length > 0
  );
}
