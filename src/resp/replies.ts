// From a handler's result and its shape to RESP2 or RESP3.

import { type Bulk, toBytes } from "../bytes.js";
import { formatDouble } from "../numbers/double.js";
import { arrayOf, bulk, integer, type Result, type Shape, Shaped, valuesOf } from "../shape.js";
import { ARRAY, BULK, type RespWriter } from "./writer.js";

const code = (character: string): number => character.charCodeAt(0);
const STATUS = code("+");
const ERROR = code("-");
const INTEGER = code(":");
const DOUBLE = code(",");
const BOOLEAN = code("#");
const BIG_NUMBER = code("(");
const NULL = code("_");
const VERBATIM = code("=");
const SET = code("~");
const MAP = code("%");
const PUSH = code(">");

const oneLine = (text: string): string => text.replace(/[\r\n]/g, " ");

/** A result that is RESP already: any number of frames, as SUBSCRIBE gives. */
export class Frames extends Shaped {
  constructor(readonly bytes: Uint8Array) {
    super(bulk, bytes);
  }
}

export function writeReply(writer: RespWriter, shape: Shape, result: Result): void {
  if (shape.kind === "bulk" && typeof result === "string") writer.text(result);
  else if (typeof result !== "object" || ArrayBuffer.isView(result)) writeScalar(writer, shape, result);
  else if (result === null) writeNil(writer, shape);
  else if (Array.isArray(result)) writeAggregate(writer, shape, result);
  else if (result instanceof Frames) writer.raw(result.bytes);
  else if (result instanceof Shaped) writeReply(writer, result.shape, result.value);
  else writeError(writer, result.message);
}

export function writeError(writer: RespWriter, message: string): void {
  writer.line(ERROR, oneLine(message));
}

/** A message that answers no command. Its items are bulk strings unless they are Shaped. */
export function writePush(writer: RespWriter, items: readonly Result[]): void {
  writer.header(writer.protocol === 3 ? PUSH : ARRAY, items.length);
  for (const item of items) writeReply(writer, bulk, item);
}

function writeScalar(writer: RespWriter, shape: Shape, value: Bulk | bigint): void {
  const { kind } = shape;
  if (kind === "integer" || kind === "counter") {
    if (typeof value === "number" && value >>> 0 === value) writer.header(INTEGER, value);
    else writer.line(INTEGER, String(typeof value === "number" ? BigInt(value) : value));
  } else if (kind === "status" && typeof value === "string") {
    writer.line(STATUS, value === "OK" ? value : oneLine(value));
  } else if (kind === "double" && typeof value !== "object") {
    const text = typeof value === "number" ? formatDouble(value) : String(value);
    if (writer.protocol === 3) writer.line(DOUBLE, text);
    else writer.bulk(text);
  } else if (kind === "verbatim" && writer.protocol === 3 && typeof value !== "bigint") {
    const text = toBytes(value);
    writer.header(VERBATIM, `${shape.format}:`.length + text.length);
    writer.raw(`${shape.format}:`);
    writer.raw(text);
    writer.asciiLine("");
  } else if (kind === "boolean") {
    if (writer.protocol === 3) writer.line(BOOLEAN, value === 1 ? "t" : "f");
    else writeScalar(writer, integer, value);
  } else if (kind === "bigNumber" && writer.protocol === 3) {
    writer.line(BIG_NUMBER, String(value));
  } else {
    writer.bulk(typeof value === "bigint" ? String(value) : value);
  }
}

function writeNil(writer: RespWriter, shape: Shape): void {
  if (writer.protocol === 3) writer.line(NULL, "");
  else writer.line("of" in shape || "first" in shape || "items" in shape ? ARRAY : BULK, "-1");
}

function writeAggregate(writer: RespWriter, shape: Shape, items: readonly Result[]): void {
  const isResp3 = writer.protocol === 3;
  const { length } = items;
  if (shape.kind === "map" && shape.dropsNames && !isResp3) {
    writeAggregate(writer, arrayOf(shape.second), valuesOf(items));
  } else if (shape.kind === "map" || shape.kind === "pairs") {
    const nests = isResp3 ? shape.kind === "pairs" : shape.nests;
    writer.header(isResp3 && shape.kind === "map" ? MAP : ARRAY, isResp3 || nests ? length / 2 : length);
    for (let index = 0; index < length; index += 2) {
      if (nests) writer.header(ARRAY, 2);
      writeReply(writer, shape.first, items[index]);
      writeReply(writer, shape.second, items[index + 1]);
    }
  } else if (shape.kind === "tuple") {
    writer.header(ARRAY, length);
    for (let index = 0; index < length; index++) writeReply(writer, shape.items[index], items[index]);
  } else {
    writer.header(isResp3 && shape.kind === "set" ? SET : ARRAY, length);
    const each = "of" in shape ? shape.of : shape;
    for (let index = 0; index < length; index++) writeReply(writer, each, items[index]);
  }
}
