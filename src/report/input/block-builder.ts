// Gathers a part's rows in one buffer, which can be handed to another thread and used again:
//
//   [times][values, if any][lines][codes of term 0][codes of term 1] ...        each with room for the same number of rows

import { ROUND } from "../scanner/layout.js";

type Column = Float64Array | Uint32Array;

export class BlockBuilder {
  size = 0;
  numbers: Float64Array[] = [];
  words: Uint32Array[] = [];
  /** The rows that a new buffer has room for: a few more than the longest block so far. */
  #usualRoom = ROUND;

  constructor(
    private readonly numberColumns: number,
    private readonly wordColumns: number,
  ) {}

  /** Starts a block, in a buffer that is done with if there is one. */
  begin(spare: ArrayBuffer | undefined): void {
    this.#usualRoom = Math.max(this.#usualRoom, this.size + (this.size >> 4));
    const bytes = this.#rowBytes * this.size;
    this.size = 0;
    this.#layOut(
      spare && spare.byteLength > bytes ? spare : new ArrayBuffer(this.#rowBytes * this.#usualRoom),
    );
  }

  /** Takes the first `count` rows of each column. */
  append(numbers: readonly Float64Array[], words: readonly Uint32Array[], count: number): void {
    if (this.size + count > this.words[0].length) {
      const [old, size] = [[...this.numbers, ...this.words], this.size];
      this.#layOut(new ArrayBuffer(this.#rowBytes * 2 * (size + count)));
      this.#copy(old, 0, size);
    }
    this.#copy([...numbers, ...words], this.size, count);
    this.size += count;
  }

  get #rowBytes(): number {
    return 8 * this.numberColumns + 4 * this.wordColumns;
  }

  #copy(sources: readonly Column[], first: number, count: number): void {
    for (const [at, target] of [...this.numbers, ...this.words].entries())
      target.set(sources[at].subarray(0, count), first);
  }

  #layOut(buffer: ArrayBuffer): void {
    const room = Math.floor(buffer.byteLength / this.#rowBytes);
    const wordsStart = 8 * room * this.numberColumns;
    this.numbers = Array.from(
      { length: this.numberColumns },
      (_, at) => new Float64Array(buffer, 8 * room * at, room),
    );
    this.words = Array.from(
      { length: this.wordColumns },
      (_, at) => new Uint32Array(buffer, wordsStart + 4 * room * at, room),
    );
  }
}
