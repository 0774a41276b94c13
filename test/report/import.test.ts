import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { beforeEach, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { open } from "../../src/node/index.js";
import { tallykv } from "./run-cli.js";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "tallykv-import-"));
  return () => rmSync(folder, { recursive: true });
});

const rows = (day, count) =>
  Array.from({ length: count }, (_, at) => `user-${at % 5000},2026-12-0${day}T10:00:00Z,FR,2\n`).join("");
const csv = (text) => `user,time,country,price\n${text}`;
const flags = () => ["--dir", join(folder, "data"), "--by", "country", "--value", "price"];
const run = (...args) => tallykv(["import", ...args, ...flags()]);

function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

async function inStore(work) {
  const store = await open(join(folder, "data"));
  return work(new Analytics({ store })).finally(() => store.close());
}
const sums = () =>
  inStore(async (site) => (await site.series({ where: { country: "FR" } })).map(({ sum }) => sum));

test("passes over a file that it has, under any name, and adds the rest of one that has grown", async () => {
  const log = file("events.csv", csv(rows(1, 3) + rows(2, 2)));
  expect((await run(log)).stdout).toMatch(/events.csv: imported 5 events\n$/);
  const rotated = file("events.1.csv.gz", gzipSync(readFileSync(log)));
  appendFileSync(log, rows(2, 4));
  expect((await run(rotated, log)).stdout).toMatch(
    /gz: passed over, since it was imported already\n.*imported 4 events; 5 more were/,
  );
  expect((await tallykv(["import", "-", ...flags()], { input: readFileSync(log) })).stdout).toMatch(
    /passed over/,
  );
  expect(await sums()).toEqual([6, 12]);

  await inStore((site) => site.deleteDays({ to: "2026-12-01" }));
  await run(log);
  expect(await sums()).toEqual([6, 12]);
});

test("--replace-days replaces only the files' days, and a faulty file changes nothing", async () => {
  await run(file("a.csv", csv(rows(1, 3) + rows(2, 3) + rows(3, 3))));
  const mended = [file("b.csv", csv(rows(3, 1) + rows(1, 1))), file("c.csv", csv(rows(3, 5)))];
  expect(await run(...mended, file("d.csv", "user,time\nann,2026-12-01\n"), "--replace-days")).toMatchObject({
    status: 1,
  });
  expect(await sums()).toEqual([6, 6, 6]);
  await run(...mended, "--replace-days");
  expect(await sums()).toEqual([2, 6, 12]);
});

test("an import that is killed and run again counts nothing twice", async () => {
  const path = file("long.csv", csv([1, 2, 3, 4, 5, 6].map((day) => rows(day, 50_000)).join("")));
  const child = spawn(process.execPath, ["dist/cli/main.js", "import", path, ...flags()]);
  const ended = once(child, "exit");
  const stored = () =>
    readdirSync(folder, { recursive: true })
      .filter((name) => name.startsWith("data"))
      .reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
  while (child.exitCode === null && stored() < 1_500_000) await sleep(2);
  child.kill("SIGKILL");
  await ended;
  expect((await sums()).length).toBeGreaterThan(0);
  await run(path);
  expect(await sums()).toEqual(Array(6).fill(100_000));
});

test.each([
  [["a.csv"], /no such file/],
  [["-"], /either --dir or --redis/],
  [["--dir", "x"], /name the files/],
])("refuses %j", async (args, reason) => {
  expect((await tallykv(["import", ...args])).stderr).toMatch(reason);
});
