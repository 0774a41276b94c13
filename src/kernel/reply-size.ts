// Sizes of replies, for the limits that apply before a reply is encoded.

import { ReplyError } from "../reply-error.js";
import { type Result, Shaped } from "../shape.js";
import { FRAMING_BYTES } from "../wasm/core.js";
import { quoted } from "./command.js";

/** A reply of up to this size is never refused, since the refusal would be as long. */
export const LEAST_REPLY_ROOM = 128;
/** The shortest value in RESP2, which is ":0\r\n". */
const LEAST_VALUE_BYTES = 4;

/** Adds up results. `bytes` is never more than they take as RESP2. */
export class ReplySize {
  bytes = 0;
  elements = 0;

  add(result: Result): this {
    if (result instanceof Shaped) return this.add(result.value);
    if (Array.isArray(result)) {
      this.elements += result.length;
      for (const item of result) this.add(item);
    } else if (result instanceof ReplyError) {
      this.bytes += result.message.length;
    } else if (result === null || typeof result === "number" || typeof result === "bigint") {
      this.bytes += LEAST_VALUE_BYTES;
    } else {
      // A status has half the framing of a bulk string.
      this.bytes += result.length + FRAMING_BYTES / 2;
    }
    return this;
  }
}

/**
 * Returns what is sent in place of a result that does not fit in `limit`. An error is only cut short, so that the caller
 * can still tell whether the command ran.
 */
export function standInFor(result: Result, limit: string): ReplyError {
  if (result instanceof Shaped) return standInFor(result.value, limit);
  if (result instanceof ReplyError) return new ReplyError(quoted(result.message, LEAST_REPLY_ROOM));
  return new ReplyError(`ERR the command ran, but ${limit}`);
}
