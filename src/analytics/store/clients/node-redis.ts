import { keySlot } from "../../../key-slot.js";
import { ABORTED_BY_WATCH, type Driver, hasMethod, type Word, type Words } from "./driver.js";

interface Transaction {
  addCommand(...args: [Words] | [route: string, isReadonly: boolean, Words]): unknown;
  exec(): Promise<unknown[]>;
}

interface Client {
  multi(): Transaction;
  sendCommand(words: Word[], options?: object): Promise<unknown>;
  options?: { legacyMode?: boolean };
  _keyPrefix?: string | Uint8Array;
}

interface Cluster {
  multi(route: string): Transaction;
  sendCommand(route: string, isReadonly: boolean, words: Word[], options?: object): Promise<unknown>;
  masters: unknown[];
  slots: ({ master: unknown } | undefined)[];
  nodeClient(node: unknown): Client | Promise<Client>;
}

const BLOB_STRING = "$".charCodeAt(0);

export const isNodeRedis = (store: unknown): store is Client | Cluster =>
  hasMethod(store, "sendCommand") && hasMethod(store, "multi");

const isCluster = (store: Client | Cluster): store is Cluster => hasMethod(store, "getSlotMaster");

const isVersion4 = (store: Client | Cluster): boolean => !hasMethod(store, "withTypeMapping");

/** The first option is version 4's, and the second is that of later versions. */
const asBytes = (): object => ({ returnBuffers: true, typeMapping: { [BLOB_STRING]: Buffer } });

function refuseUnsupported(store: Client | Cluster): void {
  const { options, _keyPrefix } = store as Client;
  if (hasMethod(store, "getMasterNode")) {
    throw new TypeError("node-redis's Sentinel client is not supported: use ioredis with Sentinel");
  }
  if (options?.legacyMode || !hasMethod(store, "connect")) {
    throw new TypeError("A node-redis client must give promises: use version 4 or later, not in legacy mode");
  }
  if (isCluster(store) && !hasMethod(store, "nodeClient")) {
    throw new TypeError("A node-redis cluster client must be version 4.6 or later");
  }
  // node-redis adds no prefix to raw commands, so clients with different prefixes would share their data.
  if (_keyPrefix?.length) {
    throw new TypeError(
      "A node-redis client's keyPrefix cannot be applied: use the namespace option instead",
    );
  }
}

/** node-redis rejects if EXEC ran and a command failed, and puts all the replies in the error. */
function repliesOf(transaction: Transaction): Promise<unknown[]> {
  return transaction.exec().catch((error: Error & { replies?: unknown[] }) => {
    if (error.replies) return error.replies;
    throw error;
  });
}

/** Version 4's `multi` loses the refusal behind an EXECABORT, so this queues the same commands itself. */
async function transactOnVersion4(client: Client, commands: Words[]): Promise<unknown[]> {
  // If the connection drops in the middle of a chain, the client drops the rest of it.
  const chain = { chainId: Symbol("transaction") };
  const sent = [["multi"], ...commands, ["exec"]].map((words) => client.sendCommand(words, chain));
  const replies = (await Promise.all(sent)).at(-1);
  if (!replies) throw new Error(ABORTED_BY_WATCH);
  return replies as unknown[];
}

async function primaryOf(cluster: Cluster, key: string): Promise<Client> {
  const shard = cluster.slots[keySlot(key)];
  if (!shard) throw new Error("The cluster client knows no node for the slot: is it connected?");
  return cluster.nodeClient(shard.master);
}

function singleDriver(client: Client): Driver {
  return {
    isCluster: false,
    transact(_route, commands) {
      if (isVersion4(client)) return transactOnVersion4(client, commands);
      const transaction = client.multi();
      for (const words of commands) transaction.addCommand(words);
      return repliesOf(transaction);
    },
    sendAlone: (_route, words) => client.sendCommand(words, asBytes()),
    relocate: async () => {},
    primaries: async () => [(words) => client.sendCommand(words)],
  };
}

function clusterDriver(cluster: Cluster): Driver {
  return {
    isCluster: true,
    async transact(route, commands) {
      if (isVersion4(cluster)) return transactOnVersion4(await primaryOf(cluster, route), commands);
      const transaction = cluster.multi(route);
      for (const words of commands) transaction.addCommand(route, false, words);
      return repliesOf(transaction);
    },
    sendAlone: (route, words) => cluster.sendCommand(route, false, words, asBytes()),
    // Versions 4 and 5 learn from MOVED only outside a transaction.
    relocate: (route) => cluster.sendCommand(route, false, ["type", route]),
    primaries: async () =>
      cluster.masters.map((master) => async (words) => (await cluster.nodeClient(master)).sendCommand(words)),
  };
}

export function nodeRedisDriver(store: Client | Cluster): Driver {
  refuseUnsupported(store);
  return isCluster(store) ? clusterDriver(store) : singleDriver(store);
}
