// Puts a part of a text into the scanner's memory, and has the scanner cut it by the rules of its format.

import { toText } from "../../bytes.js";
import type { Carry, Job } from "../input/plan.js";
import { LONGEST_ROW, ROUND } from "../scanner/layout.js";
import { type Address, Arena, type Scanner } from "../scanner/scanner.js";
import type { SourceFile } from "../types.js";
import type { Cutter, TextSyntax, Verdict } from "./cutter.js";
import { type Dialect, dialectOf } from "./dialects.js";
import { unwrapped } from "./wrappers.js";

const LINE_FEED = 0x0a;
const NOTHING = new Uint8Array(0);

export class TextCutter implements Cutter {
  readonly #scanner: Scanner;
  readonly #arena: Arena;
  readonly #textArena: Arena;
  readonly #dialect: Dialect;
  readonly #spans: Address;
  #text: Address = 0;
  #room = 0;
  #end: Address = 0;
  #isLast = false;
  /** The lines of this part that lie before the last new header. */
  #linesBefore = 0;

  /** `fields` are those in use, with the time first if `hasTime`. */
  constructor(
    scanner: Scanner,
    private readonly syntax: TextSyntax,
    private readonly fields: readonly number[],
    hasTime: boolean,
    private readonly file?: SourceFile,
  ) {
    this.#scanner = scanner;
    this.#arena = new Arena(scanner);
    this.#textArena = new Arena(scanner);
    this.#spans = this.#arena.allocate(8 * ROUND * fields.length);
    this.#dialect = dialectOf(syntax, this.#arena, fields, hasTime);
  }

  get hasQuotes(): boolean {
    return this.syntax.kind !== "web log" && this.syntax.kind !== "log format";
  }

  async open({ part, carry, isLast = false }: Job): Promise<void> {
    const { rest = NOTHING } = carry;
    if ("start" in part) {
      const target = this.#roomFor(rest.length + part.end - part.start);
      target.set(rest);
      await this.file?.read(target.subarray(rest.length), part.start);
    } else if ("bytes" in part) {
      const target = this.#roomFor(rest.length + part.bytes.length);
      target.set(rest);
      target.set(part.bytes, rest.length);
    }
    this.#endLines();
    if (this.syntax.wrappers) {
      const bare = unwrapped(this.#scanner.bytes.subarray(this.#text, this.#end), this.syntax.wrappers);
      this.#roomFor(bare.length).set(bare);
    }
    this.#isLast = isLast;
    this.#dialect.reorder?.(carry.order);
    this.#beginAt(this.#text, 0);
  }

  cut(): number {
    const count = this.#dialect.cut();
    const lines = this.lines();
    if (this.#linesBefore > 0) for (let row = 0; row < count; row++) lines[row] += this.#linesBefore;
    return count;
  }

  lines(): Uint32Array {
    return this.#scanner.wordsAt(this.#scanner.exports.lines.value, ROUND);
  }

  spansOf(field: number): Address {
    return this.#spans + 8 * ROUND * this.fields.indexOf(field);
  }

  textOf(field: number, span: string): string | undefined {
    return this.#dialect.textOf(span, field);
  }

  review(row: number, timeText: string): Verdict {
    const { bytes, words, exports } = this.#scanner;
    const start = words[exports.starts.value / 4 + row];
    const end = bytes.indexOf(LINE_FEED, start);
    const verdict = this.#dialect.review(
      toText(bytes.subarray(start, end)),
      this.#scanner.faults[row],
      timeText,
    );
    if (verdict === "header") this.#beginAt(end + 1, this.lines()[row] + 1);
    return verdict;
  }

  close(): { lineCount: number; carry: Carry } {
    const { cursor, line } = this.#scanner.exports;
    const start = cursor.value >>> 0;
    const rest = start < this.#end ? this.#scanner.bytes.slice(start, this.#end) : undefined;
    return { lineCount: this.#linesBefore + line.value, carry: { rest, order: this.#dialect.order } };
  }

  free(): void {
    this.#arena.free();
    this.#textArena.free();
  }

  /** Gives the place of a text of this length. */
  #roomFor(length: number): Uint8Array {
    if (length >= this.#room) {
      this.#textArena.free();
      this.#room = Math.max(length, LONGEST_ROW) + LONGEST_ROW;
      this.#text = this.#textArena.allocate(this.#room);
    }
    this.#end = this.#text + length;
    return this.#scanner.bytes.subarray(this.#text, this.#end);
  }

  /** Makes every line end in a line feed, the last one too. */
  #endLines(): void {
    const { bytes, exports } = this.#scanner;
    bytes[this.#end] = 0;
    exports.mendLineEnds(this.#text, this.#end);
    if (this.#end > this.#text && bytes[this.#end - 1] !== LINE_FEED) bytes[this.#end++] = LINE_FEED;
  }

  #beginAt(start: Address, linesBefore: number): void {
    this.#linesBefore = linesBefore;
    this.#scanner.exports.beginText(start, this.#end, this.#isLast, this.#spans, this.fields.length);
  }
}

/** A field's texts in the rows of a file's head. */
export async function sampleOf(
  scanner: Scanner,
  syntax: TextSyntax,
  head: Uint8Array,
  field: number,
): Promise<string[]> {
  const cutter = new TextCutter(scanner, syntax, [field], false);
  const texts: string[] = [];
  await cutter.open({ part: { bytes: head }, carry: {}, isLast: true, nameCount: 0 });
  for (let count = cutter.cut(); count > 0; count = cutter.cut()) {
    const [faults, spans] = [scanner.faults, cutter.spansOf(field)];
    for (let row = 0; row < count; row++) {
      if (faults[row] === 0) texts.push(cutter.textOf(field, toText(scanner.spanAt(spans, row))) ?? "");
      else if (syntax.kind === "W3C" && cutter.review(row, "") === "header") break;
    }
  }
  cutter.free();
  return texts;
}
