// Dates as people spell them. Day.js takes microseconds, so it sees each spelling once.
import dayjs from "dayjs";
import customParseFormat from "dayjs/plugin/customParseFormat.js";
import utc from "dayjs/plugin/utc.js";
import { quoted, ReportError } from "../errors.js";
import type { DateOrder } from "../types.js";

dayjs.extend(customParseFormat);
dayjs.extend(utc);

const MAX_REMEMBERED = 50_000;
/** Weekdays, ordinal endings, a zone's name in brackets, and the "at" before a time. */
const DECORATION =
  /\b(?:(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b|(?<=\d)(?:st|nd|rd|th)\b|\(.*\)|\bat\b/gi;

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

const isWord = (part: string): boolean => /^[a-z]+$/i.test(part);

/** A name may be cut short, as in "Sept", but not go on, as in "Junk". 0 for no month. */
const monthNumber = (part: string): number =>
  isWord(part)
    ? MONTHS.findIndex((name) => part.length >= 3 && name.startsWith(part.toLowerCase())) + 1
    : Number(part);

function parse(parts: string[], order: string): number {
  const [year, month, day] = [..."ymd"].map((letter) => parts[order.indexOf(letter)]);
  const format = `${year.length === 2 ? "YY" : "YYYY"} M D`;
  return dayjs.utc(`${year} ${monthNumber(month)} ${Number(day)}`, format, true).valueOf();
}

export class DateReader {
  readonly #order: DateOrder | undefined;
  readonly #known = new Map<string, number>();
  readonly #ordersUsed = new Set<DateOrder>();

  constructor(order: DateOrder | undefined) {
    this.#order = order;
  }

  /** The orders in which dates of three numbers were read, those that start with a full year apart. */
  get ordersUsed(): DateOrder[] {
    return [...this.#ordersUsed];
  }

  /** The date's midnight on the wall clock, or NaN. Throws if the text spells two different dates. */
  midnightOf(text: string): number {
    let midnight = this.#known.get(text);
    if (midnight === undefined) {
      midnight = this.#read(text);
      if (this.#known.size >= MAX_REMEMBERED) this.#known.clear();
      // A copy, since a substring would keep its whole block of the file alive.
      this.#known.set([...text].join(""), midnight);
    }
    return midnight;
  }

  #read(text: string): number {
    const compact = /^\s*((?:19|20)\d\d)(\d\d)(\d\d)\s*$/.exec(text)?.slice(1);
    const parts = compact ?? text.replace(DECORATION, " ").match(/[^\s,./-]+/g) ?? [];
    if (parts.length !== 3) return Number.NaN;
    const orders = this.#ordersFor(parts);
    const readings = orders.map((order) => parse(parts, order));
    const dates = new Set(readings.filter((midnight) => !Number.isNaN(midnight)));
    const fitting = orders.filter((_, at) => !Number.isNaN(readings[at]));
    if (fitting.length === 1 && parts[0].length < 4 && !parts.some(isWord)) this.#ordersUsed.add(fitting[0]);
    if (dates.size <= 1) return [...dates][0] ?? Number.NaN;
    const choices = parts[2].length === 2 ? "dmy, mdy or ymd (year first)" : "dmy or --date-order mdy";
    throw new ReportError(
      `the date ${quoted(text.trim())} could be day-first or month-first: pass --date-order ${choices}`,
    );
  }

  #ordersFor([first, second, third]: string[]): DateOrder[] {
    if (isWord(first)) return ["mdy"];
    if (first.length === 4) return ["ymd"];
    if (isWord(second)) return [this.#order === "ymd" && third.length === 2 ? "ymd" : "dmy"];
    if (this.#order) return [this.#order];
    return third.length === 2 ? ["dmy", "mdy", "ymd"] : ["dmy", "mdy"];
  }
}
