import type { StorageRecords, TallyStorage } from "./storage.js";

/** Below 128 KiB, the limit of a value in the key-value back end, which is lower than SQLite's. */
const PART_BYTES = 120 * 1024;

/** The part of a Durable Object's `ctx.storage` that is used. */
interface ObjectStorage {
  transaction<T>(work: (records: StorageRecords) => Promise<T>): Promise<T>;
  sync(): Promise<void>;
}

/** Keeps an engine in a Durable Object's `ctx.storage`, under keys that start with "tallykv:". */
export function durableObjectStorage(storage: ObjectStorage): TallyStorage {
  if (typeof storage?.transaction !== "function") {
    throw new TypeError("durableObjectStorage needs a Durable Object's ctx.storage");
  }
  return {
    partBytes: PART_BYTES,
    async transaction(mode, work) {
      const result = await storage.transaction(work);
      if (mode === "readwrite") await storage.sync();
      return result;
    },
  };
}
