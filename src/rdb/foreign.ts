// Steps over what Redis can hold and tallykv cannot. RDB gives no sizes, so each must be walked.

import { Malformed, Type } from "./format.js";
import type { Reader } from "./reader.js";
import type { Skipped } from "./skipped.js";

const MODULE_NAME_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
export const ModuleItem = { end: 0, signed: 1, unsigned: 2, float: 3, double: 4, string: 5 } as const;
const ArrayItem = { string: 0, integer: 1, double: 2, shortString: 3 } as const;

function repeat(count: number, step: () => void): void {
  for (let left = count; left > 0; left--) step();
}

function skipArray(reader: Reader): void {
  const count = reader.length();
  const hasCursor = reader.length() !== 0;
  if (hasCursor) reader.length();
  repeat(count, () => {
    reader.length();
    const kind = reader.length();
    if (kind === ArrayItem.string || kind === ArrayItem.shortString) reader.storedString();
    else if (kind === ArrayItem.integer || kind === ArrayItem.double) reader.skip(8);
    else throw new Malformed("an array's element is not valid");
  });
}

/** A module's ID is nine characters of six bits each, then ten bits of version. */
export const moduleId = (name: string, version: number): bigint =>
  ([...name].reduce((id, digit) => (id << 6n) | BigInt(MODULE_NAME_DIGITS.indexOf(digit)), 0n) << 10n) |
  BigInt(version);

/** The ID that a reader is at. It stays there. */
export function peekModuleId(reader: Reader): bigint {
  const { at } = reader;
  const id = BigInt(reader.exactLength());
  reader.at = at;
  return id;
}

function readModuleName(reader: Reader): string {
  const id = peekModuleId(reader);
  reader.length();
  const digitAt = (place: number): string => MODULE_NAME_DIGITS[Number((id >> BigInt(58 - 6 * place)) & 63n)];
  return Array.from({ length: 9 }, (_, place) => digitAt(place)).join("");
}

/** A module's value, or its data that belongs to no key. */
export function skipModuleData(reader: Reader): Skipped {
  const name = readModuleName(reader);
  for (let kind = reader.length(); kind !== ModuleItem.end; kind = reader.length()) {
    if (kind === ModuleItem.signed || kind === ModuleItem.unsigned) reader.length();
    else if (kind === ModuleItem.float) reader.skip(4);
    else if (kind === ModuleItem.double) reader.skip(8);
    else if (kind === ModuleItem.string) reader.storedString();
    else throw new Malformed("a module's data is not valid");
  }
  return { type: "module", name };
}

/** Reads nothing, and gives undefined, if the type is not a foreign one. */
export function skipForeignValue(reader: Reader, type: number): Skipped | undefined {
  if (type === Type.module) return skipModuleData(reader);
  if (type !== Type.array) return undefined;
  skipArray(reader);
  return { type: "array" };
}
