import type { Bulk } from "../../bytes.js";
import { wrongArity } from "../../errors.js";
import { type Args, command, FAST, GROW, type Handler, oneKey, READ } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Family } from "../../kernel/family.js";
import type { Frame } from "../../kernel/frame.js";
import {
  arrayOf,
  boolean,
  bulks,
  double,
  integer,
  integers,
  type Result,
  Shaped,
  status,
} from "../../shape.js";
import { TOP_K, TOP_K_DECAY, TOP_K_DEPTH, TOP_K_WIDTH } from "../../wasm/layout.js";
import { numbersIn, setNumber, stageItems } from "../../wasm/values/items.js";
import { TopK } from "../../wasm/values/top-k.js";
import { asInt64, keyword } from "../shared/arguments.js";
import { doubleOr, infoOf, infoShape, isWithin, refusal, wholeOr } from "../shared/module-types.js";
import { repeatsFrom } from "../shared/variadic.js";
import { fits, MOST_LEADERS, topKType } from "./type.js";

const MOST_INCREMENT = 100_000;
/** Redis's words, with its spaces. */
const BAD_INCREMENT = `TopK: increment must be an integer greater or equal to 0${" ".repeat(28)}and smaller or equal to 100,000`;
const BAD_DECAY = "TopK: invalid decay value. must be '<= 1' & '> 0'";

function existing(db: Database, key: Bulk): TopK {
  const cell = db.read(key, topKType);
  if (cell === 0) throw refusal("TopK: key does not exist");
  return new TopK(db.core, cell);
}

function reserve({ db }: Frame, args: Args): Result {
  if (args.length !== 2 && args.length !== 5) throw wrongArity("topk.reserve");
  const [key, givenK, givenWidth = 8, givenDepth = 7, givenDecay = 0.9] = args;
  if (db.find(key) !== 0) throw refusal("TopK: key already exists");
  const k = wholeOr(givenK, "TopK: invalid k", 1);
  const [width, depth] = [
    wholeOr(givenWidth, "TopK: invalid width", 1),
    wholeOr(givenDepth, "TopK: invalid depth", 1),
  ];
  const decay = doubleOr(givenDecay, BAD_DECAY);
  if (decay <= 0 || decay > 1) throw refusal(BAD_DECAY);
  if (!fits(k, width, depth))
    throw refusal(
      `TopK: Insufficient memory to create topk data structure: it may have at most 512 MiB, and a k of ${MOST_LEADERS}`,
    );
  new TopK(db.core, db.create(key, TOP_K)).setUp(k, width, depth, decay);
  db.emit("module", key);
  return "OK";
}

/** Adds the items, which are `stride` apart. Gives what each expelled. */
function addAll(db: Database, args: Args, stride: number, amounts: readonly number[]): Result[] {
  const [{ core }, top, count] = [db, existing(db, args[0]), amounts.length];
  if (count === 0) return [];
  const records = stageItems(core, args, 1, count, stride);
  for (let index = 0; index < count; index++) setNumber(core, records, index, amounts[index]);
  top.add(records, count);
  db.emit("module", args[0]);
  return numbersIn(core, records, count).map((name) => (name === 0 ? null : core.readName(name)));
}

/** As in Redis, the items before a bad increment are added, and its error ends the reply. */
function incrby({ db }: Frame, args: Args): Result {
  if (args.length % 2 === 0) throw wrongArity("topk.incrby");
  const amounts = Array.from({ length: args.length >> 1 }, (_, at) => Number(asInt64(args[2 + 2 * at])));
  const bad = amounts.findIndex((amount) => !isWithin(amount, 0, MOST_INCREMENT));
  return bad < 0
    ? addAll(db, args, 2, amounts)
    : [...addAll(db, args, 2, amounts.slice(0, bad)), refusal(BAD_INCREMENT)];
}

const lookingUp =
  (asksIfLeader: boolean): Handler =>
  ({ db }, args) => {
    const [top, count] = [existing(db, args[0]), args.length - 1];
    const records = stageItems(db.core, args, 1, count);
    top.lookUp(records, count, asksIfLeader);
    return numbersIn(db.core, records, count);
  };

function list({ db }: Frame, args: Args): Result {
  if (args.length > 2) throw wrongArity("topk.list");
  const hasCounts = args.length === 2;
  if (hasCounts && keyword(args[1]) !== "WITHCOUNT") throw refusal("WITHCOUNT keyword expected");
  const leaders = existing(db, args[0]).leaders.filter(({ count }) => count > 0);
  return leaders
    .sort((a, b) => b.count - a.count)
    .flatMap(({ name, count }): Result[] => [
      db.core.readName(name),
      ...(hasCounts ? [new Shaped(integer, count)] : []),
    ]);
}

function info({ db }: Frame, [key]: Args): Result {
  const top = existing(db, key);
  return infoOf({
    k: top.k,
    width: top.get(TOP_K_WIDTH),
    depth: top.get(TOP_K_DEPTH),
    decay: new Shaped(double, top.get(TOP_K_DECAY)),
  });
}

export const topKFamily: Family = {
  type: topKType,
  commands: [
    command("topk.reserve", -3, GROW, oneKey, status, reserve),
    command(
      "topk.add",
      -3,
      GROW,
      oneKey,
      bulks,
      ({ db }, args) => addAll(db, args, 1, Array(args.length - 1).fill(1)),
      repeatsFrom(1),
    ),
    command("topk.incrby", -4, GROW, oneKey, bulks, incrby, repeatsFrom(1, { takesObject: true })),
    command("topk.query", -3, READ, oneKey, arrayOf(boolean), lookingUp(true), repeatsFrom(1)),
    command("topk.count", -3, READ, oneKey, integers, lookingUp(false), repeatsFrom(1)),
    command("topk.list", -2, READ, oneKey, bulks, list),
    command("topk.info", 2, READ | FAST, oneKey, infoShape, info),
  ],
};
