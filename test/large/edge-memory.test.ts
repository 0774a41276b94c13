// The advice of docs/limits.md for a worker with 128 MB, measured in processes of their own.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const built = (path) => JSON.stringify(new URL(`../../dist/${path}`, import.meta.url).href);

/** The storage keeps its parts on disk, as a Durable Object's does. Figures are what is live, in MB. */
const WORKER = `
  import { readFileSync, rmSync, writeFileSync, existsSync } from "node:fs";
  import { deserialize, serialize } from "node:v8";
  import { open } from ${built("web/index.js")};
  let peak = 0, calls = 0, disturb = () => {};
  function live() {
    gc(); gc();
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / 1e6;
  }
  const note = () => { if (calls++ % 25 === 1) peak = Math.max(peak, live()); };
  const records = {
    get: async (key) => (note(), existsSync(key) ? deserialize(readFileSync(key)) : undefined),
    put: async (key, value) => { disturb(); note(); writeFileSync(key, serialize(value)); },
    delete: async (key) => rmSync(key),
  };
  const storage = { partBytes: 120 * 1024, transaction: (_, work) => work(records) };
  const options = { maxmemory: 40 * 2 ** 20, maxmemoryPolicy: "allkeys-random" };
  const peakOf = async (work) => { peak = calls = 0; await work(); return peak; };`;

const SAVING = `
  const { db, save } = await open(storage, options);
  for (const size of [100, 400, 1600, 6400, 16000]) {
    for (let key = 0; key < 5e7 / size; key++) db.set(size + ":" + key, "x".repeat(size));
  }
  const idle = live();
  const quiet = await peakOf(save);
  disturb = () => db.incr("n");
  disturb();
  const busy = await peakOf(save);
  console.log(JSON.stringify({ idle, quiet, busy, saved: db.dbsize() }));
  db.close();`;

const OPENING = `
  let db;
  const before = live();
  const opening = (await peakOf(async () => ({ db } = await open(storage, options)))) - before;
  console.log(JSON.stringify({ opening, opened: live(), found: db.dbsize() }));`;

test("an engine of 40 MiB is saved and opened within 128 MB", () => {
  const cwd = mkdtempSync(join(tmpdir(), "tallykv-edge-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const measure = (script) =>
    JSON.parse(
      execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "-e", WORKER + script], { cwd }),
    );
  const copy = (40 * 2 ** 20) / 1e6;

  const { idle, quiet, busy, saved } = measure(SAVING);
  expect(quiet - idle).toBeLessThan(copy / 4);
  expect(busy - idle).toBeLessThan(1.1 * copy);
  expect(busy).toBeLessThan(128);

  // In one process, V8 may hold the closed engine a while longer, and that would count as there before.
  const { opening, opened, found } = measure(OPENING);
  expect(found).toBeGreaterThan(0.99 * saved);
  expect(opening).toBeGreaterThan(copy / 2);
  expect(opening).toBeLessThan(1.1 * copy);
  expect(opened + opening).toBeLessThan(128);
});
