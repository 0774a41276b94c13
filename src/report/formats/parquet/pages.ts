// A column chunk, a page at a time. Hyparquet's whole-column reader would make a string, a Date or a BigInt of each
// row, so its page-level parts are used, and the two plain encodings that would cost an object a value are read in place.
import type { ColumnMetaData, SchemaTree } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { decompressPage, readDataPage, readDataPageV2 } from "hyparquet/src/datapage.js";
import { readRleBitPackedHybrid } from "hyparquet/src/encoding.js";
import { readPlain } from "hyparquet/src/plain.js";
import { getMaxDefinitionLevel } from "hyparquet/src/schema.js";
import { compressors } from "hyparquet-compressors";
import { DAY } from "../../../analytics/time/days.js";
import type { Strings } from "../../scanner/dictionary.js";
import { Entries } from "./entries.js";
import { isText, type Stored } from "./types.js";

type Reader = Parameters<typeof parquetHeader>[0];
type Header = ReturnType<typeof parquetHeader>;

const JULIAN_DAY_OF_1970 = 2_440_588;

/** Row n's value is entry `picks[n]`, or null if that is -1. */
export interface Page {
  readonly picks: Int32Array;
  readonly entries: Entries;
}

const readerOf = (bytes: Uint8Array): Reader => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
});

/** Each has its length before it. */
function plainStrings({ view, offset }: Reader, count: number): Strings {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  const [starts, ends] = [new Uint32Array(count), new Uint32Array(count)];
  let at = offset;
  for (let entry = 0; entry < count; entry++) {
    starts[entry] = at + 4;
    at += 4 + view.getUint32(at, true);
    ends[entry] = at;
  }
  if (at > view.byteLength) throw new Error("a string runs past its page");
  return { bytes, starts, ends };
}

/** Each is the nanoseconds of its day, then the day. */
function int96Milliseconds({ view, offset }: Reader, count: number): Float64Array {
  const times = new Float64Array(count);
  for (let entry = 0, at = offset; entry < count; entry++, at += 12) {
    const nanoseconds = view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
    times[entry] = (view.getInt32(at + 8, true) - JULIAN_DAY_OF_1970) * DAY + Math.floor(nanoseconds / 1e6);
  }
  return times;
}

function counting(count: number): Int32Array {
  const picks = new Int32Array(count);
  for (let at = 0; at < count; at++) picks[at] = at;
  return picks;
}

function countOf(levels: Uint8Array, level: number): number {
  // Most pages have no null, and this search is native.
  if (level === 1 && !levels.includes(0)) return levels.length;
  let count = 0;
  for (let row = 0; row < levels.length; row++) if (levels[row] === level) count++;
  return count;
}

/** Spreads the picks of the values over the rows. A row below the full level is null, or lies in a null struct. */
function withNulls(picks: Int32Array, levels: ArrayLike<number>, full: number): Int32Array {
  if (levels.length <= picks.length) return picks;
  const spread = new Int32Array(levels.length);
  for (let row = 0, at = 0; row < spread.length; row++) spread[row] = levels[row] === full ? picks[at++] : -1;
  return spread;
}

export class PageReader {
  readonly #chunk: Reader;
  readonly #decoder: Parameters<typeof readDataPage>[2];
  readonly #fullLevel: number;
  #dictionary: Entries | undefined;
  #rowsLeft: number;

