// `--redis`: the connection, and the guard against counting the same events twice.
import type { Cluster, Redis } from "ioredis";
import { namespaceKey } from "../analytics/schema/keys.js";
import { quoted, ReportError } from "../report/errors.js";
import type { ReportOptions } from "../report/report.js";

const CLUSTER_SHARDS = 16;
const COMMAND_TIMEOUT_MS = 60_000;

type Remote = NonNullable<ReportOptions["remote"]>;

/** Never reconnects or resends: a batch that ran twice would count its events twice. */
const ONCE = { lazyConnect: true, autoResendUnfulfilledCommands: false, commandTimeout: COMMAND_TIMEOUT_MS };

async function connected<Client extends Redis | Cluster>(client: Client, url: URL): Promise<Client> {
  // The event has the cause; the rejection says only that the connection closed.
  let fault: Error | undefined;
  client.on("error", (error: Error) => {
    fault ??= error;
  });
  await client.connect().catch((error: Error) => {
    fault ??= error;
  });
  if (!fault) return client;
  client.disconnect();
  const reason = fault.message || (fault as NodeJS.ErrnoException).code;
  throw new ReportError(`cannot connect to Redis at ${url.host}: ${reason}`, { cause: fault });
}

async function connect(url: URL): Promise<Redis | Cluster> {
  const { default: ioredis } = await import("ioredis").catch((cause) => {
    throw new ReportError("--redis needs the ioredis package: npm install ioredis", { cause });
  });
  // ioredis 5.2.4 and earlier have no export named Redis.
  const seed = await connected(new ioredis.default(url.href, { ...ONCE, retryStrategy: null }), url);
  const info = await seed.info("cluster").catch(() => "");
  if (!info.includes("cluster_enabled:1")) return seed;
  seed.disconnect();
  const { host, port, username, password, tls } = seed.options;
  const cluster = new ioredis.Cluster([{ host, port }], {
    lazyConnect: true,
    clusterRetryStrategy: null,
    retryDelayOnFailover: 0,
    redisOptions: { ...ONCE, username, password, tls },
  });
  return connected(cluster, url);
}

/** The key is set before anything else, so of two runs at once only one goes on. */
async function claim(client: Redis | Cluster, namespace: string): Promise<void> {
  const isUsed = await client.exists(namespaceKey(namespace, "settings"));
  if (!isUsed && (await client.set(namespaceKey(namespace, "report"), new Date().toISOString(), "NX")))
    return;
  throw new ReportError(
    `the namespace ${quoted(namespace)} already holds events, which would be counted again: ` +
      "pass another --namespace, or delete its keys",
  );
}

async function release(client: Redis | Cluster, namespace: string): Promise<void> {
  const match = namespaceKey(namespace, `{${namespaceKey(namespace, "*")}}:*`);
  for (const node of "nodes" in client ? client.nodes("master") : [client]) {
    for await (const keys of node.scanStream({ match, count: 1000 })) {
      await Promise.all(keys.map((key: string) => client.unlink(key)));
    }
  }
  for (const name of ["settings", "report"]) await client.del(namespaceKey(namespace, name));
}

/** Runs `work` in a namespace that was empty. If it fails, what it wrote is removed, so that it can run again. */
export async function onRedis<T>(
  url: URL,
  namespace: string,
  work: (remote: Remote) => Promise<T>,
): Promise<T> {
  const store = await connect(url);
  try {
    await claim(store, namespace);
    return await work({ store, namespace, shards: store.isCluster ? CLUSTER_SHARDS : 1 }).catch(
      async (error) => {
        await release(store, namespace).catch(() => {
          error.message += ` (some keys of the namespace ${quoted(namespace)} are left on Redis)`;
        });
        throw error;
      },
    );
  } finally {
    store.disconnect();
  }
}
