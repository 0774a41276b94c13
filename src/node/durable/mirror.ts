// A copy of a log's unwritten bytes, in memory that the watchdog thread shares.
//
//   [header][ written by the watchdog | waiting | free ]
//                                     ^ rescued ^ length
//
// The program appends with no lock, and then raises `length`. Everything else that both threads change is under the lock.
// The header's size and sum are those of the file, after whatever the watchdog has written. A round lasts from the first
// append until the program takes the bytes back. If the watchdog finds bytes of one round waiting twice, it writes them.

import type { RespWriter } from "../../resp/writer.js";
import { HEADER_BYTES, NUMBERS, WORDS, watch } from "./watchdog.js";

/** The program writes at once when it has more than this. */
export const GROUP_BYTES = 256 * 1024;

export interface Rescued {
  /** How many of the round's bytes the watchdog has written. */
  bytes: number;
  size: number;
  sum: number;
}

export class Mirror {
  readonly #words: Int32Array;
  readonly #numbers: Float64Array;
  readonly #view: DataView;
  #length = 0;

  constructor(file: number, tag: string) {
    const buffer = new SharedArrayBuffer(HEADER_BYTES + GROUP_BYTES);
    this.#words = new Int32Array(buffer);
    this.#numbers = new Float64Array(buffer);
    this.#view = new DataView(buffer, HEADER_BYTES);
    watch(file, tag, buffer);
  }

  get hasFailedSync(): boolean {
    return this.#words[WORDS.hasFailedSync] === 1;
  }

  /** Says where the round's bytes belong. Requires: it has none yet. */
  begin(size: number, sum: number, synced: number): void {
    const numbers = this.#numbers;
    numbers[NUMBERS.size] = size;
    numbers[NUMBERS.sum] = sum;
    numbers[NUMBERS.synced] = synced;
  }

  /** Copies what the round's writer has from `from` on. Once some bytes have not fitted, it takes no more. */
  append({ view, start, length }: RespWriter, from: number): void {
    if (from !== this.#length || length > GROUP_BYTES) return;
    // Most writes are so short that making a view to copy from would take longer than this loop.
    let at = from;
    for (; at + 4 <= length; at += 4) this.#view.setInt32(at, view.getInt32(start + at, true), true);
    for (; at < length; at++) this.#view.setUint8(at, view.getUint8(start + at));
    this.#length = length;
    Atomics.store(this.#words, WORDS.length, this.#length);
  }

  /** Ends the round. It waits if the watchdog is writing. */
  takeBack(): Rescued | undefined {
    if (this.#length === 0) return undefined;
    const [words, numbers] = [this.#words, this.#numbers];
    this.#lock();
    const bytes = words[WORDS.rescued];
    this.#length = words[WORDS.length] = words[WORDS.rescued] = 0;
    words[WORDS.round]++;
    Atomics.store(words, WORDS.lock, 0);
    return bytes === 0 ? undefined : { bytes, size: numbers[NUMBERS.size], sum: numbers[NUMBERS.sum] };
  }

  noteUnsynced(isUnsynced: boolean): void {
    Atomics.store(this.#words, WORDS.isUnsynced, Number(isUnsynced));
  }

  setSyncsEverySecond(isOn: boolean): void {
    this.#words[WORDS.syncs] = Number(isOn);
  }

  /** The watchdog writes nothing afterwards, so the file's descriptor may be used again. */
  close(): void {
    this.#lock();
    this.#words[WORDS.isClosed] = 1;
    Atomics.store(this.#words, WORDS.lock, 0);
  }

  #lock(): void {
    while (Atomics.compareExchange(this.#words, WORDS.lock, 0, 1) !== 0)
      Atomics.wait(this.#words, WORDS.lock, 1);
  }
}
