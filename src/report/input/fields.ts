// The fields of a round of rows: those that a format's cutter finds, and the constants that the file's path gives.

import { encoder, toText } from "../../bytes.js";
import { readTerm, type Term } from "../columns/terms.js";
import type { Clock } from "../columns/times.js";
import type { Cutter } from "../formats/cutter.js";
import { ROUND } from "../scanner/layout.js";
import { type Address, Arena, type Scanner } from "../scanner/scanner.js";

export class Fields {
  readonly #arena: Arena;
  /** For each constant, a round of spans that all point at it. */
  readonly #constants: Address[];

  constructor(
    readonly scanner: Scanner,
    private readonly cutter: Cutter,
    constants: readonly string[],
  ) {
    this.#arena = new Arena(scanner);
    this.#constants = constants.map((text) => {
      const bytes = encoder.encode(text);
      const start = this.#arena.putBytes(bytes);
      return this.#arena.putWords(
        Array.from({ length: 2 * ROUND }, (_, at) => start + (at % 2) * bytes.length),
      );
    });
  }

  spansOf(field: number): Address {
    return field < 0 ? this.#constants[-1 - field] : this.cutter.spansOf(field);
  }

  hasQuotes(field: number): boolean {
    return field >= 0 && this.cutter.hasQuotes;
  }

  timesOf(field: number, clock: Clock): Float64Array | undefined {
    return field < 0 ? undefined : this.cutter.timesOf?.(field, clock);
  }

  /** Undefined, here and below, for an object or a list. */
  textOf(field: number, span: string, bytes: () => Uint8Array): string | undefined {
    return field < 0 ? span : this.cutter.textOf(field, span, bytes);
  }

  /** What a term makes of one of these spans. */
  textIn(spans: Address, term: Term, row: number): string | undefined {
    const bytes = this.scanner.spanAt(spans, row);
    const text = this.textOf(term.field, toText(bytes), () => bytes);
    return text === undefined ? text : readTerm(term, text);
  }

  textAt(term: Term, row: number): string | undefined {
    return this.textIn(this.spansOf(term.field), term, row);
  }

  free(): void {
    this.#arena.free();
    this.cutter.free();
  }
}
