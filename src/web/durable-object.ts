// A Durable Object holds its responses back until the writes that it has begun are stored, and stores together all that it
// begins with no I/O in between. An explicit transaction would begin only after the response had left. So a transaction here
// gathers its writes, and begins them all at its end. A save then takes only microtasks, and the response waits for it.

import { isBytes } from "../bytes.js";
import { type StorageRecords, type TallyStorage, traits } from "./storage.js";

/** A kilobyte below each back end's limit, which counts the key and the value's framing too. */
const SQLITE_PART_BYTES = 1_999_000;
const KEY_VALUE_PART_BYTES = 127 * 1024;

interface Sql {
  readonly databaseSize: number;
  exec(query: string, ...values: unknown[]): { toArray(): Record<string, unknown>[] };
}

/** The part of a Durable Object's `ctx.storage` that is used. */
interface ObjectStorage extends StorageRecords {
  sync(): Promise<void>;
  readonly sql?: Sql;
}

function sqlOf(storage: ObjectStorage): Sql | undefined {
  try {
    return typeof storage.sql?.databaseSize === "number" ? storage.sql : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Keeps large values in a table of their own. The object's key-value table reads a whole row to compare its key, so a few
 * rows of 2 MB there make every small write five times as slow.
 */
function withTable(storage: ObjectStorage, sql: Sql): StorageRecords {
  const onRow = (verb: string, key: string): Record<string, unknown> | undefined =>
    sql.exec("SELECT 1 FROM sqlite_master WHERE name = 'tallykv'").toArray().length > 0
      ? sql.exec(`${verb} FROM tallykv WHERE key = ?`, key).toArray()[0]
      : undefined;
  return {
    async get(key) {
      const small = await storage.get(key);
      const row = small === undefined && onRow("SELECT value", key);
      return row ? new Uint8Array(row.value as ArrayBuffer) : small;
    },
    async put(key, value) {
      if (!isBytes(value) || value.length <= KEY_VALUE_PART_BYTES) return storage.put(key, value);
      sql.exec(
        "CREATE TABLE IF NOT EXISTS tallykv (key TEXT PRIMARY KEY, value BLOB); REPLACE INTO tallykv VALUES (?, ?)",
        key,
        value,
      );
      return storage.delete(key);
    },
    delete(key) {
      onRow("DELETE", key);
      return storage.delete(key);
    },
  };
}

/** By `ctx.storage`, the end of its last transaction. */
const lastTransactions = new WeakMap<ObjectStorage, Promise<unknown>>();

async function run<T>(storage: StorageRecords, work: (records: StorageRecords) => Promise<T>): Promise<T> {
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

/** Keeps an engine in a Durable Object's `ctx.storage`, under keys that start with "tallykv:" and in the table "tallykv". */
export function durableObjectStorage(storage: ObjectStorage): TallyStorage {
  if (typeof storage?.sync !== "function")
    throw new TypeError("durableObjectStorage needs a Durable Object's ctx.storage");
  const sql = sqlOf(storage);
  const records = sql ? withTable(storage, sql) : storage;
  const own: TallyStorage = {
    partBytes: sql ? SQLITE_PART_BYTES : KEY_VALUE_PART_BYTES,
    transaction(_mode, work) {
      const result = Promise.resolve(lastTransactions.get(storage)).then(() => run(records, work));
      lastTransactions.set(storage, result.then(Boolean, Boolean));
      return result;
    },
  };
  traits.set(own, { place: storage, sync: () => storage.sync() });
  return own;
}
