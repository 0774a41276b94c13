// From what a JS caller passes to a command's arguments.

import { type Bulk, isBytes, tagOf } from "../bytes.js";
import type { Variadic } from "../kernel/command.js";
import { MAX_ARGUMENTS } from "../limits.js";

const LISTS = ["Array", "Uint32Array", "Int32Array", "Float64Array"];

/** Strings and numbers, which is nearly every call, need no work at all. */
export function arePlain(args: readonly unknown[]): args is Bulk[] {
  for (let at = 0; at < args.length; at++) {
    const arg = args[at];
    if (typeof arg !== "string" && (typeof arg !== "number" || Number.isNaN(arg))) return false;
  }
  return true;
}

function toBulk(value: unknown): Bulk | undefined {
  if (typeof value === "string" || (typeof value === "number" && !Number.isNaN(value))) return value;
  if (typeof value === "bigint") return String(value);
  return isBytes(value) ? value : undefined;
}

function refusal(name: string, place: string, value: unknown): TypeError {
  const found = value === undefined || value === null || Number.isNaN(value) ? String(value) : tagOf(value);
  const hint = LISTS.includes(found)
    ? ". An array may only stand for the whole of a command's repeated part"
    : "";
  return new TypeError(
    `${name}: ${place} must be a string, a number, a bigint or a Uint8Array, not ${found}${hint}`,
  );
}

export function commandName(value: unknown): Bulk {
  const name = toBulk(value);
  if (name === undefined) throw refusal("call", "the command's name", value);
  return name;
}

function elementsOf(value: unknown, { takesObject }: Variadic): ArrayLike<unknown> | undefined {
  const tag = tagOf(value);
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && LISTS.includes(tag)))
    return value as ArrayLike<unknown>;
  if (takesObject && tag === "Map") return [...(value as Map<unknown, unknown>)].flat();
  const isPlainObject =
    tag === "Object" && !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype);
  return takesObject && isPlainObject ? Object.entries(value as object).flat() : undefined;
}

/** Undefined unless every element fits. */
function asUint32Array(list: unknown): Uint32Array | undefined {
  if (!Array.isArray(list))
    return tagOf(list) === "Uint32Array" && ArrayBuffer.isView(list) ? (list as Uint32Array) : undefined;
  if (typeof list[0] !== "number" || list.length > MAX_ARGUMENTS) return undefined;
  for (let at = 0; at < list.length; at++) {
    const element = list[at];
    if (typeof element !== "number" || element >>> 0 !== element) return undefined;
  }
  return new Uint32Array(list);
}

/** The arguments for the command's `withIntegers`, if they end in a list of what a Uint32Array holds. */
export function withIntegerBytes(variadic: Variadic, given: readonly unknown[]): Bulk[] | undefined {
  const last = asUint32Array(given.at(-1));
  if (!last) return undefined;
  const { buffer, byteOffset, byteLength, length } = last;
  const before = given.slice(0, -1);
  const fits = length > 0 && length <= MAX_ARGUMENTS && arePlain(before) && variadic.accepts(before, last, 0);
  return fits ? [...before, new Uint8Array(buffer, byteOffset, byteLength)] : undefined;
}

/** `isEmpty` tells that an array stood for the repeated part and had no elements. */
export function flatten(
  name: string,
  variadic: Variadic | undefined,
  given: readonly unknown[],
): { args: Bulk[]; isEmpty: boolean } {
  let args: Bulk[] = [];
  let repeated: ArrayLike<unknown> | undefined;
  for (let at = 0; at < given.length; at++) {
    const arg = toBulk(given[at]);
    if (arg !== undefined) {
      args.push(arg);
      continue;
    }
    const elements = variadic && !repeated ? elementsOf(given[at], variadic) : undefined;
    if (!elements || !variadic?.accepts(args, elements, given.length - at - 1))
      throw refusal(name, `argument ${at + 1}`, given[at]);
    if (elements.length > MAX_ARGUMENTS)
      throw new RangeError(`${name}: one call takes at most ${MAX_ARGUMENTS} arguments`);
    repeated = elements;
    const all = new Array<Bulk>(at + elements.length);
    for (let place = 0; place < at; place++) all[place] = args[place];
    for (let place = 0; place < elements.length; place++) {
      const element = toBulk(elements[place]);
      if (element === undefined)
        throw refusal(name, `element ${place + 1} of argument ${at + 1}`, elements[place]);
      all[at + place] = element;
    }
    args = all;
  }
  return { args, isEmpty: repeated?.length === 0 };
}
