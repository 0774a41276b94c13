// The four ways to give an expiry time, and the conditions on changing one.

import type { Bulk } from "../../bytes.js";
import { error } from "../../errors.js";
import type { Frame } from "../../kernel/frame.js";
import { addInt64, fitted, type Int64 } from "../../numbers/int64.js";
import type { ReplyError } from "../../reply-error.js";
import { type Cell, hasDeadline } from "../../wasm/records.js";
import { int64 } from "./arguments.js";

export type TimeUnit = "EX" | "PX" | "EXAT" | "PXAT";

export interface Expiration {
  readonly unit: TimeUnit;
  readonly amount: Bulk;
}

export const isTimeUnit = (word: string): word is TimeUnit =>
  word === "EX" || word === "PX" || word === "EXAT" || word === "PXAT";
export const inSeconds = (unit: TimeUnit): boolean => unit === "EX" || unit === "EXAT";
export const isRelative = (unit: TimeUnit): boolean => unit.length === 2;

export const invalidExpireTime = (name: string): ReplyError =>
  error(`invalid expire time in '${name}' command`);

function inMilliseconds(seconds: Int64): Int64 | undefined {
  if (typeof seconds === "number" && Number.isSafeInteger(seconds * 1000)) return seconds * 1000;
  return fitted(BigInt(seconds) * 1000n);
}

/** In Unix milliseconds. */
export function toDeadline({ engine }: Frame, unit: TimeUnit, amount: Int64, name: string): Int64 {
  const milliseconds = inSeconds(unit) ? inMilliseconds(amount) : amount;
  const deadline =
    milliseconds !== undefined && isRelative(unit)
      ? addInt64(milliseconds, engine.clock.now())
      : milliseconds;
  if (deadline === undefined) throw invalidExpireTime(name);
  return deadline;
}

/** For SET and its kin, which take only a time above 0. */
export function positiveDeadline(frame: Frame, unit: TimeUnit, amount: Bulk, name: string): Int64 {
  const value = int64(amount);
  if (value <= 0) throw invalidExpireTime(name);
  return toDeadline(frame, unit, value, name);
}

export const CONDITIONS = ["NX", "XX", "GT", "LT"];

/** Whether NX, XX, GT or LT lets a deadline be replaced. Having none counts as the latest of all. */
export function permits(condition: string, current: Int64 | undefined, wanted: Int64): boolean {
  if (current === undefined) return condition === "NX" || condition === "LT";
  return (
    condition === "XX" || (condition === "GT" && wanted > current) || (condition === "LT" && wanted < current)
  );
}

/** Gives a key its deadline, or deletes it if that has passed, and announces it. It may pass the point of no return. */
export function expireKey(frame: Frame, key: Bulk, cell: Cell, deadline: Int64): void {
  const { db } = frame;
  if (frame.hasPassed(deadline)) {
    db.delete(key, cell);
    frame.feedAs(["DEL", key]);
  } else {
    if (typeof deadline === "number" && hasDeadline(db.core, cell)) db.keyspace.renewDeadline(cell, deadline);
    else db.setDeadline(cell, deadline);
    db.emit("expire", key);
    frame.feedAs(["PEXPIREAT", key, String(deadline)]);
  }
}

/** Gives 1 if the key had a deadline, and then announces it. */
export function persistKey(frame: Frame, key: Bulk, cell: Cell): number {
  const { db } = frame;
  if (!db.clearDeadline(cell)) return 0;
  db.emit("persist", key);
  frame.feedAs(["PERSIST", key]);
  return 1;
}
