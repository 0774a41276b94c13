import type { Bulk } from "../../bytes.js";
import type { Core } from "../core.js";
import { INTEGER_SET, TABLE_SET } from "../layout.js";
import type { Cell } from "../records.js";
import { sumInRuns } from "../runs.js";
import { addIntegers } from "./bitset.js";
import { Collection, type Handle } from "./collection.js";
import { takeSpare } from "./value.js";

const INTEGER_ORDER_TAG = 2;

const isUint32 = (member: Bulk): member is number => typeof member === "number" && member >>> 0 === member;

/**
 * Guesses a new set's encoding from its first member. A wrong guess is safe, since an integer set converts itself when
 * a member does not fit.
 */
export function encodingFor(firstMember: Bulk): number {
  if (typeof firstMember === "number") return INTEGER_SET;
  const firstByte = typeof firstMember === "string" ? firstMember.charCodeAt(0) : firstMember[0];
  return firstByte >= 0x30 && firstByte <= 0x39 && firstMember.length <= 10 ? INTEGER_SET : TABLE_SET;
}

/** A set. When it is held as integers, a member's handle is the integer itself. */
export class SetValue extends Collection {
  static at(core: Core, cell: Cell): SetValue {
    const handle = takeSpare(core, TABLE_SET, SetValue);
    handle.cell = cell;
    return handle;
  }

  get isIntegers(): boolean {
    return this.encoding === INTEGER_SET;
  }

  override get size(): number {
    return this.isIntegers ? this.core.wasm.bitsetCount(this.root) : super.size;
  }

  protected override get scannedWhole(): number {
    return this.isIntegers ? 512 : 0;
  }

  protected override get orderTag(): number {
    return this.isIntegers ? INTEGER_ORDER_TAG : super.orderTag;
  }

  /** Adds a member, and returns 1 if it is new. */
  add(member: Bulk): number {
    const { core } = this;
    if (isUint32(member)) return core.wasm.setAddInteger(this.cell, member);
    const length = core.stage(member);
    return core.wasm.setAdd(this.cell, core.staged, length);
  }

  /** Adds `members` from `start` on, and gives how many were new. */
  addAll(members: readonly Bulk[], start: number): number {
    const { core, cell } = this;
    const addRun = (count: number): number => core.wasm.setAddRun(cell, count);
    return sumInRuns(core, members, start, addRun, (member) => this.add(member));
  }

  /** Adds integers, and returns how many were new. */
  addIntegers(members: Uint32Array): number {
    if (this.isIntegers) return addIntegers(this, members);
    return members.reduce((added, member) => added + this.add(member), 0);
  }

  has(member: Bulk): boolean {
    const { core } = this;
    if (isUint32(member) && this.isIntegers) return core.wasm.bitsetHas(this.root, member) === 1;
    const length = core.stage(member);
    return core.wasm.setHas(this.cell, core.staged, length) === 1;
  }

  /** Removes a member, and returns 1 if it was there. */
  remove(member: Bulk): number {
    const { core } = this;
    const length = core.stage(member);
    return core.wasm.setRemove(this.cell, core.staged, length);
  }

  override nameAt(handle: Handle): Bulk {
    return this.isIntegers ? handle : super.nameAt(handle);
  }

  override namesAt(handles: readonly Handle[]): Bulk[] {
    return this.isIntegers ? [...handles] : super.namesAt(handles);
  }

  override pick(): Handle {
    return this.isIntegers ? this.core.wasm.bitsetRandom(this.root) >>> 0 : super.pick();
  }

  protected override step(position: number, wanted: number): number {
    return this.isIntegers
      ? this.core.wasm.bitsetScan(this.root, position, wanted) >>> 0
      : super.step(position, wanted);
  }
}
