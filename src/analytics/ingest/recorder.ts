import { Roster } from "../people/roster.js";
import type { Namespace } from "../schema/namespace.js";
import type { Store } from "../store/store.js";
import { storeOf } from "../store/stores.js";
import type { AnalyticsEvent } from "../types.js";
import type { Batch } from "./batch.js";
import { MAX_WAIT_MS, MOST_BATCH_BYTES } from "./batch-limits.js";
import { addToBatch, addUsualEvents, withIndex } from "./events.js";
import { endOfBatch } from "./long-array.js";
import { writeBatch } from "./write.js";

export type EventSource<P = object | null> =
  Iterable<AnalyticsEvent<P>> | AsyncIterable<AnalyticsEvent<P> | readonly AnalyticsEvent<P>[]>;

/** How many are added between two looks at the batch's size in bytes. */
const EVENTS_A_RUN = 256;

/** Records the rows of one call, in batches that are written one after another. */
export class Recorder {
  readonly #space: Namespace;
  readonly #batchSize: number;
  readonly #roster: Roster;
  readonly #store: Store;
  #batch: Batch;
  /** An empty one. */
  #spare: Batch | undefined;
  #writing: Promise<void> = Promise.resolve();
  #taken = 0;

  constructor(space: Namespace) {
    this.#space = space;
    this.#store = storeOf(space);
    this.#batchSize = this.#store.batchRows;
    this.#batch = this.#store.newBatch();
    this.#roster = new Roster(space);
    this.#begin();
  }

  /** If an event is refused or the source throws, the events before it are still written. */
  async record(events: EventSource): Promise<void> {
    try {
      if (Symbol.asyncIterator in Object(events))
        await this.#takeStream(events as AsyncIterable<AnalyticsEvent>);
      else if (Symbol.iterator in Object(events)) await this.#takeAll(events as Iterable<AnalyticsEvent>);
      else throw new TypeError("trackAll takes an iterable or an async iterable of events");
    } finally {
      await this.flush();
    }
  }

  /** After a failed write, no later batch is sent. */
  flush(): Promise<void> {
    const batch = this.#batch;
    if (batch.size === 0) return this.#writing;
    this.#turnTo(this.#spare ?? this.#store.newBatch());
    this.#writing = this.#writing.then(async () => {
      batch.seal(this.#space.zone);
      await writeBatch(this.#roster, batch);
      this.#spare = batch;
    });
    return this.#writing;
  }

  #turnTo(batch: Batch, spare?: Batch): void {
    this.#batch = batch;
    this.#spare = spare;
    this.#begin();
  }

  #begin(): void {
    this.#store.refresh();
    this.#batch.begin(this.#space.features);
    this.#batch.firstIndex = this.#taken;
  }

  get #isFull(): boolean {
    return this.#batch.size >= this.#batchSize || this.#batch.byteLength >= MOST_BATCH_BYTES;
  }

  async #takeAll(events: Iterable<AnalyticsEvent>): Promise<void> {
    if (Array.isArray(events)) {
      if (this.#batch.size === 0 && events.length > this.#batchSize) return this.#takeLong(events);
      const to = events.length;
      for (let at = this.#fill(events, 0, to); this.#isFull; at = this.#fill(events, at, to))
        await this.flush();
      return;
    }
    for (const event of events) {
      this.#take(event);
      if (this.#isFull) await this.flush();
    }
  }

  async #takeLong(events: readonly AnalyticsEvent[]): Promise<void> {
    const makeRoom = this.#store.watchGrowth();
    for (let at = 0; at < events.length; ) {
      const isFirst = at === 0;
      at = this.#fill(events, at, endOfBatch(this.#space.zone, events, at, this.#batchSize));
      await this.flush();
      // The batch that was just written has its columns grown already.
      if (this.#spare && this.#batch.size === 0) this.#turnTo(this.#spare, this.#batch);
      if (isFirst) makeRoom(events.length / at - 1);
    }
  }

  /** Gives the index where it stopped. An array needs no iterator, and the loop is faster outside an async function. */
  #fill(events: readonly AnalyticsEvent[], from: number, to: number): number {
    let at = from;
    while (at < to && !this.#isFull) {
      const end = Math.min(to, at + EVENTS_A_RUN, at + this.#batchSize - this.#batch.size);
      const next = this.#batch.keepsCopies ? at : addUsualEvents(this.#space, this.#batch, events, at, end);
      this.#taken += next - at;
      at = next;
      if (at < end) this.#take(events[at++]);
    }
    return at;
  }

  async #takeStream(events: AsyncIterable<AnalyticsEvent | readonly AnalyticsEvent[]>): Promise<void> {
    let flushedByTimer = false;
    const timer = setInterval(() => {
      flushedByTimer = true;
      // The loop below, or the last flush, reports a failure.
      this.flush().catch(() => {});
    }, MAX_WAIT_MS);
    try {
      for await (const next of events) {
        if (flushedByTimer) await this.#writing;
        flushedByTimer = false;
        // A stream may have been quiet for days.
        if (this.#batch.size === 0) this.#begin();
        if (Array.isArray(next)) {
          await this.#takeAll(next);
        } else {
          this.#take(next as AnalyticsEvent);
          if (this.#isFull) await this.flush();
        }
      }
    } finally {
      clearInterval(timer);
    }
  }

  #take(event: AnalyticsEvent): void {
    try {
      addToBatch(this.#space, this.#batch, event);
      this.#taken++;
    } catch (error) {
      throw withIndex(error, this.#taken, true);
    }
  }
}
