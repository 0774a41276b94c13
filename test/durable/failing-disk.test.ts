import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { commandTable } from "../../src/families/index.js";
import { Tally } from "../../src/index.js";
import { Session } from "../../src/kernel/session.js";
import { open, serve } from "../../src/node/index.js";
import { connectRaw } from "../support/resp-client.js";
import {
  catchWarnings,
  crashImage,
  inFolder,
  infoOf,
  namesIn,
  newDir,
  openForTest,
  using,
} from "./support.js";

/** `before` sees each call that changes the disk, and may throw in its place. */
const disk = vi.hoisted(() => ({ before: undefined }));

// The failures reach only this thread's calls.
vi.mock("../../src/node/durable/watchdog.js", async (original) => ({ ...(await original()), watch() {} }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const watched = ["openSync", "writeSync", "fsyncSync", "fdatasyncSync", "renameSync", "rmSync"].map(
    (name) => [
      name,
      (...args) => {
        disk.before?.(name, args, fs);
        return fs[name](...args);
      },
    ],
  );
  function fdatasync(file, done) {
    try {
      disk.before?.("fdatasync");
      fs.fdatasync(file, done);
    } catch (thrown) {
      setImmediate(done, thrown);
    }
  }
  return { ...fs, ...Object.fromEntries(watched), fdatasync };
});

function heal() {
  disk.before = undefined;
}
afterEach(heal);

function failOn(failing, message) {
  disk.before = (name, [file, bytes, start, length, position] = [], fs) => {
    if (name !== failing) return;
    if (name === "writeSync") fs.writeSync(file, bytes, start, length >> 1, position);
    throw new Error(message);
  };
}

function recordCalls() {
  const calls: string[] = [];
  disk.before = (name) => calls.push(name);
  return calls;
}

const afterCrash = (dir) => using(crashImage(dir), (db) => db.get("n"));
const recovery = (db) => vi.waitFor(() => expect(infoOf(db).aof_last_write_status).toBe("ok"), 30_000);

function deferringIncr(db) {
  const session = new Session(engineOf(db), commandTable);
  session.defersCommit = true;
  return () => session.execute(commandTable.find("incr"), ["n"]);
}

test("always syncs each write before it returns, and a read never", async () => {
  const db = await openForTest(newDir(), { appendfsync: "always" });
  const calls = recordCalls();
  db.incr("n");
  db.get("n");
  db.multi().incr("n").incr("n").exec();
  expect(calls).toEqual(["writeSync", "fdatasyncSync", "writeSync", "fdatasyncSync"]);
});

test("deferred writes share one sync", async () => {
  const db = await openForTest(newDir(), { appendfsync: "always" });
  const incr = deferringIncr(db);
  const calls = recordCalls();
  for (let count = 0; count < 3; count++) incr();
  engineOf(db).storage.commit();
  engineOf(db).storage.commit();
  expect(calls).toEqual(["writeSync", "writeSync", "writeSync", "fdatasyncSync"]);
});

test("a server syncs a pipeline once, before it replies, and never acknowledges a failed sync", async () => {
  catchWarnings();
  const db = await openForTest(newDir(), { appendfsync: "always" });
  const client = await connectRaw((await serve(db, { port: 0 })).port);
  const calls = recordCalls();
  expect(await client.run(Array(3).fill(["INCR", "n"]))).toEqual([":1", ":2", ":3"]);
  expect(calls).toEqual(["writeSync", "writeSync", "writeSync", "fdatasyncSync"]);
  failOn("fdatasyncSync", "EIO");
  await expect(client.call("INCR", "n")).rejects.toThrow(/hung up|ECONNRESET/);
});

test("a server on a full disk tells its clients why, and answers reads", async () => {
  catchWarnings();
  const db = await openForTest(newDir(), { appendfsync: "always" });
  const client = await connectRaw((await serve(db, { port: 0 })).port);
  failOn("writeSync", "ENOSPC");
  const refusal = expect.stringMatching(/^-MISCONF.*ENOSPC/);
  expect(
    await client.run([
      ["INCR", "n"],
      ["INCR", "m"],
      ["GET", "m"],
    ]),
  ).toEqual([refusal, refusal, "_$"]);
});

test("everysec syncs when idle, and also when the event loop never turns", async () => {
  const db = await openForTest(newDir());
  const calls = recordCalls();
  db.incr("n");
  await vi.waitFor(() => expect(calls).toEqual(["writeSync", "fdatasync"]), 30_000);
  const deadline = Date.now() + 30_000;
  while (calls.at(-1) !== "fdatasyncSync" && Date.now() < deadline) db.incr("n");
  expect(calls.at(-1)).toBe("fdatasyncSync");
});

