import { error, syntaxError } from "../../errors.js";
import {
  type Args,
  allKeys,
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
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { bulk, integer, integers, type Result, Shaped, setOf } from "../../shape.js";
import { AND, DIFF, OR } from "../../wasm/layout.js";
import { combineSets, countSets, type SetOperator } from "../../wasm/values/set-algebra.js";
import { atLeast, countedKeys, keyword, popCount, required } from "../shared/arguments.js";
import { randomCommand, scanCommand } from "../shared/browsing.js";
import { integersIn, repeatsAfterCount, repeatsFrom } from "../shared/variadic.js";
import { createSet, findSet } from "./type.js";

const members = setOf(bulk);

function sadd({ db }: Frame, args: Args): number {
  const key = args[0];
  const set = findSet(db, key) ?? createSet(db, key, args[1]);
  const added = args.length === 2 ? set.add(args[1]) : set.addAll(args, 1);
  if (added > 0) db.emit("sadd", key, added);
  return added;
}

function addIntegerArray(frame: Frame, [key, bytes]: Args): number {
  const { db } = frame;
  const integers = integersIn(bytes);
  const added = (findSet(db, key) ?? createSet(db, key, 0)).addIntegers(integers);
  if (added > 0) db.emit("sadd", key, added);
  if (frame.engine.feed.isActive) frame.feedAs(["SADD", key, ...integers]);
  return added;
}

function srem({ db }: Frame, args: Args): number {
  const set = findSet(db, args[0]);
  let removed = 0;
  for (let at = 1; set && at < args.length; at++) removed += set.remove(args[at]);
  if (set && removed > 0) db.shrank("srem", args[0], set, removed);
  return removed;
}

function smismember({ db }: Frame, args: Args): Result {
  const set = findSet(db, args[0]);
  return args.slice(1).map((member) => Number(set?.has(member) ?? false));
}

function smove({ db }: Frame, [from, to, member]: Args): number {
  const source = findSet(db, from);
  if (!source) return 0;
  const target = findSet(db, to);
  if (!source.has(member)) return 0;
  if (source.cell === target?.cell) return 1;
  // The removal is announced first, though it must wait for the step that can fail.
  db.emit("srem", from);
  if (source.size === 1) db.emit("del", from, 0);
  const isNew = (target ?? createSet(db, to, member)).add(member);
  source.remove(member);
  if (source.size === 0) db.keyspace.delete(source.cell, false);
  if (isNew) db.emit("sadd", to);
  return 1;
}

function spop(frame: Frame, args: Args): Result {
  const { db, engine } = frame;
  if (args.length > 2) throw syntaxError();
  const [key] = args;
  const count = args.length === 2 ? popCount(args[1]) : 1;
  const set = findSet(db, key);
  const popped = set?.pickDistinct(count).map((handle) => set.nameAt(handle)) ?? [];
  if (set && popped.length > 0) {
    db.core.prepareToStage(popped);
    for (const member of popped) set.remove(member);
    db.shrank("spop", key, set, popped.length);
    if (engine.feed.isActive) frame.feedAs(["SREM", key, ...popped]);
  }
  return args.length === 2 ? new Shaped(members, popped) : (popped[0] ?? null);
}

function algebra(name: "sinter" | "sunion" | "sdiff", operator: SetOperator): Command[] {
  const setsAt = (db: Database, keys: Args) => keys.map((key) => findSet(db, key));

  function store({ db }: Frame, args: Args): number {
    const result = combineSets(db.core, operator, setsAt(db, args.slice(1)));
    return db.store(`${name}store`, args[0], result, result.size);
  }

  function count({ db }: Frame, args: Args): number {
    const end = 1 + atLeast(args[0], 1, "numkeys should be greater than 0");
    if (end > args.length) throw error("Number of keys can't be greater than number of args");
    let limit = 0;
    for (let at = end; at < args.length; at++) {
      const word = keyword(args[at]);
      if (word === "LIMIT") limit = atLeast(required(args, ++at), 0, "LIMIT can't be negative");
      // The exact count is as good an approximation as any.
      else if (word !== "APPROX" || operator !== OR) throw syntaxError();
    }
    return countSets(db.core, operator, setsAt(db, args.slice(1, end)), limit || Infinity);
  }

  const list = ({ db }: Frame, keys: Args): Result =>
    db.core.aside(() => combineSets(db.core, operator, setsAt(db, keys))).names();
  return [
    command(name, -2, READ, allKeys, members, list, repeatsFrom(0)),
    command(`${name}store`, -3, GROW | LOOKS_UP, allKeys, integer, store, repeatsFrom(1)),
    command(`${name}card`, -3, READ, countedKeys(0), integer, count, repeatsAfterCount(0)),
  ];
}

export const setCommands: Command[] = [
  command("sadd", -3, GROW | FAST, oneKey, integer, sadd, repeatsFrom(1, { withIntegers: addIntegerArray })),
  command("srem", -3, WRITE | FAST, oneKey, integer, srem, repeatsFrom(1)),
  command("scard", 2, READ | FAST, oneKey, integer, ({ db }, args) => findSet(db, args[0])?.size ?? 0),
  command("sismember", 3, READ | FAST, oneKey, integer, ({ db }, args) =>
    findSet(db, args[0])?.has(args[1]) ? 1 : 0,
  ),
  command("smismember", -3, READ | FAST, oneKey, integers, smismember, repeatsFrom(1)),
  command("smembers", 2, READ, oneKey, members, ({ db }, [key]) => findSet(db, key)?.names() ?? []),
  command("smove", 4, WRITE | FAST, twoKeys, integer, smove),
  command("spop", -2, WRITE | FAST, oneKey, bulk, spop),
  randomCommand("srandmember", findSet),
  scanCommand("sscan", findSet),
  ...algebra("sinter", AND),
  ...algebra("sunion", OR),
  ...algebra("sdiff", DIFF),
];
