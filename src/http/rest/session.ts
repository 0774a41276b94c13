// Runs one request's commands, and turns away those that a request may not run.

import { type Bulk, isBytes } from "../../bytes.js";
import type { Hub } from "../../connection/hub.js";
import { error } from "../../errors.js";
import { type Args, type Command, CommandTable, STATEFUL } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Engine } from "../../kernel/engine.js";
import { type Call, Session } from "../../kernel/session.js";
import { ReplyError } from "../../reply-error.js";
import { type Result, Shaped } from "../../shape.js";
import { MAX_REPLY_BYTES, REPLY_LIMIT } from "./replies.js";
import { scanWithType } from "./scan.js";

/** The others that administer a server are only on its connections. A script can call none of these but LASTSAVE. */
const ADMINISTERS = /^(config\b|save$|bgsave$|bgrewriteaof$|lastsave$|script\|debug$)/;
/** A connection's commands that use nothing of it but its hub. */
const ON_CHANNELS = ["publish", "spublish", "pubsub"];

export function tableFor({ table }: Engine, hub: Hub | undefined): CommandTable {
  const onChannels = ON_CHANNELS.flatMap((name) => hub?.table.find(name) ?? []);
  const own = table.commands.map((each) => (each.name === "scan" ? scanWithType(each) : each));
  return new CommandTable([...own, ...onChannels]);
}

function argumentOf(given: unknown): Bulk {
  if (typeof given === "string" || isBytes(given)) return given;
  if (typeof given === "boolean") return String(given);
  throw error("an argument must be a string, a number or a boolean");
}

function wouldWait({ blocking }: Command, args: Args, db: Database): boolean {
  try {
    return blocking?.(args, db) !== undefined;
  } catch (thrown) {
    // The command gives this error when it runs, so in a transaction it fails alone.
    if (thrown instanceof ReplyError) return false;
    throw thrown;
  }
}

function objectionTo(command: Command, args: Args, db: Database): string | undefined {
  if (ADMINISTERS.test(command.name)) return "administers the server";
  if (command.flags & STATEFUL) return "holds a connection's state";
  return wouldWait(command, args, db) ? "waits on a connection" : undefined;
}

export class RestSession extends Session {
  override defersCommit = true;
  override replyLimit = MAX_REPLY_BYTES;

  constructor(
    engine: Engine,
    table: CommandTable,
    readonly hub: Hub | undefined,
  ) {
    super(engine, table);
  }

  override refuseReply(): ReplyError {
    return error(`the command changed nothing, since ${REPLY_LIMIT}`);
  }

  /** Gives the command's error as its result. */
  attempt(words: unknown): Result {
    try {
      return this.run(this.prepare(words));
    } catch (thrown) {
      if (thrown instanceof ReplyError) return thrown;
      throw thrown;
    }
  }

  /** Throws, with nothing run, if any command is refused. */
  transact(commands: unknown[]): Result[] {
    const calls = commands.map((words) => this.prepare(words));
    this.execute(this.resolve("multi", []), []);
    for (const call of calls) this.run(call);
    return this.execute(this.resolve("exec", []), []) as Result[];
  }

  private prepare(words: unknown): Call {
    if (!Array.isArray(words) || words.length === 0)
      throw error("a command must be an array that starts with its name");
    const [name, ...args] = words.map(argumentOf);
    const command = this.resolve(name, args);
    const objection = objectionTo(command, args, this.db);
    if (objection) throw error(`'${command.name}' is refused over REST, since it ${objection}`);
    return { command, args };
  }

  private run({ command, args }: Call): Result {
    return new Shaped(command.reply, this.execute(command, args));
  }
}
