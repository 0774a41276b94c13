import type { Namespace } from "../schema/namespace.js";
import { Embedded } from "./embedded/embedded.js";
import { EmbeddedStore } from "./embedded/embedded-store.js";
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
