// The stored format. The engine is a base, which is an RDB file, and then a log of the writes since. Both are cut into records:
//
//   tallykv:header              says which records there are
//   tallykv:part:7, :8          the base
//   tallykv:log:40, :41, :42    the log
//   tallykv:tail:0, :1          its end, one record for each small save
//
// When the tail has grown, it is written again as one record of the log, and its keys are used anew. That keeps a save small
// and the records few. A transaction never overwrites a record that the stored header names, and it puts the header last
// but for removals. Format 1 is a header and a base whose parts start at 0.

import { isBytes } from "../bytes.js";
import { concatenate } from "../rdb/writer.js";
import type { StorageRecords } from "./storage.js";

const FORMAT = 2;
export const HEADER_KEY = "tallykv:header";
const MOST_TAIL_RECORDS = 64;
const MOST_TAIL_BYTES = 2 ** 16;
/** So many requests are under way at once. More would make a long task in a page. */
const REQUESTS_AT_ONCE = 200;

const COUNTS = [
  "firstPart",
  "parts",
  "baseBytes",
  "firstRecord",
  "records",
  "tail",
  "tailKeys",
  "logBytes",
  "firstSum",
  "lastSum",
] as const;

/**
 * `tailKeys` is how many of the tail's keys exist, in use or not. The sums are the log's checksums at its two ends.
 * `revision` names one save. It is random, since a counter would repeat after the storage was cleared.
 */
export type Header = Readonly<Record<(typeof COUNTS)[number], number> & { format: number; revision: string }>;

const NO_COUNTS = Object.fromEntries(COUNTS.map((name) => [name, 0])) as Record<
  (typeof COUNTS)[number],
  number
>;

export interface Base {
  /** Each has a buffer of its own, because storing a view stores all that is behind it. */
  readonly parts: Uint8Array[];
  /** The log's checksum at the moment of the base. */
  readonly sum: number;
}

/** What an engine's saver knows of the storage. */
export interface Stored {
  readonly header: Header;
  readonly tail: readonly Uint8Array[];
}

export const damaged = (reason: string, cause?: unknown): Error =>
  new Error(`the saved engine is damaged: ${reason}`, { cause });
const newRevision = (): string => crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
const keysOf = (kind: "part" | "log" | "tail", first: number, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `tallykv:${kind}:${first + at}`);
export const bytesIn = (pieces: readonly Uint8Array[]): number =>
  pieces.reduce((sum, { length }) => sum + length, 0);

/** Gives undefined if nothing has been saved. */
export async function readHeader(records: StorageRecords): Promise<Header | undefined> {
  const stored = await records.get(HEADER_KEY);
  if (stored === undefined) return undefined;
  const { format }: Partial<Header> = stored ?? {};
  if (typeof format === "number" && format > FORMAT) {
    throw new Error(`the saved engine has format ${format}, which needs a newer version of tallykv`);
  }
  const header = { ...(format === 1 && NO_COUNTS), ...(stored as object) } as Header;
  const isWhole = COUNTS.every((name) => Number.isSafeInteger(header[name]) && header[name] >= 0);
  if (
    !isWhole ||
    (format !== 1 && format !== FORMAT) ||
    typeof header.revision !== "string" ||
    header.parts < 1
  )
    throw damaged("its header cannot be read");
  return header;
}

/** Every part but the last is as long as the first, so each can go straight to its place. */
export async function readBase(records: StorageRecords, { firstPart, parts }: Header): Promise<Uint8Array> {
  async function read(index: number): Promise<Uint8Array> {
    const part = await records.get(keysOf("part", firstPart + index, 1)[0]);
    if (isBytes(part)) return part;
    throw damaged(`part ${index + 1} of ${parts} is missing`);
  }
  const first = await read(0);
  if (parts === 1) return first;
  // A damaged count must not decide how much is allocated.
  const last = await read(parts - 1);
  const base = new Uint8Array((parts - 1) * first.length + last.length);
  for (let index = 0; index < parts; index++) {
    const part = index === 0 ? first : index === parts - 1 ? last : await read(index);
    if (part !== last && part.length !== first.length)
      throw damaged(`part ${index + 1} of ${parts} has the wrong length`);
    base.set(part, index * first.length);
  }
  return base;
}

