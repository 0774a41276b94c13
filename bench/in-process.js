// Times one work on tallykv. It has no Node in it, since the Chromium suite runs it too.
import { engineOf } from "../dist/client/internals.js";
import { Tally } from "../dist/index.js";
import { time } from "./timing.js";

/** Microseconds a step, and the sum of a round's replies. */
export function timeInProcess({ setup, reset, calls, step }) {
  const db = new Tally();
  const runAll = (commands) => commands.forEach((command) => db.call(...command));
  const { core, databases } = engineOf(db);
  const recount = (key) => core.wasm.bitsetRecount(databases[0].string(key).root);
  function round() {
    let sum = 0;
    for (let at = 0; at < calls; at++) sum += step(db, at, recount);
    return sum;
  }
  runAll(setup);
  // Rounds of a few steps would end before the compiler had optimized them.
  const { milliseconds, result } = time(round, { before: () => runAll(reset), rounds: calls < 100 ? 21 : 7 });
  db.close();
  return { microseconds: (1000 * milliseconds) / calls, sum: result };
}
