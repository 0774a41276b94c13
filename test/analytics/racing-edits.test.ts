// Edits that run side by side, with their steps in a seeded order.
import { afterEach, expect, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Embedded } from "../../src/analytics/store/embedded/embedded.js";
import { Tally } from "../../src/index.js";
import { Dice } from "../support/random/dice.js";
import { NOW } from "./generated.js";

const { run, commit } = Embedded.prototype;
afterEach(() => vi.restoreAllMocks());

function delaySteps(dice) {
  for (const [name, real] of Object.entries({ run, commit })) {
    vi.spyOn(Embedded.prototype, name).mockImplementation(async function (...args) {
      for (let left = dice.oneIn(4) ? dice.below(200) : 0; left > 0; left--) await null;
      return real.apply(this, args);
    });
  }
}

test.each(["set", "bitmap"])(
  "two ids that are identified with each other lose nothing, with %s",
  async (counting) => {
    delaySteps(new Dice(1));
    for (let round = 0; round < 150; round++) {
      const options = { store: new Tally(), counting, now: () => NOW };
      const sites = [new Analytics(options), new Analytics(options)];
      await sites[0].trackAll(["a", "b"].map((id) => ({ user: id, event: id })));
      await Promise.all([sites[0].identify("a", "b"), sites[1].identify("b", "a")]);
      const [site] = sites;
      expect([await site.uniques(), await site.funnel({ events: ["a", "b"] }), await site.online()]).toEqual([
        1,
        [1, 1],
        1,
      ]);
    }
  },
);
