import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Tally } from "../../src/index.js";
import { open, serve } from "../../src/node/index.js";
import { connectRaw } from "../support/resp-client.js";
import { PowerCuts } from "./power-cuts.js";
import { logOf, using } from "./support.js";

vi.mock("node:fs", async (original) => (await import("./volatile-disk.js")).watched(await original()));
// The model sees only this thread's calls.
vi.mock("../../src/node/durable/watchdog.js", async (original) => ({ ...(await original()), watch() {} }));

const ALWAYS = { appendfsync: "always" };
/** Values that stay within a sector, span several, and look like sectors that were lost. */
const VALUES = ["a", "b".repeat(300), "c".repeat(2000), "d".repeat(300), "\0".repeat(1200), "e".repeat(5000)];
const itemAt = (count) => VALUES[count % VALUES.length];

/** Each write adds an item, so the list shows any write that was lost, repeated or spoilt. */
function write(db) {
  const count = db.llen("list");
  if (count % 2 === 0) db.rpush("list", itemAt(count));
  else db.multi().rpush("list", "unfinished").lset("list", -1, itemAt(count)).exec();
}

function countWrites(db) {
  const items = db.lrange("list", 0, -1);
  const spoilt = items.findIndex((item, index) => item !== itemAt(index));
  expect(spoilt, "the place of a spoilt write").toBe(-1);
  return items.length;
}

function writeAcknowledged(db, cuts, count) {
  for (let done = 0; done < count; done++) {
    write(db);
    cuts.promise(db.llen("list"));
  }
}

/** The directory must open, hold what was promised, and go on from there. */
async function expectWrites(dir, promised = 0) {
  const count = await using(dir, (db) => {
    expect(countWrites(db)).toBeGreaterThanOrEqual(promised);
    write(db);
    return countWrites(db);
  });
  expect(await using(dir, countWrites)).toBe(count);
}

test.each([1, 2])(
  "always keeps what it acknowledged, through SAVE and compaction (seed %i)",
  async (seed) => {
    const cuts = new PowerCuts(seed);
    const db = await open(cuts.dir, ALWAYS);
    for (const job of ["save", "bgrewriteaof", "bgrewriteaof"]) {
      writeAcknowledged(db, cuts, 5);
      db[job]();
    }
    db.close();
    expect(await cuts.check(expectWrites)).toBeGreaterThan(60);
  },
);

test("a server under always keeps the pipelines that it answered", async () => {
  const cuts = new PowerCuts(3);
  const db = await open(cuts.dir, ALWAYS);
  const client = await connectRaw((await serve(db, { port: 0 })).port);
  for (let count = 0; count < 12; count += 6) {
    await client.run(VALUES.map((value) => ["RPUSH", "list", value]));
    cuts.promise(count + 6);
  }
  db.close();
  expect(await cuts.check(expectWrites)).toBeGreaterThan(30);
});

test.each(["everysec", "no"])(
  "%s keeps the writes up to some point, and all at close",
  async (appendfsync) => {
    const cuts = new PowerCuts(4);
    const db = await open(cuts.dir, { appendfsync });
    for (let count = 1; count <= 14; count++) {
      write(db);
      if (count % 4 !== 0) await new Promise(setImmediate);
      if (count === 7) db.bgrewriteaof();
      if (count === 7) cuts.promise(count);
    }
    db.close();
    cuts.promise(14);
    expect(await cuts.check(expectWrites)).toBeGreaterThan(30);
  },
);

test("dump.rdb is the last SAVE or the one under way", async () => {
  const cuts = new PowerCuts(5);
  const db = await open(cuts.dir, { appendfsync: "no" });
  for (let count = 3; count <= 9; count += 3) {
    while (db.llen("list") < count) write(db);
    db.save();
    cuts.promise(count);
  }
  db.close();
  const checked = await cuts.check((dir, saved) => {
    if (!saved) return;
    const copy = Tally.fromSnapshot(readFileSync(join(dir, "dump.rdb")));
    expect([saved, saved + 3]).toContain(countWrites(copy));
    copy.close();
  });
  expect(checked).toBeGreaterThan(20);
});

test("a log that ends in half a write is continued safely", async () => {
  for (let missing = 1; missing < 2000; missing += 243) {
    const cuts = new PowerCuts(missing, 3);
    await using(cuts.dir, (db) => writeAcknowledged(db, cuts, 2), ALWAYS);
    await using(cuts.dir, write, ALWAYS);
    const file = openSync(logOf(cuts.dir), "r+");
    ftruncateSync(file, fstatSync(file).size - missing);
    fsyncSync(file);
    closeSync(file);
    cuts.forget();
    await using(cuts.dir, (db) => writeAcknowledged(db, cuts, 2), ALWAYS);
    expect(await cuts.check(expectWrites)).toBeGreaterThan(3);
  }
});

test("a kill at any step, and then a power cut at any step of the next run", async () => {
  let step = 0;
  for (let wasKilled = true; wasKilled; step++) {
    const cuts = new PowerCuts(step, 2);
    wasKilled = await cuts.killAt(step, async () => {
      const use = (db) => {
        writeAcknowledged(db, cuts, 3);
        db.bgrewriteaof();
      };
      await using(cuts.dir, use, ALWAYS);
    });
    await using(cuts.dir, (db) => writeAcknowledged(db, cuts, 1), ALWAYS);
    await cuts.check(expectWrites);
  }
  expect(step).toBeGreaterThan(30);
});
