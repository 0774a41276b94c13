// XADD, XTRIM, which shares its options, and the commands that set what XADD goes by.

import { type Bulk, fromBinaryString, toBinaryString } from "../../bytes.js";
import { error, syntaxError, wrongArity } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  GROW,
  oneKey,
  type Variadic,
  WRITE,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import type { Int64 } from "../../numbers/int64.js";
import { bulk, integer, type Result, status } from "../../shape.js";
import {
  ADDED,
  DUPLICATES,
  LAST,
  LAST_DELETED,
  MARKS_ADDED,
  type StreamValue,
} from "../../wasm/values/stream.js";
import { append, edgeOf, entryAt } from "../../wasm/values/stream-entries.js";
import { adjacent, compareIds, FIRST_ID, type Id, idText } from "../../wasm/values/stream-id.js";
import { digestOf } from "../../wasm/values/string.js";
import { index, int64, keyword, required } from "../shared/arguments.js";
import { idArgument, NEXT_SEQUENCE, parseId } from "./ids.js";
import { addMark, ENTRY_ID, findMark, removeLapsedMarks, SETTINGS, settingOf } from "./marks.js";
import { isPolicy, type Trimming, trim } from "./removing.js";
import { createStream, findStream, requireStream } from "./type.js";

/** The most entries that a trim with "~" and no LIMIT removes: those of 100 full blocks, up to a million. */
const defaultTrimLimit = ({ engine }: Frame): number =>
  Math.min(100 * (engine.core.streamNodeLimits.entries || 100), 1_000_000);

interface Options extends Trimming {
  makesStream: boolean;
  producer: Bulk | undefined;
  /** Undefined for IDMPAUTO. */
  mark: Bulk | undefined;
  /** Undefined for "*". */
  id: Id | undefined;
  /** Where the names and values start. */
  first: number;
}

const misuse = (what: string): Error => error(`syntax error, ${what}`);
const isEmpty = (arg: Bulk): boolean => typeof arg !== "number" && arg.length === 0;

function notNegative(arg: Bulk, word: string): number {
  const value = index(arg);
  if (value < 0) throw error(`The ${word} argument must be >= 0.`);
  return value;
}

/** `frame` is left out where the options are only read, and no command will run with them. */
function parseOptions(args: Args, isAdding: boolean, frame?: Frame): Options {
  const isReplaying = frame?.isReplaying ?? false;
  const options: Options = {
    threshold: undefined,
    isRough: false,
    limit: -1,
    policy: "",
    makesStream: true,
    producer: undefined,
    mark: undefined,
    id: undefined,
    first: 0,
  };
  let at = 1;
  for (; at < args.length; at++) {
    const word = keyword(args[at]);
    const left = args.length - at - 1;
    if (isAdding && word === "*") break;
    if ((word === "MAXLEN" || word === "MINID") && left) {
      if (options.threshold !== undefined)
        throw misuse("MAXLEN and MINID options at the same time are not compatible");
      const sign = left > 1 && idArgument(args[at + 1]);
      options.isRough = sign === "~";
      at += options.isRough || sign === "=" ? 2 : 1;
      options.threshold = word === "MINID" ? parseId(args[at]) : notNegative(args[at], word);
    } else if (word === "LIMIT" && left) {
      options.limit = notNegative(args[++at], word);
    } else if (isPolicy(word) && !options.policy) {
      options.policy = word;
    } else if (!isAdding) {
      throw syntaxError();
    } else if (word === "NOMKSTREAM") {
      options.makesStream = false;
    } else if (word === "IDMP" ? left > 1 : word === "IDMPAUTO" && left) {
      if (options.producer !== undefined) throw misuse("IDMP/IDMPAUTO specified multiple times");
      options.producer = args[++at];
      if (isEmpty(args[at])) throw misuse(`${word} requires a non-empty producer ID`);
      if (word === "IDMP") options.mark = args[++at];
      if (isEmpty(args[at])) throw misuse("IDMP requires a non-empty idempotent ID");
    } else {
      options.id = parseId(args[at], 0, true);
      if (options.producer !== undefined && !isReplaying)
        throw misuse("IDMP/IDMPAUTO can be used only with auto-generated IDs");
      break;
    }
  }
  options.first = at + 1;
  if (options.threshold === undefined) {
    if (options.limit > 0) throw misuse("LIMIT cannot be used without specifying a trimming strategy");
    if (!isAdding) throw misuse("XTRIM must be called with a trimming strategy");
  }
  // Redis makes a trim exact for its replicas, and leaves the LIMIT in.
  if (isReplaying) options.limit = 0;
  else if (options.limit < 0) options.limit = options.isRough && frame ? defaultTrimLimit(frame) : 0;
  else if (!options.isRough) throw misuse("LIMIT cannot be used without the special ~ option");
  return options;
}

