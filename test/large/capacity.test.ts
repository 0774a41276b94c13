// Sizes that take gigabytes, on the released core.

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { attempt, numbered, usedBytes } from "../support/checked.js";

function workOut(db, tag) {
  const members = numbered(40_000, (id) => `${tag}${id}`);
  db.sadd("set", members);
  db.sadd(
    "integers",
    numbered(5000, (id) => id * 20),
  );
  db.zadd(
    "zset",
    members.flatMap((member, id) => [id % 100, member]),
  );
  db.hsetex("hash", "EX", 100, "FIELDS", 2, "a", 1, "b", "text");
  db.rpush("list", members);
  db.pfadd("sketch", members);
  db.setbits(
    "bitmap",
    numbered(5000, (id) => id * 3),
  );
  db.set("string", "é".repeat(20_000), "EX", 100);
  const keys = ["set", "integers", "zset", "hash", "list", "sketch", "bitmap", "string"];
  for (const key of keys) db.restore(key, 0, db.dump(key), "REPLACE");
  return [
    db.sintercard(2, "set", "set"),
    db.sunioncard(2, "set", "integers"),
    db.sismember("set", db.spop("set")),
    db.zrevrange("zset", 0, 2, "WITHSCORES"),
    db.zrank("zset", `${tag}777`),
    db.zincrby("zset", 5, `${tag}777`),
    db.hincrby("hash", "a", 1),
    db.hgetall("hash"),
    db.lindex("list", -1),
    db.pfcount("sketch", "sketch"),
    db.bitopcount("AND", "bitmap", "string"),
    db.get("string").length,
    db.sort("integers", "DESC", "LIMIT", 0, 2),
    db.del(keys),
  ];
}

test("everything works past 2 GiB, and at 4 GiB a write is refused and the rest goes on", () => {
  const expected = workOut(new Tally(), "m");
  const db = new Tally();
  const block = new Uint8Array(2 ** 24).fill(0x55);
  let count = 0;
  while (usedBytes(db) < 2.2 * 2 ** 30) db.set(`block${count++}`, block);
  expect(workOut(db, "m")).toEqual(expected);

  let reply = "OK";
  while (reply === "OK") reply = attempt(db, ["SET", `block${count++}`, block]);
  expect(reply.code).toBe("OOM");
  expect(usedBytes(db)).toBeGreaterThan(3.8 * 2 ** 30);
  expect(db.dbsize()).toBe(count - 1);
  expect(db.bitopcount("AND", "block0", `block${count - 2}`)).toBe(2 ** 26);
  db.del(`block${count - 2}`, `block${count - 3}`, `block${count - 4}`);
  expect(workOut(db, "m")).toEqual(expected);
  db.flushall();
  expect(usedBytes(db)).toBe(0);
});

test("a set holds 20 million strings", () => {
  const db = new Tally();
  for (let id = 0; id < 20_000_000; id++) db.sadd("s", `user-${id}`);
  expect([db.scard("s"), db.sismember("s", "user-19999999"), db.sismember("s", "user-20000000")]).toEqual([
    20_000_000, 1, 0,
  ]);
});

test("there can be more keys than a JS Map holds", () => {
  const db = new Tally();
  for (let id = 0; id <= 2 ** 24; id++) db.incr(`k${id}`);
  expect([db.dbsize(), db.get(`k${2 ** 24}`)]).toEqual([2 ** 24 + 1, "1"]);
});

test("engines can be made and dropped without end", () => {
  let total = 0;
  for (let round = 0; round < 30_000; round++) {
    const db = new Tally();
    total += db.sadd("s", round);
    if (round % 2) db.close();
  }
  expect(total).toBe(30_000);
});

test("used_memory is within a quarter of what the heap and linear memory grow by", () => {
  const script = `
    import { Tally } from "tallykv";
    const held = () => (gc(), gc(), process.memoryUsage().heapUsed + process.memoryUsage().external);
    const db = new Tally();
    const before = held();
    for (let id = 0; id < 200000; id++) {
      db.set("k" + id, "v".repeat(id % 200), "EX", 1000);
      db.hset("h" + id, { a: id, b: "text" });
      db.zadd("z" + (id % 50), id, "m" + id);
      db.rpush("l" + (id % 5000), id);
    }
    console.log((held() - before) / /used_memory:(\\d+)/.exec(db.info())[1]);`;
  const ratio = Number(execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "-e", script]));
  expect(Math.abs(ratio - 1)).toBeLessThan(0.25);
});
