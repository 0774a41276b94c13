import { type Bulk, toBytes } from "../../bytes.js";
import { error, syntaxError, wrongArity } from "../../errors.js";
import { type Args, command, FAST, GROW, oneKey, READ } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Family } from "../../kernel/family.js";
import type { Frame } from "../../kernel/frame.js";
import type { ReplyError } from "../../reply-error.js";
import { arrayOf, boolean, integer, type Result, Shaped, status, valuesOnlyMapOf } from "../../shape.js";
import {
  BLOOM,
  BLOOM_CAPACITY,
  BLOOM_EXPANSION,
  BLOOM_OPTIONS,
  FILTER_FULL,
  FILTER_ITEMS,
  NON_SCALING,
} from "../../wasm/layout.js";
import { encodingOf } from "../../wasm/records.js";
import { Bloom } from "../../wasm/values/filters.js";
import { numberAt, numbersIn } from "../../wasm/values/items.js";
import { keyword } from "../shared/arguments.js";
import { chunkAfter, chunkShape, loadChunk, loadHeader } from "../shared/chunks.js";
import {
  doubleOr,
  infoOf,
  infoShape,
  refusal,
  repeatsAfterItems,
  tooLarge,
  wholeOr,
} from "../shared/module-types.js";
import { repeatsFrom } from "../shared/variadic.js";
import { bloomType, fromHeader, headerOf, MOST_EXPANSION, USUAL_OPTIONS } from "./type.js";

const MOST_CAPACITY = 2 ** 30;
/** A greater error rate is taken as this. */
const MOST_ERROR = 0.25;
/** What Redis's own records take, which BF.INFO counts. */
const [ROOT_BYTES, LAYER_BYTES] = [32, 64];

interface Options {
  capacity: number;
  errorRate: number;
  expansion: number;
  isFixed: boolean;
}

const DEFAULTS: Options = { capacity: 100, errorRate: 0.01, expansion: 2, isFixed: false };

function find(db: Database, key: Bulk): Bloom | undefined {
  const cell = db.read(key, bloomType);
  return cell === 0 ? undefined : Bloom.at(db.core, cell);
}

function existing(db: Database, key: Bulk): Bloom {
  const filter = find(db, key);
  if (!filter) throw error("not found");
  return filter;
}

function create(db: Database, key: Bulk, { capacity, errorRate, expansion, isFixed }: Options): Bloom {
  const scales = !isFixed && expansion > 0;
  const filter = Bloom.at(db.core, db.create(key, BLOOM));
  filter.set(BLOOM_OPTIONS, USUAL_OPTIONS | (scales ? 0 : NON_SCALING)).set(BLOOM_EXPANSION, expansion);
  // The layers' errors halve, so all together stay within twice the first's.
  if (!filter.grow(capacity, Math.min(errorRate, MOST_ERROR) / (scales ? 2 : 1))) throw tooLarge();
  db.emit("module", key);
  return filter;
}

function reserve({ db }: Frame, args: Args): Result {
  if (args.length > 6) throw wrongArity("bf.reserve");
  const errorRate = doubleOr(args[1], "ERR bad error rate");
  if (errorRate <= 0 || errorRate >= 1) throw error("error rate must be in the range (0.000000, 1.000000)");
  const capacity = wholeOr(args[2], "ERR bad capacity");
  if (capacity < 1 || capacity > MOST_CAPACITY)
    throw error(`capacity must be in the range [1, ${MOST_CAPACITY}]`);
  let [expansion, isFixed]: [number | undefined, boolean] = [undefined, false];
  for (let at = 3; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "NONSCALING") isFixed = true;
    else if (word !== "EXPANSION") throw syntaxError();
    else if (++at === args.length) throw error("no expansion");
    else expansion = wholeOr(args[at], "ERR bad expansion");
  }
  if (expansion && isFixed) throw refusal("Nonscaling filters cannot expand");
  expansion ??= DEFAULTS.expansion;
  if (expansion < 0 || expansion > MOST_EXPANSION)
    throw error(`expansion must be in the range [0, ${MOST_EXPANSION}]`);
  if (find(db, args[0])) throw error("item exists");
  create(db, args[0], { capacity, errorRate, expansion, isFixed });
  return "OK";
}

const failureOf = (result: number): ReplyError =>
  error(result === FILTER_FULL ? "non scaling filter is full" : "problem inserting into filter");

function add({ db }: Frame, args: Args): Result {
  const filter = find(db, args[0]) ?? create(db, args[0], DEFAULTS);
  const result = numberAt(db.core, filter.add(args, 1, 1), 0) | 0;
  if (result < 0) throw failureOf(result);
  if (result === 1) db.emit("module", args[0]);
  return result;
}

function addAll(db: Database, filter: Bloom, args: Args, start: number): Result {
  const before = filter.get(FILTER_ITEMS);
  const results: Result[] = numbersIn(
    db.core,
    filter.add(args, start, args.length - start),
    filter.answered,
    true,
  );
  const last = Number(results.at(-1));
  if (last < 0) results[results.length - 1] = failureOf(last);
  if (filter.get(FILTER_ITEMS) !== before) db.emit("module", args[0]);
  return results;
}

