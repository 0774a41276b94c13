/** A 64-bit integer: a number within the safe range, a bigint only beyond it. */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);

const PLAIN_INTEGER = /^(?:0|-?[1-9]\d{0,18})$/;
const SURELY_SAFE_DIGITS = 15;

export function normalized(value: bigint): Int64 {
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) ? rounded : value;
}

/** Undefined when it does not fit in 64 bits. */
export function fitted(value: bigint): Int64 | undefined {
  return value < INT64_MIN || value > INT64_MAX ? undefined : normalized(value);
}

/** As strict as Redis: no sign but a minus, no spaces, no leading zeros. */
export function parseInt64(text: string): Int64 | undefined {
  if (!PLAIN_INTEGER.test(text)) return undefined;
  return text.length <= SURELY_SAFE_DIGITS ? Number(text) : fitted(BigInt(text));
}

/** Undefined on overflow. */
export function addInt64(left: Int64, right: Int64): Int64 | undefined {
  if (typeof left === "number" && typeof right === "number" && Number.isSafeInteger(left + right)) {
    return left + right;
  }
  return fitted(BigInt(left) + BigInt(right));
}
