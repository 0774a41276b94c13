import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { attempt, checkInvariants, linearBytes, numbered, usedBytes } from "../support/checked.js";
import { Dice } from "../support/random/dice.js";
import { randomCommands } from "../support/random-commands.js";

test.each([11, 12, 13])("FLUSHALL gives everything back after random commands (seed %i)", (seed) => {
  const db = new Tally();
  const session = db.session();
  const commands = randomCommands(seed);
  for (let step = 1; step <= 20_000; step++) {
    attempt(session, commands.next().value);
    if (step % 50 === 0) checkInvariants(db);
  }
  db.flushall();
  expect(usedBytes(db)).toBe(0);
});

test("under long churn, linear memory levels off near the live peak", () => {
  let time = 0;
  const db = new Tally({ now: () => time });
  const dice = new Dice(14);
  const size = (most) => Math.ceil(most ** dice.fraction());
  const members = () => numbered(size(400), () => `member-${dice.below(2000)}`);
  const writes = [
    (key) => db.set(key, "x".repeat(size(60_000)), "PX", size(200_000)),
    (key) => db.sadd(key, members()),
    (key) => db.srem(key, members()),
    (key) =>
      db.zadd(
        key,
        members().flatMap((member) => [dice.below(99), member]),
      ),
    (key) => db.hset(key, size(300), "x".repeat(size(3000))),
    (key) =>
      db.setbits(
        key,
        numbered(size(3000), () => dice.below(200_000)),
      ),
    (key) => db.rpush(key, members()),
  ];
  let peak = 0;
  for (; time < 150_000; time++) {
    const key = `k${dice.below(2500)}`;
    const write = dice.pick(writes);
    try {
      write(key);
    } catch (thrown) {
      expect(thrown.code).toBe("WRONGTYPE");
      if (dice.oneIn(3)) db.del(key);
    }
    peak = Math.max(peak, usedBytes(db));
  }
  expect(peak).toBeGreaterThan(4 * 2 ** 20);
  expect(linearBytes(db)).toBeLessThan(1.5 * peak);
  checkInvariants(db);
});

const texts = numbered(60_000, (id) => `m${id}`);
const pairs = texts.flatMap((text) => [1, text]);
const integers = numbered(60_000, (id) => id * 37);

test.each([
  ["set", (db) => db.sadd("k", texts), (db) => db.srem("k", texts.slice(3))],
  ["integer set", (db) => db.sadd("k", integers), (db) => db.srem("k", integers.slice(3))],
  ["sorted set", (db) => db.zadd("k", pairs), (db) => db.zremrangebyrank("k", 3, -1)],
  ["hash", (db) => db.hset("k", pairs.toReversed()), (db) => db.hdel("k", texts.slice(3))],
  ["list", (db) => db.rpush("k", texts), (db) => db.ltrim("k", 0, 2)],
  ["keyspace", (db) => db.msetex(texts.length, pairs.toReversed(), "EX", 99), (db) => db.del(texts.slice(3))],
])("a %s that shrinks gives its memory back", (_, grow, shrink) => {
  const db = new Tally();
  grow(db);
  expect(usedBytes(db)).toBeGreaterThan(200_000);
  shrink(db);
  expect(usedBytes(db)).toBeLessThan(1500);
  checkInvariants(db);
});
