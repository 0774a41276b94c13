import { type Bulk, detach, toBinaryString } from "../bytes.js";
import type { Args, Command } from "../kernel/command.js";
import type { Database } from "../kernel/database.js";
import type { Engine } from "../kernel/engine.js";
import type { ValueType } from "../kernel/value-type.js";
import { bulks, Shaped } from "../shape.js";
import type { Connection } from "./connection.js";
import { BYTES_AN_INTEREST, weightOf } from "./limits.js";

/** The reply to a wait that timed out. It is a nil array even for BLMOVE, whose reply is otherwise a string. */
const TIMED_OUT = new Shaped(bulks, null);

/**
 * As in Redis, these events do not wake a waiting client. Running XREADGROUP again would bring back a consumer that was
 * just deleted.
 */
const WAKES_NOBODY = /^(?:expire|persist|x(?:del|trim|setid)|xgroup-(?!destroy).*)$/;

interface Waiter {
  readonly connection: Connection;
  readonly command: Command;
  readonly args: Args;
  readonly type: ValueType | undefined;
}

/** The clients that wait for one key, in the order in which they came. */
interface WaitQueue {
  readonly id: string;
  readonly db: Database;
  readonly key: Bulk;
  readonly waiters: Set<Waiter>;
  readonly stopObserving: () => void;
}

/**
 * Runs waiting commands, such as BLPOP, again when their keys change. Keys are served in the order of their changes,
 * and a key's clients in the order in which they came.
 */
export class Blocking {
  private readonly queues = new Map<string, WaitQueue>();
  private readonly ready = new Set<WaitQueue>();
  private isServing = false;

  constructor(private readonly engine: Engine) {}

  get keyCount(): number {
    return this.queues.size;
  }

  /** How many keys have a client, such as one in XREADGROUP, that must be answered if the key is deleted. */
  get keyCountWakingOnDelete(): number {
    return [...this.queues.values()].filter(({ waiters }) => [...waiters].some(({ type }) => !type)).length;
  }

  block(connection: Connection, command: Command, args: Args): void {
    const waiting = command.blocking?.(args, connection.db);
    if (!waiting) return;
    const { keys, type, timeout, interval } = waiting;
    const waiter = { connection, command, args: waiting.args ?? args, type };
    const queues = new Set(keys.map((key) => this.queueFor(connection.db, key)));
    for (const { waiters } of queues) waiters.add(waiter);
    const [first] = queues;
    const stopTrying = interval
      ? connection.hub.platform.every(interval, () => this.offer(first, waiter))
      : undefined;
    const stop = (): void => {
      stopTrying?.();
      for (const queue of queues) this.leave(queue, waiter);
    };
    connection.wait({ timeout, timedOut: () => TIMED_OUT, stop, bytes: weightOf(args, BYTES_AN_INTEREST) });
  }

  private queueFor(db: Database, key: Bulk): WaitQueue {
    const id = `${db.index}:${toBinaryString(key)}`;
    const queue: WaitQueue = this.queues.get(id) ?? {
      id,
      db,
      key: detach(key),
      waiters: new Set(),
      stopObserving: db.observers.add(key, (event) => {
        if (!WAKES_NOBODY.test(event)) this.markReady(queue);
      }),
    };
    this.queues.set(id, queue);
    return queue;
  }

  private leave(queue: WaitQueue, waiter: Waiter): void {
    queue.waiters.delete(waiter);
    if (queue.waiters.size > 0) return;
    queue.stopObserving();
    this.queues.delete(queue.id);
  }

  private markReady(queue: WaitQueue): void {
    this.ready.add(queue);
    if (!this.isServing) this.engine.afterCommand = this.serve;
  }

  /**
   * Serves the clients of every key that has changed. That includes keys which a served BLMOVE changes. Requires: no
   * command is running.
   */
  readonly serve = (): void => {
    this.isServing = true;
    for (const queue of this.ready) {
      this.ready.delete(queue);
      let isGone = false;
      for (const waiter of queue.waiters) {
        if (!isGone || !waiter.type) isGone = !this.offer(queue, waiter) || isGone;
      }
    }
    this.isServing = false;
  };

  /**
   * Tries a waiting command again, and answers it if it succeeds. Returns false if the key is gone, and so has nothing
   * for the next client.
   */
  private offer({ db, key }: WaitQueue, { connection, command, args, type }: Waiter): boolean {
    const { engine } = this;
    try {
      const found = engine.maintain(() => {
        const cell = db.peek(key);
        return cell === 0 ? undefined : db.typeOf(cell);
      });
      if (found === undefined && type) return false;
      // A key of another type is no error: the client goes on waiting.
      const result = !type || found === type ? connection.attempt(command, args) : null;
      if (result !== null) connection.resume(result);
    } catch (thrown) {
      connection.wire.fail(thrown);
    }
    return true;
  }
}
