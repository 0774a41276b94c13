// A batch with many items rebuilds its day's sorted set, and sorts it by itself.
import { expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";
import { Dice } from "../support/random/dice.js";

const time = Date.UTC(2026, 0, 1);

const NAMES = {
  "short codes": (dice) => `sku-${dice.below(900)}`,
  "paths that differ only far in": (dice) =>
    `/${dice.pick(["shop", "blog"])}/2026/january/${dice.below(400)}`,
  "names that begin with each other": (dice) => dice.pick(["a", "\0", "é"]).repeat(1 + dice.below(90)),
  hashes: (dice) => (Math.imul(dice.below(700), 0x2c1b3c6d) >>> 0).toString(36).repeat(2),
};

test.each(Object.keys(NAMES))("items are in a sorted set's order: %s", async (kind) => {
  const dice = new Dice(7);
  const store = new Tally();
  const site = new Analytics({ store, now: () => time });
  await site.track({ item: "first", time });
  const [key] = store.keys("*items*");
  for (const score of ["-inf", -2.5, -1, "-0", 0, 0.5, 2 ** 60, "inf"]) {
    for (let left = 3; left > 0; left--) store.zadd(key, score, NAMES[kind](dice));
  }
  store.copy(key, "expected");
  const events = numbered(2000, () => ({ item: NAMES[kind](dice), time }));
  for (const { item } of events) store.zincrby("expected", 1, item);
  await site.trackAll(events);
  checkInvariants(store);
  expect(store.zrange(key, 0, -1, "WITHSCORES")).toEqual(store.zrange("expected", 0, -1, "WITHSCORES"));
});

test("a batch that rebuilds a ranking keeps its ties in order", async () => {
  const store = new Tally({ now: () => time });
  const site = new Analytics({ store, now: () => time });
  const expected = new Tally();
  for (const step of [3, 7]) {
    const items = Array.from(
      { length: 900 },
      (_, at) => `/shop/${at % 2 ? "a-long-common-part/" : ""}${(at * at * step) % 701}`,
    );
    await site.trackAll(items.map((item) => ({ item })));
    for (const item of items) expected.zincrby("items", 1, item);
    checkInvariants(store);
  }
  const ranking = expected.zrevrange("items", 0, -1, "WITHSCORES");
  expect(await site.top({ limit: 2000 })).toEqual(ranking.map(([item, count]) => ({ item, count })));
});
