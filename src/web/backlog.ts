// The writes that the storage does not have yet, as groups of a log.

import { newTag } from "../log/checksum.js";
import { GroupWriter } from "../log/framing.js";
import type { Write } from "../resp/write-group.js";
import { crc32 } from "./crc32.js";
import type { Addition } from "./format.js";

/** The log since the moment of a base that is being taken. */
export interface Sequel {
  readonly firstSum: number;
  readonly groups: Uint8Array[];
  lastSum: number;
}

export class Backlog {
  /** True once writes have been dropped. Only a new base can then bring the storage up to date. */
  hasGap: boolean;
  /** It is dropped with the writes. */
  sequel: Sequel | undefined;
  #writer: GroupWriter;
  #groups: Uint8Array[] = [];
  #finishedBytes = 0;

  /** `sum` is that of the stored log, if there is one to go on with. */
  constructor(sum: number | undefined, tag = newTag()) {
    this.hasGap = sum === undefined;
    this.#writer = new GroupWriter(crc32, tag, sum ?? 0);
  }

  /** Past `mostBytes`, it drops everything, since a base would be no larger and needs no memory meanwhile. */
  add(writes: readonly Write[], mostBytes: number): void {
    if (this.hasGap && !this.sequel) return;
    this.#writer.add(writes);
    if (this.#finishedBytes + this.#writer.open.length > mostBytes) this.drop();
  }

  drop(): void {
    this.hasGap = true;
    this.sequel = undefined;
    this.#writer = new GroupWriter(crc32, this.#writer.tag, 0);
    this.#groups = [];
    this.#finishedBytes = 0;
  }

  /** Call this at the moment of a base. */
  startSequel(): Sequel {
    const { sum } = this.unsaved();
    this.#writer.forgetDatabase();
    this.sequel = { firstSum: sum, groups: [], lastSum: sum };
    return this.sequel;
  }

  /** Call this when the sequel goes to the storage with its base. */
  endSequel(): void {
    this.sequel = undefined;
    this.hasGap = false;
  }

  unsaved(): Addition {
    const writer = this.#writer;
    if (writer.open.length > 0) {
      const group = writer.finish();
      this.#groups.push(group);
      this.#finishedBytes += group.length;
      this.sequel?.groups.push(group);
      if (this.sequel) this.sequel.lastSum = writer.sum;
    }
    return { groups: [...this.#groups], sum: writer.sum };
  }

  /** Call this when the storage has what `unsaved` gave. */
  confirm({ groups }: Addition): void {
    if (groups.length === 0 || this.#groups[0] !== groups[0]) return;
    for (const { length } of this.#groups.splice(0, groups.length)) this.#finishedBytes -= length;
  }
}
