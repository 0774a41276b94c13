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
/** How many deadlines that were put off one look at the queue may move to their true place. */
const PATIENCE = 1024;

/** A table of keys as it stands in linear memory, with no clock of its own. SWAPDB exchanges two of them. */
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

  /** Estimated from a sample. Requires: a key has a deadline. */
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

  /** Gives a cell with no value, and `room` bytes for a short string, or 0 if the key is there already. */
  add(key: Bulk, room: number): Cell {
    const { core } = this;
    const length = core.stage(key);
    return core.wasm.keyAdd(this.id, core.staged, length, room) >>> 0;
  }

  setEmpty(cell: Cell, encoding: number): void {
    this.core.wasm.cellSetEmpty(cell, encoding);
  }

  /** As the running command's own step, which commits and passes the point of no return. */
  delete(cell: Cell, inSteps: boolean): void {
    this.cache.forget(cell);
    this.core.wasm.keyDelete(cell, inSteps);
  }

  /** Beside the running command. Requires: that has not changed the key. */
  drop(cell: Cell): void {
    this.cache.forget(cell);
    this.core.wasm.keyDrop(cell, true);
  }

  clear(inSteps: boolean): void {
    this.cache.clear();
    this.core.wasm.keyspaceClear(this.id, inSteps);
  }

  /** For when cells may have gone or moved unseen. */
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

  /** Quicker than `setDeadline`, and it passes the point of no return. Requires: the key has a deadline. */
  renewDeadline(cell: Cell, time: number): void {
    this.core.wasm.keyRenewDeadline(cell, time);
  }

  clearDeadline(cell: Cell): void {
    this.core.wasm.keyClearDeadline(cell);
  }

  /** Makes sure that a value whose parts have deadlines can be booked under this key with no more memory. */
  reserveBooking(cell: Cell): void {
    this.core.wasm.queueReserve(cell);
  }

  /** Requires: the key has a deadline. */
  isDue(cell: Cell, now: number): boolean {
    const { core } = this;
    return (
      core.view.getFloat64(this.keyQueue + QUEUE_EARLIEST, true) < now && core.wasm.keyDeadline(cell) < now
    );
  }

  /** Whether `due` may give something, now or once it has been asked often enough. */
  mayHaveDue(ofParts: boolean, now: number): boolean {
    const { view } = this.core;
    const queue = ofParts ? this.partQueue : this.keyQueue;
    return (
      view.getUint32(queue + QUEUE_COUNT, true) > 0 && view.getFloat64(queue + QUEUE_EARLIEST, true) < now
    );
  }

  /** The key, or the value with parts that expire, whose deadline is earliest and before `now`. It may give up. */
  due(ofParts: boolean, now: number): Cell {
    return this.core.wasm.queueDue(this.id, ofParts, now, PATIENCE) >>> 0;
  }

  /** Some key that has not expired by `now`, or 0. It may look at every key, and changes none. */
  findLiving(now: number): Cell {
    return this.core.wasm.keyFindLiving(this.id, now) >>> 0;
  }

  /** Requires: there is such a key. */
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
