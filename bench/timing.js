import { Bench } from "tinybench";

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
