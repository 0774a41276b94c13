import type { Bulk } from "../../bytes.js";
import type { Core } from "../core.js";
import { BATCH, SORTED_SET } from "../layout.js";
import { type Cell, scoreOf } from "../records.js";
import { readNames } from "../runs.js";
import { Collection, checkReplySize, type Handle } from "./collection.js";
import { newDraft, takeSpare } from "./value.js";

/** A sorted set. Until a write commits, ranks and ranges see a member whose score it changed under both scores. */
export class SortedSetValue extends Collection {
  static at(core: Core, cell: Cell): SortedSetValue {
    const handle = takeSpare(core, SORTED_SET, SortedSetValue);
    handle.cell = cell;
    return handle;
  }

  static draft(core: Core): SortedSetValue {
    return new SortedSetValue(core, newDraft(core, SORTED_SET));
  }

  protected override get scannedWhole(): number {
    return 128;
  }

  /** The lowest score, or Infinity if the set is empty. */
  get lowestScore(): number {
    return this.core.wasm.sortedSetLowest(this.root);
  }

  score(member: Bulk): number | undefined {
    const handle = this.lookUp(member);
    return handle === 0 ? undefined : this.scoreAt(handle);
  }

  scoreAt(handle: Handle): number {
    return scoreOf(this.core, handle);
  }

  rank(member: Bulk): number | undefined {
    const handle = this.lookUp(member);
    return handle === 0 ? undefined : this.core.wasm.sortedSetRank(this.root, handle);
  }

  /**
   * Adds a member or changes its score, and returns 0. With `keepsOld`, a member that is there already is left
   * unchanged, and its handle is returned.
   */
  put(member: Bulk, score: number, keepsOld = false): Handle {
    const { core } = this;
    const length = core.stage(member);
    return core.wasm.sortedSetPut(this.cell, core.staged, length, score, keepsOld) >>> 0;
  }

  /** Changes a member's score in place, which passes the point of no return. */
  rescore(handle: Handle, score: number): void {
    this.core.wasm.sortedSetRescore(this.cell, handle, score);
  }

  /** Removes a member, and returns 1 if it was there. */
  remove(member: Bulk): number {
    const { core } = this;
    const length = core.stage(member);
    return core.wasm.sortedSetRemove(this.root, core.staged, length);
  }

  removeRange(rank: number, count: number): void {
    this.core.wasm.sortedSetRemoveRange(this.root, rank, count);
  }

  /** Counts the members that score below `score`, or no more than it if `inclusive`. */
  countToScore(score: number, inclusive: boolean): number {
    return this.core.wasm.sortedSetCountToScore(this.root, score, inclusive);
  }

  /**
   * Counts the members that sort before `bound`, or equal it if `inclusive`. It is for sets whose scores are all equal.
   */
  countToBytes(bound: Bulk, inclusive: boolean): number {
    const { core } = this;
    const length = core.stage(bound);
    return core.wasm.sortedSetCountToBytes(this.root, core.staged, length, inclusive);
  }

  /** Returns `count` members from `rank` on. Requires: they exist. */
  range(rank: number, count: number): Handle[] {
    if (count === 0) return [];
    if (count <= BATCH) {
      this.core.wasm.sortedSetRange(this.root, rank, count);
      return this.core.takeOutput();
    }
    checkReplySize(count);
    this.core.expectStrings(count);
    const handles: Handle[] = [];
    this.forEachInRange(rank, count, (handle) => handles.push(handle));
    return handles;
  }

  forEachInRange(rank: number, count: number, visit: (handle: Handle) => void, isDone?: () => boolean): void {
    for (let done = 0; done < count && !isDone?.(); done += BATCH) {
      for (const handle of this.range(rank + done, Math.min(BATCH, count - done))) visit(handle);
    }
  }

  /** Visits members in order of score, so a position here is a rank. */
  override visitBatch(rank: number, visit: (handle: Handle) => void): number {
    const left = this.size - rank;
    for (const handle of this.range(rank, Math.min(BATCH, left))) visit(handle);
    return left > BATCH ? rank + BATCH : 0;
  }

  /** Returns the members, each followed by its score if `withScores`. */
  entries(handles: readonly Handle[], withScores: boolean): Bulk[] {
    const { core } = this;
    const entries = readNames(core, handles, withScores ? 2 : 1);
    for (let at = 0; withScores && at < handles.length; at++)
      entries[2 * at + 1] = scoreOf(core, handles[at]);
    return entries;
  }
}
