// The dialect of CSV, TSV and W3C logs. In all three, a later header may put the columns in another order.

import { plainName, USUAL_NAMES } from "../columns/known-names.js";
import { quoted, ReportError } from "../errors.js";
import { BAD_QUOTE, FAULT_BITS, IS_STRICT, MAYBE_TOTALS, SKIPS_SPACES } from "../scanner/layout.js";
import type { Address, Arena } from "../scanner/scanner.js";
import type { DelimitedSyntax, Verdict } from "./cutter.js";

const TOTALS = ["Total", "TOTAL", "Totals", "Subtotal", "Grand Total", "Grand total"];
const FIELDS_LINE = /^\s*#Fields:\s*(\S.*)/i;

/** The names that a W3C log's line gives its columns, if it is a #Fields line. */
export const w3cNamesIn = (line: string): string[] | undefined =>
  FIELDS_LINE.exec(line)?.[1].trim().split(/\s+/);

/** A span whose quotes fit neither rule was cut with its quotes as plain text. */
function unquoted(span: string): string {
  if (span[0] !== '"' || span.length < 2 || !span.endsWith('"')) return span;
  const inner = span.slice(1, -1).replaceAll("\r\n", "\n");
  if (!inner.includes('"')) return inner;
  if (!inner.replaceAll('""', "").includes('"')) return inner.replaceAll('""', '"');
  return inner.replace(/\\["\\]/g, "").includes('"') ? span : inner.replace(/\\(["\\])/g, "$1");
}

export class DelimitedDialect {
  order: readonly number[] | undefined;
  readonly #arena: Arena;
  /** Room for the slots of one header's columns. */
  #slots: Address = 0;
  #mostColumns = 0;

  constructor(
    private readonly syntax: DelimitedSyntax,
    arena: Arena,
    private readonly fields: readonly number[],
    private readonly hasTime: boolean,
  ) {
    this.#arena = arena;
  }

  reorder(order: readonly number[] | undefined): void {
    this.order = String(order) === String(this.syntax.order) ? undefined : order;
    const slots = this.#columns.map((field) => this.fields.indexOf(field));
    if (slots.length > this.#mostColumns) {
      this.#mostColumns = 2 * slots.length;
      this.#slots = this.#arena.allocate(4 * this.#mostColumns);
    }
    this.#arena.scanner.words.set(slots, this.#slots / 4);
  }

  cut(): number {
    const { kind, separator, skipsSpaces } = this.syntax;
    const switches = (skipsSpaces ? SKIPS_SPACES : 0) | (kind === "W3C" ? IS_STRICT : 0);
    const [width, timeSlot] = [this.#columns.length, this.hasTime ? 0 : -1];
    return this.#arena.scanner.exports.cutDelimited(
      this.#slots,
      width,
      separator.charCodeAt(0),
      switches,
      timeSlot,
    );
  }

  textOf(span: string): string {
    return this.syntax.kind === "W3C" && span.trimEnd() === "-" ? "" : unquoted(span);
  }

  review(line: string, fault: number, timeText: string): Verdict {
    const { kind, names } = this.syntax;
    if (kind === "W3C" && line.trimStart()[0] === "#")
      return this.#takeHeader(w3cNamesIn(line)?.map((name) => names.indexOf(name)) ?? this.#columns);
    if (kind === "table") {
      const cells = line.split(this.syntax.separator).map((cell) => unquoted(cell.trim()).trim());
      if (cells.every((cell) => cell === "")) return "ignore";
      // A spreadsheet's sum of numeric dates can pass for epoch seconds.
      if (fault === MAYBE_TOTALS && TOTALS.includes(cells[0]) && /^[\d.]*$/.test(timeText))
        return { reason: "it is a row of totals" };
      const order = this.#headerIn(cells);
      if (order) return this.#takeHeader(order);
    }
    if (fault === 0 || fault === MAYBE_TOTALS) return "keep";
    if (fault === BAD_QUOTE) return { reason: "a quote is not closed, or not doubled" };
    const header = kind === "W3C" ? "#Fields" : "the header";
    return { reason: `it has ${fault >>> FAULT_BITS} fields, and ${header} has ${this.#columns.length}` };
  }

  get #columns(): readonly number[] {
    return this.order ?? this.syntax.order;
  }

  /** The order of the columns, if these cells are a header. It throws for one that lacks a column in use. */
  #headerIn(cells: string[]): readonly number[] | undefined {
    const { names, order: first } = this.syntax;
    if (cells.length === names.length && cells.every((cell, at) => cell === names[at].trim())) return first;
    // A header has no dates or ids, and names the time and something else.
    if (cells.some((cell) => /\d{4}|\d[-/.:]\d/.test(cell) && !names.includes(cell))) return undefined;
    const [known, given] = [names.map(plainName), cells.map(plainName)];
    const order = given.map((name) => (name === "" ? -1 : known.indexOf(name)));
    const hasTime =
      (this.hasTime && order.includes(this.fields[0])) ||
      given.some((name) => USUAL_NAMES.time.includes(name));
    const usual = Object.values(USUAL_NAMES).flat();
    const named = given.filter((name, at) => order[at] >= 0 || usual.includes(name));
    if (!hasTime || new Set(named).size < Math.min(2, names.length)) return undefined;
    const missing = this.fields.find((field) => !order.includes(field));
    if (missing === undefined) return order;
    throw new ReportError(
      `this is a second header, and it has no column ${quoted(names[missing].trim())}: rename that column, or split the file here`,
    );
  }

  #takeHeader(order: readonly number[]): Verdict {
    if (String(order) === String(this.#columns)) return "ignore";
    this.reorder(order);
    return "header";
  }
}
