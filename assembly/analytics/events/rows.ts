// Chooses the rows that a question is about, a round at a time, and hands them to its measures.
//
// A user's id spans the shards: it is (number << shardBits | shard) + 1, and 0 stands for no user.

import { BY_COLUMN, BY_TIME } from "../../../src/wasm/event-layout";
import { allocateZeroed } from "../../base/memory";
import { setWord, wordAt } from "../column";
import { Column, columnAt, columnCount } from "./columns";
import { measure, ROUND_ROWS, Round } from "./measures";
import { newVector, Vector } from "./vector";

let round = changetype<Round>(0);
let shardBits: u32 = 0;
let shard: u32 = 0;
let allTests: u32 = 0;
/** Whether rows that pass no test are wanted too. */
let takesAll = false;
let grouping: u32 = 0;
let groupColumn = changetype<Column>(0);
/** By id: the id that `identify` has given that user's events to, or 0. */
let heirs = changetype<Vector>(0);
/** If there is one, only the rows of these users count. Bit n stands for the id n + 1, in Redis's order of bits. */
let among = changetype<Vector>(0);
/** The day's periods, as times since its origin: each one's start, and then the last one's end. */
let bounds = changetype<Vector>(0);
let firstPeriod: u32 = 0;
let hasHugeId = false;

/** Whether a user's number was too high for an id. The rows since then were dropped, so there is no answer. */
export function scanHasOverflowed(): bool {
  return hasHugeId;
}

export function scanStart(bits: u32, tests: u32, all: bool, by: u32, column: Column): void {
  round = changetype<Round>(allocateZeroed(offsetof<Round>()));
  round.allocate();
  shardBits = bits;
  allTests = tests;
  takesAll = all;
  grouping = by;
  groupColumn = column;
  heirs = newVector();
  bounds = newVector();
}

/** Returns where the host puts the bitmap of the users who count. */
export function scanAmong(bytes: u32): usize {
  among = newVector();
  return among.extend(bytes);
}

export function scanSetHeir(id: u32, heir: u32): void {
  heirs.cover(id + 1, 4);
  heirs.setWord(id, heir);
}

/** Starts a day with `periods` periods, numbered from `first`. Returns where the host puts their bounds. */
export function scanDay(origin: f64, first: u32, periods: u32): usize {
  round.origin = u64(origin);
  firstPeriod = first;
  bounds.length = 0;
  return bounds.extend((periods + 1) << 2);
}

export function scanShard(index: u32): void {
  shard = index;
}

/** The last period that starts at or before the time. */
function periodOf(starts: usize, count: u32, time: u32): u32 {
  let low: u32 = 0;
  for (; count > 1; count -= count >> 1) {
    const middle = low + (count >> 1);
    low = wordAt(starts, middle) <= time ? middle : low;
  }
  return low;
}

/** Lists the rows that pass a test, or with `takesAll` every row, and returns their number. */
function chooseByNames(own: Round, first: u32, count: u32, mask: u32): u32 {
  const masks = own.masks;
  const rows = own.rows;
  for (let row: u32 = 0; row < count; row++) setWord(masks, row, mask);
  for (let index: u32 = 0; index < columnCount(); index++) {
    const column = columnAt(index);
    if (column.isTested) column.translate(column.runMasks, first, count, masks, true);
  }
  // There is no branch, since whether a row passes cannot be predicted.
  const always = u32(takesAll);
  let chosen: u32 = 0;
  for (let row: u32 = 0; row < count; row++) {
    setWord(rows, chosen, row);
    chosen += u32((wordAt(masks, row) | always) !== 0);
  }
  return chosen;
}

/** Reads the chosen rows' users and times, and drops those of other users or outside the day's periods. */
function chooseByUserAndTime(own: Round, chosen: u32, users: usize, times: usize, stride: u32): void {
  const rows = own.rows;
  const ids = own.ids;
  const ownTimes = own.times;
  const heirIds = heirs.data;
  const heirCount = heirs.length >> 2;
  const audience = among;
  const earliest = bounds.word(0);
  const span = bounds.word((bounds.length >> 2) - 1) - earliest;
  const bits = shardBits;
  const low = shard + 1;
  let kept: u32 = 0;
  let highest: u32 = 0;
  let anyBits: u32 = 0;
  for (let index: u32 = 0; index < chosen; index++) {
    const row = wordAt(rows, index);
    const user = load<u32>(users + row * stride);
    const time = load<u32>(times + row * stride);
    let id = user ? ((user - 1) << bits) + low : 0;
    if (id < heirCount && wordAt(heirIds, id)) id = wordAt(heirIds, id);
    let counts = u32(time - earliest < span);
    if (audience) {
      const bit = id - 1;
      counts &= bit >> 3 < audience.length ? u32(load<u8>(audience.data + (bit >> 3))) >> (~bit & 7) : 0;
    }
    setWord(rows, kept, row);
    setWord(ids, kept, id);
    setWord(ownTimes, kept, time);
    kept += counts;
    highest = max(highest, id);
    anyBits |= user;
  }
  hasHugeId = hasHugeId || anyBits >> (31 - bits) !== 0;
  own.count = hasHugeId ? 0 : kept;
  own.highestId = hasHugeId ? 0 : highest;
}

function group(own: Round, first: u32, count: u32): void {
  const groups = own.groups;
  const size = own.count;
  if (grouping === BY_COLUMN) {
    const column = groupColumn;
    const rows = own.rows;
    column.translate(column.runCodes, first, count, groups, false);
    for (let index: u32 = 0; index < size; index++)
      setWord(groups, index, wordAt(groups, wordAt(rows, index)));
    own.groupCount = column.names.count;
  } else if (grouping === BY_TIME) {
    const periods = (bounds.length >> 2) - 1;
    for (let index: u32 = 0; index < size; index++)
      setWord(groups, index, firstPeriod + periodOf(bounds.data, periods, wordAt(own.times, index)));
    own.groupCount = firstPeriod + periods;
  } else {
    own.groupCount = 1;
  }
}

/**
 * Takes rows whose users and times are `stride` bytes apart, and which pass no tests but those of `mask`. Adding
 * `position` to an address gives its place in the log.
 */
export function takeRows(
  count: u32,
  users: usize,
  times: usize,
  stride: u32,
  values: usize,
  mask: u32,
  position: u32,
): void {
  const own = round;
  for (let first: u32 = 0; first < count; first += ROUND_ROWS) {
    const size = min(ROUND_ROWS, count - first);
    const chosen = chooseByNames(own, first, size, mask & allTests);
    if (chosen === 0) continue;
    chooseByUserAndTime(own, chosen, users + first * stride, times + first * stride, stride);
    group(own, first, size);
    own.first = first;
    own.size = size;
    own.values = values ? values + (first << 3) : 0;
    own.position = position + u32(users) + first * stride;
    own.stride = stride;
    measure(own);
  }
}
