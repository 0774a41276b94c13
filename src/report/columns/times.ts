// Times in every spelling. The scanner reads the usual ones itself, and must agree with `TimeReader.read` on them.
import { DAY, dayNumber } from "../../analytics/time/days.js";
import { parseIsoTime, parseOffset, timeOfDay } from "../../analytics/time/iso-time.js";
import type { TimeZone } from "../../analytics/time/time-zone.js";
import { quoted } from "../errors.js";
import type { DateOrder } from "../types.js";
import { DateReader } from "./dates.js";

/** What places the times that have no offset. */
export type Clock = Pick<TimeZone, "instantOf">;

export const CLOCK_ALONE = /^\s*\d\d?:\d\d/;

/** Beyond these lie placeholders such as 0001-01-01 and 9999-12-31, not events. */
export const EARLIEST = Date.UTC(1901, 0, 1);
export const LATEST = Date.UTC(2100, 0, 1);
const LONGEST_TIME = 100;

const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d(?:\.\d+)?)?(Z|[+-][\d:]+)?)?$/;
const CLOCK =
  /[\sT:](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?\s*(z|utc|gmt)?([+-]\d\d(?::?\d\d)?)?(?: utc)?/i;

/** Epoch seconds, milliseconds, microseconds or nanoseconds: from 1973 on, their sizes do not overlap. */
export function fromEpoch(count: number): number {
  if (count < 1e8) return Number.NaN;
  if (count < 1e11) return Math.round(count * 1000);
  return Math.floor(count < 1e14 ? count : count < 1e17 ? count / 1e3 : count / 1e6);
}

export const isPlausible = (time: number): boolean => time >= EARLIEST && time < LATEST;

/** Whether the text is digits with at most a fraction after them. `Number` alone would take 1.7E+12 and 0x10. */
function isDecimal(text: string): boolean {
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if ((code < 48 || code > 57) && code !== 46) return false;
  }
  return true;
}

/** Respells the units and the halves of the day of Chinese, Japanese and Korean, as in 2026年3月2日 下午3时04分. */
function respelt(text: string): string {
  if (!/[年년]/.test(text)) return text;
  return text
    .replace(/(?:星期|週|周)[一二三四五六日天]|[(（].[)）]|.曜日|.요일/, " ")
    .replace(/[年月日년월일]/g, " ")
    .replace(
      /[时時시]\s*(\d\d?)[分분]\s*(?:(\d\d?)[秒초])?/,
      (_, minutes, seconds = "0") => `:${minutes.padStart(2, "0")}:${seconds.padStart(2, "0")}`,
    )
    .replace(/(上午|午前|오전)\s*([\d:.]+)|(?:下午|午後|오후)\s*([\d:.]+)/, (_, early, morning, later) =>
      early ? ` ${morning} am` : ` ${later} pm`,
    );
}

/** `column` is the column's name in quotes. */
export function whyUnreadable(text: string, column: string): string {
  if (text === "") return `it has no time in ${column}`;
  if (/^\d{1,7}([.,]\d+)?$/.test(text)) {
    return `the time ${quoted(text)} in ${column} is too small for epoch seconds; if it is a spreadsheet's serial number, format the column as dates`;
  }
  return `the time ${quoted(text)} in ${column} is not a date from 1901 to 2099 in a known spelling`;
}

export class TimeReader {
  readonly #zone: Clock;
  readonly #dates: DateReader;

  constructor(zone: Clock, dateOrder?: DateOrder) {
    this.#zone = zone;
    this.#dates = new DateReader(dateOrder);
  }

  get dateOrders(): DateOrder[] {
    return this.#dates.ordersUsed;
  }

  /** A date's midnight on the wall clock, or NaN. */
  midnightOf(text: string): number {
    return this.#dates.midnightOf(respelt(text));
  }

  /** Epoch milliseconds, or NaN. */
  read(text: string): number {
    let time = parseIsoTime(text, this.#zone);
    if (Number.isNaN(time) && text.length <= LONGEST_TIME) {
      time = isDecimal(text) ? this.#readNumber(text) : this.#readSpelt(respelt(text));
    }
    return isPlausible(time) ? time : Number.NaN;
  }

  #readNumber(text: string): number {
    const number = Number(text);
    if (number >= 1e7 && number < 1e8 && Number.isInteger(number)) {
      const day = dayNumber(Math.floor(number / 1e4), Math.floor(number / 100) % 100, number % 100);
      return Number.isNaN(day) ? day : this.#zone.instantOf(day * DAY);
    }
    const compact = text.length === 12 || text.length === 14 ? this.#readCompact(text) : undefined;
    return compact ?? fromEpoch(number);
  }

  #readCompact(text: string): number | undefined {
    const parts = COMPACT.exec(text);
    if (!parts) return undefined;
    const [, year, month, day, hours, minutes, seconds = "00", offset = ""] = parts;
    return parseIsoTime(`${year}-${month}-${day}T${hours}:${minutes}:${seconds}${offset}`, this.#zone);
  }

  #readSpelt(text: string): number {
    const clock = CLOCK.exec(text);
    if (!clock) return this.#readCompact(text) ?? this.#inZone(this.#dates.midnightOf(text));
    const [whole, hour, minutes, seconds = "0", fraction = "", half, utc, offset] = clock;
    const date = `${text.slice(0, clock.index)} ${text.slice(clock.index + whole.length)}`;
    if (half && Number(hour) > 12) return Number.NaN;
    const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
    const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
    const wallClock =
      this.#dates.midnightOf(date) + timeOfDay(hours, Number(minutes), Number(seconds)) + milliseconds;
    if (offset) return wallClock - parseOffset(offset);
    return utc ? wallClock : this.#inZone(wallClock);
  }

  #inZone(wallClock: number): number {
    return Number.isNaN(wallClock) ? wallClock : this.#zone.instantOf(wallClock);
  }
}
