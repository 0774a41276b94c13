// Brings a storage up to date with one engine: one save at a time, and never over a save that the engine has not seen.

import type { Engine } from "../kernel/engine.js";
import { type CompactionRule, isCompactionDue } from "../log/compaction.js";
import type { Write } from "../resp/write-group.js";
import { Backlog, type Sequel } from "./backlog.js";
import { takeParts } from "./base.js";
import { append, readHeader, replace, type Stored } from "./format.js";
import type { TallyStorage } from "./storage.js";

/** A shorter log would cost more bytes for each write, and a longer one more time to open. */
const RULE: CompactionRule = { compactionMinBytes: 2 ** 18, compactionPercentage: 20 };
const LEAST_BACKLOG_BYTES = 2 ** 20;

function conflict(): Error {
  const message = "another tab or worker has saved to this storage: open it again to get its data";
  return Object.assign(new Error(message), { code: "CONFLICT" });
}

interface NewBase {
  parts: Uint8Array[];
  sequel: Sequel;
}

export class Saver {
  /** The engine's count of changes when it last matched the storage. */
  savedChanges: number;
  /** If it is set, the log is compacted between saves, and this is given the save that stores the new base. */
  onOwnSave: ((saving: Promise<void>) => void) | undefined;
  readonly #backlog: Backlog;
  /** Whether there are writes that are worth a save. */
  #isDirty = false;
  #running: Promise<unknown> = Promise.resolve();
  #waiting: Promise<void> | undefined;
  #compacting: Promise<void> | undefined;
  #base: NewBase | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly storage: TallyStorage,
    private stored: Stored | undefined,
    tag: string | undefined,
  ) {
    this.savedChanges = engine.changes;
    this.#backlog = new Backlog(stored?.header.lastSum, tag);
  }

  /** Writes that are not `worthSaving` go along with the next that are. */
  add(writes: readonly Write[], isWorthSaving: boolean): void {
    const share = ((this.stored?.header.baseBytes ?? 0) * RULE.compactionPercentage) / 100;
    this.#backlog.add(writes, Math.max(LEAST_BACKLOG_BYTES, share));
    this.#isDirty ||= isWorthSaving;
  }

  get isDirty(): boolean {
    return this.#isDirty;
  }

  /** Resolves when no save is under way or waiting. */
  get idle(): Promise<unknown> {
    return this.#running;
  }

  /** Calls made while a save runs share the next one, which starts after all of them. */
  save(): Promise<void> {
    if (this.#waiting) return this.#waiting;
    this.#waiting = this.#running.then(() => {
      this.#waiting = undefined;
      return this.#write();
    });
    this.#running = this.#waiting.catch(() => {});
    return this.#waiting;
  }

  async #write(): Promise<void> {
    const wasDirty = this.#isDirty;
    const { changes } = this.engine;
    let needsBase = !this.stored || (wasDirty && (this.#backlog.hasGap || this.#isCompactionDue));
    this.#isDirty = false;
    try {
      for (let isSaved = false; !isSaved; ) {
        if (needsBase) await this.#replaceBase();
        isSaved = await this.#transact(wasDirty, needsBase);
        needsBase ||= !isSaved;
      }
    } catch (error) {
      this.#isDirty ||= wasDirty;
      throw error;
    }
    this.savedChanges = changes;
    if (this.onOwnSave && this.#isCompactionDue && wasDirty && !this.engine.isClosed)
      this.#compact(this.onOwnSave);
  }

  get #isCompactionDue(): boolean {
    return (
      !this.#compacting &&
      !this.#base &&
      this.stored !== undefined &&
      isCompactionDue(this.stored.header, RULE)
    );
  }

  async #replaceBase(): Promise<void> {
    // There is one copy of the data at most.
    await this.#compacting;
    this.#backlog.drop();
    this.#base = undefined;
    await this.#takeBase();
  }

  async #takeBase(): Promise<void> {
    let sequel: Sequel | undefined;
    const parts = await takeParts(this.engine, this.storage, () => {
      sequel = this.#backlog.startSequel();
    });
    this.#base = sequel && { parts, sequel };
  }

  /** Saves go on while the base is taken, and the first one after that stores it. */
  #compact(onOwnSave: (saving: Promise<void>) => void): void {
    const finish = (): void => {
      this.#compacting = undefined;
      // Once the engine is closed, another tab may have opened the storage.
      if (this.#base && !this.engine.isClosed) onOwnSave(this.save());
    };
    // After a failure the log is still due, so the next save takes the base itself, and says what is wrong.
    this.#compacting = this.#takeBase().then(finish, finish);
  }

  /** It gives false, and writes nothing, if the storage was cleared and there is no base to fill it with. */
  async #transact(isDirty: boolean, needsBase: boolean): Promise<boolean> {
    const { storage, stored } = this;
    const backlog = this.#backlog;
    const unsaved = backlog.unsaved();
    // A base whose sequel was dropped is older than the stored log, unless this save has just taken it.
    const isCurrent = this.#base !== undefined && this.#base.sequel === backlog.sequel;
    const base = needsBase || isCurrent ? this.#base : undefined;
    const sequel = base && { groups: [...base.sequel.groups], sum: base.sequel.lastSum };
    this.#base = undefined;
    const hadGap = backlog.hasGap;
    if (isCurrent) backlog.endSequel();
    const saving = storage.transaction("readwrite", async (records) => {
      const header = await readHeader(records);
      if (header && header.revision !== stored?.header.revision) throw conflict();
      if (base && sequel)
        return replace(
          records,
          storage.partBytes,
          stored?.header,
          { parts: base.parts, sum: base.sequel.firstSum },
          sequel,
        );
      if (!header || !stored) return undefined;
      // Writing for no change would only put the other tabs in conflict.
      return isDirty && unsaved.groups.length > 0
        ? append(records, storage.partBytes, stored, unsaved)
        : stored;
    });
    const saved = await saving.catch((error) => {
      // The log cannot get shorter, but a base may fit once the data has.
      if (hadGap || Object(error).name === "QuotaExceededError") backlog.drop();
      throw error;
    });
    if (saved && saved !== stored) backlog.confirm(unsaved);
    this.stored = saved ?? stored;
    return saved !== undefined;
  }
}
