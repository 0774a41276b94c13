// What every collection offers: cursors and random picks.

import { type Bulk, toBinaryString } from "../../bytes.js";
import { error, replyTooLarge, syntaxError } from "../../errors.js";
import { type Args, type Command, command, oneKey, READ } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import { globMatcher } from "../../kernel/glob.js";
import { MAX_REPEATED_PICKS } from "../../limits.js";
import { magnitude } from "../../numbers/float-text.js";
import { bulk, bulks, type Result, type Shape, Shaped, tuple } from "../../shape.js";
import { FRAMING_BYTES } from "../../wasm/core.js";
import type { Collection, Handle } from "../../wasm/values/collection.js";
import { asInt64, index, int64, keyword, required, signedCount } from "./arguments.js";

export const scanReply = tuple(bulk, bulks);

/** Redis refuses a plain negative integer, and reads anything else as C's strtoull does. */
export function parseCursor(arg: Bulk): number {
  const [, signed] = /^[ \t-\r]*([+-]?\d{1,40})(?:\0|$)/.exec(toBinaryString(arg)) ?? [];
  if (signed === undefined || magnitude(BigInt(signed)) >> 64n || (asInt64(arg) ?? 0) < 0) {
    throw error("invalid cursor");
  }
  return Number(BigInt.asUintN(64, BigInt(signed)));
}

const matchesAll = (): boolean => true;

interface ScanOptions {
  count: number;
  matches: (name: Bulk) => boolean;
  /** In upper case. */
  type: string | undefined;
  withValues: boolean;
}

export function parseScanOptions(args: Args, start: number, ownOption?: "TYPE" | "NOVALUES"): ScanOptions {
  const options: ScanOptions = { count: 10, matches: matchesAll, type: undefined, withValues: true };
  for (let at = start; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "COUNT") options.count = index(required(args, ++at));
    else if (word === "MATCH") options.matches = globMatcher(required(args, ++at));
    else if (word === "TYPE" && word === ownOption) options.type = keyword(required(args, ++at));
    else if (word !== "NOVALUES") throw syntaxError();
    else if (word === ownOption) options.withValues = false;
    else throw error("NOVALUES option can only be used in HSCAN");
    if (options.count < 1) throw syntaxError();
  }
  return options;
}

/** Takes one step of a scan. With a pattern or a type, the elements that it visits say nothing of the reply's size. */
export function scanStep(
  collection: Collection,
  from: number,
  { count, matches, type }: ScanOptions,
): { cursor: number; handles: Handle[] } {
  if (matches === matchesAll && type === undefined) return collection.scan(from, count);
  return collection.core.aside(() => collection.scan(from, count));
}

/** Returns an element's name if it matches. Only then does the name count towards the reply. */
export function nameIfMatching(
  collection: Collection,
  handle: Handle,
  matches: (name: Bulk) => boolean,
): Bulk | undefined {
  const name = collection.core.aside(() => collection.nameAt(handle));
  if (!matches(name)) return undefined;
  collection.core.chargeReply(FRAMING_BYTES + (typeof name === "number" ? 1 : name.length));
  return name;
}

type Finder<Value> = (db: Database, key: Bulk) => Value | undefined;

/** SSCAN, HSCAN or ZSCAN. `valueAt` gives what follows each name. */
export function scanCommand<Value extends Collection>(
  name: string,
  find: Finder<Value>,
  valueAt?: (collection: Value, handle: Handle) => Bulk,
  ownOption?: "NOVALUES",
): Command {
  return command(name, -3, READ, oneKey, scanReply, ({ db }, args) => {
    const from = parseCursor(args[1]);
    const collection = find(db, args[0]);
    if (!collection) return [0, []];
    const options = parseScanOptions(args, 2, ownOption);
    const { cursor, handles } = scanStep(collection, from, options);
    const found: Bulk[] = [];
    for (const handle of handles) {
      const element = nameIfMatching(collection, handle, options.matches);
      if (element === undefined) continue;
      found.push(element);
      if (valueAt && options.withValues) found.push(valueAt(collection, handle));
    }
    return [cursor, found];
  });
}

/** Distinct picks for a positive count, and picks that may repeat for a negative one. */
function pickMany(collection: Collection, count: number): Handle[] {
  if (count >= 0) return collection.pickDistinct(count);
  if (-count > MAX_REPEATED_PICKS) throw replyTooLarge(`${MAX_REPEATED_PICKS} random picks`);
  collection.core.expectStrings(-count);
  return Array.from({ length: -count }, () => collection.pick());
}

/** SRANDMEMBER, HRANDFIELD or ZRANDMEMBER. `pairs` is the option that adds what follows each name. */
export function randomCommand<Value extends Collection>(
  name: string,
  find: Finder<Value>,
  pairs?: { word: string; shape: Shape; entries: (collection: Value, handles: Handle[]) => Bulk[] },
): Command {
  return command(name, -2, READ, oneKey, bulk, ({ db }, args): Result => {
    if (args.length === 1) {
      const collection = find(db, args[0]);
      return collection ? collection.nameAt(collection.pick()) : null;
    }
    if (!pairs && args.length > 2) throw syntaxError();
    const count = signedCount(args[1]);
    const wanted = args.length > 2 ? pairs : undefined;
    if (wanted && (args.length > 3 || keyword(args[2]) !== wanted.word)) throw syntaxError();
    if (wanted && (int64(args[1]) >= 2 ** 62 || int64(args[1]) <= -(2 ** 62)))
      throw error("value is out of range");
    const collection = find(db, args[0]);
    if (!collection) return new Shaped(bulks, []);
    const handles = pickMany(collection, count);
    if (wanted) return new Shaped(wanted.shape, wanted.entries(collection, handles));
    return new Shaped(
      bulks,
      handles.map((handle) => collection.nameAt(handle)),
    );
  });
}
