import { Duplex } from "node:stream";
import { type Bulk, toText } from "../../bytes.js";
import { connectionCommand, NOT_IN_MULTI } from "../../connection/commands/define.js";
import type { Connection } from "../../connection/connection.js";
import { error, syntaxError } from "../../errors.js";
import { int64, integerIn, keyword, popCount } from "../../families/shared/arguments.js";
import { type Args, type Command, FAST, NO_SCRIPT, quoted, quotedLast } from "../../kernel/command.js";
import { ReplyError } from "../../reply-error.js";
import { arrayOf, bulk, bulks, integer, integers, type Result, Shaped, status, tuple } from "../../shape.js";
import type { Position, Primary } from "./primary.js";
import type { Introduction } from "./replica.js";
import type { Replication } from "./replication.js";

/** It goes into INFO, where a comma or a line break would make another field. */
const HOST = /^[\w.:%-]{1,255}$/;
const REPLICA_ROLE = tuple(bulk, bulk, integer, bulk, integer);

const introductions = new WeakMap<Connection, Introduction>();

function introductionOf(connection: Connection): Introduction {
  const host = connection.address.replace(/^\[|\]?:\d+$/g, "");
  const introduction = introductions.get(connection) ?? { host, port: 0, wantsOnlySnapshot: false };
  introductions.set(connection, introduction);
  return introduction;
}

function hostOf(arg: Bulk): string {
  const host = toText(arg);
  if (!HOST.test(host)) throw error("Invalid host name");
  return host;
}

function replicaOf(replication: Replication, args: Args): Result {
  if (keyword(args[0]) === "NO" && keyword(args[1]) === "ONE") {
    replication.promote();
    return "OK";
  }
  const port = integerIn(args[1], 0, 65535, "Invalid master port");
  const host = hostOf(args[0]);
  const { link } = replication;
  if (link?.plan.host === host && link.plan.port === port && link.failure?.code !== "LINK_STOPPED") {
    return "OK Already connected to specified master";
  }
  replication.replicaOf(host, port);
  return "OK";
}

/** Replicas take an error to mean that an option is not known, and carry on without it. */
function replconf(connection: Connection, args: Args): Result {
  if (args.length % 2 !== 0) throw syntaxError();
  const introduction = introductionOf(connection);
  for (let index = 0; index < args.length; index += 2) {
    const option = keyword(args[index]);
    const value = args[index + 1];
    if (option === "LISTENING-PORT") introduction.port = Number(int64(value));
    else if (option === "IP-ADDRESS") introduction.host = hostOf(value);
    else if (option === "RDB-ONLY") introduction.wantsOnlySnapshot = integerIn(value, 0, 1) === 1;
    // A capability is an offer, and we need none.
    else if (option !== "CAPA") throw error(`Unrecognized REPLCONF option: ${quotedLast(args[index])}`);
  }
  return "OK";
}

function sync({ link, primary }: Replication, connection: Connection, from?: Position): Result {
  const { transport } = connection.wire;
  if (!(transport instanceof Duplex)) throw error("a replica must connect through a socket");
  if (link && link.state !== "connected") {
    throw new ReplyError("NOMASTERLINK Can't SYNC while not connected with my master");
  }
  connection.handOver((rest) => primary.accept(transport, rest, introductionOf(connection), from));
  return null;
}

function psync(replication: Replication, connection: Connection, args: Args): Result {
  if (args.length > 2) throw error("PSYNC FAILOVER is not supported");
  // PSYNC names the first byte that is wanted, counting from 1.
  return sync(replication, connection, { id: quoted(args[0]), offset: Number(int64(args[1])) - 1 });
}

function role({ link, primary }: Replication): Result {
  if (link) {
    const offset = link.state === "connected" ? (link.mirror.position?.offset ?? -1) : -1;
    return new Shaped(REPLICA_ROLE, ["slave", link.plan.host, link.plan.port, link.state, offset]);
  }
  const replicas = [...primary.replicas].filter(({ openingBytes }) => openingBytes === 0);
  const rows = replicas.map(({ introduction: { host, port }, applied }) => [
    host,
    port,
    Math.max(0, applied),
  ]);
  return ["master", primary.offset, rows];
}

function timeoutOf(arg: Bulk): number {
  const timeout = Number(int64(arg, "timeout is not an integer or out of range"));
  if (timeout < 0) throw error("timeout is negative");
  return timeout;
}

/** Replies once `wanted` replicas have got as far as every write so far, or when the time is up. */
function awaitReplicas(
  primary: Primary,
  connection: Connection,
  progress: "applied" | "persisted",
  wanted: number,
  timeout: number,
  reply: (count: number) => Result,
): Result {
  const target = primary.writtenOffset;
  const count = (): number => [...primary.replicas].filter((replica) => replica[progress] >= target).length;
  if (count() < wanted && !connection.isExecuting) {
    const check = (): void => {
      if (count() >= wanted) connection.resume(reply(count()));
    };
    primary.waiters.add(check);
    primary.requestAcknowledgements();
    connection.wait({ timeout, timedOut: () => reply(count()), stop: () => primary.waiters.delete(check) });
  }
  return reply(count());
}

function wait({ primary }: Replication, connection: Connection, [replicas, timeout]: Args): Result {
  if (connection.engine.isReplica) {
    throw error(
      "WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.",
    );
  }
  return awaitReplicas(
    primary,
    connection,
    "applied",
    Number(int64(replicas)),
    timeoutOf(timeout),
    (count) => count,
  );
}

function waitAof({ primary }: Replication, connection: Connection, args: Args): Result {
  const { storage, isReplica } = connection.engine;
  const needsLocal = integerIn(args[0], 0, 1) === 1;
  const wanted = popCount(args[1]);
  const timeout = timeoutOf(args[2]);
  if (isReplica) {
    throw error(
      "WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.",
    );
  }
  if (needsLocal && !storage)
    throw error("WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
  const isLocal = storage !== undefined && (needsLocal || !storage.refusal);
  if (isLocal) storage.sync();
  return awaitReplicas(primary, connection, "persisted", wanted, timeout, (count) => [
    Number(isLocal),
    count,
  ]);
}

export const replicationCommands = (replication: Replication): Command[] => [
  connectionCommand("replicaof", 3, NO_SCRIPT, status, (_, args) => replicaOf(replication, args)),
  connectionCommand("slaveof", 3, NO_SCRIPT, status, (_, args) => replicaOf(replication, args)),
  connectionCommand("replconf", -1, NO_SCRIPT, status, replconf),
  connectionCommand("psync", -3, NO_SCRIPT | NOT_IN_MULTI, bulk, (connection, args) =>
    psync(replication, connection, args),
  ),
  connectionCommand("sync", 1, NO_SCRIPT | NOT_IN_MULTI, bulk, (connection) => sync(replication, connection)),
  connectionCommand("role", 1, NO_SCRIPT | FAST, tuple(bulk, integer, arrayOf(bulks)), () =>
    role(replication),
  ),
  connectionCommand("wait", 3, 0, integer, (connection, args) => wait(replication, connection, args)),
  connectionCommand("waitaof", 4, 0, integers, (connection, args) => waitAof(replication, connection, args)),
];
