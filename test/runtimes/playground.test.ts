import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import type { Browser, Page } from "puppeteer-core";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { shopEvents } from "../dashboard/shop.js";
import { freePort } from "../support/real-server.js";
import { BROWSERS, launch, newProfile } from "./support/browsers.js";
import { temporaryFolder } from "./support/consumer.js";
import {
  control,
  panel,
  pick,
  rowsOf,
  settled,
  textsIn,
  tilesOf,
  untilText,
  watchFaults,
  whole,
} from "./support/dashboard.js";

const CSV =
  "user,time,item\nann,01/02/2024,<script>alert(1)</script>\nbob,02/02/2024,tea\nann,02/02/2024,tea\n";
const folder = temporaryFolder();
let server: ChildProcess;
let browser: Browser;
let page: Page;
let origin: string;

beforeAll(async () => {
  const env = { ...process.env, PORT: String(await freePort()) };
  server = spawn(process.execPath, ["examples/playground/serve.js"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  [origin] = /http:\S+/.exec(await once(server.stdout, "data"));
});

afterAll(() => {
  server?.kill();
});

const untilStatus = (text) => untilText(page, "#status", text);
const textOf = async (selector) => (await textsIn(page, selector))[0];
/** A refused file has a form of its own, below that of the file on show. */
const refused = (label) => `#refused ${control(label)}`;
const chosen = (label, form = "") => page.$eval(`${form} ${control(label)}`, (select) => select.value);
const counts = async () => {
  const { Users, Events } = await tilesOf(page);
  return [Users, Events];
};
const isVisible = (selector) => page.$eval(selector, (element) => element.checkVisibility());

async function loaded(status) {
  await untilStatus(status);
  await settled(page);
}

async function uploadAll(files) {
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
  await (await page.$("#files")).uploadFile(...Object.keys(files).map((name) => join(folder, name)));
}
const upload = (name, contents) => uploadAll({ [name]: contents });

/** Gives whether the page took the file, which keeps the browser from opening it. */
const dropOn = (selector, name, bytes) =>
  page.$eval(
    selector,
    (target, fileName, numbers) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(numbers)], fileName));
      const drag = (type) => new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true });
      return !target.dispatchEvent(drag("dragover")) && !target.dispatchEvent(drag("drop"));
    },
    name,
    [...bytes],
  );

/** Only the browser itself can make a drop with a folder in it. */
async function dropFolder(name, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name, path)), { recursive: true });
    writeFileSync(join(folder, name, path), contents);
  }
  const data = { items: [], files: [join(folder, name)], dragOperationsMask: 1 };
  const session = await page.createCDPSession();
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 800, y: 300, data });
}

async function replyTo(act) {
  const { length } = await textsIn(page, "#log .reply");
  await act();
  return vi.waitUntil(async () => (await textsIn(page, "#log .reply"))[length], 30_000);
}
const ask = (line) => replyTo(() => page.type("#command", `${line}\n`));