  /** Requires: nothing on `schemaPath` repeats. */
  constructor(chunk: ArrayBuffer, { codec, type, num_values }: ColumnMetaData, schemaPath: SchemaTree[]) {
    const { element, path } = schemaPath[schemaPath.length - 1];
    this.#chunk = readerOf(new Uint8Array(chunk));
    this.#decoder = {
      pathInSchema: path,
      type,
      element,
      schemaPath,
      codec,
      compressors,
      parsers: DEFAULT_PARSERS,
    };
    this.#fullLevel = getMaxDefinitionLevel(schemaPath);
    this.#rowsLeft = Number(num_values);
  }

  /**
   * The next page that has rows, after `skipped` rows. Whole pages among those are not decoded. It throws if the chunk is
   * damaged or has no more.
   */
  next(skipped = 0): Page {
    let unwanted = skipped;
    for (const chunk = this.#chunk; ; ) {
      const header = parquetHeader(chunk);
      const bytes = new Uint8Array(chunk.view.buffer, chunk.offset, header.compressed_page_size);
      chunk.offset += bytes.length;
      const count = (header.data_page_header ?? header.data_page_header_v2)?.num_values ?? 0;
      if (count > this.#rowsLeft) throw new Error("a page has more rows than its column");
      this.#rowsLeft -= count;
      if (count > unwanted) {
        const { entries, picks } = this.#dataPage(header, bytes, count);
        return { entries, picks: picks.subarray(unwanted) };
      }
      unwanted -= count;
      if (!header.dictionary_page_header) continue;
      const reader = readerOf(this.#unpacked(bytes, header.uncompressed_page_size));
      this.#dictionary = this.#plain(reader, header.dictionary_page_header.num_values);
    }
  }

  #unpacked(bytes: Uint8Array, length: number): Uint8Array {
    return length === 0 ? new Uint8Array(0) : decompressPage(bytes, length, this.#decoder.codec, compressors);
  }

  #plain(reader: Reader, count: number): Entries {
    const { element, type } = this.#decoder;
    if (count > 8 * reader.view.byteLength) throw new Error("a page has more values than bytes");
    if (isText(element)) return new Entries(element, plainStrings(reader, count));
    if (type === "INT96") return new Entries(element, int96Milliseconds(reader, count));
    return new Entries(element, readPlain(reader, type, count, element.type_length) as ArrayLike<Stored>);
  }

  #dataPage(header: Header, bytes: Uint8Array, rows: number): Page {
    const { data_page_header: v1, data_page_header_v2: v2, uncompressed_page_size: length } = header;
    const encoding = (v1 ?? v2)?.encoding;
    const full = this.#fullLevel;
    if (encoding !== "PLAIN" && !encoding?.endsWith("_DICTIONARY")) {
      const { dataPage, definitionLevels = [] } = v1
        ? readDataPage(this.#unpacked(bytes, length), v1, this.#decoder)
        : readDataPageV2(bytes, header, this.#decoder);
      const entries = new Entries(this.#decoder.element, dataPage as ArrayLike<Stored>);
      return { picks: withNulls(counting(entries.count), definitionLevels, full), entries };
    }

    // The levels are packed with the values in the first version, and lie before them in the second.
    let reader = readerOf(v2 ? bytes : this.#unpacked(bytes, length));
    reader.offset = v2?.repetition_levels_byte_length ?? 0;
    const levels = new Uint8Array(full > 0 ? rows : 0);
    if (full > 0)
      readRleBitPackedHybrid(reader, 32 - Math.clz32(full), levels, v2?.definition_levels_byte_length);
    if (v2 && v2.is_compressed !== false) {
      reader = readerOf(this.#unpacked(bytes.subarray(reader.offset), length - reader.offset));
    }
    const count = full > 0 ? countOf(levels, full) : rows;
    if (encoding === "PLAIN" || count === 0) {
      return { entries: this.#plain(reader, count), picks: withNulls(counting(count), levels, full) };
    }
    const entries = this.#dictionary;
    const picks = new Int32Array(count);
    const width = reader.view.getUint8(reader.offset++);
    if (width > 0) readRleBitPackedHybrid(reader, width, picks, reader.view.byteLength - reader.offset);
    if (!entries || !areAllBelow(picks, entries.count)) throw new Error("a value is not in its dictionary");
    return { entries, picks: withNulls(picks, levels, full) };
  }
}

function areAllBelow(picks: Int32Array, limit: number): boolean {
  for (let at = 0; at < picks.length; at++) if (picks[at] >>> 0 >= limit) return false;
  return true;
}
