// Redis 8.8 lacks SUNIONCARD and SDIFFCARD, so JS sets are the reference.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";

const integers = fc.array(fc.oneof(fc.nat(40), fc.integer({ min: 65_000, max: 66_500 })), {
  maxLength: 1500,
  size: "max",
});
const mixed = fc.array(fc.oneof(fc.nat(40), fc.constantFrom("a", "b", "07", "")), { maxLength: 30 });
const sets = fc.array(fc.oneof(integers, mixed, fc.constant([])), { minLength: 4, maxLength: 4 });
const keys = fc.array(fc.nat(3), { minLength: 1, maxLength: 5 });

test("the counts are those of the union and the difference, up to the limit", () => {
  const db = new Tally();
  fc.assert(
    fc.property(sets, keys, fc.nat(60), (members, named, limit) => {
      db.flushall();
      for (const [key, each] of members.entries()) db.sadd(key, each);
      const [first, ...others] = named.map((key) => members[key]);
      const taken = new Set(others.flat());
      const union = new Set([...first, ...taken]).size;
      const difference = new Set(first.filter((member) => !taken.has(member))).size;
      const count = (name, ...options) => db.call(name, named.length, ...named, ...options);

      expect(count("SUNIONCARD")).toBe(union);
      expect(count("SUNIONCARD", "APPROX", "LIMIT", limit)).toBe(Math.min(union, limit || Infinity));
      expect(count("SDIFFCARD")).toBe(difference);
      expect(count("SDIFFCARD", "LIMIT", limit)).toBe(Math.min(difference, limit || Infinity));
    }),
    { seed: 3, numRuns: 150 },
  );
});

test.each([
  [["SUNIONCARD", 0, "set"], "numkeys should be greater than 0"],
  [["SUNIONCARD", 2, "set"], "Number of keys can't be greater than number of args"],
  [["SUNIONCARD", 1, "set", "LIMIT", -1], "LIMIT can't be negative"],
  [["SDIFFCARD", 1, "set", "APPROX"], "syntax error"],
  [["SDIFFCARD", 2, "missing", "word"], "WRONGTYPE"],
])("%j is refused", (command, message) => {
  const db = new Tally();
  db.sadd("set", 1);
  db.set("word", "w");
  expect(() => db.call(...command)).toThrow(message);
});
