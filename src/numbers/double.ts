// Scores as text, both ways, as Redis has them.

import { DECIMAL, type Format, parseFraction } from "./float-text.js";
import { decimalDigits } from "./grisu.js";

const FORMAT: Format = { bits: 53, least: -1074, overflow: 1024 };
/** Redis prints a whole score up to this one as an integer. */
const LARGEST_WHOLE = 2 ** 62;
const LONGEST_HEXADECIMAL = 4096;

export function formatDouble(value: number): string {
  if (Number.isSafeInteger(value)) return Object.is(value, -0) ? "-0" : String(value);
  if (Number.isNaN(value)) return "nan";
  if (value < 0) return `-${formatDouble(-value)}`;
  if (value === Infinity) return "inf";
  if (Number.isInteger(value) && value <= LARGEST_WHOLE) return String(BigInt(value));

  const { digits, power } = decimalDigits(value);
  const point = digits.length + power;
  const exponent = Math.abs(point - 1);
  if (power >= 0 && exponent < digits.length + 7) return digits + "0".repeat(power);
  if (power < 0 && (power > -7 || exponent < 4)) {
    return point > 0
      ? `${digits.slice(0, point)}.${digits.slice(point)}`
      : `0.${"0".repeat(-point)}${digits}`;
  }
  return `${digits[0]}${digits.length > 1 ? "." : ""}${digits.slice(1)}e${point > 0 ? "+" : "-"}${exponent}`;
}

/** Whether a decimal may come to 0 or infinity: Redis's fast path, for up to 19 digits, checks no range. */
function isSpared(text: string): boolean {
  const [, , whole, decimals = "", scale = "0"] = DECIMAL.exec(text) ?? [];
  const digits = (whole + decimals).replace(/^0+/, "").length;
  const power = Number(scale) - decimals.length;
  return digits === 0 || (digits <= 19 && power >= -342 && power <= 308);
}

function read(text: string): { value: number; isInRange: boolean } | undefined {
  if (DECIMAL.test(text)) {
    const value = Number(text);
    return { value, isInRange: (Number.isFinite(value) && value !== 0) || isSpared(text) };
  }
  const parsed = text.length > LONGEST_HEXADECIMAL ? undefined : parseFraction(text, FORMAT);
  if (!parsed) return undefined;
  const { value, isInRange } = parsed;
  return {
    value: typeof value === "number" ? value : Number(value.mantissa) * 2 ** value.exponent,
    isInRange,
  };
}

/** Undefined for anything but a whole, representable number or an infinity. */
export function parseDouble(text: string): number | undefined {
  const parsed = read(text);
  return parsed?.isInRange ? parsed.value : undefined;
}

/** As C reads it, for range bounds: "" is 0, a NUL ends it, spaces may lead, and it may overflow. */
export function parseLooseDouble(text: string): number | undefined {
  const [head] = text.split("\0", 1);
  return head === "" ? 0 : read(head.replace(/^[ \t-\r]+/, ""))?.value;
}
