// Unions, intersections and differences. A plain set is an input too, with every score 1.

import type { Bulk } from "../../bytes.js";
import { error, syntaxError, wrongType } from "../../errors.js";
import { type Args, type Command, command, GROW, LOOKS_UP, READ } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import { bulks, integer, Shaped } from "../../shape.js";
import type { Handle } from "../../wasm/values/collection.js";
import { SetValue } from "../../wasm/values/set.js";
import { SortedSetValue } from "../../wasm/values/sorted-set.js";
import { setType } from "../sets/type.js";
import { atLeast, countedKeys, float, index, keyword, required } from "../shared/arguments.js";
import { repeatsAfterCount } from "../shared/variadic.js";
import { scoredMembers } from "./members.js";
import { sortedSetType } from "./type.js";

class Input {
  weight = 1;
  readonly size: number;

  constructor(readonly value: SetValue | SortedSetValue | undefined) {
    this.size = value?.size ?? 0;
  }

  score(member: Bulk): number | undefined {
    const { value } = this;
    return value instanceof SetValue ? (value.has(member) ? 1 : undefined) : value?.score(member);
  }

  /** It stops early once `isDone` says so. */
  forEach(visit: (member: Bulk, score: number) => void, isDone?: () => boolean): void {
    const { value } = this;
    const scoreAt = (handle: Handle): number => (value instanceof SortedSetValue ? value.scoreAt(handle) : 1);
    value?.forEach((handle) => visit(value.nameAt(handle), scoreAt(handle)), isDone);
  }
}

function inputAt(db: Database, key: Bulk): Input {
  const cell = db.find(key);
  if (cell === 0) return new Input(undefined);
  const type = db.typeOf(cell);
  if (type !== setType && type !== sortedSetType) throw wrongType();
  return new Input(type === setType ? new SetValue(db.core, cell) : new SortedSetValue(db.core, cell));
}

interface Query {
  inputs: Input[];
  aggregate: string;
  withScores: boolean;
  limit: number;
}

const AGGREGATES = ["SUM", "MIN", "MAX", "COUNT"];

/** `words` are the options that this command takes. */
function parseQuery(
  db: Database,
  name: string,
  args: Args,
  countAt: number,
  words: readonly string[],
): Query {
  const count = index(args[countAt]);
  if (count < 1) throw error(`at least 1 input key is needed for '${name}' command`);
  const end = countAt + 1 + count;
  if (end > args.length) throw syntaxError();
  const inputs = args.slice(countAt + 1, end).map((key) => inputAt(db, key));
  const query: Query = { inputs, aggregate: "SUM", withScores: false, limit: Infinity };
  for (let at = end; at < args.length; at++) {
    const word = keyword(args[at]);
    if (!words.includes(word)) throw syntaxError();
    if (word === "WEIGHTS") {
      required(args, at + count);
      for (const input of inputs) input.weight = float(args[++at], "weight value is not a float");
    } else if (word === "AGGREGATE") {
      query.aggregate = keyword(args[++at]);
      if (!AGGREGATES.includes(query.aggregate)) throw syntaxError();
    } else if (word === "LIMIT") {
      query.limit = atLeast(required(args, ++at), 0, "LIMIT can't be negative") || Infinity;
    } else {
      query.withScores = true;
    }
  }
  return query;
}

const orZero = (score: number): number => (Number.isNaN(score) ? 0 : score);
const weighted = (aggregate: string, { weight }: Input, score: number): number =>
  aggregate === "COUNT" ? weight : weight * score;

function merged(aggregate: string, total: number, score: number): number {
  if (aggregate !== "MIN" && aggregate !== "MAX") return orZero(total + score);
  // A NaN score wins neither comparison.
  return (aggregate === "MIN" ? score < total : score > total) ? score : total;
}

/** Redis adds scores up from the smallest input on, and the order shows in the last digits. */
const smallestFirst = ({ inputs }: Query): Input[] => inputs.sort((a, b) => a.size - b.size);

type Operation = (query: Query, result: SortedSetValue) => void;

const unite: Operation = (query, result) => {
  const { aggregate } = query;
  for (const input of smallestFirst(query)) {
    input.forEach((member, own) => {
      const score = orZero(weighted(aggregate, input, own));
      const total = result.score(member);
      result.put(member, total === undefined ? score : merged(aggregate, total, score));
    });
  }
};

function forEachShared(
  query: Query,
  visit: (member: Bulk, score: number) => void,
  isDone?: () => boolean,
): void {
  const { aggregate } = query;
  const [first, ...others] = smallestFirst(query);
  first.forEach((member, own) => {
    let total = orZero(weighted(aggregate, first, own));
    for (const other of others) {
      const score = other.score(member);
      if (score === undefined) return;
      total = merged(aggregate, total, weighted(aggregate, other, score));
    }
    visit(member, total);
  }, isDone);
}

const intersect: Operation = (query, result) =>
  forEachShared(query, (member, score) => result.put(member, score));

const subtract: Operation = ({ inputs: [first, ...others] }, result) => {
  // Smaller inputs are walked and larger ones are probed, so each costs the lesser of the two sizes.
  const larger = others.filter(({ size }) => size >= first.size);
  first.forEach((member, score) => {
    if (larger.every((other) => other.score(member) === undefined)) result.put(member, score);
  });
  for (const other of others)
    if (other.size < first.size) other.forEach((member) => void result.remove(member));
};

/** Redis replies with -0, but a small set stores it as 0. */
function dropNegativeZeros(set: SortedSetValue): void {
  const below = set.countToScore(0, false);
  const signed: Bulk[] = [];
  set.forEachInRange(below, set.countToScore(0, true) - below, (handle) => {
    if (Object.is(set.scoreAt(handle), -0)) signed.push(set.nameAt(handle));
  });
  for (const member of signed) set.put(member, 0);
}

function operationCommands(
  name: "zunion" | "zinter" | "zdiff",
  operation: Operation,
  words: readonly string[],
): Command[] {
  function compute(db: Database, query: Query): SortedSetValue {
    const result = SortedSetValue.draft(db.core);
    operation(query, result);
    return result;
  }
  const storeName = `${name}store` as const;
  return [
    command(
      name,
      -3,
      READ,
      countedKeys(0),
      bulks,
      ({ db }, args) => {
        const query = parseQuery(db, name, args, 0, [...words, "WITHSCORES"]);
        const result = db.core.aside(() => compute(db, query));
        const entries = result.entries(result.handles(), query.withScores);
        return query.withScores ? new Shaped(scoredMembers, entries) : entries;
      },
      repeatsAfterCount(0),
    ),
    command(
      storeName,
      -4,
      GROW | LOOKS_UP,
      countedKeys(1, 1),
      integer,
      ({ db }, args) => {
        const result = compute(db, parseQuery(db, storeName, args, 1, words));
        dropNegativeZeros(result);
        return db.store(storeName, args[0], result, result.size);
      },
      repeatsAfterCount(1),
    ),
  ];
}

export const algebraCommands: Command[] = [
  ...operationCommands("zunion", unite, ["WEIGHTS", "AGGREGATE"]),
  ...operationCommands("zinter", intersect, ["WEIGHTS", "AGGREGATE"]),
  ...operationCommands("zdiff", subtract, []),
  command(
    "zintercard",
    -3,
    READ,
    countedKeys(0),
    integer,
    ({ db }, args) => {
      const query = parseQuery(db, "zintercard", args, 0, ["LIMIT"]);
      let count = 0;
      forEachShared(
        query,
        () => count++,
        () => count >= query.limit,
      );
      return Math.min(count, query.limit);
    },
    repeatsAfterCount(0),
  ),
];
