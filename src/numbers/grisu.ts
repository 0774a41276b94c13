// Grisu2 (Loitsch, "Printing floating-point numbers quickly and accurately with integers", 2010). Redis prints
// scores with it, and about one in a thousand comes out with other digits than JavaScript's.

import { bitLength, type Fraction } from "./float-text.js";

const LOWEST_POWER = -348;
const POWER_STEP = 8;
const HIDDEN_BIT = 1n << 52n;

const bits = new DataView(new ArrayBuffer(8));
const powers = new Map<number, Fraction>();

/** A power of ten, rounded to 64 bits. */
function powerOfTen(power: number): Fraction {
  let known = powers.get(power);
  if (!known) {
    const headroom = 1400;
    const scale = 10n ** BigInt(Math.abs(power));
    const wide = power < 0 ? (1n << BigInt(headroom)) / scale : scale << BigInt(headroom);
    const excess = bitLength(wide) - 64;
    known = { mantissa: ((wide >> BigInt(excess - 1)) + 1n) >> 1n, exponent: excess - headroom };
    powers.set(power, known);
  }
  return known;
}

/** The power that brings a 64-bit number of this exponent to between 2^4 and 2^32. */
function scalingPower(exponent: number): number {
  const estimate = Math.trunc(-(exponent + 87) * Math.log10(2));
  let power = LOWEST_POWER + Math.trunc((estimate - LOWEST_POWER) / POWER_STEP) * POWER_STEP;
  for (;;) {
    const scaled = exponent + powerOfTen(power).exponent + 64;
    if (scaled >= -60 && scaled <= -32) return power;
    power += scaled < -60 ? POWER_STEP : -POWER_STEP;
  }
}

/** A positive, finite double as `digits` times 10 to the `power`. */
export function decimalDigits(value: number): { digits: string; power: number } {
  bits.setFloat64(0, value);
  const biased = bits.getUint16(0) >> 4;
  const mantissa = (bits.getBigUint64(0) & (HIDDEN_BIT - 1n)) | (biased ? HIDDEN_BIT : 0n);
  const shift = 64 - (biased ? 53 : bitLength(mantissa));
  const exponent = Math.max(biased, 1) - 1075 - shift;
  const exact = mantissa << BigInt(shift);
  const halfGap = 1n << BigInt(shift - 1);

  const scaling = scalingPower(exponent);
  const factor = powerOfTen(scaling);
  const scale = (part: bigint): bigint => (part * factor.mantissa + (1n << 63n)) >> 64n;
  let upper = scale(exact + halfGap) - 1n;
  let slack = upper - scale(exact - (mantissa === HIDDEN_BIT ? halfGap >> 1n : halfGap)) - 1n;
  let distance = upper - scale(exact);

  // Finds the largest unit to which the upper bound can be cut and stay in the interval.
  let power = 9;
  let unit = (10n ** 9n) << BigInt(-(exponent + factor.exponent + 64));
  for (; power >= 0 ? upper % unit > slack : upper % unit >= slack; power--) {
    if (power > 0) unit /= 10n;
    else [upper, slack, distance] = [upper * 10n, slack * 10n, distance * 10n];
  }
  let digits = upper / unit;
  for (let rest = upper % unit; slack - rest >= unit && 2n * (distance - rest) > unit; rest += unit) digits--;
  return { digits: String(digits), power: power - scaling };
}
