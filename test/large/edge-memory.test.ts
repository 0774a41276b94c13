// The advice of docs/limits.md for a worker with 128 MB, measured in processes of their own.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const built = (path) => JSON.stringify(new URL(`../../dist/${path}`, import.meta.url).href);

const STORAGES = {
  "a Durable Object's storage": "durableObjectStorage({ ...records, sync: async () => {} })",
  "a storage of the user's own": "{ partBytes: 120 * 1024, transaction: (_, work) => work(records) }",
};

/** The records are on disk, as a Durable Object's are. Figures are what is live, in MB. */
const workerOn = (storage) => `
  import { readFileSync, rmSync, writeFileSync, existsSync } from "node:fs";
  import { deserialize, serialize } from "node:v8";
  import { durableObjectStorage, open } from ${built("web/index.js")};
  let peak = 0, calls = 0;
  function live() {
    gc(); gc();
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / 1e6;
  }
  const note = () => { if (calls++ % 10 === 1) peak = Math.max(peak, live()); };
  const read = (key) => (existsSync(key) ? deserialize(readFileSync(key)) : undefined);
  const records = {
    get: async (key) => (note(), read(key)),
    put: async (key, value) => { note(); writeFileSync(key, serialize(value)); },
    delete: async (key) => rmSync(key, { force: true }),
  };
  const storage = ${storage};
  const options = { maxmemory: 40 * 2 ** 20, maxmemoryPolicy: "allkeys-random" };
  const peakOf = async (work) => { peak = calls = 0; await work(); return peak; };`;

/** It leaves the log just short of its next compaction. */
const SAVING = `
  const { db, save } = await open(storage, options);
  for (const size of [100, 400, 1600, 6400, 16000]) {
    for (let key = 0; key < 5e7 / size; key++) db.set(size + ":" + key, "x".repeat(size));
  }
  const idle = live();
  const first = await peakOf(save);
  let next = 0;
  async function writeUntil(isDone) {
    while (!isDone(read("tallykv:header"))) {
      for (let count = 0; count < 10; count++) db.set("later:" + next++, "y".repeat(16000));
      await save();
    }
  }
  const compacting = await peakOf(() => writeUntil(({ firstPart }) => firstPart > 0));
  await writeUntil(({ baseBytes, logBytes }) => logBytes > 0.19 * baseBytes);
  console.log(JSON.stringify({ idle, first, compacting, saved: db.dbsize() }));
  db.close();`;

const OPENING = `
  let db;
  const before = live();
  const opening = (await peakOf(async () => ({ db } = await open(storage, options)))) - before;
  console.log(JSON.stringify({ opening, opened: live(), found: db.dbsize() }));`;

test.each(Object.keys(STORAGES))("40 MiB are saved, compacted and opened within 128 MB, in %s", (name) => {
  const cwd = mkdtempSync(join(tmpdir(), "tallykv-edge-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const measure = (script) => {
    const args = ["--expose-gc", "--input-type=module", "-e", workerOn(STORAGES[name]) + script];
    return JSON.parse(execFileSync(process.execPath, args, { cwd, timeout: 120_000 }));
  };
  const copy = (40 * 2 ** 20) / 1e6;

  const { idle, first, compacting, saved } = measure(SAVING);
  for (const saving of [first, compacting]) {
    expect(saving - idle).toBeLessThan(1.1 * copy);
    expect(saving).toBeLessThan(128);
  }

  // In one process, V8 may hold the closed engine a while longer, and that would count as there before.
  const { opening, opened, found } = measure(OPENING);
  expect(found).toBeGreaterThan(0.99 * saved);
  expect(opening).toBeGreaterThan(copy);
  expect(opening).toBeLessThan(1.3 * copy);
  expect(opened + opening).toBeLessThan(128);
});
