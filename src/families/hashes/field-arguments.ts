// The "FIELDS count field ..." block, and the options around it. Redis words its errors anew for each command.

import type { Bulk } from "../../bytes.js";
import { error, wrongArity } from "../../errors.js";
import { type Args, quotedLast } from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { atLeast, int64, integerIn, keyword } from "../shared/arguments.js";
import { CONDITIONS, invalidExpireTime, isTimeUnit, type TimeUnit, toDeadline } from "../shared/deadlines.js";

const LATEST_DEADLINE = 2 ** 46 - 1;
const MOST_FIELDS = 2 ** 31 - 1;

export function fieldDeadline(frame: Frame, unit: TimeUnit, arg: Bulk, name: string): number {
  const amount = int64(arg);
  if (amount < 0) throw error("invalid expire time, must be >= 0");
  const deadline = toDeadline(frame, unit, amount, name);
  if (deadline > LATEST_DEADLINE) throw invalidExpireTime(name);
  return Number(deadline);
}

/** For commands that take nothing but the key and the block. */
export function parseOnlyFields(args: Args): Args {
  if (keyword(args[1]) !== "FIELDS")
    throw error("Mandatory argument FIELDS is missing or not at the right position");
  if (atLeast(args[2], 1, "Number of fields must be a positive integer") !== args.length - 3) {
    throw error("The `numfields` parameter must match the number of arguments");
  }
  return args.slice(3);
}

const unknownArgument = (arg: Bulk) => error(`unknown argument: ${quotedLast(arg, Infinity)}`);
const repeatedFields = () => error("FIELDS keyword specified multiple times");
const missingFields = () => error("missing FIELDS argument");

/** The block whose FIELDS is at `at`, with `width` arguments a field. */
function readBlock(args: Args, at: number, width: number, badCount: string): Args {
  const end = at + 2 + integerIn(args[at + 1], 1, MOST_FIELDS, badCount) * width;
  if (end > args.length) throw error("wrong number of arguments");
  return args.slice(at + 2, end);
}

/** For HEXPIRE and its kin, from after the time. */
export function parseConditionalFields(args: Args): { fields: Args; condition: string } {
  let fields: Args | undefined;
  const conditions: string[] = [];
  for (let at = 2; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "FIELDS") {
      if (fields) throw repeatedFields();
      if (at + 2 >= args.length) throw error("FIELDS requires at least numfields and one field argument");
      fields = readBlock(args, at, 1, "Parameter `numFields` should be greater than 0");
      at += 1 + fields.length;
    } else if (CONDITIONS.includes(word)) {
      conditions.push(word);
    } else {
      throw unknownArgument(args[at]);
    }
  }
  if (!fields) throw missingFields();
  if (new Set(conditions).size > 1) throw error("Multiple condition flags specified");
  return { fields, condition: conditions[0] ?? "" };
}

interface ExtendedOptions {
  /** For HSETEX, fields and values in turn. */
  block: Args;
  deadline: number | undefined;
  /** PERSIST, KEEPTTL, a time unit, or "". */
  lifetime: string;
  /** FNX, FXX or "". */
  condition: string;
}

export function parseExtended(frame: Frame, args: Args, name: "hgetex" | "hsetex"): ExtendedOptions {
  const isSet = name === "hsetex";
  const timeless = isSet ? "KEEPTTL" : "PERSIST";
  const options: ExtendedOptions = { block: [], deadline: undefined, lifetime: "", condition: "" };
  for (let at = 1; at < args.length; at++) {
    const word = keyword(args[at]);
    if (word === "FIELDS") {
      if (options.block.length > 0) throw repeatedFields();
      if (at + 1 === args.length) throw wrongArity(name);
      options.block = readBlock(args, at, isSet ? 2 : 1, "invalid number of fields");
      at += 1 + options.block.length;
    } else if (isTimeUnit(word) || word === timeless) {
      if (options.lifetime)
        throw error(`Only one of EX, PX, EXAT, PXAT or ${timeless} arguments can be specified`);
      options.lifetime = word;
      if (!isTimeUnit(word)) continue;
      if (++at === args.length) throw error("missing expire time");
      options.deadline = fieldDeadline(frame, word, args[at], name);
    } else if (isSet && (word === "FNX" || word === "FXX")) {
      if (options.condition) throw error("Only one of FXX or FNX arguments can be specified");
      options.condition = word;
    } else {
      throw unknownArgument(args[at]);
    }
  }
  if (options.block.length === 0) throw missingFields();
  return options;
}
