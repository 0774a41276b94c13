import type { Bulk } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  GROW,
  keyRange,
  LOOKS_UP,
  oneKey,
  READ,
} from "../../kernel/command.js";
import type { Database } from "../../kernel/database.js";
import type { Frame } from "../../kernel/frame.js";
import { MAX_BIT_OFFSET } from "../../limits.js";
import { integer } from "../../shape.js";
import { AND, ANDOR, CHUNKED_STRING, DIFF, DIFF1, ONE, OR, XOR } from "../../wasm/layout.js";
import { type Cell, encodingOf } from "../../wasm/records.js";
import { assignBit, Bitmap, combineBitsets } from "../../wasm/values/bitset.js";
import { StringValue } from "../../wasm/values/string.js";
import { either, index, int64, integerIn, keyword } from "../shared/arguments.js";
import { integersIn, repeatsFrom } from "../shared/variadic.js";
import { stringSpan } from "../strings/contents.js";
import { findString, stringType } from "../strings/type.js";

export const BAD_OFFSET = "bit offset is not an integer or out of range";

export function bitOffset(arg: Bulk): number {
  return typeof arg === "number" && arg >>> 0 === arg
    ? arg >>> 0
    : integerIn(arg, 0, MAX_BIT_OFFSET, BAD_OFFSET);
}

/** The key's cell, which holds a bitmap from now on. */
function cellOfBits(db: Database, key: Bulk): Cell {
  const cell = db.read(key, stringType);
  if (cell === 0) return db.create(key, CHUNKED_STRING);
  if (encodingOf(db.core, cell) !== CHUNKED_STRING) new StringValue(db.core, cell).editBits();
  return cell;
}

export function bitmapToEdit(db: Database, key: Bulk): Bitmap {
  return Bitmap.at(db.core, cellOfBits(db, key));
}

function setbit({ db }: Frame, args: Args): number {
  const key = args[0];
  const offset = bitOffset(args[1]);
  const bit = args[2] === 1 ? 1 : integerIn(args[2], 0, 1, "bit is not an integer or out of range");
  const cell = cellOfBits(db, key);
  const grows = bit === 0 && offset >>> 3 >= Bitmap.at(db.core, cell).length;
  const old = assignBit(db.core, cell, offset, bit);
  if (old !== bit || grows) db.emit("setbit", key);
  return old;
}

function setbits(frame: Frame, args: Args): number {
  const offsets = new Uint32Array(args.length - 1);
  for (let at = 1; at < args.length; at++) offsets[at - 1] = bitOffset(args[at]);
  return setOffsets(frame, args[0], offsets);
}

/** The command that every Redis takes for these bits. */
export function bitsAsWrite(key: Bulk, offsets: Uint32Array): Bulk[] {
  const write: Bulk[] = ["BITFIELD", key];
  for (const offset of offsets) write.push("SET", "u1", offset, 1);
  return write;
}

function setOffsets(frame: Frame, key: Bulk, offsets: Uint32Array): number {
  const { db, engine } = frame;
  let highest = 0;
  for (let at = 0; at < offsets.length; at++) if (offsets[at] > highest) highest = offsets[at];
  const bitmap = bitmapToEdit(db, key);
  const added = bitmap.setAll(offsets);
  bitmap.extend((highest >>> 3) + 1);
  if (added === 0) return 0;
  db.emit("setbit", key, added);
  if (engine.feed.isActive) frame.feedAs(bitsAsWrite(key, offsets));
  return added;
}

/** The first and last bit of a range given in bits or in bytes. It is empty if `last` is below `first`. */
function bitRange(
  from: number,
  to: number,
  inBits: boolean,
  length: number,
): { first: number; last: number } {
  const { start, count } = stringSpan(from, to, inBits ? length * 8 : length);
  const width = inBits ? 1 : 8;
  return { first: start * width, last: (start + count) * width - 1 };
}

