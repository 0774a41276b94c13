import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { Embedded } from "./embedded/embedded.js";
import { EmbeddedStore } from "./embedded/embedded-store.js";
import type { KeyWriter } from "./key-writer.js";
import { ServerStore } from "./server/server-store.js";
import type { Store } from "./store.js";

const stores = new WeakMap<Namespace, Store>();

export function storeOf(space: Namespace): Store {
  const { port } = space;
  const store =
    stores.get(space) ?? (port instanceof Embedded ? new EmbeddedStore(space, port) : new ServerStore(space));
  stores.set(space, store);
  return store;
}

/** For writes that expect nothing. They are worked out again if the settings have changed meanwhile. */
export async function transactAlways(
  space: Namespace,
  shard: ShardKeys,
  write: (writer: KeyWriter) => void,
): Promise<void> {
  while (!(await storeOf(space).transact(shard, [], write)));
}
