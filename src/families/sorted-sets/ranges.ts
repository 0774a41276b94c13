// Ranges by rank, by score and by bytes. Each becomes a span of ranks, so an offset costs nothing.

import { type Bulk, toBinaryString, toBytes } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  GROW,
  LOOKS_UP,
  oneKey,
  READ,
  twoKeys,
  WRITE,
} from "../../kernel/command.js";
import type { KeyEvent } from "../../kernel/events.js";
import type { Frame } from "../../kernel/frame.js";
import { parseLooseDouble } from "../../numbers/double.js";
import { bulks, integer, type Result, Shaped } from "../../shape.js";
import { SortedSetValue } from "../../wasm/values/sorted-set.js";
import { index, keyword, type Span, spanOf } from "../shared/arguments.js";
import { scoredMembers } from "./members.js";
import { findSortedSet } from "./type.js";

type Kind = "RANK" | "BYSCORE" | "BYLEX";
/** How many members lie before a bound. */
type Bound = (set: SortedSetValue) => number;

function scoreBound(arg: Bulk, isUpper: boolean): Bound {
  if (typeof arg === "number") return (set) => set.countToScore(arg, isUpper);
  const text = toBinaryString(arg);
  const isOpen = text[0] === "(";
  const parsed = parseLooseDouble(isOpen ? text.slice(1) : text);
  if (parsed === undefined) throw error("min or max is not a float");
  return (set) => set.countToScore(parsed, isUpper !== isOpen);
}

function byteBound(arg: Bulk, isUpper: boolean): Bound {
  const bytes = toBytes(arg);
  const mark = String.fromCharCode(bytes[0]);
  if (mark === "(" || mark === "[")
    return (set) => set.countToBytes(bytes.subarray(1), isUpper === (mark === "["));
  if ((mark !== "+" && mark !== "-") || bytes[1]) throw error("min or max not valid string range item");
  return (set) => (mark === "+" ? set.size : 0);
}

/** Checks the bounds at once, and gives a function that finds their ranks. */
function parseRange(kind: Kind, low: Bulk, high: Bulk): (set: SortedSetValue) => Span {
  if (kind === "RANK") {
    const first = index(low);
    const last = index(high);
    return (set) => spanOf(first, last, set.size);
  }
  const parseBound = kind === "BYSCORE" ? scoreBound : byteBound;
  const lower = parseBound(low, false);
  const upper = parseBound(high, true);
  return (set) => {
    const start = lower(set);
    return { start, count: Math.max(0, upper(set) - start) };
  };
}

interface Query {
  readonly range: (set: SortedSetValue) => Span;
  readonly isByRank: boolean;
  readonly isReversed: boolean;
  readonly withScores: boolean;
  readonly offset: number;
  readonly limit: number;
}

/** `start` is the key's place. Only where `fixedKind` is undefined may options choose the kind and direction. */
function parseQuery(args: Args, start: number, fixedKind: Kind | undefined, fixedReversal: boolean): Query {
  let kind = fixedKind ?? "RANK";
  let isReversed = fixedReversal;
  let withScores = false;
  let offset = 0;
  let limit = -1;
  for (let at = start + 3; at < args.length; at++) {
    // Checking the case of its ten letters would cost more than the rest of this.
    const word = args[at] === "WITHSCORES" ? args[at] : keyword(args[at]);
    if (word === "WITHSCORES" && start === 0) {
      withScores = true;
    } else if (word === "LIMIT" && at + 2 < args.length) {
      offset = index(args[++at]);
      limit = index(args[++at]);
    } else if (word === "REV" && !fixedKind && !isReversed) {
      isReversed = true;
    } else if ((word === "BYSCORE" || word === "BYLEX") && !fixedKind && kind === "RANK") {
      kind = word;
    } else {
      throw syntaxError();
    }
  }
  if (limit !== -1 && kind === "RANK") {
    throw error("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  if (withScores && kind === "BYLEX")
    throw error("syntax error, WITHSCORES not supported in combination with BYLEX");

  const isSwapped = isReversed && kind !== "RANK";
  const range = parseRange(kind, args[start + (isSwapped ? 2 : 1)], args[start + (isSwapped ? 1 : 2)]);
  return { range, isByRank: kind === "RANK", isReversed, withScores, offset, limit };
}

function locate(set: SortedSetValue, { range, isByRank, isReversed, offset, limit }: Query): Span {
  const whole = range(set);
  if (isByRank)
    return isReversed ? { start: set.size - whole.start - whole.count, count: whole.count } : whole;
  const count = offset < 0 ? 0 : Math.max(0, Math.min(whole.count - offset, limit < 0 ? Infinity : limit));
  return { start: whole.start + (isReversed ? whole.count - offset - count : offset), count };
}

function rangeCommand(name: string, kind?: Kind, reversal = false): Command {
  return command(name, -4, READ, oneKey, bulks, ({ db }, args): Result => {
    const query = parseQuery(args, 0, kind, reversal);
    const { isReversed, withScores } = query;
    const set = findSortedSet(db, args[0]);
    if (!set) return [];
    const { start, count } = locate(set, query);
    const handles = set.range(start, count);
    const entries = set.entries(isReversed ? handles.reverse() : handles, withScores);
    return withScores ? new Shaped(scoredMembers, entries) : entries;
  });
}

function zrangestore({ db }: Frame, args: Args): number {
  const query = parseQuery(args, 1, undefined, false);
  const set = findSortedSet(db, args[1]);
  const result = SortedSetValue.draft(db.core);
  if (set) {
    const { start, count } = locate(set, query);
    set.forEachInRange(start, count, (handle) => result.put(set.nameAt(handle), set.scoreAt(handle)));
  }
  return db.store("zrangestore", args[0], result, result.size);
}

function countCommand(name: string, kind: Kind): Command {
  return command(name, 4, READ | FAST, oneKey, integer, ({ db }, args) => {
    const least = args[1];
    const most = args[2];
    if (kind === "BYSCORE" && typeof least === "number" && typeof most === "number") {
      const set = findSortedSet(db, args[0]);
      return set ? Math.max(0, set.countToScore(most, true) - set.countToScore(least, false)) : 0;
    }
    const range = parseRange(kind, least, most);
    const set = findSortedSet(db, args[0]);
    return set ? range(set).count : 0;
  });
}

function removalCommand(name: KeyEvent, kind: Kind): Command {
  return command(name, 4, WRITE, oneKey, integer, ({ db }, [key, low, high]) => {
    const range = parseRange(kind, low, high);
    const set = findSortedSet(db, key);
    if (!set) return 0;
    const { start, count } = range(set);
    if (count === 0) return 0;
    set.removeRange(start, count);
    db.shrank(name, key, set, count);
    return count;
  });
}

export const rangeCommands: Command[] = [
  rangeCommand("zrange"),
  rangeCommand("zrevrange", "RANK", true),
  rangeCommand("zrangebyscore", "BYSCORE"),
  rangeCommand("zrevrangebyscore", "BYSCORE", true),
  rangeCommand("zrangebylex", "BYLEX"),
  rangeCommand("zrevrangebylex", "BYLEX", true),
  command("zrangestore", -5, GROW | LOOKS_UP, twoKeys, integer, zrangestore),
  countCommand("zcount", "BYSCORE"),
  countCommand("zlexcount", "BYLEX"),
  removalCommand("zremrangebyrank", "RANK"),
  removalCommand("zremrangebyscore", "BYSCORE"),
  removalCommand("zremrangebylex", "BYLEX"),
];
