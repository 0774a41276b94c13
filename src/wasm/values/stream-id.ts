import { type Int64, normalized } from "../../numbers/int64.js";

/** An entry's ID, or any other pair of unsigned 64-bit integers that records sort by. */
export type Id = readonly [time: Int64, sequence: Int64];

export const UINT64_MAX = 2n ** 64n - 1n;
export const FIRST_ID: Id = [0, 0];
export const LAST_ID: Id = [UINT64_MAX, UINT64_MAX];

export function compareIds(left: Id, right: Id): number {
  const part = left[0] === right[0] ? 1 : 0;
  return left[part] < right[part] ? -1 : left[part] > right[part] ? 1 : 0;
}

/** Returns `left + sign * right`, which wraps round as a signed 64-bit integer does. */
export function sum(left: Int64, right: Int64, sign = 1): Int64 {
  if (typeof left === "number" && typeof right === "number") {
    const total = left + sign * right;
    if (Number.isSafeInteger(total)) return total;
  }
  return normalized(BigInt.asIntN(64, BigInt(left) + BigInt(sign) * BigInt(right)));
}

export const unsigned = (value: Int64): Int64 =>
  value < 0 ? normalized(BigInt.asUintN(64, BigInt(value))) : value;

/** Returns the ID just after (a `step` of 1) or just before (-1) this one, or undefined if there is none. */
export function adjacent(id: Id, step: 1 | -1): Id | undefined {
  const time = id[0];
  const sequence = id[1];
  // The usual case comes first, to avoid the slow comparison with a BigInt below.
  if (typeof sequence === "number" && sequence > 0) return [time, sum(sequence, step)];
  const edge = step > 0 ? UINT64_MAX : 0;
  const next = unsigned(sum(sequence, step));
  if (sequence !== edge) return [time, next];
  return time === edge ? undefined : [unsigned(sum(time, step)), next];
}

const SECOND = 1000;

/**
 * The last time that `idText` printed, and its text. Consecutive IDs often have the same time, so this gains over a tenth
 * on XADD and XRANGE.
 */
let lastTime: Int64 = 0;
let lastStart = "0-";

function startOf(time: Int64): string {
  if (typeof time !== "number" || time < SECOND) return `${time}-`;
  // Print the time in two parts. V8 caches the text of small integers, but prints a large one as slowly as any double.
  const seconds = Math.floor(time / SECOND);
  return seconds + `${(time - seconds * SECOND + SECOND) | 0}-`.slice(1);
}

export function idText(id: Id): string {
  if (id[0] !== lastTime) {
    lastTime = id[0];
    lastStart = startOf(lastTime);
  }
  return lastStart + id[1];
}

/** Reads an unsigned 64-bit integer. It is stored big-endian, so that bytes sort as the numbers do. */
export function readUint64(view: DataView, at: number): Int64 {
  const high = view.getUint32(at);
  return high < 2 ** 21 ? high * 2 ** 32 + view.getUint32(at + 4) : view.getBigUint64(at);
}

export function writeUint64(view: DataView, at: number, value: Int64): void {
  if (typeof value === "bigint") {
    view.setBigUint64(at, value);
  } else {
    view.setUint32(at, Math.floor(value / 2 ** 32));
    view.setUint32(at + 4, value);
  }
}
