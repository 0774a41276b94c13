import { tooManyArguments } from "../../errors.js";
import { type Args, quoted, READ } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import type { Int64 } from "../../numbers/int64.js";
import { arrayOf, bulk, counter, mapOf, type Result, Shaped, tuple } from "../../shape.js";
import {
  ADDED,
  BLOCKS,
  DUPLICATES,
  LAST_DELETED,
  MARK_SECONDS,
  MARKS_ADDED,
  MOST_MARKS,
  PRODUCERS,
  type StreamRecord,
  type StreamValue,
} from "../../wasm/values/stream.js";
import { firstIdOf, range, readEntries } from "../../wasm/values/stream-entries.js";
import { compareIds, FIRST_ID, idText, LAST_ID, sum } from "../../wasm/values/stream-id.js";
import { index, keyword } from "../shared/arguments.js";
import { container } from "../shared/container.js";
import {
  ACTIVE_AT,
  CONSUMER_COUNT,
  DELIVERIES,
  entriesUpTo,
  type Group,
  groupsOf,
  PENDING_COUNT,
  SEEN_AT,
  UNKNOWN,
} from "./group.js";
import { hasLapsed, marksOf, settingOf } from "./marks.js";
import { entriesShape, entryShape, requireGroupIn, requireStream } from "./type.js";
import { subcommandOf } from "./xgroup.js";

const DEFAULT_COUNT = 10;
const recordShape = mapOf(bulk, counter);
const recordsShape = arrayOf(recordShape);

/** Its values are integers unless they are text or Shaped. */
const pairsOf = (fields: Record<string, Result>): Result[] =>
  Object.entries(fields).flatMap(([name, value]) => [
    name,
    typeof value === "string" ? new Shaped(bulk, value) : value,
  ]);

const nameOf = (stream: StreamValue, record: StreamRecord): Result => new Shaped(bulk, stream.nameOf(record));

function lagOf(group: Group): Int64 | null {
  const { stream, lastId } = group;
  const { root, size } = stream;
  const first = firstIdOf(stream);
  if (size === 0) return 0;
  if (compareIds(lastId, first) < 0 && compareIds(stream.getId(root, LAST_DELETED), first) < 0) return size;
  const read = group.canCount ? group.entriesRead : entriesUpTo(stream, lastId, first);
  return read === UNKNOWN ? null : sum(stream.get(root, ADDED), read, -1);
}

const progressOf = (group: Group): Record<string, Result> => ({
  "last-delivered-id": idText(group.lastId),
  "entries-read": group.entriesRead === UNKNOWN ? null : group.entriesRead,
  lag: lagOf(group),
});

function describeFully(group: Group, count: number): Result {
  const { stream, record } = group;
  function pendingOf(owner: StreamRecord): Result {
    const rows: Result[] = [];
    for (const pending of group.eachPending(owner)) {
      const consumer = stream.linkOf(pending);
      const name = owner === record ? [new Shaped(bulk, consumer ? stream.nameOf(consumer) : "")] : [];
      const row = [
        idText(stream.idOf(pending)),
        ...name,
        group.deliveredAt(pending),
        stream.get(pending, DELIVERIES),
      ];
      if (rows.push(row) >= count) break;
    }
    return new Shaped(arrayOf(tuple(bulk, counter, counter, counter)), rows);
  }
  const consumers = group.consumers().map((consumer) =>
    pairsOf({
      name: nameOf(stream, consumer),
      "seen-time": group.signed(consumer, SEEN_AT),
      "active-time": group.signed(consumer, ACTIVE_AT),
      "pel-count": stream.get(consumer, PENDING_COUNT),
      pending: pendingOf(consumer),
    }),
  );
  return pairsOf({
    name: nameOf(stream, record),
    ...progressOf(group),
    "pel-count": stream.get(record, PENDING_COUNT),
    "nacked-count": group.givenBack().length,
    pending: pendingOf(record),
    consumers: new Shaped(recordsShape, consumers),
  });
}

function describeStream({ db, engine }: Frame, args: Args): Result {
  const stream = requireStream(db, args[1]);
  const { root } = stream;
  const isFull = args.length > 2;
  const hasCount = args.length === 5 && keyword(args[3]) === "COUNT";
  if (isFull && (keyword(args[2]) !== "FULL" || (args.length > 3 && !hasCount))) {
    throw tooManyArguments("xinfo", quoted(args[0]));
  }
  const asked = hasCount ? index(args[4]) : DEFAULT_COUNT;
  const count = asked < 0 ? DEFAULT_COUNT : asked || Infinity;
  const entries = (most: number, isReversed = false) =>
    readEntries(stream, range(stream, FIRST_ID, LAST_ID, most, isReversed));
  const edge = (isLast: boolean): Result =>
    stream.size ? new Shaped(entryShape, entries(1, isLast)[0]) : null;
  const blocks = [...stream.each(root + BLOCKS)].length;
  const groups = groupsOf(stream);
  const markCounts = Array.from(
    stream.each(root + PRODUCERS),
    (producer) =>
      marksOf(stream, producer).filter((mark) => !hasLapsed(stream, mark, engine.clock.now())).length,
  );
  return pairsOf({
    length: stream.size,
    "radix-tree-keys": blocks,
    "radix-tree-nodes": blocks + 1,
    "last-generated-id": idText(stream.lastId),
    "max-deleted-entry-id": idText(stream.getId(root, LAST_DELETED)),
    "entries-added": stream.get(root, ADDED),
    "recorded-first-entry-id": idText(firstIdOf(stream)),
    "idmp-duration": settingOf(stream, MARK_SECONDS),
    "idmp-maxsize": settingOf(stream, MOST_MARKS),
    "pids-tracked": markCounts.filter(Boolean).length,
    "iids-tracked": markCounts.reduce((total, each) => total + each, 0),
    "iids-added": stream.get(root, MARKS_ADDED),
    "iids-duplicates": stream.get(root, DUPLICATES),
    ...(isFull
      ? {
          entries: new Shaped(entriesShape, entries(count)),
          groups: new Shaped(
            recordsShape,
            groups.map((group) => describeFully(group, count)),
          ),
        }
      : { groups: groups.length, "first-entry": edge(false), "last-entry": edge(true) }),
  });
}

function describeGroups({ db }: Frame, args: Args): Result {
  const stream = requireStream(db, args[1]);
  return groupsOf(stream).map((group) =>
    pairsOf({
      name: nameOf(stream, group.record),
      consumers: stream.get(group.record, CONSUMER_COUNT),
      pending: stream.get(group.record, PENDING_COUNT),
      ...progressOf(group),
    }),
  );
}

function describeConsumers({ db, engine }: Frame, [, key, name]: Args): Result {
  const stream = requireStream(db, key);
  const group = requireGroupIn(stream, key, name);
  return group.consumers().map((consumer) => {
    const since = (field: number): number => {
      const time = Number(group.signed(consumer, field));
      return time < 0 ? -1 : Math.max(0, engine.clock.now() - time);
    };
    const pending = stream.get(consumer, PENDING_COUNT);
    return pairsOf({
      name: nameOf(stream, consumer),
      pending,
      idle: since(SEEN_AT),
      inactive: since(ACTIVE_AT),
    });
  });
}

const subcommand = subcommandOf("xinfo");

export const xinfo = container("xinfo", [
  subcommand("CONSUMERS <key> <group>", 4, READ, recordsShape, describeConsumers),
  subcommand("GROUPS <key>", 3, READ, recordsShape, describeGroups),
  subcommand("STREAM <key> [FULL [COUNT <n>]]", -3, READ, recordShape, describeStream),
]);
