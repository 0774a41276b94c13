import { parseArgs } from "node:util";
import { POLICIES } from "../engine/policies.js";
import { parseChoice, parseMemory } from "../engine/registry.js";
import { Tally } from "../index.js";
import { FSYNC_POLICIES } from "../node/durable/fsync-policy.js";
import { open } from "../node/durable/open.js";
import { endpoint } from "../node/server/access.js";
import { listen } from "../node/server/serve.js";
import { UsageError } from "./usage-error.js";

export const serveUsage = `Usage: tallykv serve [OPTIONS]

Runs a server that speaks Redis's protocol, until SIGINT, SIGTERM or SHUTDOWN.

Network:
  --port N                 0 picks a free one (default 6379)
  --bind ADDRESS           any but loopback needs a password (default 127.0.0.1)
  --requirepass PASSWORD   or set TALLYKV_PASSWORD, which stays out of the process list

Storage:
  --dir DIR                keep the data in this directory (default: in memory only)
  --appendfsync POLICY     sync the log always, everysec or no (default everysec)

Memory:
  --maxmemory SIZE         bytes, or a size such as 100mb (default: no limit)
  --maxmemory-policy NAME  what to evict, such as allkeys-lru (default noeviction)
`;

const TEXT = { type: "string" } as const;
const FLAGS = {
  port: TEXT,
  bind: TEXT,
  dir: TEXT,
  appendfsync: TEXT,
  requirepass: TEXT,
  maxmemory: TEXT,
  "maxmemory-policy": TEXT,
};
const STOP_SIGNALS = ["SIGINT", "SIGTERM"];

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new RangeError("argument must be from 0 to 65535");
  return Number(text);
}

function notEmpty(text: string): string {
  if (text === "") throw new RangeError("argument must not be empty");
  return text;
}

export async function serveCommand(argv: string[]): Promise<void> {
  const { values } = parseArgs({ args: argv, options: FLAGS });

  function flag<T>(name: keyof typeof FLAGS, parse: (text: string) => T): T | undefined {
    const text = values[name];
    try {
      return text === undefined ? undefined : parse(text);
    } catch (thrown) {
      throw thrown instanceof RangeError ? new UsageError(`--${name}: ${thrown.message}`) : thrown;
    }
  }

  const network = {
    port: flag("port", parsePort),
    host: flag("bind", notEmpty),
    // An empty variable is refused, not taken for "no password": it is most often a secret that failed to load.
    password: flag("requirepass", notEmpty) ?? process.env.TALLYKV_PASSWORD,
  };
  const memory = {
    maxmemory: flag("maxmemory", parseMemory),
    maxmemoryPolicy: flag("maxmemory-policy", (text) => parseChoice(text, POLICIES)),
  };
  const dir = flag("dir", notEmpty);
  const appendfsync = flag("appendfsync", (text) => parseChoice(text, FSYNC_POLICIES));
  if (appendfsync && !dir) throw new UsageError("--appendfsync needs --dir");
  const db = dir ? await open(dir, { ...memory, appendfsync }) : new Tally(memory);
  try {
    const server = await listen(db, network);
    for (const signal of STOP_SIGNALS) process.once(signal, server.close);
    process.stdout.write(`Ready to accept connections on ${endpoint(server.host, server.port)}\n`);
    await server.closed;
  } finally {
    db.close();
  }
}
