// What a question has found for each of its groups.

import { newVector, Vector } from "./vector";

/** src/wasm/event-scan.ts reads these. */
@unmanaged
export class Totals {
  events: f64;
  /** The sum of the values, as src/analytics/sums.ts splits it. */
  units: i64;
  rest: f64;
  users: u32;
  /** The last user who was counted here. Users are walked one at a time, so each counts once. */
  lastUser: u32;
}

let totals = changetype<Vector>(0);

export function scanTotals(): Vector {
  if (!totals) totals = newVector();
  return totals;
}

/** Requires: `list` is the data of `scanTotals`, and covers the group. */
export function totalsAt(list: usize, group: u32): Totals {
  return changetype<Totals>(list + group * offsetof<Totals>());
}
