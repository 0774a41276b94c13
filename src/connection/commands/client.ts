import { type Bulk, sameBytes, toBinaryString } from "../../bytes.js";
import { error, syntaxError, tooManyArguments } from "../../errors.js";
import { int64, integerIn, keyword } from "../../families/shared/arguments.js";
import { container } from "../../families/shared/container.js";
import { type Args, NO_SCRIPT, quoted } from "../../kernel/command.js";
import { ReplyError } from "../../reply-error.js";
import { bulk, integer, type Result, Shaped, status, verbatim } from "../../shape.js";
import type { Connection } from "../connection.js";
import { connectionCommand } from "./define.js";
import { trackingSubcommands } from "./tracking.js";

type Filter = (connection: Connection) => boolean;

const MAX_LABEL_BYTES = 64 * 1024;
const TYPES: Record<string, string> = {
  NORMAL: "normal",
  PUBSUB: "pubsub",
  REPLICA: "replica",
  SLAVE: "replica",
  MASTER: "master",
};

/** Checks text that CLIENT LIST will show, where a space or a line end would forge a field. */
function label(arg: Bulk, subject: string): string {
  if (typeof arg !== "number" && arg.length > MAX_LABEL_BYTES) {
    throw error(`${subject} cannot be longer than ${MAX_LABEL_BYTES} bytes.`);
  }
  const text = toBinaryString(arg);
  if (/[^!-~]/.test(text)) throw error(`${subject} cannot contain spaces, newlines or special characters.`);
  return text;
}

export const clientName = (arg: Bulk): string => label(arg, "Client names");

const secondsSince = ({ hub }: Connection, time: number): number => Math.floor((hub.now - time) / 1000);

function describe(connection: Connection): string {
  const { subscriptions, type, queue, wire, tracker } = connection;
  const flags = {
    O: connection.isMonitor,
    S: type === "replica",
    P: type === "pubsub",
    x: queue,
    b: connection.isWaiting,
    t: tracker,
    R: tracker?.isRedirectBroken,
    B: tracker?.isBroadcast,
  };
  const fields = {
    id: connection.id,
    addr: connection.address,
    laddr: connection.localAddress,
    // Clients expect this field, but a transport has no file descriptor to show.
    fd: -1,
    name: connection.name,
    age: secondsSince(connection, connection.openedAt),
    idle: secondsSince(connection, connection.activeAt),
    flags:
      Object.entries(flags)
        .flatMap(([letter, isSet]) => (isSet ? letter : []))
        .join("") || "N",
    db: connection.db.index,
    sub: subscriptions.channel.size,
    psub: subscriptions.pattern.size,
    ssub: subscriptions.shard.size,
    multi: queue?.length ?? -1,
    qbuf: wire.parser.pendingBytes,
    "qbuf-free": 0,
    "argv-mem": wire.inputBytes - wire.parser.pendingBytes,
    "multi-mem": connection.inputBytes - wire.inputBytes,
    obl: wire.writer.length,
    oll: 0,
    omem: wire.transport.writableLength,
    "tot-mem": connection.heldBytes,
    events: wire.transport.writableLength > 0 ? "rw" : "r",
    cmd: connection.lastCommand?.name ?? "NULL",
    user: "default",
    redir: tracker?.redirectId ?? -1,
    resp: wire.writer.protocol,
    "lib-name": connection.library.name,
    "lib-ver": connection.library.version,
  };
  const pairs = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
  return `${pairs.join(" ")}\n`;
}

function ofType(arg: Bulk): Filter {
  const wanted = TYPES[keyword(arg)];
  if (!wanted) throw error(`Unknown client type '${quoted(arg)}'`);
  return ({ type }) => type === wanted;
}

function listFilter(args: Args): Filter {
  if (args.length === 1) return () => true;
  const option = keyword(args[1]);
  if (option === "TYPE" && args.length === 3) return ofType(args[2]);
  if (option !== "ID" || args.length === 2) throw syntaxError();
  const ids = new Set(args.slice(2).map((arg) => int64(arg, "Invalid client ID")));
  return ({ id }) => ids.has(id);
}

