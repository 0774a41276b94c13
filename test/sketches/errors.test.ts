// Each type's error, beside the bound that docs/structures.md states.
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { numbered } from "../support/checked.js";
import { Dice } from "../support/random/dice.js";
import { items } from "./sample.js";

const shareOf = (verdicts) => verdicts.filter(Boolean).length / verdicts.length;

/** The n-th item comes about 1/n as often as the first. */
function skewedStream() {
  const dice = new Dice(1);
  const stream = numbered(50_000, () => `item ${Math.floor(5000 ** dice.fraction())}`);
  const counts = new Map();
  for (const item of stream) counts.set(item, (counts.get(item) ?? 0) + 1);
  return { stream, counts };
}

test.each([20_000, 100])(
  "a Bloom filter made for %i forgets none of 20,000 items, and keeps near its rate",
  (capacity) => {
    const { bf } = new Tally();
    bf.insert("k", "CAPACITY", capacity, "ERROR", 0.01, "ITEMS", items(0, 20_000));
    expect(shareOf(bf.mexists("k", items(0, 20_000)))).toBe(1);
    expect(shareOf(bf.mexists("k", items(20_000, 60_000)))).toBeLessThan(0.012);
  },
);

test("a cuckoo filter forgets only what is deleted, and errs by at most 2 × bucket size / 255 a layer", () => {
  const { cf } = new Tally();
  cf.insert("k", "CAPACITY", 32_768, "ITEMS", items(0, 20_000));
  for (const item of items(0, 1000)) cf.del("k", item);
  expect(shareOf(cf.mexists("k", items(1000, 20_000)))).toBe(1);
  expect(shareOf(cf.mexists("k", items(20_000, 60_000)))).toBeLessThan(
    (4 / 255) * cf.info("k")["Number of filters"],
  );
});

test("a count-min sketch is never too low, and seldom too high by its share of the total", () => {
  const [{ cms }, { stream, counts }] = [new Tally(), skewedStream()];
  cms.initbyprob("k", 0.001, 0.01);
  cms.incrby(
    "k",
    stream.flatMap((item) => [item, 1]),
  );
  const truths = [...counts.values()];
  const excesses = cms.query("k", [...counts.keys()]).map((estimate, at) => estimate - truths[at]);
  expect(Math.min(...excesses)).toBe(0);
  expect(shareOf(excesses.map((excess) => excess > 0.001 * stream.length))).toBeLessThan(0.01);
});

test("Top-K finds the leaders, with counts that are close and never too high", () => {
  const [{ topk }, { stream, counts }] = [new Tally(), skewedStream()];
  topk.reserve("k", 10, 1000, 4, 0.9);
  topk.add("k", stream);
  const leaders = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 10);
  expect(topk.list("k")).toEqual(leaders.map(([item]) => item));
  for (const [item, count] of leaders) {
    expect(topk.count("k", item)[0]).toBeLessThanOrEqual(count);
    expect(topk.count("k", item)[0]).toBeGreaterThan(0.99 * count);
  }
});

test.each([
  ["at random", (dice) => -Math.log(1 - dice.fraction())],
  ["rising", (_, at) => at],
  ["of every size", (dice) => (dice.fraction() - 0.5) * 10 ** dice.below(5)],
])("a t-digest's quantiles are close in rank, and closest at the ends: values %s", (_, draw) => {
  const [{ tdigest }, dice] = [new Tally(), new Dice(2)];
  const values = Float64Array.from({ length: 50_000 }, (_, at) => draw(dice, at));
  for (const key of ["a", "b"]) tdigest.create(key);
  tdigest.add("a", values.subarray(0, 20_000));
  tdigest.add("b", values.subarray(20_000));
  tdigest.merge("k", 2, "a", "b");
  values.sort();
  for (const quantile of [0.001, 0.5, 0.99, 0.999]) {
    const bound = (Math.PI * Math.log(values.length) * quantile * (1 - quantile)) / 100;
    const [estimate] = tdigest.quantile("k", quantile);
    expect(Math.abs(values.findIndex((value) => value >= estimate) / values.length - quantile)).toBeLessThan(
      bound,
    );
  }
  expect([tdigest.min("k"), tdigest.max("k")]).toEqual([values[0], values.at(-1)]);
});
