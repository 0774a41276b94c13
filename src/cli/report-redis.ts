// `report --redis`: the guard against counting the same events twice.
import type { Cluster, Redis } from "ioredis";
import { namespaceKey } from "../analytics/schema/keys.js";
import { quoted, ReportError } from "../report/errors.js";
import type { ReportOptions } from "../report/report.js";
import { CLUSTER_SHARDS, connectToRedis } from "./redis.js";

type Remote = NonNullable<ReportOptions["remote"]>;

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
  const store = await connectToRedis(url);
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