describe.each(BROWSERS)("the playground in %s", (browserName) => {
  const requests = [];
  let faults: string[];

  beforeAll(async () => {
    const prefs = { "layout.css.prefers-color-scheme.content-override": 0 };
    browser = await launch(browserName, newProfile(folder), prefs);
    page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 900 });
    if (browserName === "Chromium")
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
    faults = watchFaults(page);
    await page.goto(origin);
  });
  afterAll(() => browser?.close());

  it("opens on the generated sample, with every panel, and can be explored", async () => {
    await loaded("from a generated sample");
    expect(await textsIn(page, ".card[hidden], .refused")).toEqual([]);
    await page.click(`${panel("by-country")} ${control("row DE")}`);
    await settled(page);
    await page.click(`${panel("by-channel")} ${control("row email")}`);
    await settled(page);
    const events = shopEvents().filter(({ props }) => props.country === "DE" && props.channel === "email");
    expect(await counts()).toEqual([new Set(events.map(({ user }) => user)).size, events.length].map(whole));
  });

  it("takes a drop on the dashboard, explains an ambiguous date, and names the order that it used", async () => {
    const members = Buffer.concat([gzipSync(CSV.slice(0, 30)), gzipSync(CSV.slice(30))]);
    expect(await dropOn(panel("chart"), "shop.csv.gz", members)).toBe(true);
    await untilStatus("day-first or month-first");
    expect(await textOf("#status")).toMatch(
      /^shop\.csv\.gz: .*"Date order".* still those of generated sample\.$/,
    );
    await page.select(refused("Date order"), "dmy");
    await loaded("Dates were read as day, month, year.");
    expect(await textOf(".period")).toBe("Feb 1 to Feb 2, 2024, UTC");
    expect(await counts()).toEqual(["2", "3"]);
    expect(await chosen("By"), "dates with no times").toBe("day");
    expect(await rowsOf(page, "top")).toContainEqual(["<script>alert(1)</script>", "1", "1"]);
  });

  it("starts a new file afresh", async () => {
    await page.select(control("Item"), "");
    await page.waitForSelector("[data-card=items][hidden]");
    await upload("march.csv", "user,time,item\nann,03/01/2026,tea\nbo,03/10/2026,tea\n");
    await untilStatus("march.csv: ");
    expect([await chosen("Date order", "#refused"), await chosen("Item", "#refused")]).toEqual(["", "item"]);
    await page.select(refused("Date order"), "mdy");
    await loaded("month, day, year");
    expect(await textOf(".period")).toBe("Mar 1 to Mar 10, 2026, UTC");
    expect(await page.$(".unfinished")).toBeNull();
    await pick(page, "Cohorts by", "week");
    const marks = await page.$$eval(".heat", (cells) => cells.map((cell) => cell.matches(".unfinished")));
    expect(marks, "the file ends on a Tuesday").toEqual([false, true]);
  });

  it("reads Parquet and a JSON array together, and passes over Spark's marker", async () => {
    const time = "2026-01-02T10:00:00Z";
    const columnData = [
      { name: "user", data: ["ann", "bo"] },
      { name: "time", data: [new Date(time), new Date(time)] },
    ];
    await uploadAll({
      _SUCCESS: "",
      "part.parquet": Buffer.from(parquetWriteBuffer({ columnData })),
      "more.json": JSON.stringify([{ user: "cy", time }, { time }]),
    });
    await loaded("Read 4 events from part.parquet, more.json. 1 event (25.0%) has no user");
    expect(await counts()).toEqual(["3", "4"]);
    expect(await textsIn(page, ".left-out li")).toContainEqual(expect.stringContaining("has no user"));
  });

  it.each([
    ["17:41", ["0.0%", "1"]],
    ["23:30", []],
  ])("marks a last day that ends at %s as the report does", async (clock, marked) => {
    const name = `until-${clock.slice(0, 2)}.csv`;
    await upload(name, `user,time\nann,2026-03-02 00:10\nbo,2026-03-03 ${clock}\n`);
    await loaded(`from ${name}`);
    expect(await textsIn(page, ".cohorts .unfinished")).toEqual(marked);
  });

  it.runIf(browserName === "Chromium")("reads a dropped folder, with its partitions", async () => {
    const parts = Array.from({ length: 120 }, (_, at) => [
      `item=${at < 80 ? "tea" : "jam"}/part-${at}.csv`,
      `user,time\nu${at % 7},2026-01-02\n`,
    ]);
    await dropFolder("lake", { ...Object.fromEntries(parts), "empty.csv": "", "_temporary/a.csv": "junk" });
    await loaded("Read 120 events from lake.");
    expect(await rowsOf(page, "top")).toEqual([
      ["tea", "7", "80"],
      ["jam", "7", "40"],
    ]);
    await dropFolder("delta", { "_delta_log/0.json": "{}", "part.csv": CSV });
    await untilStatus("delta: this is a Delta table");
    await dropFolder("hollow", { _SUCCESS: "" });
    await untilStatus("hollow: this folder has no files. The figures are still those of lake.");
  });

  it("asks for an encoding, a decimal mark and a log's format in its own words", async () => {
    await upload(
      "wide.tsv",
      Buffer.from("\uFEFFuser\ttime\titem\tpaid\nann\t2026-01-02\tthé\t1,5\n", "utf16le"),
    );
    await untilStatus('pick utf-16le under "Encoding"');
    await page.select(refused("Encoding"), "utf-16le");
    await loaded("Read 1 event from wide.tsv");
    expect(await rowsOf(page, "top")).toEqual([["thé", "1", "1"]]);
    await page.select(control("Value"), "paid");
    await untilStatus('pick the "Decimal mark"');
    await page.select(control("Decimal mark"), "comma");
    await loaded("Read 1 event from wide.tsv");
    expect((await tilesOf(page))["Sum of values"]).toBe("1.50");

    await upload(
      "own.log",
      "2026-01-02T10:00:00+00:00 192.0.2.1 /tea\n2026-01-02T10:00:01+00:00 192.0.2.2 /tea\n",
    );
    await untilStatus('under "Log format"');
    expect(await chosen("Encoding", "#refused")).toBe("utf-8");
    await page.type(refused("Log format"), "$time_iso8601 $remote_addr $uri\n");
    await loaded("Read 2 events from own.log");
    expect(await rowsOf(page, "top")).toEqual([["/tea", "2", "2"]]);
  });

  it("warns of dates in both orders, and keeps the users of files after one with none", async () => {
    await uploadAll({
      "bare.csv": "time,item\n2026-02-13,tea\n",
      "mixed.csv": "user,time,item\nann,13/02/2026,tea\nbo,02/14/2026,tea\n",
    });
    await loaded("mixed.csv has some dates day-first and some month-first");
    expect(await textOf("#status")).toContain("No user column was found in bare.csv.");
    expect(await counts()).toEqual(["2", "3"]);
  });

  it("loads a file with no user column, and offers the file's own columns", async () => {
    await upload(
      "till.csv",
      "day,buyer,shop,paid\n2026-01-01,a,north,2\n2026-01-01,b,north,3\n2026-01-02,a,south,4\n",
    );
    await loaded('column under "User"');
    expect(await tilesOf(page)).toEqual({ Events: "3" });
    expect(await textsIn(page, `${control("User")} option`)).toEqual([
      "None",
      "day",
      "buyer",
      "shop",
      "paid",
    ]);
    await pick(page, "User", "buyer");
    await pick(page, "Value", "paid");
    await page.click(control("by shop"));
    await page.waitForSelector(`${panel("by-shop")} td`);
    expect(await rowsOf(page, "by-shop")).toEqual([
      ["north", "2", "2", "5.00"],
      ["south", "1", "1", "4.00"],
    ]);
  });

  it("keeps the other settings and the filters when one setting changes", async () => {
    await settled(page);
    await page.click(control("row north"));
    await page.select(control("Encoding"), "windows-1252");
    await page.select(control("Time zone"), "Asia/Kolkata");
    await untilText(page, ".period", "Asia/Kolkata");
    await loaded("Read 3 events");
    expect(await Promise.all(["User", "Value", "Encoding"].map((label) => chosen(label)))).toEqual([
      "buyer",
      "paid",
      "windows-1252",
    ]);
    expect(await rowsOf(page, "by-shop")).toEqual([["north", "2", "2", "5.00"]]);
    await page.click(control("remove shop north"));
  });

  it.each([
    ["empty.csv", "", "empty"],
    ["cut.csv.gz", gzipSync(CSV).subarray(0, 40), "gzip"],
    ["timeless.csv", "user,colour\nann,red\n", 'pick it under "Time"'],
  ])("names %s and its fault, and stays dark", async (name, contents, cause) => {
    await upload(name, contents);
    await untilText(page, "#status.error", `${name}: `);
    expect(await textOf("#status")).toContain(cause);
    expect([await textOf("h1"), await chosen("User", "#settings")]).toEqual(["till.csv", "buyer"]);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(
      "rgb(17, 21, 28)",
    );
  });

  it("names a long load, dims the old figures, and can be cancelled", async () => {
    await page.evaluate(() => {
      const rows = new Blob(["ann,2026-01-01T10:00:00Z\n".repeat(40_000)]);
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["user,time\n", ...Array(1000).fill(rows)], "long.csv"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    });
    await untilStatus("Reading long.csv: ");
    expect(await page.$eval("#dashboard", (main) => getComputedStyle(main).opacity)).toBe("0.35");
    await page.click("#cancel");
    await loaded("Cancelled");
    expect([await textOf("h1"), await chosen("User"), await isVisible("#cancel")]).toEqual([
      "till.csv",
      "buyer",
      false,
    ]);
    await pick(page, "Range", "today");
    expect((await tilesOf(page)).Users).toBe("1");
  });

  it("brings the sample back", async () => {
    await page.click("#sample");
    await loaded("from a generated sample");
    expect([await chosen("Range"), await isVisible("#sample")]).toEqual(["all", false]);
  });

  it("does not bring another file's filter back on Back or Reload", async () => {
    await upload("cups.csv", "user,time,item\nann,2026-01-02,cup\nbo,2026-01-02,pot\n");
    await loaded("from cups.csv");
    for (const key of ["row cup", "negate item cup"]) {
      await page.click(control(key));
      await settled(page);
    }
    await page.reload();
    await loaded("from a generated sample");
    expect([await textsIn(page, ".chip"), await page.evaluate(() => location.search)]).toEqual([[], ""]);
    await page.evaluate(
      () =>
        new Promise((resolve) => {
          addEventListener("popstate", () => resolve(), { once: true });
          history.back();
        }),
    );
    await loaded("from a generated sample");
    expect(await textsIn(page, ".chip")).toEqual([]);
    await page.click(control("row DE"));
    await page.reload();
    await loaded("from a generated sample");
    expect(await textsIn(page, ".chip"), "the sample's own filter stays").toEqual(["country is DE×"]);
    await page.click(control("remove country DE"));
  });

  it("puts the figures before the console on a phone", async () => {
    await page.setViewport({ width: 375, height: 700 });
    const topOf = (selector) =>
      page.$eval(selector, (element) => element.getBoundingClientRect().top + scrollY);
    expect(await topOf(".tile")).toBeLessThan(500);
    expect(await topOf("#console")).toBeGreaterThan(await topOf(".dashboard > footer"));
    await page.setViewport({ width: 1280, height: 900 });
  });

  it("has a console with help, hints that run, long replies that open, and clear", async () => {
    await page.type("#command", "clear\nhelp\n");
    const lastDay = shopEvents().filter(({ time, user }) => time.startsWith("2026-03-22") && /^u/.test(user));
    const users = new Set(lastDay.map(({ user }) => user)).size;
    expect(await replyTo(() => page.click(".hint[data-key^=BITCOUNT]"))).toBe(`(integer) ${users}`);
    expect(await ask('SET greeting "<b>hello\\xff</b>"')).toBe("OK");
    expect(await ask("get greeting")).toBe('"<b>hello\\xff</b>"');
    expect(await ask("SADD greeting x")).toMatch("(error) WRONGTYPE");
    expect(await ask("KEYS *:users:2026-01-??")).toMatch(/\n12\) "[^\n]*\nShow all 20 lines$/);
    await page.click(".reply button");
    expect((await textsIn(page, "#log .reply")).at(-1)).toMatch(/\n20\) "[^\n]*"$/);
    expect(await ask("INFO keyspace"), "the last hours and minutes stay").toContain("expires=0");
    expect(await ask("FLUSHALL")).toBe("OK");
    await vi.waitFor(async () => expect((await tilesOf(page)).Users).toBe("0"), 10_000);
    await page.type("#command", "clear\n");
    expect(await textOf("#log")).toBe("");
  });

  it("asked only for its own files", () => {
    const own = ["", "bundle/style.css", "bundle/page.js", "bundle/worker.js"].map(
      (path) => `GET ${origin}${path}`,
    );
    const made = requests.filter((request) => !request.startsWith("GET data:"));
    // A reload asks for the page with its view in the query.
    expect(new Set(made.map((request) => request.replace(/\/\?[\w.]+=\w+$/, "/")))).toEqual(new Set(own));
    expect(faults).toEqual([]);
  });
});
