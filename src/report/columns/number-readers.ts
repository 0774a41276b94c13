// From a round's fields to its times and values. The scanner reads the usual forms. What it leaves, dates among it, is
// given codes. Each distinct text is read here once, and its meaning is kept where the scanner can apply it.

import { DAY } from "../../analytics/time/days.js";
import { TimeZone } from "../../analytics/time/time-zone.js";
import { ReportError } from "../errors.js";
import type { Fields } from "../input/fields.js";
import type { Plan } from "../input/plan.js";
import { Dictionary } from "../scanner/dictionary.js";
import { MEANING_BYTES, ROUND, UNUSUAL } from "../scanner/layout.js";
import { type Address, Arena } from "../scanner/scanner.js";
import { amountIn } from "./amounts.js";
import type { Term } from "./terms.js";
import { CLOCK_ALONE, type Clock, EARLIEST, isPlausible, LATEST, TimeReader } from "./times.js";

/** The fields of a `Meaning` in assembly/scan/meanings.ts, in their order. */
type DateMeaning = [midnight: number, changesAt: number, offsetBefore: number, offsetAfter: number];

const NO_DATE: DateMeaning = [Number.NaN, 0, 0, 0];

abstract class NumberReader {
  readonly texts: Dictionary;
  readonly #arena: Arena;
  readonly #numbers: Address;
  #meanings: Address = 0;
  #room = 0;

  constructor(protected readonly fields: Fields) {
    this.texts = new Dictionary(fields.scanner);
    this.#arena = new Arena(fields.scanner);
    this.#numbers = this.#arena.allocate(8 * ROUND);
  }

  /** The round's times or values. */
  get numbers(): Float64Array {
    return new Float64Array(this.fields.scanner.bytes.buffer, this.#numbers, ROUND);
  }

  free(): void {
    this.texts.free();
    this.#arena.free();
  }

  protected get address(): Address {
    return this.#numbers;
  }

  protected abstract readWhole(row: number): number;

  /** Only times have dates. */
  protected readDate(_row: number): DateMeaning {
    return NO_DATE;
  }

  /** Fills `numbers` from what the scanner has just read. It stops for each text that has no meaning yet. */
  protected resolve(count: number): void {
    const { scanner } = this.fields;
    const { exports } = scanner;
    this.texts.encode(exports.unread.value, count);
    this.#makeRoom();
    const from = (row: number): number =>
      exports.applyMeanings(this.#meanings, this.texts.codesAddress, row, count, this.#numbers);
    for (let row = from(0); row < count; row = from(row)) {
      const meaning = this.#meanings + MEANING_BYTES * this.texts.codes[row];
      if (scanner.bytes[exports.kinds.value + row] === UNUSUAL)
        exports.setWhole(meaning, this.readWhole(row));
      else exports.setDate(meaning, ...this.readDate(row));
    }
  }

  /** `failed` if it cannot be read. The row is then read again on its own, which throws any error with the row's line. */
  protected unreadAt(term: Term, row: number, read: (text: string) => number, failed: number): number {
    try {
      const text = this.fields.textIn(this.fields.scanner.exports.unread.value, term, row);
      return text === undefined ? failed : read(text.trim());
    } catch (error) {
      if (error instanceof ReportError) return failed;
      throw error;
    }
  }

  #makeRoom(): void {
    if (this.texts.count <= this.#room) return;
    const [old, used] = [this.#meanings, MEANING_BYTES * this.#room];
    this.#room = 4 * this.texts.count;
    this.#meanings = this.#arena.allocate(MEANING_BYTES * this.#room);
    const { bytes } = this.fields.scanner;
    bytes.copyWithin(this.#meanings, old, old + used);
    bytes.fill(0, this.#meanings + used, this.#meanings + MEANING_BYTES * this.#room);
  }
}

export class TimeColumnReader extends NumberReader {
  readonly reader: TimeReader;
  readonly #term: Term;
  readonly #date: Term | undefined;
  readonly #clock: Clock;

  constructor(fields: Fields, { time, date, clockZone, dateOrder }: Plan) {
    super(fields);
    [this.#term] = time.terms;
    this.#date = date;
    this.#clock =
      typeof clockZone === "string" ? new TimeZone(clockZone) : { instantOf: (wall) => wall - clockZone };
    this.reader = new TimeReader(this.#clock, dateOrder);
  }

  read(count: number): void {
    const { fields } = this;
    const given = fields.timesOf(this.#term.field, this.#clock);
    if (given) {
      this.numbers.set(given);
      return;
    }
    const dates = this.#date ? fields.spansOf(this.#date.field) : 0;
    fields.scanner.exports.readTimes(fields.spansOf(this.#term.field), dates, count);
    this.resolve(count);
  }

  /** The first row from `from` on that has a fault or no plausible time, or else `count`. */
  nextDoubt(from: number, count: number): number {
    return this.fields.scanner.exports.nextDoubt(this.address, from, count, EARLIEST, LATEST);
  }

  /** The least and the greatest time of the first rows. */
  boundsOf(count: number): [earliest: number, latest: number] {
    const { exports } = this.fields.scanner;
    return [exports.least(this.address, count), exports.greatest(this.address, count)];
  }

  /** Undefined for an object or a list. */
  textAt(row: number): string | undefined {
    const text = this.fields.textAt(this.#term, row)?.trim();
    const isJoined = this.#date && text && CLOCK_ALONE.test(text);
    return isJoined ? `${this.fields.textAt(this.#date as Term, row)?.trim()} ${text}` : text;
  }

  protected readWhole(row: number): number {
    return this.unreadAt(this.#term, row, (text) => this.reader.read(text), Number.NaN);
  }

  protected override readDate(row: number): DateMeaning {
    const midnight = this.unreadAt(
      this.#date ?? this.#term,
      row,
      (text) => this.reader.midnightOf(text),
      Number.NaN,
    );
    if (!isPlausible(midnight)) return NO_DATE;
    // No zone changes its offset twice in a day, so a binary search finds the time of day at which it does.
    const offsetAt = (clock: number): number => midnight + clock - this.#clock.instantOf(midnight + clock);
    let [early, late] = [0, DAY - 1];
    const [before, after] = [offsetAt(early), offsetAt(late)];
    while (before !== after && late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (offsetAt(middle) === before) early = middle;
      else late = middle;
    }
    return [midnight, late, before, after];
  }
}

/** In its `numbers`, NaN stands for no value, and Infinity for one that `readAlone` must read. */
export class ValueReader extends NumberReader {
  /** False while no text has been left to `readAlone`. */
  hasUnread = false;

  constructor(
    fields: Fields,
    readonly term: Term,
    private readonly decimal: Plan["decimal"],
  ) {
    super(fields);
  }

  read(count: number): void {
    const { fields } = this;
    const mark = this.decimal === "comma" ? "," : ".";
    fields.scanner.exports.readAmounts(fields.spansOf(this.term.field), count, mark.charCodeAt(0));
    this.resolve(count);
  }

  /** Undefined if the text is no number. It throws if the decimal mark is in doubt. */
  readAlone(text: string): number | undefined {
    return amountIn(text, this.decimal);
  }

  protected readWhole(row: number): number {
    const amount = this.unreadAt(this.term, row, (text) => this.readAlone(text) ?? Infinity, Infinity);
    this.hasUnread ||= amount === Infinity;
    return amount;
  }
}
