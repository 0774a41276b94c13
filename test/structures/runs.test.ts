import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";

const FORMS = [
  (id) => `user:${id}`,
  (id) => String(id),
  (id) => id,
  (id) => `é${id}`,
  (id) => `${id}\ud83d`,
  (id) => `\ude00${id}`,
  (id) => "x".repeat(id % 3),
  (id) => String(id).padEnd(64, "."),
  (id) => String(id).padEnd(65, "."),
  (id) => String(id % 7).padEnd(id % 2 ? 3000 : 17_000, "."),
  (id) => Uint8Array.of(0xff, id, id >> 8),
];

const stretch = fc
  .tuple(fc.constantFrom(...FORMS), fc.nat(500), fc.constantFrom(1, 5, 6, 40, 256, 257, 600))
  .map(([form, first, count]) => numbered(count, (index) => form(first + index)));
const batch = fc.array(stretch, { minLength: 1, maxLength: 4 }).map((stretches) => stretches.flat());
const spelled = (members) => members.map((bytes) => Buffer.from(bytes).toString("latin1"));

test("a batch does what its members do one by one, whatever their forms", () => {
  fc.assert(
    fc.property(batch, (members) => {
      const db = new Tally();
      const added = members.reduce((sum, member) => sum + db.sadd("single", member), 0);
      expect(db.sadd("batch", members)).toBe(added);
      expect(db.sintercard(2, "single", "batch")).toBe(added);
      for (const member of members) db.pfadd("single sketch", member);
      expect(db.pfadd("batch sketch", members)).toBe(1);
      expect(db.pfadd("batch sketch", members)).toBe(0);
      expect(spelled([db.bytes.get("batch sketch")])).toEqual(spelled([db.bytes.get("single sketch")]));
      checkInvariants(db);
    }),
    { seed: 21, numRuns: 80 },
  );
});

test("members read many at a time are the bytes that went in", () => {
  fc.assert(
    fc.property(batch, (members) => {
      const db = new Tally();
      db.sadd("set", members);
      for (const member of members) db.zadd("sorted", 0, member);
      const given = members.map((member) => (typeof member === "number" ? String(member) : member));
      const expected = [...new Set(spelled(given))].sort();
      expect(spelled(db.bytes.smembers("set")).sort().join("\n")).toBe(expected.join("\n"));
      expect(spelled(db.bytes.zrange("sorted", 0, -1)).join("\n")).toBe(expected.join("\n"));
    }),
    { seed: 22, numRuns: 80 },
  );
});

test("many fields asked for at once have the values that each has alone", () => {
  fc.assert(
    fc.property(batch, batch, (stored, others) => {
      const db = new Tally();
      for (const [at, field] of stored.entries()) db.hset("hash", field, at);
      const asked = [...others, ...stored];
      expect(db.hmget("hash", asked)).toEqual(asked.map((field) => db.hget("hash", field)));
    }),
    { seed: 23, numRuns: 60 },
  );
});

test("a count over many sketches, dense and sparse, is that of one sketch with all their members", () => {
  const db = new Tally();
  const keys = numbered(14, (day) => `day${day}`);
  for (const [day, key] of keys.entries()) {
    const members = numbered(day === 5 ? 10 : 3000, (index) => `user:${day * 2000 + index}`);
    db.pfadd(key, members);
    db.pfadd("all", members);
    expect(db.pfcount(keys.slice(0, day + 1))).toBe(db.pfcount("all"));
  }
});
