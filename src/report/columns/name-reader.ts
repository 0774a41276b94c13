// From a round's fields to the codes of its names.
//
//   field's span ── scanner ──▶ code of the text ── term ──▶ code of the name, and marks
//
// Only a text that is new is turned into a string, read and cleaned. Two texts may give one name under two codes, which
// the report's own dictionaries then join.

import { grown, NameList } from "../../analytics/ingest/name-column.js";
import { toText } from "../../bytes.js";
import type { Fields } from "../input/fields.js";
import type { Output, Plan, Vocabulary } from "../input/plan.js";
import { Dictionary } from "../scanner/dictionary.js";
import { ROUND } from "../scanner/layout.js";
import { cleanName } from "./names.js";
import { markerOf, NESTED, NOT_UTF8, PLACEHOLDER, readTerm, type Term } from "./terms.js";

const UNREADABLE = NOT_UTF8 | NESTED;

/** The names of one column that have not been handed over yet. */
class NewNames {
  readonly list = new NameList();
  handedOver = 0;

  codeOf(name: string): number {
    return name === "" ? 0 : this.handedOver + this.list.push(name);
  }
}

/** What one term makes of each text of its field. */
class TermTable {
  codes = new Uint32Array(ROUND);
  marks = new Uint32Array(ROUND);
  readonly #marksOf: (name: string) => number;

  /** A term that only marks rows has no `names`. */
  constructor(
    readonly term: Term,
    readonly texts: Dictionary,
    private readonly names?: NewNames,
  ) {
    this.#marksOf = markerOf(term);
    this.learn(0, [""]);
  }

  learn(first: number, texts: readonly (string | undefined)[]): void {
    if (first + texts.length > this.codes.length) {
      this.codes = grown(this.codes, 2 * (first + texts.length));
      this.marks = grown(this.marks, this.codes.length);
    }
    const { term, names, codes, marks } = this;
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at];
      const read = text === undefined ? "" : readTerm(term, text);
      const name = names ? cleanName(read) : read;
      const found =
        name === undefined ? NOT_UTF8 : text === undefined && names ? NESTED : this.#marksOf(name);
      marks[first + at] = found;
      if (names && name && !(found & PLACEHOLDER)) codes[first + at] = names.codeOf(name);
    }
  }
}

export class NameReader {
  /** By column, then by row of the round. */
  readonly codes: Uint32Array[];
  readonly marks = new Uint32Array(ROUND);
  readonly #ownMarks = new Uint32Array(ROUND);
  readonly #texts = new Map<number, Dictionary>();
  readonly #names: NewNames[];
  readonly #columns: TermTable[][];
  readonly #checks: TermTable[];
  #isFresh = true;

  constructor(
    private readonly fields: Fields,
    private readonly plan: Plan,
  ) {
    const tableOf = (term: Term, names?: NewNames): TermTable => {
      const texts = this.#texts.get(term.field) ?? new Dictionary(fields.scanner);
      this.#texts.set(term.field, texts);
      return new TermTable(term, texts, names);
    };
    this.codes = plan.names.map(() => new Uint32Array(ROUND));
    this.#names = plan.names.map(() => new NewNames());
    this.#columns = plan.names.map(({ terms }, at) => terms.map((term) => tableOf(term, this.#names[at])));
    this.#checks = plan.checks.map((term) => tableOf(term));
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
    const { marks } = this;
    marks.fill(0);
    for (const table of this.#checks) addMarks(marks, table.marks, table.texts.codes, count);
    for (const [at, tables] of this.#columns.entries())
      if (tables.length > 0) this.#readColumn(tables, this.codes[at], count);
  }

  /** The column in which a row has an object or a list. */
  nestedIn(row: number): Output | undefined {
    return this.plan.names.find((_, at) =>
      this.#columns[at].some(({ marks, texts }) => marks[texts.codes[row]] & NESTED),
    );
  }

  handOver(): Vocabulary {
    const lists = this.#names.map((names) => {
      names.list.settle();
      const { count, ends, bytes } = names.list;
      names.handedOver += count - 1;
      names.list.clear();
      return { count, ends: ends.slice(0, count + 1), bytes: bytes.slice(0, ends[count]) };
    });
    const isFresh = this.#isFresh;
    this.#isFresh = false;
    return { isFresh, lists };
  }

  #learn(field: number, { count, ends, bytes }: Dictionary, first: number): void {
    const start = ends[first];
    const joined = toText(bytes.subarray(start, ends[count]));
    // If each byte became one character, the texts can be cut from one string.
    const isAligned = joined.length === ends[count] - start;
    let code = first;
    const own = (): Uint8Array => bytes.subarray(ends[code], ends[code + 1]);
    const texts: (string | undefined)[] = [];
    for (; code < count; code++) {
      const span = isAligned ? joined.slice(ends[code] - start, ends[code + 1] - start) : toText(own());
      texts.push(this.fields.textOf(field, span, own));
    }
    for (const table of [...this.#columns.flat(), ...this.#checks])
      if (table.term.field === field) table.learn(first, texts);
  }

  /** It starts from the last term, and lets each earlier one that has a name take the row over. */
  #readColumn(tables: TermTable[], codes: Uint32Array, count: number): void {
    const last = tables[tables.length - 1];
    const [own, { marks }] = [this.#ownMarks, this];
    lookUp(codes, last.codes, last.texts.codes, count);
    lookUp(own, last.marks, last.texts.codes, count);
    for (const table of tables.slice(0, -1).reverse()) {
      const [texts, needs] = [table.texts.codes, table.term.needs ?? 0];
      for (let row = 0; row < count; row++) {
        const code = table.codes[texts[row]];
        const found = table.marks[texts[row]];
        if ((code === 0 && found === 0) || (own[row] & needs) !== needs) continue;
        if (code !== 0) {
          codes[row] = code;
          own[row] = (own[row] & ~(UNREADABLE | PLACEHOLDER)) | found;
        } else {
          own[row] |= found & (codes[row] === 0 ? UNREADABLE | PLACEHOLDER : UNREADABLE);
        }
      }
    }
    for (let row = 0; row < count; row++) marks[row] |= own[row];
  }
}

export function lookUp(into: Uint32Array, table: Uint32Array, keys: Uint32Array, count: number): void {
  for (let row = 0; row < count; row++) into[row] = table[keys[row]];
}

function addMarks(marks: Uint32Array, table: Uint32Array, keys: Uint32Array, count: number): void {
  for (let row = 0; row < count; row++) marks[row] |= table[keys[row]];
}
