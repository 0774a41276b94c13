// A pipeline's keys are looked up before its commands run, and those commands may delete or move the keys.
import { expect, onTestFinished, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";
import { Dice } from "../support/random/dice.js";
import { connectRaw } from "../support/resp-client.js";
import { started, until } from "./support.js";

/** On either side of the longest that is read as text, and of every count of whole words. */
const KEYS = ["", "a", "ab", "abc", "abcd", "abcde", "é", "k".repeat(64), "k".repeat(65)];

async function connected(server) {
  const client = await connectRaw(server.port);
  onTestFinished(() => client.close());
  return client;
}

function randomCommand(dice) {
  const [key, other] = numbered(2, () => dice.pick(KEYS));
  if (dice.oneIn(40)) return dice.pick([["FLUSHDB"], ["SWAPDB", 0, 1], ["SELECT", dice.below(2)], ["PING"]]);
  return dice.pick([
    ["GET", key],
    ["get", key],
    ["INCR", key],
    ["SET", key, dice.below(100)],
    ["SET", key, "v".repeat(dice.pick([9, 10, 99, 100, 999, 1000, 9999, 10_000]))],
    ["STRLEN", key],
    ["DEL", other, key],
    ["RENAME", key, other],
    ["MOVE", key, 1],
    ["PEXPIREAT", key, 1],
    ["MGET", ...numbered(dice.pick([8, 9]), () => dice.pick(KEYS))],
    // It adds the key, fails, and is rolled back.
    ["INCRBYFLOAT", key, "x"],
  ]);
}

test("a pipeline gets the replies that its commands get one at a time", async () => {
  const dice = new Dice(1);
  const [whole, single] = [await started(), await started()];
  const [pipelining, waiting] = [await connected(whole.server), await connected(single.server)];
  for (let round = 0; round < 60; round++) {
    const commands = numbered(3 + dice.below(70), () => randomCommand(dice));
    const expected = [];
    for (const command of commands) expected.push(await waiting.call(...command));
    expect(await pipelining.run(commands)).toEqual(expected);
  }
  checkInvariants(whole.db);
});

test("commands behind one that waits see what has changed meanwhile", async () => {
  const { db, server, field } = await started();
  db.mset("deleted", "old", "kept", "old");
  const client = await connected(server);
  const reads = ["deleted", "kept", "added"].map((key) => ["GET", key]);
  const replies = client.run([["BLPOP", "list", 0], ...reads]);
  await until(() => field("blocked_clients") === "1");
  db.del("deleted");
  db.set("added", "new");
  db.rpush("list", "item");
  expect(await replies).toEqual([["*", "$list", "$item"], "_$", "$old", "$new"]);
});

test("a key that an earlier command evicts is missing for a later one", async () => {
  const db = new Tally({ maxmemory: 2 ** 16, maxmemoryPolicy: "volatile-random" });
  const client = await connected((await started({}, db)).server);
  db.set("victim", "v".repeat(40_000), "EX", 1000);
  const writes = numbered(4, (id) => ["SET", `k${id}`, "w".repeat(9000)]);
  const replies = await client.run([["EXISTS", "victim"], ...writes, ["EXISTS", "victim"]]);
  expect(replies).toEqual([":1", "+OK", "+OK", "+OK", "+OK", ":0"]);
  checkInvariants(db);
});
