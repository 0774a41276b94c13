import { closed, outOfMemory, reentered } from "../errors.js";
import type { ReplyError } from "../reply-error.js";
import type { Result } from "../shape.js";
import { Core, MemoryFull } from "../wasm/core.js";
import { DATABASE_COUNT } from "../wasm/layout.js";
import { Keyspace } from "../wasm/values/keyspace.js";
import { Budget } from "./budget.js";
import { Clock } from "./clock.js";
import { type Args, type Command, type CommandTable, PURE, READ, WRITE } from "./command.js";
import { Database } from "./database.js";
import { Events } from "./events.js";
import { Eviction } from "./eviction.js";
import { Expiry } from "./expiry.js";
import type { Repertoire, SavedCode } from "./family.js";
import { Feed } from "./feed.js";
import { Frame } from "./frame.js";
import type { Session } from "./session.js";
import { InfoRegistry, type Setting } from "./settings.js";
import type { Storage } from "./storage.js";
import type { TypeRegistry } from "./value-type.js";

const COMMANDS_AN_UPKEEP = 16;

const newStats = () => ({
  commands: 0,
  keyspaceHits: 0,
  keyspaceMisses: 0,
  expiredKeys: 0,
  expiredFields: 0,
  evictedKeys: 0,
});

/** Holds the databases and the parts that maintain them. It runs one command at a time, all or nothing. */
export class Engine {
  readonly core = new Core();
  readonly clock: Clock;
  readonly feed = new Feed();
  readonly events = new Events();
  readonly expiry = new Expiry(this);
  readonly eviction = new Eviction(this);
  readonly budget = new Budget(this);
  readonly databases: readonly Database[];
  /** The settings of CONFIG, by Redis's names in lower case. */
  readonly settings = new Map<string, Setting>();
  readonly info = new InfoRegistry();
  stats = newStats();
  isClosed = false;
  /** The total of the changes that commands have announced. */
  changes = 0;
  /** While true, expired keys are hidden but not deleted, since the primary decides when they go. */
  isReplica = false;
  /** While set, writes get this error, unless they are replayed. */
  writeRefusal: (() => ReplyError) | undefined = undefined;
  /** The durable directory, or undefined while the data lives only in memory. */
  storage: Storage | undefined = undefined;
  /** The function libraries that are saved with the data, or undefined if no family keeps any. */
  code: SavedCode | undefined = undefined;
  /**
   * If set, it is called once, when the running command or transaction has ended and reached the feed. It may run
   * commands.
   */
  afterCommand: (() => void) | undefined = undefined;
  /** The running command's frame, or between commands the outermost frame. */
  frame = new Frame(this);
  /** True while a command or other work runs. */
  isBusy = false;
  readonly table: CommandTable;
  readonly types: TypeRegistry;

  private readonly closers = new Set<() => void>();
  private readonly statsResetters = new Set<() => void>();
  private commandsUntilUpkeep = COMMANDS_AN_UPKEEP;
  /** The used bytes after the last upkeep, or Infinity if that left no values waiting to be freed. */
  private usedWithPendingFrees = Infinity;

  constructor(
    readonly repertoire: Repertoire,
    now?: () => number,
  ) {
    const { families, table, types } = repertoire;
    this.table = table;
    this.types = types;
    this.clock = new Clock(now);
    this.databases = Array.from(
      { length: DATABASE_COUNT },
      (_, index) => new Database(this, index, new Keyspace(this.core, index)),
    );
    this.switchTo(this.frame);
    for (const { setUp } of families) setUp?.(this);
  }

  get usedBytes(): number {
    return this.core.usedBytes;
  }

  /** The limit on used bytes, or 0 for none. */
  get maxmemory(): number {
    return this.budget.maxmemory;
  }

  set maxmemory(bytes: number) {
    this.budget.setMaxmemory(bytes);
  }

  /** Has `closer` called when the engine closes, while it still works. Returns a function that cancels this. */
  onClose(closer: () => void): () => void {
    this.closers.add(closer);
    return () => void this.closers.delete(closer);
  }

  /** Has `resetter` called by CONFIG RESETSTAT. Returns a function that cancels this. */
  onResetStats(resetter: () => void): () => void {
    this.statsResetters.add(resetter);
    return () => void this.statsResetters.delete(resetter);
  }

  resetStats(): void {
    this.stats = newStats();
    for (const reset of this.statsResetters) reset();
  }

  /** Calls the functions given to `onClose`, the latest first. One that throws does not stop the rest. */
  close(): void {
    const closer = [...this.closers].pop();
    if (!closer) {
      this.isClosed = true;
      return;
    }
    this.closers.delete(closer);
    try {
      closer();
    } finally {
      this.close();
    }
  }

