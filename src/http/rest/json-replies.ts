// RESP2 replies as Upstash's JSON. It is written by hand, so that a 64-bit integer keeps its digits.

import { toBinaryString, toText } from "../../bytes.js";

const CR = 13;
/** How much is converted at a time. It is a multiple of 3, so that the pieces of a string in base64 can be joined. */
export const PIECE_BYTES = 48 * 1024;

const base64Of = (bytes: Uint8Array): string => btoa(toBinaryString(bytes));

const quote = (bytes: Uint8Array, isBase64: boolean): string =>
  isBase64 ? `"${base64Of(bytes)}"` : JSON.stringify(toText(bytes));

/** Gives a long string in pieces, without its quotes. */
function* stringPieces(bytes: Uint8Array, isBase64: boolean): Generator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    const piece = bytes.subarray(at, at + PIECE_BYTES);
    // While `stream` is set, the decoder keeps the start of a character for the next piece.
    const stream = at + PIECE_BYTES < bytes.length;
    yield isBase64 ? base64Of(piece) : JSON.stringify(decoder.decode(piece, { stream })).slice(1, -1);
  }
}

/** Gives the JSON in pieces, since escapes can make the whole six times as long as `resp`. */
export function* jsonPieces(resp: Uint8Array, isBase64: boolean, isList: boolean): Generator<string> {
  /** For each array that is open, how many items are still to come. */
  const open: number[] = [];
  let json = isList ? "[" : "";
  for (let at = 0; at < resp.length; ) {
    if (json.length > PIECE_BYTES) {
      yield json;
      json = "";
    }
    const kind = String.fromCharCode(resp[at]);
    const line = resp.subarray(at + 1, resp.indexOf(CR, at));
    const text = toText(line);
    const length = Number(text);
    at += line.length + 3;
    const isOutermost = open.length === 0;
    const isResult = !isOutermost || kind !== "-";
    if (isOutermost && isResult) json += '{"result":';

    if (kind === "-") json += JSON.stringify({ error: text });
    else if (kind === ":") json += text;
    // The client decodes every string of an array, and "OK" is base64 too.
    else if (kind === "+") json += isOutermost && text === "OK" ? '"OK"' : quote(line, isBase64);
    else if (length < 0) json += "null";
    else if (kind === "*") {
      json += length === 0 ? "[]" : "[";
      if (length > 0) {
        open.push(length);
        continue;
      }
    } else {
      const bytes = resp.subarray(at, at + length);
      at += length + 2;
      if (length <= PIECE_BYTES) json += quote(bytes, isBase64);
      else {
        yield `${json}"`;
        yield* stringPieces(bytes, isBase64);
        json = '"';
      }
    }

    // A value has ended. Close each array that it was the last item of, and then the reply if that has ended too.
    while (open.length > 0 && --open[open.length - 1] === 0) {
      open.pop();
      json += "]";
    }
    if (open.length === 0 && isResult) json += "}";
    if (at < resp.length) json += ",";
  }
  yield isList ? `${json}]` : json;
}
