// The text of a floating-point number as C's strtod reads it, and exact binary fractions.

/** `mantissa` times 2 to the `exponent`. */
export interface Fraction {
  readonly mantissa: bigint;
  readonly exponent: number;
}

/** A binary format: its bits of precision, the exponent of its least value, and the one it overflows at. */
export interface Format {
  readonly bits: number;
  readonly least: number;
  readonly overflow: number;
}

export const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^[+-]?inf(?:inity)?$/i;
/** Beyond this any exponent overflows or vanishes, in text of the lengths that we accept. */
const WIDEST_EXPONENT = 40_000;

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
export const bitLength = (value: bigint): number => (value === 0n ? 0 : magnitude(value).toString(2).length);

/** `value` divided by 2 to the `bits`, with ties going to the even neighbour. */
export function shiftRounded(value: bigint, bits: number): bigint {
  if (bits <= 0) return value << BigInt(-bits);
  const shift = BigInt(bits);
  return (value + (1n << (shift - 1n)) - 1n + ((value >> shift) & 1n)) >> shift;
}

/** The nearest value of a format, which may be an infinity. */
export function rounded({ mantissa, exponent }: Fraction, format: Format): Fraction | number {
  const excess = Math.max(0, bitLength(mantissa) - format.bits, format.least - exponent);
  const result = { mantissa: shiftRounded(mantissa, excess), exponent: exponent + excess };
  if (result.mantissa === 0n) return { mantissa: 0n, exponent: 0 };
  const overflows = bitLength(result.mantissa) + result.exponent > format.overflow;
  return overflows ? (mantissa < 0n ? -Infinity : Infinity) : result;
}

function fromDecimal(digits: bigint, power: number, bits: number): Fraction {
  if (power >= 0) return { mantissa: digits * 10n ** BigInt(power), exponent: 0 };
  const divisor = 10n ** BigInt(-power);
  const shift = bits + 2 + bitLength(divisor);
  const scaled = digits << BigInt(shift);
  // The last bit records a remainder, so that rounding never mistakes it for a tie.
  return { mantissa: ((scaled / divisor) << 1n) | BigInt(scaled % divisor !== 0n), exponent: -shift - 1 };
}

/** Undefined if the text is no number. A number is an infinity. `isInRange` is false where C says ERANGE. */
export function parseFraction(
  text: string,
  format: Format,
): { value: Fraction | number; isInRange: boolean } | undefined {
  if (INFINITY.test(text)) return { value: text[0] === "-" ? -Infinity : Infinity, isInRange: true };
  const hexadecimal = HEXADECIMAL.exec(text);
  const match = hexadecimal ?? DECIMAL.exec(text);
  if (!match) return undefined;
  const [, sign, whole, decimals = "", scale = "0"] = match;
  const power = Math.max(-WIDEST_EXPONENT, Math.min(Number(scale), WIDEST_EXPONENT));
  const { mantissa, exponent } = hexadecimal
    ? { mantissa: BigInt(`0x${whole}${decimals}`), exponent: power - 4 * decimals.length }
    : fromDecimal(BigInt(whole + decimals), power - decimals.length, format.bits);
  const value = rounded({ mantissa: sign === "-" ? -mantissa : mantissa, exponent }, format);
  return { value, isInRange: typeof value !== "number" && (value.mantissa !== 0n || mantissa === 0n) };
}
