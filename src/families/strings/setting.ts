// The commands that replace or delete whole strings, with their conditions and expiry options.

import { type Bulk, sameBytes, toBinaryString } from "../../bytes.js";
import { error, syntaxError, wrongArity } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  GROW,
  keyRange,
  LOOKS_UP,
  oneKey,
  READ,
  WRITE,
} from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import type { Int64 } from "../../numbers/int64.js";
import { bulk, integer, type Result, Shaped, status } from "../../shape.js";
import { hasDeadline } from "../../wasm/records.js";
import { roomFor, StringValue, setString } from "../../wasm/values/string.js";
import { countedKeys, integerIn, keyword, required } from "../shared/arguments.js";
import {
  type Expiration,
  expireKey,
  isTimeUnit,
  persistKey,
  positiveDeadline,
  type TimeUnit,
} from "../shared/deadlines.js";
import { repeatsAfterCount, repeatsFrom } from "../shared/variadic.js";
import { findString, stringType } from "./type.js";

const COMPARISONS = ["IFEQ", "IFNE", "IFDEQ", "IFDNE"];
const SET_WORDS = ["NX", "XX", "GET", "KEEPTTL", ...COMPARISONS];
const MSETEX_WORDS = ["NX", "XX", "KEEPTTL"];
const DIGEST_LENGTH = 16;

interface Options {
  /** NX, XX or "". */
  condition: string;
  /** One of COMPARISONS, or "". */
  comparison: string;
  compared: Bulk;
  /** KEEPTTL, PERSIST, a time unit, or "". */
  lifetime: string;
  expiration: Expiration | undefined;
  givesOld: boolean;
}

/** An option may be repeated, but not mixed with another of its kind. */
function parseOptions(args: Args, start: number, words: readonly string[]): Options {
  const options: Options = {
    condition: "",
    comparison: "",
    compared: "",
    lifetime: "",
    expiration: undefined,
    givesOld: false,
  };
  for (let at = start; at < args.length; at++) {
    const word = keyword(args[at]);
    if (isTimeUnit(word)) options.expiration = { unit: word, amount: required(args, ++at) };
    else if (!words.includes(word)) throw syntaxError();
    else if (COMPARISONS.includes(word)) options.compared = required(args, ++at);

    if (word === "GET") {
      options.givesOld = true;
    } else {
      const kind =
        word === "NX" || word === "XX" ? "condition" : COMPARISONS.includes(word) ? "comparison" : "lifetime";
      // Redis lets NX or XX follow a comparison, but not lead one.
      if (kind === "comparison" && options.condition) throw syntaxError();
      if (options[kind] && options[kind] !== word) throw syntaxError();
      options[kind] = word;
    }
  }
  return options;
}

function compares(string: StringValue, comparison: string, compared: Bulk): boolean {
  const wantsEqual = comparison.endsWith("EQ");
  if (!comparison.startsWith("IFD")) return sameBytes(string.get(), compared) === wantsEqual;
  const digest = toBinaryString(compared).toLowerCase();
  if (digest.length !== DIGEST_LENGTH) throw error(`must be exactly ${DIGEST_LENGTH} hexadecimal characters`);
  return (string.digest() === digest) === wantsEqual;
}

function isMet(db: Database, key: Bulk, { condition, comparison, compared }: Options): boolean {
  if (condition && (db.find(key) === 0) !== (condition === "NX")) return false;
  if (!comparison) return true;
  const string = findString(db, key);
  return string ? compares(string, comparison, compared) : comparison.endsWith("NE");
}

/** Gives the feed what a replica needs to do the same. */
function feedAsSet(frame: Frame, key: Bulk, value: Bulk, deadline?: Int64, keepsDeadline = false): void {
  const lifetime = deadline !== undefined ? ["PXAT", String(deadline)] : keepsDeadline ? ["KEEPTTL"] : [];
  frame.feedAs(["SET", key, value, ...lifetime]);
}

