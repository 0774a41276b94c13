// A consumer group's records, and how far it has read.

import type { Bulk } from "../../bytes.js";
import { INT64_MAX, type Int64 } from "../../numbers/int64.js";
import {
  ADDED,
  CONSUMERS,
  GROUPS,
  LAST,
  LAST_DELETED,
  PENDING,
  QUEUE,
  type StreamRecord,
  type StreamValue,
} from "../../wasm/values/stream.js";
import { compareIds, FIRST_ID, type Id, sum } from "../../wasm/values/stream-id.js";

// A group's fields, after its LAST.
/** Of a consumer too. */
export const PENDING_COUNT = 2;
export const CONSUMER_COUNT = 3;
const ENTRIES_READ = 4;

// A consumer's. -1 is never.
export const SEEN_AT = 0;
export const ACTIVE_AT = 1;

// A pending record's. The first two are its key in the queue, where 0 puts those that were given back first.
const QUEUED_AT = 0;
export const DELIVERIES = 2;

/** A count of entries read that is not known. */
export const UNKNOWN = -1;

export class Group {
  constructor(
    readonly stream: StreamValue,
    readonly record: StreamRecord,
  ) {}

  /** Gives undefined if the name is taken. */
  static create(stream: StreamValue, name: Bulk): Group | undefined {
    const section = stream.root + GROUPS;
    return stream.find(section, name)
      ? undefined
      : new Group(stream, stream.add(section, name, ENTRIES_READ + 1));
  }

  get lastId(): Id {
    return this.stream.getId(this.record, LAST);
  }

  get entriesRead(): Int64 {
    return this.signed(this.record, ENTRIES_READ);
  }

  signed(record: StreamRecord, field: number): Int64 {
    return sum(this.stream.get(record, field), 0);
  }

  moveTo(id: Id, entriesRead: Int64): void {
    this.stream.setId(this.record, LAST, id);
    this.stream.set(this.record, ENTRIES_READ, entriesRead);
  }

  consumers(): StreamRecord[] {
    return [...this.stream.each(this.record + CONSUMERS)];
  }

  consumer(name: Bulk): StreamRecord {
    return this.stream.find(this.record + CONSUMERS, name);
  }

  addConsumer(name: Bulk, seenAt: Int64, activeAt: Int64 = -1): StreamRecord {
    const { stream, record } = this;
    const consumer = stream.add(record + CONSUMERS, name, PENDING_COUNT + 1);
    stream.setId(consumer, SEEN_AT, [seenAt, activeAt]);
    stream.raise(record, CONSUMER_COUNT);
    return consumer;
  }

  /** Gives how many pending entries went with it. */
  removeConsumer(consumer: StreamRecord): number {
    const { stream } = this;
    const count = stream.count(consumer, PENDING_COUNT);
    for (const pending of this.eachPending(consumer)) this.release(pending);
    stream.remove(consumer);
    stream.raise(this.record, CONSUMER_COUNT, -1);
    return count;
  }

  destroy(): void {
    for (const pending of this.eachPending()) this.release(pending);
    for (const record of [...this.consumers(), this.record]) this.stream.remove(record);
  }

  pending(id: Id): StreamRecord {
    return this.stream.find(this.record + PENDING, id);
  }

  /** The group's pending records, or one consumer's, in the order of their IDs. */
  *eachPending(owner = this.record, from?: Id): Generator<StreamRecord> {
    const { stream } = this;
    for (const record of stream.each(owner + PENDING, from))
      yield owner === this.record ? record : stream.linkOf(record);
  }

  /** Those that were given back, in the order in which they were. */
  givenBack(): StreamRecord[] {
    const found: StreamRecord[] = [];
    for (const queued of this.stream.each(this.record + QUEUE)) {
      if (this.stream.idOf(queued)[0] !== 0) break;
      found.push(this.stream.linkOf(queued));
    }
    return found;
  }

  /** 0 for one that was given back. */
  deliveredAt(pending: StreamRecord): number {
    return Math.max(0, Number(this.stream.get(pending, QUEUED_AT)) - 1);
  }

  /** Makes an entry pending for a consumer, or for none, wherever it was before. */
  assign(id: Id, consumer: StreamRecord, time: number, deliveries: Int64): void {
    const { stream, record } = this;
    const old = this.pending(id);
    if (old) this.release(old);
    const pending = stream.add(record + PENDING, id, DELIVERIES + 1, consumer);
    const place: Id = [consumer && time + 1, stream.nextSerial()];
    stream.setId(pending, QUEUED_AT, place);
    stream.set(pending, DELIVERIES, deliveries);
    stream.add(record + QUEUE, place, 0, pending);
    stream.raise(record, PENDING_COUNT);
    if (!consumer) return;
    stream.add(consumer + PENDING, id, 0, pending);
    stream.raise(consumer, PENDING_COUNT);
  }

  /** The count of deliveries after one more. */
  redeliveries(pending: StreamRecord): Int64 {
    const count = this.stream.get(pending, DELIVERIES);
    return count < INT64_MAX ? sum(count, 1) : count;
  }

  release(pending: StreamRecord): void {
    const { stream, record } = this;
    const consumer = stream.linkOf(pending);
    if (consumer) {
      stream.remove(stream.find(consumer + PENDING, stream.idOf(pending)));
      stream.raise(consumer, PENDING_COUNT, -1);
    }
    stream.remove(stream.find(record + QUEUE, stream.getId(pending, QUEUED_AT)));
    stream.remove(pending);
    stream.raise(record, PENDING_COUNT, -1);
  }

  /** Tells whether the entry was pending. */
  acknowledge(id: Id): boolean {
    const pending = this.pending(id);
    if (pending) this.release(pending);
    return pending !== 0;
  }

  /** Whether counting on from `entriesRead` is right: it is known, and nothing ahead was deleted. */
  get canCount(): boolean {
    const deleted = this.stream.getId(this.stream.root, LAST_DELETED);
    return (
      this.entriesRead !== UNKNOWN &&
      (compareIds(deleted, FIRST_ID) === 0 || compareIds(this.lastId, deleted) > 0)
    );
  }
}

export const groupsOf = (stream: StreamValue): Group[] =>
  Array.from(stream.each(stream.root + GROUPS), (record) => new Group(stream, record));

/** How many entries were ever added up to `id`, where the stream's counters can tell. `first` is its first ID. */
export function entriesUpTo(stream: StreamValue, id: Id, first: Id): Int64 {
  const { root, size } = stream;
  const added = stream.get(root, ADDED);
  const deleted = stream.getId(root, LAST_DELETED);
  const toLast = compareIds(id, stream.lastId);
  if (added === 0 || (size === 0 && toLast <= 0)) return added;
  if (toLast > 0 || (compareIds(id, FIRST_ID) > 0 && compareIds(id, deleted) < 0)) return UNKNOWN;
  if (toLast === 0) return added;
  const toFirst = compareIds(id, first);
  return toFirst > 0 || compareIds(deleted, first) >= 0 ? UNKNOWN : sum(added, toFirst + 1 - size);
}
