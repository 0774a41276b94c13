// Bloom filters, cuckoo filters and count-min sketches give their models' very answers, false positives included.
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";
import { Dice } from "../support/random/dice.js";
import { BloomModel, CountMinModel, CuckooModel } from "./models.js";

const SEEDS = [1, 2, 3, 4];

/** Items of every length around a word's, and some that are not ASCII. */
const itemsFrom = (dice, kinds) =>
  numbered(dice.between(1, 9), () => {
    const id = dice.below(kinds);
    return (id % 11 === 0 ? "é" : "x").repeat(id % 19) + id;
  });

test.each(SEEDS)("a Bloom filter that grows (seed %i)", (seed) => {
  const [dice, db] = [new Dice(seed), new Tally()];
  const [error, capacity, expansion] = [dice.pick([0.2, 0.1]), dice.between(5, 30), dice.between(1, 3)];
  const model = new BloomModel(error, capacity, expansion);
  db.bf.reserve("k", error, capacity, "EXPANSION", expansion);
  for (let step = 0; step < 50; step++) {
    const [added, asked] = [itemsFrom(dice, 500), itemsFrom(dice, 5000)];
    expect(db.bf.madd("k", added)).toEqual(added.map((item) => model.add(item)));
    expect(db.bf.mexists("k", asked)).toEqual(asked.map((item) => model.has(item)));
  }
  expect(db.bf.info("k")).toMatchObject({
    "Number of filters": model.layers.length,
    "Number of items inserted": model.layers.reduce((sum, { items }) => sum + items, 0),
  });
  checkInvariants(db);
});

test.each(SEEDS)("a cuckoo filter that grows and shrinks (seed %i)", (seed) => {
  const [dice, db] = [new Dice(seed), new Tally()];
  const [bucketSize, iterations, expansion] = [dice.between(2, 4), dice.between(1, 20), 1 + (seed % 2)];
  const model = new CuckooModel(16, bucketSize, iterations, expansion);
  db.cf.reserve(
    "k",
    16 * bucketSize,
    "BUCKETSIZE",
    bucketSize,
    "MAXITERATIONS",
    iterations,
    "EXPANSION",
    expansion,
  );
  const layerCounts = new Set();
  for (let step = 0; step < 160; step++) {
    const items = itemsFrom(dice, 150);
    if (step < 30) expect(db.cf.insert("k", "ITEMS", items)).toEqual(items.map((item) => model.add(item)));
    else for (const item of items) expect(db.cf.del("k", item)).toBe(model.del(item));
    for (const item of itemsFrom(dice, 400)) expect(db.cf.count("k", item)).toBe(model.count(item));
    expect(db.cf.info("k")["Number of filters"]).toBe(model.layers.length);
    if (step >= 30) layerCounts.add(model.layers.length);
  }
  expect(layerCounts.size).toBeGreaterThan(1);
  checkInvariants(db);
});

test.each(SEEDS)("a count-min sketch, and a weighted merge of it (seed %i)", (seed) => {
  const [dice, db] = [new Dice(seed), new Tally()];
  const size = [dice.between(1, 60), dice.between(1, 6)];
  const model = new CountMinModel(...size);
  for (const key of ["k", "sum"]) db.cms.initbydim(key, ...size);
  for (let step = 0; step < 50; step++) {
    const pairs = itemsFrom(dice, 200).map((item) => [item, dice.below(50)]);
    expect(db.cms.incrby("k", pairs.flat())).toEqual(pairs.map((pair) => model.add(...pair)));
  }
  db.cms.merge("sum", 2, "k", "k", "WEIGHTS", 1, 2);
  const asked = itemsFrom(dice, 400);
  expect(db.cms.query("sum", asked)).toEqual(asked.map((item) => 3 * model.add(item, 0)));
});
