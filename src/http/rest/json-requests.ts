// A body of JSON as an array. Its shape is checked before it is parsed, since parsed values take far more memory.

import { readAscii } from "../../ascii.js";
import { toText } from "../../bytes.js";
import { Refusal } from "./refusal.js";

const MAX_COMMANDS = 100_000;

const [QUOTE, BACKSLASH, COMMA, MINUS, ZERO, NINE] = Array.from('"\\,-09', (each) => each.charCodeAt(0));
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Array.from("[]{}", (each) => each.charCodeAt(0));
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const NUMBER_BYTES = new Set(Array.from("0123456789+-.eE", (each) => each.charCodeAt(0)));

/** Returns the place after the string that opens at `start`. */
function endOfString(body: Uint8Array, start: number): number {
  let at = start + 1;
  while (at < body.length && body[at] !== QUOTE) at += body[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

/** Refuses a list of too many commands, and any body with more arrays and objects than such a list has. */
function checkCounts(body: Uint8Array, isList: boolean): void {
  let [depth, commands, inner] = [0, 1, 0];
  for (let at = 0; at < body.length; ) {
    const byte = body[at];
    at = byte === QUOTE ? endOfString(body, at) : at + 1;
    if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) inner += Number(depth++ > 0);
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (byte === COMMA && depth === 1 && isList) commands++;
    if (commands > MAX_COMMANDS)
      throw new Refusal(`a request may have at most ${MAX_COMMANDS} commands`, 413);
    if (inner > MAX_COMMANDS)
      throw new Refusal(`a request may have at most ${MAX_COMMANDS} arrays and objects in its array`, 413);
  }
}

/** Puts each number in quotes, since a double would round a 64-bit integer. An ill-formed one is left for the parser. */
function quoteNumbers(body: Uint8Array): Uint8Array {
  const view = new DataView(body.buffer, body.byteOffset, body.length);
  // Numbers are at least two bytes apart, and each gains two.
  const quoted = new Uint8Array(2 * body.length + 1);
  let length = 0;
  for (let at = 0; at < body.length; ) {
    const byte = body[at];
    let end = byte === QUOTE ? Math.min(endOfString(body, at), body.length) : at + 1;
    let isNumber = false;
    if (byte === MINUS || (byte >= ZERO && byte <= NINE)) {
      while (NUMBER_BYTES.has(body[end])) end++;
      isNumber = NUMBER.test(readAscii(view, at, end - at) ?? toText(body.subarray(at, end)));
    }
    if (isNumber) quoted[length++] = QUOTE;
    while (at < end) quoted[length++] = body[at++];
    if (isNumber) quoted[length++] = QUOTE;
  }
  return quoted.subarray(0, length);
}

/** Parses one command, or a list of them. Each number becomes the text that it was written as. */
export function arrayIn(body: Uint8Array, isList: boolean): unknown[] {
  const example = isList ? '[["GET", "key"]]' : '["GET", "key"]';
  checkCounts(body, isList);
  let parsed: unknown;
  try {
    parsed = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(quoteNumbers(body)));
  } catch {
    throw new Refusal(`the body is not JSON in UTF-8, such as ${example}`);
  }
  if (!Array.isArray(parsed)) throw new Refusal(`the body must be an array, such as ${example}`);
  return parsed;
}
