// Reads logs from a server, and keeps their bytes, so that the next question fetches only what has been appended since.
// If they do not all fit, the latest days stay. A rule by last use would keep nothing of a scan that is longer than the cache.

import { toText } from "../../../bytes.js";
import { grown } from "../../ingest/name-column.js";
import { allFinished, sumOf } from "../../lists.js";
import { HEADER_BYTES } from "../log-header.js";
import type { Command, Log } from "../port.js";
import { TOKEN_BYTES } from "../tokens.js";

const MOST_BYTES = 2 ** 26;
const BYTES_A_FETCH = 2 ** 20;

interface Entry {
  header: string;
  day: number;
  /** The log from its start. Only `length` of them have been fetched. */
  bytes: Uint8Array;
  length: number;
  /** Questions that are asked together take turns, so that each byte is fetched once. */
  fetching: Promise<unknown>;
}

export class LogCache {
  readonly #entries = new Map<string, Entry>();
  #size = 0;

  /** `send` runs one command, and gives strings as bytes. Commands on one key run in the order in which they are sent. */
  constructor(private readonly send: (command: Command) => Promise<unknown>) {}

  async open(key: string, day: number): Promise<Log> {
    const [header, size] = await allFinished([this.#headerOf(key), this.send(["strlen", key]).then(String)]);
    const length = header === "" ? 0 : Number(size);
    if (this.#entries.get(key)?.header !== header) this.#drop(key);
    const read = async (start: number, target: Uint8Array): Promise<boolean> => {
      const entry = this.#entryFor(key, header, day, length);
      if (!entry) return this.#fetch(key, header, start, target);
      const filling = entry.fetching.then(() => this.#fill(key, entry, start + target.length));
      entry.fetching = filling.catch(() => {});
      if (!(await filling)) return false;
      target.set(entry.bytes.subarray(start, start + target.length));
      return true;
    };
    return { key, length, read };
  }

  async #headerOf(key: string): Promise<string> {
    return toText((await this.send(["getrange", key, 0, HEADER_BYTES - 1])) as Uint8Array);
  }

  /** Tells whether the log is still of the generation that was opened. */
  async #fetch(key: string, header: string, start: number, target: Uint8Array): Promise<boolean> {
    const [bytes, now] = await allFinished([
      this.send(["getrange", key, start, start + target.length - 1]),
      this.#headerOf(key),
    ]);
    const isSame =
      String(now).startsWith(header.slice(0, TOKEN_BYTES)) && (bytes as Uint8Array).length === target.length;
    if (isSame) target.set(bytes as Uint8Array);
    return isSame;
  }

  async #fill(key: string, entry: Entry, end: number): Promise<boolean> {
    while (entry.length < end) {
      const piece = new Uint8Array(Math.min(BYTES_A_FETCH, end - entry.length));
      if (!(await this.#fetch(key, entry.header, entry.length, piece))) return false;
      entry.bytes.set(piece, entry.length);
      entry.length += piece.length;
    }
    return true;
  }

  /** An entry with room for the whole log, unless later days' logs leave none. */
  #entryFor(key: string, header: string, day: number, length: number): Entry | undefined {
    const known = this.#entries.get(key);
    if (known && known.header !== header) return undefined;
    if (known && known.bytes.length >= length) return known;
    // Today's log grows between questions, so one that has grown gets room for more.
    const capacity = known ? length + (length >>> 3) : length;
    const more = capacity - (known?.bytes.length ?? 0);
    if (!this.#makeRoom(more, day)) return undefined;
    const entry = known ?? { header, day, bytes: new Uint8Array(0), length: 0, fetching: Promise.resolve() };
    entry.bytes = grown(entry.bytes, capacity);
    this.#entries.set(key, entry);
    this.#size += more;
    return entry;
  }

  #makeRoom(bytes: number, day: number): boolean {
    if (this.#size + bytes <= MOST_BYTES) return true;
    const older = [...this.#entries]
      .filter(([, entry]) => entry.day < day)
      .sort(([, a], [, b]) => a.day - b.day);
    if (this.#size + bytes - sumOf(older.map(([, entry]) => entry.bytes.length)) > MOST_BYTES) return false;
    for (const [key] of older) if (this.#size + bytes > MOST_BYTES) this.#drop(key);
    return true;
  }

  #drop(key: string): void {
    this.#size -= this.#entries.get(key)?.bytes.length ?? 0;
    this.#entries.delete(key);
  }
}
