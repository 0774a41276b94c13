// The 80-bit floats that Redis counts with on x86-64, which is why its 0.1 + 0.2 is 0.3.

import { type Format, type Fraction, magnitude, parseFraction, rounded, shiftRounded } from "./float-text.js";

/** A number is an infinity or NaN. */
export type LongDouble = Fraction | number;

const FORMAT: Format = { bits: 64, least: -16445, overflow: 16384 };
const DECIMALS = 17;
export const LONGEST_LONG_DOUBLE = 5119;

export const ZERO: Fraction = { mantissa: 0n, exponent: 0 };

export function parseLongDouble(text: string): LongDouble | undefined {
  const parsed = text.length > LONGEST_LONG_DOUBLE ? undefined : parseFraction(text, FORMAT);
  return parsed?.isInRange ? parsed.value : undefined;
}

export function negated(value: LongDouble): LongDouble {
  return typeof value === "number" ? -value : { mantissa: -value.mantissa, exponent: value.exponent };
}

export function addLongDoubles(left: LongDouble, right: LongDouble): LongDouble {
  if (typeof left === "number") return typeof right === "number" ? left + right : left;
  if (typeof right === "number") return right;
  const exponent = Math.min(left.exponent, right.exponent);
  const aligned = (value: Fraction): bigint => value.mantissa << BigInt(value.exponent - exponent);
  return rounded({ mantissa: aligned(left) + aligned(right), exponent }, FORMAT);
}

export function isAbove(left: LongDouble, right: LongDouble): boolean {
  const difference = addLongDoubles(left, negated(right));
  return (typeof difference === "number" ? difference : difference.mantissa) > 0;
}

/** With 17 decimals, less trailing zeros. */
export function formatLongDouble({ mantissa, exponent }: Fraction): string {
  const scaled = shiftRounded(mantissa * 10n ** BigInt(DECIMALS), -exponent);
  const digits = String(magnitude(scaled)).padStart(DECIMALS + 1, "0");
  const decimals = digits.slice(-DECIMALS).replace(/0+$/, "");
  return `${scaled < 0n ? "-" : ""}${digits.slice(0, -DECIMALS)}${decimals && `.${decimals}`}`;
}
