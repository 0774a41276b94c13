// One question's pass over kept events. It has a core of its own, so that its state lasts while it waits for bytes, and
// takes none of a store's memory. assembly/analytics/events does the work.

import { toText } from "../bytes.js";
import { kernelsOf } from "./analytics-kernels.js";
import { Core } from "./core.js";
import { BY_COLUMN, BY_TIME, ROW_WORDS } from "./event-layout.js";
import type { Address, AnalyticsExports } from "./exports.js";

const TOTALS_BYTES = 32;
/** The core may read a few bytes past the end of what it is given. */
const PADDING = 16;

export interface ScanColumn {
  /** Empty for the first two, which are the event's name and the item. */
  dimension: string;
  /** For each name that a test mentions, and for the empty name, a bit for each test that it passes. */
  masks: Map<string, number>;
  otherMask: number;
  keepsNames: boolean;
}

export interface ScanPlan {
  shardBits: number;
  testCount: number;
  columns: ScanColumn[];
  /** A column's index, or "time" for the periods that each day is given. */
  groupBy?: number | "time";
  takesAll?: boolean;
  /** A bitmap of the only users who count, by id less 1. */
  among?: Uint8Array;
}

export interface GroupTotals {
  events: number;
  users: number;
  units: bigint;
  rest: number;
}

export interface ListedRow {
  /** NaN for none. */
  value: number;
  /** Where its user is in the log. */
  position: number;
  id: number;
  /** Since the day's origin. */
  time: number;
  codes: number[];
}

export class EventScan {
  readonly #core = new Core();
  readonly #kernels: AnalyticsExports = kernelsOf(this.#core);
  readonly #columns: Address[];
  #results: Address = 0;
  #window: Address = 0;
  #windowBytes = 0;

  constructor({ shardBits, testCount, columns, groupBy, takesAll = false, among }: ScanPlan) {
    const [core, kernels] = [this.#core, this.#kernels];
    const allTests = 2 ** testCount - 1;
    this.#columns = columns.map(({ dimension, masks, otherMask, keepsNames }) => {
      const isTested = [otherMask, ...masks.values()].some((mask) => mask !== allTests);
      const length = core.stage(dimension);
      const none = masks.get("") ?? otherMask;
      const column = kernels.scanAddColumn(core.staged, length, isTested, keepsNames, none, otherMask) >>> 0;
      for (const [name, mask] of masks) {
        const bytes = core.stage(name);
        if (bytes > 0) kernels.scanMention(column, core.staged, bytes, mask);
      }
      return column;
    });
    const isByColumn = typeof groupBy === "number";
    const grouping = isByColumn ? BY_COLUMN : groupBy ? BY_TIME : 0;
    kernels.scanStart(shardBits, allTests, takesAll, grouping, isByColumn ? this.#columns[groupBy] : 0);
    if (!among) return;
    const address = kernels.scanAmong(among.length) >>> 0;
    core.bytes.set(among, address);
  }

  /** Chooses what is done with the rows from here on. */
  measure(measures: number, atLeast = 1): void {
    this.#results = this.#kernels.scanMeasure(measures, atLeast) >>> 0;
  }

  setHeir(id: number, heir: number): void {
    this.#kernels.scanSetHeir(id, heir);
  }

  /** `bounds` has the start of each of the day's periods, and the end of the last. `origin` is added to trails' times. */
  startDay(origin: number, firstPeriod: number, bounds: readonly number[]): void {
    const address = this.#kernels.scanDay(origin, firstPeriod, bounds.length - 1) >>> 0;
    this.#core.words.set(bounds, address / 4);
  }

  startShard(shard: number): void {
    this.#kernels.scanShard(shard);
  }

  /** Room for the next bytes of a log. It is good until any other call. */
  window(length: number): Uint8Array {
    if (length > this.#windowBytes) {
      this.#windowBytes = Math.max(length, 2 * this.#windowBytes);
      this.#window = this.#core.borrow(this.#windowBytes + PADDING);
    }
    return this.#core.window(this.#window, length);
  }

