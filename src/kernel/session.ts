import { type Bulk, detach } from "../bytes.js";
import { reentered, replyTooLarge } from "../errors.js";
import { MAX_REPLY_BYTES, MAX_REPLY_ELEMENTS } from "../limits.js";
import { ReplyError } from "../reply-error.js";
import { type Result, Shaped, status } from "../shape.js";
import { type Args, type Command, type CommandTable, ENDS_TRANSACTION, UNQUEUED, WRITE } from "./command.js";
import type { Database } from "./database.js";
import type { Engine } from "./engine.js";
import { isUnwatched, type KeyEvent } from "./events.js";
import type { Frame } from "./frame.js";
import { LEAST_REPLY_ROOM, ReplySize, standInFor } from "./reply-size.js";

export interface Call {
  readonly command: Command;
  readonly args: Args;
}

const QUEUED = new Shaped(status, "QUEUED");

/** What Redis keeps for a connection: the selected database, watched keys and an open transaction. */
export class Session {
  db: Database;
  /** Set by a log's loader or a replica's link. See `Frame.isReplaying`. */
  isReplaying = false;
  /** Set by a server that calls `engine.storage.commit()` before it replies, so that writes share a sync. */
  defersCommit = false;
  /** The commands that are queued since MULTI, or undefined outside a transaction. */
  queue: Call[] | undefined = undefined;
  /** A command was refused since MULTI, so EXEC must fail. */
  isDoomed = false;
  /** True while EXEC or a script runs its commands. */
  isExecuting = false;
  /** True while a script or a function runs. */
  isInScript = false;
  /** The most bytes for the replies that are held at one time: a transaction's, a REST request's, or one in a script. */
  replyLimit = Infinity;
  /** How much of `replyLimit` the earlier commands' replies have taken. */
  heldReplyBytes = 0;
  private watched: { db: Database; key: Bulk; stop: () => void }[] = [];
  private watchedKeyChanged = false;
  private readonly noteChange = (event: KeyEvent): void => {
    if (!isUnwatched(event)) this.watchedKeyChanged = true;
  };

  constructor(
    readonly engine: Engine,
    readonly table: CommandTable = engine.table,
  ) {
    this.db = engine.databases[0];
  }

  /** Looks a command up by name. A failure inside MULTI makes the later EXEC fail. */
  resolve(name: Bulk, args: Args): Command {
    try {
      return this.table.resolve(name, args);
    } catch (thrown) {
      throw this.refuse(thrown, this.table.find(name));
    }
  }

  /** Runs a command whose arity is right, or queues it inside MULTI. The reply's shape is the command's. */
  execute(command: Command, args: Args, wantsText = false): Result {
    const { queue } = this;
    if (queue !== undefined && !(command.flags & UNQUEUED)) return this.enqueue(queue, command, args);
    return this.engine.execute(this, command, args, wantsText);
  }

  /**
   * Call this for a command that is refused before it runs. As in Redis, that spoils an open transaction. Returns the
   * error to throw.
   */
  refuse(thrown: unknown, command?: Command): unknown {
    if (command && command.flags & ENDS_TRANSACTION && thrown instanceof ReplyError) {
      this.discard();
      return new ReplyError(
        `EXECABORT Transaction discarded because of: ${thrown.message.replace(/^ERR /, "")}`,
      );
    }
    if (this.queue) this.isDoomed = true;
    return thrown;
  }

  /**
   * Postpones the running command's reply, and returns the function that sends it. Only a connection can, so here it
   * returns undefined.
   */
  answerLater(): ((result: Result) => void) | undefined {
    return undefined;
  }

  /**
   * Runs a command of a transaction or a script, whose arity is right. A connection overrides this, for its statistics,
   * MONITOR and tracking.
   */
  callWithin(frame: Frame, command: Command, args: Args, _isFromScript: boolean): Result {
    return frame.call(command, args);
  }

  get replyRoom(): number {
    return Math.max(LEAST_REPLY_ROOM, this.replyLimit - this.heldReplyBytes);
  }

  /** Returns how many bytes a command may read for its reply. If it needs more, it is stopped and undone. */
  roomFor(command: Command): number {
    return command.hasBriefReply ? Infinity : this.replyRoom;
  }

  /** Returns the error for a command that was undone because it needed more than `roomFor` gave it. */
  refuseReply(_command: Command): ReplyError {
    return replyTooLarge(`${this.replyLimit} bytes`);
  }

  watch(key: Bulk): void {
    const { db } = this;
    // Expire the key now if it is due, so that its removal does not count as a change later.
    db.peek(key);
    if (db.observers.has(key, this.noteChange)) return;
    this.watched.push({ db, key: detach(key), stop: db.observers.add(key, this.noteChange) });
  }

  unwatch(): void {
    for (const { stop } of this.watched) stop();
    this.watched = [];
    this.watchedKeyChanged = false;
  }

  /** Ends any transaction and any watching. A connection calls it when it closes. */
  discard(): void {
    this.queue = undefined;
    this.isDoomed = false;
    this.unwatch();
  }

  /** Runs the queued commands for EXEC. Returns null if a watched key changed. A command's error becomes its result. */
  runTransaction(calls: readonly Call[]): Result[] | null {
    for (const { db, key } of this.watched) db.peek(key);
    this.engine.events.deliver();
    const isAborted = this.watchedKeyChanged;
    this.discard();
    if (isAborted) return null;
    const { replyLimit } = this;
    this.replyLimit = Math.min(replyLimit, MAX_REPLY_BYTES);
    this.isExecuting = true;
    try {
      const held = new ReplySize();
      return calls.map((call) => this.hold(this.runQueued(call), held));
    } finally {
      this.isExecuting = false;
      this.replyLimit = replyLimit;
      this.heldReplyBytes = 0;
    }
  }

  private runQueued({ command, args }: Call): Result {
    try {
      return new Shaped(command.reply, this.callWithin(this.engine.frame, command, args, false));
    } catch (thrown) {
      if (thrown instanceof ReplyError) return thrown;
      throw thrown;
    }
  }

  /** Counts a result towards a transaction's limits. One that does not fit is dropped before the next command runs. */
  private hold(result: Result, held: ReplySize): Result {
    const { bytes, elements } = held;
    held.add(result);
    const isTooLong = held.bytes > this.replyLimit && held.bytes - bytes > LEAST_REPLY_ROOM;
    if (!isTooLong && held.elements <= MAX_REPLY_ELEMENTS) {
      this.heldReplyBytes = held.bytes;
      return result;
    }
    held.bytes = bytes;
    held.elements = elements;
    const limit = isTooLong ? `${this.replyLimit} bytes` : `${MAX_REPLY_ELEMENTS} elements`;
    return standInFor(result, `a transaction's replies may have at most ${limit}`);
  }

  private enqueue(queue: Call[], command: Command, args: Args): Result {
    if (this.engine.clock.isAsking) throw reentered();
    this.admit(command, args);
    queue.push({ command, args: args.map(detach) });
    return QUEUED;
  }

  /** As in Redis, a write that could not run now is refused when it is queued. */
  private admit(command: Command, args: Args): void {
    if (!(command.flags & WRITE)) return;
    try {
      this.engine.maintain((frame) => {
        frame.db = this.db;
        this.engine.admit(frame, command, args);
      }, this.isReplaying);
    } catch (thrown) {
      throw this.refuse(thrown, command);
    }
  }
}
