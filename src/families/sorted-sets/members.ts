// Adding, removing and finding single members.

import type { Bulk } from "../../bytes.js";
import { error, syntaxError, wrongArity } from "../../errors.js";
import { type Args, type Command, command, FAST, GROW, oneKey, READ, WRITE } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { formatDouble } from "../../numbers/double.js";
import { arrayOf, bulk, double, integer, pairsOf, type Result, Shaped, tuple } from "../../shape.js";
import { float, keyword } from "../shared/arguments.js";
import { randomCommand, scanCommand } from "../shared/browsing.js";
import { repeatsFrom } from "../shared/variadic.js";
import { createSortedSet, findSortedSet } from "./type.js";

export const scoredMembers = pairsOf(bulk, double);

const NX = 1;
const XX = 2;
const GT = 4;
const LT = 8;
const CH = 16;
const INCR = 32;
const OPTIONS = new Map(Object.entries({ NX, XX, GT, LT, CH, INCR }));

const optionOf = (arg: Bulk | undefined): number =>
  typeof arg === "number" ? 0 : (OPTIONS.get(keyword(arg)) ?? 0);

function checkOptions(options: number, pairCount: number): void {
  if (options & NX && options & XX) throw error("XX and NX options at the same time are not compatible");
  if ((options & NX && options & (GT | LT)) || (options & GT && options & LT)) {
    throw error("GT, LT, and/or NX options at the same time are not compatible");
  }
  if (options & INCR && pairCount > 1) throw error("INCR option supports a single increment-element pair");
}

/** Gives a count, or under INCR the new score, which is null if a condition refused it. */
function add({ db }: Frame, args: Args, given: number): number | null {
  const key = args[0];
  let options = given;
  let start = 1;
  for (let option = optionOf(args[1]); option !== 0; option = optionOf(args[++start])) options |= option;
  if (start === args.length || (args.length - start) % 2) throw syntaxError();
  checkOptions(options, (args.length - start) / 2);
  for (let at = start; at < args.length; at += 2) float(args[at]);

  let set = findSortedSet(db, key);
  if (!set && options & XX) return options & INCR ? null : 0;
  set ??= createSortedSet(db, key);
  let added = 0;
  let updated = 0;
  let lastScore: number | null = null;
  for (let at = start; at < args.length; at += 2) {
    const member = args[at + 1];
    const number = float(args[at]);
    // Adding 0 drops the sign of -0, as Redis does in a small set.
    const handle = options & XX ? set.lookUp(member) : set.put(member, number + 0, true);
    if (handle === 0) {
      if (options & XX) continue;
      lastScore = number;
      added++;
      continue;
    }
    if (options & NX) continue;
    const old = set.scoreAt(handle);
    const score = options & INCR ? old + number : number;
    if (Number.isNaN(score)) throw error("resulting score is not a number (NaN)");
    if ((options & GT && score <= old) || (options & LT && score >= old)) continue;
    lastScore = score;
    if (score === old) continue;
    if (at + 2 === args.length) set.rescore(handle, score + 0);
    else set.put(member, score + 0);
    updated++;
  }
  if (added + updated > 0) db.emit(options & INCR ? "zincr" : "zadd", key, added + updated);
  if (options & INCR) return lastScore;
  return options & CH ? added + updated : added;
}

export function zadd(frame: Frame, args: Args): Result {
  const result = add(frame, args, 0);
  for (let at = 1; optionOf(args[at]) !== 0; at++)
    if (optionOf(args[at]) === INCR) return new Shaped(double, result);
  return result;
}

function zrem({ db }: Frame, args: Args): number {
  const set = findSortedSet(db, args[0]);
  let removed = 0;
  for (let at = 1; set && at < args.length; at++) removed += set.remove(args[at]);
  if (set && removed > 0) db.shrank("zrem", args[0], set, removed);
  return removed;
}

function zmscore({ db }: Frame, args: Args): Result {
  const set = findSortedSet(db, args[0]);
  return args.slice(1).map((member) => set?.score(member) ?? null);
}

const rankAndScore = tuple(integer, double);

function rankCommand(name: string, isReversed: boolean): Command {
  return command(name, -3, READ | FAST, oneKey, integer, ({ db }, args) => {
    if (args.length > 3) throw wrongArity(name);
    const withScore = args.length === 3;
    if (withScore && keyword(args[2]) !== "WITHSCORE") throw syntaxError();
    const set = findSortedSet(db, args[0]);
    const fromLowest = set?.rank(args[1]);
    if (!set || fromLowest === undefined) return withScore ? new Shaped(rankAndScore, null) : null;
    const rank = isReversed ? set.size - 1 - fromLowest : fromLowest;
    return withScore ? new Shaped(rankAndScore, [rank, set.score(args[1]) ?? null]) : rank;
  });
}

export const memberCommands: Command[] = [
  command("zadd", -4, GROW | FAST, oneKey, integer, zadd, {
    variadic: {
      // The array follows the key and any options, and cannot bring options of its own.
      accepts: (before, elements, following) =>
        before.length > 0 &&
        following === 0 &&
        before.slice(1).every((arg) => optionOf(arg) !== 0) &&
        !(Object(elements[0]).length > 0 && optionOf(elements[0] as Bulk) !== 0),
    },
  }),
  command("zincrby", 4, GROW | FAST, oneKey, double, (frame, args) => add(frame, args, INCR)),
  command("zrem", -3, WRITE | FAST, oneKey, integer, zrem, repeatsFrom(1)),
  command("zcard", 2, READ | FAST, oneKey, integer, ({ db }, args) => findSortedSet(db, args[0])?.size ?? 0),
  command(
    "zscore",
    3,
    READ | FAST,
    oneKey,
    double,
    ({ db }, args) => findSortedSet(db, args[0])?.score(args[1]) ?? null,
  ),
  command("zmscore", -3, READ | FAST, oneKey, arrayOf(double), zmscore, repeatsFrom(1)),
  rankCommand("zrank", false),
  rankCommand("zrevrank", true),
  randomCommand("zrandmember", findSortedSet, {
    word: "WITHSCORES",
    shape: scoredMembers,
    entries: (set, handles) => set.entries(handles, true),
  }),
  scanCommand("zscan", findSortedSet, (set, handle) => formatDouble(set.scoreAt(handle))),
];
