import { Bench } from "tinybench";
import { ratioOf } from "./table.js";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median milliseconds of `run`, after one round to warm up, and what its last round gave. */
export function time(run, { before, rounds = 5 } = {}) {
  let result;
  const bench = new Bench({ time: 0, iterations: rounds, warmupTime: 0, warmupIterations: 1, throws: true });
  const task = () => {
    result = run();
  };
  bench.add("work", task, { beforeEach: before, async: false }).runSync();
  return { milliseconds: bench.tasks[0].result.latency.p50, result };
}

export async function timeOnce(run) {
  const start = performance.now();
  const result = await run();
  return { milliseconds: performance.now() - start, result };
}

export function checkSame(what, ours, theirs) {
  if (ours !== theirs) throw new Error(`${what}: the results differ, ${ours} against ${theirs}`);
}

const LEAST_MILLISECONDS = 5000;
const MOST_ROUNDS = 15;

/**
 * Runs the sides in turn, so that a slow spell of the machine falls on all. One spell can cover several short rounds, so
 * there are more of those, and always an odd number. Gives each side's results.
 */
export async function alternate(sides, leastRounds = 3) {
  const results = sides.map(() => []);
  const end = performance.now() + LEAST_MILLISECONDS;
  const isDone = (rounds) =>
    rounds >= leastRounds && rounds % 2 === 1 && (rounds >= MOST_ROUNDS || performance.now() >= end);
  for (let round = 0; !isDone(round); round++) {
    for (const [at, side] of sides.entries()) results[at].push(await side());
  }
  return results;
}

/** Each side's median, and the least and greatest ratio of one round. */
export function compared(unit, ours, theirs) {
  if (!theirs) return { ours: median(ours) };
  const ratios = ours.map((own, round) => ratioOf({ unit, ours: own, theirs: theirs[round] }));
  return { ours: median(ours), theirs: median(theirs), spread: [Math.min(...ratios), Math.max(...ratios)] };
}
