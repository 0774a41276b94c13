import { type Bulk, toBinaryString, toBytes, toText } from "../bytes.js";
import { error, wrongArity } from "../errors.js";
import type { Result, Shape } from "../shape.js";
import { whyAbsent } from "./absent.js";
import type { Database } from "./database.js";
import type { Frame } from "./frame.js";
import type { ValueType } from "./value-type.js";

/** A command's arguments, without its name. A subcommand's name is the first. */
export type Args = readonly Bulk[];
export type Handler = (frame: Frame, args: Args) => Result;

export const READ = 1;
export const WRITE = 2;
/** A write that Redis refuses while memory is over the limit ("denyoom"). */
export const GROW = WRITE | 4;
export const FAST = 8;
/** Runs at once inside MULTI. */
export const UNQUEUED = 16;
/** Uses the state of a connection, so the shared `db` refuses it. */
export const STATEFUL = 32;
/** A read that changes nothing at all: what has expired is hidden from it, and it pays for no upkeep. */
export const PURE = 64;
/** Ends the transaction even when it is refused unrun. */
export const ENDS_TRANSACTION = 128;
/** Leaves the session with an interest in each argument, which takes memory until it is given up. */
export const TAKES_INTEREST = 256;
/** A script may not call it. */
export const NO_SCRIPT = 512;
/** A write whose lookups count as hits and misses, as a read's do. */
export const LOOKS_UP = 1 << 12;

export interface Keys {
  /** As COMMAND INFO gives them: the name is position 0, and a negative `last` counts from the end. */
  readonly first: number;
  readonly last: number;
  readonly step: number;
  /** For keys whose places depend on other arguments. */
  readonly find?: (args: Args) => Bulk[];
  /** Whether a call may name none. */
  readonly areOptional?: boolean;
}

/** How one JS array may stand for a command's repeated part. */
export interface Variadic {
  /** Whether an array after `before`, with `following` arguments after it, is the whole of that part. */
  readonly accepts: (before: Args, elements: ArrayLike<unknown>, following: number) => boolean;
  readonly takesObject?: boolean;
  /** The reply to an empty array, where it is not the shape's own "nothing". */
  readonly whenEmpty?: Handler;
  /** Runs in the command's place for a Uint32Array, whose bytes are then the last argument. */
  readonly withIntegers?: Handler;
}

/** What a command that gave null would wait for. It can be tried again once one of the keys holds the type. */
export interface Waiting {
  readonly keys: Args;
  /** Undefined for a command that fails once its key is gone or of another type, and so is tried at any change. */
  readonly type: ValueType | undefined;
  /** In milliseconds. 0 is for ever. */
  readonly timeout: number;
  /** What it is tried again with, if not its own. */
  readonly args?: Args;
  /** It is also tried every so many milliseconds. */
  readonly interval?: number;
}

/** Everything about a command. Methods, `call`, MULTI, the server and the docs all come from these. */
export interface Command {
  /** In lower case. A subcommand's is "object|encoding". */
  readonly name: string;
  /** As in Redis: it counts the name, and -n means n or more. */
  readonly arity: number;
  readonly flags: number;
  readonly keys: Keys;
  readonly reply: Shape;
  /** Checks its arguments, takes the steps that may fail, and only then passes the point of no return. */
  readonly run: Handler;
  readonly variadic: Variadic | undefined;
  readonly blocking: ((args: Args, db: Database) => Waiting | undefined) | undefined;
  /** What a replica does first, since it may lack keys of a type that it skipped. */
  readonly beforeFollowing: ((frame: Frame, args: Args) => void) | undefined;
  /** What `typeof` gives for a result that JS callers get as it is, which spares them a look at the shape. */
  readonly plainResult: "number" | "string" | undefined;
  /** Whether the reply holds only numbers or a status, so that nothing which the command reads is part of it. */
  readonly hasBriefReply: boolean;
  readonly subcommands: ReadonlyMap<string, Command> | undefined;
}

type Extras = Pick<Command, "variadic" | "blocking" | "beforeFollowing" | "subcommands">;

const PLAIN_RESULTS: Partial<Record<Shape["kind"], Command["plainResult"]>> = {
  integer: "number",
  counter: "number",
  double: "number",
  status: "string",
  bulk: "string",
};

const isBrief = (shape: Shape): boolean =>
  "of" in shape ? isBrief(shape.of) : ["integer", "counter", "double", "status"].includes(shape.kind);

