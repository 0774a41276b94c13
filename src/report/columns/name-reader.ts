// From a round's fields to the codes of its names, and to its rows' marks.
//
//   field's span ── scanner ──▶ code of the text ── term ──▶ name, and marks
//
// A row keeps the code of its text, for each term. Only a text that is new, and not plain, is turned into a string, read and cleaned, and
// its name is handed over under the same code. Two texts may give one name, which the report's dictionaries then join.

import { toText } from "../../bytes.js";
import type { Fields } from "../input/fields.js";
import type { Output, Plan, Vocabulary } from "../input/plan.js";
import { Dictionary } from "../scanner/dictionary.js";
import { ROUND } from "../scanner/layout.js";
import { HAS_NAME, TermTable } from "./term-table.js";
import { NESTED, NOT_UTF8, PLACEHOLDER, type Term } from "./terms.js";

const UNREADABLE = NOT_UTF8 | NESTED;

function addMarks(marks: Uint16Array, table: Uint16Array, codes: Uint32Array, count: number): void {
  for (let row = 0; row < count; row++) marks[row] |= table[codes[row]];
}

export class NameReader {
  /** For each term of each column in turn, the round's codes. A term that does not count in a row has 0 there. */
  readonly codes: Uint32Array[];
  readonly marks = new Uint16Array(ROUND);
  /** False if all `marks` are 0. */
  hasMarks = false;
  readonly #ownMarks = new Uint16Array(ROUND);
  readonly #texts = new Map<number, Dictionary>();
  readonly #columns: TermTable[][];
  /** Those of the columns, in the order of `codes`. */
  readonly #named: TermTable[];
  readonly #checks: TermTable[];
  #isFresh = true;

  constructor(
    private readonly fields: Fields,
    private readonly plan: Plan,
  ) {
    const textsOf = ({ field }: Term): Dictionary => {
      const texts = this.#texts.get(field) ?? new Dictionary(fields.scanner);
      this.#texts.set(field, texts);
      return texts;
    };
    this.#columns = plan.names.map(({ terms }) =>
      terms.map((term, at) => new TermTable(term, textsOf(term), at < terms.length - 1 ? "earlier" : "last")),
    );
    this.#named = this.#columns.flat();
    this.#checks = plan.checks.map((term) => new TermTable(term, textsOf(term), "check"));
    this.codes = this.#named.map(() => new Uint32Array(ROUND));
  }

  get dictionaries(): Dictionary[] {
    return [...this.#texts.values()];
  }

  /** Fills `codes` and `marks`. */
  read(count: number): void {
    for (const [field, texts] of this.#texts) {
      const known = texts.count;
      texts.encode(this.fields.spansOf(field), count);
      if (texts.count > known) this.#learn(field, texts, known);
    }
    for (const [at, { texts }] of this.#named.entries()) this.codes[at].set(texts.codes);
    const checks = this.#checks.filter(({ hasMarks }) => hasMarks);
    const columns = this.#columns.filter((tables) => tables.some(({ hasMarks }) => hasMarks));
    this.hasMarks = checks.length + columns.length > 0;
    this.marks.fill(0);
    for (const table of checks) addMarks(this.marks, table.marks, table.texts.codes, count);
    for (const tables of columns) this.#markColumn(tables, count);
  }

  /** The column in which a row has an object or a list. */
  nestedIn(row: number): Output | undefined {
    return this.plan.names.find((_, at) =>
      this.#columns[at].some(({ marks, texts }) => marks[texts.codes[row]] & NESTED),
    );
  }

  handOver(): Vocabulary {
    const isFresh = this.#isFresh;
    this.#isFresh = false;
    return {
      isFresh,
      lists: this.#named.map((table) => table.handOver(this.fields.hasQuotes(table.term.field))),
    };
  }

  /** Shows a field's texts from the code `first` on to the tables of its terms. */
  #learn(field: number, dictionary: Dictionary, first: number): void {
    const tables = [...this.#named, ...this.#checks].filter(({ term }) => term.field === field);
    const { count, ends, bytes } = dictionary;
    const codes = tables.every(({ skipsPlain }) => skipsPlain)
      ? dictionary.unplainFrom(first, this.fields.hasQuotes(field))
      : new Uint32Array(count - first).map((_, at) => first + at);
    const start = ends[first];
    const joined = codes.length > 0 ? toText(bytes.subarray(start, ends[count])) : "";
    // If each byte became one character, the texts can be cut from one string.
    const isAligned = joined.length === ends[count] - start;
    let code = first;
    const own = (): Uint8Array => bytes.subarray(ends[code], ends[code + 1]);
    const texts: (string | undefined)[] = [];
    for (code of codes) {
      const span = isAligned ? joined.slice(ends[code] - start, ends[code + 1] - start) : toText(own());
      texts.push(this.fields.textOf(field, span, own));
    }
    for (const table of tables) table.learn(codes, texts);
  }

  /** It starts from the last term, and lets each earlier one that has a name take the row over. */
  #markColumn(tables: TermTable[], count: number): void {
    const [last, own, { marks }] = [tables[tables.length - 1], this.#ownMarks, this];
    const earlier = tables.slice(0, -1).filter(({ hasMarks }) => hasMarks);
    if (earlier.length === 0) {
      addMarks(marks, last.marks, last.texts.codes, count);
      return;
    }
    addMarks(own.fill(0), last.marks, last.texts.codes, count);
    for (const table of earlier.reverse()) {
      const [codes, needs] = [this.codes[this.#named.indexOf(table)], table.term.needs ?? 0];
      for (let row = 0; row < count; row++) {
        const found = table.marks[codes[row]];
        if ((own[row] & needs) !== needs) codes[row] = 0;
        else if (found & HAS_NAME) own[row] = (own[row] & ~(UNREADABLE | PLACEHOLDER)) | (found ^ HAS_NAME);
        else own[row] |= found & UNREADABLE;
      }
    }
    for (let row = 0; row < count; row++) marks[row] |= own[row];
  }
}
