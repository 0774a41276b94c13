import type { Bulk } from "../../bytes.js";
import type { Core } from "../core.js";
import { LIST } from "../layout.js";
import type { Cell } from "../records.js";
import { checkReplySize } from "./collection.js";
import { newDraft, takeSpare, Value } from "./value.js";

export class ListValue extends Value {
  static at(core: Core, cell: Cell): ListValue {
    const handle = takeSpare(core, LIST, ListValue);
    handle.cell = cell;
    return handle;
  }

  static draft(core: Core): ListValue {
    return new ListValue(core, newDraft(core, LIST));
  }

  get size(): number {
    return this.core.wasm.listCount(this.root);
  }

  at(index: number): Bulk {
    return this.core.readName(this.core.wasm.listAt(this.root, index) >>> 0);
  }

  /** Returns `count` items from `start` on. Requires: they exist. */
  slice(start: number, count: number): Bulk[] {
    checkReplySize(count);
    this.core.expectStrings(count);
    const items: Bulk[] = [];
    for (let index = start; index < start + count; index++) items.push(this.at(index));
    return items;
  }

  push(atFront: boolean, item: Bulk): void {
    const { core } = this;
    const length = core.stage(item);
    core.wasm.listPush(this.root, atFront, core.staged, length);
  }

  /** Removes up to `most` items from one end, and returns them in the order in which they came off. */
  pop(atFront: boolean, most: number): Bulk[] {
    const { size } = this;
    const count = Math.min(most, size);
    const items = atFront ? this.slice(0, count) : this.slice(size - count, count).reverse();
    this.trim(atFront ? count : 0, atFront ? 0 : count);
    return items;
  }

  trim(front: number, back: number): void {
    this.core.wasm.listTrim(this.root, front, back);
  }

  /** Inserts an item before `index`, which passes the point of no return. */
  insert(index: number, item: Bulk): void {
    const { core } = this;
    const length = core.stage(item);
    core.wasm.listInsert(this.root, index, core.staged, length);
  }

  /** Replaces the item at `index`, which passes the point of no return. */
  replace(index: number, item: Bulk): void {
    const { core } = this;
    const length = core.stage(item);
    core.wasm.listReplace(this.root, index, core.staged, length);
  }

  /** Searches the `span` items at one end, skips `skip` matches, and returns the indexes of up to `most` more. */
  find(item: Bulk, fromBack: boolean, span: number, skip: number, most: number): number[] {
    const { core, root, size } = this;
    const length = core.stage(item);
    const direction = fromBack ? -1 : 1;
    const start = fromBack ? size - 1 : 0;
    const end = start + direction * Math.min(span, size);
    const found: number[] = [];
    for (let from = start, seen = 0; found.length < most; seen++) {
      const index = core.wasm.listFind(root, from, end, core.staged, length);
      if (index < 0) break;
      if (seen >= skip) checkReplySize(found.push(index));
      from = index + direction;
    }
    return found;
  }

  remove(item: Bulk, fromBack: boolean, most: number): number {
    const { core } = this;
    const length = core.stage(item);
    return core.wasm.listRemove(this.root, fromBack, Math.min(most, this.size), core.staged, length);
  }
}
