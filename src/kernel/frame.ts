import type { Bulk } from "../bytes.js";
import type { Result } from "../shape.js";
import type { ReadLimits } from "../wasm/core.js";
import { type Args, type Command, GROW, PURE, READ, WRITE } from "./command.js";
import type { Database } from "./database.js";
import type { Engine } from "./engine.js";
import type { Session } from "./session.js";

/**
 * The state of the running command, and what its handler is given. There is one for each depth of nesting, used
 * again for every command. All that runs within an outermost frame is one group in the log and on replicas.
 */
export class Frame implements ReadLimits {
  /**
   * The command's session and database. Work that is no command has neither, but the fields always exist, so that V8
   * gives all frames one hidden class.
   */
  session = undefined as unknown as Session;
  db = undefined as unknown as Database;
  /** The command's flags. PURE is handed down to the commands that it calls. */
  flags = 0;
  /** True for a command from a log or a primary: nothing expires, and `maxmemory` does not apply. */
  isReplaying = false;
  /**
   * How many bytes the command has copied out. It is -Infinity for work that is no command, which may read any amount.
   */
  readBytes = -Infinity;
  replyRoom = Infinity;
  wantsText = false;
  /** How many changes the command has announced. */
  changes = 0;

  /** The writes that go to the feed in place of the command itself. See `feedAs`. */
  private rewritten: (readonly Bulk[])[] | undefined = undefined;
  private nested: Frame | undefined = undefined;

  constructor(readonly engine: Engine) {}

  get inner(): Frame {
    this.nested ??= new Frame(this.engine);
    return this.nested;
  }

  get readSpace(): number {
    return this.engine.budget.readSpace;
  }

  /**
   * Whether expired keys are hidden and not deleted. On a replica the primary deletes them, and a pure read must change
   * nothing.
   */
  get hidesExpired(): boolean {
    return this.engine.isReplica || (this.flags & PURE) !== 0;
  }

  /**
   * Returns whether setting this deadline should delete the key at once. A replayed write keeps its key, for later
   * writes to find.
   */
  hasPassed(deadline: number | bigint): boolean {
    return !this.isReplaying && deadline <= this.engine.clock.now();
  }

  /** Sends this write to the feed in place of the running command. Call it several times to send several. */
  feedAs(command: readonly Bulk[]): void {
    if (!this.engine.feed.isActive) return;
    this.rewritten ??= [];
    this.rewritten.push(command);
  }

  /**
   * Runs another command, whose arity is right. It commits or fails on its own. Requires: this command holds no draft
   * and has no journal entries.
   */
  call(command: Command, args: Args): Result {
    const { engine, inner, session } = this;
    inner.session = session;
    inner.db = session.db;
    inner.flags = command.flags | (this.flags & PURE);
    inner.isReplaying = this.isReplaying;
    inner.readBytes = this.readBytes;
    inner.replyRoom = session.roomFor(command);
    inner.wantsText = this.wantsText;
    engine.switchTo(inner);
    try {
      engine.stats.commands++;
      if (command.flags & WRITE) engine.admit(inner, command, args);
      return inner.run(command, args);
    } finally {
      this.readBytes = inner.readBytes;
      engine.switchTo(this);
    }
  }

  /** Runs the command that the frame was set up for, all or nothing. Requires: a write has been admitted. */
  run(command: Command, args: Args): Result {
    const { engine, readBytes } = this;
    let result: Result;
    try {
      result = this.attempt(command, args);
    } catch (thrown) {
      result = engine.budget.recover(thrown, readBytes, this, command, args);
    }
    this.commit();
    if (engine.feed.isActive) this.feed(command, args);
    if (command.flags & WRITE) engine.expiry.spendLargeCredit();
    return result;
  }

  /**
   * Runs the handler once. A write that does not grow the data may start with removals, which cannot be undone. So for
   * such a write, what could fail later is done first.
   */
  attempt(command: Command, args: Args): Result {
    const { core, clock } = this.engine;
    this.changes = 0;
    core.returnHandles();
    if ((command.flags & GROW) === WRITE) {
      core.prepareToStage(args);
      clock.readIfFallible();
    }
    return command.run(this, args);
  }

  commit(): void {
    const { engine } = this;
    engine.core.finish();
    engine.changes += this.changes;
    engine.events.deliver();
  }

  rollBack(): void {
    const { engine } = this;
    engine.core.rollBack();
    engine.forgetCells();
    engine.events.withdraw();
    engine.events.deliver();
    this.changes = 0;
    this.rewritten = undefined;
  }

  private feed(command: Command, args: Args): void {
    const { rewritten } = this;
    this.rewritten = undefined;
    if (this.changes === 0 || !(command.flags & (WRITE | READ))) return;
    for (const write of rewritten ?? [[command.name, ...args]]) this.engine.feed.add(this.db.index, write);
  }
}
