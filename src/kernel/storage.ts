import type { ReplyError } from "../reply-error.js";

/** Keeps an engine's data beyond the life of the process. The writes themselves reach it through the feed. */
export interface Storage {
  /** Set while the disk fails. Writes get this error, unless they are replayed. */
  readonly refusal: (() => ReplyError) | undefined;
  /** When `save` last succeeded, or else when the storage was opened, in Unix seconds. */
  readonly lastSave: number;
  /** The engine calls this after a write has reached the feed. It throws if the write must not be acknowledged. */
  afterWrite(isCommitDeferred: boolean): void;
  /**
   * The engine calls this now and then between commands, so that syncing and compaction go on even if the program never
   * yields.
   */
  tend(): void;
  /** Makes deferred writes as safe as `appendfsync` promises. If it throws, they must not be acknowledged. */
  commit(): void;
  /** Puts every write so far on the disk, whatever `appendfsync` says, or throws. */
  sync(): void;
  /** Writes a snapshot that stands alone, or throws. */
  save(): void;
  /** Replaces the log with a snapshot, or throws. */
  compact(): void;
  /** Runs `save` or `compact` once the running command or transaction is over, while others go on. */
  schedule(job: "save" | "compact", onEnd?: (failure: ReplyError | undefined) => void): void;
  /** Call this after the data changed without the feed's knowledge, as in a full resync. A failure sets `refusal`. */
  dataReplaced(): void;
}
