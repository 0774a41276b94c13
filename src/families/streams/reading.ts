import { type Bulk, detach } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  LOOKS_UP,
  oneKey,
  READ,
  type Waiting,
  WRITE,
} from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { ReplySize } from "../../kernel/reply-size.js";
import { INT64_MAX } from "../../numbers/int64.js";
import { bulk, integer, nestedMapOf, type Result } from "../../shape.js";
import { checkReplySize } from "../../wasm/values/collection.js";
import { QUEUE, type StreamValue } from "../../wasm/values/stream.js";
import { type Entry, entryAt, firstIdOf, range, readEntries } from "../../wasm/values/stream-entries.js";
import {
  adjacent,
  compareIds,
  FIRST_ID,
  type Id,
  idText,
  LAST_ID,
  sum,
} from "../../wasm/values/stream-id.js";
import { index, keyword, required } from "../shared/arguments.js";
import { Delivery } from "./delivery.js";
import { DELIVERIES, entriesUpTo } from "./group.js";
import { idArgument, parseBound, parseId } from "./ids.js";
import { entriesShape, findStream, requireGroup, streamType } from "./type.js";

/** No write tells when a pending entry has been idle for long enough, so a read that claims looks this often. */
const CLAIM_INTERVAL = 100;
/** How many arguments each option of a read has, with its word. */
const OPTION_WIDTHS: Record<string, number> = { NOACK: 1, BLOCK: 2, CLAIM: 2, COUNT: 2, GROUP: 3 };

function ranging(name: string, isReversed: boolean): Command {
  return command(name, -4, READ, oneKey, entriesShape, ({ db }, args) => {
    const low = parseBound(args[isReversed ? 2 : 1], false);
    const high = parseBound(args[isReversed ? 1 : 2], true);
    let count = Infinity;
    for (let at = 3; at < args.length; at += 2) {
      if (keyword(args[at]) !== "COUNT") throw syntaxError();
      count = index(required(args, at + 1));
    }
    const stream = findStream(db, args[0]);
    if (!stream) return [];
    return count > 0 ? readEntries(stream, range(stream, low, high, count, isReversed)) : null;
  });
}

interface Read {
  keys: Args;
  ids: Args;
  count: number;
  timeout?: number;
  leastIdle?: number;
  names?: [group: Bulk, consumer: Bulk];
  skipsPending?: boolean;
}

function parseRead(args: Args, hasGroup: boolean, now: () => number): Read {
  const read: Read = { keys: [], ids: [], count: Infinity };
  for (let at = 0; at < args.length; at++) {
    const word = keyword(args[at]);
    const left = args.length - at - 1;
    if (!hasGroup && (word === "NOACK" || (word === "CLAIM" && left) || (word === "GROUP" && left > 1))) {
      throw error(`The ${word} option is only supported by XREADGROUP. You called XREAD instead.`);
    }
    if (word === "NOACK") {
      read.skipsPending = true;
    } else if (word === "GROUP" && left > 1) {
      read.names = [args[++at], args[++at]];
    } else if (word === "COUNT" && left) {
      read.count = Math.max(0, index(args[++at])) || Infinity;
    } else if (word === "CLAIM" && left) {
      read.leastIdle = index(args[++at], "min-idle-time is not an integer or out of range");
      if (read.leastIdle < 0) throw error("min-idle-time must be a positive integer");
    } else if (word === "BLOCK" && left) {
      read.timeout = index(args[++at], "timeout is not an integer or out of range");
      if (read.timeout < 0) throw error("timeout is negative");
      if (read.timeout + now() > INT64_MAX) throw error("timeout is out of range");
    } else if (word === "STREAMS" && left) {
      if (left % 2) {
        const [name, ids] = hasGroup ? ["xreadgroup", "ID or '>'"] : ["xread", "ID, '+', or '$'"];
        throw error(`Unbalanced '${name}' list of streams: for each stream key an ${ids} must be specified.`);
      }
      if (hasGroup && !read.names) throw error("Missing GROUP option for XREADGROUP");
      read.keys = args.slice(at + 1, -left / 2);
      read.ids = args.slice(-left / 2);
      return read;
    } else {
      break;
    }
  }
  throw syntaxError();
}

function entriesAfter(stream: StreamValue, id: Id, count: number): Entry[] {
  return compareIds(id, stream.lastId) < 0 && count > 0
    ? range(stream, adjacent(id, 1) as Id, LAST_ID, count)
    : [];
}

/** Checks one stream's arguments, and gives what reads it: its entries, or null to leave it out of the reply. */
type Plan = (frame: Frame, read: Read, key: Bulk, id: Bulk) => () => Result;

const orNull = (entries: Result[]): Result => (entries.length > 0 ? entries : null);

const planRead: Plan = ({ db }, { count }, key, id) => {
  const stream = findStream(db, key);
  const word = idArgument(id);
  if (word === ">") {
    throw error(
      "The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.",
    );
  }
  const after = word === "$" || word === "+" ? LAST_ID : parseId(id);
  return () => {
    if (!stream) return null;
    const entries =
      word === "+" ? range(stream, FIRST_ID, LAST_ID, 1, true) : entriesAfter(stream, after, count);
    return orNull(readEntries(stream, entries));
  };
};

