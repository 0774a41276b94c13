// Turns parts of one source into blocks of events. Every thread and every format goes this way, a round of rows at a time.

import { grown } from "../../analytics/ingest/name-column.js";
import { lookUp, NameReader } from "../columns/name-reader.js";
import { TimeColumnReader, ValueReader } from "../columns/number-readers.js";
import { CRAWLER, exclusionOf, NESTED, NO_HOSTS, NOT_UTF8 } from "../columns/terms.js";
import { whyUnreadable } from "../columns/times.js";
import { ENCODING_HINT, ReportError } from "../errors.js";
import type { Cutter } from "../formats/cutter.js";
import { NO_LOG_LINE } from "../formats/dialects.js";
import { loadCrawlers } from "../formats/logs/requests.js";
import { TextCutter } from "../formats/text-cutter.js";
import type { Dictionary } from "../scanner/dictionary.js";
import { ROUND } from "../scanner/layout.js";
import type { Scanner } from "../scanner/scanner.js";
import type { SourceFile } from "../types.js";
import { Fields } from "./fields.js";
import type { Block, Job, Plan } from "./plan.js";

export const SKIPS_LISTED = 5;
/** A reader forgets its texts when one field has this many, or this many bytes, beyond what the report's names explain. */
const SPARE_TEXTS = 2 ** 17;
const SPARE_BYTES = 2 ** 23;
const BYTES_A_NAME = 128;

const nested = (label: string): string => `its ${label} is an object or a list`;

/** What a part gives besides its rows. */
class Account {
  skipped = 0;
  readonly firstSkipped: Block["firstSkipped"] = [];
  readonly marked = new Map<number, number>();
  unreadValues: Block["unreadValues"];
  failure: Block["failure"];
}

async function cutterFor(scanner: Scanner, plan: Plan, file?: SourceFile): Promise<Cutter> {
  const { syntax, time, date, value, names, checks } = plan;
  const terms = [
    ...time.terms,
    ...(date ? [date] : []),
    ...(value?.terms ?? []),
    ...names.flatMap(({ terms }) => terms),
    ...checks,
  ];
  const fields = [...new Set(terms.map(({ field }) => field))].filter((field) => field >= 0);
  if (syntax.kind !== "Parquet")
    return new TextCutter(scanner, syntax, fields, time.terms[0].field >= 0, file);
  const { ParquetCutter } = await import("../formats/parquet/cutter.js");
  return new ParquetCutter(scanner, file as SourceFile, fields);
}

export class PartReader {
  readonly #fields: Fields;
  #names!: NameReader;
  #times!: TimeColumnReader;
  #values: ValueReader | undefined;

  // The round at hand.
  #count = 0;
  #row = 0;
  /** Why each row is skipped. An empty text stands for a row that is no event, such as a blank one. */
  readonly #reasons = new Map<number, string>();
  readonly #kept = new Uint32Array(ROUND);

  // The block at hand.
  #account = new Account();
  #size = 0;
  /** The times and any values, and then the lines and each column's codes. */
  #numbers: Float64Array[];
  #words: Uint32Array[];

  static async open(scanner: Scanner, plan: Plan, file?: SourceFile): Promise<PartReader> {
    if (plan.checks.some(({ marks = 0 }) => marks & CRAWLER)) await loadCrawlers();
    return new PartReader(scanner, plan, await cutterFor(scanner, plan, file));
  }

  private constructor(
    scanner: Scanner,
    private readonly plan: Plan,
    private readonly cutter: Cutter,
  ) {
    this.#fields = new Fields(scanner, cutter, plan.constants);
    this.#numbers = Array.from({ length: plan.value ? 2 : 1 }, () => new Float64Array(ROUND));
    this.#words = Array.from({ length: 1 + plan.names.length }, () => new Uint32Array(ROUND));
    this.#startAfresh();
  }

