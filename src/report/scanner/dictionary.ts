import type { Names } from "../../wasm/values/column.js";
import { ROUND } from "./layout.js";
import { type Address, Arena, type Scanner } from "./scanner.js";

/** Numbers distinct texts, in the scanner's memory. assembly/scan/dictionary.ts draws it. */
export class Dictionary implements Names {
  offsets?: Uint32Array;
  readonly #scanner: Scanner;
  readonly #arena: Arena;
  readonly #address: Address;
  readonly #codes: Address;

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
    this.#arena = new Arena(scanner);
    this.#address = scanner.exports.newDictionary() >>> 0;
    this.#codes = this.#arena.allocate(4 * ROUND);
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
    return this.#scanner.wordsAt(this.#codes, ROUND);
  }

  /** Requires: there are at most `ROUND` spans. */
  encode(spans: Address, count: number): void {
    this.#scanner.exports.encode(this.#address, spans, count, this.#codes);
  }

  /** Gives this dictionary's code for each name of another, from its code 1 on. */
  adopt({ count, ends, bytes }: Names): Uint32Array {
    const arena = new Arena(this.#scanner);
    const [text, spans] = [arena.putBytes(bytes), arena.allocate(8 * ROUND)];
    const codes = new Uint32Array(count - 1);
    for (let first = 1; first < count; first += ROUND) {
      const size = Math.min(ROUND, count - first);
      const words = this.#scanner.wordsAt(spans, 2 * size);
      for (let at = 0; at < size; at++) {
        words[2 * at] = text + ends[first + at];
        words[2 * at + 1] = text + ends[first + at + 1];
      }
      this.encode(spans, size);
      codes.set(this.codes.subarray(0, size), first - 1);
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
