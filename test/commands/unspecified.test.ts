// The comparison with Redis cannot check random picks or partial scans, so their promises are checked here.
import { describe, expect, test } from "vitest";
import { Tally } from "../../src/index.js";

const range = (from, to) => Array.from({ length: to - from }, (_, index) => String(from + index));
const words = (from, to) => range(from, to).map((index) => `m${index}`);

const set = {
  add: (db, name) => db.sadd("k", name),
  remove: (db, name) => db.srem("k", name),
  scan: (db, cursor) => db.call("SSCAN", "k", cursor, "COUNT", 25),
  pick: "SRANDMEMBER",
};
const collections = {
  "a set of integers": { ...set, names: range },
  "a set of words": { ...set, names: words },
  "a hash": {
    add: (db, name) => db.hset("k", name, ""),
    remove: (db, name) => db.hdel("k", name),
    scan: (db, cursor) => db.call("HSCAN", "k", cursor, "COUNT", 25),
    pick: "HRANDFIELD",
    names: words,
  },
  "a sorted set": {
    add: (db, name) => db.zadd("k", 1, name),
    remove: (db, name) => db.zrem("k", name),
    scan: (db, cursor) => db.call("ZSCAN", "k", cursor, "COUNT", 25),
    pick: "ZRANDMEMBER",
    names: words,
  },
};
const keyspace = {
  add: (db, name) => db.set(name, 1),
  remove: (db, name) => db.del(name),
  scan: (db, cursor) => db.call("SCAN", cursor, "COUNT", 25),
  names: words,
};

function filled({ add, names }, size) {
  const db = new Tally();
  for (const name of names(0, size)) add(db, name);
  return db;
}

describe.each(Object.entries(collections))("picks from %s", (_, kind) => {
  test.each([5, 2000])("of %i are members, and distinct unless the count is negative", (size) => {
    const db = filled(kind, size);
    const members = new Set(kind.names(0, size));
    for (const count of [1, size >> 2, size - 1, size, size + 1]) {
      const picks = db.call(kind.pick, "k", count);
      expect(picks).toHaveLength(Math.min(count, size));
      expect(new Set(picks.filter((pick) => members.has(pick))).size).toBe(picks.length);
    }
    const repeated = db.call(kind.pick, "k", -40 * size);
    expect(repeated).toHaveLength(40 * size);
    expect(new Set(repeated)).toEqual(members);
  });
});

test.each([range, words])("SPOP removes just what it gives", (names) => {
  const db = filled({ ...set, names }, 2000);
  const popped = [db.spop("k"), ...db.spop("k", 3), ...db.spop("k", 1500)];
  expect(popped).toHaveLength(1504);
  expect([...popped, ...db.smembers("k")].sort()).toEqual(names(0, 2000).sort());
});

describe.each(Object.entries({ ...collections, "the keyspace": keyspace }))("a scan of %s", (_, kind) => {
  const LASTING = 600;

  function missedBy(db, meddle) {
    const seen = new Set();
    let cursor = "0";
    let step = 0;
    do {
      const [next, items] = kind.scan(db, cursor);
      for (const item of items.flat()) seen.add(item);
      cursor = next;
      meddle(step++);
    } while (cursor !== "0");
    return kind.names(0, LASTING).filter((name) => !seen.has(name));
  }

  const extras = (step) => (step < 10 ? kind.names(LASTING + 4000 * step, LASTING + 4000 * (step + 1)) : []);

  test("misses nothing while it grows and changes encoding", () => {
    const db = filled(kind, LASTING);
    const grow = (step) => {
      for (const name of step === 12 ? ["word"] : extras(step)) kind.add(db, name);
    };
    expect(missedBy(db, grow)).toEqual([]);
  });

  test("misses nothing while it shrinks", () => {
    const db = filled(kind, LASTING + 40_000);
    const shrink = (step) => {
      for (const name of extras(step)) kind.remove(db, name);
    };
    expect(missedBy(db, shrink)).toEqual([]);
  });
});
