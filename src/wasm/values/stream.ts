// A stream is a tree of records. Each has a key, a link, numbered 64-bit fields, and four sections of records that it
// owns, in the order of their keys.
//
//   the root             links to the last block
//   ├ BLOCKS             by first ID: up to 100 entries each (stream-entries.ts)
//   ├ GROUPS             by name
//   │ ├ CONSUMERS        by name
//   │ │ └ PENDING        by ID, linked to the group's record
//   │ ├ PENDING          by ID, linked to the consumer, or to nothing after XNACK
//   │ └ QUEUE            by time of delivery and turn, linked to the pending record
//   ├ PRODUCERS          by name
//   │ ├ MARKS            by idempotent ID, linked to the producer
//   │ └ QUEUE            by turn, linked to the mark
//   └ QUEUE              by entry's time and turn, linked to the mark
//
// A turn is a number that the stream never gives twice. Every change here can be undone.

import type { Bulk } from "../../bytes.js";
import type { Int64 } from "../../numbers/int64.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { KNOT_LINK, KNOT_NAME, KNOT_SECTION, STREAM } from "../layout.js";
import { type Cell, rootOf } from "../records.js";
import { type Id, readUint64, sum, writeUint64 } from "./stream-id.js";
import { newDraft, takeSpare, Value } from "./value.js";

/** A record's address. 0 is none. */
export type Knot = Address;

// A section is its owner's address plus one of these.
export const BLOCKS = 0;
export const GROUPS = 1;
export const PRODUCERS = 2;
export const CONSUMERS = 0;
export const PENDING = 1;
export const MARKS = 0;
export const QUEUE = 3;

// The root's fields. An ID takes two.
export const LAST = 0;
export const LENGTH = 2;
export const ADDED = 3;
export const LAST_DELETED = 4;
const TURNS = 6;
/** These two are 0 until they are set. */
export const MARK_SECONDS = 7;
export const MOST_MARKS = 8;
export const MARKS_ADDED = 9;
export const DUPLICATES = 10;

export const ID_BYTES = 16;
export const FIELD_BYTES = 8;

export const hasStreams = (core: Core): boolean => core.view.getUint32(core.wasm.streamCount.value) !== 0;

export class StreamValue extends Value {
  static at(core: Core, cell: Cell): StreamValue {
    const handle = takeSpare(core, STREAM, StreamValue);
    handle.cell = cell;
    return handle;
  }

  static draft(core: Core): StreamValue {
    return new StreamValue(core, newDraft(core, STREAM));
  }

  /** The same as any value's, but V8 would look one getter's fields up slowly, since it sees every class. */
  override get root(): Address {
    return rootOf(this.core, this.cell);
  }

  get size(): number {
    return this.count(this.root, LENGTH);
  }

  get lastId(): Id {
    return this.getId(this.root, LAST);
  }

  /** The record with this key, or else the nearest above (1), below (-1) or neither (0). */
  find(section: Address, key: Bulk | Id, side = 0): Knot {
    const { core } = this;
    const length = this.stage(key);
    return core.wasm.streamSeek(this.root, section, core.staged, length, side, true) >>> 0;
  }

  /** The record after (1) or before (-1) one, which the running command may have removed. */
  next(knot: Knot, side = 1): Knot {
    const { core } = this;
    const name = knot + KNOT_NAME;
    const section = core.view.getUint32(knot + KNOT_SECTION, true);
    return (
      core.wasm.streamSeek(this.root, section, core.nameBytes(name), core.nameLength(name), side, false) >>> 0
    );
  }

  *each(section: Address, from: Bulk | Id = ""): Generator<Knot> {
    for (let knot = this.find(section, from, 1); knot; knot = this.next(knot)) yield knot;
  }

  /** Its fields are 0. Requires: the section has no such key. */
  add(section: Address, key: Bulk | Id, fields: number, link: Knot = 0): Knot {
    const { core } = this;
    const length = this.stage(key);
    return core.wasm.streamAdd(this.root, section, core.staged, length, fields * FIELD_BYTES, link) >>> 0;
  }

  remove(knot: Knot): void {
    this.core.wasm.streamRemove(this.root, knot);
  }

  nameOf(knot: Knot): Bulk {
    return this.core.readName(knot + KNOT_NAME);
  }

  /** The key of a record that is filed under an ID. */
  idOf(knot: Knot): Id {
    return this.getId(knot, -ID_BYTES / FIELD_BYTES);
  }

  linkOf(knot: Knot): Knot {
    return this.core.view.getUint32(knot + KNOT_LINK, true);
  }

  setLink(knot: Knot, link: Knot): void {
    this.keep(knot + KNOT_LINK);
    this.core.view.setUint32(knot + KNOT_LINK, link, true);
  }

  addressOf(knot: Knot, field: number): Address {
    const { core } = this;
    return core.nameBytes(knot + KNOT_NAME) + core.nameLength(knot + KNOT_NAME) + field * FIELD_BYTES;
  }

  get(knot: Knot, field: number): Int64 {
    return readUint64(this.core.view, this.addressOf(knot, field));
  }

  /** For a field that stays within the safe range. */
  count(knot: Knot, field: number): number {
    return this.get(knot, field) as number;
  }

  getId(knot: Knot, field: number): Id {
    const { view } = this.core;
    const address = this.addressOf(knot, field);
    return [readUint64(view, address), readUint64(view, address + FIELD_BYTES)];
  }

  set(knot: Knot, field: number, value: Int64): void {
    const address = this.addressOf(knot, field);
    this.keep(address);
    writeUint64(this.core.view, address, value);
  }

  setId(knot: Knot, field: number, id: Id): void {
    this.set(knot, field, id[0]);
    this.set(knot, field + 1, id[1]);
  }

  /** Gives the field's new value. */
  raise(knot: Knot, field: number, by = 1): Int64 {
    const address = this.addressOf(knot, field);
    const value = sum(readUint64(this.core.view, address), by);
    this.keep(address);
    writeUint64(this.core.view, address, value);
    return value;
  }

  takeTurn(): Int64 {
    return this.raise(this.root, TURNS);
  }

  /** Comes before any of `count` fields of eight bytes at `address` changes. */
  keep(address: Address, count = 1): void {
    this.core.wasm.streamKeep(this.root, address, count);
  }

  private stage(key: Bulk | Id): number {
    const { core } = this;
    if (!Array.isArray(key)) return core.stage(key as Bulk);
    core.staged = core.firstStage;
    writeUint64(core.view, core.staged, key[0]);
    writeUint64(core.view, core.staged + FIELD_BYTES, key[1]);
    return ID_BYTES;
  }
}
