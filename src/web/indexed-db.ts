import { type StorageRecords, type TallyStorage, traits } from "./storage.js";

const STORE = "tallykv";
const PART_BYTES = 4 * 2 ** 20;

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function connect(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return resultOf(request);
}

function recordsIn(store: IDBObjectStore): StorageRecords {
  return {
    get: (key) => resultOf(store.get(key)),
    put: (key, value) => resultOf(store.put(value, key)),
    delete: (key) => resultOf(store.delete(key)),
  };
}

function run<T>(transaction: IDBTransaction, work: (records: StorageRecords) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const result = work(recordsIn(transaction.objectStore(STORE)));
    // A full quota may show only at the commit, after every request has succeeded.
    transaction.oncomplete = () => resolve(result);
    transaction.onabort = () =>
      reject(transaction.error ?? new Error("the IndexedDB transaction was aborted"));
    result.catch((error) => {
      reject(transaction.error ?? error);
      try {
        transaction.abort();
      } catch {
        // The browser has aborted it already.
      }
    });
  });
}

/** Keeps an engine in the IndexedDB database of this name, in a page or a worker. */
export function indexedDbStorage(name: string): TallyStorage {
  if (typeof name !== "string" || name === "") throw new TypeError("indexedDbStorage needs a database name");
  if (typeof indexedDB === "undefined") throw new Error("this runtime has no IndexedDB");
  const storage: TallyStorage = {
    partBytes: PART_BYTES,
    async transaction(mode, work) {
      // No connection outlives its transaction, so none blocks a deleteDatabase or goes stale.
      const database = await connect(name);
      try {
        if (!database.objectStoreNames.contains(STORE)) {
          throw new Error(`the IndexedDB database "${name}" was not made by tallykv: choose another name`);
        }
        return await run(database.transaction(STORE, mode, { durability: "strict" }), work);
      } finally {
        database.close();
      }
    },
  };
  traits.set(storage, { place: name });
  return storage;
}
