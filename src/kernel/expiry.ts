import type { Bulk } from "../bytes.js";
import { type Cell, hasDeadline, keyOf } from "../wasm/records.js";
import type { Keyspace } from "../wasm/values/keyspace.js";
import type { Database } from "./database.js";
import type { Engine } from "./engine.js";
import type { ExpiringParts } from "./value-type.js";

/** How many keys and parts one sweep may remove, besides the credit from new deadlines. */
const BASE_QUOTA = 32;
/** The most credit that is left for a later command's sweep, since that command may be a quick read. */
const MOST_CREDIT = 1024;
const PARTS_A_STEP = 256;

/**
 * Expires keys with no timer. A key is removed when it is looked up, or by a short sweep that runs every few commands.
 */
export class Expiry {
  /** False while nothing has a TTL, which spares every lookup the check. */
  isInUse = false;
  /** A bit for each keyspace that may hold deadlines. */
  private keyspaces = 0;
  /** How many extra removals the next sweep may make. See `expect`. */
  private credit = 0;

  constructor(private readonly engine: Engine) {}

  /**
   * Notes that deadlines were set. Each lets the sweep make two more removals, so that it keeps up with any rate of
   * writes.
   */
  expect(keyspace: Keyspace, deadlines: number): void {
    this.isInUse = true;
    this.keyspaces |= 1 << keyspace.id;
    if (!this.engine.frame.isReplaying) this.credit += 2 * deadlines;
  }

  /**
   * Sweeps now if a write set many deadlines, so that a later command does not bear the cost. Requires: the write has
   * committed.
   */
  spendLargeCredit(): void {
    if (this.credit > MOST_CREDIT) this.sweepNow();
  }

  /**
   * Returns what a lookup should see: the cell, or 0 if the key has expired. Its work is bounded, and it never fails.
   */
  check(database: Database, key: Bulk, cell: Cell): Cell {
    const { core, clock, frame } = this.engine;
    const { keyspace } = database;
    if (frame.isReplaying) return cell;
    if (hasDeadline(core, cell) && keyspace.isDue(cell, clock.now())) {
      if (!frame.hidesExpired) this.expireKey(database, key, cell);
      return 0;
    }
    return keyspace.partlyVolatileCount === 0 ? cell : this.checkParts(database, key, cell);
  }

  /** Removes a bounded number of expired keys and parts, and returns whether more may be due. */
  sweep(quota = BASE_QUOTA + this.credit): boolean {
    const { engine } = this;
    this.credit = 0;
    if (!this.isInUse || engine.frame.hidesExpired || engine.frame.isReplaying) return false;
    let left = quota;
    for (let index = 0, unseen = this.keyspaces; unseen !== 0; index++) {
      const database = engine.databases[index];
      const { keyspace } = database;
      if (!(unseen & (1 << keyspace.id))) continue;
      unseen ^= 1 << keyspace.id;
      left = this.sweepDatabase(database, left);
      if (keyspace.volatileCount + keyspace.partlyVolatileCount === 0) this.keyspaces &= ~(1 << keyspace.id);
    }
    this.isInUse = this.keyspaces !== 0;
    return left <= 0;
  }

  private sweepNow(): void {
    this.engine.maintain(() => this.sweep());
  }

  /**
   * Expires a bounded number of a value's parts, and returns 0 if all were due. Some may be left, so whoever reads a
   * part must check its deadline.
   */
  private checkParts(database: Database, key: Bulk, cell: Cell): Cell {
    const { core, clock, frame } = this.engine;
    const { parts } = database.typeOf(cell);
    if (!parts?.hasDeadlines(core, cell)) return cell;
    const due = parts.countDue(core, cell, clock.now());
    if (due === 0) return cell;
    const isAllDue = due === parts.count(core, cell);
    if (!frame.hidesExpired) this.expireParts(database, key, cell, parts);
    return isAllDue ? 0 : cell;
  }

  private sweepDatabase(database: Database, quota: number): number {
    const { core, clock } = this.engine;
    const { keyspace } = database;
    let left = quota;
    for (; left > 0 && keyspace.mayHaveDue(false, clock.now()); left--) {
      const cell = keyspace.due(false, clock.now());
      if (cell !== 0) this.expireKey(database, keyOf(core, cell), cell);
    }
    while (left > 0 && keyspace.mayHaveDue(true, clock.now())) {
      const cell = keyspace.due(true, clock.now());
      const parts = cell !== 0 && database.typeOf(cell).parts;
      left -= Math.max(1, parts ? this.expireParts(database, keyOf(core, cell), cell, parts) : 0);
    }
    return left;
  }

  private expireKey(database: Database, key: Bulk, cell: Cell): void {
    this.engine.stats.expiredKeys++;
    database.drop("expired", key, cell);
  }

  /**
   * Removes some of the parts that are due, or the whole key if many are and no other is left. Returns how many it
   * removed one by one.
   */
  private expireParts(database: Database, key: Bulk, cell: Cell, parts: ExpiringParts): number {
    const { core, clock, stats } = this.engine;
    const due = parts.countDue(core, cell, clock.now());
    if (due > PARTS_A_STEP && due === parts.count(core, cell)) {
      stats.expiredFields += due;
      database.emitSideEffect(parts.event, key);
      database.drop("del", key, cell);
      return 0;
    }
    const count = Math.min(due, PARTS_A_STEP);
    parts.expire(database, key, cell, count);
    if (parts.count(core, cell) === 0) {
      database.keyspace.drop(cell);
      database.emitSideEffect("del", key);
    }
    return count;
  }
}
