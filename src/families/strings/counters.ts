import type { Bulk } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import { type Args, type Command, command, FAST, GROW, oneKey } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import type { Fraction } from "../../numbers/float-text.js";
import { fitted, INT64_MAX, INT64_MIN, type Int64 } from "../../numbers/int64.js";
import {
  addLongDoubles,
  formatLongDouble,
  isAbove,
  LONGEST_LONG_DOUBLE,
  negated,
  ZERO,
} from "../../numbers/long-double.js";
import { arrayOf, bulk, counter, double, type Result, Shaped } from "../../shape.js";
import { INTEGER_STRING } from "../../wasm/layout.js";
import { encodingOf, integerOf, setInteger } from "../../wasm/records.js";
import { StringValue } from "../../wasm/values/string.js";
import { int64, keyword, longDouble, required } from "../shared/arguments.js";
import { type Expiration, expireKey, isTimeUnit, persistKey, positiveDeadline } from "../shared/deadlines.js";
import { checkedFloatSum, checkedSum } from "../shared/sums.js";
import { createString, findString, stringType } from "./type.js";

/** A string too long to be a number is not read. */
const numeral = (string: StringValue): Bulk => string.getIfShort(LONGEST_LONG_DOUBLE) ?? "";

function add({ db }: Frame, key: Bulk, increment: Int64): Int64 {
  const { core } = db;
  const cell = db.read(key, stringType) || createString(db, key, 0).cell;
  const isNumber = encodingOf(core, cell) === INTEGER_STRING;
  const old = isNumber ? integerOf(core, cell) : int64(numeral(new StringValue(core, cell)));
  const sum = checkedSum(old, increment);
  if (isNumber && typeof sum === "number") setInteger(core, cell, sum);
  else new StringValue(core, cell).set(typeof sum === "number" ? sum : String(sum));
  db.emit("incrby", key);
  return sum;
}

function decrby(frame: Frame, args: Args): Int64 {
  const decrement = int64(args[1]);
  if (decrement === INT64_MIN) throw error("decrement would overflow");
  return add(frame, args[0], -decrement);
}

function incrbyfloat(frame: Frame, [key, increment]: Args): string {
  const { db } = frame;
  const string = findString(db, key) ?? createString(db, key, 0);
  const sum = checkedFloatSum(longDouble(numeral(string)), longDouble(increment));
  string.set(sum);
  db.emit("incrbyfloat", key);
  frame.feedAs(["SET", key, sum, "KEEPTTL"]);
  return sum;
}

/** INCREX's options by kind, each with its value, if it takes one. */
type Options = Partial<
  Record<"BYINT" | "BYFLOAT" | "LBOUND" | "UBOUND" | "SATURATE" | "PERSIST" | "ENX", Bulk>
> & {
  expiration?: Expiration;
};

const integerIncrement = (arg: Bulk): Int64 => int64(arg, "Increment is not an integer or out of range");

function floatIncrement(arg: Bulk): Fraction {
  const increment = longDouble(arg, "Increment is not a valid float");
  if (typeof increment === "number") throw error("BYFLOAT increment cannot be Infinity");
  return increment;
}

function parseOptions(args: Args): Options {
  const options: Options = {};
  for (let at = 1; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word in options) throw syntaxError();
    if (word === "SATURATE" || word === "PERSIST" || word === "ENX") options[word] = word;
    else if (word === "BYINT" || word === "BYFLOAT" || word === "LBOUND" || word === "UBOUND")
      options[word] = required(args, ++at);
    else if (isTimeUnit(word) && !options.expiration)
      options.expiration = { unit: word, amount: required(args, ++at) };
    else throw syntaxError();
    if (
      ("BYINT" in options && "BYFLOAT" in options) ||
      (options.PERSIST && (options.expiration || options.ENX))
    ) {
      throw syntaxError();
    }
    // A bad increment wins over the faults of later options.
    if (word === "BYINT") integerIncrement(args[at]);
    if (word === "BYFLOAT") floatIncrement(args[at]);
  }
  return options;
}

/** From the current value, gives the new one and the increment applied. `isRefused` if it is out of bounds. */
type Step = (current: Bulk) => { value: Int64 | string; applied: Int64 | string; isRefused: boolean };

const crossedBounds = () => error("LBOUND can't be greater than UBOUND");

