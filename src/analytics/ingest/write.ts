import { Roster } from "../people/roster.js";
import { sweep } from "../people/sweep.js";
import type { Namespace } from "../schema/namespace.js";
import type { DayChanges } from "../store/key-writer.js";
import type { Step, Store, Written } from "../store/store.js";
import { storeOf } from "../store/stores.js";
import type { AnalyticsEvent } from "../types.js";
import type { Batch } from "./batch.js";
import { addToBatch } from "./events.js";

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

/** Writes a batch, and empties it. Requires: it is sealed. */
export async function writeBatch(roster: Roster, batch: Batch, step?: Step): Promise<void> {
  const { space } = roster;
  if (!space.isOpen) await space.open("write");
  // An edit may have made the first alias since the batch was begun.
  storeOf(space).refresh();
  await finish(space, batch, storeOf(space).write(batch, space.now(), roster, step));
}

/** Gives a promise only if there is anything to wait for. */
function finish(
  space: Namespace,
  batch: Batch,
  written: Written | Promise<Written>,
): Promise<void> | undefined {
  if (written instanceof Promise) return written.then((own) => finish(space, batch, own));
  batch.clear();
  const { refusal } = written;
  const following = followUp(space, written);
  return refusal ? Promise.resolve(following).then(() => Promise.reject(refusal)) : following;
}

/** Records events one at a time, each as a batch of its own. */
export class SingleWriter {
  readonly #store: Store;
  /** An empty batch, which a store that writes at once has given back. */
  #idle: Batch | undefined;

  constructor(private readonly space: Namespace) {
    this.#store = storeOf(space);
  }

  /** Gives a promise only if there is anything to wait for. */
  write(event: AnalyticsEvent): Promise<void> | undefined {
    const { space } = this;
    const store = this.#store;
    const batch = this.#idle ?? store.newBatch();
    this.#idle = undefined;
    store.refresh();
    batch.begin(space.features);
    addToBatch(space, batch, event);
    batch.seal(space.zone);
    if (!space.isOpen) return writeBatch(new Roster(space), batch);
    const isSmall = batch.byteLength < LONGEST_KEPT_ROW;
    // An event with no time of its own has just read the clock.
    const waiting = finish(
      space,
      batch,
      store.write(batch, event.time === undefined ? batch.times[0] : space.now()),
    );
    if (isSmall && batch.size === 0) this.#idle = batch;
    return waiting;
  }
}
