// One instance of assembly/scan. Each thread that reads files has its own.

import { instantiateSync } from "@assemblyscript/loader";
import base64 from "#scanner";
import { guarded } from "../../wasm/guard.js";
import { ReportError } from "../errors.js";
import { PADDING, ROUND } from "./layout.js";

/** A place in the scanner's memory. Those from 2^31 up come out of wasm negative, so the host applies `>>> 0`. */
export type Address = number;
type Variable = { readonly value: number };

/** assembly/scan says what each of these does. */
interface Exports extends Record<string, unknown> {
  memory: WebAssembly.Memory;
  allocate(bytes: number): Address;
  release(block: Address): void;
  mendLineEnds(start: Address, end: Address): void;
  beginText(start: Address, end: Address, endsInput: boolean, spans: Address, slots: number): void;
  cutDelimited(slots: Address, width: number, separator: number, switches: number, timeSlot: number): number;
  cutJsonLines(keys: Address): number;
  cutWebLog(slots: Address): number;
  cutFormattedLog(opening: Address, methodSlot: number, pathSlot: number): number;
  readTimes(spans: Address, dates: Address, count: number): void;
  readAmounts(spans: Address, count: number, mark: number): void;
  applyMeanings(meanings: Address, codes: Address, row: number, count: number, results: Address): number;
  setWhole(meaning: Address, whole: number): void;
  setDate(meaning: Address, midnight: number, changesAt: number, before: number, after: number): void;
  nextDoubt(times: Address, row: number, count: number, earliest: number, end: number): number;
  least(times: Address, count: number): number;
  greatest(times: Address, count: number): number;
  newDictionary(): Address;
  freeDictionary(dictionary: Address): void;
  encode(dictionary: Address, spans: Address, count: number, codes: Address): void;
  listUnplain(dictionary: Address, first: number, hasQuotes: boolean, codes: Address): number;
  cursor: Variable;
  line: Variable;
  lines: Variable;
  starts: Variable;
  faults: Variable;
  kinds: Variable;
  unread: Variable;
  hashKey: Variable;
  KEY_BYTES: Variable;
}

let compiled: WebAssembly.Module | undefined;

function tooManyNames(): never {
  throw new ReportError("a column's different values take more than 512 MiB, or number more than 40 million");
}

export class Scanner {
  readonly exports: Exports;
  #bytes = new Uint8Array(0);
  #words = new Uint32Array(0);

  constructor() {
    compiled ??= new WebAssembly.Module(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
    const { instance } = instantiateSync(compiled, { host: { tooManyNames } });
    this.exports = guarded(instance.exports) as Exports;
    const { hashKey, KEY_BYTES } = this.exports;
    this.bytes.set(crypto.getRandomValues(new Uint8Array(KEY_BYTES.value)), hashKey.value);
  }

  /** Any call that allocates may grow the memory, which empties the views that were taken before. */
  get bytes(): Uint8Array {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.exports.memory.buffer);
    return this.#bytes;
  }

  get words(): Uint32Array {
    if (this.#words.length === 0) this.#words = new Uint32Array(this.exports.memory.buffer);
    return this.#words;
  }

  /** What is wrong with each row of the round, or 0. */
  get faults(): Uint32Array {
    return this.wordsAt(this.exports.faults.value, ROUND);
  }

  wordsAt(address: Address, count: number): Uint32Array {
    return this.words.subarray(address / 4, address / 4 + count);
  }

  /** The bytes of one of a list of spans. */
  spanAt(spans: Address, row: number): Uint8Array {
    const { words } = this;
    return this.bytes.subarray(words[spans / 4 + 2 * row], words[spans / 4 + 2 * row + 1]);
  }
}

/** Blocks of the scanner's memory that are freed together. */
export class Arena {
  readonly #blocks: Address[] = [];

  constructor(readonly scanner: Scanner) {}

  allocate(bytes: number): Address {
    const block = this.scanner.exports.allocate(bytes + PADDING) >>> 0;
    this.#blocks.push(block);
    return block;
  }

  putBytes(bytes: Uint8Array): Address {
    const block = this.allocate(bytes.length);
    this.scanner.bytes.set(bytes, block);
    return block;
  }

  putWords(words: ArrayLike<number>): Address {
    const block = this.allocate(4 * words.length);
    this.scanner.words.set(words, block / 4);
    return block;
  }

  free(): void {
    for (const block of this.#blocks.splice(0)) this.scanner.exports.release(block);
  }
}
