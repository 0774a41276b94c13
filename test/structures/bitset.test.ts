import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";

const seeded = { seed: 1, numRuns: 40 };
const ascending = (values) => [...values].sort((a, b) => a - b);

/** Runs of values that cross the array and dense forms, and the edges of chunks. */
const run = (bases) =>
  fc
    .tuple(
      fc.constantFrom(...bases),
      fc.nat(300),
      fc.constantFrom(1, 5, 500, 530, 1030, 2500),
      fc.constantFrom(1, 2, 23),
    )
    .map(([base, shift, count, step]) => numbered(count, (index) => base + shift + index * step));
const low = run([0, 65_000, 200_000]);
const anywhere = run([0, 65_000, 200_000, 2 ** 31 - 900, 2 ** 32 - 60_000]);

test("an integer set follows a JS Set, and goes on doing so once text joins it", () => {
  const steps = fc.array(fc.tuple(fc.boolean(), anywhere), { maxLength: 12 });
  fc.assert(
    fc.property(steps, (changes) => {
      const db = new Tally();
      const model = new Set();
      for (const [adds, values] of changes) {
        const before = model.size;
        for (const value of values) adds ? model.add(value) : model.delete(value);
        expect(adds ? db.sadd("s", values) : db.srem("s", values)).toBe(Math.abs(model.size - before));
        checkInvariants(db);
      }
      expect(db.smembers("s").map(Number)).toEqual(ascending(model));
      expect(db.sadd("s", "007")).toBe(1);
      expect(db.object("ENCODING", "s")).toBe("hashtable");
      expect(db.smembers("s").sort()).toEqual([...model, "007"].map(String).sort());
      checkInvariants(db);
    }),
    seeded,
  );
});

test("a bitmap follows a plain array of bytes", () => {
  const steps = fc.array(fc.tuple(fc.boolean(), low), { maxLength: 8 });
  fc.assert(
    fc.property(steps, fc.nat(270_000), fc.nat(270_000), (changes, from, length) => {
      const db = new Tally();
      const model = new Set([0]);
      let highest = 0;
      db.setbit("b", 0, 1);
      for (const [sets, offsets] of changes) {
        if (sets) db.setbits("b", offsets);
        else for (const offset of offsets) db.setbit("b", offset, 0);
        for (const offset of offsets) sets ? model.add(offset) : model.delete(offset);
        highest = Math.max(highest, offsets.at(-1));
        checkInvariants(db);
      }
      const bytes = Buffer.alloc((highest >> 3) + 1);
      for (const offset of model) bytes[offset >> 3] |= 0x80 >> (offset & 7);
      expect(bytes.equals(db.bytes.get("b"))).toBe(true);
      const inRange = ascending(model).filter((offset) => offset >= from && offset <= from + length);
      expect(db.bitcount("b")).toBe(model.size);
      expect(db.bitcount("b", from, from + length, "BIT")).toBe(inRange.length);
      expect(db.bitpos("b", 1, from, from + length, "BIT")).toBe(inRange[0] ?? -1);
    }),
    seeded,
  );
});

const count = (flags) => flags.filter(Boolean).length;
const RULES = {
  AND: (flags) => flags.every(Boolean),
  OR: (flags) => flags.some(Boolean),
  XOR: (flags) => count(flags) % 2 === 1,
  ONE: (flags) => count(flags) === 1,
  DIFF: ([first, ...rest]) => first && count(rest) === 0,
  DIFF1: ([first, ...rest]) => !first && count(rest) > 0,
  ANDOR: ([first, ...rest]) => first && count(rest) > 0,
};
const SET_COMMANDS = { AND: "sinter", OR: "sunion", DIFF: "sdiff" };

test("every kernel, storing or only counting, agrees with its rule", () => {
  const operands = fc.array(fc.array(anywhere, { maxLength: 3 }), { minLength: 2, maxLength: 4 });
  fc.assert(
    fc.property(operands, (lists) => {
      const db = new Tally();
      const models = lists.map((runs) => new Set(runs.flat()));
      const bitmaps = models.map((_, index) => `b${index}`);
      const sets = models.map((_, index) => `s${index}`);
      for (const [index, model] of models.entries()) {
        db.setbits(bitmaps[index], [...model]);
        db.sadd(sets[index], [...model]);
      }
      const universe = ascending(new Set(lists.flat(2)));
      for (const [operator, rule] of Object.entries(RULES)) {
        const expected = universe.filter((value) => rule(models.map((model) => model.has(value))));
        expect(db.bitopcount(operator, bitmaps)).toBe(expected.length);
        db.bitop(operator, "result", bitmaps);
        expect(db.bitcount("result")).toBe(expected.length);
        expect(db.setbits("result", expected)).toBe(0);
        const name = SET_COMMANDS[operator];
        if (!name) continue;
        expect(db[name](sets).join()).toBe(expected.join());
        expect(db[`${name}card`](sets.length, sets)).toBe(expected.length);
      }
      checkInvariants(db);
    }),
    seeded,
  );
});

test("the highest bit costs a few hundred bytes", () => {
  const db = new Tally();
  db.setbit("k", 2 ** 32 - 1, 1);
  expect(db.memory("USAGE", "k")).toBeLessThan(256);
  expect([db.strlen("k"), db.bitcount("k"), db.bitpos("k", 1)]).toEqual([2 ** 29, 1, 2 ** 32 - 1]);
});
