import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";

/** Lengths on both sides of a word, a vector, a short name and the staging buffer. */
const nameOf = (id) =>
  `${id}:`.padEnd(id % 4001 === 0 ? 17_000 : id % 97 === 0 ? 250 + (id % 9) : id % 35, "x");

const step = fc.tuple(fc.boolean(), fc.nat(600), fc.constantFrom(1, 7, 9, 129, 513, 3000, 36_000));

test("a set and a hash follow a Map through every form of table", () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 7 }), (steps) => {
      const db = new Tally();
      const model = new Map();
      for (const [round, [adds, first, count]] of steps.entries()) {
        const names = numbered(count, (index) => nameOf(first + index));
        const before = model.size;
        for (const name of names) adds ? model.set(name, String(round)) : model.delete(name);
        const changed = Math.abs(model.size - before);
        expect(adds ? db.sadd("s", names) : db.srem("s", names)).toBe(changed);
        expect(
          adds
            ? db.hset(
                "h",
                names.flatMap((name) => [name, round]),
              )
            : db.hdel("h", names),
        ).toBe(changed);
        checkInvariants(db);
      }
      expect(db.smembers("s").sort().join()).toBe([...model.keys()].sort().join());
      expect(db.hmget("h", [...model.keys()]).join()).toBe([...model.values()].join());
    }),
    { seed: 3, numRuns: 25 },
  );
});

test("SUNIONCARD, SDIFFCARD and SINTERCARD count what a model counts", () => {
  const member = fc.oneof(fc.nat(12), fc.constantFrom("a", "b", "01", -1, 2 ** 32));
  const set = fc.oneof(fc.array(fc.nat(12)), fc.array(member));
  fc.assert(
    fc.property(fc.array(set, { minLength: 1, maxLength: 4 }), fc.nat(6), (lists, limit) => {
      const db = new Tally();
      const keys = lists.map((_, index) => `s${index}`);
      for (const [index, list] of lists.entries()) db.sadd(keys[index], list);
      const [first, ...others] = lists.map((list) => new Set(list));
      const capped = (members) => Math.min(members.length, limit || Infinity);
      const union = capped([...new Set(lists.flat())]);
      expect(db.sunioncard(keys.length, ...keys, "LIMIT", limit)).toBe(union);
      expect(db.sunioncard(keys.length, ...keys, "APPROX", "LIMIT", limit)).toBe(union);
      expect(db.sdiffcard(keys.length, ...keys, "LIMIT", limit)).toBe(
        capped([...first].filter((x) => !others.some((other) => other.has(x)))),
      );
      expect(db.sintercard(keys.length, ...keys, "LIMIT", limit)).toBe(
        capped([...first].filter((x) => others.every((other) => other.has(x)))),
      );
      checkInvariants(db);
    }),
    { seed: 4, numRuns: 400 },
  );
  expect(() => new Tally().call("SDIFFCARD", 1, "s", "APPROX")).toThrow("ERR syntax error");
});

test("SINTERCARD of large string sets counts exactly", () => {
  const db = new Tally();
  db.sadd(
    "a",
    numbered(90_000, (id) => nameOf(2 * id + 1)),
  );
  db.sadd(
    "b",
    numbered(60_000, (id) => nameOf(3 * id + 1)),
  );
  expect(db.sintercard(2, "a", "b")).toBe(30_000);
  expect(db.sintercard(2, "a", "b", "LIMIT", 777)).toBe(777);
  expect(db.sdiffcard(2, "a", "b")).toBe(60_000);
  expect(db.sinterstore("c", "a", "b")).toBe(30_000);
  checkInvariants(db);
});

test.each([
  ["strings", nameOf],
  ["integers in uneven chunks", (id) => (id < 38 ? id : id * 70_000)],
])("random picks among %s are even", (_, make) => {
  const db = new Tally();
  db.sadd("s", numbered(40, make));
  const counts = new Map();
  for (const member of db.srandmember("s", -80_000)) counts.set(member, (counts.get(member) ?? 0) + 1);
  expect(counts.size).toBe(40);
  // Nine standard deviations.
  for (const count of counts.values()) expect(Math.abs(count - 2000)).toBeLessThan(400);
});
