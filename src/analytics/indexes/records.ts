// The two strings that are only ever appended to. Both hold little-endian u32s, and name a user by number plus 1:
//
//   a roll        [user][user] ...                   some users, while a bitmap would be mostly empty
//   a sequence    [user][time][user][time] ...       one day's events of one name, in order of arrival
//
// A record keeps its place for good. An edit blanks it by writing 0 over the user, beside running writers.

import { DAY } from "../time/days.js";

export const ROLL_RECORD = 4;
export const SEQUENCE_RECORD = 8;

/** A sequence's times count from here, which is before the day starts in any zone. */
export const originOf = (day: number): number => (day - 1) * DAY;

/** Event names may come from strangers. On a day with more counters than this, rare ones get rolls as cells do. */
export const MOST_UNROLLED_NAMES = 100;

/** A bitmap is started only when it is at most twice as long as the roll would be. */
export const suitsRoll = (rollLength: number, users: number, highestNumber: number): boolean =>
  2 * (rollLength + ROLL_RECORD * users) < highestNumber / 8;

export const bytesOfWords = (words: ArrayLike<number>): Uint8Array =>
  new Uint8Array(Uint32Array.from(words).buffer);

export const wordsOf = (bytes: Uint8Array | null): Uint32Array =>
  new Uint32Array(new Uint8Array(bytes ?? []).buffer, 0, (bytes?.length ?? 0) >>> 2);
