import { ABORTED_BY_WATCH, type Driver, hasMethod, type Word } from "./driver.js";

interface Transaction {
  call(name: string, args: Word[]): unknown;
  exec(): Promise<[Error | null, unknown][] | null>;
  leftRedirections?: { value: number };
}

interface Client {
  multi(): Transaction;
  call(name: string, args: Word[]): Promise<unknown>;
  [withBytes: `${string}Buffer`]: (args: Word[]) => Promise<unknown>;
}

interface Cluster extends Client {
  status: string;
  nodes(role: "master"): Client[];
  refreshSlotsCache(done: (error?: Error) => void): void;
}

export const isIoredis = (store: unknown): store is Client =>
  hasMethod(store, "pipeline") && hasMethod(store, "callBuffer") && hasMethod(store, "sendCommand");

async function primariesOf(cluster: Cluster): Promise<Client[]> {
  // Until it has connected, a cluster client knows only its seeds.
  if (cluster.status !== "ready") await cluster.call("ping", []).catch(() => {});
  return cluster.nodes("master");
}

export function ioredisDriver(client: Client): Driver {
  const cluster = hasMethod(client, "nodes") ? (client as Cluster) : undefined;
  return {
    isCluster: cluster !== undefined,
    async transact(_route, commands) {
      const transaction = client.multi();
      // Left to itself, a cluster client resends a transaction whose connection closed, though it may have run.
      if (cluster) transaction.leftRedirections = { value: 0 };
      for (const [name, ...args] of commands) transaction.call(name, args);
      const results = await transaction.exec().catch((error: Error & { previousErrors?: Error[] }) => {
        // EXECABORT does not say why; the refusal behind it does.
        throw error.previousErrors?.[0] ?? error;
      });
      if (!results) throw new Error(ABORTED_BY_WATCH);
      return results.map(([error, reply]) => error ?? reply);
    },
    // With automatic pipelines, ioredis 5.2's `callBuffer` throws outside the promise.
    sendAlone: (_route, [name, ...args]) => client[`${name}Buffer`](args),
    relocate: async () => cluster && new Promise((resolve) => cluster.refreshSlotsCache(resolve)),
    async primaries() {
      const nodes = cluster ? await primariesOf(cluster) : [client];
      return nodes.map((node) => (words) => node.call(words[0], words.slice(1)));
    },
  };
}
