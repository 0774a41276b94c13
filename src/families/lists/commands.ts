import type { Bulk } from "../../bytes.js";
import { error, noSuchKey, syntaxError, wrongArity } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  GROW,
  oneKey,
  READ,
  twoKeys,
  WRITE,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { bulk, bulks, integer, integers, type Result, Shaped, status, tuple } from "../../shape.js";
import type { ListValue } from "../../wasm/values/list.js";
import {
  atLeast,
  either,
  index,
  keyword,
  popCount,
  required,
  signedCount,
  spanOf,
} from "../shared/arguments.js";
import { blockingPop, multiPops, parseTimeout } from "../shared/blocking.js";
import { repeatsFrom } from "../shared/variadic.js";
import { createList, findList, listType } from "./type.js";

const isLeft = (arg: Bulk): boolean => either(arg, "LEFT", "RIGHT");

function pushCommand(name: string, atFront: boolean, creates: boolean): Command {
  function run({ db }: Frame, args: Args): number {
    const key = args[0];
    const list = findList(db, key) ?? (creates ? createList(db, key) : undefined);
    if (!list) return 0;
    for (let at = 1; at < args.length; at++) list.push(atFront, args[at]);
    db.emit(atFront ? "lpush" : "rpush", key, args.length - 1);
    return list.size;
  }
  const whenEmpty = ({ db }: Frame, [key]: Args): number => findList(db, key)?.size ?? 0;
  return command(name, -3, GROW | FAST, oneKey, integer, run, repeatsFrom(1, { whenEmpty }));
}

/** Null for a missing key. */
function pop(frame: Frame, key: Bulk, atFront: boolean, most: number): Bulk[] | null {
  const { db } = frame;
  const list = findList(db, key);
  if (!list) return null;
  if (most === 0) return [];
  const items = list.pop(atFront, most);
  db.shrank(atFront ? "lpop" : "rpop", key, list, items.length);
  frame.feedAs([atFront ? "LPOP" : "RPOP", key, items.length]);
  return items;
}

function popCommands(name: string, atFront: boolean): Command[] {
  return [
    command(name, -2, WRITE | FAST, oneKey, bulk, (frame, args) => {
      if (args.length > 2) throw wrongArity(name);
      if (args.length === 2) return new Shaped(bulks, pop(frame, args[0], atFront, popCount(args[1])));
      return pop(frame, args[0], atFront, 1)?.[0] ?? null;
    }),
    blockingPop(`b${name}`, WRITE, listType, atFront, bulks, (frame, key) => {
      const items = pop(frame, key, atFront, 1);
      return items && [key, items[0]];
    }),
  ];
}

function move(frame: Frame, [from, to]: Args, fromFront: boolean, toFront: boolean): Result {
  const { db } = frame;
  const source = findList(db, from);
  if (!source) return null;
  const target = findList(db, to) ?? createList(db, to);
  const item = source.at(fromFront ? 0 : source.size - 1);
  target.push(toFront, item);
  source.trim(Number(fromFront), Number(!fromFront));
  db.emit(toFront ? "lpush" : "rpush", to);
  db.shrank(fromFront ? "lpop" : "rpop", from, source, 0);
  frame.feedAs(["LMOVE", from, to, fromFront ? "LEFT" : "RIGHT", toFront ? "LEFT" : "RIGHT"]);
  return item;
}

/** A move, and its blocking form, whose last argument is the timeout. */
function moveCommands(name: string, arity: number, parseEnds: (args: Args) => [boolean, boolean]): Command[] {
  const blocking = (args: Args) => ({
    keys: [args[0]],
    type: listType,
    timeout: parseTimeout(args[arity - 1]),
  });
  function runBlocking(frame: Frame, args: Args): Result {
    const ends = parseEnds(args);
    blocking(args);
    return move(frame, args, ...ends);
  }
  return [
    command(name, arity, GROW, twoKeys, bulk, (frame, args) => move(frame, args, ...parseEnds(args))),
    command(`b${name}`, arity + 1, GROW, twoKeys, bulk, runBlocking, { blocking }),
  ];
}

