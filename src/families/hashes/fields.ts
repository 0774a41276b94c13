import { error, wrongArity } from "../../errors.js";
import { type Args, type Command, command, FAST, GROW, oneKey, READ, WRITE } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import type { Int64 } from "../../numbers/int64.js";
import { bulk, bulks, counter, integer, mapOf, pairsOf, type Result, status } from "../../shape.js";
import { int64, longDouble } from "../shared/arguments.js";
import { randomCommand, scanCommand } from "../shared/browsing.js";
import { checkedFloatSum, checkedSum } from "../shared/sums.js";
import { repeatsFrom } from "../shared/variadic.js";
import { countExpired, createHash, fieldsChanged, findFields, findHash, findStoredHash } from "./type.js";

/** Gives how many fields were new. */
function setFields({ db }: Frame, args: Args, name: string): number {
  if (args.length % 2 === 0) throw wrongArity(name);
  const key = args[0];
  const hash = findFields(db, key, args) ?? createHash(db, key);
  const before = hash.size;
  for (let at = 1; at < args.length; at += 2) hash.put(args[at], args[at + 1]);
  const { deadlines, size } = hash;
  for (let at = 1; deadlines && at < args.length; at += 2) deadlines.remove(args[at]);
  if (deadlines) fieldsChanged(db, "hset", key, hash, args.length >> 1);
  else db.emit("hset", key, args.length >> 1);
  return size - before;
}

function hsetnx({ db }: Frame, [key, field, value]: Args): number {
  const hash = findFields(db, key, [field]) ?? createHash(db, key);
  if (hash.lookUp(field) !== 0) return 0;
  hash.put(field, value);
  db.emit("hset", key);
  return 1;
}

function hdel({ db }: Frame, args: Args): number {
  const hash = findFields(db, args[0], args);
  let removed = 0;
  for (let at = 1; hash && at < args.length; at++) removed += hash.remove(args[at]);
  if (hash && removed > 0) fieldsChanged(db, "hdel", args[0], hash, removed);
  return removed;
}

function hmget({ db }: Frame, args: Args): Result {
  const hash = findFields(db, args[0], args);
  if (!hash) return args.slice(1).map(() => null);
  return hash.lookUpAll(args, 1).map((handle) => (handle === 0 ? null : hash.valueAt(handle)));
}

function hincrby({ db }: Frame, args: Args): Int64 {
  const key = args[0];
  const increment = int64(args[2]);
  const hash = findFields(db, key, args) ?? createHash(db, key);
  const handle = hash.lookUp(args[1]);
  const sum = checkedSum(
    handle === 0 ? 0 : int64(hash.valueAt(handle), "hash value is not an integer"),
    increment,
  );
  hash.putCounter(args[1], handle, sum);
  db.emit("hincrby", key);
  return sum;
}

function hincrbyfloat(frame: Frame, [key, field, amount]: Args): string {
  const { db } = frame;
  const increment = longDouble(amount);
  if (typeof increment === "number") throw error("value is NaN or Infinity");
  const hash = findFields(db, key, [field]) ?? createHash(db, key);
  const sum = checkedFloatSum(longDouble(hash.get(field) ?? 0, "hash value is not a float"), increment);
  const deadline = hash.deadlines?.score(field);
  hash.put(field, sum);
  db.emit("hincrbyfloat", key);
  frame.feedAs(["HSET", key, field, sum]);
  if (deadline !== undefined) frame.feedAs(["HPEXPIREAT", key, deadline, "FIELDS", 1, field]);
  return sum;
}

const pairs = repeatsFrom(1, { takesObject: true });

export const fieldCommands: Command[] = [
  command("hset", -4, GROW | FAST, oneKey, integer, (frame, args) => setFields(frame, args, "hset"), pairs),
  command(
    "hmset",
    -4,
    GROW | FAST,
    oneKey,
    status,
    (frame, args) => {
      setFields(frame, args, "hmset");
      return "OK";
    },
    pairs,
  ),
  command("hsetnx", 4, GROW | FAST, oneKey, integer, hsetnx),
  command("hdel", -3, WRITE | FAST, oneKey, integer, hdel, repeatsFrom(1)),
  command(
    "hget",
    3,
    READ | FAST,
    oneKey,
    bulk,
    ({ db }, args) => findFields(db, args[0], args)?.get(args[1]) ?? null,
  ),
  command("hmget", -3, READ | FAST, oneKey, bulks, hmget, repeatsFrom(1)),
  command("hexists", 3, READ | FAST, oneKey, integer, ({ db }, [key, field]) =>
    findFields(db, key, [field])?.lookUp(field) ? 1 : 0,
  ),
  command("hlen", 2, READ | FAST, oneKey, integer, ({ db }, [key]) => {
    const hash = findStoredHash(db, key);
    return hash ? hash.size - countExpired(db, hash) : 0;
  }),
  command("hstrlen", 3, READ | FAST, oneKey, integer, ({ db }, [key, field]) => {
    const hash = findFields(db, key, [field]);
    const handle = hash?.lookUp(field);
    return hash && handle ? hash.lengthAt(handle) : 0;
  }),
  command("hkeys", 2, READ, oneKey, bulks, ({ db }, [key]) => findHash(db, key)?.names() ?? []),
  command("hvals", 2, READ, oneKey, bulks, ({ db }, [key]) => {
    const hash = findHash(db, key);
    return hash?.handles().map((handle) => hash.valueAt(handle)) ?? [];
  }),
  command("hgetall", 2, READ, oneKey, mapOf(bulk, bulk), ({ db }, [key]) => {
    const hash = findHash(db, key);
    return hash?.entries(hash.handles(), true) ?? [];
  }),
  command("hincrby", 4, GROW | FAST, oneKey, counter, hincrby),
  command("hincrbyfloat", 4, GROW | FAST, oneKey, bulk, hincrbyfloat),
  randomCommand("hrandfield", findHash, {
    word: "WITHVALUES",
    shape: pairsOf(bulk, bulk),
    entries: (hash, handles) => hash.entries(handles, true),
  }),
  scanCommand("hscan", findHash, (hash, handle) => hash.valueAt(handle), "NOVALUES"),
];
