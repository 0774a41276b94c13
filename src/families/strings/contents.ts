// Reading strings, and editing parts of them.

import { toBytes } from "../../bytes.js";
import { error } from "../../errors.js";
import { type Args, allKeys, type Command, command, FAST, GROW, oneKey, READ } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { bulk, bulks, integer, type Result } from "../../shape.js";
import { readString } from "../../wasm/values/string.js";
import { index, int64, type Span, spanOf } from "../shared/arguments.js";
import { repeatsFrom } from "../shared/variadic.js";
import { createString, findString, stringType } from "./type.js";

/** Unlike a list's, a string's range takes an end before the start of the string as the first element. */
export function stringSpan(first: number, last: number, length: number): Span {
  return spanOf(first, Math.max(last, -length), length);
}

function get({ db }: Frame, args: Args): Result {
  const cell = db.read(args[0], stringType);
  return cell === 0 ? null : readString(db.core, cell);
}

function getrange({ db }: Frame, args: Args): Result {
  const first = int64(args[1]);
  const last = int64(args[2]);
  const string = findString(db, args[0]);
  if (!string || (last < 0 && first < 0 && first > last)) return "";
  const { start, count } = stringSpan(Number(first), Number(last), string.length);
  return string.slice(start, start + count);
}

function mget({ db }: Frame, keys: Args): Result {
  return keys.map((key) => {
    const cell = db.find(key);
    return cell !== 0 && db.typeOf(cell) === stringType ? readString(db.core, cell) : null;
  });
}

export const contentCommands: Command[] = [
  command("get", 2, READ | FAST, oneKey, bulk, get),
  command("mget", -2, READ | FAST, allKeys, bulks, mget, repeatsFrom(0)),
  command("strlen", 2, READ | FAST, oneKey, integer, ({ db }, [key]) => findString(db, key)?.length ?? 0),
  command("getrange", 4, READ, oneKey, bulk, getrange),
  command("substr", 4, READ, oneKey, bulk, getrange),
  command("append", 3, GROW | FAST, oneKey, integer, ({ db }, [key, value]) => {
    const string = findString(db, key) ?? createString(db, key, "");
    const length = string.write(string.length, toBytes(value));
    db.emit("append", key);
    return length;
  }),
  command("setrange", 4, GROW, oneKey, integer, ({ db }, args) => {
    const [key] = args;
    const offset = index(args[1]);
    if (offset < 0) throw error("offset is out of range");
    const bytes = toBytes(args[2]);
    const string = findString(db, key);
    if (bytes.length === 0) return string?.length ?? 0;
    const length = (string ?? createString(db, key, "")).write(offset, bytes);
    db.emit("setrange", key);
    return length;
  }),
];
