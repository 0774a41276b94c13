// What can be done with entries that were delivered and not yet acknowledged.

import { error, syntaxError, wrongType } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  LOOKS_UP,
  oneKey,
  READ,
  WRITE,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { INT64_MAX, type Int64 } from "../../numbers/int64.js";
import { arrayOf, bulk, bulks, counter, integer, type Result, Shaped, tuple } from "../../shape.js";
import { PENDING, StreamValue } from "../../wasm/values/stream.js";
import { type Entry, entryAt, readEntries } from "../../wasm/values/stream-entries.js";
import { compareIds, FIRST_ID, type Id, idText, LAST_ID, sum } from "../../wasm/values/stream-id.js";
import { index, int64, integerIn, keyword, required } from "../shared/arguments.js";
import { repeatsFrom } from "../shared/variadic.js";
import { Delivery } from "./delivery.js";
import { DELIVERIES, PENDING_COUNT } from "./group.js";
import { asId, parseBound, parseId, parseIds } from "./ids.js";
import { repeatsAfterIds } from "./removing.js";
import { entriesShape, findGroup, findStream, inQuotes, noGroup, requireGroup, streamType } from "./type.js";

const LOOKS_A_CLAIM = 10;
const summaryShape = tuple(integer, bulk, bulk, arrayOf(bulks));

function xack(frame: Frame, [key, name, ...ids]: Args): number {
  const group = findGroup(findStream(frame.db, key), name);
  const count = group ? parseIds(ids).filter((id) => group.acknowledge(id)).length : 0;
  frame.changes += count;
  return count;
}

function xnack(frame: Frame, args: Args): number {
  const group = requireGroup(frame.db, args[0], args[1]);
  const { stream } = group;
  const mode = keyword(args[2]);
  if (!["SILENT", "FAIL", "FATAL"].includes(mode)) throw error("mode must be SILENT, FAIL, or FATAL");
  let ids: Args | undefined;
  let isForced = false;
  let stated: Int64 | undefined;
  for (let at = 3; at < args.length; at++) {
    const word = keyword(args[at]);
    const hasValue = at + 1 < args.length;
    if (word === "IDS" && hasValue) {
      const count = integerIn(args[++at], 1, 2 ** 31 - 1, "numids must be a positive integer");
      ids = args.slice(at + 1, at + 1 + count);
      if (ids.length < count) throw error("number of IDs doesn't match numids");
      at += count;
    } else if (word === "RETRYCOUNT" && hasValue) {
      stated = int64(args[++at]);
      if (stated < 0) throw error("Invalid RETRYCOUNT value, must be >= 0");
    } else if (word === "FORCE") {
      isForced = true;
    } else {
      throw error(`Unrecognized XNACK option ${inQuotes(args[at])}`);
    }
  }
  if (!ids) throw error("syntax error, expected IDS keyword");
  return parseIds(ids).filter((id) => {
    const pending = group.pending(id);
    if (!pending && !(isForced && entryAt(stream, id))) return false;
    const count = pending && stream.get(pending, DELIVERIES);
    group.assign(
      id,
      0,
      0,
      stated ?? (mode === "FATAL" ? INT64_MAX : mode === "SILENT" && count ? sum(count, -1) : count),
    );
    return ++frame.changes;
  }).length;
}

function summarize({ db }: Frame, [key, name]: Args): Result {
  const group = requireGroup(db, key, name);
  const { stream, record } = group;
  const count = stream.count(record, PENDING_COUNT);
  if (count === 0) return [0, null, null, null];
  const edge = (id: Id, side: number): string => idText(stream.idOf(stream.find(record + PENDING, id, side)));
  const owners = group
    .consumers()
    .map((consumer) => [stream.nameOf(consumer), stream.get(consumer, PENDING_COUNT)]);
  return [count, edge(FIRST_ID, 1), edge(LAST_ID, -1), owners.filter(([, owned]) => owned)];
}

function xpending(frame: Frame, args: Args): Result {
  if (args.length === 2) return new Shaped(summaryShape, summarize(frame, args));
  if (args.length < 5 || args.length > 8) throw syntaxError();
  const at = keyword(args[2]) === "IDLE" ? 4 : 2;
  const leastIdle = at > 2 ? index(args[3]) : 0;
  const count = index(required(args, at + 2));
  const low = parseBound(args[at], false);
  const high = parseBound(args[at + 1], true);
  const group = requireGroup(frame.db, args[0], args[1]);
  const { stream } = group;
  const owner = at + 3 < args.length ? group.consumer(args[at + 3]) : group.record;
  const replies: Result[] = [];
  for (const pending of owner ? group.eachPending(owner, low) : []) {
    const id = stream.idOf(pending);
    if (replies.length >= count || compareIds(id, high) > 0) break;
    const consumer = stream.linkOf(pending);
    const idle = consumer ? Math.max(0, frame.engine.clock.now() - group.deliveredAt(pending)) : -1;
    if (consumer && idle < leastIdle) continue;
    replies.push([
      idText(id),
      consumer ? stream.nameOf(consumer) : "",
      idle,
      stream.get(pending, DELIVERIES),
    ]);
  }
  return replies;
}

