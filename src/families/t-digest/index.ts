import type { Bulk } from "../../bytes.js";
import { wrongArity } from "../../errors.js";
import { type Args, type Command, command, FAST, GROW, oneKey, READ, WRITE } from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Family } from "../../kernel/family.js";
import type { Frame } from "../../kernel/frame.js";
import { arrayOf, double, integer, type Result, type Shape, status } from "../../shape.js";
import { T_DIGEST } from "../../wasm/layout.js";
import { type Centroids, roomFor, TDigest } from "../../wasm/values/t-digest.js";
import { moveValue, newDraft } from "../../wasm/values/value.js";
import { countedKeys, keyword } from "../shared/arguments.js";
import { doubleOr, infoOf, infoShape, refusal, wholeOr } from "../shared/module-types.js";
import { repeatsAfterCount, repeatsFrom } from "../shared/variadic.js";
import { shareBelow, trimmedMean, valueAt } from "./estimates.js";
import { MOST_COMPRESSION, tDigestType } from "./type.js";

const DEFAULT_COMPRESSION = 100;
/** What Redis's own record and each centroid take, which TDIGEST.INFO counts. */
const [ROOT_BYTES, CENTROID_BYTES] = [80, 16];

const worded = (message: string): string => `ERR T-Digest: ${message}`;
const failure = (message: string): Error => refusal(worded(message));

function find(db: Database, key: Bulk): TDigest | undefined {
  const cell = db.read(key, tDigestType);
  return cell === 0 ? undefined : new TDigest(db.core, cell);
}

function existing(db: Database, key: Bulk): TDigest {
  const digest = find(db, key);
  if (!digest) throw failure("key does not exist");
  return digest;
}

function compressionIn(arg: Bulk | undefined): number {
  const compression = wholeOr(arg, worded("error parsing compression parameter"));
  if (compression < 1) throw failure("compression parameter needs to be a positive integer");
  if (compression > MOST_COMPRESSION)
    throw failure(`allocation failed: compression may be at most ${MOST_COMPRESSION}`);
  return compression;
}

function checkWeight(weight: number): void {
  if (weight > Number.MAX_SAFE_INTEGER) throw failure("overflow detected");
}

function create({ db }: Frame, args: Args): Result {
  if (args.length !== 1 && args.length !== 3) throw wrongArity("tdigest.create");
  if (find(db, args[0])) throw failure("key already exists");
  if (args.length === 3 && keyword(args[1]) !== "COMPRESSION") throw failure("wrong keyword");
  const compression = compressionIn(args[2] ?? DEFAULT_COMPRESSION);
  new TDigest(db.core, db.create(args[0], T_DIGEST)).reset(compression);
  db.emit("module", args[0]);
  return "OK";
}

function reset({ db }: Frame, [key]: Args): Result {
  const digest = existing(db, key);
  db.core.passPointOfNoReturn(digest.root);
  digest.reset(digest.get("compression"));
  db.emit("module", key);
  return "OK";
}

const BAD_VALUE = worded("error parsing val parameter");

function add({ db }: Frame, args: Args): Result {
  const digest = existing(db, args[0]);
  const values = new Float64Array(args.length - 1);
  for (let at = 0; at < values.length; at++) {
    // The log has no negative zero.
    values[at] = doubleOr(args[at + 1], BAD_VALUE) + 0;
    if (!Number.isFinite(values[at])) throw failure("val parameter needs to be a finite number");
  }
  checkWeight(digest.weight + values.length);
  digest.add(values);
  db.emit("module", args[0]);
  return "OK";
}

function merge({ db }: Frame, args: Args): Result {
  const [key] = args;
  const target = find(db, key);
  const count = wholeOr(args[1], worded("error parsing numkeys"));
  if (count < 1) throw failure("numkeys needs to be a positive integer");
  if (2 + count > args.length) throw wrongArity("tdigest.merge");
  let [compression, overrides]: [number | undefined, boolean] = [undefined, false];
  for (let at = 2 + count; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "OVERRIDE") overrides = true;
    else if (word === "COMPRESSION") compression = compressionIn(args[++at]);
    else throw failure("wrong keyword");
  }
  const kept = target && !overrides ? [target] : [];
  const sources = args.slice(2, 2 + count).map((source) => existing(db, source));
  compression ??= (kept.length > 0 ? kept : sources).reduce(
    (most, each) => Math.max(most, each.get("compression")),
    1,
  );
  checkWeight([...kept, ...sources].reduce((sum, { weight }) => sum + weight, 0));
  const merged = new TDigest(db.core, newDraft(db.core, T_DIGEST)).reset(compression);
  for (const source of [...kept, ...sources]) merged.absorb(source);
  moveValue(db.core, target?.cell ?? db.add(key), merged.cell);
  db.emit("module", key);
  return "OK";
}

