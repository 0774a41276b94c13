// Saving and compaction while commands go on. Here even the smallest store takes that path.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { follow, open, serve } from "../../src/node/index.js";
import { freeze } from "../../src/snapshot/frozen.js";
import { writeSnapshotInSteps } from "../../src/snapshot/snapshot.js";
import { runToEnd } from "../../src/steps.js";
import { numbered } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";
import { connectRaw } from "../support/resp-client.js";
import { PowerCuts } from "./power-cuts.js";
import { namesIn, newDir, using } from "./support.js";

vi.mock("node:fs", async (original) => (await import("./volatile-disk.js")).watched(await original()));
// The model sees only this thread's calls.
vi.mock("../../src/node/durable/watchdog.js", async (original) => ({ ...(await original()), watch() {} }));
vi.mock("../../src/snapshot/frozen.js", async (original) => ({
  ...(await original()),
  isQuickToSave: () => false,
}));
// Each reading of the stopwatch is 3 ms later, so a slice is one step.
vi.mock("../../src/node/timers.js", async (original) => {
  let time = 0;
  return { ...(await original()), performance: { now: () => (time += 3) } };
});

const turn = () => new Promise(setImmediate);
const isCompacting = (db) => /aof_rewrite_(in_progress|scheduled):1/.test(db.info("persistence"));

function fill(db) {
  const names = numbered(2500, (id) => `m${id}`);
  db.sadd("set", names);
  db.sadd("integers", numbered(2500));
  db.rpush("list", names);
  db.zadd(
    "zset",
    names.flatMap((name, id) => [id % 9, name]),
  );
  db.hset(
    "hash",
    names.flatMap((name) => [name, 1]),
  );
  db.hexpire("hash", 5000, "FIELDS", 2, "m0", "m7");
  db.pfadd("sketch", names);
  for (const name of names) db.xadd("stream", "*", "name", name);
  db.xgroup("CREATE", "stream", "g", 0);
  db.xreadgroup("GROUP", "g", "ann", "COUNT", 50, "STREAMS", "stream", ">");
  db.setbit("sparse", 5e6, 1);
  db.set("dense", "x".repeat(600_000), "EX", 5000);
  db.mset(names.flatMap((name) => [name, name]));
  db.swapdb(0, 3);
  db.set("first", 1);
}

test("a frozen copy is the data of its moment, whatever happens afterwards", async () => {
  const now = () => 1000;
  const db = new Tally({ now, maxmemoryPolicy: "allkeys-lru" });
  fill(db);
  const expected = Buffer.from(db.snapshot());
  const chunks = [];
  let steps = 0;
  for (const _ of writeSnapshotInSteps(runToEnd(freeze(engineOf(db))), (chunk) => chunks.push(chunk))) {
    if (steps++ % 2) db.flushall();
    else
      db.sadd(
        "set",
        numbered(100, (id) => `other${id}`),
      );
  }
  expect(steps).toBeGreaterThan(15);
  expect(Buffer.concat(chunks).equals(expected)).toBe(true);
});

test("BGSAVE answers when it is done, other clients go on, and the file is of one moment", async () => {
  const dir = newDir();
  const db = await open(dir);
  onTestFinished(() => db.close());
  fill(db);
  const client = await connectRaw((await serve(db, { port: 0 })).port);
  let reply: unknown;
  client.call("BGSAVE").then((answer) => (reply = answer));
  let writes = 0;
  for (; !reply; await turn()) db.multi().set("count", ++writes).rpush("each", writes).exec();

  expect(reply).toBe("+Background saving started");
  const saved = Tally.fromSnapshot(readFileSync(join(dir, "dump.rdb")));
  expect(saved.llen("each")).toBe(Number(saved.get("count")));
  expect(writes - saved.llen("each")).toBeGreaterThan(10);
});

test("a replica gets the snapshot, and then the writes that came while it was written", async () => {
  const now = () => 1000;
  const [primary, replica] = [new Tally({ now }), new Tally({ now })];
  onTestFinished(() => [replica, primary].forEach((db) => db.close()));
  fill(primary);
  const { port } = await serve(primary, { port: 0 });
  let isLoaded = false;
  follow(replica, { host: "127.0.0.1", port }).then(() => (isLoaded = true));
  for (; !isLoaded; await turn()) primary.incr("count");
  await expect.poll(() => replica.get("count")).toBe(primary.get("count"));
  expect(await contentsOf(replica)).toEqual(await contentsOf(primary));
});

test("compaction goes on in a program that never yields, and closing finishes it", async () => {
  const dir = newDir();
  const db = await open(dir);
  db.config("SET", "auto-aof-rewrite-min-size", "10kb");
  for (let count = 0; count < 3000; count++) db.incr("n");
  expect(Number(/aof_rewrites:(\d+)/.exec(db.info("persistence"))[1])).toBeGreaterThan(2);
  db.multi().bgrewriteaof().exec();
  db.close();
  expect(namesIn(dir)).toHaveLength(3);
  expect(await using(dir, (reopened) => reopened.get("n"))).toBe("3000");
});

/** Two compactions, with an acknowledged write between any two steps. */
async function compactWhileWriting(cuts) {
  const db = await open(cuts.dir, { appendfsync: "always" });
  try {
    for (let round = 0; round < 2; round++) {
      db.multi().bgrewriteaof().exec();
      for (; isCompacting(db); await turn()) cuts.promise(db.incr("n"));
    }
  } finally {
    db.close();
  }
}

const expectCount = (dir, promised = 0) =>
  using(dir, (db) => expect(Number(db.get("n"))).toBeOneOf([promised, promised + 1]));

test("a power cut at any step of a compaction loses and repeats no write", async () => {
  const cuts = new PowerCuts(11, 3);
  await compactWhileWriting(cuts);
  expect(await cuts.check(expectCount)).toBeGreaterThan(40);
});

test("nor does a kill at any step", async () => {
  let step = 0;
  for (let wasKilled = true; wasKilled; step++) {
    const cuts = new PowerCuts(step, 0);
    const promise = vi.spyOn(cuts, "promise");
    wasKilled = await cuts.killAt(step, () => compactWhileWriting(cuts));
    await expectCount(cuts.dir, promise.mock.lastCall?.[0]);
    expect(namesIn(cuts.dir).filter((name) => /base|temp/.test(name))).toHaveLength(1);
  }
  expect(step).toBeGreaterThan(40);
});
