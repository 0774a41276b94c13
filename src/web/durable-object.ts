// A Durable Object holds its responses back until the writes that it has begun are stored, and stores together all that it
// begins with no I/O in between. An explicit transaction would begin only after the response had left. So a transaction here
// gathers its writes, and begins them all at its end. A save then takes only microtasks, and the response waits for it.

import { type StorageRecords, type TallyStorage, traits } from "./storage.js";

/** A kilobyte below each back end's limit, which counts the key and the value's framing too. */
const SQLITE_PART_BYTES = 1_999_000;
const KEY_VALUE_PART_BYTES = 127 * 1024;

/** The part of a Durable Object's `ctx.storage` that is used. */
interface ObjectStorage extends StorageRecords {
  sync(): Promise<void>;
  readonly sql?: { readonly databaseSize: number };
}

function hasSqlite(storage: ObjectStorage): boolean {
  try {
    return typeof storage.sql?.databaseSize === "number";
  } catch {
    return false;
  }
}

/** By `ctx.storage`, the end of its last transaction. */
const lastTransactions = new WeakMap<ObjectStorage, Promise<unknown>>();

async function run<T>(storage: ObjectStorage, work: (records: StorageRecords) => Promise<T>): Promise<T> {
  const changes = new Map<string, unknown>();
  const result = await work({
    get: async (key) => (changes.has(key) ? changes.get(key) : storage.get(key)),
    put: async (key, value) => changes.set(key, value),
    delete: async (key) => changes.set(key, undefined),
  });
  // The order is kept, and the format's makes a failure at any point harmless.
  for (const [key, value] of changes) {
    changes.delete(key);
    await (value === undefined ? storage.delete(key) : storage.put(key, value));
  }
  return result;
}

/** Keeps an engine in a Durable Object's `ctx.storage`, under keys that start with "tallykv:". */
export function durableObjectStorage(storage: ObjectStorage): TallyStorage {
  if (typeof storage?.sync !== "function")
    throw new TypeError("durableObjectStorage needs a Durable Object's ctx.storage");
  const own: TallyStorage = {
    partBytes: hasSqlite(storage) ? SQLITE_PART_BYTES : KEY_VALUE_PART_BYTES,
    transaction(_mode, work) {
      const result = Promise.resolve(lastTransactions.get(storage)).then(() => run(storage, work));
      lastTransactions.set(storage, result.then(Boolean, Boolean));
      return result;
    },
  };
  traits.set(own, { place: storage, sync: () => storage.sync() });
  return own;
}