const NO_OPTIONS = parseOptions(["", "*"], true);

function nextId({ engine }: Frame, last: Id, wanted: Id | undefined): Id {
  const following = adjacent(last, 1);
  if (!following) throw error("The stream has exhausted the last possible ID, unable to add more items");
  if (!wanted) return engine.clock.now() > last[0] ? [engine.clock.now(), 0] : following;
  const id: Id = wanted[1] !== NEXT_SEQUENCE ? wanted : [wanted[0], wanted[0] === last[0] ? following[1] : 0];
  if (compareIds(id, last) > 0) return id;
  throw error("The ID specified in XADD is equal or smaller than the target stream top item");
}

/** IDMPAUTO's name for a message, which does not depend on the order of its fields. */
function markFor(stream: StreamValue, pairs: Args): Bulk {
  const texts = pairs.map(toBinaryString);
  const joined = texts.flatMap((name, at) =>
    at % 2 ? [] : `${name.length},${texts[at + 1].length},${name}${texts[at + 1]}`,
  );
  return digestOf(stream.core, fromBinaryString(joined.sort().join("")));
}

function remember(stream: StreamValue, producer: Bulk, mark: Bulk, id: Id): void {
  addMark(stream, producer, mark, id);
  stream.raise(stream.root, MARKS_ADDED);
}

function xadd(frame: Frame, args: Args): Result {
  const { db, engine, isReplaying } = frame;
  const key = args[0];
  const options = args[1] === "*" ? NO_OPTIONS : parseOptions(args, true, frame);
  const { first, producer } = options;
  if (args.length - first < 2 || (args.length - first) % 2) throw wrongArity("xadd");
  if (options.id && compareIds(options.id, FIRST_ID) === 0)
    throw error("The ID specified in XADD must be greater than 0-0");
  const stream = findStream(db, key) ?? (options.makesStream ? createStream(db, key) : undefined);
  if (!stream) return null;

  const mark = producer === undefined ? "" : (options.mark ?? markFor(stream, args.slice(first)));
  if (producer !== undefined && !options.id) {
    removeLapsedMarks(stream, engine.clock.now());
    const known = findMark(stream, producer, mark);
    // Redis leaves the "*" in for its replicas only when the message was a duplicate.
    if (known || isReplaying) {
      stream.raise(stream.root, DUPLICATES);
      return known ? idText(stream.getId(known, ENTRY_ID)) : null;
    }
  }
  const id = nextId(frame, stream.lastId, options.id);
  const text = idText(id);
  append(stream, id, args, first, producer === undefined && options.threshold === undefined);
  db.emit("xadd", key);
  if (engine.feed.isActive) frame.feedAs(["XADD", key, text, ...args.slice(first)]);
  if (producer !== undefined) {
    if (isReplaying) removeLapsedMarks(stream, Math.min(engine.clock.now(), Number(id[0])));
    remember(stream, producer, mark, id);
    frame.feedAs(["XIDMPRECORD", key, producer, mark, text]);
  }
  if (options.threshold !== undefined) trim(frame, key, stream, options);
  return text;
}

function xtrim(frame: Frame, args: Args): number {
  const options = parseOptions(args, false, frame);
  const stream = findStream(frame.db, args[0]);
  return stream ? trim(frame, args[0], stream, options) : 0;
}

