// Finishes a round's times or amounts with what the host has made of the texts that were left to it.

import { AS_READ, MEANING_BYTES, UNUSUAL, UTC_CLOCK } from "../../src/report/scanner/layout";
import { kinds, numbers } from "./numbers";
import { faults, wordAt } from "./round";

/** What one text stands for. The host keeps one for each code, and it starts as zeros. */
@unmanaged
class Meaning {
  /** As a whole time or amount. */
  whole: f64;
  /** As a date: its midnight on the wall clock, and the zone's offsets before and after a time of that day. */
  midnight: f64;
  changesAt: f64;
  offsetBefore: f64;
  offsetAfter: f64;
  hasWhole: bool;
  hasDate: bool;
}

export function setWhole(meaning: Meaning, whole: f64): void {
  meaning.whole = whole;
  meaning.hasWhole = true;
}

export function setDate(
  meaning: Meaning,
  midnight: f64,
  changesAt: f64,
  offsetBefore: f64,
  offsetAfter: f64,
): void {
  meaning.midnight = midnight;
  meaning.changesAt = changesAt;
  meaning.offsetBefore = offsetBefore;
  meaning.offsetAfter = offsetAfter;
  meaning.hasDate = true;
}

/** Writes the rows' results from `row` on. It stops at a row whose text has no meaning yet, and gives where it stopped. */
export function applyMeanings(meanings: usize, codes: usize, row: u32, count: u32, results: usize): u32 {
  for (; row < count; row++) {
    const kind = load<u8>(kinds + row);
    const meaning = changetype<Meaning>(meanings + wordAt(codes, row) * MEANING_BYTES);
    let number = load<f64>(numbers + (row << 3));
    if (kind === UNUSUAL) {
      if (!meaning.hasWhole) break;
      number = meaning.whole;
    } else if (kind !== AS_READ) {
      if (!meaning.hasDate) break;
      const offset = number < meaning.changesAt ? meaning.offsetBefore : meaning.offsetAfter;
      number += meaning.midnight - (kind === UTC_CLOCK ? 0 : offset);
    }
    store<f64>(results + (row << 3), number);
  }
  return row;
}

/** The first row from `row` on that has a fault or whose time is out of bounds, or else `count`. */
export function nextDoubt(times: usize, row: u32, count: u32, earliest: f64, end: f64): u32 {
  for (; row < count; row++) {
    const time = load<f64>(times + (row << 3));
    if (wordAt(faults, row) || !(time >= earliest && time < end)) break;
  }
  return row;
}

export function least(times: usize, count: u32): f64 {
  let found = Infinity;
  for (let at = times; at < times + (count << 3); at += 8) if (load<f64>(at) < found) found = load<f64>(at);
  return found;
}

export function greatest(times: usize, count: u32): f64 {
  let found = -Infinity;
  for (let at = times; at < times + (count << 3); at += 8) if (load<f64>(at) > found) found = load<f64>(at);
  return found;
}