  /** Runs a command whose arity is right, and hands its writes to the feed as one group. */
  execute(session: Session, command: Command, args: Args, wantsText: boolean): Result {
    const { flags } = command;
    if (this.isBusy || this.isClosed) throw this.isClosed ? closed() : reentered();
    if (!(flags & PURE) && --this.commandsUntilUpkeep === 0) this.runUpkeep(session.isReplaying);
    const { frame, changes } = this;
    frame.session = session;
    frame.db = session.db;
    frame.flags = flags;
    frame.isReplaying = session.isReplaying;
    frame.readBytes = 0;
    frame.replyRoom = session.roomFor(command);
    frame.wantsText = wantsText;
    this.clock.release();
    this.isBusy = true;
    this.stats.commands++;
    let result: Result;
    try {
      if (flags & WRITE) this.admit(frame, command, args);
      result = frame.run(command, args);
    } catch (thrown) {
      this.finishCommand(session, flags, changes);
      throw thrown;
    }
    this.isBusy = false;
    if (this.feed.isActive || this.afterCommand !== undefined) this.finishCommand(session, flags, changes);
    return result;
  }

  /** Throws if a write must be refused before it starts. */
  admit(frame: Frame, command: Command, args: Args): void {
    if (frame.isReplaying) return;
    const refusal = this.writeRefusal ?? this.storage?.refusal;
    if (refusal) throw refusal();
    if (this.budget.maxmemory !== 0) this.budget.admit(frame, command, args);
  }

  /** Runs work that is no command, such as loading, saving or an idle sweep, all or nothing. */
  maintain<T>(work: (frame: Frame) => T, isReplaying = false): T {
    if (this.clock.isAsking) throw reentered();
    const { frame: outer, isBusy } = this;
    const frame = outer.inner;
    frame.flags = 0;
    frame.changes = 0;
    frame.isReplaying = isReplaying;
    frame.readBytes = -Infinity;
    frame.replyRoom = Infinity;
    frame.wantsText = false;
    if (!isBusy) this.clock.release();
    this.isBusy = true;
    this.switchTo(frame);
    try {
      return work(frame);
    } catch (thrown) {
      frame.rollBack();
      throw thrown instanceof MemoryFull ? outOfMemory() : thrown;
    } finally {
      frame.commit();
      this.switchTo(outer);
      this.isBusy = isBusy;
      if (!isBusy) this.feed.flush();
    }
  }

  /** Does a bounded share of expiring keys and freeing large values, and returns whether there is more to do. */
  tidy(keys?: number): boolean {
    const hasMoreDue = this.expiry.isInUse && this.maintain(() => this.expiry.sweep(keys));
    this.core.reclaim();
    return hasMoreDue || this.core.hasPendingFrees;
  }

  /** Empties every database and drops all functions, without telling the feed. */
  clear(): void {
    this.maintain((frame) => {
      frame.changes++;
      for (const database of this.databases) database.clear();
      this.code?.clear();
    });
  }

  switchTo(frame: Frame): void {
    this.frame = frame;
    this.core.limits = frame;
  }

  /** Clears every key cache. Call it when the core may have freed or moved cells, as in a rollback. */
  forgetCells(): void {
    for (const { keyspace } of this.databases) keyspace.forgetCells();
  }

  private finishCommand(session: Session, flags: number, changesBefore: number): void {
    const hasWritten = this.changes !== changesBefore && !(flags & READ);
    this.isBusy = false;
    this.feed.flush();
    const { afterCommand } = this;
    this.afterCommand = undefined;
    afterCommand?.();
    // This comes last, since it throws when the disk fails.
    if (hasWritten && !session.isReplaying) this.storage?.afterWrite(session.defersCommit);
  }

  private runUpkeep(isReplaying: boolean): void {
    this.commandsUntilUpkeep = COMMANDS_AN_UPKEEP;
    if (isReplaying) this.core.reclaim();
    else this.tidy();
    if (this.core.hasPendingFrees) this.keepPaceWithWrites();
    else this.usedWithPendingFrees = Infinity;
    this.budget.closeHoles();
    this.storage?.tend();
  }

  /**
   * Frees as many bytes as were allocated since the last upkeep. Otherwise large values that come and go would pile up.
   */
  private keepPaceWithWrites(): void {
    const { core } = this;
    while (core.usedBytes > this.usedWithPendingFrees && core.reclaim());
    this.usedWithPendingFrees = core.hasPendingFrees ? core.usedBytes : Infinity;
  }
}
