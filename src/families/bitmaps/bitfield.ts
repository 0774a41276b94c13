import { type Bulk, toBinaryString } from "../../bytes.js";
import { error, syntaxError } from "../../errors.js";
import {
  type Args,
  type Command,
  command,
  FAST,
  GROW,
  LOOKS_UP,
  oneKey,
  READ,
} from "../../kernel/command.js";
import type { Frame } from "../../kernel/frame.js";
import { MAX_BIT_OFFSET } from "../../limits.js";
import { INT64_MAX, normalized, parseInt64 } from "../../numbers/int64.js";
import { arrayOf, counter, type Result } from "../../shape.js";
import { assignBit } from "../../wasm/values/bitset.js";
import { index, int64, keyword, required } from "../shared/arguments.js";
import { findString } from "../strings/type.js";
import { BAD_OFFSET, bitmapToEdit, bitOffset } from "./bits.js";

interface Field {
  readonly isSigned: boolean;
  readonly width: number;
  readonly offset: number;
}

interface Operation extends Field {
  readonly action: string;
  readonly operand: bigint;
  readonly overflow: string;
}

function parseField(type: Bulk, position: Bulk): Field {
  const text = toBinaryString(type);
  const isSigned = text[0] === "i";
  const width = Number(isSigned || text[0] === "u" ? parseInt64(text.slice(1)) : 0);
  if (!(width >= 1 && width <= (isSigned ? 64 : 63))) {
    throw error(
      "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.",
    );
  }
  const place = typeof position === "number" ? "" : toBinaryString(position);
  const offset = bitOffset(place[0] === "#" ? index(place.slice(1), BAD_OFFSET) * width : position);
  return { isSigned, width, offset };
}

function parseOperations(args: Args): Operation[] {
  const operations: Operation[] = [];
  let overflow = "WRAP";
  for (let at = 1; at < args.length; at++) {
    const action = keyword(args[at]);
    if (action === "OVERFLOW") {
      overflow = keyword(required(args, ++at));
      if (overflow !== "WRAP" && overflow !== "SAT" && overflow !== "FAIL")
        throw error("Invalid OVERFLOW type specified");
      continue;
    }
    if (action !== "GET" && action !== "SET" && action !== "INCRBY") throw syntaxError();
    const last = required(args, at + (action === "GET" ? 2 : 3));
    const { isSigned, width, offset } = parseField(args[at + 1], args[at + 2]);
    if (action !== "GET" && offset + width - 1 > MAX_BIT_OFFSET) throw error(BAD_OFFSET);
    operations.push({
      isSigned,
      width,
      offset,
      action,
      overflow,
      operand: action === "GET" ? 0n : BigInt(int64(last)),
    });
    at += action === "GET" ? 2 : 3;
  }
  return operations;
}

const wrapped = ({ isSigned, width }: Field, value: bigint): bigint =>
  isSigned ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);

/** What a write leaves in its field, or undefined if it overflows and must fail. */
function outcome(operation: Operation, old: bigint): bigint | undefined {
  const { action, operand, isSigned, width, overflow } = operation;
  // Redis takes the operand of an unsigned SET as unsigned, so a negative one is too high.
  const wanted = action === "INCRBY" ? old + operand : isSigned ? operand : BigInt.asUintN(64, operand);
  const result = wrapped(operation, wanted);
  if (result === wanted || overflow === "WRAP") return result;
  if (overflow === "FAIL") return undefined;
  const highest = (1n << BigInt(isSigned ? width - 1 : width)) - 1n;
  // Redis's own check overflows for an operand near the least 64-bit integer, and finds it too high.
  const isTooHigh = wanted > highest || (action === "SET" && highest - wanted > INT64_MAX);
  return isTooHigh ? highest : isSigned ? -highest - 1n : 0n;
}

function bitfield(frame: Frame, args: Args, mayWrite: boolean): Result {
  const { db } = frame;
  const [key] = args;
  const operations = parseOperations(args);
  const writes = operations.filter(({ action }) => action !== "GET");
  if (!mayWrite && writes.length > 0) throw error("BITFIELD_RO only supports the GET subcommand");
  if (writes.length === 0) frame.flags |= LOOKS_UP;
  const bitmap = writes.length > 0 ? bitmapToEdit(db, key) : undefined;
  const source = bitmap ?? findString(db, key);

  // Changed bits wait here, so that nothing is cleared before the last step that can fail.
  const changed = new Map<number, number>();
  const bitAt = (offset: number): number =>
    changed.get(offset) ?? (offset > MAX_BIT_OFFSET ? 0 : (source?.bit(offset) ?? 0));
  let changedFields = 0;
  const results = operations.map((operation) => {
    const { offset, width, action } = operation;
    let bits = 0n;
    for (let at = 0; at < width; at++) bits = (bits << 1n) | BigInt(bitAt(offset + at));
    const old = wrapped(operation, bits);
    const value = action === "GET" ? old : outcome(operation, old);
    if (value === undefined) return null;
    if (value !== old) changedFields++;
    for (let at = width - 1, rest = value, flipped = BigInt.asUintN(width, old ^ value); flipped; at--) {
      if (flipped & 1n) changed.set(offset + at, Number(rest & 1n));
      rest >>= 1n;
      flipped >>= 1n;
    }
    return normalized(action === "SET" ? old : value);
  });
  if (!bitmap) return results;

  bitmap.setAll(Uint32Array.from(changed.keys()).filter((offset) => changed.get(offset) === 1));
  const length = writes.reduce(
    (longest, { offset, width }) => Math.max(longest, Math.ceil((offset + width) / 8)),
    0,
  );
  if (changed.size > 0 || length > bitmap.length) db.emit("setbit", key, changedFields || 1);
  bitmap.extend(length);
  for (const [offset, bit] of changed) if (bit === 0) assignBit(db.core, bitmap.cell, offset, 0);
  return results;
}

export const bitfieldCommands: Command[] = [
  command("bitfield", -2, GROW, oneKey, arrayOf(counter), (frame, args) => bitfield(frame, args, true)),
  command("bitfield_ro", -2, READ | FAST, oneKey, arrayOf(counter), (frame, args) =>
    bitfield(frame, args, false),
  ),
];
