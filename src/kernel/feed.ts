import type { Bulk } from "../bytes.js";
import type { Write } from "../resp/write-group.js";

export type { Write };

/** Gets all the writes of one command or transaction, which must be applied together or not at all. */
export type FeedListener = (writes: readonly Write[]) => void;

/** The stream of writes that the log and replicas read. Callers check `isActive` before they build a write for it. */
export class Feed {
  isActive = false;
  private listeners: readonly FeedListener[] = [];
  private pending: Write[] = [];

  /** Adds a listener, and returns a function that removes it. */
  listen(listener: FeedListener): () => void {
    this.setListeners([...this.listeners, listener]);
    return () => this.setListeners(this.listeners.filter((each) => each !== listener));
  }

  add(database: number, command: readonly Bulk[]): void {
    this.pending.push({ database, command });
  }

  flush(): void {
    const writes = this.pending;
    if (writes.length === 0) return;
    this.pending = [];
    for (const listener of this.listeners) listener(writes);
  }

  private setListeners(listeners: readonly FeedListener[]): void {
    this.listeners = listeners;
    this.isActive = listeners.length > 0;
  }
}