function readHistory(delivery: Delivery, after: Id, count: number): Result[] {
  const { group, consumer, now } = delivery;
  const { stream } = group;
  const replies: Result[] = [];
  for (const pending of group.eachPending(consumer, adjacent(after, 1))) {
    const id = stream.idOf(pending);
    const entry = entryAt(stream, id);
    if (entry) delivery.hand(id, group.redeliveries(pending), now, false);
    if (replies.push(entry ? readEntries(stream, [entry])[0] : [idText(id), null]) >= count) break;
  }
  return replies;
}

function claimIdle(delivery: Delivery, leastIdle: number, count: number): Result[] {
  const { group, now } = delivery;
  const { stream } = group;
  const idle: [number, Entry][] = [];
  for (const queued of stream.each(group.record + QUEUE)) {
    const pending = stream.linkOf(queued);
    if (idle.length >= count || now - group.deliveredAt(pending) < leastIdle) break;
    const entry = entryAt(stream, stream.idOf(pending));
    if (entry) idle.push([pending, entry]);
  }
  return idle.map(([pending, entry]) => {
    const reply = [
      ...readEntries(stream, [entry])[0],
      now - group.deliveredAt(pending),
      stream.get(pending, DELIVERIES),
    ];
    delivery.hand(entry.id, group.redeliveries(pending));
    return reply;
  });
}

function readNew(delivery: Delivery, { count, leastIdle, skipsPending }: Read): Result[] {
  const { group } = delivery;
  const { stream } = group;
  const claimed = leastIdle === undefined ? [] : claimIdle(delivery, leastIdle, count);
  const entries = entriesAfter(stream, group.lastId, count - claimed.length);
  if (entries.length === 0) return claimed;
  const first = firstIdOf(stream);
  for (const { id } of entries) {
    const counts = group.canCount && compareIds(group.lastId, first) >= 0;
    group.moveTo(id, counts ? sum(group.entriesRead, 1) : entriesUpTo(stream, id, first));
    if (!skipsPending) delivery.hand(id, 1);
  }
  delivery.feedPosition();
  const replies = readEntries(stream, entries);
  return leastIdle === undefined ? replies : [...claimed, ...replies.map((reply) => [...reply, 0, 0])];
}

const planGroupRead: Plan = (frame, read, key, id) => {
  const [groupName, name] = read.names as Bulk[];
  const group = requireGroup(frame.db, key, groupName, " in XREADGROUP with GROUP option");
  const word = idArgument(id);
  if (word === "$" || word === "+") {
    throw error(
      `The ${word} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${word} ID would just return an empty result set.`,
    );
  }
  const after = word === ">" ? LAST_ID : parseId(id);
  return () => {
    const delivery = new Delivery(frame, group, key, groupName, name);
    if (compareIds(after, LAST_ID) === 0) return orNull(readNew(delivery, read));
    // As in Redis, no stream that follows a read of history is claimed from.
    read.leastIdle = undefined;
    return readHistory(delivery, after, read.count);
  };
};

function reading(name: string, arity: number, flags: number, plan: Plan): Command {
  const hasGroup = flags !== READ;
  const run = (frame: Frame, args: Args): Result => {
    const read = parseRead(args, hasGroup, () => frame.engine.clock.now());
    const readers = read.keys.map((key, at) => plan(frame, read, key, read.ids[at]));
    const reply: Result[] = [];
    const size = new ReplySize();
    readers.forEach((reader, at) => {
      // Redis looks each key up twice, which its counts and notifications show.
      frame.db.find(read.keys[at]);
      const entries = reader();
      // One stream checks its own size, but a command may name it any number of times.
      if (readers.length > 1) checkReplySize(size.add(entries).elements);
      if (entries) reply.push(detach(read.keys[at]), entries);
    });
    return orNull(reply);
  };

  function blocking(args: Args, db: Database): Waiting | undefined {
    const { keys, ids, timeout, leastIdle } = parseRead(args, hasGroup, () => 0);
    if (timeout === undefined) return undefined;
    // "$" means what it did when the wait began.
    const fixed = db.engine.maintain(() =>
      ids.map((id, at) =>
        idArgument(id) === "$" ? idText(findStream(db, keys[at])?.lastId ?? FIRST_ID) : id,
      ),
    );
    return {
      keys,
      type: hasGroup ? undefined : streamType,
      timeout,
      args: [...args.slice(0, -ids.length), ...fixed],
      interval: leastIdle === undefined ? undefined : CLAIM_INTERVAL,
    };
  }

  function find(args: Args): Bulk[] {
    let at = 0;
    while (OPTION_WIDTHS[keyword(args[at])]) at += OPTION_WIDTHS[keyword(args[at])];
    const count = (args.length - at - 1) / 2;
    return count % 1 || keyword(args[at]) !== "STREAMS" ? [] : args.slice(at + 1, at + 1 + count);
  }
  return command(
    name,
    arity,
    flags,
    { first: 0, last: 0, step: 0, find },
    nestedMapOf(bulk, entriesShape),
    run,
    { blocking },
  );
}

export const readingCommands: Command[] = [
  command("xlen", 2, READ | FAST, oneKey, integer, ({ db }, [key]) => findStream(db, key)?.size ?? 0),
  ranging("xrange", false),
  ranging("xrevrange", true),
  reading("xread", -4, READ, planRead),
  reading("xreadgroup", -7, WRITE | LOOKS_UP, planGroupRead),
];
