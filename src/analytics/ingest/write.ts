import { isUpkeepDue, keepUp } from "../edits/upkeep.js";
import { stampEarlierDays } from "../indexes/stamps.js";
import { Roster } from "../people/roster.js";
import type { Namespace } from "../schema/namespace.js";
import type { Step, Store, Written } from "../store/store.js";
import { storeOf } from "../store/stores.js";
import type { AnalyticsEvent } from "../types.js";
import type { Batch } from "./batch.js";
import { addToBatch } from "./events.js";

const LONGEST_KEPT_ROW = 2 ** 16;

/** Follows the first write of a day. A store that was emptied shows itself so, and needs the settings back. */
async function followNewDay(space: Namespace): Promise<void> {
  await space.checkSettings("write");
  // The events are in, so failing here would only invite a retry. The next day does what this one leaves.
  await stampEarlierDays(space).catch(() => {});
}

/** Writes a batch, and empties it. Requires: it is sealed. */
export async function writeBatch(roster: Roster, batch: Batch, step?: Step): Promise<void> {
  const { space } = roster;
  if (!space.isOpen) await space.open("write");
  if (isUpkeepDue(space, space.now())) await keepUp(space);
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
  const following = written.hasGainedDay ? followNewDay(space) : undefined;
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
    // An event with no time of its own has just read the clock.
    const now = event.time === undefined && batch.nudged.size === 0 ? batch.times[0] : space.now();
    if (!space.isOpen || isUpkeepDue(space, now)) return writeBatch(new Roster(space), batch);
    const isSmall = batch.byteLength < LONGEST_KEPT_ROW;
    const waiting = finish(space, batch, store.write(batch, now));
    if (isSmall && batch.size === 0) this.#idle = batch;
    return waiting;
  }
}
