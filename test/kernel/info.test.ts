import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { open } from "../../src/web/index.js";
import { numbered } from "../support/checked.js";

const field = (db, name) => Number(db.info().match(new RegExp(`^${name}:(.*)$`, "m"))[1]);

test("rdb_changes_since_last_save counts changed elements, in a store with no directory too", () => {
  const db = new Tally();
  db.sadd("s", "a", "b", "c");
  db.sadd("s", "a");
  db.set("k", "v", "EX", 100);
  expect(() => db.incr("k")).toThrow("not an integer");
  db.srem("s", "a", "b", "c");
  expect(field(db, "rdb_changes_since_last_save")).toBe(7);
});

test("rdb_changes_since_last_save starts again when the web's storage is saved", async () => {
  const records = new Map();
  const access = {
    get: async (key) => records.get(key),
    put: async (key, value) => records.set(key, value),
    delete: async (key) => records.delete(key),
  };
  const { db, save } = await open({ partBytes: 1024, transaction: (_mode, work) => work(access) });
  db.mset("a", 1, "b", 2);
  expect(field(db, "rdb_changes_since_last_save")).toBe(2);
  await save();
  expect(field(db, "rdb_changes_since_last_save")).toBe(0);
});

test("lazyfree_pending_objects counts the values and keys that are yet to be freed", () => {
  const db = new Tally();
  const pending = () => field(db, "lazyfree_pending_objects");
  const letFreeingEnd = () => {
    for (let command = 0; command < 10_000; command++) db.ping();
  };
  const names = numbered(30_000, (id) => `m${id}`);
  db.sadd("large", names);
  db.sadd("small", "a");
  db.unlink("large", "small");
  expect(pending()).toBe(1);
  letFreeingEnd();
  expect(pending()).toBe(0);

  db.mset(names.flatMap((name) => [name, 1]));
  db.flushall("ASYNC");
  // The command itself frees the first 8,192 keys.
  expect(pending()).toBe(30_000 - 8192);
  letFreeingEnd();
  expect(pending()).toBe(0);
});
