// The compact forms in which Redis keeps a small collection, and saves it as one string.

import { type Bulk, toBytes } from "../bytes.js";
import { Malformed } from "./format.js";
import { CutShort, Reader } from "./reader.js";

/** Gives a collection's next item, or undefined after the last. */
export type Items = () => Bulk | undefined;

const END = 255;
/** A count that did not fit in its 16 bits. */
const UNCOUNTED = 0xffff;
/** In a ziplist or a zipmap, a length that follows in four bytes. */
const LONG_LENGTH = 254;

function int64Item(reader: Reader): Bulk {
  const value = reader.int64();
  return typeof value === "bigint" ? String(value) : value;
}

const invalid = (form: string): Malformed => new Malformed(`a value's ${form} is not valid`);

/** `open` reads the header. Running out of bytes in here is damage, not a file cut short. */
function unpack(form: string, packed: Bulk, open: (reader: Reader) => Items): Items {
  let items: Items | undefined;
  return () => {
    try {
      items ??= open(new Reader(toBytes(packed)));
      return items();
    } catch (thrown) {
      throw thrown instanceof CutShort ? invalid(form) : thrown;
    }
  };
}

/** Ziplists and listpacks: the size in bytes, `gap` more bytes, the count, the entries, END. */
function terminated(
  form: string,
  packed: Bulk,
  gap: number,
  entry: (reader: Reader, first: number) => Bulk,
): Items {
  return unpack(form, packed, (reader) => {
    if (reader.uint32() !== reader.bytes.length) throw invalid(form);
    reader.skip(gap);
    const count = reader.int(2) & UNCOUNTED;
    let seen = 0;
    return () => {
      const first = reader.byte();
      if (first !== END) {
        seen++;
        return entry(reader, first);
      }
      if (reader.at !== reader.bytes.length || (count !== seen && count !== UNCOUNTED)) throw invalid(form);
      return undefined;
    };
  });
}

function listpackItem(reader: Reader, first: number): Bulk {
  if (first < 0x80) return first;
  if (first < 0xc0) return reader.take(first & 63);
  if (first < 0xe0) return ((((first & 31) << 8) | reader.byte()) << 19) >> 19;
  if (first < 0xf0) return reader.take(((first & 15) << 8) | reader.byte());
  if (first === 0xf0) return reader.take(reader.uint32());
  if (first < 0xf4) return reader.int(first - 0xf1 + 2);
  if (first === 0xf4) return int64Item(reader);
  throw invalid("listpack");
}

function listpackEntry(reader: Reader, first: number): Bulk {
  const start = reader.at - 1;
  const item = listpackItem(reader, first);
  // The entry's size follows it, seven bits a byte. Some servers pad a size of all ones with a zero byte.
  const sizeBits = 32 - Math.clz32(reader.at - start);
  reader.skip(Math.ceil(sizeBits / 7) - (reader.byte() === 0 ? 0 : 1));
  return item;
}

const ZIPLIST_INT_SIZES: Readonly<Record<number, number>> = { 254: 1, 192: 2, 240: 3, 208: 4 };

function ziplistEntry(reader: Reader, previousSize: number): Bulk {
  if (previousSize === LONG_LENGTH) reader.skip(4);
  const first = reader.byte();
  if (first <= 0x80) return reader.take(reader.length(first));
  if (first === 0xe0) return int64Item(reader);
  if (first > 0xf0 && first < 0xfe) return first - 0xf1;
  if (first in ZIPLIST_INT_SIZES) return reader.int(ZIPLIST_INT_SIZES[first]);
  throw invalid("ziplist");
}

export const listpack = (packed: Bulk): Items => terminated("listpack", packed, 0, listpackEntry);
export const ziplist = (packed: Bulk): Items => terminated("ziplist", packed, 4, ziplistEntry);

/** The size of a member, their count, and the members. */
export function intset(packed: Bulk): Items {
  return unpack("intset", packed, (reader) => {
    const size = reader.uint32();
    const total = size * reader.uint32();
    if (![2, 4, 8].includes(size) || reader.at + total !== reader.bytes.length) throw invalid("intset");
    return () => {
      if (reader.at === reader.bytes.length) return undefined;
      return size === 8 ? int64Item(reader) : reader.int(size);
    };
  });
}

/** A rough count, then fields and values in turn, then END. A value may have unused bytes after it. */
export function zipmap(packed: Bulk): Items {
  return unpack("zipmap", packed, (reader) => {
    reader.skip(1);
    let isValue = true;
    return () => {
      const first = reader.byte();
      if (first === END) return undefined;
      isValue = !isValue;
      const length = first === LONG_LENGTH ? reader.uint32() : first;
      const unused = isValue ? reader.byte() : 0;
      const item = reader.take(length);
      reader.skip(unused);
      return item;
    };
  });
}
