// Times one work on tallykv. It has no Node in it, since the Chromium suite runs it too.

import { findString } from "../build/modules/families/strings/type.js";
import { engineOf } from "../dist/client/internals.js";
import { Tally } from "../dist/index.js";
import { median } from "./timing.js";

/** Gives a function that runs one round: its microseconds a step, and the sum of its replies. */
export function roundsInProcess({ setup, reset, calls, step, options }) {
  const db = new Tally(options);
  const runAll = (commands) => commands.forEach((command) => db.call(...command));
  const { core, databases } = engineOf(db);
  const { bitsetRecount } = core.wasm;
  const recount = (key) => bitsetRecount(findString(databases[0], key).root);
  function round() {
    runAll(reset);
    const start = performance.now();
    let sum = 0;
    for (let at = 0; at < calls; at++) sum += step(db, at, recount);
    return { microseconds: (1000 * (performance.now() - start)) / calls, sum };
  }
  runAll(setup);
  // This round lets the compiler optimize.
  round();
  return round;
}

export function timeInProcess(work) {
  const rounds = Array.from({ length: 5 }, roundsInProcess(work));
  return { microseconds: median(rounds.map(({ microseconds }) => microseconds)), sum: rounds[0].sum };
}
