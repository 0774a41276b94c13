import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, it } from "vitest";
import { runScript, tallykv } from "./run-cli.js";

const CSV = "who,time,item\nann,2024-03-01,tea\nbob,never,tea\n";
const folder = mkdtempSync(join(tmpdir(), "tallykv-report-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

describe("tallykv", () => {
  it("prints its version and its help", async () => {
    const { version } = JSON.parse(readFileSync("package.json", "utf8"));
    expect(await tallykv(["--version"])).toEqual({ status: 0, stdout: `${version}\n`, stderr: "" });
    expect((await tallykv(["--help"])).stdout).toContain("report FILE...");
    expect((await tallykv(["report", "-h"])).stdout).toContain("--date-order");
    expect((await tallykv(["serve", "--help"])).stdout).toContain("--requirepass");
  });

  it("reads a file, a .gz and standard input, and keeps JSON apart from warnings", async () => {
    const page = join(folder, "page.html");
    const files = [file("a.csv", CSV), file("b.csv.GZ", gzipSync(`${CSV}\n`)), "-"];
    const run = await tallykv(["report", ...files, "--user", "WHO", "--json", "--html", page], {
      input: CSV,
    });
    expect(run.status).toBe(0);
    expect(JSON.parse(run.stdout)).toMatchObject({ events: 3, skipped: 3, users: 1 });
    expect(run.stderr).toContain('standard input: skipped 1 unreadable row\n  line 3: the time "never"');
    expect(readFileSync(page, "utf8")).toContain("<h1>a.csv and 2 more</h1>");
  });

  it.each([
    [2, ["frobnicate"], 'no command "frobnicate"'],
    [2, ["serve", "--port", "many"], "--port"],
    [2, ["report"], "give either files"],
    [2, ["report", "-", "--bogus"], "--bogus"],
    [2, ["report", "-", "--top", "0"], "--top must be a whole number"],
    [2, ["report", "-", "--tz", "Mars/Olympus"], "Unknown time zone"],
    [1, ["report", join(folder, "missing.csv")], "missing.csv: no such file or directory"],
    [1, ["report", file("cut.gz", gzipSync(CSV).subarray(0, 30))], "cut.gz: it cannot be unpacked as gzip"],
    [
      1,
      ["report", "-", "--html", file("data.csv", CSV)],
      "only a file whose name ends in .html is overwritten",
    ],
  ])("exits with %i and no stack for case %#", async (status, args, message) => {
    const run = await tallykv(args);
    expect(run).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
    expect(run.stderr).not.toMatch(/^\s+at /m);
  });
});

describe("npm start", () => {
  it("reports on the same generated sample each time, and says so", async () => {
    const run = await runScript("scripts/start.js", ["--top", "3"]);
    expect(run.stderr).toContain("generated sample");
    expect(run.stdout).toContain("HyperLogLog");
    // A table's size depends a little on its random hash key.
    const withoutSizes = ({ stdout }) => stdout.replace(/[\d.]+ KiB/g, "");
    expect(withoutSizes(await runScript("scripts/start.js", ["--top", "3"]))).toBe(withoutSizes(run));
  });

  it("finds files from where it was typed", async () => {
    file("near.csv", CSV);
    const args = ["near.csv", "--user", "who", "--json"];
    const run = await runScript("scripts/start.js", args, { env: { INIT_CWD: folder } });
    expect(JSON.parse(run.stdout).events).toBe(1);
  });
});
