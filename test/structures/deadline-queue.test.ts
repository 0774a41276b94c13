// A deadline that is put off keeps its place in the queue until it reaches the top, and renewals wait for a batch.

import { describe, expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { attempt, checkInvariants, failingAfter, numbered, usedBytes } from "../support/checked.js";
import { Dice } from "../support/random/dice.js";

/** The last two lie on either side of the longest delay that an entry can hold. */
const LIFETIMES = [5, 40, 300, 2 ** 32 - 200, 2 ** 32 + 200];

test("deadlines that move both ways agree with a Map, and the sweep takes exactly those that are due", () => {
  const dice = new Dice(1);
  let time = 1000;
  const db = new Tally({ now: () => time });
  const model = new Map();
  for (let round = 0; round < 300; round++) {
    for (let step = 0; step < 20; step++) {
      const key = `k${dice.below(60)}`;
      const deadline = time + 1 + dice.below(100) + dice.pick(LIFETIMES);
      if (!model.has(key)) model.set(key, db.set(key, "v", "PXAT", deadline) && deadline);
      else if (dice.oneIn(10)) model.set(key, db.persist(key) >= 0 && -1);
      else if (dice.oneIn(5)) {
        const write = ["msetex", 2, key, "v", "new", "v", "PXAT", deadline];
        expect(failingAfter(db, 0, () => attempt(db, write)).code).toBe("OOM");
      } else model.set(key, db.pexpireat(key, deadline) && deadline);
    }
    time += dice.oneIn(50) ? 2 ** 32 : dice.below(100);
    while (engineOf(db).tidy());
    for (const [key, deadline] of model) if (deadline >= 0 && deadline < time) model.delete(key);
    expect(db.dbsize()).toBe(model.size);
    expect([...model.keys()].map((key) => db.pexpiretime(key))).toEqual([...model.values()]);
    checkInvariants(db);
  }
});

test("the sweep finds a due key behind thousands whose deadlines were put off", () => {
  let time = 0;
  const db = new Tally({ now: () => time });
  for (const lifetime of [10, 1000]) for (let id = 0; id < 5000; id++) db.psetex(`k${id}`, lifetime, "v");
  db.psetex("due", 20, "v");
  time = 30;
  while (engineOf(db).tidy());
  expect([db.dbsize(), engineOf(db).stats.expiredKeys]).toEqual([5000, 1]);
  checkInvariants(db);
});

test.each([200, 5000])("volatile-ttl goes by the true deadlines of %i keys", (count) => {
  const db = new Tally({ now: () => 0, maxmemoryPolicy: "volatile-ttl" });
  const keys = numbered(count, (id) => `k${id}`);
  for (const [id, key] of keys.entries()) db.psetex(key, 1000 + id, "x".repeat(100));
  for (const [id, key] of keys.entries()) db.pexpire(key, 100_000 - id);
  db.config("SET", "maxmemory", Math.floor(usedBytes(db) * 0.75));
  const kept = db.dbsize();
  expect(kept).toBeLessThan(count * 0.8);
  // While the queue catches up, a few victims come from a sample.
  expect(db.exists(keys.slice(0, kept))).toBeGreaterThanOrEqual(kept - Math.floor(count / 1000));
  checkInvariants(db);
});

describe.each([3, 40])("with %i renewals in a row", (count) => {
  const keys = numbered(count, (id) => `k${id}`);
  const deadlinesIn = (db) => keys.map((key) => db.pexpiretime(key));
  const renewed = numbered(count, (id) => 500 - id);

  function renewing(now = () => 0) {
    const db = new Tally({ now });
    db.set("padding", "p".repeat(3000));
    db.psetex("first", 100, "v");
    for (const key of keys) db.psetex(key, 1000, "v");
    db.del("padding");
    for (const [id, key] of keys.entries()) db.set(key, "w", "PXAT", renewed[id]);
    return db;
  }

  test("each key expires at its new deadline", () => {
    let time = 0;
    const db = renewing(() => time);
    time = 500;
    expect(db.mget(keys.slice(0, 2))).toEqual(["w", null]);
    expect(db.exists(keys)).toBe(1);
  });

  test("one that is before all others counts at once", () => {
    let time = 0;
    const db = renewing(() => time);
    db.pexpireat("k0", 50);
    time = 51;
    expect(db.get("k0")).toBeNull();
  });

  test("a copy of the memory has them", () => {
    const copy = new Tally({ now: () => 0 });
    engineOf(copy).core.copyFrom(engineOf(renewing()).core);
    expect(deadlinesIn(copy)).toEqual(renewed);
  });

  test("they survive the closing of holes", () => {
    const db = renewing();
    engineOf(db).core.closeHoles();
    engineOf(db).forgetCells();
    expect(deadlinesIn(db)).toEqual(renewed);
    checkInvariants(db);
  });

  test.each([[["DEL", ...keys]], [["FLUSHALL"]], [["FLUSHALL", "ASYNC"]]])(
    "none outlives its key",
    (removal) => {
      const db = renewing();
      db.call(...removal);
      for (const key of keys) db.set(key, "v");
      expect(deadlinesIn(db)).toEqual(keys.map(() => -1));
      checkInvariants(db);
    },
  );
});