function bitcount({ db }: Frame, args: Args): number {
  if (args.length === 1) return findString(db, args[0])?.bits().count() ?? 0;
  if (args.length !== 3 && args.length !== 4) throw syntaxError();
  const from = int64(args[1]);
  const to = int64(args[2]);
  const inBits = args.length === 4 && either(args[3], "BIT", "BYTE");
  const string = findString(db, args[0]);
  if (!string || (from < 0 && to < 0 && from > to)) return 0;
  const { first, last } = bitRange(Number(from), Number(to), inBits, string.length);
  return last < first ? 0 : string.bits().countRange(first, last);
}

function bitpos({ db }: Frame, args: Args): number {
  const bit = index(args[1]);
  if (bit !== 0 && bit !== 1) throw error("The bit argument must be 1 or 0.");
  if (args.length > 5) throw syntaxError();
  const from = args.length > 2 ? index(args[2]) : 0;
  const inBits = args.length === 5 && either(args[4], "BIT", "BYTE");
  const hasEnd = args.length > 3;
  const to = hasEnd ? index(args[3]) : -1;
  const string = findString(db, args[0]);
  if (!string) return bit === 1 ? -1 : 0;
  const { first, last } = bitRange(from, to, inBits, string.length);
  if (last < first) return -1;
  const found = string.bits().next(first, bit);
  if (found >= 0 && found <= last) return found;
  // With no end given, the string counts as followed by zeros.
  return bit === 0 && !hasEnd ? last + 1 : -1;
}

const NOT = -1;
const OPERATORS = new Map(Object.entries({ AND, OR, XOR, NOT, DIFF, DIFF1, ANDOR, ONE }));

/** Reads BITOP's operator, and its sources from `start` on. */
function operation(db: Database, args: Args, start: number) {
  const word = keyword(args[0]);
  const operator = OPERATORS.get(word);
  if (operator === undefined) throw syntaxError();
  const keys = args.slice(start);
  if (operator === NOT && keys.length > 1) throw error("BITOP NOT must be called with a single source key.");
  if ((operator === DIFF || operator === DIFF1 || operator === ANDOR) && keys.length < 2) {
    throw error(`BITOP ${word} must be called with at least two source keys.`);
  }
  // A key named many times is turned into a bitmap once.
  const byCell = new Map<Cell, Bitmap>();
  const operands = keys.map((key) => {
    const string = findString(db, key);
    if (string && !byCell.has(string.cell)) byCell.set(string.cell, string.bits());
    return string && byCell.get(string.cell);
  });
  const length = operands.reduce((longest, operand) => Math.max(longest, operand?.length ?? 0), 0);
  return { operator, operands, length };
}

function bitop({ db }: Frame, args: Args): number {
  const { operator, operands, length } = operation(db, args, 2);
  const result = (operator === NOT && operands[0]?.inverted()) || Bitmap.draft(db.core);
  if (operator !== NOT) combineBitsets(db.core, operator, operands, result.root);
  result.extend(length);
  return db.store("set", args[1], result, length);
}

function bitopcount({ db }: Frame, args: Args): number {
  const { operator, operands, length } = operation(db, args, 1);
  return operator === NOT
    ? length * 8 - (operands[0]?.count() ?? 0)
    : combineBitsets(db.core, operator, operands, 0);
}

export const bitCommands: Command[] = [
  command("setbit", 4, GROW, oneKey, integer, setbit),
  command(
    "setbits",
    -3,
    GROW,
    oneKey,
    integer,
    setbits,
    repeatsFrom(1, { withIntegers: (frame, [key, bytes]) => setOffsets(frame, key, integersIn(bytes)) }),
  ),
  command("getbit", 3, READ | FAST, oneKey, integer, ({ db }, args) => {
    const offset = bitOffset(args[1]);
    return findString(db, args[0])?.bit(offset) ?? 0;
  }),
  command("bitcount", -2, READ, oneKey, integer, bitcount),
  command("bitpos", -3, READ, oneKey, integer, bitpos),
  command("bitop", -4, GROW | LOOKS_UP, keyRange(2, -1), integer, bitop, repeatsFrom(2)),
  command("bitopcount", -3, READ, keyRange(2, -1), integer, bitopcount, repeatsFrom(1)),
];
