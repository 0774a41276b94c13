// Values come from strangers, so each day gives only so many of a facet's values a cell: the first to come. They are
// listed in the sorted set values:DAY:FACET of the first shard, and the rest are counted together.

import { findSortedSet } from "../../../families/sorted-sets/type.js";
import type { Database } from "../../../kernel/database.js";
import type { Facet } from "../../schema/features.js";
import type { Namespace } from "../../schema/namespace.js";
import type { KeyWriter } from "../../store/key-writer.js";
import type { Command } from "../../store/port.js";
import { dayName } from "../../time/days.js";
import { isLacking } from "./cells.js";

export interface Application {
  day: number;
  facet: Facet;
  /** Unique escaped values, the most frequent first. */
  values: string[];
}

export const admittedKey = (space: Namespace, day: number, facet: Facet): string =>
  space.shards[0].key("values", dayName(day), facet.name);

/** Tells for each value whether it has cells of its own. `writer` is the first shard's. */
export function admitIn(
  db: Database,
  writer: KeyWriter,
  space: Namespace,
  asked: Application,
  now: number,
): boolean[] {
  const key = admittedKey(space, asked.day, asked.facet);
  const admitted = findSortedSet(db, key);
  const before = admitted?.size ?? 0;
  let size = before;
  const known = asked.values.map((value) => admitted?.score(value) !== undefined);
  const verdicts = asked.values.map((value, at) => {
    if (known[at] || size >= asked.facet.cap) return known[at];
    writer.putScore(key, value, ++size);
    return true;
  });
  if (size > before) writer.expire(key, space.retention.lifetimeOf(asked.day, now));
  return verdicts;
}

/** The same by commands. Writers that race get the same verdicts. */
export async function admit(
  space: Namespace,
  { day, facet, values }: Application,
  now: number,
): Promise<boolean[]> {
  if (values.length === 0) return [];
  const key = admittedKey(space, day, facet);
  const ask: Command = ["zmscore", key, values];
  const verdictsIn = (scores: unknown): boolean[] => (scores as unknown[]).map((score) => score !== null);
  const [scores, size] = await space.commands.run(space.shards[0], [ask, ["zcard", key]]);
  const verdicts = verdictsIn(scores);
  const wanted = values.filter((_, at) => !verdicts[at]).slice(0, Math.max(0, facet.cap - Number(size)));
  if (wanted.length === 0) return verdicts;
  const lifetime = space.retention.lifetimeOf(day, now);
  const replies = await space.commands.run(space.shards[0], [
    // Those that are there get the score 0, so that cutting the set to its cap can only drop newcomers.
    ["zunionstore", key, 1, key, "WEIGHTS", 0],
    ["zadd", key, "NX", wanted.flatMap((value, at) => [at + 1, value])],
    ["zremrangebyrank", key, facet.cap, -1],
    ask,
    ...(lifetime === undefined ? [] : [["pexpire", key, lifetime] satisfies Command]),
  ]);
  return verdictsIn(replies[3]);
}

/** Whether a day may have counted values among the others for any reason but their length. */
export async function isCapped(space: Namespace, day: number, facet: Facet): Promise<boolean> {
  const [home] = space.shards;
  const [size, merged] = await space.commands.readEach(home, [
    ["zcard", admittedKey(space, day, facet)],
    ["exists", home.key("vouched", dayName(day), facet.name)],
  ]);
  return Number(size) >= facet.cap || Number(merged) > 0;
}

/** Tells for each of some short escaped values whether all of its events of a day have cells of their own. */
export async function areWhole(
  space: Namespace,
  day: number,
  facet: Facet,
  values: string[],
): Promise<boolean[]> {
  if (values.length === 0) return [];
  const [home] = space.shards;
  const key = admittedKey(space, day, facet);
  const [scores, [merged, ...vouched], size] = (await space.commands.readEach(home, [
    ["zmscore", key, values],
    // Each merged source that was capped counts under "", and under each value that was whole there.
    ["hmget", home.key("vouched", dayName(day), facet.name), "", values],
    ["zcard", key],
  ])) as unknown[][];
  const wasRefused = (at: number): boolean => scores[at] === null && Number(size) >= facet.cap;
  return values.map(
    (value, at) => isLacking(value) || (!wasRefused(at) && Number(vouched[at]) === Number(merged)),
  );
}
