// From a request of Upstash's REST protocol to the commands in it.

import { type Bulk, fromBinaryString } from "../../bytes.js";
import { bodyOf } from "../body.js";
import { Refusal } from "../refusal.js";
import { arrayIn } from "./json-requests.js";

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

export async function batchIn(request: Request, { pathname, search }: URL): Promise<Batch> {
  const [body, options] = [await bodyOf(request, MAX_BODY_BYTES), argumentsIn(search)];
  const [isWhole, kind] = /^\/(?:(pipeline|multi-exec)\/?)?$/.exec(pathname) ?? [];
  if (!isWhole) {
    const words = pathname.slice(1).split("/").map(unescaped);
    return { kind: "command", commands: [[...words, ...(body.length > 0 ? [body] : []), ...options]] };
  }
  if (options.length > 0) throw new Refusal("only a command in the path takes arguments from the query");
  if (!kind) return { kind: "command", commands: [arrayIn(body, false)] };
  return { kind: kind as Batch["kind"], commands: arrayIn(body, true) };
}
