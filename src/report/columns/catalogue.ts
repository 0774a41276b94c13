// A source's columns, each as the terms that give it: the file's own, and after them those that are derived.
import type { Layout } from "../types.js";
import { type Reading, readTerm, type Term, termOf, thenRead } from "./terms.js";

const NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The `name=value` folders of a path, as Spark and Hive write them. */
export function partitionsOf(path: string): Map<string, string> {
  const pairs = path.matchAll(/(?<=^|[\\/])([^\\/=]+)=([^\\/]*)(?=[\\/])/g);
  return new Map(
    Array.from(pairs, ([, name, value]) => [
      unescaped(name),
      value === NULL_PARTITION ? "" : unescaped(value),
    ]),
  );
}

export class Catalogue {
  readonly names: string[];
  readonly terms: (readonly Term[])[];
  /** As in `Plan`. */
  readonly constants: string[] = [];
  readonly #layout: Layout;
  readonly #samples = new Map<number, Promise<string[]>>();

  constructor(layout: Layout) {
    this.#layout = layout;
    this.names = [...layout.names];
    this.terms = layout.names.map((_, at) => layout.terms?.[at] ?? [termOf(at)]);
  }

  /** Gives the new column's place. */
  add(name: string, terms: readonly Term[]): number {
    this.terms.push(terms);
    return this.names.push(name) - 1;
  }

  addConstant(name: string, text: string): void {
    this.add(name, [termOf(-this.constants.push(text))]);
  }

  /** Has a column's texts go through one more reading. */
  tidy(at: number, reading: Reading): void {
    this.terms[at] = thenRead(this.terms[at], reading);
  }

  /** A column's values in the first rows, up to `most` of them. A constant has none. */
  async sample(at: number, most = Infinity): Promise<string[]> {
    let values: string[] = [];
    for (const term of this.terms[at].filter(({ field }) => field >= 0)) {
      const texts = this.#samples.get(term.field) ?? this.#layout.sample(term.field);
      this.#samples.set(term.field, texts);
      const earlier = values;
      values = (await texts).slice(0, most).map((text, row) => earlier[row]?.trim() || readTerm(term, text));
    }
    return values;
  }
}
