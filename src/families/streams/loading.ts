// Reads the forms that saved.ts describes. Nothing in them is trusted: every node is checked and written anew.

import { type Bulk, toBytes } from "../../bytes.js";
import type { Int64 } from "../../numbers/int64.js";
import { Malformed } from "../../rdb/format.js";
import { listpack } from "../../rdb/packed.js";
import type { Reader } from "../../rdb/reader.js";
import type { Core } from "../../wasm/core.js";
import { ADDED, DUPLICATES, LAST, LAST_DELETED, MARKS_ADDED, StreamValue } from "../../wasm/values/stream.js";
import {
  firstIdOf,
  HAS_BLOCKS_NAMES,
  IS_DELETED,
  loadBlock,
  offsetId,
} from "../../wasm/values/stream-entries.js";
import { compareIds, type Id, idText, readUint64 } from "../../wasm/values/stream-id.js";
import { writeInteger, writeText } from "../../wasm/values/stream-items.js";
import { asInt64 } from "../shared/arguments.js";
import { entriesUpTo, Group } from "./group.js";
import { addMark, SETTINGS, settingOf } from "./marks.js";

const ID_BYTES = 16;
const BEFORE_ALL: Id = [-1, 0];

function check(holds: unknown): asserts holds {
  if (!holds) throw new Malformed("a stream is not valid");
}

function idIn(bytes: Uint8Array): Id {
  check(bytes.length === ID_BYTES);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return [readUint64(view, 0), readUint64(view, 8)];
}

function repeat(reader: Reader, step: () => void): void {
  for (let left = reader.length(); left > 0; left--) step();
}

/** Gives the node's last ID. */
function readNode(stream: StreamValue, reader: Reader, previous: Id): Id {
  const base = idIn(toBytes(reader.string()));
  const packed = toBytes(reader.string());
  const items = listpack(packed);
  // No item grows, since each is written in its shortest form.
  const bytes = new Uint8Array(packed.length);
  const view = new DataView(bytes.buffer);
  let at = 0;
  const copy = (item = items()): Bulk => {
    check(item !== undefined);
    at = typeof item === "number" ? writeInteger(view, at, item) : writeText(view, at, item);
    return item;
  };
  const integer = (item?: Bulk): Int64 => {
    const value = asInt64(copy(item));
    check(value !== undefined);
    return value;
  };
  const copyCounted = (count: number): number => {
    check(count >= 0);
    for (let left = count; left > 0; left--) copy();
    return count;
  };

  const stated = [integer(), integer()];
  const counts = [0, 0];
  at = 0;
  const names = copyCounted(Number(integer()));
  check(integer() === 0 && compareIds(base, previous) > 0);
  let last = previous;
  for (let item = items(); item !== undefined; item = items()) {
    const flags = Number(integer(item));
    const id = offsetId(base, integer(), integer());
    check(flags >= 0 && flags < 4 && compareIds(id, last) > 0 && compareIds(id, base) >= 0);
    const count = flags & HAS_BLOCKS_NAMES ? copyCounted(names) : copyCounted(2 * Number(integer())) + 1;
    check(integer() === count + 3);
    counts[flags & IS_DELETED]++;
    last = id;
  }
  check(counts.every((count, index) => count === stated[index]));
  if (counts[0] > 0) loadBlock(stream, base, bytes.subarray(0, at), counts[0], counts[1]);
  return last;
}

const readId = (reader: Reader): Id => [reader.exactLength(), reader.exactLength()];

function readGroup(stream: StreamValue, reader: Reader, generation: number): void {
  const group = Group.create(stream, reader.string());
  check(group);
  const last = readId(reader);
  group.moveTo(last, generation > 1 ? reader.exactLength() : entriesUpTo(stream, last, firstIdOf(stream)));

  // The owners come after the entries, which must join the queue in the order in which they are listed.
  const pending = new Map<string, { id: Id; time: number; deliveries: Int64; owner?: number }>();
  repeat(reader, () => {
    const id = idIn(reader.take(ID_BYTES));
    check(!pending.has(idText(id)));
    const time = Math.min(Math.max(0, Number(reader.int64())), Number.MAX_SAFE_INTEGER - 1);
    pending.set(idText(id), { id, time, deliveries: reader.exactLength() });
  });
  const readOwned = (owner: number): void =>
    repeat(reader, () => {
      const found = pending.get(idText(idIn(reader.take(ID_BYTES))));
      check(found && found.owner === undefined);
      found.owner = owner;
      if (!owner) group.assign(found.id, 0, 0, found.deliveries);
    });
  repeat(reader, () => {
    const name = reader.string();
    const seenAt = reader.int64();
    check(!group.consumer(name));
    readOwned(group.addConsumer(name, seenAt, generation > 2 ? reader.int64() : seenAt));
  });
  if (generation > 4) readOwned(0);
  for (const { id, time, deliveries, owner } of pending.values()) {
    check(owner !== undefined);
    if (owner) group.assign(id, owner, time, deliveries);
  }
}

export function readStream(core: Core, reader: Reader, generation: number): StreamValue {
  const stream = StreamValue.draft(core);
  const { root } = stream;
  let last = BEFORE_ALL;
  repeat(reader, () => {
    last = readNode(stream, reader, last);
  });
  check(reader.length() === stream.size);
  stream.setId(root, LAST, readId(reader));
  if (generation > 1) {
    // The first ID, which the entries tell.
    readId(reader);
    stream.setId(root, LAST_DELETED, readId(reader));
  }
  check(compareIds(stream.lastId, last) >= 0);
  stream.set(root, ADDED, generation > 1 ? reader.exactLength() : stream.size);
  repeat(reader, () => readGroup(stream, reader, generation));
  if (generation < 4) return stream;

  for (const [field, , highest] of SETTINGS) {
    const value = reader.length();
    check(value > 0 && value <= highest);
    if (value !== settingOf(stream, field)) stream.set(root, field, value);
  }
  repeat(reader, () => {
    const producer = reader.string();
    repeat(reader, () => addMark(stream, producer, reader.string(), readId(reader)));
  });
  for (const field of [MARKS_ADDED, DUPLICATES]) stream.set(root, field, reader.exactLength());
  return stream;
}
