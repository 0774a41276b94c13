// The measures that look at one user at a time: distinct users by group, visits, and ordered funnels.

import { DAY_BITS, MASK_BITS, VISIT_FIGURES } from "../../../src/wasm/event-layout";
import { setWord, wordAt } from "../column";
import { scanTotals, Totals, totalsAt } from "./totals";
import { groupOf, idOf, layOut, passes, timeOf, trail, trailEnd } from "./trail";
import { sortPartition, TIMED_RECORD, UNTIMED_RECORD } from "./trails";
import { newVector, Vector } from "./vector";

/** A visit's first event must pass this test, and some event of it the next. */
const ENTRY_TEST: u32 = 0;
const CONTENT_TEST: u32 = 1;

/** The same number of f64s for each group. */
let figures = changetype<Vector>(0);
/** For each user and group that finished a funnel, two f64s: the group, and the quickest pass. */
let finishers = changetype<Vector>(0);
/** The groups in which the user at hand has started a funnel. */
let started = changetype<Vector>(0);
/** For each step of a funnel, the earliest record that may still match it. */
const candidates = memory.data(MASK_BITS * 4, 4);

export function walkFigures(): Vector {
  if (!figures) figures = newVector();
  return figures;
}

export function walkFinishers(): Vector {
  if (!finishers) finishers = newVector();
  return finishers;
}

/** Makes room for `width` figures in every group, and returns where they are. */
function figuresFor(width: u32): usize {
  walkFigures().cover(scanTotals().length / offsetof<Totals>(), width << 3);
  return figures.data;
}

function add(row: usize, figure: u32, amount: f64): void {
  store<f64>(row + (figure << 3), load<f64>(row + (figure << 3)) + amount);
}

/** Counts the user in a group, and returns whether that was the first time. */
function meet(totals: Totals, id: u32): bool {
  const isFirst = totals.lastUser !== id;
  totals.users += u32(isFirst);
  totals.lastUser = id;
  return isFirst;
}

export function walkUsers(partition: u32): void {
  const records = sortPartition(partition);
  const list = scanTotals().data;
  for (let record = records.data, end = record + records.length; record < end; record += UNTIMED_RECORD)
    meet(totalsAt(list, groupOf(record)), idOf(record));
}

/**
 * A group's figures are its visits, events, bounces and duration. A visit has the group of its first event, or with
 * `byExit` of its last. Requires: times of two days differ above their lowest `DAY_BITS`.
 */
export function walkVisits(partition: u32, idle: f64, byExit: bool): void {
  const records = sortPartition(partition);
  const list = scanTotals().data;
  const rows = figuresFor(VISIT_FIGURES);
  const longestGap = u64(idle);
  for (let first = records.data, last = first + records.length; first < last; ) {
    const id = idOf(first);
    first = layOut(first, last);
    const end = trailEnd;
    for (let entry = trail; entry < end; ) {
      // Find the visit's last event.
      let exit = entry;
      let hasContent = passes(entry, CONTENT_TEST);
      for (let next = exit + TIMED_RECORD; next < end; exit = next, next += TIMED_RECORD) {
        if (timeOf(next) - timeOf(exit) > longestGap || (timeOf(next) ^ timeOf(exit)) >> DAY_BITS) break;
        hasContent = hasContent || passes(next, CONTENT_TEST);
      }
      if (hasContent && passes(entry, ENTRY_TEST)) {
        const group = groupOf(byExit ? exit : entry);
        const row = rows + ((group * VISIT_FIGURES) << 3);
        meet(totalsAt(list, group), id);
        add(row, 0, 1);
        add(row, 1, f64((exit - entry) / TIMED_RECORD + 1));
        add(row, 2, f64(exit === entry));
        add(row, 3, f64(i64(timeOf(exit) - timeOf(entry))));
      }
      entry = exit + TIMED_RECORD;
    }
  }
}

/** How long the last `depthFrom` took from its first step to its last. */
let passTime: u64 = 0;

/**
 * Returns how many steps the user takes from a record of the first. Taking the earliest match of each next step goes
 * furthest and ends soonest. A later start never has an earlier match, so `candidates` only move forward.
 */
function depthFrom(start: usize, steps: u32, within: f64): u32 {
  const end = trailEnd;
  let time = timeOf(start);
  let depth: u32 = 1;
  for (; depth < steps; depth++) {
    let record: usize = wordAt(candidates, depth);
    while (record < end && (timeOf(record) <= time || !passes(record, depth))) record += TIMED_RECORD;
    setWord(candidates, depth, u32(record));
    if (record === end || f64(i64(timeOf(record) - timeOf(start))) > within) break;
    time = timeOf(record);
  }
  passTime = time - timeOf(start);
  return depth;
}

/**
 * A pass has the group of its first step. A group's figures are the users who reached each step, and then two that are
 * about the user at hand: the most steps so far, and the quickest whole pass.
 */
export function walkFunnel(partition: u32, steps: u32, within: f64, listsFinishers: bool): void {
  const records = sortPartition(partition);
  const list = scanTotals().data;
  const rowBytes = (steps + 2) << 3;
  const rows = figuresFor(steps + 2);
  if (!started) started = newVector();
  const groups = started;
  for (let first = records.data, last = first + records.length; first < last; ) {
    const id = idOf(first);
    first = layOut(first, last);
    for (let step: u32 = 0; step < steps; step++) setWord(candidates, step, u32(trail));

    // Try every start, and keep each group's best.
    groups.length = 0;
    for (let start = trail; start < trailEnd; start += TIMED_RECORD) {
      if (!passes(start, 0)) continue;
      const best = rows + groupOf(start) * rowBytes + (steps << 3);
      if (meet(totalsAt(list, groupOf(start)), id)) {
        groups.push(groupOf(start));
        store<f64>(best, 0);
        store<f64>(best, Infinity, 8);
      }
      const depth = depthFrom(start, steps, within);
      store<f64>(best, max(load<f64>(best), f64(depth)));
      if (depth === steps) store<f64>(best, min(load<f64>(best, 8), f64(i64(passTime))), 8);
    }

    for (let at: u32 = 0; at < groups.length >> 2; at++) {
      const row = rows + groups.word(at) * rowBytes;
      const depth = u32(load<f64>(row + (steps << 3)));
      for (let step: u32 = 0; step < depth; step++) add(row, step, 1);
      if (depth < steps || !listsFinishers) continue;
      const finisher = walkFinishers().extend(16);
      store<f64>(finisher, f64(groups.word(at)));
      store<f64>(finisher, load<f64>(row + (steps << 3), 8), 8);
    }
  }
}
