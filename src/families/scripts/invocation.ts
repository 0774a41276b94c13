// One run of a script or a function, and the commands that it calls.

import { type Bulk, fromBinaryString, toBinaryString } from "../../bytes.js";
import { error } from "../../errors.js";
import { whyAbsent } from "../../kernel/absent.js";
import {
  type Args,
  type Command,
  GROW,
  hasArity,
  lookUp,
  NO_SCRIPT,
  quoted,
  WRITE,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { MAX_SCRIPT_FEED_BYTES } from "../../limits.js";
import { LuaError } from "../../lua/machine.js";
import { allocate, LimitReached, spend } from "../../lua/meter.js";
import { numberText } from "../../lua/numbers.js";
import { reserveStack } from "../../lua/run.js";
import type { Value } from "../../lua/values.js";
import { formatDouble } from "../../numbers/double.js";
import { ReplyError } from "../../reply-error.js";
import type { Result } from "../../shape.js";
import { ReplyTooLarge } from "../../wasm/core.js";
import { errorTable, toLua } from "./replies.js";

const STEPS_A_COMMAND = 100;
const STEPS_AN_ERROR = 2000;
const COMMANDS_A_READING = 32;
const BYTES_A_FED_ARGUMENT = 32;

/** A limit that only commands can meet. Like the interpreter's own, `pcall` does not catch it. */
export class Overrun {
  constructor(readonly limit: "seconds" | "writes") {}
}

export function raise(message: string): never {
  throw new LuaError(errorTable(`ERR ${message}`));
}

/** A number keeps all its digits, though `tostring` gives 14. */
function toArgument(value: Value): Bulk | undefined {
  if (typeof value === "string") {
    spend(4 + value.length / 2);
    const arg = fromBinaryString(value);
    // Bytes are a copy, and one call may name the same string thousands of times.
    if (typeof arg === "object") allocate(arg.length);
    return arg;
  }
  if (typeof value !== "number") return undefined;
  if (Number.isSafeInteger(value)) return value + 0;
  spend(STEPS_A_COMMAND);
  return Number.isNaN(value) ? numberText(value) : formatDouble(value);
}

export class Invocation {
  isResp3 = false;
  private commands = 0;
  private deadline = 0;
  private fedBytes = 0;

  constructor(
    private readonly frame: Frame,
    private readonly mayWrite: boolean,
    /** Whether writes may go over `maxmemory`. After its first write any script's may, so that it can finish. */
    private mayOverdraw: boolean,
    private readonly seconds: number,
  ) {}

  /** `redis.pcall` gives an error as a table, and `redis.call` throws that table. */
  call(values: Value[], throws: boolean): Value {
    reserveStack();
    spend(STEPS_A_COMMAND);
    if (++this.commands % COMMANDS_A_READING === 0) this.checkTime();
    let failure: string;
    try {
      const args = new Array<Bulk>(Math.max(0, values.length - 1));
      const command = this.resolve(values, args, "Unknown Redis command called from script");
      if (typeof command !== "string") return toLua(command.reply, this.run(command, args), this.isResp3);
      failure = `ERR ${command}`;
    } catch (thrown) {
      if (thrown instanceof ReplyTooLarge) throw new LimitReached("bytes");
      if (!(thrown instanceof ReplyError)) throw thrown;
      failure = toBinaryString(thrown.message);
    }
    spend(STEPS_AN_ERROR);
    const table = errorTable(failure);
    table.set("ignore_error_stats_update", true);
    if (throws) throw new LuaError(table);
    return table;
  }

  /** Fills `args`, and gives the command or the reason that there is none. */
  resolve(
    values: Value[],
    args: Bulk[],
    ifUnknown: string,
    ifMiscounted = "Wrong number of args calling Redis command from script",
  ): Command | string {
    if (values.length === 0) return "Please specify at least one argument for this redis lib call";
    for (let at = values.length - 1; at >= 0; at--) {
      const arg = at === 0 && typeof values[0] === "string" ? "" : toArgument(values[at]);
      if (arg === undefined) return "Lua redis lib command arguments must be strings or integers";
      if (at > 0) args[at - 1] = arg;
    }
    const parent = this.frame.session.table.find(values[0] as string | number);
    const command = parent?.subcommands && args.length > 0 ? lookUp(parent.subcommands, args[0]) : parent;
    if (command) return hasArity(command, args.length) ? command : ifMiscounted;
    const name = parent ? `${parent.name}|${quoted(args[0])}` : quoted(values[0] as Bulk);
    const reason = whyAbsent(name);
    return reason ? `${ifUnknown}: '${name}': ${reason}` : ifUnknown;
  }

  private run(command: Command, args: Args): Result {
    const { frame } = this;
    const { engine, session } = frame;
    if (command.flags & NO_SCRIPT) throw error("This Redis command is not allowed from script");
    frame.readBytes = 0;
    if (!(command.flags & WRITE)) return session.callWithin(frame, command, args, true);
    if (!this.mayWrite) throw error("Write commands are not allowed from read-only scripts.");
    if (engine.feed.isActive) this.checkFeed(args);
    let result: Result;
    try {
      result = session.callWithin(frame, command, args, true);
    } catch (thrown) {
      const isFull = thrown instanceof ReplyError && thrown.code === "OOM" && (command.flags & GROW) === GROW;
      if (!isFull || !this.mayOverdraw) throw thrown;
      result = engine.budget.overdraw(() => frame.call(command, args));
    }
    this.mayOverdraw = true;
    return result;
  }

  /** A command may take any time, whatever it costs in steps. The first few are spared the clock. */
  private checkTime(): void {
    const now = performance.now();
    this.deadline ||= now + 1000 * this.seconds;
    if (now > this.deadline) throw new Overrun("seconds");
  }

  /** The feed holds all of a script's writes until it ends. */
  private checkFeed(args: Args): void {
    this.fedBytes += 4 * BYTES_A_FED_ARGUMENT;
    for (const arg of args)
      this.fedBytes += BYTES_A_FED_ARGUMENT + (typeof arg === "number" ? 0 : arg.length);
    if (this.fedBytes > MAX_SCRIPT_FEED_BYTES) throw new Overrun("writes");
  }
}
