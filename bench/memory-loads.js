// What the memory suite stores, as commands made one at a time, so that the inputs take no room themselves.
import { Dice } from "../test/support/random/dice.js";
import { idOf, numbered } from "./data.js";

const BATCH = 1000;

function* batches(count, command) {
  for (let start = 0; start < count; start += BATCH) yield command(numbered(BATCH, (at) => start + at));
}

export const loads = [
  {
    name: "set of 5M strings",
    commands: () => batches(5e6, (indexes) => ["sadd", "k", ...indexes.map(idOf)]),
  },
  {
    name: "sorted set of 5M",
    commands(dice = new Dice(1)) {
      return batches(5e6, (indexes) => [
        "zadd",
        "k",
        ...indexes.flatMap((index) => [dice.below(5e6), idOf(index)]),
      ]);
    },
  },
  {
    name: "set of 5M integers below 50M",
    // The multiplier shares no factor with 50M, so the members are distinct and scattered.
    commands: () =>
      batches(5e6, (indexes) => ["sadd", "k", ...indexes.map((index) => (index * 30_901_699) % 5e7)]),
  },
  {
    name: "100 bitmaps of 1,000 bits up to 2^28",
    *commands(dice = new Dice(2)) {
      for (let bit = 0; bit < 100_000; bit++) yield ["setbit", `k${bit % 100}`, dice.below(2 ** 28), 1];
    },
  },
  {
    name: "1M small keys",
    *commands() {
      for (let index = 0; index < 1e6; index++) {
        const key = idOf(index);
        if (index % 3 === 0) yield ["incrby", key, index];
        else if (index % 3 === 1) yield ["hset", key, "visits", index % 500, "plan", "free", "country", "NO"];
        else yield ["sadd", key, "view", "cart", "purchase"];
      }
    },
  },
];
