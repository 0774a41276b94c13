import { fromSnapshot } from "../client/tally-class.js";
import type { TallyOptions } from "../client/types.js";
import { readHeader, readSnapshot } from "./format.js";
import { Saver } from "./saver.js";
import type { TallyStorage } from "./storage.js";

export interface Saved<Db> {
  readonly db: Db;
  /**
   * Resolves once every write made before the call is durable. If it rejects, the storage holds the last good
   * save; the error's `code` is "CONFLICT" if another tab or worker saved first.
   */
  readonly save: () => Promise<void>;
}

/** The work of `open`, for either entry's `Tally`. */
export async function openSaved<Db extends object>(
  Class: new (options?: TallyOptions) => Db,
  storage: TallyStorage,
  options: TallyOptions | undefined,
): Promise<Saved<Db>> {
  if (typeof storage?.transaction !== "function" || !(storage.partBytes >= 1)) {
    throw new TypeError("open needs indexedDbStorage(name) or durableObjectStorage(ctx.storage)");
  }
  const saved = await storage.transaction("readonly", async (records) => {
    const header = await readHeader(records);
    return header && { revision: header.revision, snapshot: await readSnapshot(records, header) };
  });
  const db = saved ? fromSnapshot(Class, saved.snapshot, options) : new Class(options);
  const saver = new Saver(db, storage, saved?.revision);
  return { db, save: () => saver.save() };
}
