import { Batch } from "./batch.js";
import {
  EMBEDDED_BATCH,
  MAX_REMEMBERED,
  MAX_WAIT_MS,
  MOST_CACHED_USERS,
  REMOTE_BATCH,
} from "./batch-limits.js";
import { BatchWriter } from "./batch-writer.js";
import { checkFields, nameOf, shown } from "./checks.js";
import { ALL_DAYS, DAY } from "./days.js";
import { parseIsoTime } from "./iso-time.js";
import type { Namespace } from "./namespace.js";
import { PRESENCE_HORIZON } from "./presence.js";
import type { AnalyticsEvent } from "./types.js";

// A day inside the calendar's ends, so that no zone's offset takes a time out of it.
const EARLIEST = (ALL_DAYS.first + 1) * DAY;
const LATEST = ALL_DAYS.last * DAY;

export type EventSource =
  Iterable<AnalyticsEvent> | AsyncIterable<AnalyticsEvent | readonly AnalyticsEvent[]>;

/** Records the events of one call, in batches that are written one after another. */
export class Recorder {
  readonly #space: Namespace;
  readonly #batchSize: number;
  #writer: BatchWriter;
  #batch: Batch;
  #writing: Promise<void> = Promise.resolve();
  #onlineSince: number;
  #taken = 0;
  #remembersUsers = true;

  constructor(space: Namespace) {
    this.#space = space;
    this.#batchSize = space.port.embedded ? EMBEDDED_BATCH : REMOTE_BATCH;
    this.#writer = new BatchWriter(space, true);
    this.#batch = new Batch(this.#writer.users, this.#writer.items);
    this.#onlineSince = space.now() - PRESENCE_HORIZON;
  }

  /** If an event is refused or the source throws, the events before it are still written. */
  async record(events: EventSource): Promise<void> {
    try {
      if (Symbol.asyncIterator in Object(events))
        await this.#takeStream(events as AsyncIterable<AnalyticsEvent>);
      else if (Symbol.iterator in Object(events)) await this.#takeAll(events as Iterable<AnalyticsEvent>);
      else throw new TypeError("trackAll takes an iterable or an async iterable of events");
    } finally {
      await this.#flush();
    }
  }

  async #takeAll(events: Iterable<AnalyticsEvent>): Promise<void> {
    for (const event of events) {
      this.#take(event);
      if (this.#batch.size >= this.#batchSize) await this.#flush();
    }
  }

  async #takeStream(events: AsyncIterable<AnalyticsEvent | readonly AnalyticsEvent[]>): Promise<void> {
    let flushedByTimer = false;
    const timer = setInterval(() => {
      flushedByTimer = true;
      // The loop below, or the last flush, reports a failure.
      this.#flush().catch(() => {});
    }, MAX_WAIT_MS);
    try {
      for await (const next of events) {
        if (flushedByTimer) await this.#writing;
        flushedByTimer = false;
        if (Array.isArray(next)) {
          this.#onlineSince = this.#space.now() - PRESENCE_HORIZON;
          await this.#takeAll(next);
        } else {
          this.#take(next as AnalyticsEvent);
          if (this.#batch.size >= this.#batchSize) await this.#flush();
        }
      }
    } finally {
      clearInterval(timer);
    }
  }

  #take(event: AnalyticsEvent): void {
    try {
      if (typeof event !== "object" || event === null || Array.isArray(event)) {
        throw new TypeError(`An event must be an object, not ${shown(event)}`);
      }
      // Other fields are the caller's own, unless they are all there is: then ours are misspelt.
      if (event.user === undefined && event.item === undefined && event.event === undefined) {
        checkFields(event, "An event", ["user", "item", "event", "time"]);
      }
      const time = this.#timeOf(event.time);
      this.#batch.add(
        this.#space.zone.dayOf(time),
        nameOf(event.user, "user"),
        nameOf(event.item, "item"),
        nameOf(event.event, "event"),
        time >= this.#onlineSince ? time : undefined,
      );
      this.#taken++;
    } catch (error) {
      if (this.#taken > 0 && error instanceof Error) {
        error.message += ` (at index ${this.#taken}; the events before it were recorded)`;
      }
      throw error;
    }
  }

  #timeOf(given: unknown): number {
    let time = Number.NaN;
    if (typeof given === "number") time = given;
    else if (given === undefined) time = this.#space.now();
    else if (typeof given === "string") time = parseIsoTime(given, this.#space.zone);
    else if (given instanceof Date) time = given.getTime();
    if (time >= EARLIEST && time < LATEST) return Math.floor(time);
    throw new RangeError(`time must be epoch milliseconds, a Date or ISO 8601 text, not ${shown(given)}`);
  }

  /** After a failed write, no later batch is sent. */
  #flush(): Promise<void> {
    const batch = this.#batch;
    const writer = this.#writer;
    if (batch.size === 0) return this.#writing;
    const users = writer.users.names.length;
    if (this.#space.port.embedded && users > MOST_CACHED_USERS) this.#remembersUsers = false;
    if (!this.#remembersUsers || users + writer.items.names.length > MAX_REMEMBERED) {
      this.#writer = new BatchWriter(this.#space, this.#remembersUsers);
    }
    this.#batch = new Batch(this.#writer.users, this.#writer.items);
    this.#writing = this.#writing.then(() => writer.write(batch));
    return this.#writing;
  }
}
