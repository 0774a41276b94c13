// The people behind a number.

import { recordedDays } from "../indexes/calendar.js";
import { readPath } from "../people/aliases.js";
import type { Audience, Place } from "../people/places.js";
import { arePlaces, isIn, userKeysIn } from "../people/places.js";
import { erasersAt } from "../people/traces.js";
import { notInSets } from "../people/user-bits.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { spanOf } from "../time/days.js";
import type { Segment, UserSelection } from "../types.js";
import type { Groups } from "./bit-reader.js";
import { BitReader } from "./bit-reader.js";
import { audiencesOfSegment, audiencesOfSelection } from "./selection.js";

/** The dictionary leads from ids to numbers only, so this looks through it for the segment's bits. */
async function* inBits(space: Namespace, shard: ShardKeys, groups: Groups): AsyncGenerator<string> {
  const reader = new BitReader(space, shard);
  const wanted = await reader.membersOf(groups);
  for (const [id, number] of reader.strangers) if (wanted.delete(number)) yield id;
  if (wanted.numbers().next().done) return;
  for await (const page of space.commands.scan(shard, "hscan", shard.ids)) {
    for (let at = 0; at < page.length; at += 2) if (wanted.delete(Number(page[at + 1]))) yield page[at];
  }
}

/** Each user comes from the first set that has them. Requires: all the audiences are places. */
async function* inSets(space: Namespace, shard: ShardKeys, segment: Groups): AsyncGenerator<string> {
  const keysOf = (places: Audience[]): string[] => [...new Set(userKeysIn(space, shard, places as Place[]))];
  const [first, ...rest] = segment.groups.map(keysOf).sort((a, b) => a.length - b.length);
  const excluded = keysOf(segment.excluded);
  for (const [at, key] of first.entries()) {
    for await (const page of space.commands.scan(shard, "sscan", key)) {
      let users = await notInSets(space, shard, [...first.slice(0, at), ...excluded], page);
      for (const keys of rest) {
        const lacking = new Set(await notInSets(space, shard, keys, users));
        users = users.filter((user) => !lacking.has(user));
      }
      yield* users;
    }
  }
}

export async function* members(space: Namespace, query: Segment): AsyncGenerator<string, void, undefined> {
  space.requireIds("members");
  const segment = await audiencesOfSegment(space, query, "members");
  const areSets = space.counting === "set" && arePlaces([...segment.groups.flat(), ...segment.excluded]);
  for (const shard of space.shards) yield* (areSets ? inSets : inBits)(space, shard, segment);
}

export async function has(space: Namespace, user: string, selection: UserSelection): Promise<boolean> {
  space.requireIds("has");
  const audiences = await audiencesOfSelection(
    space,
    selection,
    await recordedDays(space, spanOf(selection)),
  );
  const id = space.features.hasAliases ? (await readPath(space, user)).person : user;
  const shard = space.shardOf(id);
  const [number] = await space.commands.run(shard, [["hget", shard.ids, id]]);
  const numbers = number === null ? [] : [Number(number)];
  if (!arePlaces(audiences)) {
    const bits = await new BitReader(space, shard).bitsOf(audiences);
    return numbers.some((each) => bits.has(each));
  }
  const erasers = await erasersAt(
    space,
    { shard, id, numbers },
    audiences.filter((place) => isIn(shard, place)),
  );
  return erasers.some((own) => own.length > 0);
}
