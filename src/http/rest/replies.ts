// Results as a response's body. Upstash's JSON is RESP2 under another spelling, so it is made from that.

import { encoder } from "../../bytes.js";
import { LEAST_REPLY_ROOM, standInFor } from "../../kernel/reply-size.js";
import { writeReply } from "../../resp/replies.js";
import { RespWriter } from "../../resp/writer.js";
import { bulk, type Result } from "../../shape.js";
import { Refusal } from "../refusal.js";
import { jsonPieces, PIECE_BYTES } from "./json-replies.js";

export const MAX_REPLY_BYTES = 32 * 2 ** 20;
export const REPLY_LIMIT = `one request's replies may have at most ${MAX_REPLY_BYTES} bytes`;

export type Format = "json" | "base64" | "resp2";

export function formatIn(headers: Headers): Format {
  const format = headers.get("upstash-response-format")?.toLowerCase() ?? "json";
  const encoding = headers.get("upstash-encoding")?.toLowerCase();
  if (format !== "json" && format !== "resp2")
    throw new Refusal("Upstash-Response-Format must be json or resp2");
  if (encoding === undefined) return format;
  if (encoding === "base64" && format === "json") return encoding;
  throw new Refusal("Upstash-Encoding can only be base64, and only for JSON");
}

/** Each piece is made only when the client is ready for it. */
function streamOf(pieces: Iterator<string>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    pull(stream) {
      const { done, value } = pieces.next();
      if (done) stream.close();
      else stream.enqueue(encoder.encode(value));
    },
  });
}

export class Replies {
  readonly #writer = new RespWriter();

  /** The size of the replies so far, as RESP2. */
  get length(): number {
    return this.#writer.length;
  }

  get startsWithError(): boolean {
    return String.fromCharCode(this.#writer.peek()[0]) === "-";
  }

  add(result: Result): void {
    const room = Math.max(LEAST_REPLY_ROOM, MAX_REPLY_BYTES - this.length);
    if (!this.#writer.within(room, () => writeReply(this.#writer, bulk, result)))
      writeReply(this.#writer, bulk, standInFor(result, REPLY_LIMIT));
  }

  body(format: Format, isList: boolean): BodyInit {
    const resp = this.#writer.peek() as Uint8Array<ArrayBuffer>;
    if (format === "resp2") return resp;
    const pieces = jsonPieces(resp, format === "base64", isList);
    return resp.length <= PIECE_BYTES ? [...pieces].join("") : streamOf(pieces);
  }
}
