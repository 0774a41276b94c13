import { outOfMemory, replyTooLarge } from "../errors.js";
import { MAX_DATA_BYTES, MAX_REPLY_BYTES } from "../limits.js";
import type { Result } from "../shape.js";
import { MemoryFull, ReadTooLarge, ReplyTooLarge } from "../wasm/core.js";
import type { Cell } from "../wasm/records.js";
import { type Args, type Command, GROW, keysOf, WRITE } from "./command.js";
import type { Engine } from "./engine.js";
import type { Frame } from "./frame.js";

/** Under an eviction policy, up to this many bytes are kept free, so that ordinary writes fit at the first try. */
const MOST_HEADROOM = 4096;
const LEAST_READ_SPACE = 2 ** 20;
/**
 * Redis lets EXPIRE, RENAME and similar writes through when memory is full. Here they may use up to this multiple of
 * the limit.
 */
const OVERDRAFT = 1.5;

const sizeOf = (args: Args): number =>
  args.reduce<number>((total, arg) => total + (typeof arg === "number" ? 0 : arg.length), 0);

/** Keeps commands within `maxmemory`, by evicting keys to make room for them or by refusing them. */
export class Budget {
  /** The limit in bytes, or 0 for none. */
  maxmemory = 0;

  private limit = MAX_DATA_BYTES;

  constructor(private readonly engine: Engine) {}

  setMaxmemory(bytes: number): void {
    this.maxmemory = bytes;
    this.limit = Math.min(bytes || Infinity, MAX_DATA_BYTES);
    this.engine.core.setLimit(this.limit);
  }

  /**
   * How many bytes a command or transaction may build or copy out for its reply. It needs a bound, since a sparse value
   * can expand to far more than it takes.
   */
  get readSpace(): number {
    if (this.maxmemory === 0) return MAX_REPLY_BYTES;
    return Math.min(MAX_REPLY_BYTES, Math.max(this.limit, this.engine.usedBytes, LEAST_READ_SPACE));
  }

  /** Evicts until the data fits. Call it when the limit or the policy has changed. */
  evictToLimit(): void {
    if (!this.engine.isReplica) this.evict(this.limit, () => []);
  }

  /**
   * Runs a write with the limit raised by OVERDRAFT. It is for a write that must not be left out though memory is full.
   */
  overdraw(write: () => Result): Result {
    const { maxmemory } = this;
    this.setMaxmemory(Math.floor(maxmemory * OVERDRAFT));
    try {
      return write();
    } finally {
      this.setMaxmemory(maxmemory);
    }
  }

  /**
   * Defragments the heap if it needs that, to keep linear memory near the limit. Requires: no command has looked a key
   * up yet.
   */
  closeHoles(): void {
    const { engine } = this;
    if (!engine.core.isFragmented) return;
    engine.core.closeHoles();
    engine.forgetCells();
  }

  /**
   * Makes room before a write that may grow the data. It throws if memory is over the limit and eviction cannot help.
   */
  admit(frame: Frame, command: Command, args: Args): void {
    if ((command.flags & GROW) !== GROW) return;
    this.closeHoles();
    const { engine, limit } = this;
    if (engine.usedBytes <= limit - MOST_HEADROOM) return;
    const headroom = engine.eviction.policy === "noeviction" ? 0 : Math.min(MOST_HEADROOM, limit / 64);
    if (engine.usedBytes <= limit - headroom) return;
    this.evictFor(frame, command, args, limit - 2 * headroom);
    if (engine.usedBytes > limit) throw outOfMemory();
  }

  /** Undoes a command that threw. If it only lacked memory, this finds some and runs the command again. */
  recover(firstThrown: unknown, readBytes: number, frame: Frame, command: Command, args: Args): Result {
    const { engine } = this;
    const { core } = engine;
    let thrown = firstThrown;
    let hasBorrowed = false;
    for (let attempt = 0; ; attempt++) {
      const reached = engine.usedBytes;
      frame.rollBack();
      frame.readBytes = readBytes;
      if (thrown instanceof ReadTooLarge) {
        throw this.maxmemory === 0 ? replyTooLarge(`${MAX_REPLY_BYTES} bytes`) : outOfMemory();
      }
      // A script turns this into its own error for too much memory.
      if (thrown instanceof ReplyTooLarge && !frame.session.isInScript)
        throw frame.session.refuseReply(command);
      if (!(thrown instanceof MemoryFull)) throw thrown;
      if (hasBorrowed) throw outOfMemory();
      const { usedBytes } = engine;
      // A write needs more than it had allocated when it failed, so this is a lower bound, and later attempts add a
      // margin.
      const needed = Math.max(0, reached - usedBytes) + thrown.bytes;
      // Defragmenting also frees what is left of unlinked values, which may be room enough.
      this.closeHoles();
      const hasFreed = engine.usedBytes < usedBytes;
      if (!hasFreed && !this.makeRoom(needed, attempt === 0 ? 1 : 1.5, frame, command, args)) {
        core.setLimit(this.limit, this.liftedLimit(frame, command));
        hasBorrowed = true;
      }
      frame.replyRoom = frame.session.roomFor(command);
      try {
        return frame.attempt(command, args);
      } catch (thrownAgain) {
        thrown = thrownAgain;
      } finally {
        core.setLimit(this.limit);
      }
    }
  }

  /** Returns a higher limit for one last try. For a write that may grow the data, it throws instead. */
  private liftedLimit(frame: Frame, { flags }: Command): number {
    if (frame.isReplaying) return MAX_DATA_BYTES;
    if ((flags & GROW) === GROW) throw outOfMemory();
    return flags & WRITE ? this.limit * OVERDRAFT : this.engine.usedBytes + this.readSpace;
  }

  /**
   * Evicts to make room, and returns whether it freed anything. It evicts nothing for a read, or for a write that could
   * never fit.
   */
  private makeRoom(needed: number, margin: number, frame: Frame, command: Command, args: Args): boolean {
    const { engine, limit } = this;
    const { usedBytes } = engine;
    if (frame.isReplaying || !(command.flags & WRITE) || needed > limit || sizeOf(args) > limit) return false;
    this.evictFor(frame, command, args, Math.min(limit - needed * margin - 64, usedBytes - 1));
    return engine.usedBytes < usedBytes;
  }

  /** Evicts down to `target` bytes, but never the command's own keys, which must not vanish while it runs. */
  private evictFor({ db }: Frame, command: Command, args: Args, target: number): void {
    this.evict(target, () => keysOf(command, args).map((key) => db.keyspace.find(key)));
  }

  private evict(target: number, findSpared: () => Cell[]): void {
    const { core, eviction, events } = this.engine;
    try {
      eviction.shrinkTo(target, new Set(findSpared()));
    } catch (thrown) {
      if (!(thrown instanceof MemoryFull)) throw thrown;
    }
    core.finish();
    events.deliver();
  }
}
