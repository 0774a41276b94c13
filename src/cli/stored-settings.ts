import { namespaceKey } from "../analytics/schema/keys.js";
import type { AnalyticsOptions } from "../analytics/types.js";

type Fixed = Pick<AnalyticsOptions, "counting" | "timeZone" | "shards">;

/** The options that a namespace was made with and that cannot change, or undefined if nothing is recorded in it. */
export async function storedSettings(
  store: { get(key: string): string | null | Promise<string | null> },
  namespace: string,
): Promise<Fixed | undefined> {
  const settings = await store.get(namespaceKey(namespace, "settings"));
  if (!settings?.startsWith('{"version":')) return undefined;
  const { counting, timeZone, shards } = JSON.parse(settings.split("\n")[0]);
  return { counting, timeZone, shards };
}