function setOne(frame: Frame, key: Bulk, value: Bulk, deadline?: Int64, keepsDeadline = false): "OK" {
  const { db } = frame;
  const cell = db.overwrite(key, stringType, keepsDeadline || deadline !== undefined, roomFor(value));
  const renews = typeof deadline === "number" && hasDeadline(db.core, cell);
  if (deadline !== undefined && !renews) db.setDeadline(cell, deadline);
  setString(db.core, cell, value, 1);
  if (renews) db.keyspace.renewDeadline(cell, deadline);
  db.emit("set", key);
  if (deadline !== undefined) db.emit("expire", key, 0);
  if (frame.engine.feed.isActive) feedAsSet(frame, key, value, deadline, keepsDeadline);
  return "OK";
}

/** Sets each key and value from `start` up to `end`. */
function setAll(
  frame: Frame,
  args: Args,
  start: number,
  end: number,
  deadline?: Int64,
  keepsDeadline = false,
): void {
  const { db, engine } = frame;
  for (let at = start; at < end; at += 2) {
    const value = args[at + 1];
    const cell = db.overwrite(args[at], stringType, keepsDeadline || deadline !== undefined, roomFor(value));
    setString(db.core, cell, value, Number(at + 2 === end && deadline === undefined));
    // Unlike SET, MSETEX announces the deadline before the value.
    if (deadline !== undefined) db.emit("expire", args[at], 0);
    db.emit("set", args[at]);
  }
  // A key that comes twice must not expire between the two, so the deadlines come last.
  for (let at = start; deadline !== undefined && at < end; at += 2) {
    db.setDeadline(db.keyspace.find(args[at]), deadline);
  }
  if (!engine.feed.isActive) return;
  if (end - start > 2 && deadline === undefined && !keepsDeadline)
    frame.feedAs(["MSET", ...args.slice(start, end)]);
  else
    for (let at = start; at < end; at += 2) feedAsSet(frame, args[at], args[at + 1], deadline, keepsDeadline);
}

/** Only this lookup of SET's counts as a read, and is part of the reply. */
function oldValue(frame: Frame, key: Bulk): Shaped {
  frame.flags |= LOOKS_UP;
  frame.replyRoom = frame.session.replyRoom;
  const value = findString(frame.db, key)?.get() ?? null;
  frame.replyRoom = Infinity;
  frame.flags &= ~LOOKS_UP;
  return new Shaped(bulk, value);
}

function set(frame: Frame, args: Args): Result {
  const key = args[0];
  const value = args[1];
  if (args.length === 2) return setOne(frame, key, value);
  // A cache's usual call needs no record of options.
  const unit = args.length === 4 ? args[2] : undefined;
  if (unit === "EX" || unit === "PX")
    return setOne(frame, key, value, positiveDeadline(frame, unit, args[3], "set"));
  const { db } = frame;
  const options = parseOptions(args, 2, SET_WORDS);
  const deadline =
    options.expiration && positiveDeadline(frame, options.expiration.unit, options.expiration.amount, "set");
  const old = options.givesOld ? oldValue(frame, key) : undefined;
  if (!isMet(db, key, options)) return old ?? null;
  if (deadline === undefined || !frame.hasPassed(deadline)) {
    setOne(frame, key, value, deadline, options.lifetime === "KEEPTTL");
  } else if (db.delete(key)) {
    frame.feedAs(["DEL", key]);
  }
  return old ?? "OK";
}

function setWithLifetime(name: string, unit: TimeUnit): Command {
  return command(name, 4, GROW, oneKey, status, (frame, args) =>
    setOne(frame, args[0], args[2], positiveDeadline(frame, unit, args[1], name)),
  );
}

function allKeysAre(db: Database, args: Args, start: number, end: number, present: boolean): boolean {
  for (let at = start; at < end; at += 2) if ((db.find(args[at]) !== 0) !== present) return false;
  return true;
}

