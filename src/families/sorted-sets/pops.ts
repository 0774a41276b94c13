import type { Bulk } from "../../bytes.js";
import { syntaxError } from "../../errors.js";
import { type Command, command, FAST, oneKey, WRITE } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { arrayOf, bulk, bulks, double, type Result, Shaped, tuple } from "../../shape.js";
import { popCount } from "../shared/arguments.js";
import { blockingPop, multiPops } from "../shared/blocking.js";
import { scoredMembers } from "./members.js";
import { findSortedSet, sortedSetType } from "./type.js";

const memberAndScore = tuple(bulk, double);

/** Members and their scores in turn, or undefined for a missing key. */
function pop(frame: Frame, key: Bulk, lowest: boolean, most: number): Bulk[] | undefined {
  const { db } = frame;
  const set = findSortedSet(db, key);
  if (!set) return undefined;
  const count = Math.min(most, set.size);
  if (count === 0) return [];
  const start = lowest ? 0 : set.size - count;
  const handles = set.range(start, count);
  const entries = set.entries(lowest ? handles : handles.reverse(), true);
  set.removeRange(start, count);
  db.shrank(lowest ? "zpopmin" : "zpopmax", key, set, count);
  frame.feedAs([lowest ? "ZPOPMIN" : "ZPOPMAX", key, count]);
  return entries;
}

function popCommands(name: string, lowest: boolean): Command[] {
  return [
    command(name, -2, WRITE | FAST, oneKey, memberAndScore, (frame, args): Result => {
      if (args.length > 2) throw syntaxError();
      if (args.length === 1) return pop(frame, args[0], lowest, 1) ?? new Shaped(bulks, []);
      return new Shaped(scoredMembers, pop(frame, args[0], lowest, popCount(args[1])) ?? []);
    }),
    blockingPop(`b${name}`, WRITE | FAST, sortedSetType, lowest, tuple(bulk, bulk, double), (frame, key) => {
      const entry = pop(frame, key, lowest, 1);
      return entry ? [key, ...entry] : null;
    }),
  ];
}

export const sortedPopCommands: Command[] = [
  ...popCommands("zpopmin", true),
  ...popCommands("zpopmax", false),
  ...multiPops(
    "zmpop",
    sortedSetType,
    ["MIN", "MAX"],
    tuple(bulk, arrayOf(memberAndScore)),
    (frame, key, lowest, count) => {
      const entries = pop(frame, key, lowest, count);
      if (!entries) return null;
      return [key, Array.from({ length: entries.length / 2 }, (_, at) => entries.slice(2 * at, 2 * at + 2))];
    },
  ),
];
