// Sums that are exact for prices. A value with at most four decimals is added as a whole number of ten-thousandths,
// and any other to a floating-point rest.

import type { Int64 } from "../numbers/int64.js";
import { LARGEST_EXACT, UNITS } from "../wasm/event-layout.js";

/** So many exact values add up to a safe integer of units. */
const MOST_ADDED = 100_000;
/** No number of such values that a store can count adds up to Infinity. */
export const LARGEST_VALUE = 1e290;

/** The value in units, or NaN if it belongs to the rest. */
export function unitsOf(value: number): number {
  const units = Math.round(value * UNITS);
  return units / UNITS === value && Math.abs(value) < LARGEST_EXACT ? units : Number.NaN;
}

/** The units of any number of rows, exactly. `add` gives those of a few enough. */
export function unitsIn(rows: Uint32Array, add: (rows: Uint32Array) => number): Int64 {
  if (rows.length <= MOST_ADDED) return add(rows);
  let total = 0n;
  for (let at = 0; at < rows.length; at += MOST_ADDED)
    total += BigInt(add(rows.subarray(at, at + MOST_ADDED)));
  return Number.isSafeInteger(Number(total)) ? Number(total) : total;
}

export class Sum {
  constructor(
    readonly units = 0n,
    readonly rest = 0,
  ) {}

  static of(parts: readonly { sum?: Sum }[]): Sum {
    const units = parts.reduce((total, { sum }) => total + (sum?.units ?? 0n), 0n);
    return new Sum(
      units,
      parts.reduce((total, { sum }) => total + (sum?.rest ?? 0), 0),
    );
  }

  /** Only this is rounded. */
  get total(): number {
    return Number(this.units) / UNITS + this.rest;
  }
}
