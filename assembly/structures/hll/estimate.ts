// The improved raw estimator of Ertl, "New cardinality estimation algorithms for HyperLogLog sketches"
// (2017), algorithm 6. The order of the operations matters: every count must equal Redis's.

import { REGISTER_COUNT } from "../../../src/wasm/layout";
import { INDEX_BITS, Sketch, union } from "./sketch";

const RANK_BITS: u32 = 64 - u32(INDEX_BITS);
const RANKS: u32 = 64;
/** The estimator's constant, 1 / (2 ln 2). */
const ALPHA: f64 = 0.7213475204444817;
/**
 * Each rank has this many counters. Neighbouring registers often hold the same rank, and adding to one counter would
 * make each wait for the last.
 */
const LANES: u32 = 4;

const histogram = memory.data(RANKS * LANES * 4, 16);

function tally(rank: u32, lane: u32, count: u32): void {
  const counter = histogram + ((rank * LANES + lane) << 2);
  store<u32>(counter, load<u32>(counter) + count);
}

function registersOfRank(rank: u32): f64 {
  const counters = histogram + ((rank * LANES) << 2);
  return load<u32>(counters) + load<u32>(counters, 4) + load<u32>(counters, 8) + load<u32>(counters, 12);
}

/** The paper's correction for the share of registers that are zero. */
function sigma(share: f64): f64 {
  if (share === 1) return Infinity;
  let sum = share;
  for (let weight: f64 = 1, before: f64 = -1; sum !== before; weight += weight) {
    share *= share;
    before = sum;
    sum += share * weight;
  }
  return sum;
}

/** The paper's correction for registers at the highest rank. `share` is that of all the others. */
function tau(share: f64): f64 {
  if (share === 0 || share === 1) return 0;
  let sum = 1 - share;
  for (let weight: f64 = 0.5, before: f64 = -1; sum !== before; weight *= 0.5) {
    share = sqrt(share);
    before = sum;
    sum -= (1 - share) * (1 - share) * weight;
  }
  return sum / 3;
}

/** Estimates the count from `histogram`. */
function estimate(): f64 {
  const registers = f64(REGISTER_COUNT);
  let sum = registers * tau((registers - registersOfRank(RANK_BITS + 1)) / registers);
  for (let rank = RANK_BITS; rank >= 1; rank--) sum = (sum + registersOfRank(rank)) * 0.5;
  sum += registers * sigma(registersOfRank(0) / registers);
  return Math.round((ALPHA * registers * registers) / sum);
}

function estimateDense(registers: usize): f64 {
  memory.fill(histogram, 0, RANKS * LANES * 4);
  for (let at = registers, end = at + REGISTER_COUNT; at < end; at += LANES) {
    tally(load<u8>(at), 0, 1);
    tally(load<u8>(at, 1), 1, 1);
    tally(load<u8>(at, 2), 2, 1);
    tally(load<u8>(at, 3), 3, 1);
  }
  return estimate();
}

export function sketchEstimate(sketch: Sketch): f64 {
  if (sketch.isDense) return estimateDense(sketch.data);
  memory.fill(histogram, 0, RANKS * LANES * 4);
  tally(0, 0, REGISTER_COUNT - sketch.entryCount);
  for (let index: u32 = 0; index < sketch.entryCount; index++) tally(sketch.entry(index) & 0xff, 0, 1);
  return estimate();
}

export function unionEstimate(): f64 {
  return estimateDense(union);
}
