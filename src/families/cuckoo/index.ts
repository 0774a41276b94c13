import { type Bulk, toBytes } from "../../bytes.js";
import { error, syntaxError, wrongArity } from "../../errors.js";
import { type Args, command, FAST, GROW, type Handler, oneKey, READ, WRITE } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Family } from "../../kernel/family.js";
import type { Frame } from "../../kernel/frame.js";
import { arrayOf, boolean, integer, integers, type Result, status } from "../../shape.js";
import { CUCKOO, CUCKOO_BUCKETS, FILTER_FULL, LARGEST_LAYER } from "../../wasm/layout.js";
import { encodingOf } from "../../wasm/records.js";
import { Cuckoo } from "../../wasm/values/filters.js";
import { numbersIn } from "../../wasm/values/items.js";
import { keyword } from "../shared/arguments.js";
import { chunkAfter, chunkShape, loadChunk, loadHeader } from "../shared/chunks.js";
import { infoOf, infoShape, refusal, repeatsAfterItems, tooLarge, wholeOr } from "../shared/module-types.js";
import { repeatsFrom } from "../shared/variadic.js";
import {
  cuckooType,
  fromHeader,
  headerOf,
  headOf,
  MOST_BUCKET_SIZE,
  MOST_EXPANSION,
  MOST_ITERATIONS,
  setHead,
} from "./type.js";

const MOST_CAPACITY = 2 ** 30;
/** Redis's default for `cf-max-expansions`. One item that is added again and again would otherwise add layers for ever. */
const MOST_LAYERS_TO_ADD_TO = 32;
/** What Redis's own records take, which CF.INFO counts. */
const [ROOT_BYTES, LAYER_BYTES] = [40, 16];

const DEFAULTS = { capacity: 1024, bucketSize: 2, iterations: 20, expansion: 1 };

/** By keyword: the option, and its least and greatest values. */
const OPTIONS = new Map<string, [keyof typeof DEFAULTS, number, number]>([
  ["BUCKETSIZE", ["bucketSize", 1, MOST_BUCKET_SIZE]],
  ["MAXITERATIONS", ["iterations", 1, MOST_ITERATIONS]],
  ["EXPANSION", ["expansion", 0, MOST_EXPANSION]],
]);

/** It leaves 0 as it is. */
const raisedToPowerOfTwo = (value: number): number =>
  value <= 1 ? value : 2 ** (32 - Math.clz32(value - 1));

function find(db: Database, key: Bulk): Cuckoo | undefined {
  const cell = db.read(key, cuckooType);
  return cell === 0 ? undefined : Cuckoo.at(db.core, cell);
}

/** For the commands to which a key of another type is like a missing one. */
function findLeniently(db: Database, key: Bulk): Cuckoo | undefined {
  const cell = db.find(key);
  return cell !== 0 && encodingOf(db.core, cell) === CUCKOO ? Cuckoo.at(db.core, cell) : undefined;
}

function existing(db: Database, key: Bulk): Cuckoo {
  const filter = find(db, key);
  if (!filter) throw error("not found");
  return filter;
}

function create(
  db: Database,
  key: Bulk,
  { capacity, bucketSize, iterations, expansion }: typeof DEFAULTS,
): Cuckoo {
  const buckets = raisedToPowerOfTwo(Math.floor(capacity / bucketSize));
  if (buckets * bucketSize > LARGEST_LAYER) throw tooLarge();
  const filter = Cuckoo.at(db.core, db.create(key, CUCKOO));
  setHead(filter, {
    items: 0,
    deletions: 0,
    bucketSize,
    iterations,
    expansion: raisedToPowerOfTwo(expansion),
  });
  filter.addLayer(buckets * bucketSize).set(CUCKOO_BUCKETS, buckets);
  db.emit("module", key);
  return filter;
}

function checkCapacity({ capacity, bucketSize }: typeof DEFAULTS): void {
  if (capacity < 2 * bucketSize || capacity > MOST_CAPACITY)
    throw refusal(`Capacity must be in the range [2 * BUCKETSIZE, ${MOST_CAPACITY}]`);
}

function reserve({ db }: Frame, args: Args): Result {
  if (args.length % 2 !== 0) throw wrongArity("cf.reserve");
  const options = { ...DEFAULTS, capacity: wholeOr(args[1], "Bad capacity") };
  for (let at = 2; at < args.length; at += 2) {
    const word = keyword(args[at]);
    const [name, least, most] = OPTIONS.get(word) ?? [];
    if (!name) throw syntaxError();
    wholeOr(args[at + 1], `Couldn't parse ${word}`);
    options[name] = wholeOr(
      args[at + 1],
      `${word}: value must be in the range [${least}, ${most}]`,
      least,
      most,
    );
  }
  checkCapacity(options);
  if (find(db, args[0])) throw error("item exists");
  create(db, args[0], options);
  return "OK";
}