function integerStep({ BYINT = 1, LBOUND, UBOUND, SATURATE }: Options): Step {
  const increment = integerIncrement(BYINT);
  const low =
    LBOUND === undefined ? INT64_MIN : BigInt(int64(LBOUND, "LBOUND is not an integer or out of range"));
  const high =
    UBOUND === undefined ? INT64_MAX : BigInt(int64(UBOUND, "UBOUND is not an integer or out of range"));
  if (low > high) throw crossedBounds();
  return (text) => {
    const current = int64(text);
    const sum = BigInt(current) + BigInt(increment);
    const bounded = sum < low ? low : sum > high ? high : sum;
    if (bounded !== sum && !SATURATE) return { value: current, applied: 0, isRefused: true };
    const applied = fitted(bounded - BigInt(current));
    if (applied === undefined) throw error("applied increment would overflow");
    return { value: checkedSum(current, applied), applied, isRefused: false };
  };
}

const LARGEST: Fraction = { mantissa: 2n ** 64n - 1n, exponent: 16320 };

function floatStep({ BYFLOAT = 1, LBOUND, UBOUND, SATURATE }: Options): Step {
  const increment = floatIncrement(BYFLOAT);
  const low = LBOUND === undefined ? negated(LARGEST) : longDouble(LBOUND, "LBOUND is not a valid float");
  const high = UBOUND === undefined ? LARGEST : longDouble(UBOUND, "UBOUND is not a valid float");
  if (isAbove(low, high)) throw crossedBounds();
  return (text) => {
    const current = longDouble(text);
    if (typeof current === "number") throw error("value cannot be Infinity");
    const sum = addLongDoubles(current, increment);
    const bounded = isAbove(low, sum) ? low : isAbove(sum, high) ? high : sum;
    if (bounded !== sum && !SATURATE)
      return { value: formatLongDouble(current), applied: "0", isRefused: true };
    const applied = addLongDoubles(bounded, negated(current));
    if (typeof applied === "number") throw error("applied increment would be Infinity");
    return { value: checkedFloatSum(bounded, ZERO), applied: formatLongDouble(applied), isRefused: false };
  };
}

function increx(frame: Frame, args: Args): Result {
  const { db } = frame;
  const [key] = args;
  const options = parseOptions(args);
  const isFloat = "BYFLOAT" in options;
  const step = isFloat ? floatStep(options) : integerStep(options);
  if (options.ENX && !options.expiration) throw error("ENX flag requires an expiration");
  const { expiration } = options;
  const deadline = expiration && positiveDeadline(frame, expiration.unit, expiration.amount, "increx");

  const existing = findString(db, key);
  const { value, applied, isRefused } = step(existing ? numeral(existing) : 0);
  const keepsDeadline = options.ENX && existing && db.deadline(existing.cell) !== undefined;
  const newDeadline = keepsDeadline ? undefined : deadline;
  const isGoneAtOnce = newDeadline !== undefined && frame.hasPassed(newDeadline);
  if (!isRefused && isGoneAtOnce && existing) {
    expireKey(frame, key, existing.cell, newDeadline);
  } else if (!isRefused && !isGoneAtOnce) {
    const stored = typeof value === "bigint" ? String(value) : value;
    existing?.set(stored);
    const { cell } = existing ?? createString(db, key, stored);
    frame.feedAs(["SET", key, stored, "KEEPTTL"]);
    db.emit(isFloat ? "incrbyfloat" : "incrby", key);
    if (options.PERSIST) persistKey(frame, key, cell);
    if (newDeadline !== undefined) expireKey(frame, key, cell, newDeadline);
  }
  return isFloat ? new Shaped(arrayOf(double), [value, applied]) : [value, applied];
}

const COUNTS = GROW | FAST;

export const counterCommands: Command[] = [
  command("incr", 2, COUNTS, oneKey, counter, (frame, args) => add(frame, args[0], 1)),
  command("decr", 2, COUNTS, oneKey, counter, (frame, args) => add(frame, args[0], -1)),
  command("incrby", 3, COUNTS, oneKey, counter, (frame, args) => add(frame, args[0], int64(args[1]))),
  command("decrby", 3, COUNTS, oneKey, counter, decrby),
  command("incrbyfloat", 3, COUNTS, oneKey, bulk, incrbyfloat),
  command("increx", -2, COUNTS, oneKey, arrayOf(counter), increx),
];
