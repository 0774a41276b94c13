// Between commands' replies and Lua's values, both ways.

import { type Bulk, fromBinaryString, toBinaryString, toText } from "../../bytes.js";
import { error } from "../../errors.js";
import { allocate, OBJECT_BYTES, spend, VALUE_BYTES } from "../../lua/meter.js";
import { toLong } from "../../lua/numbers.js";
import { record, Table } from "../../lua/table.js";
import type { Value } from "../../lua/values.js";
import { formatDouble } from "../../numbers/double.js";
import { ReplyError } from "../../reply-error.js";
import {
  arrayOf,
  bigNumber,
  boolean,
  bulk,
  bulks,
  counter,
  double,
  mapOf,
  type Result,
  type Shape,
  Shaped,
  setOf,
  status,
  valuesOf,
} from "../../shape.js";

const MOST_DEPTH = 1000;
const MAP = mapOf(bulk, bulk);
const SET = setOf(bulk);

function tagged(name: string, value: Value): Table {
  const table = new Table();
  table.set(name, value);
  return table;
}

export const statusTable = (text: string): Table => tagged("ok", text);
export const errorTable = (text: string): Table => tagged("err", text);

/** A Lua string as one line of text, for a status or an error. */
export const lineOf = (bytes: string): string => toText(fromBinaryString(bytes)).replace(/[\r\n]/g, " ");

function luaString(value: Bulk): string {
  if (typeof value !== "number") allocate(value.length + VALUE_BYTES);
  if (typeof value === "object") spend(value.length / 4);
  return toBinaryString(value);
}

function aggregate(shape: Shape, items: Result[], isResp3: boolean): Table {
  if ("dropsNames" in shape && !isResp3) return aggregate(arrayOf(shape.second), valuesOf(items), false);
  allocate(VALUE_BYTES * items.length);
  spend(16 * items.length);
  const shapeAt = (at: number): Shape =>
    "of" in shape
      ? shape.of
      : "items" in shape
        ? shape.items[at]
        : "first" in shape
          ? at % 2
            ? shape.second
            : shape.first
          : shape;
  const values = items.map((item, at) => toLua(shapeAt(at), item, isResp3));
  const nests = !isResp3 && "nests" in shape;
  const kind = nests ? "pairs" : shape.kind;
  if (!(isResp3 || nests) || (kind !== "map" && kind !== "set" && kind !== "pairs")) return new Table(values);
  const table = new Table();
  for (let at = 0; at < values.length; at += kind === "set" ? 1 : 2) {
    if (kind === "pairs") table.set(at / 2 + 1, new Table(values.slice(at, at + 2)));
    else table.set(values[at], kind === "set" || values[at + 1]);
  }
  return kind === "pairs" ? table : tagged(kind, table);
}

/** What `redis.call` gives. */
export function toLua(shape: Shape, result: Result, isResp3: boolean): Value {
  if (typeof result === "object") {
    if (result === null) return isResp3 ? undefined : false;
    if (Array.isArray(result)) return aggregate(shape, result, isResp3);
    if (result instanceof Shaped) return toLua(result.shape, result.value, isResp3);
    if (result instanceof ReplyError) return errorTable(luaString(result.message));
  }
  const { kind } = shape;
  if (kind === "boolean" && isResp3) return result === 1;
  if (kind === "integer" || kind === "counter" || kind === "boolean") return Number(result);
  if (kind === "double" && isResp3) return tagged("double", Number(result));
  if (kind === "double" && typeof result === "number") return formatDouble(result);
  const text = luaString(typeof result === "bigint" ? String(result) : result);
  if (kind === "status") return statusTable(text);
  return kind === "verbatim" && isResp3
    ? tagged("verbatim_string", record({ string: text, format: "txt" }))
    : text;
}

/** A table that stands for a reply other than an array. */
function special(table: Table, convert: (value: Value) => Result): Result | undefined {
  const [failure, ok, number, big, verbatim, map, set] = [
    "err",
    "ok",
    "double",
    "big_number",
    "verbatim_string",
    "map",
    "set",
  ].map((name) => table.get(name));
  const line = (text: string): string => {
    allocate(text.length);
    return lineOf(text);
  };
  if (typeof failure === "string") {
    allocate(16 * OBJECT_BYTES);
    return new ReplyError(line(failure).split("\0")[0]);
  }
  if (typeof ok === "string") return new Shaped(status, line(ok).split("\0")[0]);
  if (typeof number === "number") return new Shaped(double, number);
  if (typeof big === "string") return new Shaped(bigNumber, line(big));
  if (verbatim instanceof Table) {
    const [format, text] = [verbatim.get("format"), verbatim.get("string")];
    if (typeof format === "string" && typeof text === "string") {
      return new Shaped(
        {
          kind: "verbatim",
          format: format
            .replace(/[^ -~]/g, " ")
            .padEnd(3)
            .slice(0, 3),
        },
        convert(text),
      );
    }
  }
  if (map instanceof Table) return new Shaped(MAP, map.pairs().flat().map(convert));
  return set instanceof Table
    ? new Shaped(
        SET,
        set.pairs().map(([key]) => convert(key)),
      )
    : undefined;
}

/** What a script's value becomes, in the shape of a bulk string. A table may hold itself, so the reply is metered too. */
export function toResult(value: Value, isResp3: boolean, depth = 0): Result {
  allocate(2 * VALUE_BYTES + (typeof value === "string" ? value.length : 0));
  if (typeof value === "string") return fromBinaryString(value);
  if (typeof value === "number") {
    const whole = toLong(value);
    return new Shaped(counter, Number.isSafeInteger(whole) ? whole : BigInt(whole));
  }
  if (typeof value === "boolean" && isResp3) return new Shaped(boolean, Number(value));
  if (!(value instanceof Table)) return value === true ? new Shaped(counter, 1) : null;
  if (depth === MOST_DEPTH) {
    allocate(16 * OBJECT_BYTES);
    return error("reached lua stack limit");
  }
  const found =
    value.entries.length > 0 ? special(value, (item) => toResult(item, isResp3, depth + 1)) : undefined;
  if (found !== undefined) return found;
  const items: Result[] = [];
  for (const item of value.list) {
    if (item === undefined) break;
    items.push(toResult(item, isResp3, depth + 1));
  }
  return new Shaped(bulks, items);
}
