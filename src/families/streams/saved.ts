// Streams in RDB. Each of the five generations adds to the one before:
//
//   1   nodes, the length, the last ID, and groups with their pending entries and consumers
//   2   the first ID, the last deleted ID, the count ever added, and each group's count of entries read
//   3   when each consumer was last active
//   4   marks
//   5   the entries that each group was given back

import type { SavedForm } from "../../kernel/value-type.js";
import type { Int64 } from "../../numbers/int64.js";
import { STREAM_TYPES } from "../../rdb/format.js";
import type { Writer } from "../../rdb/writer.js";
import type { Steps } from "../../steps.js";
import { BATCH } from "../../wasm/layout.js";
import {
  ADDED,
  BLOCKS,
  DUPLICATES,
  LAST_DELETED,
  MARKS_ADDED,
  PRODUCERS,
  type StreamRecord,
  StreamValue,
} from "../../wasm/values/stream.js";
import { DEAD, firstIdOf, itemsOf, LIVE } from "../../wasm/values/stream-entries.js";
import { type Id, unsigned, writeUint64 } from "../../wasm/values/stream-id.js";
import { writeInteger } from "../../wasm/values/stream-items.js";
import {
  ACTIVE_AT,
  CONSUMER_COUNT,
  DELIVERIES,
  type Group,
  groupsOf,
  PENDING_COUNT,
  SEEN_AT,
} from "./group.js";
import { readStream } from "./loading.js";
import { ENTRY_ID, marksOf, SETTINGS, settingOf } from "./marks.js";

const scratch = new Uint8Array(24);
const scratchView = new DataView(scratch.buffer);

/** The oldest that loses nothing, so that as many servers as can be load it. */
function generationOf(stream: StreamValue): number {
  const groups = groupsOf(stream);
  const hasMarks = [...SETTINGS.map(([field]) => field), MARKS_ADDED].some((field) =>
    stream.get(stream.root, field),
  );
  if (
    hasMarks ||
    stream.find(stream.root + PRODUCERS, "", 1) ||
    groups.some((group) => group.givenBack().length)
  )
    return 5;
  return groups.some(({ record }) => stream.get(record, CONSUMER_COUNT)) ? 3 : 2;
}

function bytesOf(id: Id): Uint8Array {
  writeUint64(scratchView, 0, id[0]);
  writeUint64(scratchView, 8, id[1]);
  return scratch.subarray(0, 16);
}

export function* writeStream(writer: Writer, stream: StreamValue): Steps {
  const { root } = stream;
  const generation = generationOf(stream);
  const numbers = (...values: Int64[]): void => {
    for (const value of values) writer.length(unsigned(value));
  };
  const name = (record: StreamRecord): void => writer.string(stream.nameOf(record));

  function* writePending(group: Group, owner: StreamRecord): Steps {
    let written = 0;
    numbers(stream.get(owner, PENDING_COUNT));
    for (const pending of group.eachPending(owner)) {
      writer.copy(bytesOf(stream.idOf(pending)));
      if (owner === group.record) {
        writer.int64(group.deliveredAt(pending));
        numbers(stream.get(pending, DELIVERIES));
      }
      if (++written % BATCH === 0) yield;
    }
  }

  const blocks = [...stream.each(root + BLOCKS)].filter((block) => stream.get(block, LIVE));
  numbers(blocks.length);
  for (const block of blocks) {
    writer.string(bytesOf(stream.idOf(block)));
    // A listpack: its size, a mark that its items are not counted, the items, and an end.
    const head = writeInteger(
      scratchView,
      writeInteger(scratchView, 6, stream.get(block, LIVE)),
      stream.get(block, DEAD),
    );
    const items = itemsOf(stream, block);
    scratchView.setUint32(0, head + items.length + 1, true);
    scratchView.setInt16(4, -1);
    numbers(head + items.length + 1);
    writer.copy(scratch, 0, head);
    writer.copy(items);
    writer.byte(255);
    yield;
  }

  const groups = groupsOf(stream);
  numbers(stream.size, ...stream.lastId, ...firstIdOf(stream), ...stream.getId(root, LAST_DELETED));
  numbers(stream.get(root, ADDED), groups.length);
  for (const group of groups) {
    name(group.record);
    numbers(...group.lastId, group.entriesRead);
    yield* writePending(group, group.record);
    numbers(stream.get(group.record, CONSUMER_COUNT));
    for (const consumer of group.consumers()) {
      name(consumer);
      writer.int64(stream.get(consumer, SEEN_AT));
      writer.int64(stream.get(consumer, ACTIVE_AT));
      yield* writePending(group, consumer);
    }
    if (generation < 5) continue;
    const givenBack = group.givenBack();
    numbers(givenBack.length);
    for (const pending of givenBack) writer.copy(bytesOf(stream.idOf(pending)));
  }

  if (generation < 4) return;
  const producers = [...stream.each(root + PRODUCERS)];
  numbers(...SETTINGS.map(([field]) => settingOf(stream, field)), producers.length);
  for (const producer of producers) {
    const marks = marksOf(stream, producer);
    name(producer);
    numbers(marks.length);
    for (const mark of marks) {
      name(mark);
      numbers(...stream.getId(mark, ENTRY_ID));
    }
    yield;
  }
  numbers(stream.get(root, MARKS_ADDED), stream.get(root, DUPLICATES));
}

export const savedStream: SavedForm = {
  typeOf: (core, cell) => STREAM_TYPES[generationOf(new StreamValue(core, cell)) - 1],
  save: (writer, core, cell) => writeStream(writer, new StreamValue(core, cell)),
  loaders: Object.fromEntries(
    STREAM_TYPES.map((type, index) => [type, (core, reader) => readStream(core, reader, index + 1)]),
  ),
};
