// A stream is a tree of records. Each has a key, a link, numbered 64-bit fields, and four sections of records that it
// owns, in the order of their keys.
//
//   the root             links to the last block
//   ├ BLOCKS             by first ID: up to 100 entries each (stream-entries.ts)
//   ├ GROUPS             by name
//   │ ├ CONSUMERS        by name
//   │ │ └ PENDING        by ID, linked to the group's record
//   │ ├ PENDING          by ID, linked to the consumer, or to nothing after XNACK
//   │ └ QUEUE            by time of delivery and serial, linked to the pending record
//   ├ PRODUCERS          by name
//   │ ├ MARKS            by idempotent ID, linked to the producer
//   │ └ QUEUE            by serial, linked to the mark
//   └ QUEUE              by entry's time and serial, linked to the mark
//
// Below, a mark is the record of one idempotent message of XADD IDMP. A serial is a number that the stream never gives
// twice, which breaks ties in a queue. Every change here can be undone.

import type { Bulk } from "../../bytes.js";
import type { Int64 } from "../../numbers/int64.js";
import type { Core } from "../core.js";
import type { Address } from "../exports.js";
import { STREAM, TREAP_NODE_LINK, TREAP_NODE_NAME, TREAP_NODE_SECTION } from "../layout.js";
import { type Cell, rootOf } from "../records.js";
import { type Id, readUint64, sum, writeUint64 } from "./stream-id.js";
import { newDraft, takeSpare, Value } from "./value.js";

/** The address of one of a stream's records. 0 means none. */
export type StreamRecord = Address;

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
const LAST_SERIAL = 6;
/** The settings of XCFGSET: how long marks are kept, and how many. Each is 0 until it is set. */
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

  /** This repeats `Value.root`, since V8 is slow to read fields in a getter that every class shares. */
  override get root(): Address {
    return rootOf(this.core, this.cell);
  }

  get size(): number {
    return this.count(this.root, LENGTH);
  }

  get lastId(): Id {
    return this.getId(this.root, LAST);
  }

  /**
   * Returns the record with this key. Failing that, it returns the nearest above if `side` is 1, the nearest below if
   * it is -1, or else 0.
   */
  find(section: Address, key: Bulk | Id, side = 0): StreamRecord {
    const { core } = this;
    const length = this.stage(key);
    return core.wasm.streamSeek(this.root, section, core.staged, length, side, true) >>> 0;
  }

  /**
   * Returns the record after this one, or before it if `side` is -1. It works even if the running command has removed
   * this one.
   */
  next(record: StreamRecord, side = 1): StreamRecord {
    const { core } = this;
    const name = record + TREAP_NODE_NAME;
    const section = core.view.getUint32(record + TREAP_NODE_SECTION, true);
    return (
      core.wasm.streamSeek(this.root, section, core.nameBytes(name), core.nameLength(name), side, false) >>> 0
    );
  }

  *each(section: Address, from: Bulk | Id = ""): Generator<StreamRecord> {
    for (let record = this.find(section, from, 1); record; record = this.next(record)) yield record;
  }

  /** Adds a record whose fields are all 0. Requires: the section has no such key. */
  add(section: Address, key: Bulk | Id, fields: number, link: StreamRecord = 0): StreamRecord {
    const { core } = this;
    const length = this.stage(key);
    return core.wasm.streamAdd(this.root, section, core.staged, length, fields * FIELD_BYTES, link) >>> 0;
  }

  remove(record: StreamRecord): void {
    this.core.wasm.streamRemove(this.root, record);
  }

  nameOf(record: StreamRecord): Bulk {
    return this.core.readName(record + TREAP_NODE_NAME);
  }

  /** Returns the key of a record whose key is an ID. */
  idOf(record: StreamRecord): Id {
    return this.getId(record, -ID_BYTES / FIELD_BYTES);
  }

  linkOf(record: StreamRecord): StreamRecord {
    return this.core.view.getUint32(record + TREAP_NODE_LINK, true);
  }

  setLink(record: StreamRecord, link: StreamRecord): void {
    this.saveForUndo(record + TREAP_NODE_LINK);
    this.core.view.setUint32(record + TREAP_NODE_LINK, link, true);
  }

  addressOf(record: StreamRecord, field: number): Address {
    const { core } = this;
    return (
      core.nameBytes(record + TREAP_NODE_NAME) +
      core.nameLength(record + TREAP_NODE_NAME) +
      field * FIELD_BYTES
    );
  }

  get(record: StreamRecord, field: number): Int64 {
    return readUint64(this.core.view, this.addressOf(record, field));
  }

  /** Reads a field that is known to hold a safe integer. */
  count(record: StreamRecord, field: number): number {
    return this.get(record, field) as number;
  }

  getId(record: StreamRecord, field: number): Id {
    const { view } = this.core;
    const address = this.addressOf(record, field);
    return [readUint64(view, address), readUint64(view, address + FIELD_BYTES)];
  }

  set(record: StreamRecord, field: number, value: Int64): void {
    const address = this.addressOf(record, field);
    this.saveForUndo(address);
    writeUint64(this.core.view, address, value);
  }

  setId(record: StreamRecord, field: number, id: Id): void {
    this.set(record, field, id[0]);
    this.set(record, field + 1, id[1]);
  }

  /** Adds to a field, and returns its new value. */
  raise(record: StreamRecord, field: number, by = 1): Int64 {
    const address = this.addressOf(record, field);
    const value = sum(readUint64(this.core.view, address), by);
    this.saveForUndo(address);
    writeUint64(this.core.view, address, value);
    return value;
  }

  nextSerial(): Int64 {
    return this.raise(this.root, LAST_SERIAL);
  }

  /** Journals `count` fields of eight bytes at `address`. Call it before changing any of them. */
  saveForUndo(address: Address, count = 1): void {
    this.core.wasm.streamSaveForUndo(this.root, address, count);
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
