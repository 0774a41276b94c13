// What XADD IDMP remembers. A mark ties a producer's own ID for a message to the entry that it became.

import type { Bulk } from "../../bytes.js";
import {
  MARK_SECONDS,
  MARKS,
  MOST_MARKS,
  PRODUCERS,
  QUEUE,
  type StreamRecord,
  type StreamValue,
} from "../../wasm/values/stream.js";
import type { Id } from "../../wasm/values/stream-id.js";

/** A producer's field. */
const MARK_COUNT = 0;
// A mark's.
export const ENTRY_ID = 0;
const TURN = 2;

const DEFAULT_SETTING = 100;
/** By the root's field: XCFGSET's word, the highest value, and its unit. */
export const SETTINGS = [
  [MARK_SECONDS, "IDMP-DURATION", 86_400, "seconds"],
  [MOST_MARKS, "IDMP-MAXSIZE", 10_000, "entries"],
] as const;

export const settingOf = (stream: StreamValue, field: number): number =>
  stream.count(stream.root, field) || DEFAULT_SETTING;

export function findMark(stream: StreamValue, producerName: Bulk, name: Bulk): StreamRecord {
  const producer = stream.find(stream.root + PRODUCERS, producerName);
  return producer && stream.find(producer + MARKS, name);
}

/** The oldest first. */
export const marksOf = (stream: StreamValue, producer: StreamRecord): StreamRecord[] =>
  Array.from(stream.each(producer + QUEUE), (queued) => stream.linkOf(queued));

function removeMark(stream: StreamValue, mark: StreamRecord): void {
  const producer = stream.linkOf(mark);
  const serial = stream.get(mark, TURN);
  stream.remove(stream.find(producer + QUEUE, [0, serial]));
  stream.remove(stream.find(stream.root + QUEUE, [stream.get(mark, ENTRY_ID), serial]));
  stream.remove(mark);
  if (stream.raise(producer, MARK_COUNT, -1) === 0) stream.remove(producer);
}

/** It replaces a mark of that name, and the producer's oldest if there are too many. */
export function addMark(stream: StreamValue, producerName: Bulk, name: Bulk, id: Id): void {
  const { root } = stream;
  const old = findMark(stream, producerName, name);
  if (old) removeMark(stream, old);
  const producer =
    stream.find(root + PRODUCERS, producerName) || stream.add(root + PRODUCERS, producerName, 1);
  const mark = stream.add(producer + MARKS, name, TURN + 1, producer);
  const serial = stream.nextSerial();
  stream.setId(mark, ENTRY_ID, id);
  stream.set(mark, TURN, serial);
  stream.add(producer + QUEUE, [0, serial], 0, mark);
  stream.add(root + QUEUE, [id[0], serial], 0, mark);
  if (stream.raise(producer, MARK_COUNT) > settingOf(stream, MOST_MARKS)) {
    removeMark(stream, stream.linkOf(stream.find(producer + QUEUE, "", 1)));
  }
}

export const hasLapsed = (stream: StreamValue, mark: StreamRecord, now: number): boolean =>
  stream.get(mark, ENTRY_ID) <= now - 1000 * settingOf(stream, MARK_SECONDS);

export function removeLapsedMarks(stream: StreamValue, now: number): void {
  for (const queued of stream.each(stream.root + QUEUE)) {
    if (!hasLapsed(stream, stream.linkOf(queued), now)) break;
    removeMark(stream, stream.linkOf(queued));
  }
}