function killFilter(caller: Connection, option: string, value: Bulk): Filter {
  switch (option) {
    case "ID": {
      const wanted = integerIn(value, 1, Infinity, "client-id should be greater than 0");
      return ({ id }) => id === wanted;
    }
    case "MAXAGE": {
      const age = int64(value, "maxage is not an integer or out of range");
      if (age <= 0) throw error("maxage should be greater than 0");
      return (each) => secondsSince(each, each.openedAt) >= age;
    }
    case "TYPE":
      return ofType(value);
    case "ADDR":
      return ({ address }) => sameBytes(address, value);
    case "LADDR":
      return ({ localAddress }) => sameBytes(localAddress, value);
    case "USER":
      if (!sameBytes(value, "default")) throw error(`No such user '${quoted(value)}'`);
      return () => true;
    case "SKIPME":
      if (keyword(value) === "NO") return () => true;
      if (keyword(value) === "YES") return (each) => each !== caller;
  }
  throw syntaxError();
}

function kill(caller: Connection, args: Args): Result {
  const isOldForm = args.length === 2;
  const options = isOldForm ? ["ADDR", args[1], "SKIPME", "NO"] : ["SKIPME", "YES", ...args.slice(1)];
  const filters = new Map<string, Filter>();
  for (let at = 0; at < options.length; at += 2) {
    if (at + 1 === options.length) throw syntaxError();
    const option = keyword(options[at]);
    filters.set(option, killFilter(caller, option, options[at + 1]));
  }
  const victims = [...filters.values()].reduce(
    (left, filter) => left.filter(filter),
    [...caller.hub.connections],
  );
  for (const victim of victims) {
    if (victim === caller) victim.wire.close();
    else victim.kill();
  }
  if (!isOldForm) return victims.length;
  if (victims.length === 0) throw error("No such client");
  return new Shaped(status, "OK");
}

function unblock({ hub }: Connection, args: Args): Result {
  if (args.length > 3) throw tooManyArguments("client", quoted(args[0]));
  const reason = keyword(args[2] ?? "TIMEOUT");
  if (reason !== "TIMEOUT" && reason !== "ERROR")
    throw error("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  const id = int64(args[1]);
  const target = [...hub.connections].find((each) => each.id === id);
  if (!target?.isWaiting) return 0;
  if (reason === "TIMEOUT") target.timeOut();
  else target.resume(new ReplyError("UNBLOCKED client unblocked via CLIENT UNBLOCK"));
  return 1;
}

function setReplies(connection: Connection, args: Args): Result {
  const mode = keyword(args[1]);
  if (mode === "ON") connection.repliesToSkip = 0;
  else if (mode === "OFF") connection.repliesToSkip = Infinity;
  // SKIP leaves out two replies: this command's own, and the next.
  else if (mode === "SKIP") connection.repliesToSkip = Math.max(connection.repliesToSkip, 2);
  else throw syntaxError();
  return "OK";
}

function setInfo({ library }: Connection, [, attribute, value]: Args): Result {
  const name = keyword(attribute);
  if (name !== "LIB-NAME" && name !== "LIB-VER") throw error(`Unrecognized option '${quoted(attribute)}'`);
  library[name === "LIB-NAME" ? "name" : "version"] = label(value, quoted(attribute));
  return "OK";
}

function setName(connection: Connection, args: Args): Result {
  connection.name = clientName(args[1]);
  return "OK";
}

const list = ({ hub }: Connection, args: Args): Result =>
  [...hub.connections].filter(listFilter(args)).map(describe).join("");

export const clientCommand = container("client", [
  [connectionCommand("client|id", 2, NO_SCRIPT, integer, ({ id }) => id), "ID: this connection's number."],
  [connectionCommand("client|getname", 2, NO_SCRIPT, bulk, ({ name }) => name || null), "GETNAME: its name."],
  [connectionCommand("client|setname", 3, NO_SCRIPT, status, setName), "SETNAME <name>: names it."],
  [
    connectionCommand("client|setinfo", 4, NO_SCRIPT, status, setInfo),
    "SETINFO LIB-NAME|LIB-VER <value>: names its library.",
  ],
  [connectionCommand("client|info", 2, NO_SCRIPT, verbatim, describe), "INFO: describes it."],
  [
    connectionCommand("client|list", -2, NO_SCRIPT, verbatim, list),
    "LIST [TYPE <type> | ID <id> ...]: describes connections.",
  ],
  [
    connectionCommand("client|kill", -3, NO_SCRIPT, integer, kill),
    "KILL ID|TYPE|ADDR|LADDR|USER|MAXAGE|SKIPME <value> ...: closes those that match.",
  ],
  [
    connectionCommand("client|reply", 3, NO_SCRIPT, status, setReplies),
    "REPLY ON|OFF|SKIP: which replies to send.",
  ],
  [
    connectionCommand("client|unblock", -3, NO_SCRIPT, integer, unblock),
    "UNBLOCK <id> [TIMEOUT|ERROR]: ends a wait.",
  ],
  ...trackingSubcommands,
]);