  /**
   * Takes the whole blocks in the window, or with a mask the records of a sequence that pass those tests. Gives how many
   * bytes those are, or -1 if they are damaged.
   */
  take(length: number, position: number, mask?: number): number {
    const kernels = this.#kernels;
    const taken =
      mask === undefined
        ? kernels.scanBlocks(this.#window, length, position)
        : kernels.scanSequence(this.#window, length, position, mask);
    if (kernels.scanHasOverflowed()) throw new RangeError("Kept events can name 2^31 users, over all shards");
    return taken;
  }

  /** The bitmap of the users who were marked since the last call. */
  takeUsers(): Uint8Array {
    return this.#takeResults();
  }

  /** The rows that were listed since the last call. */
  takeRows(): ListedRow[] {
    const view = new DataView(this.#takeResults().buffer);
    const rowBytes = 4 * (ROW_WORDS + this.#columns.length);
    return Array.from({ length: view.byteLength / rowBytes }, (_, row) => {
      const word = (index: number): number => view.getUint32(row * rowBytes + 4 * index, true);
      const codes = this.#columns.map((_, column) => word(ROW_WORDS + column));
      return {
        value: view.getFloat64(row * rowBytes, true),
        position: word(2),
        id: word(3),
        time: word(4),
        codes,
      };
    });
  }

  /** The same for their values alone. */
  takeValues(): Float64Array {
    const view = new DataView(this.#takeResults().buffer);
    const rowBytes = 4 * (ROW_WORDS + this.#columns.length);
    const values = new Float64Array(view.byteLength / rowBytes);
    for (let row = 0; row < values.length; row++) values[row] = view.getFloat64(row * rowBytes, true);
    return values;
  }

  nameOf(column: number, code: number): string {
    const { words } = this.#core;
    const names = words[this.#columns[column] / 4] / 4;
    const [ends, bytes] = [words[words[names + 1] / 4] / 4, words[words[names + 2] / 4]];
    return toText(this.#core.window(bytes + words[ends + code], words[ends + code + 1] - words[ends + code]));
  }

  /** Opens the partitions of users from `first` on. */
  startTrails(first: number, isTimed: boolean, mostBytes: number): void {
    this.#kernels.trailsStart(first, isTimed, mostBytes);
  }

  /** The first partition that had to be left to another pass. */
  get trailsEnd(): number {
    return this.#kernels.trailsEnd();
  }

  walkUsers(partition: number): void {
    this.#kernels.walkUsers(partition);
  }

  walkVisits(partition: number, idle: number, byExit: boolean): void {
    this.#kernels.walkVisits(partition, idle, byExit);
  }

  walkFunnel(partition: number, steps: number, within: number, listsFinishers: boolean): void {
    this.#kernels.walkFunnel(partition, steps, within, listsFinishers);
  }

  get groupCount(): number {
    return this.#bytesOf(this.#kernels.scanTotals()).length / TOTALS_BYTES;
  }

  /** Gives a function that reads a group's totals, and is good until any other call. */
  totals(): (group: number) => GroupTotals {
    const view = this.#viewOf(this.#kernels.scanTotals());
    return (group) => ({
      events: view.getFloat64(group * TOTALS_BYTES, true),
      units: view.getBigInt64(group * TOTALS_BYTES + 8, true),
      rest: view.getFloat64(group * TOTALS_BYTES + 16, true),
      users: view.getUint32(group * TOTALS_BYTES + 24, true),
    });
  }

  /** A copy of the walk's figures, the same number for each group. */
  get figures(): Float64Array {
    return new Float64Array(this.#bytesOf(this.#kernels.walkFigures()).slice().buffer);
  }

  /** Pairs of a group and the quickest pass of one who finished its funnel. */
  get finishers(): Float64Array {
    return new Float64Array(this.#bytesOf(this.#kernels.walkFinishers()).slice().buffer);
  }

  #bytesOf(vector: Address): Uint8Array {
    const { words } = this.#core;
    return this.#core.window(words[vector >>> 2], words[(vector >>> 2) + 1]);
  }

  #viewOf(vector: Address): DataView {
    const { buffer, byteOffset, length } = this.#bytesOf(vector);
    return new DataView(buffer, byteOffset, length);
  }

  #takeResults(): Uint8Array {
    const results = this.#bytesOf(this.#results);
    const copy = results.slice();
    results.fill(0);
    this.#core.words[this.#results / 4 + 1] = 0;
    return copy;
  }
}
