// Generated inputs. Every run gets the same ones.
import { Dice } from "../test/support/random/dice.js";

export const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Distinct for every 32-bit index, 15 characters long, and in no order. */
export function idOf(index) {
  const mixed = Math.imul(index ^ (index >>> 15), 0x2c1b3c6d);
  return `user:${String(Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39) >>> 0).padStart(10, "0")}`;
}

/** As strings are when they have just been parsed: flat, and laid out in the order of use. */
export const idsAt = (indexes) => JSON.parse(JSON.stringify(Array.from(indexes, idOf)));
export const ids = (count, first = 0) => idsAt(numbered(count, (index) => first + index));

export function randomIntegers(count, limit, seed) {
  const dice = new Dice(seed);
  return numbered(count, () => dice.below(limit));
}

export function distinctIntegers(count, limit, seed) {
  const dice = new Dice(seed);
  const seen = new Uint8Array(limit);
  const values = [];
  while (values.length < count) {
    const value = dice.below(limit);
    if (seen[value] === 0) values.push(value);
    seen[value] = 1;
  }
  return values;
}

export function randomBytes(count, seed) {
  const dice = new Dice(seed);
  return Uint8Array.from({ length: count }, () => dice.below(256));
}

export const inBatches = (items, size) =>
  numbered(Math.ceil(items.length / size), (batch) => items.slice(batch * size, (batch + 1) * size));