function xsetid({ db }: Frame, args: Args): Result {
  const id = parseId(args[1]);
  const below = (other: Id | undefined, what: string): void => {
    if (other && compareIds(id, other) < 0) throw error(`The ID specified in XSETID is smaller than ${what}`);
  };
  let added: Int64 | undefined;
  let deleted = FIRST_ID;
  for (let at = 2; at < args.length; at += 2) {
    const word = keyword(args[at]);
    const value = required(args, at + 1);
    if (word === "ENTRIESADDED") {
      added = int64(value);
      if (added < 0) throw error("entries_added must be positive");
    } else if (word === "MAXDELETEDID") {
      deleted = parseId(value);
      below(deleted, "the provided max_deleted_entry_id");
    } else {
      throw syntaxError();
    }
  }
  const stream = requireStream(db, args[0]);
  const { root } = stream;
  below(stream.getId(root, LAST_DELETED), "current max_deleted_entry_id");
  below(edgeOf(stream, true)?.id, "the target stream top item");
  if (added !== undefined) {
    if (added < stream.size)
      throw error("The entries_added specified in XSETID is smaller than the target stream length");
    stream.set(root, ADDED, added);
  }
  stream.setId(root, LAST, id);
  if (compareIds(deleted, FIRST_ID) > 0) stream.setId(root, LAST_DELETED, deleted);
  db.emit("xsetid", args[0]);
  return "OK";
}

function xcfgset(frame: Frame, args: Args): Result {
  const stream = requireStream(frame.db, args[0]);
  const seen = new Set<string>();
  for (let at = 1; at < args.length; at += 2) {
    const setting = SETTINGS.find(([, word]) => word === keyword(args[at]));
    if (!setting || at + 1 === args.length) throw syntaxError();
    const [field, word, highest, unit] = setting;
    if (seen.has(word)) throw error(`${word} specified multiple times`);
    seen.add(word);
    const value = index(args[at + 1]);
    if (value < 1 || value > highest) throw error(`${word} must be between 1 and ${highest} ${unit}`);
    if (value === settingOf(stream, field)) continue;
    stream.set(stream.root, field, value);
    removeLapsedMarks(stream, Infinity);
    frame.changes++;
  }
  if (seen.size === 0) throw error("At least one parameter must be specified");
  return "OK";
}

function xidmprecord(frame: Frame, [key, producer, mark, idGiven]: Args): Result {
  const id = parseId(idGiven);
  if (isEmpty(producer)) throw error("producer ID must be non-empty");
  if (isEmpty(mark)) throw error("idempotent ID must be non-empty");
  const stream = requireStream(frame.db, key);
  if (!entryAt(stream, id)) throw error("No such message in stream");
  const now = frame.engine.clock.now();
  removeLapsedMarks(stream, frame.isReplaying ? Math.min(now, Number(id[0])) : now);
  const known = findMark(stream, producer, mark);
  if (known && compareIds(stream.getId(known, ENTRY_ID), id) === 0) return "OK";
  if (known && !frame.isReplaying)
    throw error("IID already exists for this producer with a different stream ID");
  remember(stream, producer, mark, id);
  frame.changes++;
  return "OK";
}

/** An array or an object may follow the ID, so that none of its elements can be read as an option. */
const fields: Variadic = {
  takesObject: true,
  accepts: (before, _, following) => following === 0 && parseOptions(before, true).first === before.length,
  whenEmpty() {
    throw wrongArity("xadd");
  },
};

export const addingCommands: Command[] = [
  command("xadd", -5, GROW | FAST, oneKey, bulk, xadd, { variadic: fields }),
  command("xtrim", -4, WRITE, oneKey, integer, xtrim),
  command("xsetid", -3, GROW | FAST, oneKey, status, xsetid),
  command("xcfgset", -2, WRITE | FAST, oneKey, status, xcfgset),
  command("xidmprecord", 5, GROW | FAST, oneKey, status, xidmprecord),
];
