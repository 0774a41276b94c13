import type { Names } from "../../wasm/values/column.js";
import { ROUND } from "./layout.js";
import { type Address, Arena, type Scanner } from "./scanner.js";

/** Text n runs from `starts[n]` to `ends[n]`. */
export interface Strings {
  readonly bytes: Uint8Array;
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

/** Numbers distinct texts, in the scanner's memory. assembly/scan/dictionary.ts draws it. */
export class Dictionary implements Names {
  offsets?: Uint32Array;
  readonly #scanner: Scanner;
  readonly #arena: Arena;
  readonly #address: Address;
  /** Room for a round of spans. */
  readonly #scratch: Address;
  /** Where `codes` is. */
  readonly codesAddress: Address;

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
    this.#arena = new Arena(scanner);
    this.#address = scanner.exports.newDictionary() >>> 0;
    this.codesAddress = this.#arena.allocate(4 * ROUND);
    this.#scratch = this.#arena.allocate(8 * ROUND);
  }

  get count(): number {
    return this.#field(0);
  }

  get ends(): Uint32Array {
    return this.#scanner.wordsAt(this.#field(1), this.count + 1);
  }

  get bytes(): Uint8Array {
    return this.#scanner.bytes.subarray(this.#field(2), this.#field(2) + this.byteLength);
  }

  get byteLength(): number {
    return this.#scanner.words[this.#field(1) / 4 + this.count];
  }

  /** The codes of the spans that were last encoded. */
  get codes(): Uint32Array {
    return this.#scanner.wordsAt(this.codesAddress, ROUND);
  }

  /** Requires: there are at most `ROUND` spans. */
  encode(spans: Address, count: number): void {
    this.#scanner.exports.encode(this.#address, spans, count, this.codesAddress);
  }

  /** The codes from `first` on whose texts are not plain. Requires: there are at most `ROUND` from there on. */
  unplainFrom(first: number, hasQuotes: boolean): Uint32Array {
    const count = this.#scanner.exports.listUnplain(this.#address, first, hasQuotes, this.#scratch);
    return this.#scanner.wordsAt(this.#scratch, count);
  }

  /** Gives the code of each of these texts. */
  adopt({ bytes, starts, ends }: Strings): Uint32Array {
    const arena = new Arena(this.#scanner);
    const text = arena.putBytes(bytes);
    const codes = new Uint32Array(starts.length);
    for (let first = 0; first < codes.length; first += ROUND) {
      const size = Math.min(ROUND, codes.length - first);
      const words = this.#scanner.wordsAt(this.#scratch, 2 * size);
      for (let at = 0; at < size; at++) {
        words[2 * at] = text + starts[first + at];
        words[2 * at + 1] = text + ends[first + at];
      }
      this.encode(this.#scratch, size);
      codes.set(this.codes.subarray(0, size), first);
    }
    arena.free();
    return codes;
  }

  free(): void {
    this.#scanner.exports.freeDictionary(this.#address);
    this.#arena.free();
  }

  #field(index: number): number {
    return this.#scanner.words[this.#address / 4 + index];
  }
}
