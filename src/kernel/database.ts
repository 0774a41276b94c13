import type { Bulk } from "../bytes.js";
import { wrongType } from "../errors.js";
import type { Int64 } from "../numbers/int64.js";
import type { Core } from "../wasm/core.js";
import { type Cell, encodingOf, hasDeadline } from "../wasm/records.js";
import type { Keyspace } from "../wasm/values/keyspace.js";
import { moveValue, type Value } from "../wasm/values/value.js";
import { LOOKS_UP, READ } from "./command.js";
import type { Engine } from "./engine.js";
import { type KeyEvent, type Notice, Observers } from "./events.js";
import type { Eviction } from "./eviction.js";
import type { Expiry } from "./expiry.js";
import type { ValueType } from "./value-type.js";

const COUNTS_LOOKUPS = READ | LOOKS_UP;

/** A numbered database: what handlers find, create and delete keys through. */
export class Database {
  readonly core: Core;
  readonly observers: Observers;
  private readonly expiry: Expiry;
  private readonly eviction: Eviction;

  constructor(
    readonly engine: Engine,
    readonly index: number,
    public keyspace: Keyspace,
  ) {
    this.core = engine.core;
    this.expiry = engine.expiry;
    this.eviction = engine.eviction;
    this.observers = new Observers(engine.events);
  }

  /** Returns the key's cell, or 0 if it is missing or has expired. It does not count as a use of the key. */
  peek(key: Bulk): Cell {
    const cell = this.keyspace.find(key);
    return cell !== 0 && this.expiry.isInUse ? this.expiry.check(this, key, cell) : cell;
  }

  /** Like `peek`, and it also counts a hit or a miss for INFO. */
  inspect(key: Bulk): Cell {
    const cell = this.peek(key);
    if (this.engine.frame.flags & COUNTS_LOOKUPS) this.countLookup(key, cell);
    return cell;
  }

  /** Like `inspect`, and it also counts as a use of the key, for eviction. */
  find(key: Bulk): Cell {
    const cell = this.inspect(key);
    if (cell !== 0) this.eviction.touch(cell);
    return cell;
  }

  /** Like `find`, and it also throws WRONGTYPE for a value of another type. */
  read(key: Bulk, type: ValueType): Cell {
    const cell = this.find(key);
    if (cell !== 0 && !((type.mask >> encodingOf(this.core, cell)) & 1)) throw wrongType();
    return cell;
  }

  typeOf(cell: Cell): ValueType {
    return this.engine.types.of(this.core, cell);
  }

  /** Adds a key with no value and `room` bytes for a short string. Returns its cell, or 0 if it is there already. */
  add(key: Bulk, room = 0): Cell {
    const cell = this.keyspace.add(key, room);
    if (cell === 0) return 0;
    this.eviction.initialize(cell);
    if (this.observers.isActive) this.notifyListeners("new", key);
    return cell;
  }

  /** Adds a key with an empty value. Requires: it is missing. */
  create(key: Bulk, encoding: number): Cell {
    const cell = this.add(key);
    this.keyspace.setEmpty(cell, encoding);
    return cell;
  }

  /** Returns the key's cell, which it adds if need be, for the caller to replace whatever value it has. */
  overwrite(key: Bulk, type: ValueType, keepDeadline = false, room = 0): Cell {
    const cell = this.peek(key);
    if (cell === 0) return this.add(key, room);
    this.eviction.touch(cell);
    if (this.observers.isActive) this.notifyReplaced(key, this.typeOf(cell), type);
    if (!keepDeadline) this.clearDeadline(cell);
    return cell;
  }

  /**
   * Puts a draft under a key, or deletes the key if the draft's `size` is 0. Returns that size. `count` is as for
   * `emit`.
   */
  store(event: KeyEvent, key: Bulk, draft: Value, size: number, count = 1): number {
    if (size === 0) {
      this.delete(key);
    } else {
      moveValue(this.core, this.overwrite(key, this.typeOf(draft.cell)), draft.cell);
      this.emit(event, key, count);
    }
    return size;
  }

  /**
   * Gives a key a deadline and the value of `source`. If that is another key and not a draft, `deleteSource` must
   * delete it.
   */
  install(
    event: KeyEvent,
    key: Bulk,
    source: Cell,
    deadline: Int64 | undefined,
    deleteSource?: () => void,
  ): Cell {
    const { core, keyspace } = this;
    const type = this.typeOf(source);
    const { parts } = type;
    const found = this.peek(key);
    const oldType = found !== 0 && this.typeOf(found);
    const cell = found || this.add(key);
    if (found !== 0) {
      this.eviction.touch(cell);
      // Redis deletes the old key and adds another, so it announces a new key here too.
      this.notifyListeners("new", key);
    }
    if (deadline !== undefined) this.setDeadline(cell, deadline);
    else this.clearDeadline(cell);
    const isBooked = parts?.hasDeadlines(core, source);
    if (isBooked) keyspace.reserveBooking(cell);
    moveValue(core, cell, source);
    if (isBooked) this.book(cell, 1);
    deleteSource?.();
    this.emit(event, key);
    if (oldType) this.notifyReplaced(key, oldType, type);
    return cell;
  }

