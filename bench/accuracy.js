// HyperLogLog's error. Its standard error is 0.81%.
import { Tally } from "../dist/index.js";
import { numbered } from "./data.js";

const BATCH = 10_000;

function relativeError(size, trial) {
  const db = new Tally();
  for (let start = 0; start < size; start += BATCH) {
    db.pfadd(
      "k",
      numbered(Math.min(BATCH, size - start), (at) => `t${trial}:${start + at}`),
    );
  }
  return db.pfcount("k") / size - 1;
}

export function run() {
  return numbered(8, (power) => {
    const size = 10 ** (power + 1);
    const trials = Math.max(3, Math.min(100, 1e8 / size));
    const squares = numbered(trials, (trial) => relativeError(size, trial) ** 2);
    const rootMeanSquare = Math.sqrt(squares.reduce((total, square) => total + square) / trials);
    return {
      work: `RMS error at ${size.toLocaleString("en")} ids, ${trials} sketches`,
      unit: "%",
      ours: 100 * rootMeanSquare,
    };
  });
}
