import type { Embedded } from "../store/embedded/embedded.js";
import type { DayChanges } from "../store/key-writer.js";
import type { Namespace } from "../schema/namespace.js";
import { Roster } from "../people/roster.js";
import { sweep } from "../people/sweep.js";
import type { AnalyticsEvent } from "../types.js";
import { Batch } from "./batch.js";
import { EmbeddedBatch } from "../store/embedded/embedded-writer.js";
import { addToBatch, readRow, withIndex } from "./events.js";
import { QuickWriter } from "./quick-writer.js";
import { meetUsers, writeRemote } from "../store/server/server-writer.js";

const LONGEST_KEPT_ROW = 2 ** 16;

/** Gives a promise only if there is anything to do. */
function followUp(space: Namespace, { hasGainedDay, losers }: DayChanges): Promise<void> | undefined {
  if (!hasGainedDay && losers.length === 0) return undefined;
  // A store that was emptied shows itself by a day that is new again, and needs the settings back.
  return space.checkSettings("write").then(async () => {
    // The events are in, so failing here would only invite a retry. The next day's sweep does what this one leaves.
    if (losers.length > 0) await sweep(space, losers).catch(() => {});
  });
}

/** Reads a batch's events again, under the options that the store turned out to have. Gives the first refusal. */
function reread(space: Namespace, batch: Batch): unknown {
  const events = batch.copies.splice(0);
  batch.clear();
  batch.begin(space.features);
  try {
    for (const event of events) addToBatch(space, batch, event);
    return undefined;
  } catch (error) {
    return withIndex(error, batch.firstIndex + batch.size);
  } finally {
    batch.seal(space.zone);
  }
}

/** Writes a batch, and empties it. Requires: it is sealed. */
export async function writeBatch(roster: Roster, batch: Batch): Promise<void> {
  const { space } = roster;
  if (!space.isOpen) await space.open("write");
  let changes: DayChanges;
  let refusal: unknown;
  if (space.embedded) {
    // An edit may have made the first alias since the batch was begun.
    space.refresh();
    changes = new EmbeddedBatch(space.embedded, space, batch).write(space.now());
  } else {
    const users = await meetUsers(roster, batch);
    if (batch.features !== space.features && batch.copies.length > 0) refusal = reread(space, batch);
    changes = await writeRemote(roster, batch, users, space.now());
  }
  batch.clear();
  await followUp(space, changes);
  if (refusal) throw refusal;
}

/** Records events one at a time. On an embedded engine each is written at once, with nothing built for it. */
export class SingleWriter {
  readonly #space: Namespace;
  readonly #quick: QuickWriter;
  #idle: EmbeddedBatch | undefined;

  constructor(space: Namespace) {
    this.#space = space;
    this.#quick = new QuickWriter(space);
  }

  /** Gives a promise only if there is anything to wait for. */
  write(event: AnalyticsEvent): Promise<void> | undefined {
    const space = this.#space;
    const quick = this.#quick;
    const { embedded } = space;
    if (embedded && quick.suits(event)) {
      readRow(space, space.features, event, quick);
      // An event with no time of its own has just read the clock.
      if (quick.write(embedded, event.time === undefined ? quick.time : space.now())) return undefined;
    }
    space.refresh();
    if (embedded && space.isOpen) return this.#writeInFull(embedded, event);
    return writeBatch(new Roster(space), this.#filled(new Batch(), event));
  }

  #filled(batch: Batch, event: AnalyticsEvent): Batch {
    batch.begin(this.#space.features);
    addToBatch(this.#space, batch, event);
    batch.seal(this.#space.zone);
    return batch;
  }

  #writeInFull(store: Embedded, event: AnalyticsEvent): Promise<void> | undefined {
    const space = this.#space;
    const writer = this.#idle ?? new EmbeddedBatch(store, space, new Batch());
    this.#idle = undefined;
    const batch = this.#filled(writer.batch, event);
    const changes = writer.write(event.time === undefined ? batch.times[0] : space.now());
    if (batch.byteLength < LONGEST_KEPT_ROW) this.#idle = writer;
    batch.clear();
    return followUp(space, changes);
  }
}
