import { engineOf } from "../client/internals.js";
import { readHeader, writeParts } from "./format.js";
import { SnapshotParts } from "./parts.js";
import type { TallyStorage } from "./storage.js";

function conflict(): Error {
  const message = "another tab or worker has saved to this storage: open it again to get its data";
  return Object.assign(new Error(message), { code: "CONFLICT" });
}

/** Saves one engine, one save at a time, and never over a save that the engine has not seen. */
export class Saver {
  /** The engine's count of changes when it last matched the storage. */
  private savedChanges: number;
  private running: Promise<unknown> = Promise.resolve();
  private waiting: Promise<void> | undefined = undefined;

  constructor(
    private readonly db: object,
    private readonly storage: TallyStorage,
    private revision: string | undefined,
  ) {
    const engine = engineOf(db);
    this.savedChanges = engine.changes;
    engine.info.add("persistence", () => ({
      rdb_changes_since_last_save: engine.changes - this.savedChanges,
    }));
  }

  /** Calls made while a save runs share the next one, which takes its snapshot after all of them. */
  save(): Promise<void> {
    this.waiting ??= this.running.then(() => {
      this.waiting = undefined;
      return this.write();
    });
    this.running = this.waiting.catch(() => {});
    // A promise of the caller's own, so that a failure nobody handles is still reported.
    return this.waiting.then();
  }

  private async write(): Promise<void> {
    const { db, storage } = this;
    const saved = await storage.transaction("readwrite", async (records) => {
      const stored = await readHeader(records);
      if (stored && stored.revision !== this.revision) throw conflict();
      const { changes } = engineOf(db);
      // Writing the same data again would only put the other tabs in conflict.
      if (stored && changes === this.savedChanges) return { changes, header: stored };
      return {
        changes,
        header: await writeParts(records, new SnapshotParts(engineOf(db), storage.partBytes), stored),
      };
    });
    this.revision = saved.header.revision;
    this.savedChanges = saved.changes;
  }
}
