import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../src/node/index.js";
import { connectRaw } from "../support/resp-client.js";
import { catchWarnings, newDir, openForTest, startScript, startTallykv, using } from "./support.js";

const counterIn = (dir) => using(dir, (db) => Number(db.get("n")));
const FILL = `const db = await open(dir); for (let i = 0; i < 1000; i++) db.incr("n");`;
const DIE = `process.kill(process.pid, "SIGKILL");`;

test.each([
  ["running out of work", "", 1000],
  ["process.exit", "process.exit(0);", 1000],
  ["an uncaught error", `throw new Error("oops");`, 1000],
  ["a write in a later exit listener", `process.on("exit", () => { db.incr("n"); db.incr("n"); });`, 1002],
  ["a kill after the event loop has turned", `setImmediate(() => { ${DIE} });`, 1000],
])("%s loses nothing, with no close", async (_, ending, count) => {
  const dir = newDir();
  await startScript(dir, FILL + ending).ended;
  expect(await counterIn(dir)).toBe(count);
});

test.each([
  ["writes", `db.incr("other")`],
  ["reads", `db.get("n")`],
])("a long synchronous run of %s flushes as it goes", async (_, command) => {
  const dir = newDir();
  const run = `for (const end = Date.now() + 300; Date.now() < end; ) for (let i = 0; i < 50; i++) ${command};`;
  expect((await startScript(dir, FILL + run + DIE).ended).signal).toBe("SIGKILL");
  expect(await counterIn(dir)).toBe(1000);
});

test("a limit on file size is told to the writer, and reads go on", async () => {
  catchWarnings();
  const dir = newDir();
  const script = `const db = await open(dir, { appendfsync: "always" });
    let count = 0;
    try { for (;;) count = db.incr("n"); } catch ({ message }) {
      console.log(JSON.stringify({ count, message, keys: db.dbsize() }));
    }`;
  const { stdout } = await startScript(dir, script, { fileBlocks: "8" }).ended;
  const { count, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({ message: expect.stringMatching(/^MISCONF.*EFBIG/), keys: 1 });
  expect([count, count + 1]).toContain(await counterIn(dir));
});

test.each(["short", "long".repeat(50)])(
  "a busy process holds its lock until it is killed (%#)",
  async (name) => {
    const dir = join(newDir(), name);
    const { child, ended } = startScript(dir, `await open(dir); console.log("open"); for (;;);`);
    await once(child.stdout, "data");
    await expect(open(dir)).rejects.toThrow(`${dir} is locked`);
    child.kill("SIGKILL");
    await ended;
    expect(await counterIn(dir)).toBe(0);
    expect(readdirSync(dir)).toEqual(["appendonlydir"]);
  },
);

test("a directory is locked under any of its names", async () => {
  const dir = newDir();
  const alias = join(newDir(), "alias");
  symlinkSync(dir, alias);
  await openForTest(dir);
  await expect(open(alias)).rejects.toThrow("is locked");
});

test("of several that open at once, one wins", async () => {
  const dir = newDir();
  const results = await Promise.allSettled(Array.from({ length: 6 }, () => openForTest(dir)));
  expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
});

test("tallykv serve keeps its data in --dir", async () => {
  const dir = newDir();
  const { child, ended, port } = await startTallykv("--dir", dir, "--appendfsync", "always");
  const client = await connectRaw(port);
  expect(await client.call("CONFIG", "GET", "appendfsync")).toEqual(["*", "$appendfsync", "$always"]);
  expect(await client.call("INCR", "n")).toBe(":1");
  await expect(startTallykv("--dir", dir)).rejects.toThrow("is locked");
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
  expect(await counterIn(dir)).toBe(1);
});

test("tallykv serve refuses --appendfsync without --dir", async () => {
  await expect(startTallykv("--appendfsync", "always")).rejects.toThrow("--appendfsync needs --dir");
});
