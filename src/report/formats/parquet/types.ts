// What a Parquet column's stored values mean: as text, the way a CSV export spells them, and as times.
import type { SchemaElement } from "hyparquet";
import { DEFAULT_PARSERS, parseFloat16 } from "hyparquet/src/convert.js";
import { DAY } from "../../../analytics/time/days.js";
import { hex } from "../../input/binary.js";

export type Stored = number | bigint | boolean | Uint8Array;

export interface TimeType {
  /** How many stored units make a millisecond. INT96 is turned into milliseconds as it is read. */
  perMillisecond: number;
  /** It is a wall clock's reading, not an instant. */
  isLocal: boolean;
  /** The part of an ISO time that it has. */
  part: [start: number, end?: number];
}

const UNITS: Record<string, number> = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };
const LATEST_DATE = 8.64e15;

export function timeTypeOf({
  type,
  converted_type: old = "UTF8",
  logical_type: logical,
}: SchemaElement): TimeType | undefined {
  if (type === "INT96") return { perMillisecond: 1, isLocal: false, part: [0] };
  if (old === "DATE" || logical?.type === "DATE")
    return { perMillisecond: 1 / DAY, isLocal: true, part: [0, 10] };
  const [kind, unit] = logical && "unit" in logical ? [logical.type, logical.unit] : old.split("_");
  const isLocal = logical !== undefined && "unit" in logical && !logical.isAdjustedToUTC;
  if (kind === "TIME")
    return { perMillisecond: UNITS[unit], isLocal: true, part: logical && !isLocal ? [11] : [11, -1] };
  if (kind === "TIMESTAMP") return { perMillisecond: UNITS[unit], isLocal, part: isLocal ? [0, -1] : [0] };
  return undefined;
}

export const isTimeOfDay = ({ part }: TimeType): boolean => part[0] > 0;

export function millisecondsOf(value: Stored, { perMillisecond }: TimeType): number {
  if (perMillisecond < 1) return Number(value) * DAY;
  // A double cannot hold nanoseconds, and rounding could reach the next day.
  return perMillisecond > 1e3
    ? Number(BigInt(value as bigint) / 1_000_000n)
    : Math.floor(Number(value) / perMillisecond);
}

const isDecimal = ({ converted_type, logical_type }: SchemaElement): boolean =>
  converted_type === "DECIMAL" || logical_type?.type === "DECIMAL";

export const isText = (element: SchemaElement): boolean =>
  element.type === "BYTE_ARRAY" && !isDecimal(element);

/**
 * A column of bytes that is not marked as text holds text all the same if an old program wrote it. Bytes that are no
 * text, such as an id's, are spelt in hexadecimal.
 */
export function textOfStored(element: SchemaElement, text: string, bytes: () => Uint8Array): string {
  const isMarked = element.converted_type !== undefined || element.logical_type !== undefined;
  return isText(element) && !isMarked && /[\p{Cc}\uFFFD]/u.test(text) ? hex(bytes()) : text;
}

function decimalText(value: Stored, scale: number): string {
  const whole =
    typeof value === "object" ? BigInt.asIntN(8 * value.length, BigInt(`0x0${hex(value)}`)) : BigInt(value);
  const digits = String(whole < 0n ? -whole : whole).padStart(scale + 1, "0");
  return `${whole < 0n ? "-" : ""}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}

/** Pandas writes NaN for a missing number. */
function floatText(value: number, digits?: number): string {
  if (Number.isNaN(value)) return "";
  return String(digits && !Number.isInteger(value) ? Number(value.toPrecision(digits)) : value);
}

/** With the fewest digits that give the same 32-bit number: 0.1, and not 0.10000000149. */
function float32Text(value: number): string {
  const digits = [6, 7, 8].find((each) => Math.fround(Number(value.toPrecision(each))) === value);
  return floatText(value, digits ?? 9);
}

/** For every type but text. */
export function spellerOf(element: SchemaElement): (value: Stored) => string {
  const { type, converted_type: old, logical_type: logical } = element;
  const time = timeTypeOf(element);
  if (time) {
    return (value) => {
      const milliseconds = millisecondsOf(value, time);
      return Math.abs(milliseconds) < LATEST_DATE
        ? new Date(milliseconds).toISOString().slice(...time.part)
        : "never";
    };
  }
  if (isDecimal(element)) {
    const scale = Math.min(100, logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0));
    return (value) => decimalText(value, scale);
  }
  if (logical?.type === "UUID") return (value) => DEFAULT_PARSERS.uuidFromBytes(value as Uint8Array);
  if (logical?.type === "FLOAT16")
    return (value) => floatText(parseFloat16(value as Uint8Array) ?? Number.NaN, 4);
  if (type === "FIXED_LEN_BYTE_ARRAY") return (value) => hex(value as Uint8Array);
  if (type === "FLOAT") return (value) => float32Text(value as number);
  if (type === "DOUBLE") return (value) => floatText(value as number);
  if (old?.startsWith("UINT") || (logical?.type === "INTEGER" && !logical.isSigned)) {
    return (value) => String(typeof value === "bigint" ? BigInt.asUintN(64, value) : (value as number) >>> 0);
  }
  return String;
}
