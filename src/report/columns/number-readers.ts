// From a round's fields to its times and values. The scanner reads the usual forms. What it leaves, dates among it, is
// given codes, and each distinct text is read here once.

import { grown } from "../../analytics/ingest/name-column.js";
import { TimeZone } from "../../analytics/time-zone.js";
import { ReportError } from "../errors.js";
import type { Fields } from "../input/fields.js";
import type { Plan } from "../input/plan.js";
import { Dictionary } from "../scanner/dictionary.js";
import { EPOCH, ROUND, UNUSUAL, WALL_CLOCK } from "../scanner/layout.js";
import { amountIn } from "./amounts.js";
import type { Term } from "./terms.js";
import { CLOCK_ALONE, type Clock, isPlausible, TimeReader } from "./times.js";

/** The numbers that the scanner read, and those that the texts which it left stand for. */
abstract class NumberReader {
  readonly texts: Dictionary;
  /** Two places for each code. A 0 has yet to be read. */
  protected known = new Float64Array(ROUND);

  constructor(protected readonly fields: Fields) {
    this.texts = new Dictionary(fields.scanner);
  }

  /** Gives the codes of the texts that were left, and the scanner's numbers. */
  protected encodeUnread(count: number): [codes: Uint32Array, numbers: Float64Array] {
    const { scanner } = this.fields;
    this.texts.encode(scanner.exports.unread.value, count);
    if (2 * this.texts.count > this.known.length) this.known = grown(this.known, 4 * this.texts.count);
    return [this.texts.codes, new Float64Array(scanner.bytes.buffer, scanner.exports.numbers.value, count)];
  }

  /** NaN if reading fails. The row is then read again on its own, which throws the error with the row's line. */
  protected learn(place: number, term: Term, row: number, read: (text: string) => number): number {
    try {
      const text = this.fields.textIn(this.fields.scanner.exports.unread.value, term, row);
      this.known[place] = text === undefined ? Number.NaN : read(text.trim());
    } catch (error) {
      if (!(error instanceof ReportError)) throw error;
      this.known[place] = Number.NaN;
    }
    return this.known[place];
  }
}

export class TimeColumnReader extends NumberReader {
  /** NaN for a row that `readAlone` must read. */
  readonly times = new Float64Array(ROUND);
  readonly #term: Term;
  readonly #date: Term | undefined;
  readonly #clock: Clock;
  readonly reader: TimeReader;

  constructor(fields: Fields, { time, date, clockZone, dateOrder }: Plan) {
    super(fields);
    [this.#term] = time.terms;
    this.#date = date;
    this.#clock =
      typeof clockZone === "string" ? new TimeZone(clockZone) : { instantOf: (wall) => wall - clockZone };
    this.reader = new TimeReader(this.#clock, dateOrder);
  }

  read(count: number): void {
    const { fields, times } = this;
    const given = fields.timesOf(this.#term.field, this.#clock);
    if (given) times.set(given);
    else this.#scan(count);
    for (let row = 0; row < count; row++) if (!isPlausible(times[row])) times[row] = Number.NaN;
  }

  /** Undefined for an object or a list. */
  textAt(row: number): string | undefined {
    const text = this.fields.textAt(this.#term, row)?.trim();
    const isJoined = this.#date && text && CLOCK_ALONE.test(text);
    return isJoined ? `${this.fields.textAt(this.#date as Term, row)?.trim()} ${text}` : text;
  }

  readAlone(text: string): number {
    return this.reader.read(text);
  }

  #scan(count: number): void {
    const { fields, times } = this;
    const { scanner } = fields;
    const dates = this.#date ? fields.spansOf(this.#date.field) : 0;
    scanner.exports.readTimes(fields.spansOf(this.#term.field), dates, count);
    const [codes, numbers] = this.encodeUnread(count);
    const kinds = scanner.bytes.subarray(scanner.exports.kinds.value);
    const [{ known }, clock] = [this, this.#clock];
    for (let row = 0; row < count; row++) {
      const kind = kinds[row];
      if (kind === EPOCH) {
        times[row] = numbers[row];
      } else if (kind === UNUSUAL) {
        const place = 2 * codes[row];
        times[row] = known[place] !== 0 ? known[place] : this.learn(place, this.#term, row, this.#readWhole);
      } else {
        const place = 2 * codes[row] + 1;
        const midnight =
          known[place] !== 0
            ? known[place]
            : this.learn(place, this.#date ?? this.#term, row, this.#readDate);
        const time = midnight + numbers[row];
        times[row] = kind === WALL_CLOCK && isPlausible(time) ? clock.instantOf(time) : time;
      }
    }
  }

  readonly #readWhole = (text: string): number => this.reader.read(text);
  readonly #readDate = (text: string): number => this.reader.midnightOf(text);
}

export class ValueReader extends NumberReader {
  /** NaN for none, and Infinity for a row that `readAlone` must read. */
  readonly values = new Float64Array(ROUND);

  constructor(
    fields: Fields,
    readonly term: Term,
    private readonly decimal: Plan["decimal"],
  ) {
    super(fields);
  }

  read(count: number): void {
    const { fields, values, term } = this;
    const mark = this.decimal === "comma" ? "," : ".";
    fields.scanner.exports.readAmounts(fields.spansOf(term.field), count, mark.charCodeAt(0));
    const [codes, numbers] = this.encodeUnread(count);
    const { known } = this;
    for (let row = 0; row < count; row++) {
      const place = 2 * codes[row];
      if (place === 0) {
        values[row] = numbers[row];
        continue;
      }
      // A text that stands for no value is remembered as -Infinity, since NaN is for one that could not be read.
      const value = known[place] !== 0 ? known[place] : this.learn(place, term, row, this.#readAmount);
      values[row] = value === -Infinity ? Number.NaN : Number.isNaN(value) ? Infinity : value;
    }
  }

  /** Undefined if the text is no number. It throws if the decimal mark is in doubt. */
  readAlone(text: string): number | undefined {
    return amountIn(text, this.decimal);
  }

  readonly #readAmount = (text: string): number => {
    const amount = this.readAlone(text);
    return amount === undefined ? Number.NaN : Number.isNaN(amount) ? -Infinity : amount;
  };
}
