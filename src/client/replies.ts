// From a handler's result and its shape to a JS value: Redis's RESP3 reply, in JS's own types.

import { type Bulk, toBytes, toText } from "../bytes.js";
import { ReplyError } from "../reply-error.js";
import { bulk, integer, listOf, type Result, type Shape, Shaped } from "../shape.js";

function pairs(first: Shape, second: Shape, flat: Result[], asBytes: boolean): [unknown, unknown][] {
  const entries = new Array<[unknown, unknown]>(flat.length / 2);
  // A leaderboard's names and scores are mostly JS values already.
  const keepsText = first.kind === "bulk" && !asBytes;
  const keepsNumbers = second.kind === "double";
  for (let at = 0; at < entries.length; at++) {
    const name = flat[2 * at];
    const value = flat[2 * at + 1];
    entries[at] = listOf(
      keepsText && typeof name === "string" ? name : present(first, name, asBytes),
      keepsNumbers && typeof value === "number" ? value : present(second, value, asBytes),
    );
  }
  return entries;
}

export function present(shape: Shape, result: Result, asBytes: boolean): unknown {
  if (typeof result === "object") {
    if (result instanceof Shaped) return present(result.shape, result.value, asBytes);
    if (result === null || result instanceof ReplyError) return result;
  }
  switch (shape.kind) {
    case "integer":
    case "double":
      return Number(result);
    case "counter":
      return result;
    case "boolean":
      return result === 1;
    case "bigNumber":
      return /^-?\d+$/.test(result as string) ? BigInt(result as string) : present(bulk, result, asBytes);
    case "status":
    case "bulk":
    case "verbatim":
      return asBytes ? toBytes(result as Bulk) : toText(result as Bulk);
    case "binary":
      return toBytes(result as Bulk);
    case "array":
    case "set":
    case "tuple": {
      const items: unknown[] = (result as Result[]).slice();
      for (let at = 0; at < items.length; at++) {
        const own = shape.kind === "tuple" ? shape.items[at] : shape.of;
        const item = items[at];
        // Most items are JS values already.
        const isReady =
          typeof item === "string"
            ? own === bulk && !asBytes
            : item === null || (own === integer && typeof item === "number");
        if (!isReady) items[at] = present(own, item as Result, asBytes);
      }
      return items;
    }
    case "pairs":
      return pairs(shape.first, shape.second, result as Result[], asBytes);
    case "map": {
      const entries = pairs(shape.first, shape.second, result as Result[], asBytes);
      // This defines properties, so that a field named __proto__ is one like any other.
      return asBytes ? entries : Object.fromEntries(entries as [string, unknown][]);
    }
  }
}
