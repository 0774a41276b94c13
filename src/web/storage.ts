/** Values by key, inside one transaction. Values are small plain objects and Uint8Arrays. */
export interface StorageRecords {
  /** Gives undefined for a key that is not there. */
  get(key: string): Promise<unknown>;
  put(key: string, value: unknown): Promise<unknown>;
  delete(key: string): Promise<unknown>;
}

/** Where `open` keeps an engine. */
export interface TallyStorage {
  /** The most bytes to put in one value. */
  readonly partBytes: number;
  /**
   * Runs `work` in isolation, and resolves once its changes are durable. If it rejects, nothing has changed.
   * `work` waits for nothing but `records`.
   */
  transaction<T>(mode: "readonly" | "readwrite", work: (records: StorageRecords) => Promise<T>): Promise<T>;
}

/** What is known of our own storages, besides their interface. */
interface Traits {
  /** The same for two storages that hold the same records. */
  place: unknown;
  /** For a Durable Object, whose transactions resolve as soon as nobody outside could see them undone. It waits for the disk. */
  sync?(): Promise<void>;
}

export const traits = new WeakMap<TallyStorage, Traits>();