const claimedReply = (stream: StreamValue, entries: Entry[], isIdsOnly: boolean): Result =>
  isIdsOnly
    ? new Shaped(
        bulks,
        entries.map(({ id }) => idText(id)),
      )
    : readEntries(stream, entries);

function xclaim(frame: Frame, args: Args): Result {
  const [key, groupName, name] = args;
  const group = requireGroup(frame.db, key, groupName);
  const { stream } = group;
  const leastIdle = index(args[3], "Invalid min-idle-time argument for XCLAIM");
  const now = frame.engine.clock.now();
  const ids: Id[] = [];
  let at = 4;
  for (; at < args.length && asId(args[at]); at++) ids.push(parseId(args[at]));
  let time = now;
  let stated: Int64 = -1;
  let last = FIRST_ID;
  let isForced = false;
  let isIdsOnly = false;
  for (; at < args.length; at++) {
    const word = keyword(args[at]);
    const hasValue = at + 1 < args.length;
    const value = (): Int64 => int64(args[++at], `Invalid ${word} option argument for XCLAIM`);
    if (word === "FORCE") isForced = true;
    else if (word === "JUSTID") isIdsOnly = true;
    else if (word === "IDLE" && hasValue) time = now - Number(value());
    else if (word === "TIME" && hasValue) time = Number(value());
    else if (word === "RETRYCOUNT" && hasValue) stated = value();
    else if (word === "LASTID" && hasValue) last = parseId(args[++at]);
    else throw error(`Unrecognized XCLAIM option ${inQuotes(args[at])}`);
  }
  if (time < 0 || (time > now && !frame.isReplaying) || time >= Number.MAX_SAFE_INTEGER) time = now;

  const delivery = new Delivery(frame, group, key, groupName, name);
  if (compareIds(last, group.lastId) > 0) {
    group.moveTo(last, group.entriesRead);
    delivery.feedPosition();
  }
  const claimed: Entry[] = [];
  for (const id of ids) {
    const entry = entryAt(stream, id);
    const pending = group.pending(id);
    if (!entry) {
      delivery.forget(id);
    } else if (pending ? delivery.isIdle(pending, leastIdle) : isForced) {
      const kept = pending ? stream.get(pending, DELIVERIES) : 1;
      delivery.hand(
        id,
        stated >= 0 ? stated : isIdsOnly ? kept : pending ? group.redeliveries(pending) : 2,
        time,
      );
      claimed.push(entry);
    }
  }
  return claimedReply(stream, claimed, isIdsOnly);
}

function xautoclaim(frame: Frame, args: Args): Result {
  const [key, groupName, name] = args;
  // Redis looks the key up first, and checks its type last.
  const { db } = frame;
  const cell = db.find(key);
  const leastIdle = index(args[3], "Invalid min-idle-time argument for XAUTOCLAIM");
  const start = parseBound(args[4], false);
  let count = 100;
  let isIdsOnly = false;
  for (let at = 5; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "COUNT") count = integerIn(required(args, ++at), 1, INT64_MAX / 16n, "COUNT must be > 0");
    else if (word === "JUSTID") isIdsOnly = true;
    else throw syntaxError();
  }
  if (cell !== 0 && db.typeOf(cell) !== streamType) throw wrongType();
  const group = cell !== 0 && findGroup(StreamValue.at(db.core, cell), groupName);
  if (!group) throw noGroup(key, groupName);
  const { stream } = group;
  const delivery = new Delivery(frame, group, key, groupName, name);
  const claimed: Entry[] = [];
  const gone: string[] = [];
  let looks = count * LOOKS_A_CLAIM;
  let cursor = FIRST_ID;
  for (const pending of group.eachPending(group.record, start)) {
    const id = stream.idOf(pending);
    if (looks-- === 0 || claimed.length + gone.length === count) {
      cursor = id;
      break;
    }
    const entry = entryAt(stream, id);
    if (!entry) {
      delivery.forget(id);
      gone.push(idText(id));
    } else if (delivery.isIdle(pending, leastIdle)) {
      delivery.hand(id, isIdsOnly ? stream.get(pending, DELIVERIES) : group.redeliveries(pending));
      claimed.push(entry);
    }
  }
  return [idText(cursor), claimedReply(stream, claimed, isIdsOnly), gone];
}

export const pendingCommands: Command[] = [
  command("xack", -4, LOOKS_UP | WRITE | FAST, oneKey, integer, xack, repeatsFrom(2)),
  command("xnack", -7, WRITE | FAST, oneKey, integer, xnack, repeatsAfterIds),
  command("xpending", -3, READ, oneKey, arrayOf(tuple(bulk, bulk, integer, counter)), xpending),
  command("xclaim", -6, LOOKS_UP | WRITE | FAST, oneKey, entriesShape, xclaim),
  command("xautoclaim", -6, LOOKS_UP | WRITE | FAST, oneKey, tuple(bulk, entriesShape, bulks), xautoclaim),
];