/** Gives every record the same hidden class, which keeps the dispatcher's property reads fast. */
export function command(
  name: string,
  arity: number,
  flags: number,
  keys: Keys,
  reply: Shape,
  run: Handler,
  { variadic, blocking, beforeFollowing, subcommands }: Partial<Extras> = {},
): Command {
  const plainResult = PLAIN_RESULTS[reply.kind];
  return {
    name,
    arity,
    flags,
    keys,
    reply,
    run,
    variadic,
    blocking,
    beforeFollowing,
    plainResult,
    hasBriefReply: isBrief(reply),
    subcommands,
  };
}

export const keyRange = (first: number, last: number, step = 1): Keys => ({ first, last, step });
export const noKeys = keyRange(0, 0, 0);
export const oneKey = keyRange(1, 1);
export const twoKeys = keyRange(1, 2);
export const allKeys = keyRange(1, -1);

export function keysOf({ keys }: Command, args: Args): Bulk[] {
  if (keys.find) return keys.find(args);
  const found: Bulk[] = [];
  const last = keys.last < 0 ? args.length + 1 + keys.last : Math.min(keys.last, args.length);
  for (let position = keys.first; position > 0 && position <= last; position += keys.step) {
    found.push(args[position - 1]);
  }
  return found;
}

export const hasArity = ({ arity }: Command, argumentCount: number): boolean =>
  arity > 0 ? argumentCount + 1 === arity : argumentCount + 1 >= -arity;

export function checkArity(command: Command, argumentCount: number): void {
  if (!hasArity(command, argumentCount)) throw wrongArity(command.name);
}

const QUOTED_LENGTH = 128;
const LONGEST_NAME = 32;

/** An argument's bytes up to a NUL, and no more than `most`. */
function headOf(arg: Bulk, most: number): Uint8Array {
  const head = toBytes(typeof arg === "string" ? arg.slice(0, most + 1) : arg).subarray(0, most);
  return head.includes(0) ? head.subarray(0, head.indexOf(0)) : head;
}

/** An argument as Redis quotes it in an error: cut at a NUL and at `most` bytes, and on one line. */
export const quoted = (arg: Bulk, most = QUOTED_LENGTH): string =>
  toText(headOf(arg, most)).replace(/[\r\n]/g, " ");

/** The same at the end of an error, where Redis drops line ends. The lookbehind keeps the search linear. */
export const quotedLast = (arg: Bulk, most = QUOTED_LENGTH): string =>
  quoted(toText(headOf(arg, most)).replace(/(?<![\r\n])[\r\n]+$/, ""), Infinity);

export function lookUp(commands: ReadonlyMap<string, Command>, name: Bulk): Command | undefined {
  if (typeof name === "number" || name.length > LONGEST_NAME) return undefined;
  return (typeof name === "string" && commands.get(name)) || commands.get(toBinaryString(name).toLowerCase());
}

export function resolveSubcommand(parent: Command, args: Args): Command {
  if (!parent.subcommands || args.length === 0) return parent;
  const found = lookUp(parent.subcommands, args[0]);
  if (found) return found;
  const name = quoted(args[0]);
  const reason = whyAbsent(`${parent.name}|${name}`);
  throw error(
    `unknown subcommand '${name}'${reason ? `: ${reason}` : ""}. Try ${parent.name.toUpperCase()} HELP.`,
  );
}

export class CommandTable {
  private readonly byName = new Map<string, Command>();

  /** Of two commands with one name, the later wins. */
  constructor(commands: readonly Command[]) {
    for (const each of commands) this.byName.set(each.name, each).set(each.name.toUpperCase(), each);
  }

  get commands(): Command[] {
    return [...new Set(this.byName.values())];
  }

  find(name: Bulk): Command | undefined {
    return lookUp(this.byName, name);
  }

  /** The command or subcommand to run. Throws Redis's error for an unknown one or a wrong arity. */
  resolve(name: Bulk, args: Args): Command {
    const found = this.find(name);
    if (!found) {
      const reason = whyAbsent(quoted(name));
      if (reason) throw error(`unknown command '${quoted(name)}': ${reason}`);
      let listed = "";
      for (let index = 0, left = QUOTED_LENGTH; index < args.length && left > 0; index++) {
        const head = headOf(args[index], left);
        listed += `'${quoted(head)}' `;
        left -= head.length + "'' ".length;
      }
      throw error(`unknown command '${quoted(name)}'${listed && `, with args beginning with: ${listed}`}`);
    }
    const resolved = resolveSubcommand(found, args);
    checkArity(resolved, args.length);
    return resolved;
  }
}