test.each(["always", "everysec"])(
  "a full disk under %s refuses writes until there is room",
  async (appendfsync) => {
    const warnings = catchWarnings();
    const dir = newDir();
    const db = await openForTest(dir, { appendfsync });
    db.incr("n");
    engineOf(db).storage.sync();
    failOn("writeSync", "ENOSPC: no space left on device");
    if (appendfsync === "always") expect(() => db.incr("n")).toThrow(/^MISCONF.*ENOSPC.*only in memory/);
    else db.incr("n");
    await new Promise(setImmediate);

    expect(() => db.incr("n")).toThrow(/^MISCONF.*ENOSPC/);
    expect(() => db.multi().incr("n").exec()).toThrow();
    expect(() => db.save()).toThrow(/^ERR could not save.*ENOSPC/);
    expect(db.get("n")).toBe("2");
    expect(infoOf(db)).toMatchObject({ aof_last_write_status: "err", rdb_last_bgsave_status: "err" });
    expect(warnings).toEqual([expect.stringContaining("ENOSPC")]);

    heal();
    await recovery(db);
    expect(db.incr("n")).toBe(3);
    db.close();
    expect(await afterCrash(dir)).toBe("3");
  },
);

test("close says when writes were lost, and still unlocks", async () => {
  catchWarnings();
  const dir = newDir();
  const db = await open(dir);
  failOn("writeSync", "ENOSPC");
  db.incr("n");
  expect(() => db.close()).toThrow("ENOSPC");
  heal();
  expect(await using(dir, (again) => again.get("n"))).toBe(null);
});

test("after a failed sync nothing is acknowledged, and the files are written anew", async () => {
  catchWarnings();
  const dir = newDir();
  const db = await openForTest(dir, { appendfsync: "always" });
  deferringIncr(db)();
  failOn("fdatasyncSync", "EIO");
  expect(() => db.incr("n")).toThrow(/^MISCONF.*EIO/);
  heal();
  expect(() => engineOf(db).storage.commit()).toThrow("EIO");
  await recovery(db);
  expect(namesIn(dir)[0]).toBe("appendonly.aof.2.base.rdb");
  expect(await afterCrash(dir)).toBe("2");
});

test("a sync that fails in the background refuses writes", async () => {
  catchWarnings();
  const db = await openForTest(newDir());
  failOn("fdatasync", "EIO");
  await vi.waitFor(() => expect(() => db.incr("n")).toThrow(/^MISCONF.*EIO/), 30_000);
});

function imageEachStep(dir, images) {
  disk.before = function takeImage() {
    heal();
    images.push(crashImage(dir));
    disk.before = takeImage;
  };
}

test("a crash at any step of a compaction loses nothing and leaves no litter", async () => {
  const dir = newDir();
  const db = await openForTest(dir, { appendfsync: "always" });
  for (let count = 0; count < 3; count++) db.incr("n");
  const images = [];
  imageEachStep(dir, images);
  db.bgrewriteaof();
  heal();
  expect(images.length).toBeGreaterThan(12);
  for (const image of images) {
    expect(await using(image, (copy) => copy.incr("n"))).toBe(4);
    expect(await using(image, (copy) => copy.get("n"))).toBe("4");
    expect(namesIn(image)).toHaveLength(3);
  }
});

test("a crash at any step of an import loses nothing", async () => {
  const source = new Tally();
  source.set("n", 3);
  const dir = newDir();
  writeFileSync(join(dir, "dump.rdb"), source.snapshot());
  mkdirSync(inFolder(dir));
  const images = [];
  imageEachStep(dir, images);
  await openForTest(dir);
  heal();
  expect(images.length).toBeGreaterThan(12);
  for (const image of images) {
    writeFileSync(join(image, "dump.rdb"), source.snapshot());
    expect(await using(image, (copy) => copy.incr("n"))).toBe(4);
    expect(await using(image, (copy) => copy.get("n"))).toBe("4");
  }
});

test("a failure at any step of a compaction loses no acknowledged write", async () => {
  catchWarnings();
  let step = 0;
  for (let hasFailed = true; hasFailed; step++) {
    const dir = newDir();
    const db = await open(dir, { appendfsync: "always" });
    let acknowledged = db.incr("n");
    let callsLeft = step;
    disk.before = () => {
      if (callsLeft-- === 0) throw new Error("EIO");
    };
    for (const act of [() => db.bgrewriteaof(), heal, () => (acknowledged = db.incr("n"))]) {
      try {
        act();
      } catch (thrown) {
        expect(thrown.message).toMatch(/^(ERR could not compact|MISCONF).*EIO/);
      }
    }
    hasFailed = callsLeft < 0;
    expect(await afterCrash(dir)).toBe(String(acknowledged));
    db.close();
    expect(await afterCrash(dir)).toBe(String(acknowledged));
  }
  expect(step).toBeGreaterThan(12);
});
