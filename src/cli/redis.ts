// `--redis`: a connection to one server, or to the cluster that it is part of.

import type { Cluster, Redis } from "ioredis";
import { UsageError } from "./usage-error.js";

export const CLUSTER_SHARDS = 16;

/** Only the first connection must succeed. Later ones are tried for ever, and commands fail meanwhile. */
const PATIENCE = { lazyConnect: true, maxRetriesPerRequest: 1, commandTimeout: 60_000 };

export function redisUrl(text: string): URL {
  if (/^rediss?:\/\/./.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError("--redis takes a URL such as redis://127.0.0.1:6379");
}

async function connected<Client extends Redis | Cluster>(client: Client, url: URL): Promise<Client> {
  // The event has the cause; the rejection says only that the connection closed.
  const failure = new Promise<Error>((fail) => client.on("error", fail));
  const fault = await Promise.race([failure, client.connect().catch((error: Error) => error)]);
  if (!fault) return client;
  client.disconnect();
  const reason = fault.message || (fault as NodeJS.ErrnoException).code;
  throw new Error(`cannot connect to Redis at ${url.host}: ${reason}`, { cause: fault });
}

export async function connectToRedis(url: URL): Promise<Redis | Cluster> {
  const { default: ioredis } = await import("ioredis").catch((cause) => {
    throw new Error("--redis needs the ioredis package: npm install ioredis", { cause });
  });
  // ioredis 5.2.4 and earlier have no export named Redis.
  const seed = await connected(new ioredis.default(url.href, PATIENCE), url);
  if (!(await seed.info("cluster").catch(() => "")).includes("cluster_enabled:1")) return seed;
  seed.disconnect();
  const { host, port, username, password, tls } = seed.options;
  const redisOptions = { ...PATIENCE, username, password, tls };
  return connected(new ioredis.Cluster([{ host, port }], { lazyConnect: true, redisOptions }), url);
}
