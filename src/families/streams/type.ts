import type { Bulk } from "../../bytes.js";
import { noSuchKey } from "../../errors.js";
import { quoted } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import { valueType } from "../../kernel/value-type.js";
import { Reader } from "../../rdb/reader.js";
import { concatenate, Writer } from "../../rdb/writer.js";
import { ReplyError } from "../../reply-error.js";
import { arrayOf, bulk, bulks, counter, integer, tuple } from "../../shape.js";
import { runToEnd } from "../../steps.js";
import type { Core } from "../../wasm/core.js";
import { STREAM } from "../../wasm/layout.js";
import type { Cell } from "../../wasm/records.js";
import { GROUPS, StreamValue } from "../../wasm/values/stream.js";
import { copyEmptyBlocks } from "../../wasm/values/stream-entries.js";
import type { Value } from "../../wasm/values/value.js";
import { Group } from "./group.js";
import { savedStream, writeStream } from "./saved.js";

/** By way of the saved form, since records point at one another. */
function copy(core: Core, cell: Cell): Value {
  const chunks: Uint8Array[] = [];
  const writer = new Writer((chunk) => chunks.push(chunk));
  const source = new StreamValue(core, cell);
  runToEnd(writeStream(writer, source));
  writer.end();
  const load = savedStream.loaders[savedStream.typeOf(core, cell)];
  const draft = load(core, new Reader(concatenate(chunks)), 0) as StreamValue;
  copyEmptyBlocks(source, draft);
  return draft;
}

export const streamType = valueType({
  name: "stream",
  encodings: { [STREAM]: "stream" },
  copy,
  saved: savedStream,
});

/** XREADGROUP's CLAIM adds the idle time and the count of deliveries. */
export const entryShape = tuple(bulk, bulks, integer, counter);
export const entriesShape = arrayOf(entryShape);

export function findStream(db: Database, key: Bulk): StreamValue | undefined {
  const cell = db.read(key, streamType);
  return cell === 0 ? undefined : StreamValue.at(db.core, cell);
}

export function requireStream(db: Database, key: Bulk): StreamValue {
  const stream = findStream(db, key);
  if (!stream) throw noSuchKey();
  return stream;
}

export const createStream = (db: Database, key: Bulk): StreamValue =>
  StreamValue.at(db.core, db.create(key, STREAM));

export function findGroup(stream: StreamValue | undefined, name: Bulk): Group | undefined {
  const record = stream?.find(stream.root + GROUPS, name);
  return stream && record ? new Group(stream, record) : undefined;
}

const LONGEST_QUOTED = 4096;
export const inQuotes = (arg: Bulk): string => `'${quoted(arg, LONGEST_QUOTED)}'`;

export const noGroup = (key: Bulk, name: Bulk, where = ""): ReplyError =>
  new ReplyError(`NOGROUP No such key ${inQuotes(key)} or consumer group ${inQuotes(name)}${where}`);

export function requireGroup(db: Database, key: Bulk, name: Bulk, where = ""): Group {
  const group = findGroup(findStream(db, key), name);
  if (group) return group;
  throw noGroup(key, name, where);
}

/** The same in XGROUP's and XINFO's words. */
export function requireGroupIn(stream: StreamValue, key: Bulk, name: Bulk): Group {
  const group = findGroup(stream, name);
  if (group) return group;
  throw new ReplyError(`NOGROUP No such consumer group ${inQuotes(name)} for key name ${inQuotes(key)}`);
}