  /** Queues a value for the expiry sweep after its parts' deadlines have changed. It passes the point of no return. */
  book(cell: Cell, newDeadlines: number): void {
    this.core.commit();
    this.typeOf(cell).parts?.book(this.core, cell);
    this.expiry.expect(this.keyspace, newDeadlines);
  }

  /**
   * Deletes a key, which passes the point of no return. With `inSteps`, most of a large value is freed later. `count`
   * is as for `emit`.
   */
  delete(
    key: Bulk,
    cell: Cell = this.peek(key),
    event: KeyEvent = "del",
    inSteps = false,
    count = 1,
  ): boolean {
    if (cell === 0) return false;
    this.keyspace.delete(cell, inSteps);
    this.emit(event, key, count);
    return true;
  }

  /** Announces a removal from a collection, and deletes the key if that emptied it. */
  shrank(event: KeyEvent, key: Bulk, value: Value & { readonly size: number }, count = 1): void {
    this.emit(event, key, count);
    if (value.size === 0) this.delete(key, value.cell, "del", false, 0);
  }

  /**
   * Announces a change made by the running command. The feed and the key's observers hear of it after the commit.
   * `count` is the number of elements changed, for `rdb_changes_since_last_save`. It is 0 for a second event about one
   * change. A command whose counts add up to 0 is not sent to the feed.
   */
  emit(event: KeyEvent, key: Bulk, count = 1): void {
    this.engine.frame.changes += count;
    if (this.observers.isActive) this.announce(event, key, false);
  }

  /**
   * Announces a change that the running command did not ask for, such as an expiry. `write` is what the feed gets for
   * it.
   */
  emitSideEffect(event: KeyEvent, key: Bulk, write?: readonly Bulk[]): void {
    const { feed } = this.engine;
    if (write && feed.isActive) feed.add(this.index, write);
    if (this.observers.isActive) this.announce(event, key, true);
  }

  /**
   * Sends an event to the listeners, but not to the key's observers. Work that is no command, such as loading, has no
   * flags, and only its side effects are sent.
   */
  notifyListeners(event: Notice["event"], key: Bulk, isSideEffect = false): void {
    const { events, frame } = this.engine;
    if (events.listeners.size > 0 && (isSideEffect || frame.flags !== 0))
      events.add({ index: this.index, event, key, isSideEffect });
  }

  /** Removes a key that expired or was evicted. It stays removed even if the running command fails. */
  drop(event: KeyEvent, key: Bulk, cell: Cell = this.peek(key)): void {
    if (cell === 0) return;
    this.keyspace.drop(cell);
    this.emitSideEffect(event, key, ["DEL", key]);
  }

  deadline(cell: Cell): Int64 | undefined {
    return this.keyspace.deadline(cell);
  }

  setDeadline(cell: Cell, time: Int64): void {
    this.keyspace.setDeadline(cell, time);
    this.expiry.expect(this.keyspace, 1);
  }

  clearDeadline(cell: Cell): boolean {
    const hadOne = hasDeadline(this.core, cell);
    if (hadOne) this.keyspace.clearDeadline(cell);
    return hadOne;
  }

  /** Removes every key. With `inSteps`, most of the memory is freed later. */
  clear(inSteps = false): void {
    this.emitToObserved("flushdb", [this.keyspace]);
    this.engine.frame.changes += this.keyspace.size;
    this.keyspace.clear(inSteps);
  }

  swapWith(other: Database): void {
    this.engine.frame.changes++;
    if (other === this) return;
    for (const database of [this, other]) database.emitToObserved("swapdb", [this.keyspace, other.keyspace]);
    [this.keyspace, other.keyspace] = [other.keyspace, this.keyspace];
  }

  private countLookup(key: Bulk, cell: Cell): void {
    if (cell !== 0) this.engine.stats.keyspaceHits++;
    else this.miss(key);
  }

  private miss(key: Bulk): void {
    this.engine.stats.keyspaceMisses++;
    if (this.observers.isActive) this.notifyListeners("keymiss", key, true);
  }

  private announce(event: KeyEvent, key: Bulk, isSideEffect: boolean): void {
    this.observers.notify(event, key, isSideEffect);
    this.notifyListeners(event, key, isSideEffect);
  }

  private notifyReplaced(key: Bulk, oldType: ValueType, type: ValueType): void {
    this.notifyListeners("overwritten", key);
    if (oldType !== type) this.notifyListeners("type_changed", key);
  }

  private emitToObserved(event: KeyEvent, keyspaces: Keyspace[]): void {
    this.engine.events.addOnce({ index: this.index, event, key: "", isSideEffect: true });
    for (const key of this.observers.keys) {
      if (keyspaces.some((keyspace) => keyspace.find(key) !== 0)) this.observers.notify(event, key, true);
    }
  }
}
