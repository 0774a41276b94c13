import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";

const SCORES = {
  rising: (id) => id,
  falling: (id) => -id,
  equal: () => 7,
  tied: (id) => id % 5,
  scattered: (id) => ((id * 7919) % 1009) / 4,
};
const NAMES = [
  (id) => `m${id}`,
  (id) => `a long prefix that every member shares ${id}`,
  (id) => "\0".repeat(id % 9) + (id >> 3),
];

const step = fc.record({
  action: fc.constantFrom("add", "add", "increment", "remove", "cut"),
  first: fc.nat(1500),
  // The largest makes three levels.
  count: fc.constantFrom(1, 3, 17, 63, 65, 130, 1500, 5000),
  scores: fc.constantFrom(...Object.keys(SCORES)),
});

const inOrder = (model) => [...model].sort(([a, x], [b, y]) => x - y || (a < b ? -1 : 1));

function apply(db, model, nameOf, { action, first, count, scores }) {
  const entries = numbered(count, (index) => [nameOf(first + index), SCORES[scores](first + index) + 0]);
  if (action === "add") {
    db.zadd(
      "z",
      entries.flatMap(([member, score]) => [score, member]),
    );
    for (const [member, score] of entries) model.set(member, score);
  } else if (action === "increment") {
    for (const [member, score] of entries) model.set(member, (model.get(member) ?? 0) + score);
    for (const [member, score] of entries) db.zincrby("z", score, member);
  } else if (action === "remove") {
    db.zrem(
      "z",
      entries.map(([member]) => member),
    );
    for (const [member] of entries) model.delete(member);
  } else {
    db.zremrangebyrank("z", first, first + count - 1);
    for (const [member] of inOrder(model).slice(first, first + count)) model.delete(member);
  }
}

test("a sorted set follows a sorted array through splits and merges", () => {
  fc.assert(
    fc.property(
      fc.array(step, { maxLength: 14 }),
      fc.constantFrom(...NAMES),
      fc.nat(40),
      (steps, nameOf, bound) => {
        const db = new Tally();
        const model = new Map();
        for (const each of steps) {
          apply(db, model, nameOf, each);
          checkInvariants(db);
        }
        const expected = inOrder(model);
        expect(JSON.stringify(db.zrange("z", 0, -1, "WITHSCORES"))).toBe(JSON.stringify(expected));
        expect(expected.every(([member], rank) => db.zrank("z", member) === rank)).toBe(true);
        expect(db.zcount("z", "(1", bound)).toBe(
          expected.filter(([, score]) => score > 1 && score <= bound).length,
        );
      },
    ),
    { seed: 2, numRuns: 120 },
  );
});

test("a large set stays right while it grows, is rescored and drains", () => {
  const db = new Tally();
  const size = 200_000;
  for (let id = 0; id < size; id++) db.zadd("z", (id * 7919) % size, `m${id}`);
  for (let id = 0; id < size; id += 3) db.zincrby("z", size, `m${id}`);
  checkInvariants(db);
  expect(db.zcount("z", size, "+inf")).toBe(Math.ceil(size / 3));
  for (let id = 0; id < size - 2; id++) db.zrem("z", `m${id}`);
  checkInvariants(db);
  expect(db.zrange("z", 0, -1)).toEqual([`m${size - 1}`, `m${size - 2}`]);
  expect(db.memory("USAGE", "z")).toBeLessThan(2048);
});
