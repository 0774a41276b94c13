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
