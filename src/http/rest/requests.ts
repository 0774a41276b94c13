// From a request of Upstash's REST protocol to the commands in it.

import { type Bulk, fromBinaryString } from "../../bytes.js";
import { arrayIn } from "./json-requests.js";
import { Refusal } from "./refusal.js";

const MAX_BODY_BYTES = 10 * 2 ** 20;
export const TOKEN_PARAMETER = "_token";

export interface Batch {
  readonly kind: "command" | "pipeline" | "multi-exec";
  /** Unchecked, so that a bad one fails alone in a pipeline. */
  readonly commands: unknown[];
}

/** Unlike `decodeURIComponent`, it gives any bytes. A URL's own characters are ASCII. */
const unescaped = (text: string): Bulk =>
  fromBinaryString(
    text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
  );

/** `EX=100` is two arguments, and `NX` is one. */
function argumentsIn(search: string): Bulk[] {
  return search
    .slice(1)
    .replaceAll("+", " ")
    .split("&")
    .map((pair) => pair.split(/=(.*)/, 2).map(unescaped))
    .filter(([name]) => name !== TOKEN_PARAMETER)
    .flat()
    .filter((arg) => arg !== "");
}

const tooLarge = (): Refusal => new Refusal(`a request's body may have at most ${MAX_BODY_BYTES} bytes`, 413);

/** Into one buffer, since a list of tiny chunks would weigh far more than its bytes. */
async function readAll(reader: ReadableStreamDefaultReader<Uint8Array>): Promise<Uint8Array> {
  let [bytes, length] = [new Uint8Array(0), 0];
  for (;;) {
    const { done, value } = await reader.read().catch(() => {
      throw new Refusal("the body was cut short");
    });
    if (done) return bytes.subarray(0, length);
    if (length + value.length > MAX_BODY_BYTES) throw tooLarge();
    if (length + value.length > bytes.length) {
      const grown = new Uint8Array(Math.min(MAX_BODY_BYTES, 2 * length + value.length));
      grown.set(bytes);
      bytes = grown;
    }
    bytes.set(value, length);
    length += value.length;
  }
}

/** What is past the limit is left for the host to discard. */
async function bodyOf({ body, headers }: Request): Promise<Uint8Array> {
  if (Number(headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  if (!body) return new Uint8Array(0);
  const reader = body.getReader();
  return readAll(reader).finally(() => reader.releaseLock());
}

export async function batchIn(request: Request, { pathname, search }: URL): Promise<Batch> {
  const [body, options] = [await bodyOf(request), argumentsIn(search)];
  const [isWhole, kind] = /^\/(?:(pipeline|multi-exec)\/?)?$/.exec(pathname) ?? [];
  if (!isWhole) {
    const words = pathname.slice(1).split("/").map(unescaped);
    return { kind: "command", commands: [[...words, ...(body.length > 0 ? [body] : []), ...options]] };
  }
  if (options.length > 0) throw new Refusal("only a command in the path takes arguments from the query");
  if (!kind) return { kind: "command", commands: [arrayIn(body, false)] };
  return { kind: kind as Batch["kind"], commands: arrayIn(body, true) };
}
