import { Tally, type TallyOptions } from "../index.js";
import { readHeader, readSnapshot } from "./format.js";
import { Saver } from "./saver.js";
import type { TallyStorage } from "./storage.js";

export interface SavedTally {
  readonly db: Tally;
  /**
   * Resolves once every write made before the call is durable. If it rejects, the storage holds the last good
   * save; the error's `code` is "CONFLICT" if another tab or worker saved first.
   */
  readonly save: () => Promise<void>;
}

/** Opens the engine that was last saved to `storage`, or an empty one. Nothing is stored until `save()`. */
export async function open(storage: TallyStorage, options?: TallyOptions): Promise<SavedTally> {
  if (typeof storage?.transaction !== "function" || !(storage.partBytes >= 1)) {
    throw new TypeError("open needs indexedDbStorage(name) or durableObjectStorage(ctx.storage)");
  }
  const saved = await storage.transaction("readonly", async (records) => {
    const header = await readHeader(records);
    return header && { revision: header.revision, snapshot: await readSnapshot(records, header) };
  });
  const db = saved ? Tally.fromSnapshot(saved.snapshot, options) : new Tally(options);
  const saver = new Saver(db, storage, saved?.revision);
  return { db, save: () => saver.save() };
}
