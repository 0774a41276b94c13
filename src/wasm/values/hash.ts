import type { Bulk } from "../../bytes.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { HASH, NUMBER_FIELD } from "../layout.js";
import { type Cell, fieldHeader, fieldValue, setFieldNumber } from "../records.js";
import { Collection, type Handle } from "./collection.js";
import { SortedSetValue } from "./sorted-set.js";
import { newDraft, takeSpare } from "./value.js";

/** A hash's fields that have a TTL, scored by their deadlines. */
class FieldDeadlines extends SortedSetValue {
  override get root(): Address {
    return this.core.wasm.hashDeadlines(super.root) >>> 0;
  }
}

export class HashValue extends Collection {
  static at(core: Core, cell: Cell): HashValue {
    const handle = takeSpare(core, HASH, HashValue);
    handle.cell = cell;
    return handle;
  }

  static draft(core: Core): HashValue {
    return new HashValue(core, newDraft(core, HASH));
  }

  /** The fields that have a TTL, scored by their deadlines, or undefined if none has. */
  get deadlines(): SortedSetValue | undefined {
    return this.core.wasm.hashDeadlines(this.root) === 0
      ? undefined
      : new FieldDeadlines(this.core, this.cell);
  }

  get(field: Bulk): Bulk | null {
    const handle = this.lookUp(field);
    return handle === 0 ? null : this.valueAt(handle);
  }

  valueAt(handle: Handle): Bulk {
    return fieldValue(this.core, handle);
  }

  lengthAt(handle: Handle): number {
    const header = fieldHeader(this.core, handle);
    return header === NUMBER_FIELD ? String(this.valueAt(handle)).length : header;
  }

  /** Sets a field's value, and leaves its TTL alone. */
  put(field: Bulk, value: Bulk): void {
    const { core } = this;
    const length = core.stage(field);
    const name = core.staged;
    if (typeof value === "number" && Number.isSafeInteger(value)) {
      core.wasm.hashPutNumber(this.cell, name, length, value + 0);
    } else {
      const valueLength = core.stage(value, core.secondStage);
      core.wasm.hashPutBytes(this.cell, name, length, core.staged, valueLength);
    }
  }

  /**
   * Like `put`, but it overwrites a number in place, which passes the point of no return. `handle` is the field's, or 0
   * if it is new.
   */
  putCounter(field: Bulk, handle: Handle, value: number | bigint): void {
    if (typeof value === "bigint") this.put(field, String(value));
    else if (handle !== 0 && fieldHeader(this.core, handle) === NUMBER_FIELD)
      setFieldNumber(this.core, handle, value);
    else this.put(field, value);
  }

  /**
   * Adds to a field's number in a way that can be undone. Returns false if it holds text or the sum is not safe, and
   * the caller must then use `put`.
   */
  increment(handle: Handle, amount: number): boolean {
    return this.core.wasm.fieldIncrement(handle, amount) === 1;
  }

  /** Removes a field, and returns 1 if it was there. Call `reschedule` afterwards. */
  remove(field: Bulk): number {
    const { core } = this;
    const length = core.stage(field);
    return core.wasm.hashRemove(this.root, core.staged, length);
  }

  /** Counts the fields whose deadline is before `now`. */
  countDue(now: number): number {
    return this.deadlines?.countToScore(now, false) ?? 0;
  }

  /**
   * Removes an expired field, given its handle in `deadlines`, and returns its name. It stays removed even if the
   * command then fails. Call `reschedule` afterwards.
   */
  expire(deadline: Handle): Bulk {
    const field = this.core.copyName(deadline);
    this.core.wasm.hashExpire(this.root, deadline);
    return field;
  }

  /** Sets a field's deadline. Call `reschedule` afterwards. Requires: the field exists. */
  setDeadline(field: Bulk, time: number): void {
    const { core } = this;
    const length = core.stage(field);
    core.wasm.hashSetDeadline(this.cell, core.staged, length, time);
  }

  /**
   * Returns a draft with the fields at `handles`, or with all the fields. Those whose deadline is before `now` are left
   * out.
   */
  copy(now = -Infinity, handles?: readonly Handle[]): HashValue {
    const { deadlines } = this;
    const copy = HashValue.draft(this.core);
    const copyField = (handle: Handle): void => {
      const field = this.nameAt(handle);
      const deadline = deadlines?.score(field);
      if (deadline !== undefined && deadline < now) return;
      copy.put(field, this.valueAt(handle));
      if (deadline !== undefined) copy.setDeadline(field, deadline);
    };
    this.core.aside(() => (handles ? handles.forEach(copyField) : this.forEach(copyField)));
    return copy;
  }

  /**
   * Queues the hash for the expiry sweep at its earliest deadline. Requires: any write to the deadlines has committed.
   */
  reschedule(): void {
    this.core.wasm.hashSchedule(this.cell);
  }

  /** Returns the fields' names, each followed by its value if `withValues`. */
  entries(handles: readonly Handle[], withValues: boolean): Bulk[] {
    const entries: Bulk[] = [];
    for (const handle of handles) {
      entries.push(this.nameAt(handle));
      if (withValues) entries.push(this.valueAt(handle));
    }
    return entries;
  }
}
