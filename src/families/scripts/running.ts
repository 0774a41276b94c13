// What EVAL and FCALL share: compiling, keys and arguments, flags, limits, and errors.

import { toBinaryString } from "../../bytes.js";
import { error } from "../../errors.js";
import { type Args, type Command, command, GROW, type Keys, WRITE } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { MAX_SCRIPT_BYTES, MAX_SCRIPT_FEED_BYTES } from "../../limits.js";
import { compile } from "../../lua/compile.js";
import { LuaError } from "../../lua/machine.js";
import { VALUE_BYTES } from "../../lua/meter.js";
import { toText } from "../../lua/numbers.js";
import { callFunction, type Heap, run, Stopped } from "../../lua/run.js";
import { BadSyntax } from "../../lua/syntax/lexer.js";
import { Table } from "../../lua/table.js";
import { type Closure, NONE, typeOf, type Value } from "../../lua/values.js";
import { ReplyError } from "../../reply-error.js";
import { bulk, type Result } from "../../shape.js";
import { asInt64, countedKeys } from "../shared/arguments.js";
import { current, environments } from "./environments.js";
import type { Flags } from "./flags.js";
import { Invocation, Overrun } from "./invocation.js";
import { lineOf, toResult } from "./replies.js";

const LONGEST_ERROR = 2 ** 16;

export interface ScriptLimits {
  steps: number;
  memory: number;
  seconds: number;
}

export const DEFAULT_LIMITS: Readonly<ScriptLimits> = {
  steps: 500_000_000,
  memory: 64 * 2 ** 20,
  seconds: 30,
};

export interface Runnable {
  /** A script's digest, or a function's name. */
  readonly name: string;
  readonly callee: Value;
  readonly flags: Flags;
  /** A function's library. A script has none. */
  readonly heap: Heap | undefined;
}

export const scriptKeys: Keys = { ...countedKeys(1), areOptional: true };

/** Stands for the writes that a script with flags may make. */
const ANY_WRITE: Command = command("eval", -3, GROW, scriptKeys, bulk, () => null);

export function sourceOf(arg: Args[number]): string {
  const source = typeof arg !== "number" && arg.length > MAX_SCRIPT_BYTES ? undefined : toBinaryString(arg);
  if (source === undefined || source.length > MAX_SCRIPT_BYTES)
    throw error(`a script may have at most ${MAX_SCRIPT_BYTES} bytes`);
  return source;
}

export function compileOrRefuse(code: string, chunkName: string, subject: string): Closure {
  try {
    return compile(code, chunkName);
  } catch (thrown) {
    throw thrown instanceof BadSyntax
      ? error(`Error compiling ${subject}: ${lineOf(thrown.message)}`)
      : thrown;
  }
}

export function keyCount(args: Args, ifNoNumber: () => ReplyError): number {
  const count = asInt64(args[1]);
  if (count === undefined) throw ifNoNumber();
  if (count > args.length - 2) throw error("Number of keys can't be greater than number of args");
  if (count < 0) throw error("Number of keys can't be negative");
  return Number(count);
}

/** With its code. */
export function messageOf({ value }: LuaError): string {
  const text =
    value instanceof Table
      ? (toText(value.get("err")) ?? "ERR unknown error")
      : `ERR ${toText(value) ?? (typeof value === "boolean" ? value : typeOf(value))}`;
  return lineOf(text.slice(0, LONGEST_ERROR)).split("\0")[0];
}

function failure(thrown: unknown, name: string, limits: ScriptLimits): unknown {
  const at = (place?: string): string => ` script: ${name}${place ? `, on @${lineOf(place)}` : ""}.`;
  const over = (setting: keyof ScriptLimits, unit: string, place?: string): ReplyError =>
    error(`the script went over its limit of ${limits[setting]} ${unit} (script-max-${setting})${at(place)}`);
  if (thrown instanceof LuaError) return new ReplyError(messageOf(thrown) + at(thrown.place));
  if (thrown instanceof Stopped)
    return over(thrown.limit === "steps" ? "steps" : "memory", thrown.limit, thrown.place);
  if (!(thrown instanceof Overrun)) return thrown;
  if (thrown.limit === "seconds") return over("seconds", "seconds");
  return error(
    `the script went over its limit of ${MAX_SCRIPT_FEED_BYTES} bytes of writes to log or replicate${at()}`,
  );
}

/** `args` are the command's: the script or its name, the count of keys, the keys, and the rest. */
export function execute(
  frame: Frame,
  { name, callee, flags, heap }: Runnable,
  args: Args,
  count: number,
  isReadOnly: boolean,
  limits: ScriptLimits,
): Result {
  const { session, engine, readBytes } = frame;
  const writes = !flags?.includes("no-writes");
  const allowsOom = flags?.includes("allow-oom") ?? false;
  if (flags && writes) {
    if (isReadOnly) throw error("Can not execute a script with write flag using *_ro command.");
    engine.admit(frame, allowsOom ? { ...ANY_WRITE, flags: WRITE } : ANY_WRITE, args);
  }
  const keys: string[] = [];
  const others: string[] = [];
  let inputBytes = 0;
  for (let at = 2; at < args.length; at++) {
    const text = toBinaryString(args[at]);
    (at < 2 + count ? keys : others).push(text);
    inputBytes += text.length + 2 * VALUE_BYTES;
  }
  const invocation = new Invocation(frame, writes && !isReadOnly, allowsOom, limits.seconds);
  const environment = environments()[heap ? "function" : "script"];
  const { db, isExecuting, replyLimit, heldReplyBytes } = session;
  const outer = current.invocation;
  current.invocation = invocation;
  session.isExecuting = true;
  session.isInScript = true;
  // A command's reply goes to the script, so it is held to the script's memory and not to the caller's limit.
  session.replyLimit = limits.memory + inputBytes;
  session.heldReplyBytes = 0;
  try {
    const result = run(environment, { steps: limits.steps, bytes: limits.memory + inputBytes }, heap, () => {
      const input = [new Table(keys), new Table(others)];
      const value = heap ? callFunction(callee, input) : withGlobals(environment.globals, input, callee);
      return toResult(value, invocation.isResp3);
    });
    if (result instanceof ReplyError) throw result;
    return result;
  } catch (thrown) {
    throw failure(thrown, name, limits);
  } finally {
    current.invocation = outer;
    session.db = db;
    session.isExecuting = isExecuting;
    session.isInScript = false;
    session.replyLimit = replyLimit;
    session.heldReplyBytes = heldReplyBytes;
    frame.readBytes = readBytes;
  }
}

let keysAt = 0;
let argvAt = 0;

/** Calls a script with its KEYS and ARGV. */
function withGlobals(globals: Table, input: Value[], callee: Value): Value {
  const { entries } = globals;
  keysAt ||= globals.placeOf("KEYS") + 1;
  argvAt ||= globals.placeOf("ARGV") + 1;
  const keys = entries[keysAt];
  const argv = entries[argvAt];
  entries[keysAt] = input[0];
  entries[argvAt] = input[1];
  try {
    return callFunction(callee, NONE, input);
  } finally {
    entries[keysAt] = keys;
    entries[argvAt] = argv;
  }
}
