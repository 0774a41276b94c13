// What one term makes of each distinct text of its field: a name, and marks.

import { grown, NameList } from "../../analytics/ingest/name-column.js";
import type { Dictionary, Strings } from "../scanner/dictionary.js";
import { ROUND } from "../scanner/layout.js";
import { cleanName } from "./names.js";
import { keepsPlainTexts, markerOf, NESTED, NOT_UTF8, PLACEHOLDER, readTerm, type Term } from "./terms.js";

const QUOTE = 0x22;
/** Beside the marks of a column's earlier term: it has a name, and so takes the row over. */
export const HAS_NAME = 2 ** 15;

export class TermTable {
  /** By code. */
  marks = new Uint16Array(ROUND);
  /** False while no text has a mark, which spares a look at each row. */
  hasMarks: boolean;
  /** If so, a plain text is its own name, and is not shown to `learn`. */
  readonly skipsPlain: boolean;
  readonly #marksOf: (name: string) => number;
  /** The first code whose name has not been handed over. */
  #first = 1;
  /** The names that have been learnt since, and their texts' codes. */
  readonly #names = new NameList();
  #codes: number[] = [];

  /** A "check" only marks rows. A column's "last" term is used unless an "earlier" one has a name. */
  constructor(
    readonly term: Term,
    readonly texts: Dictionary,
    private readonly place: "check" | "earlier" | "last",
  ) {
    this.#marksOf = markerOf(term);
    this.marks[0] = this.#marksOf("");
    this.hasMarks = this.marks[0] !== 0;
    this.skipsPlain = place === "last" && keepsPlainTexts(term);
  }

  /** Call this whenever the dictionary has grown. A text is undefined if it is an object or a list. */
  learn(codes: Uint32Array, texts: readonly (string | undefined)[]): void {
    if (this.texts.count > this.marks.length) this.marks = grown(this.marks, 2 * this.texts.count);
    const { term, marks, place } = this;
    const names = this.#names;
    names.reserve(texts.length);
    const { ends, count } = names;
    let [joined, anyMarks] = ["", 0];
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at];
      const read = text === undefined ? "" : readTerm(term, text);
      const clean = place === "check" || read === "" ? read : cleanName(read);
      let found =
        clean === undefined
          ? NOT_UTF8
          : text === undefined && place !== "check"
            ? NESTED
            : this.#marksOf(clean);
      if (place !== "check") {
        const name = clean === undefined || found & PLACEHOLDER ? "" : clean;
        if (place === "earlier" && name !== "") found |= HAS_NAME;
        joined += name;
        ends[count + at + 1] = ends[count + at] + name.length;
        this.#codes.push(codes[at]);
      }
      marks[codes[at]] = found;
      anyMarks |= found;
    }
    this.hasMarks ||= anyMarks !== 0;
    if (place !== "check") names.pushJoined(joined, texts.length);
  }

  /** A copy of the name of each text that is new since the last call. */
  handOver(hasQuotes: boolean): Strings {
    const [first, names, { count, ends: textEnds }] = [this.#first, this.#names, this.texts];
    names.settle();
    const plain = this.texts.bytes.subarray(textEnds[first], this.skipsPlain ? textEnds[count] : 0);
    const bytes = new Uint8Array(names.byteLength + plain.length);
    bytes.set(names.bytes.subarray(0, names.byteLength));
    bytes.set(plain, names.byteLength);
    const [starts, ends] = [new Uint32Array(count - first), new Uint32Array(count - first)];
    if (this.skipsPlain)
      placePlain(bytes, textEnds.subarray(first), names.byteLength, hasQuotes, starts, ends);
    for (const [at, code] of this.#codes.entries()) {
      starts[code - first] = names.ends[at + 1];
      ends[code - first] = names.ends[at + 2];
    }
    [this.#first, this.#codes] = [count, []];
    names.clear();
    return { bytes, starts, ends };
  }
}

/** Gives each text its place in `bytes`, where the first is at `offset`, and leaves out its quotes. */
function placePlain(
  bytes: Uint8Array,
  textEnds: Uint32Array,
  offset: number,
  hasQuotes: boolean,
  starts: Uint32Array,
  ends: Uint32Array,
): void {
  const shift = offset - textEnds[0];
  for (let at = 0; at < starts.length; at++) {
    const quotes = hasQuotes && bytes[textEnds[at] + shift] === QUOTE ? 1 : 0;
    starts[at] = textEnds[at] + shift + quotes;
    ends[at] = textEnds[at + 1] + shift - quotes;
  }
}