/** -1 if the index is outside the list. */
function position(list: ListValue, arg: Bulk): number {
  const given = index(arg);
  const fromFront = given < 0 ? given + list.size : given;
  return fromFront >= 0 && fromFront < list.size ? fromFront : -1;
}

function lset({ db }: Frame, [key, place, item]: Args): Result {
  const list = findList(db, key);
  if (!list) throw noSuchKey();
  const at = position(list, place);
  if (at < 0) throw error("index out of range");
  list.replace(at, item);
  db.emit("lset", key);
  return "OK";
}

function linsert({ db }: Frame, [key, side, pivot, item]: Args): number {
  const isAfter = either(side, "AFTER", "BEFORE");
  const list = findList(db, key);
  if (!list) return 0;
  const [at] = list.find(pivot, false, Infinity, 0, 1);
  if (at === undefined) return -1;
  list.insert(at + Number(isAfter), item);
  db.emit("linsert", key);
  return list.size;
}

function lrange({ db }: Frame, args: Args): Result {
  const first = index(args[1]);
  const last = index(args[2]);
  const list = findList(db, args[0]);
  const { start, count } = spanOf(first, last, list?.size ?? 0);
  return list?.slice(start, count) ?? [];
}

function ltrim({ db }: Frame, args: Args): Result {
  const first = index(args[1]);
  const last = index(args[2]);
  const list = findList(db, args[0]);
  if (!list) return "OK";
  const { start, count } = spanOf(first, last, list.size);
  const removed = list.size - count;
  list.trim(start, removed - start);
  db.shrank("ltrim", args[0], list, removed);
  return "OK";
}

function lrem({ db }: Frame, [key, amount, item]: Args): number {
  const count = signedCount(amount);
  const list = findList(db, key);
  const removed = list?.remove(item, count < 0, Math.abs(count) || Infinity) ?? 0;
  if (list && removed > 0) db.shrank("lrem", key, list, removed);
  return removed;
}

function lpos({ db }: Frame, args: Args): Result {
  let rank = 1;
  let count: number | undefined;
  let span = 0;
  for (let at = 2; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "RANK") rank = signedCount(required(args, ++at));
    else if (word === "COUNT") count = atLeast(required(args, ++at), 0, "COUNT can't be negative");
    else if (word === "MAXLEN") span = atLeast(required(args, ++at), 0, "MAXLEN can't be negative");
    else throw syntaxError();
    if (rank === 0) {
      throw error(
        "RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list",
      );
    }
  }
  const most = count === undefined ? 1 : count || Infinity;
  const found =
    findList(db, args[0])?.find(args[1], rank < 0, span || Infinity, Math.abs(rank) - 1, most) ?? [];
  return count === undefined ? (found[0] ?? null) : new Shaped(integers, found);
}

export const listCommands: Command[] = [
  pushCommand("lpush", true, true),
  pushCommand("rpush", false, true),
  pushCommand("lpushx", true, false),
  pushCommand("rpushx", false, false),
  ...popCommands("lpop", true),
  ...popCommands("rpop", false),
  ...multiPops("lmpop", listType, ["LEFT", "RIGHT"], tuple(bulk, bulks), (frame, key, atFront, count) => {
    const items = pop(frame, key, atFront, count);
    return items && [key, items];
  }),
  ...moveCommands("lmove", 5, (args) => [isLeft(args[2]), isLeft(args[3])]),
  ...moveCommands("rpoplpush", 3, () => [false, true]),
  command("llen", 2, READ | FAST, oneKey, integer, ({ db }, args) => findList(db, args[0])?.size ?? 0),
  command("lindex", 3, READ, oneKey, bulk, ({ db }, [key, place]) => {
    const list = findList(db, key);
    const at = list ? position(list, place) : -1;
    return list && at >= 0 ? list.at(at) : null;
  }),
  command("lset", 4, GROW, oneKey, status, lset),
  command("linsert", 5, GROW, oneKey, integer, linsert),
  command("lrange", 4, READ, oneKey, bulks, lrange),
  command("ltrim", 4, WRITE, oneKey, status, ltrim),
  command("lrem", 4, WRITE, oneKey, integer, lrem),
  command("lpos", -3, READ, oneKey, integer, lpos),
];
