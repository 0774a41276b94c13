import { type Args, type Command, command, noKeys } from "../../kernel/command.js";
import type { Result, Shape } from "../../shape.js";
import type { Connection } from "../connection.js";

// Command flags that only a connection reads. They use higher bits than the engine's flags.
export const BEFORE_AUTH = 1 << 16;
export const WHILE_SUBSCRIBED = 1 << 17;
export const NOT_IN_MULTI = 1 << 18;
/**
 * The command ends a subscription for each argument, and so has the same limit on arguments as one with TAKES_INTEREST.
 */
export const DROPS_INTEREST = 1 << 19;

/**
 * Defines a command whose handler gets the connection. It is only for a hub's table, where every session is a
 * connection.
 */
export function connectionCommand(
  name: string,
  arity: number,
  flags: number,
  reply: Shape,
  run: (connection: Connection, args: Args) => Result,
): Command {
  return command(name, arity, flags, noKeys, reply, ({ session }, args) => run(session as Connection, args));
}
