// The store that `import` and `collect` record in: a durable directory or a server, and a namespace there.

import type { AnalyticsOptions } from "../analytics/types.js";
import { open } from "../node/durable/open.js";
import { CLUSTER_SHARDS, connectToRedis, redisUrl } from "./redis.js";
import { storedSettings } from "./stored-settings.js";
import { UsageError } from "./usage-error.js";

const TEXT = { type: "string" } as const;
export const STORE_FLAGS = { dir: TEXT, redis: TEXT, namespace: TEXT };

export const STORE_USAGE = `Store (--dir or --redis):
  --dir DIR           a durable directory, which is made if it is missing
  --redis URL         Redis, Valkey, a cluster or tallykv serve (needs ioredis)
  --namespace NAME    the start of every key there (default analytics)`;

export interface WritableStore {
  /** With the settings that the namespace was made with, if it exists. */
  options: AnalyticsOptions & { namespace: string };
  isNew: boolean;
  close(): void;
}

export async function openWritableStore(
  flags: Partial<Record<keyof typeof STORE_FLAGS, string>>,
): Promise<WritableStore> {
  const { dir, redis, namespace = "analytics" } = flags;
  if ((dir === undefined) === (redis === undefined)) throw new UsageError("give either --dir or --redis");
  if (dir === "" || namespace === "") throw new UsageError("--dir and --namespace must not be empty");
  const store = dir ? await open(dir) : await connectToRedis(redisUrl(String(redis)));
  const close = (): void => ("disconnect" in store ? store.disconnect() : store.close());
  try {
    const made = await storedSettings(store, namespace);
    const shards = "nodes" in store ? CLUSTER_SHARDS : 1;
    return { options: { store, namespace, shards, ...made }, isNew: !made, close };
  } catch (error) {
    close();
    throw error;
  }
}
