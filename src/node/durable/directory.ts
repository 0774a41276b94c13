import { join } from "node:path";
import { error } from "../../errors.js";
import type { Engine } from "../../kernel/engine.js";
import type { Storage } from "../../kernel/storage.js";
import { type CompactionRule, isCompactionDue } from "../../log/compaction.js";
import { ReplyError } from "../../reply-error.js";
import type { Write } from "../../resp/write-group.js";
import { freeze, isQuickToSave } from "../../snapshot/frozen.js";
import { runToEnd, type Steps } from "../../steps.js";
import { type Background, backgroundOf } from "../background.js";
import { clearInterval, performance, setImmediate, setInterval } from "../timers.js";
import { syncFolder } from "./files.js";
import type { FsyncPolicy } from "./fsync-policy.js";
import { type Generations, saveFrozen, saveSnapshot } from "./generations.js";
import { Job, type OnEnd } from "./job.js";
import type { LogWriter } from "./log-writer.js";
import { DUMP_NAME } from "./manifest.js";
import { GROUP_BYTES } from "./mirror.js";
import { messageOf, warn, warnOfFailure } from "./warning.js";

/** How long a write waits in memory while commands run. The watchdog sees to it if none does. */
const WRITE_EVERY_MS = 40;
const TIMER_MS = 200;
/** With the timer's delay, a second. */
const SYNC_EVERY_MS = 800;
const RETRY_EVERY_MS = 1000;
/** Only replayed writes and expiries reach a failing log. Past this, a snapshot will stand in for them. */
const MOST_UNWRITTEN_BYTES = 64 * 2 ** 20;

type JobName = "save" | "compact";

/** Decides when the log is written, synced and compacted, and what happens when the disk fails. */
export class Directory implements Storage, CompactionRule {
  refusal: (() => ReplyError) | undefined = undefined;
  compactionMinBytes = 64 * 2 ** 20;
  compactionPercentage = 100;
  readonly saving = new Job();
  readonly compaction = new Job();
  changesAtSave: number;

  private readonly timer = setInterval(() => this.tend(), TIMER_MS).unref();
  private readonly background: Background;
  private readonly stopListening: () => void;
  private writtenAt = Number.NEGATIVE_INFINITY;
  private syncedAt = performance.now();
  /** It may have been replaced since. */
  private lastSyncedInBackground: LogWriter | undefined = undefined;
  private retryAt = 0;
  private isTurnEndAwaited = false;
  private isCommitOwed = false;
  private isExiting = false;
  private isClosed = false;

  constructor(
    private readonly engine: Engine,
    readonly path: string,
    readonly files: Generations,
    public policy: FsyncPolicy,
  ) {
    this.changesAtSave = engine.changes;
    this.background = backgroundOf(engine);
    this.stopListening = engine.feed.listen((writes) => this.append(writes));
    this.flush(true);
  }

  get lastSave(): number {
    return this.saving.succeededAt;
  }

  afterWrite(isCommitDeferred: boolean): void {
    if (this.policy !== "always" && !this.isExiting) return;
    // Even a deferred write goes out now, so that a full disk is told to the client that met it.
    this.flush(!isCommitDeferred);
    if (this.refusal) throw new ReplyError(`${this.refusal().message}. This write is only in memory.`);
    this.isCommitOwed ||= isCommitDeferred;
  }

  commit(): void {
    this.flush(false);
    if (!this.isCommitOwed) return;
    this.isCommitOwed = false;
    if (this.files.isStale && this.refusal) throw this.refusal();
    // What reached the log before the disk filled can still be synced, and acknowledged.
    if (!this.isClosed) this.syncWritten();
  }

  sync(): void {
    this.flush(true);
    if (this.refusal) throw this.refusal();
  }

  tend(): void {
    if (this.refusal) this.recoverIfDue();
    else if (this.files.log.pendingBytes > 0 || this.files.log.needsSync) this.keepPace();
    if (this.isCompactionDue()) this.schedule("compact");
    this.background.tend();
  }

  save(): void {
    this.background.finish();
    runToEnd(this.perform("save", this.saveSteps(false)));
  }

  compact(): void {
    this.background.finish();
    runToEnd(this.perform("compact", this.compactionSteps(false)));
  }

  schedule(name: JobName, onEnd?: OnEnd): void {
    const job = this.jobNamed(name);
    if (!job.scheduled) this.background.add(this.runScheduled(name));
    job.scheduled ??= [];
    if (onEnd) job.scheduled.push(onEnd);
  }

  dataReplaced(): void {
    this.flush(true);
    this.files.isStale = true;
    warnOfFailure(() => this.compact());
  }

  /** No timer runs again, yet other listeners for the process's exit may still write. */
  prepareToExit(): void {
    this.isExiting = true;
    warnOfFailure(() => this.finish());
  }

  /** Throws if some writes could not be stored. */
  close(): void {
    try {
      this.finish();
    } finally {
      this.isClosed = true;
      clearInterval(this.timer);
      this.stopListening();
      this.files.log.close();
    }
  }

  private finish(): void {
    if (this.refusal) this.recover();
    this.background.finish();
    this.sync();
  }

