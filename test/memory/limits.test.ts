import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { attempt, linearBytes, numbered } from "../support/checked.js";

const TOO_LONG = new Uint8Array(2 ** 29 + 1);

test.each(
  [
    [["SET", "k", TOO_LONG], "string exceeds maximum allowed size"],
    [["SADD", "set", "b", TOO_LONG], "string exceeds maximum allowed size"],
    [["SETRANGE", "k", 2 ** 29, "x"], "string exceeds maximum allowed size"],
    [["APPEND", "full", "x"], "string exceeds maximum allowed size"],
    [["SETBIT", "k", 2 ** 32, 1], "bit offset is not an integer or out of range"],
    [["SETBITS", "k", 1, 2 ** 32], "bit offset is not an integer or out of range"],
    [["BITFIELD", "k", "SET", "u8", 2 ** 32 - 1, 1], "bit offset is not an integer or out of range"],
    [["SRANDMEMBER", "set", -(2n ** 62n)], "random picks"],
    [["HRANDFIELD", "hash", -(2 ** 40), "WITHVALUES"], "random picks"],
    [["ZRANDMEMBER", "zset", -(2 ** 40)], "random picks"],
    [["LCS", "full", "full"], "Insufficient memory"],
    [["INCR", "full"], "not an integer"],
    [["MGET", ...numbered(10_000, () => "half")], "the reply would be larger"],
    [["GET", "full"], "too large for a JavaScript string"],
  ].map(([command, message]) => [command[0], message, command]),
)("%s is refused: %s", (_, message, command) => {
  const db = new Tally();
  db.setbit("full", 2 ** 32 - 1, 1);
  db.setbit("half", 2 ** 31, 1);
  db.sadd("set", "a");
  db.zadd("zset", 1, "a");
  db.hset("hash", "a", 1);
  expect(attempt(db, command).message).toContain(message);
  expect([db.dbsize(), db.scard("set")]).toEqual([5, 1]);
  expect(linearBytes(db)).toBeLessThan(2 ** 20);
});

test("huge counts that Redis caps at the size are not refused", () => {
  const db = new Tally();
  db.sadd("set", "a");
  db.rpush("list", "a");
  expect([
    db.srandmember("set", 2n ** 62n),
    db.sscan("set", 0, "COUNT", 2n ** 62n)[1],
    db.lpop("list", 2n ** 62n),
  ]).toEqual([["a"], ["a"], ["a"]]);
});

test("GETDEL keeps a value that it cannot give as text", () => {
  const db = new Tally();
  db.setbit("full", 2 ** 32 - 1, 1);
  expect(() => db.getdel("full")).toThrow("db.bytes");
  expect(db.bytes.getdel("full").length).toBe(2 ** 29);
});

test.each([
  ["sorted inserts", (id) => [id, `m${id}`.padEnd(9)]],
  ["equal scores and a long shared prefix", (id) => [1, `${"p".repeat(200)}${id}`.padEnd(209)]],
])("ten times the members take about ten times the memory: %s", (_, entry) => {
  const [small, large] = [10_000, 100_000].map((count) => {
    const db = new Tally();
    for (let id = 0; id < count; id++) db.zadd("z", ...entry(id));
    return db.memory("USAGE", "z");
  });
  expect(large / small).toBeLessThan(12);
});
