// Where one user is in a day's keys, and the commands that take them out.

import { type Bucket, dayBucket } from "../time/buckets.js";
import { type Cell, hasOwnUsers } from "../indexes/summaries/cells.js";
import { WHOLE } from "../schema/features.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { allFinished, type Command, pagesOf } from "../store/port.js";
import { originOf, ROLL_RECORD, SEQUENCE_RECORD, wordsOf } from "../indexes/records.js";
import { cellsIn, eventsOn, hoursAndMinutesOf, keysAt, type Place } from "./places.js";

const ROLLS_A_READ = 100;

/** A user as one shard's keys name them: sets by id, and the rest by number. */
export interface Subject {
  shard: ShardKeys;
  id: string;
  numbers: number[];
}

export interface Trace {
  place: Place;
  /** If this is about the sequence of the place's event: the times in it. */
  times?: number[];
  erasers: Command[];
}

/** The indexes of the words at which the subject's records start. */
function recordsOf({ numbers }: Subject, words: Uint32Array, recordBytes: number): number[] {
  const found: number[] = [];
  for (const number of numbers) {
    for (let at = words.indexOf(number + 1); at >= 0; at = words.indexOf(number + 1, at + 1)) {
      if ((4 * at) % recordBytes === 0) found.push(at);
    }
  }
  return found;
}

const blank = (key: string, word: number, bytes: number): Command => [
  "setrange",
  key,
  4 * word,
  new Uint8Array(bytes),
];

/** Those of the places that have the subject. It only reads. */
export async function tracesAt(
  space: Namespace,
  subject: Subject,
  places: readonly Place[],
): Promise<Trace[]> {
  const { shard, id, numbers } = subject;
  const keys = places.map((place) => keysAt(space, shard, place));
  const traces = places.map((place): Trace => ({ place, erasers: [] }));
  for (const member of space.counting === "set" ? [id] : numbers) {
    const isSet = typeof member === "string";
    const held = await space.readEach(
      shard,
      keys.map(({ users }) => [isSet ? "sismember" : "getbit", users, member]),
    );
    keys.forEach(({ users }, at) => {
      if (Number(held[at]) === 1)
        traces[at].erasers.push(isSet ? ["srem", users, id] : ["setbit", users, member, 0]);
    });
  }
  const rolls = keys.flatMap(({ roll }, at) => (roll ? [{ roll, erasers: traces[at].erasers }] : []));
  for (const page of pagesOf(rolls, ROLLS_A_READ)) {
    const strings = await space.port.readBytes(page.map(({ roll }) => roll));
    page.forEach(({ roll, erasers }, at) => {
      for (const word of recordsOf(subject, wordsOf(strings[at]), ROLL_RECORD))
        erasers.push(blank(roll, word, ROLL_RECORD));
    });
  }
  return traces.filter(({ erasers }) => erasers.length > 0);
}

async function traceInSequence(
  space: Namespace,
  subject: Subject,
  bucket: Bucket,
  event: string,
): Promise<Trace[]> {
  const key = subject.shard.of(bucket.day).sequence(event);
  const words = wordsOf((await space.port.readBytes([key]))[0]);
  const records = recordsOf(subject, words, SEQUENCE_RECORD);
  if (records.length === 0) return [];
  const times = records.map((at) => originOf(bucket.day) + words[at + 1]);
  return [{ place: { bucket, event }, times, erasers: records.map((at) => blank(key, at, SEQUENCE_RECORD)) }];
}

/**
 * It looks into an event's keys only if the day's have the subject, and so on down. That holds unless another edit has
 * taken the subject out while a writer was adding more, which calls for `isThorough`.
 */
export async function tracesOn(
  space: Namespace,
  subject: Subject,
  day: number,
  isThorough: boolean,
): Promise<Trace[]> {
  const { shard } = subject;
  const { facets, sequences } = space.features;
  const bucket = dayBucket(space.zone, day);
  const traces: Trace[][] = [];
  async function search<Kind extends Place>(places: Kind[]): Promise<Kind[]> {
    const found = await tracesAt(space, subject, places);
    traces.push(found);
    return isThorough ? places : found.map(({ place }) => place as Kind);
  }

  if ((await search([{ bucket, event: "" }])).length === 0) return [];
  const named = await search((await eventsOn(space, day)).map((event) => ({ bucket, event })));
  if (sequences)
    for (const { event } of named) traces.push(await traceInSequence(space, subject, bucket, event));
  const events = new Set(["", ...named.map(({ event }) => event)]);
  const isLikely = (cell: Cell): boolean => events.has(cell.event) && hasOwnUsers(cell.bucket, cell.facet);
  const ofDay = await search((await cellsIn(space, shard, bucket, facets)).filter(isLikely));
  const names = new Set(ofDay.map(({ name }) => name));
  await allFinished(
    (await hoursAndMinutesOf(space, shard, day)).map(async (part) => {
      if ((await search((await cellsIn(space, shard, part, [WHOLE])).filter(isLikely))).length === 0) return;
      await search((await cellsIn(space, shard, part, facets)).filter(({ name }) => names.has(name)));
    }),
  );
  return traces.flat();
}