  private append(writes: readonly Write[]): void {
    const { files } = this;
    if (files.isStale) return;
    try {
      files.log.add(writes);
    } catch (thrown) {
      this.abandonLog(thrown);
    }
    if (this.refusal) {
      if (files.log.pendingBytes > MOST_UNWRITTEN_BYTES) files.isStale = true;
      return;
    }
    if (files.log.pendingBytes >= GROUP_BYTES) this.keepPace();
    if (!this.isTurnEndAwaited) this.awaitTurnEnd();
  }

  private awaitTurnEnd(): void {
    this.isTurnEndAwaited = true;
    this.files.log.setSyncsEverySecond(this.policy === "everysec");
    setImmediate(() => {
      this.isTurnEndAwaited = false;
      this.flush(this.policy === "always");
    });
  }

  /** Goes by the clock, not by a timer, which a long synchronous run would starve. */
  private keepPace(): void {
    const { log } = this.files;
    const now = performance.now();
    log.setSyncsEverySecond(this.policy === "everysec");
    if (log.pendingBytes >= GROUP_BYTES || now - this.writtenAt >= WRITE_EVERY_MS) this.flush(false);
    if (this.policy !== "everysec" || now - this.syncedAt < SYNC_EVERY_MS) return;
    // If the last sync has not reported, the disk is behind or the event loop is, and only waiting will tell.
    const isBehind = this.lastSyncedInBackground?.isSyncing ?? false;
    this.flush(isBehind);
    if (log.needsSync && !isBehind) {
      this.lastSyncedInBackground = log;
      log.syncInBackground((cause) => this.abandonLog(cause));
    }
    this.syncedAt = performance.now();
  }

  /** A failure sets `refusal`. */
  private flush(isSynced: boolean): void {
    if (this.refusal || this.files.isStale || this.isClosed) return;
    const { log } = this.files;
    if (log.hasLostWrites) {
      this.abandonLog(new Error("a sync has failed"));
      return;
    }
    try {
      if (log.pendingBytes > 0) this.writtenAt = performance.now();
      log.write();
      if (isSynced) this.syncWritten();
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  private syncWritten(): void {
    try {
      this.files.log.sync();
    } catch (thrown) {
      this.abandonLog(thrown);
      throw thrown;
    }
  }

  /** After a failed sync the kernel may have dropped the pages, so only a compaction makes the files whole. */
  private abandonLog(cause: unknown): void {
    this.files.isStale = true;
    this.fail(cause);
  }

  private fail(cause: unknown): void {
    const message = `MISCONF Errors writing to the AOF file: ${messageOf(cause)}`;
    if (!this.refusal)
      warn(`${this.path} refuses writes until the disk takes them again: ${messageOf(cause)}`);
    this.refusal = () => new ReplyError(message);
    this.retryAt = performance.now() + RETRY_EVERY_MS;
  }

  private recoverIfDue(): void {
    if (performance.now() >= this.retryAt && (!this.files.isStale || this.compaction.hasRested))
      this.recover();
  }

  private recover(): void {
    try {
      if (this.files.isStale) {
        this.compact();
      } else {
        this.files.log.write();
        this.syncWritten();
        this.refusal = undefined;
      }
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  private isCompactionDue(): boolean {
    return (
      isCompactionDue(this.files, this) &&
      !this.refusal &&
      !this.compaction.isInBackground &&
      this.compaction.hasRested
    );
  }

  private jobNamed(name: JobName): Job {
    return name === "save" ? this.saving : this.compaction;
  }

  private *runScheduled(name: JobName): Steps {
    const job = this.jobNamed(name);
    const waiting = job.scheduled ?? [];
    job.scheduled = undefined;
    job.isInBackground = true;
    let failure: ReplyError | undefined;
    try {
      const inSteps = !isQuickToSave(this.engine);
      yield* this.perform(name, name === "save" ? this.saveSteps(inSteps) : this.compactionSteps(inSteps));
    } catch (thrown) {
      failure = thrown as ReplyError;
      if (waiting.length === 0) warn(failure.message);
    }
    job.isInBackground = false;
    for (const onEnd of waiting) onEnd(failure);
  }

  private *saveSteps(inSteps: boolean): Steps {
    const { engine } = this;
    const path = join(this.path, DUMP_NAME);
    const frozen = inSteps ? yield* freeze(engine) : undefined;
    const { changes } = engine;
    if (frozen) {
      yield* saveFrozen(frozen, path);
    } else {
      // Nothing else runs until the snapshot is written, so earlier writes must not wait for it.
      this.flush(true);
      saveSnapshot(engine, path);
    }
    syncFolder(this.path);
    this.changesAtSave = changes;
  }

  private *compactionSteps(inSteps: boolean): Steps {
    const { files } = this;
    const frozen = inSteps ? yield* freeze(this.engine) : undefined;
    this.flush(true);
    try {
      // A log that lacks writes cannot be continued, so only a base that is written at once mends the files.
      if (frozen && !this.refusal && !files.isStale) {
        yield* files.advanceFrom(frozen);
        return;
      }
      files.advance();
    } catch (thrown) {
      if (files.isStale) this.fail(thrown);
      throw thrown;
    }
    this.refusal = undefined;
    this.flush(false);
  }

  private *perform(name: JobName, steps: Steps): Steps {
    try {
      yield* this.jobNamed(name).run(steps);
    } catch (thrown) {
      throw error(
        `could not ${name === "save" ? "save" : "compact the log"} in ${this.path}: ${messageOf(thrown)}`,
      );
    }
  }
}