function insert({ db }: Frame, args: Args): Result {
  const options = { ...DEFAULTS };
  let mayCreate = true;
  let at = 1;
  for (let word = keyword(args[at++]); word !== "ITEMS"; word = keyword(args[at++])) {
    if (at > args.length) throw wrongArity("bf.insert");
    if (word === "NOCREATE") mayCreate = false;
    else if (word === "NONSCALING") options.isFixed = true;
    else if (word === "CAPACITY") options.capacity = wholeOr(args[at++], "Bad capacity", 1, MOST_CAPACITY);
    else if (word === "EXPANSION")
      options.expansion = wholeOr(args[at++], "Bad expansion", 0, MOST_EXPANSION);
    else if (word === "ERROR") options.errorRate = doubleOr(args[at++], "Bad error rate");
    else throw refusal("Unknown argument received");
    if (options.errorRate <= 0 || options.errorRate >= 1) throw refusal("Bad error rate");
  }
  if (at === args.length) throw wrongArity("bf.insert");
  return addAll(
    db,
    mayCreate ? (find(db, args[0]) ?? create(db, args[0], options)) : existing(db, args[0]),
    args,
    at,
  );
}

/** A key of another type has no items, and is no error. */
function mexists({ db }: Frame, args: Args): number[] {
  const [cell, count] = [db.find(args[0]), args.length - 1];
  if (cell === 0 || encodingOf(db.core, cell) !== BLOOM) return Array(count).fill(0);
  return numbersIn(db.core, Bloom.at(db.core, cell).has(args, 1, count), count);
}

const INFO_WORDS = ["CAPACITY", "SIZE", "FILTERS", "ITEMS", "EXPANSION"];

function info(frame: Frame, args: Args): Result {
  if (args.length > 2) throw wrongArity("bf.info");
  const filter = existing(frame.db, args[0]);
  const { layers } = filter;
  const fields = infoOf({
    Capacity: layers.reduce((sum, layer) => sum + layer.get(BLOOM_CAPACITY), 0),
    Size: layers.reduce((sum, { length }) => sum + LAYER_BYTES + length, ROOT_BYTES),
    "Number of filters": layers.length,
    "Number of items inserted": filter.get(FILTER_ITEMS),
    "Expansion rate": filter.get(BLOOM_OPTIONS) & NON_SCALING ? null : filter.get(BLOOM_EXPANSION),
  });
  if (args.length === 1) return fields;
  const at = INFO_WORDS.indexOf(keyword(args[1]));
  if (at < 0) throw refusal("Invalid information value");
  return new Shaped(valuesOnlyMapOf(status, integer), fields.slice(2 * at, 2 * at + 2));
}

function scandump({ db }: Frame, [key, given]: Args): Result {
  const filter = existing(db, key);
  const cursor = wholeOr(given, "Second argument must be numeric");
  return cursor === 0 ? [1, headerOf(filter)] : (chunkAfter(filter, cursor) ?? [0, ""]);
}

function loadchunk({ db }: Frame, [key, given, data]: Args): Result {
  const cursor = wholeOr(given, "ERR Second argument must be numeric");
  const badData = "ERR received bad data";
  if (cursor === 1 && !find(db, key)) loadHeader(db, key, () => fromHeader(db.core, toBytes(data)), badData);
  else if (loadChunk(existing(db, key), cursor, toBytes(data))) db.emit("module", key);
  else throw refusal(badData);
  return "OK";
}

const booleans = arrayOf(boolean);

export const bloomFamily: Family = {
  type: bloomType,
  commands: [
    command("bf.reserve", -4, GROW, oneKey, status, reserve),
    command("bf.add", 3, GROW | FAST, oneKey, boolean, add),
    command(
      "bf.madd",
      -3,
      GROW,
      oneKey,
      booleans,
      ({ db }, args) => addAll(db, find(db, args[0]) ?? create(db, args[0], DEFAULTS), args, 1),
      repeatsFrom(1),
    ),
    command("bf.insert", -4, GROW, oneKey, booleans, insert, repeatsAfterItems),
    command("bf.exists", 3, READ | FAST, oneKey, boolean, (frame, args) => mexists(frame, args)[0]),
    command("bf.mexists", -3, READ, oneKey, booleans, mexists, repeatsFrom(1)),
    command(
      "bf.card",
      2,
      READ | FAST,
      oneKey,
      integer,
      ({ db }, [key]) => find(db, key)?.get(FILTER_ITEMS) ?? 0,
    ),
    command("bf.info", -2, READ | FAST, oneKey, infoShape, info),
    command("bf.scandump", 3, READ, oneKey, chunkShape, scandump),
    command("bf.loadchunk", 4, GROW, oneKey, status, loadchunk),
  ],
};
