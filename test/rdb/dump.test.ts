import { expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { contentsOf } from "../support/contents.js";
import { oldForms, payloadOf } from "./old-forms.js";
import { fieldTtls, filled, sample } from "./sample.js";

const HELLO = Buffer.from("\x00\x05hello");

test("every value comes back from its payload", async () => {
  const db = filled(new Tally(), [...sample, ...fieldTtls]);
  const before = await contentsOf(db);
  for (const key of db.bytes.keys("*")) {
    db.restore(key, Math.max(0, db.pexpiretime(key)), db.dump(key), "REPLACE", "ABSTTL");
  }
  expect(await contentsOf(db)).toEqual(before);
  expect(db.dump("missing")).toBeNull();
});

test.each(oldForms)("RESTORE reads %s", async (_, value, commands) => {
  const db = new Tally();
  db.restore("k", 0, payloadOf(value));
  expect(await contentsOf(db)).toEqual(await contentsOf(filled(new Tally(), commands)));
});

test("RESTORE sets the TTL and the idle time, and a time in the past deletes", () => {
  const db = new Tally({ now: () => 5000 });
  db.restore("k", 700, payloadOf(HELLO), "IDLETIME", 60);
  expect([db.call("OBJECT", "IDLETIME", "k"), db.pexpiretime("k"), db.get("k")]).toEqual([60, 5700, "hello"]);
  db.restore("k", 0, payloadOf(HELLO), "REPLACE");
  expect(db.pttl("k")).toBe(-1);
  expect(db.restore("k", 4000, payloadOf(HELLO), "REPLACE", "ABSTTL")).toBe("OK");
  expect(db.dbsize()).toBe(0);
});

test("RESTORE refuses a taken key, a wrong checksum, a newer version and a foreign type", () => {
  const db = new Tally();
  db.set("k", "hello");
  const flipped = db.dump("k");
  flipped[3] ^= 1;
  expect(() => db.restore("k", 0, db.dump("k"))).toThrow(/^BUSYKEY/);
  expect(() => db.restore("n", 0, flipped)).toThrow("version or checksum are wrong");
  expect(() => db.restore("n", 0, payloadOf(HELLO, 15))).toThrow("version or checksum are wrong");
  expect(() => db.restore("n", 0, payloadOf([2, 0]))).toThrow("ERR Bad data format");
  expect(() => db.restore("n", 0, payloadOf([28, 1, 0, 0, 3, 1, 120], 14))).toThrow("cannot hold the array");
  expect(db.dbsize()).toBe(1);
});

test("RESTORE over maxmemory keeps the old value", () => {
  const source = new Tally();
  source.set("k", "x".repeat(200_000));
  const db = new Tally({ maxmemory: 100_000 });
  db.set("k", "old");
  expect(() => db.restore("k", 0, source.dump("k"), "REPLACE")).toThrow(/^OOM/);
  expect(db.get("k")).toBe("old");
});

test("the feed gets an absolute time and a payload that Redis 7.0 reads", () => {
  const db = new Tally({ now: () => 5000 });
  const fed = [];
  engineOf(db).feed.listen((writes) => fed.push(...writes.map(({ command }) => command)));
  db.restore("k", 700, payloadOf(HELLO, 14));
  expect(fed).toEqual([["RESTORE", "k", "5700", db.dump("k"), "REPLACE", "ABSTTL"]]);
  expect(db.dump("k").at(-10)).toBe(10);
});
