import { type Bulk, fromBinaryString, toBinaryString } from "../../bytes.js";
import { syntaxError, wrongType } from "../../errors.js";
import { type Args, type Command, command, GROW, LOOKS_UP, oneKey, READ } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { bulks, integer, type Result, Shaped } from "../../shape.js";
import type { Cell } from "../../wasm/records.js";
import { checkReplySize } from "../../wasm/values/collection.js";
import { HashValue } from "../../wasm/values/hash.js";
import { ListValue } from "../../wasm/values/list.js";
import { SetValue } from "../../wasm/values/set.js";
import { SortedSetValue } from "../../wasm/values/sorted-set.js";
import { StringValue } from "../../wasm/values/string.js";
import { hashType, withFields } from "../hashes/type.js";
import { listType } from "../lists/type.js";
import { setType } from "../sets/type.js";
import { float, index, keyword, required } from "../shared/arguments.js";
import { sortedSetType } from "../sorted-sets/type.js";
import { stringType } from "../strings/type.js";

/** Patterns are binary strings. */
interface Options {
  isDescending: boolean;
  isAlphabetic: boolean;
  isUnsorted: boolean;
  offset: number;
  limit: number;
  by: string | undefined;
  gets: string[];
  destination: Bulk | undefined;
}

function parseOptions(args: Args, mayStore: boolean): Options {
  const options: Options = {
    isDescending: false,
    isAlphabetic: false,
    isUnsorted: false,
    offset: 0,
    limit: -1,
    by: undefined,
    gets: [],
    destination: undefined,
  };
  for (let at = 1; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "ASC" || word === "DESC") {
      options.isDescending = word === "DESC";
    } else if (word === "ALPHA") {
      options.isAlphabetic = true;
    } else if (word === "LIMIT" && at + 2 < args.length) {
      options.offset = Math.max(0, index(args[++at]));
      options.limit = index(args[++at]);
    } else if (word === "STORE" && mayStore) {
      options.destination = required(args, ++at);
    } else if (word === "BY") {
      options.by = toBinaryString(required(args, ++at));
      options.isUnsorted ||= !options.by.includes("*");
    } else if (word === "GET") {
      options.gets.push(toBinaryString(required(args, ++at)));
    } else {
      throw syntaxError();
    }
  }
  return options;
}

/** What "weight_*" or "user_*->age" stands for, given an element. */
function lookUp(db: Database, pattern: string, element: Bulk): Bulk | null {
  if (pattern === "#") return element;
  const star = pattern.indexOf("*");
  if (star < 0) return null;
  const arrow = pattern.indexOf("->", star);
  const hasField = arrow >= 0 && arrow + 2 < pattern.length;
  const key =
    pattern.slice(0, star) + toBinaryString(element) + pattern.slice(star + 1, hasField ? arrow : undefined);
  const cell = db.find(fromBinaryString(key));
  if (cell === 0 || db.typeOf(cell) !== (hasField ? hashType : stringType)) return null;
  if (!hasField) return new StringValue(db.core, cell).get();
  const field = fromBinaryString(pattern.slice(arrow + 2));
  return withFields(db, fromBinaryString(key), new HashValue(db.core, cell), [field]).get(field);
}

function elementsOf(db: Database, cell: Cell): Bulk[] {
  const { core } = db;
  const type = db.typeOf(cell);
  if (type === setType) return new SetValue(core, cell).names();
  if (type === sortedSetType) return new SortedSetValue(core, cell).names();
  if (type !== listType) throw wrongType();
  const list = new ListValue(core, cell);
  return list.slice(0, list.size);
}

const scoreOf = (weight: Bulk | null): number =>
  float(weight ?? 0, "One or more scores can't be converted into double");

const compare = <T>(left: T, right: T): number => (left < right ? -1 : left > right ? 1 : 0);

function sorted(db: Database, elements: Bulk[], { by, isAlphabetic, isDescending }: Options): Bulk[] {
  const rows = elements.map((element) => {
    const weight = by === undefined ? element : lookUp(db, by, element);
    // By bytes, a missing weight comes before any other. By score, ties go by the element's bytes.
    return isAlphabetic
      ? { element, score: Number(weight !== null), text: toBinaryString(weight ?? "") }
      : { element, score: scoreOf(weight), text: toBinaryString(element) };
  });
  const direction = isDescending ? -1 : 1;
  rows.sort((a, b) => direction * (compare(a.score, b.score) || compare(a.text, b.text)));
  return rows.map(({ element }) => element);
}

function ordered({ db, session }: Frame, cell: Cell, options: Options): Bulk[] {
  const elements = elementsOf(db, cell);
  if (!options.isUnsorted) return sorted(db, elements, options);
  if (db.typeOf(cell) !== setType) return options.isDescending ? elements.reverse() : elements;
  // A set has no order of its own, and both a stored list and a script need one that can be repeated.
  return options.destination === undefined && !session.isInScript
    ? elements
    : sorted(db, elements, { ...options, by: undefined, isAlphabetic: true });
}

function sort(frame: Frame, args: Args, mayStore: boolean): Result {
  const { db } = frame;
  const options = parseOptions(args, mayStore);
  const { offset, limit, gets, destination } = options;
  const cell = db.find(args[0]);
  // With STORE, the reply is only a count.
  if (destination !== undefined) frame.replyRoom = Infinity;
  const all = cell === 0 ? [] : db.core.aside(() => ordered(frame, cell, options));
  const page = all.slice(offset, limit < 0 ? undefined : offset + limit);
  checkReplySize(page.length * gets.length);
  db.core.expectStrings(page.length * gets.length);
  const results =
    gets.length === 0 ? page : page.flatMap((element) => gets.map((pattern) => lookUp(db, pattern, element)));
  if (destination === undefined) return results;

  const items = results.map((item) => item ?? "");
  const list = ListValue.draft(db.core);
  for (const item of items) list.push(false, item);
  db.store("sortstore", destination, list, items.length, items.length);
  // The order of ties is ours alone, so the feed gets the outcome.
  frame.feedAs(["DEL", destination]);
  if (items.length > 0) frame.feedAs(["RPUSH", destination, ...items]);
  return new Shaped(integer, items.length);
}

function sourceAndDestination(args: Args): Bulk[] {
  const at = args.findLastIndex(
    (arg, place) => place > 0 && place + 1 < args.length && keyword(arg) === "STORE",
  );
  return at < 0 ? [args[0]] : [args[0], args[at + 1]];
}

export const sortCommands: Command[] = [
  command("sort", -2, GROW | LOOKS_UP, { ...oneKey, find: sourceAndDestination }, bulks, (frame, args) =>
    sort(frame, args, true),
  ),
  command("sort_ro", -2, READ, oneKey, bulks, (frame, args) => sort(frame, args, false)),
];
