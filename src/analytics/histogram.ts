// A histogram whose bins grow by 2% each, as in DDSketch (Masson, Rim and Lee, 2019). Adding the counts of two gives
// the histogram of both. Bin 0 holds zero, and bin -n mirrors bin n, so bins sort as their values do.

const GROWTH = 1.02;
const LOG_GROWTH = Math.log(GROWTH);
/** The bin of 1. The smallest double is fewer bins than this below it. */
const BIN_OF_ONE = 40_000;

export const BIN_COUNT = 4 * BIN_OF_ONE;

export const binOf = (value: number): number =>
  value === 0 ? 0 : Math.sign(value) * (BIN_OF_ONE + Math.ceil(Math.log(Math.abs(value)) / LOG_GROWTH));

/** It is within (GROWTH - 1) / (GROWTH + 1), or 0.99%, of everything in the bin. */
const middleOf = (bin: number): number =>
  bin === 0 ? 0 : Math.sign(bin) * GROWTH ** (Math.abs(bin) - BIN_OF_ONE) * (2 / (GROWTH + 1));

export class Histogram {
  readonly count: number;
  readonly #bins: [bin: number, count: number][];

  constructor(counts: Iterable<[bin: string | number, count: number]>) {
    this.#bins = Array.from(counts, ([bin, count]): [number, number] => [Number(bin), count]);
    this.#bins.sort(([a], [b]) => a - b);
    this.count = this.#bins.reduce((total, [, count]) => total + count, 0);
  }

  /** Null if there are no values. */
  percentile(percent: number): number | null {
    // Rounding first keeps 99.9% of 1,000 from being a hair above 999.
    let rank = Math.max(1, Math.ceil(Number(((percent * this.count) / 100).toPrecision(15))));
    for (const [bin, count] of this.#bins) {
      rank -= count;
      if (rank <= 0) return middleOf(bin);
    }
    return null;
  }
}