/** A command that reads each argument with `parse`, and answers it. An empty digest gives `whenEmpty` for each. */
function estimating(
  name: string,
  shape: Shape,
  parse: (arg: Bulk) => number,
  estimate: (centroids: Centroids, asked: number) => number,
  whenEmpty = Number.NaN,
): Command {
  function run({ db }: Frame, [key, ...args]: Args): Result {
    const digest = existing(db, key);
    const questions = args.map(parse);
    const centroids = digest.read();
    return questions.map((asked) => (centroids.total === 0 ? whenEmpty : estimate(centroids, asked)));
  }
  return command(`tdigest.${name}`, -3, READ, oneKey, arrayOf(shape), run, repeatsFrom(1));
}

function quantileIn(arg: Bulk): number {
  const quantile = doubleOr(arg, worded("error parsing quantile"));
  if (quantile < 0 || quantile > 1) throw failure("quantile should be in [0,1]");
  return quantile;
}

function rankIn(arg: Bulk): number {
  const rank = wholeOr(arg, worded("error parsing rank"));
  if (rank < 0) throw failure("rank needs to be non negative");
  return rank;
}

const valueIn = (arg: Bulk): number => doubleOr(arg, worded("error parsing value"));

/** Half of a value that equals this one counts as before it in neither direction. */
function rankOf(centroids: Centroids, value: number, isReversed: boolean): number {
  const { least, greatest, total } = centroids;
  if (value < least || value > greatest) return value < least === isReversed ? total : -1;
  const below = shareBelow(centroids, value) * total;
  return isReversed ? total - Math.round(below) : 0 - Math.round(-below);
}

function byRank(centroids: Centroids, rank: number, isReversed: boolean): number {
  const { least, greatest, total } = centroids;
  if (rank === 0) return isReversed ? greatest : least;
  if (rank >= total) return isReversed ? -Infinity : Infinity;
  return valueAt(centroids, isReversed ? total - rank - 1 : rank);
}

function trimmed({ db }: Frame, [key, givenLow, givenHigh]: Args): Result {
  const digest = existing(db, key);
  const low = doubleOr(givenLow, worded("error parsing low_cut_percentile"));
  const high = doubleOr(givenHigh, worded("error parsing high_cut_percentile"));
  if (Math.min(low, high) < 0 || Math.max(low, high) > 1)
    throw failure("low_cut_percentile and high_cut_percentile should be in [0,1]");
  if (low >= high) throw failure("low_cut_percentile should be lower than high_cut_percentile");
  return trimmedMean(digest.read(), low, high);
}

const extreme = (name: string, field: "least" | "greatest"): Command =>
  command(`tdigest.${name}`, 2, READ | FAST, oneKey, double, ({ db }, [key]) => {
    const digest = existing(db, key);
    return digest.weight === 0 ? Number.NaN : digest.get(field);
  });

function info({ db }: Frame, [key]: Args): Result {
  const digest = existing(db, key);
  const room = roomFor(digest.get("compression"));
  return infoOf({
    Compression: digest.get("compression"),
    Capacity: room,
    "Merged nodes": digest.get("merged"),
    "Unmerged nodes": digest.get("unmerged"),
    "Merged weight": digest.get("mergedWeight"),
    "Unmerged weight": digest.get("unmergedWeight"),
    Observations: digest.weight,
    "Total compressions": digest.get("compressions"),
    "Memory usage": ROOT_BYTES + CENTROID_BYTES * room,
  });
}

const NO_RANK = -2;

export const tDigestFamily: Family = {
  type: tDigestType,
  commands: [
    command("tdigest.create", -2, GROW, oneKey, status, create),
    command("tdigest.reset", 2, WRITE | FAST, oneKey, status, reset),
    command("tdigest.add", -3, GROW, oneKey, status, add, repeatsFrom(1)),
    command("tdigest.merge", -4, GROW, countedKeys(1, 1), status, merge, repeatsAfterCount(1)),
    extreme("min", "least"),
    extreme("max", "greatest"),
    estimating("quantile", double, quantileIn, (centroids, quantile) =>
      valueAt(centroids, quantile * centroids.total),
    ),
    estimating("cdf", double, (arg) => doubleOr(arg, worded("error parsing cdf")), shareBelow),
    estimating("rank", integer, valueIn, (centroids, value) => rankOf(centroids, value, false), NO_RANK),
    estimating("revrank", integer, valueIn, (centroids, value) => rankOf(centroids, value, true), NO_RANK),
    estimating("byrank", double, rankIn, (centroids, rank) => byRank(centroids, rank, false)),
    estimating("byrevrank", double, rankIn, (centroids, rank) => byRank(centroids, rank, true)),
    command("tdigest.trimmed_mean", 4, READ, oneKey, double, trimmed),
    command("tdigest.info", 2, READ | FAST, oneKey, infoShape, info),
  ],
};
