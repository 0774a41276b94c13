// A reply's shape says what a JS value cannot: integer or double, status or string, set or array.
// JS, RESP2 and RESP3 replies are all made from a handler's result and its shape.

import type { Bulk } from "./bytes.js";
import type { ReplyError } from "./reply-error.js";

/** What a handler gives. Null is nil: in RESP2, a nil array where the shape is not a scalar. */
export type Result = Bulk | bigint | null | Shaped | ReplyError | Result[];

export type Shape =
  | {
      readonly kind:
        | "integer"
        | "counter"
        | "double"
        | "status"
        | "bulk"
        | "binary"
        | "boolean"
        | "bigNumber";
    }
  | { readonly kind: "verbatim"; readonly format: string }
  | { readonly kind: "array" | "set"; readonly of: Shape }
  | {
      readonly kind: "map" | "pairs";
      readonly first: Shape;
      readonly second: Shape;
      readonly nests?: boolean;
      readonly dropsNames?: boolean;
    }
  | { readonly kind: "tuple"; readonly items: readonly Shape[] };

/** A result, or a part of one, that brings its own shape: where an option changes the reply, and in EXEC. */
export class Shaped {
  constructor(
    readonly shape: Shape,
    readonly value: Result,
  ) {}
}

/**
 * An array literal, for one that is put in another. V8 takes a literal's arrays for long-lived if they are stored while it
 * marks the heap, and from then on each costs several times as much.
 */
export const listOf = <Items extends unknown[]>(...items: Items): Items => items;

/** A number or a bigint. JS callers get a number. */
export const integer: Shape = { kind: "integer" };
/** An integer that JS callers get as a bigint beyond the safe range. */
export const counter: Shape = { kind: "counter" };
/** A number, or the text of one that has more digits than a double. */
export const double: Shape = { kind: "double" };
export const status: Shape = { kind: "status" };
export const bulk: Shape = { kind: "bulk" };
/** A bulk string that JS callers always get as bytes. */
export const binary: Shape = { kind: "binary" };
export const verbatim: Shape = { kind: "verbatim", format: "txt" };
/** 1 is true. RESP2 gives the number, whatever it is. */
export const boolean: Shape = { kind: "boolean" };
/** Text on one line. Only a script gives it. */
export const bigNumber: Shape = { kind: "bigNumber" };

export const arrayOf = (of: Shape): Shape => ({ kind: "array", of });
export const setOf = (of: Shape): Shape => ({ kind: "set", of });
export const tuple = (...items: Shape[]): Shape => ({ kind: "tuple", items });
/** The result is flat: key, value, key, value. */
export const mapOf = (first: Shape, second: Shape): Shape => ({ kind: "map", first, second });
/** A map that RESP2 gives as an array of two-element arrays. */
export const nestedMapOf = (first: Shape, second: Shape): Shape => ({
  kind: "map",
  first,
  second,
  nests: true,
});
/** A map of which RESP2 gives only the values. */
export const valuesOnlyMapOf = (first: Shape, second: Shape): Shape => ({
  kind: "map",
  first,
  second,
  dropsNames: true,
});
export const valuesOf = (map: readonly Result[]): Result[] => map.filter((_, at) => at % 2 === 1);
/** The result is flat, and stays so in RESP2. Elsewhere it is an array of two-element arrays. */
export const pairsOf = (first: Shape, second: Shape): Shape => ({ kind: "pairs", first, second });

export const bulks = arrayOf(bulk);
export const integers = arrayOf(integer);
