// The commands that open, reset and end a connection.

import { type Bulk, sameBytes } from "../../bytes.js";
import { error, syntaxError, wrongArity } from "../../errors.js";
import { REDIS_VERSION } from "../../families/server/info.js";
import { int64, keyword } from "../../families/shared/arguments.js";
import { type Args, FAST, NO_SCRIPT, quoted, UNQUEUED } from "../../kernel/command.js";
import { ReplyError } from "../../reply-error.js";
import { bulk, bulks, integer, mapOf, type Result, Shaped, status } from "../../shape.js";
import type { Connection } from "../connection.js";
import { clientName } from "./client.js";
import { BEFORE_AUTH, connectionCommand, NOT_IN_MULTI, WHILE_SUBSCRIBED } from "./define.js";

const ALWAYS = NO_SCRIPT | FAST | UNQUEUED | BEFORE_AUTH | WHILE_SUBSCRIBED;
const SHUTDOWN_OPTIONS = ["NOSAVE", "SAVE", "NOW", "FORCE", "ABORT"];

function authenticate(connection: Connection, user: Bulk, password: Bulk): void {
  const isRight = connection.entrance.isPassword?.(password) ?? true;
  if (!isRight || !sameBytes(user, "default")) {
    throw new ReplyError("WRONGPASS invalid username-password pair or user is disabled.");
  }
  connection.isAuthenticated = true;
}

function auth(connection: Connection, args: Args): Result {
  if (args.length > 2) throw syntaxError();
  if (args.length === 1 && !connection.entrance.isPassword) {
    throw error(
      "AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?",
    );
  }
  authenticate(connection, args.length === 2 ? args[0] : "default", args[args.length - 1]);
  return "OK";
}

function hello(connection: Connection, args: Args): Result {
  const { writer } = connection.wire;
  const protocol =
    args.length > 0 ? int64(args[0], "Protocol version is not an integer or out of range") : writer.protocol;
  if (protocol !== 2 && protocol !== 3) throw new ReplyError("NOPROTO unsupported protocol version");
  let credentials: Args | undefined;
  let { name } = connection;
  for (let at = 1; at < args.length; at++) {
    const option = keyword(args[at]);
    if (option === "AUTH" && at + 2 < args.length) credentials = [args[++at], args[++at]];
    else if (option === "SETNAME" && at + 1 < args.length) name = clientName(args[++at]);
    else throw error(`Syntax error in HELLO option '${quoted(args[at])}'`);
  }
  if (credentials) authenticate(connection, credentials[0], credentials[1]);
  if (!connection.isAuthenticated) {
    throw new ReplyError(
      "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time",
    );
  }
  connection.name = name;
  writer.protocol = protocol;
  return Object.entries({
    server: "redis",
    version: REDIS_VERSION,
    proto: new Shaped(integer, protocol),
    id: new Shaped(integer, connection.id),
    mode: "standalone",
    role: connection.engine.isReplica ? "replica" : "master",
    modules: new Shaped(bulks, []),
  }).flat();
}

function ping(connection: Connection, args: Args): Result {
  if (args.length > 1) throw wrongArity("ping");
  if (connection.isOnlyListening) return new Shaped(bulks, ["pong", args[0] ?? ""]);
  return args.length === 0 ? "PONG" : new Shaped(bulk, args[0]);
}

function reset(connection: Connection): Result {
  connection.release();
  connection.db = connection.engine.databases[0];
  connection.name = "";
  connection.repliesToSkip = 0;
  connection.wire.writer.protocol = 2;
  connection.isAuthenticated = !connection.entrance.isPassword;
  return "RESET";
}

function quit(connection: Connection): Result {
  connection.wire.close();
  return "OK";
}

/** Runs SHUTDOWN. NOSAVE and NOW change nothing, since it takes no snapshot unless asked and waits for no replica. */
function shutdown(connection: Connection, args: Args): Result {
  const options = new Set(args.map((arg) => keyword(arg)));
  const clashes =
    (options.has("ABORT") && options.size > 1) || (options.has("SAVE") && options.has("NOSAVE"));
  if (clashes || [...options].some((option) => !SHUTDOWN_OPTIONS.includes(option))) throw syntaxError();
  if (options.has("ABORT")) throw error("No shutdown in progress.");
  const { shutDown } = connection.entrance;
  if (!shutDown) throw error("a connection in memory has no server to shut down");
  const { storage } = connection.engine;
  try {
    if (options.has("SAVE") && !storage) throw error("there is no directory to save in");
    if (options.has("SAVE")) storage?.save();
    storage?.sync();
  } catch (thrown) {
    if (!(thrown instanceof ReplyError)) throw thrown;
    if (!options.has("FORCE")) throw error(`Errors trying to SHUTDOWN: ${thrown.message}`);
  }
  connection.repliesToSkip = Infinity;
  shutDown();
  return null;
}

export const handshakeCommands = [
  connectionCommand("auth", -2, NO_SCRIPT | FAST | BEFORE_AUTH, status, auth),
  connectionCommand("hello", -1, NO_SCRIPT | FAST | BEFORE_AUTH, mapOf(bulk, bulk), hello),
  connectionCommand("ping", -1, FAST | WHILE_SUBSCRIBED, status, ping),
  connectionCommand("reset", 1, ALWAYS, status, reset),
  connectionCommand("quit", -1, ALWAYS, status, quit),
  connectionCommand("shutdown", -1, NO_SCRIPT | NOT_IN_MULTI, status, shutdown),
];
