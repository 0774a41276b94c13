// Turns parts of one source into blocks of events. Every thread and every format goes this way, a round of rows at a time.

import { NameReader } from "../columns/name-reader.js";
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
import { BlockBuilder } from "./block-builder.js";
import { Fields } from "./fields.js";
import type { Block, Job, Plan } from "./plan.js";

export const SKIPS_LISTED = 5;
/** A reader forgets its texts when one field has this many, or this many bytes, beyond what the report's names explain. */
const SPARE_TEXTS = 2 ** 17;
const SPARE_BYTES = 2 ** 23;
const BYTES_A_NAME = 128;

const nested = (label: string): string => `its ${label} is an object or a list`;

export function lookUp(into: Uint32Array, table: Uint32Array, keys: Uint32Array, count: number): void {
  for (let row = 0; row < count; row++) into[row] = table[keys[row]];
}

function compactNumbers(column: Float64Array, kept: Uint32Array, count: number): void {
  for (let row = 0; row < count; row++) column[row] = column[kept[row]];
}

/** What a part gives besides its rows. */
class Account {
  earliest = Infinity;
  latest = -Infinity;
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
  readonly #builder: BlockBuilder;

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
    this.#builder = new BlockBuilder(plan.value ? 2 : 1, 1 + plan.names.flatMap(({ terms }) => terms).length);
    this.#startAfresh();
  }

  async read(job: Job): Promise<Block> {
    const { cutter } = this;
    const isOvergrown = ({ count, byteLength }: Dictionary): boolean =>
      count > 2 * job.nameCount + SPARE_TEXTS || byteLength > BYTES_A_NAME * job.nameCount + SPARE_BYTES;
    if (this.#dictionaries.some(isOvergrown)) {
      this.#forget();
      this.#startAfresh();
    }
    this.#account = new Account();
    this.#builder.begin(job.spare);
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
    this.#forget();
    this.#fields.free();
  }

  get #dictionaries(): Dictionary[] {
    return [...this.#names.dictionaries, this.#times.texts, ...(this.#values ? [this.#values.texts] : [])];
  }

  #forget(): void {
    for (const each of [...this.#names.dictionaries, this.#times, this.#values]) each?.free();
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
    this.#keepRows();
    return true;
  }

  /** Takes a second look at each row that has a fault or no time. A new header ends the round. */
  #settleTimes(): void {
    const times = this.#times;
    for (
      let row = times.nextDoubt(0, this.#count);
      row < this.#count;
      row = times.nextDoubt(row + 1, this.#count)
    ) {
      this.#row = row;
      const text = times.textAt(row);
      const verdict = this.cutter.review(row, text ?? "");
      if (verdict === "header") {
        this.#count = row;
        return;
      }
      const time = verdict === "keep" && text !== undefined ? times.reader.read(text) : Number.NaN;
      times.numbers[row] = time;
      if (!Number.isNaN(time)) continue;
      this.#reasons.set(
        row,
        verdict === "ignore" ? "" : verdict === "keep" ? this.#whyNoTime(text) : verdict.reason,
      );
    }
  }

  #whyNoTime(text: string | undefined): string {
    if (text === undefined) return nested("time");
    return text.includes("\uFFFD") ? `it ${ENCODING_HINT}` : whyUnreadable(text, this.plan.time.label);
  }

  /** Appends the rows that are events to the block. */
  #keepRows(): void {
    const numbers = [this.#times.numbers, ...(this.#values ? [this.#values.numbers] : [])];
    const words = [this.cutter.lines(), ...this.#names.codes];
    const needsChoosing = this.#reasons.size > 0 || this.#names.hasMarks || this.#values?.hasUnread;
    const count = needsChoosing ? this.#chooseRows(numbers[0], numbers[1]) : this.#count;
    if (count < this.#count) {
      for (const column of numbers) compactNumbers(column, this.#kept, count);
      for (const column of words) lookUp(column, column, this.#kept, count);
    }
    this.#builder.append(numbers, words, count);
    const [account, [earliest, latest]] = [this.#account, this.#times.boundsOf(count)];
    [account.earliest, account.latest] = [
      Math.min(account.earliest, earliest),
      Math.max(account.latest, latest),
    ];
  }

  /** Lists the rows that are events in `#kept`, and gives their number. */
  #chooseRows(times: Float64Array, values: Float64Array | undefined): number {
    const [{ marks }, kept] = [this.#names, this.#kept];
    let size = 0;
    for (let row = 0; row < this.#count; row++) {
      const isUsual =
        marks[row] === 0 && !Number.isNaN(times[row]) && (values === undefined || values[row] !== Infinity);
      if (isUsual || this.#admits(row, marks[row], values)) kept[size++] = row;
    }
    return size;
  }

  /** Accounts for a row that has marks, or lacks a time or a value. */
  #admits(row: number, marks: number, values: Float64Array | undefined): boolean {
    const account = this.#account;
    this.#row = row;
    let reason = this.#reasons.size > 0 ? this.#reasons.get(row) : undefined;
    const exclusion = exclusionOf(marks);
    if (reason === undefined && marks & NO_HOSTS) reason = NO_LOG_LINE;
    if (reason === undefined && !exclusion) reason = this.#whyUnfit(row, marks, values);
    if (reason === undefined) {
      if (marks !== 0) account.marked.set(marks, (account.marked.get(marks) ?? 0) + 1);
      return !exclusion;
    }
    if (reason !== "" && account.skipped++ < SKIPS_LISTED)
      account.firstSkipped.push({ line: this.cutter.lines()[row], reason });
    return false;
  }

  /** Why a row's names or value cannot be read, if so. A value that is only no number becomes none. */
  #whyUnfit(row: number, marks: number, values: Float64Array | undefined): string | undefined {
    if (marks & NESTED) return nested(this.#names.nestedIn(row)?.label ?? "name");
    if (marks & NOT_UTF8) return `it ${ENCODING_HINT}`;
    const reader = this.#values;
    if (!reader || values?.[row] !== Infinity) return undefined;
    const text = this.#fields.textAt(reader.term, row);
    if (text === undefined) return nested(this.plan.value?.label ?? "value");
    values[row] = reader.readAlone(text) ?? Number.NaN;
    this.#account.unreadValues ??= { count: 0, line: this.cutter.lines()[row], text };
    this.#account.unreadValues.count++;
    return undefined;
  }

  #block(): Block {
    const { size, numbers, words } = this.#builder;
    const [times, values] = numbers.map((column) => column.subarray(0, size));
    const [lines, ...codes] = words.map((column) => column.subarray(0, size));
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