  async read(job: Job): Promise<Block> {
    const { cutter } = this;
    const isOvergrown = ({ count, byteLength }: Dictionary): boolean =>
      count > 2 * job.nameCount + SPARE_TEXTS || byteLength > BYTES_A_NAME * job.nameCount + SPARE_BYTES;
    if (this.#dictionaries.some(isOvergrown)) {
      for (const each of this.#dictionaries) each.free();
      this.#startAfresh();
    }
    this.#account = new Account();
    this.#size = 0;
    this.#count = 0;
    try {
      await cutter.open(job);
      while (this.#readRound());
    } catch (error) {
      if (!(error instanceof ReportError)) throw error;
      this.#account.failure = {
        line: this.#count > 0 ? cutter.lines()[this.#row] : undefined,
        message: error.message,
      };
    }
    return this.#block();
  }

  free(): void {
    for (const each of this.#dictionaries) each.free();
    this.#fields.free();
  }

  get #dictionaries(): Dictionary[] {
    return [...this.#names.dictionaries, this.#times.texts, ...(this.#values ? [this.#values.texts] : [])];
  }

  #startAfresh(): void {
    const { plan } = this;
    this.#names = new NameReader(this.#fields, plan);
    this.#times = new TimeColumnReader(this.#fields, plan);
    this.#values = plan.value && new ValueReader(this.#fields, plan.value.terms[0], plan.decimal);
  }

  /** False if the part has no more rows. */
  #readRound(): boolean {
    this.#count = 0;
    this.#count = this.cutter.cut();
    if (this.#count === 0) return false;
    this.#reasons.clear();
    this.#times.read(this.#count);
    this.#settleTimes();
    this.#names.read(this.#count);
    this.#values?.read(this.#count);
    this.#keep(this.#chooseRows());
    return true;
  }

  /** Takes a second look at each row that has a fault or no time. A new header ends the round. */
  #settleTimes(): void {
    const { times } = this.#times;
    for (let row = 0, faults = this.cutter.faults(); row < this.#count; row++) {
      if (faults[row] === 0 && !Number.isNaN(times[row])) continue;
      this.#row = row;
      const text = this.#times.textAt(row);
      const verdict = this.cutter.review(row, text ?? "");
      faults = this.cutter.faults();
      if (verdict === "header") this.#count = row;
      else if (verdict === "keep" && text !== undefined) times[row] = this.#times.readAlone(text);
      else times[row] = Number.NaN;
      if (verdict === "header" || !Number.isNaN(times[row])) continue;
      this.#reasons.set(
        row,
        verdict === "ignore" ? "" : verdict !== "keep" ? verdict.reason : this.#whyNoTime(text),
      );
    }
  }

  #whyNoTime(text: string | undefined): string {
    if (text === undefined) return nested("time");
    return text.includes("\uFFFD") ? `it ${ENCODING_HINT}` : whyUnreadable(text, this.plan.time.label);
  }

  /** Lists the rows that are events in `#kept`, and gives their number. */
  #chooseRows(): number {
    const [{ times }, { marks }, values, kept] = [this.#times, this.#names, this.#values?.values, this.#kept];
    let size = 0;
    for (let row = 0; row < this.#count; row++) {
      const isUsual =
        marks[row] === 0 && !Number.isNaN(times[row]) && (values === undefined || values[row] !== Infinity);
      if (isUsual || this.#admits(row, marks[row])) kept[size++] = row;
    }
    return size;
  }

  /** Accounts for a row that has marks, or lacks a time or a value. */
  #admits(row: number, marks: number): boolean {
    const account = this.#account;
    this.#row = row;
    let reason = this.#reasons.size > 0 ? this.#reasons.get(row) : undefined;
    const exclusion = exclusionOf(marks);
    if (reason === undefined && marks & NO_HOSTS) reason = NO_LOG_LINE;
    if (reason === undefined && !exclusion) reason = this.#whyUnfit(row, marks);
    if (reason === undefined) {
      if (marks !== 0) account.marked.set(marks, (account.marked.get(marks) ?? 0) + 1);
      return !exclusion;
    }
    if (reason !== "" && account.skipped++ < SKIPS_LISTED)
      account.firstSkipped.push({ line: this.cutter.lines()[row], reason });
    return false;
  }

  /** Why a row's names or value cannot be read, if so. A value that is only no number becomes none. */
  #whyUnfit(row: number, marks: number): string | undefined {
    if (marks & NESTED) return nested(this.#names.nestedIn(row)?.label ?? "name");
    if (marks & NOT_UTF8) return `it ${ENCODING_HINT}`;
    const reader = this.#values;
    if (reader?.values[row] !== Infinity) return undefined;
    const text = this.#fields.textAt(reader.term, row);
    if (text === undefined) return nested(this.plan.value?.label ?? "value");
    reader.values[row] = reader.readAlone(text) ?? Number.NaN;
    this.#account.unreadValues ??= { count: 0, line: this.cutter.lines()[row], text };
    this.#account.unreadValues.count++;
    return undefined;
  }

  /** Appends the kept rows to the block. */
  #keep(count: number): void {
    const [size, kept] = [this.#size, this.#kept];
    if (size + count > this.#words[0].length) {
      this.#numbers = this.#numbers.map((column) => grown(column, 2 * column.length));
      this.#words = this.#words.map((column) => grown(column, 2 * column.length));
    }
    const isWhole = count === this.#count;
    for (const [at, source] of [
      this.#times.times,
      ...(this.#values ? [this.#values.values] : []),
    ].entries()) {
      const target = this.#numbers[at];
      if (isWhole) target.set(source.subarray(0, count), size);
      else for (let row = 0; row < count; row++) target[size + row] = source[kept[row]];
    }
    for (const [at, source] of [this.cutter.lines(), ...this.#names.codes].entries()) {
      if (isWhole) this.#words[at].set(source.subarray(0, count), size);
      else lookUp(this.#words[at].subarray(size), source, kept, count);
    }
    this.#size += count;
  }

  /** All its columns are copies in one buffer, which can be handed to another thread. */
  #block(): Block {
    const size = this.#size;
    const wordsStart = 8 * size * this.#numbers.length;
    const buffer = new ArrayBuffer(wordsStart + 4 * size * this.#words.length);
    const [times, values] = this.#numbers.map((_, at) => new Float64Array(buffer, 8 * size * at, size));
    const [lines, ...codes] = this.#words.map(
      (_, at) => new Uint32Array(buffer, wordsStart + 4 * size * at, size),
    );
    times.set(this.#numbers[0].subarray(0, size));
    values?.set(this.#numbers[1].subarray(0, size));
    for (const [at, column] of [lines, ...codes].entries()) column.set(this.#words[at].subarray(0, size));
    return {
      ...this.#account,
      ...this.cutter.close(),
      size,
      times,
      values,
      lines,
      codes,
      vocabulary: this.#names.handOver(),
      dateOrders: this.#times.reader.dateOrders,
    };
  }
}