function setIfAllMissing(frame: Frame, args: Args): number {
  if (args.length % 2) throw wrongArity("msetnx");
  if (!allKeysAre(frame.db, args, 0, args.length, false)) return 0;
  setAll(frame, args, 0, args.length);
  return 1;
}

function msetex(frame: Frame, args: Args): number {
  const end = 1 + 2 * integerIn(args[0], 1, 2 ** 31 - 1, "invalid numkeys value");
  if (end > args.length) throw error("wrong number of key-value pairs");
  const { condition, expiration, lifetime } = parseOptions(args, end, MSETEX_WORDS);
  const deadline = expiration && positiveDeadline(frame, expiration.unit, expiration.amount, "msetex");
  if (condition && !allKeysAre(frame.db, args, 1, end, condition === "XX")) return 0;
  setAll(frame, args, 1, end, deadline, lifetime === "KEEPTTL");
  return 1;
}

function getex(frame: Frame, args: Args): Result {
  const [key] = args;
  const { expiration, lifetime } = parseOptions(args, 1, ["PERSIST"]);
  const string = findString(frame.db, key);
  if (!string) return null;
  const value = string.get();
  if (expiration)
    expireKey(frame, key, string.cell, positiveDeadline(frame, expiration.unit, expiration.amount, "getex"));
  else if (lifetime) persistKey(frame, key, string.cell);
  return value;
}

function delex(frame: Frame, args: Args): number {
  const { db } = frame;
  if (args.length !== 1 && args.length !== 3) throw wrongArity("delex");
  if (args.length === 3) frame.flags |= LOOKS_UP;
  const [key] = args;
  const cell = db.find(key);
  if (cell === 0) return 0;
  if (args.length === 3) {
    if (db.typeOf(cell) !== stringType)
      throw error("Key should be of string type if conditions are specified");
    const comparison = keyword(args[1]);
    if (!COMPARISONS.includes(comparison)) throw error("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
    if (!compares(new StringValue(db.core, cell), comparison, args[2])) return 0;
  }
  frame.feedAs(["DEL", key]);
  return Number(db.delete(key, cell));
}

const keysAndValues = keyRange(1, -1, 2);
const pairs = repeatsFrom(0, { takesObject: true });

export const settingCommands: Command[] = [
  command("set", -3, GROW, oneKey, status, set),
  command("setnx", 3, GROW | FAST, oneKey, integer, setIfAllMissing),
  setWithLifetime("setex", "EX"),
  setWithLifetime("psetex", "PX"),
  command("getset", 3, GROW | LOOKS_UP | FAST, oneKey, bulk, (frame, args) => {
    const old = findString(frame.db, args[0])?.get() ?? null;
    setOne(frame, args[0], args[1]);
    return old;
  }),
  command(
    "mset",
    -3,
    GROW,
    keysAndValues,
    status,
    (frame, args) => {
      if (args.length % 2) throw wrongArity("mset");
      setAll(frame, args, 0, args.length);
      return "OK";
    },
    pairs,
  ),
  command("msetnx", -3, GROW, keysAndValues, integer, setIfAllMissing, pairs),
  command(
    "msetex",
    -4,
    GROW,
    countedKeys(0, 0, 2),
    integer,
    msetex,
    repeatsAfterCount(0, { takesObject: true }, 2),
  ),
  command("getex", -2, WRITE | LOOKS_UP | FAST, oneKey, bulk, getex),
  command("getdel", 2, WRITE | LOOKS_UP | FAST, oneKey, bulk, (frame, [key]) => {
    const { db } = frame;
    const string = findString(db, key);
    if (!string) return null;
    const value = string.get();
    db.delete(key, string.cell);
    frame.feedAs(["DEL", key]);
    return value;
  }),
  command("delex", -2, WRITE | FAST, oneKey, integer, delex),
  command("digest", 2, READ | FAST, oneKey, bulk, ({ db }, [key]) => findString(db, key)?.digest() ?? null),
];