/** The log's records, and then the tail's. */
export async function readLogRecords(records: StorageRecords, header: Header): Promise<Uint8Array[]> {
  const found: unknown[] = [];
  for (const [kind, first, count] of [
    ["log", header.firstRecord, header.records],
    ["tail", 0, header.tail],
  ] as const) {
    for (let at = 0; at < count; at += REQUESTS_AT_ONCE) {
      const keys = keysOf(kind, first + at, Math.min(REQUESTS_AT_ONCE, count - at));
      const page = await Promise.all(keys.map((key) => records.get(key)));
      if (!page.every(isBytes)) throw damaged("a record of its log is missing");
      found.push(...page);
    }
  }
  return found as Uint8Array[];
}

/** Gives how many records it took. */
async function putLog(
  records: StorageRecords,
  first: number,
  bytes: Uint8Array,
  partBytes: number,
): Promise<number> {
  const keys = keysOf("log", first, Math.ceil(bytes.length / partBytes));
  for (const [at, key] of keys.entries())
    await records.put(key, bytes.slice(at * partBytes, (at + 1) * partBytes));
  return keys.length;
}

async function putHeader(
  records: StorageRecords,
  counts: typeof NO_COUNTS,
  tail: Uint8Array[],
): Promise<Stored> {
  const header = { ...counts, tail: tail.length, format: FORMAT, revision: newRevision() };
  await records.put(HEADER_KEY, header);
  return { header, tail };
}

/** Whole groups of a log, and its checksum after them. */
export interface Addition {
  readonly groups: readonly Uint8Array[];
  readonly sum: number;
}

export async function append(
  records: StorageRecords,
  partBytes: number,
  stored: Stored,
  { groups, sum }: Addition,
): Promise<Stored> {
  const { header } = stored;
  const added = concatenate(groups);
  const tail = [...stored.tail, added];
  const counts = { ...header, logBytes: header.logBytes + added.length, lastSum: sum };
  if (tail.length <= MOST_TAIL_RECORDS && bytesIn(tail) <= Math.min(MOST_TAIL_BYTES, partBytes)) {
    await records.put(keysOf("tail", header.tail, 1)[0], added);
    return putHeader(records, { ...counts, tailKeys: Math.max(header.tailKeys, tail.length) }, tail);
  }
  const count = await putLog(records, header.firstRecord + header.records, concatenate(tail), partBytes);
  return putHeader(records, { ...counts, records: header.records + count }, []);
}

/** Replaces all that `previous` names with a base and the log since. */
export async function replace(
  records: StorageRecords,
  partBytes: number,
  previous: Header | undefined,
  base: Base,
  { groups, sum }: Addition,
): Promise<Stored> {
  const old = previous ?? NO_COUNTS;
  const [firstPart, firstRecord] = [old.firstPart + old.parts, old.firstRecord + old.records];
  for (const [at, key] of keysOf("part", firstPart, base.parts.length).entries())
    await records.put(key, base.parts[at]);
  const counts = {
    ...NO_COUNTS,
    firstPart,
    parts: base.parts.length,
    baseBytes: bytesIn(base.parts),
    firstRecord,
    records: await putLog(records, firstRecord, concatenate(groups), partBytes),
    logBytes: bytesIn(groups),
    firstSum: base.sum,
    lastSum: sum,
  };
  const stored = await putHeader(records, counts, []);
  const unused = [
    ...keysOf("part", old.firstPart, old.parts),
    ...keysOf("log", old.firstRecord, old.records),
    ...keysOf("tail", 0, old.tailKeys),
  ];
  for (let at = 0; at < unused.length; at += REQUESTS_AT_ONCE)
    await Promise.all(unused.slice(at, at + REQUESTS_AT_ONCE).map((key) => records.delete(key)));
  return stored;
}
