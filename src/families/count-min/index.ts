import type { Bulk } from "../../bytes.js";
import { wrongArity } from "../../errors.js";
import { type Args, command, FAST, GROW, oneKey, READ } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Family } from "../../kernel/family.js";
import type { Frame } from "../../kernel/frame.js";
import { integers, type Result, status } from "../../shape.js";
import {
  COUNT_MIN,
  COUNT_MIN_DEPTH,
  COUNT_MIN_WIDTH,
  FILTER_ITEMS,
  LARGEST_LAYER,
} from "../../wasm/layout.js";
import { CountMin } from "../../wasm/values/count-min.js";
import { numbersIn, setNumber, stageItems } from "../../wasm/values/items.js";
import { countedKeys, keyword } from "../shared/arguments.js";
import { doubleOr, infoOf, infoShape, refusal, wholeOr } from "../shared/module-types.js";
import { repeatsAfterCount, repeatsFrom } from "../shared/variadic.js";
import { COUNTER_BYTES, countMinType, MOST_TOTAL } from "./type.js";

const MOST_COUNT = 2 ** 32 - 1;

function existing(db: Database, key: Bulk): CountMin {
  const cell = db.read(key, countMinType);
  if (cell === 0) throw refusal("CMS: key does not exist");
  return CountMin.at(db.core, cell);
}

/** The key is looked at before the size is. */
function create(db: Database, key: Bulk, readSize: () => [width: number, depth: number]): Result {
  if (db.find(key) !== 0) throw refusal("CMS: key already exists");
  const [width, depth] = readSize();
  if (!(width * depth * COUNTER_BYTES <= LARGEST_LAYER))
    throw refusal("CMS: Insufficient memory to create the key: it may have at most 512 MiB");
  const sketch = CountMin.at(db.core, db.create(key, COUNT_MIN));
  sketch
    .set(COUNT_MIN_WIDTH, width)
    .set(COUNT_MIN_DEPTH, depth)
    .addLayer(width * depth * COUNTER_BYTES);
  db.emit("module", key);
  return "OK";
}

const initByDim = ({ db }: Frame, [key, width, depth]: Args): Result =>
  create(db, key, () => [wholeOr(width, "CMS: invalid width", 1), wholeOr(depth, "CMS: invalid depth", 1)]);

function shareIn(arg: Bulk, message: string): number {
  const share = doubleOr(arg, message);
  if (share > 0 && share < 1) return share;
  throw refusal(message);
}

const initByProb = ({ db }: Frame, [key, error, probability]: Args): Result =>
  create(db, key, () => [
    Math.ceil(2 / shareIn(error, "CMS: invalid overestimation value")),
    Math.ceil(-Math.log2(shareIn(probability, "CMS: invalid prob value"))),
  ]);

function incrby({ db }: Frame, args: Args): Result {
  if (args.length % 2 === 0) throw wrongArity("cms.incrby");
  const { core } = db;
  const sketch = existing(db, args[0]);
  const count = args.length >> 1;
  const records = stageItems(core, args, 1, count, 2);
  let total = sketch.get(FILTER_ITEMS);
  for (let index = 0; index < count; index++) {
    const amount = wholeOr(args[2 + 2 * index], "CMS: Cannot parse number");
    if (amount < 0) throw refusal("CMS: Number cannot be negative");
    setNumber(core, records, index, Math.min(amount, MOST_COUNT));
    total += amount;
  }
  sketch.add(records, count);
  sketch.set(FILTER_ITEMS, Math.min(total, MOST_TOTAL));
  db.emit("module", args[0]);
  const estimates: Result[] = numbersIn(core, records, count);
  for (let index = 0; index < count; index++)
    if (estimates[index] === MOST_COUNT) estimates[index] = refusal("CMS: INCRBY overflow");
  return estimates;
}

function query({ db }: Frame, args: Args): Result {
  const [{ core }, sketch, count] = [db, existing(db, args[0]), args.length - 1];
  const records = stageItems(core, args, 1, count);
  for (let index = 0; index < count; index++) setNumber(core, records, index, 0);
  sketch.add(records, count);
  return numbersIn(core, records, count);
}

function merge({ db }: Frame, args: Args): Result {
  const target = existing(db, args[0]);
  const count = wholeOr(args[1], "CMS: invalid numkeys");
  if (count < 1) throw refusal("CMS: Number of keys must be positive");
  const hasWeights = args.some((arg, at) => at > 1 && keyword(arg) === "WEIGHTS");
  if (!hasWeights && args.length !== 2 + count) throw refusal("CMS: wrong number of keys");
  if (hasWeights && (keyword(args[2 + count]) !== "WEIGHTS" || args.length !== 3 + 2 * count))
    throw refusal("CMS: wrong number of keys/weights");
  const keys = args.slice(2, 2 + count);
  const weights = keys.map((_, at) =>
    hasWeights ? wholeOr(args[3 + count + at], "CMS: invalid weight value") : 1,
  );
  const sources = keys.map((key) => existing(db, key));
  if (
    sources.some((source) =>
      [COUNT_MIN_WIDTH, COUNT_MIN_DEPTH].some((size) => source.get(size) !== target.get(size)),
    )
  )
    throw refusal("CMS: width/depth is not equal");
  const total = sources.reduce((sum, source, at) => sum + source.get(FILTER_ITEMS) * weights[at], 0);
  if (total < 0 || total > MOST_TOTAL || !target.merge(sources, weights, total))
    throw refusal("CMS: MERGE overflow");
  db.emit("module", args[0]);
  return "OK";
}

function info({ db }: Frame, [key]: Args): Result {
  const sketch = existing(db, key);
  return infoOf({
    width: sketch.get(COUNT_MIN_WIDTH),
    depth: sketch.get(COUNT_MIN_DEPTH),
    count: sketch.get(FILTER_ITEMS),
  });
}

export const countMinFamily: Family = {
  type: countMinType,
  commands: [
    command("cms.initbydim", 4, GROW, oneKey, status, initByDim),
    command("cms.initbyprob", 4, GROW, oneKey, status, initByProb),
    command("cms.incrby", -4, GROW | FAST, oneKey, integers, incrby, repeatsFrom(1, { takesObject: true })),
    command("cms.query", -3, READ | FAST, oneKey, integers, query, repeatsFrom(1)),
    command("cms.merge", -4, GROW, countedKeys(1, 1), status, merge, repeatsAfterCount(1)),
    command("cms.info", 2, READ | FAST, oneKey, infoShape, info),
  ],
};