function addAll(db: Database, filter: Cuckoo, args: Args, start: number, onlyNew: boolean): number[] {
  if (filter.layerCount >= MOST_LAYERS_TO_ADD_TO) throw refusal("Maximum expansions reached");
  const count = args.length - start;
  const results = numbersIn(db.core, filter.add(args, start, count, onlyNew), count, true);
  if (results.includes(1)) db.emit("module", args[0]);
  return results;
}

const adding =
  (onlyNew: boolean): Handler =>
  ({ db }, args) => {
    const [result] = addAll(db, find(db, args[0]) ?? create(db, args[0], DEFAULTS), args, 1, onlyNew);
    if (result === FILTER_FULL) throw refusal("Filter is full");
    return result;
  };

const inserting =
  (name: string, onlyNew: boolean): Handler =>
  ({ db }, args) => {
    const options = { ...DEFAULTS };
    let mayCreate = true;
    let at = 1;
    for (let word = keyword(args[at++]); word !== "ITEMS"; word = keyword(args[at++])) {
      if (at > args.length) throw wrongArity(name);
      if (word === "NOCREATE") mayCreate = false;
      else if (word === "CAPACITY") options.capacity = wholeOr(args[at++], "Bad capacity");
      else throw refusal("Unknown argument received");
      checkCapacity(options);
    }
    if (at === args.length) throw wrongArity(name);
    return addAll(
      db,
      mayCreate ? (find(db, args[0]) ?? create(db, args[0], options)) : existing(db, args[0]),
      args,
      at,
      onlyNew,
    );
  };

function counts({ db }: Frame, args: Args): number[] {
  const [filter, count] = [findLeniently(db, args[0]), args.length - 1];
  return filter ? numbersIn(db.core, filter.count(args, 1, count), count) : Array(count).fill(0);
}

const mexists = (frame: Frame, args: Args): number[] => counts(frame, args).map(Math.sign);

function del({ db }: Frame, [key, item]: Args): Result {
  const filter = findLeniently(db, key);
  if (!filter) throw refusal("Not found");
  const removed = filter.remove(item);
  if (removed === 1) db.emit("module", key);
  return removed;
}

function info({ db }: Frame, [key]: Args): Result {
  const filter = existing(db, key);
  const head = headOf(filter);
  return infoOf({
    Size: filter.layers.reduce((sum, { length }) => sum + LAYER_BYTES + length, ROOT_BYTES),
    "Number of buckets": head.buckets,
    "Number of filters": head.layers,
    "Number of items inserted": head.items,
    "Number of items deleted": head.deletions,
    "Bucket size": head.bucketSize,
    "Expansion rate": head.expansion,
    "Max iterations": head.iterations,
  });
}

function scandump({ db }: Frame, [key, given]: Args): Result {
  const cursor = wholeOr(given, "Invalid position", 0);
  const filter = existing(db, key);
  return cursor === 0 ? [1, headerOf(filter)] : (chunkAfter(filter, cursor) ?? [0, null]);
}

function loadchunk({ db }: Frame, [key, given, data]: Args): Result {
  const cursor = wholeOr(given, "Invalid position", 1);
  if (cursor === 1 && find(db, key)) throw error("item exists");
  if (cursor === 1) loadHeader(db, key, () => fromHeader(db.core, toBytes(data)), "Invalid header");
  else if (loadChunk(existing(db, key), cursor, toBytes(data))) db.emit("module", key);
  else throw refusal("Couldn't load chunk!");
  return "OK";
}

export const cuckooFamily: Family = {
  type: cuckooType,
  commands: [
    command("cf.reserve", -3, GROW, oneKey, status, reserve),
    command("cf.add", 3, GROW | FAST, oneKey, boolean, adding(false)),
    command("cf.addnx", 3, GROW | FAST, oneKey, boolean, adding(true)),
    command(
      "cf.insert",
      -4,
      GROW,
      oneKey,
      arrayOf(boolean),
      inserting("cf.insert", false),
      repeatsAfterItems,
    ),
    command("cf.insertnx", -4, GROW, oneKey, integers, inserting("cf.insertnx", true), repeatsAfterItems),
    command("cf.exists", 3, READ | FAST, oneKey, boolean, (frame, args) => mexists(frame, args)[0]),
    command("cf.mexists", -3, READ, oneKey, arrayOf(boolean), mexists, repeatsFrom(1)),
    command("cf.count", 3, READ | FAST, oneKey, integer, (frame, args) => counts(frame, args)[0]),
    command("cf.del", 3, WRITE | FAST, oneKey, boolean, del),
    command("cf.info", 2, READ | FAST, oneKey, infoShape, info),
    command("cf.scandump", 3, READ, oneKey, chunkShape, scandump),
    command("cf.loadchunk", 4, GROW, oneKey, status, loadchunk),
  ],
};
