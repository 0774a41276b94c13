import type { Bulk } from "../../bytes.js";
import { replyTooLarge } from "../../errors.js";
import { MAX_REPLY_ELEMENTS } from "../../limits.js";
import type { Steps } from "../../steps.js";
import { BATCH } from "../layout.js";
import { readNames, sumInRuns } from "../runs.js";
import { Value } from "./value.js";

/**
 * Refers to one element of a collection, until the collection changes. It is usually the address of the element's name.
 */
export type Handle = number;

const POSITIONS = 2 ** 32;
/** The most elements that are picked through a JS Set, which is well within what one can hold. */
const MOST_SAMPLED = 2 ** 23;

export function checkReplySize(elements: number): void {
  if (elements > MAX_REPLY_ELEMENTS) throw replyTooLarge(`${MAX_REPLY_ELEMENTS} elements`);
}

/** What sets, sorted sets, hashes and the keyspace share: unique names in a table. */
export abstract class Collection extends Value {
  get size(): number {
    return this.core.wasm.tableCount(this.root);
  }

  /** Up to this size a scan returns everything at once, as Redis's does with its compact encodings. */
  protected get scannedWhole(): number {
    return 0;
  }

  /** A number that changes whenever the order of a scan does. It is not 0, and fits in 20 bits. */
  protected get orderTag(): number {
    return (this.core.wasm.tableSalt(this.root) >>> 12) | 1;
  }

  nameAt(handle: Handle): Bulk {
    return this.core.readName(handle);
  }

  namesAt(handles: readonly Handle[]): Bulk[] {
    return readNames(this.core, handles);
  }

  /** Returns a random element. Requires: the collection is not empty. */
  pick(): Handle {
    return this.core.wasm.tableRandom(this.root) >>> 0;
  }

  /**
   * Visits every element, or stops once `isDone`, which is called between batches. `visit` must not change the
   * collection.
   */
  forEach(visit: (handle: Handle) => void, isDone?: () => boolean): void {
    let position = 0;
    do position = this.visitBatch(position, visit);
    while (position !== 0 && !isDone?.());
  }

  /**
   * Visits a small collection at once. For a large one it returns steps for the caller to run, between which the
   * collection must not change.
   */
  forEachInSteps(visit: (handle: Handle) => void): Steps | undefined {
    if (this.size > BATCH) return this.steps(visit);
    this.forEach(visit);
    return undefined;
  }

  /** Visits one batch of elements from `position` on. Returns the next position, or 0 at the end. */
  visitBatch(position: number, visit: (handle: Handle) => void): number {
    const next = this.step(position, BATCH);
    for (const handle of this.core.takeOutput()) visit(handle);
    return next;
  }

  private *steps(visit: (handle: Handle) => void): Steps {
    for (
      let position = this.visitBatch(0, visit);
      position !== 0;
      position = this.visitBatch(position, visit)
    )
      yield;
  }

  handles(): Handle[] {
    checkReplySize(this.size);
    this.core.expectStrings(this.size);
    const all: Handle[] = [];
    this.forEach((handle) => all.push(handle));
    return all;
  }

  names(): Bulk[] {
    return this.namesAt(this.handles());
  }

  /**
   * Does one call of SCAN or its like. A cursor holds `orderTag` and a position in that order. If the order has
   * changed, the scan starts again.
   */
  scan(cursor: number, wanted: number): { cursor: number; handles: Handle[] } {
    if (this.size <= this.scannedWhole) return { cursor: 0, handles: this.handles() };
    const tag = this.orderTag;
    const enough = Math.min(wanted, MAX_REPLY_ELEMENTS);
    const handles: Handle[] = [];
    let position = Math.floor(cursor / POSITIONS) === tag ? cursor % POSITIONS : 0;
    do {
      position = this.step(position, Math.min(enough - handles.length, BATCH));
      for (const handle of this.core.takeOutput()) handles.push(handle);
      this.core.expectStrings(handles.length);
    } while (position !== 0 && handles.length < enough);
    return { cursor: position === 0 ? 0 : tag * POSITIONS + position, handles };
  }

  pickDistinct(count: number): Handle[] {
    const { size } = this;
    if (count >= size) return this.handles();
    this.core.expectStrings(count);
    if (count * 3 <= size && count <= MOST_SAMPLED) {
      const picked = new Set<Handle>();
      while (picked.size < count) picked.add(this.pick());
      return [...picked];
    }
    const all = this.core.aside(() => this.handles());
    for (let index = 0; index < count; index++) {
      const other = index + Math.floor(Math.random() * (size - index));
      [all[index], all[other]] = [all[other], all[index]];
    }
    all.length = count;
    return all;
  }

  /**
   * Puts about `wanted` handles, from a position on, in the core's output. Returns the next position, or 0 at the end.
   */
  protected step(position: number, wanted: number): number {
    return this.core.wasm.tableScan(this.root, position, wanted) >>> 0;
  }

  /** Returns what `lookUp` would for each of `names` from `start` on. */
  lookUpAll(names: readonly Bulk[], start: number): Handle[] {
    const { core, root } = this;
    const handles: Handle[] = [];
    function findRun(count: number): number {
      core.wasm.tableFindRun(root, count);
      return handles.push(...core.takeOutput());
    }
    sumInRuns(core, names, start, findRun, (name) => handles.push(this.lookUp(name)));
    return handles;
  }

  /** Returns the handle of the element with this name, or 0 if there is none. */
  lookUp(name: Bulk): Handle {
    const { core } = this;
    const length = core.stage(name);
    return core.wasm.tableFind(this.root, core.staged, length) >>> 0;
  }
}
