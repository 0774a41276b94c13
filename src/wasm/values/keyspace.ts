import type { Bulk } from "../../bytes.js";
import { type Int64, normalized } from "../../numbers/int64.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { QUEUE_COUNT, QUEUE_EARLIEST } from "../layout.js";
import { type Cell, cellOfName, hasDeadline } from "../records.js";
import { Collection } from "./collection.js";
import { KeyCache } from "./key-cache.js";

const DEADLINES_SAMPLED = 256;
/** A longer key is not worth keeping alive in the cache. */
const LONGEST_CACHED_KEY = 256;
/** The most postponed deadlines that one call of `due` sorts into their real places before it gives up. */
const MOST_MOVES = 1024;

/** One database's keys as they stand in linear memory, expired or not. SWAPDB exchanges two of these. */
export class Keyspace extends Collection {
  private readonly table: Address;
  private readonly keyQueue: Address;
  private readonly partQueue: Address;
  readonly cache = new KeyCache();

  constructor(
    core: Core,
    readonly id: number,
  ) {
    super(core, 0);
    this.table = core.wasm.keyTable(id);
    this.keyQueue = core.wasm.queueAt(id, false);
    this.partQueue = core.wasm.queueAt(id, true);
  }

  override get root(): Address {
    return this.table;
  }

  get volatileCount(): number {
    return this.core.view.getUint32(this.keyQueue + QUEUE_COUNT, true);
  }

  /** How many values have parts with deadlines of their own. */
  get partlyVolatileCount(): number {
    return this.core.view.getUint32(this.partQueue + QUEUE_COUNT, true);
  }

  /** Estimates the mean deadline from a sample. Requires: some key has a deadline. */
  meanDeadline(): number {
    let total = 0;
    for (let draw = 0; draw < DEADLINES_SAMPLED; draw++)
      total += this.core.wasm.keyDeadline(this.sample(true));
    return total / DEADLINES_SAMPLED;
  }

  find(key: Bulk): Cell {
    const cell = typeof key === "string" ? this.cache.get(key) : 0;
    return cell !== 0 ? cell : this.search(key);
  }

  /** Adds a key with no value and `room` bytes for a short string. Returns its cell, or 0 if it is there already. */
  add(key: Bulk, room: number): Cell {
    const { core } = this;
    const length = core.stage(key);
    return core.wasm.keyAdd(this.id, core.staged, length, room) >>> 0;
  }

  setEmpty(cell: Cell, encoding: number): void {
    this.core.wasm.cellSetEmpty(cell, encoding);
  }

  /** Deletes a key for the running command, which commits and passes the point of no return. */
  delete(cell: Cell, inSteps: boolean): void {
    this.cache.forget(cell);
    this.core.wasm.keyDelete(cell, inSteps);
  }

  /**
   * Removes an expired or evicted key, whatever becomes of the running command. Requires: that command has not changed
   * the key.
   */
  drop(cell: Cell): void {
    this.cache.forget(cell);
    this.core.wasm.keyDrop(cell, true);
  }

  clear(inSteps: boolean): void {
    this.cache.clear();
    this.core.wasm.keyspaceClear(this.id, inSteps);
  }

  /** Clears the key cache. Call it when the core may have freed or moved cells, as in a rollback. */
  forgetCells(): void {
    this.cache.clear();
  }

  deadline(cell: Cell): Int64 | undefined {
    if (!hasDeadline(this.core, cell)) return undefined;
    const time = this.core.wasm.keyDeadline(cell);
    return Number.isSafeInteger(time) ? time : normalized(this.core.wasm.keyExactDeadline(cell));
  }

  setDeadline(cell: Cell, time: Int64): void {
    if (typeof time === "number") this.core.wasm.keySetDeadline(cell, time);
    else this.core.wasm.keySetExactDeadline(cell, time);
  }

  /**
   * Replaces a deadline more quickly than `setDeadline`, but passes the point of no return. Requires: the key has one.
   */
  renewDeadline(cell: Cell, time: number): void {
    this.core.wasm.keyRenewDeadline(cell, time);
  }

  clearDeadline(cell: Cell): void {
    this.core.wasm.keyClearDeadline(cell);
  }

  /** Makes sure that queueing this key for the expiry of its value's parts will need no memory. */
  reserveBooking(cell: Cell): void {
    this.core.wasm.queueReserve(cell);
  }

  /** Returns whether the key's deadline is before `now`. Requires: it has one. */
  isDue(cell: Cell, now: number): boolean {
    const { core } = this;
    return (
      core.view.getFloat64(this.keyQueue + QUEUE_EARLIEST, true) < now && core.wasm.keyDeadline(cell) < now
    );
  }

  /**
   * Returns false if nothing in the queue is due. If it returns true, `due` may find something, perhaps only after
   * several calls.
   */
  mayHaveDue(ofParts: boolean, now: number): boolean {
    const { view } = this.core;
    const queue = ofParts ? this.partQueue : this.keyQueue;
    return (
      view.getUint32(queue + QUEUE_COUNT, true) > 0 && view.getFloat64(queue + QUEUE_EARLIEST, true) < now
    );
  }

  /**
   * Returns the key with the earliest deadline before `now`, or with `ofParts` the key with the earliest part. Returns
   * 0 if there is none, or if it gave up.
   */
  due(ofParts: boolean, now: number): Cell {
    return this.core.wasm.queueDue(this.id, ofParts, now, MOST_MOVES) >>> 0;
  }

  /** Returns some key that has not expired by `now`, or 0. It may look at every key, and changes none. */
  findLiving(now: number): Cell {
    return this.core.wasm.keyFindLiving(this.id, now) >>> 0;
  }

  /** Returns a random key, among those with a deadline if `onlyVolatile`. Requires: there is such a key. */
  sample(onlyVolatile: boolean): Cell {
    const { wasm } = this.core;
    return onlyVolatile ? wasm.queueRandom(this.id) >>> 0 : cellOfName(wasm.tableSample(this.table) >>> 0);
  }

  private search(key: Bulk): Cell {
    const { core } = this;
    const length = core.stage(key);
    const cell = core.wasm.keyFind(this.id, core.staged, length) >>> 0;
    if (cell !== 0 && typeof key === "string" && length <= LONGEST_CACHED_KEY) this.cache.add(key, cell);
    return cell;
  }
}
