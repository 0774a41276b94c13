// The live dashboard in real browsers, checked against the library's own answers.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import Papa from "papaparse";
import type { Browser, Page } from "puppeteer-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { loadSubject } from "../../src/dashboard/files/load.js";
import { handlerFor } from "../../src/http/dashboard.js";
import { dashboardHandler } from "../../src/http/index.js";
import { FORMULA, MARKUP, NOW, OPTIONS, shopSite } from "../dashboard/shop.js";
import { sourceOf } from "../report/support.js";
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

const MONTH = { from: "2026-02-21", to: "2026-03-22" };
const WEEK = { from: "2026-03-16", to: "2026-03-22" };
const folder = temporaryFolder();
const handlers = new Map();
let isDown = false;
let site: Analytics;
let browser: Browser;
let page: Page;
let faults: string[];

const server = createServer(async ({ url, headers, socket }, outgoing) => {
  const request = new Request(`http://127.0.0.1${url}`, { headers });
  const handle = handlers.get(new URL(request.url).pathname);
  if (isDown || !handle) return socket.destroy();
  const response = await handle(request);
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
});
const origin = () => `http://127.0.0.1:${server.address().port}`;

beforeAll(async () => {
  site = await shopSite();
  await once(server.listen(0, "127.0.0.1"), "listening");
});
afterAll(() => server.close().closeAllConnections());

async function visit(query = "", on = site) {
  handlers.set("/admin/stats", dashboardHandler(on, { password: null, title: MARKUP }));
  await page.goto(`${origin()}/admin/stats${query}`);
  await settled(page);
}

async function click(selector) {
  await page.click(selector);
  await settled(page);
}

async function saved(selector, name, extension, { from, to } = WEEK) {
  const session = await browser.target().createCDPSession();
  await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
  const path = join(folder, `${name}-${from}-${to}.${extension}`);
  await page.click(selector);
  await vi.waitUntil(() => existsSync(path) && readFileSync(path).length > 0, 10_000);
  return readFileSync(path, "utf8");
}

const money = (sum) =>
  sum ? sum.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 }) : "0";
const bodyOf = async (id) => (await textsIn(page, `${panel(id)} .body`))[0];
const tipOf = (id) => textsIn(page, `${panel(id)} .tip:not([hidden]) :is(strong, b)`);
const search = () => page.evaluate(() => location.search);

async function expectTotals(selection) {
  const days = await site.series(selection);
  const total = (field) => days.reduce((sum, day) => sum + day[field], 0);
  const expected = [await site.uniques(selection), total("newUsers"), total("events")].map(whole);
  await vi.waitFor(
    async () => expect(await tilesOf(page)).toEqual([...expected, money(total("sum"))]),
    10_000,
  );
}

function useBrowser(name) {
  beforeAll(async () => {
    browser = await launch(name, newProfile(folder));
  });
  afterAll(() => browser?.close());
  beforeEach(async () => {
    isDown = false;
    page = await browser.newPage();
    await page.setViewport({ width: 1200, height: 900 });
    faults = watchFaults(page);
  });
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
}

describe.each(BROWSERS)("the dashboard in %s", (name) => {
  useBrowser(name);

  it("shows the library's figures, keeps users' text as text, and asks only its own path", async () => {
    const requests = [];
    page.on("request", (request) => requests.push(request.url().split("?")[0]));
    await visit();
    await expectTotals(MONTH);
    const [now, before] = [
      await site.uniques(MONTH),
      await site.uniques({ from: "2026-01-22", to: "2026-02-20" }),
    ];
    expect((await textsIn(page, ".change"))[0]).toBe(
      `▲ ${((100 * (now - before)) / before).toFixed(1)}% from ${whole(before)}`,
    );
    const channels = await site.breakdown({ ...MONTH, by: "channel" });
    expect(await rowsOf(page, "by-channel")).toEqual(
      channels.map((row) => [row.name ?? "(none)", whole(row.users), whole(row.events), money(row.sum)]),
    );
    expect(channels.map((row) => row.name)).toEqual(expect.arrayContaining([MARKUP, FORMULA, null]));
    const listed = (items) => items.map(({ item, count }) => [item, whole(count)]);
    expect(await rowsOf(page, "top")).toEqual(listed(await site.top(MONTH)));
    expect(await rowsOf(page, "trending")).toEqual(listed(await site.top({ minutes: 60 })));
    expect(await textsIn(page, ".online b")).toEqual([whole(await site.online())]);
    const active = await Promise.all([MONTH.to, WEEK.from, MONTH.from].map((from) => site.uniques({ from })));
    expect(await tilesOf(page, "active")).toEqual(active.map(whole));
    const { count, sum, mean, percentiles } = await site.stats({
      ...MONTH,
      percentiles: [50, 75, 90, 95, 99],
    });
    expect((await rowsOf(page, "values")).map(([, value]) => value)).toEqual([
      whole(count),
      ...[sum, mean, ...percentiles].map(money),
    ]);
    const [{ size, retained }] = await site.cohorts({ ...MONTH, by: "week" });
    const shares = retained.map((users) => `${((100 * users) / size).toFixed(0)}%`);
    expect((await rowsOf(page, "cohorts"))[0]).toEqual(["Feb 16, 2026", whole(size), ...shares]);

    expect(await textsIn(page, "h1")).toEqual([MARKUP]);
    expect(await page.$("img")).toBeNull();
    expect(new Set(requests.filter((url) => !url.startsWith("data:")))).toEqual(
      new Set([`${origin()}/admin/stats`]),
    );
  });

  it("narrows by range, event and rows, with the view in the URL for Back and for sharing", async () => {
    await visit();
    await pick(page, "Range", "7d");
    await expectTotals(WEEK);
    await click(`${panel("by-country")} ${control("row DE")}`);
    await click(`${panel("by-channel")} ${control("row search")}`);
    await click(`${panel("events")} ${control("row cart")}`);
    const narrow = { ...WEEK, event: "cart", where: { country: "DE", channel: "search" } };
    await expectTotals(narrow);
    expect(await search()).toBe("?range=7d&where.country=DE&where.channel=search&event=cart");
    expect(await textsIn(page, `${panel("cohorts")} .note`)).toEqual([
      expect.stringContaining("Not filtered by event or country or channel."),
    ]);

    await page.evaluate(() => history.back());
    await expectTotals({ ...narrow, event: undefined });
    await click(`.chip${control("country is DE")}`);
    await expectTotals({ ...WEEK, where: { channel: "search" } });
    await visit("?range=7d&where.country=DE&where.channel=search&event=cart");
    await expectTotals(narrow);
    await visit();
    await click(`${panel("by-channel")} ${control("row (none)")}`);
    await expectTotals({ ...MONTH, where: { channel: null } });
  });

  it("gives a chart's exact values to the pointer and the keyboard", async () => {
    await visit("?range=7d");
    const days = await site.series(WEEK);
    const reading = (label, at) => [label, whole(days[at].users), whole(days[at].newUsers)];
    await page.waitForSelector(`${panel("users")} .ct-point`);
    await page.hover(`${panel("users")} .chart`);
    expect(await tipOf("users")).toEqual(reading("Thu, Mar 19, 2026", 3));
    await page.mouse.move(0, 0);
    expect(await tipOf("users")).toEqual([]);
    await page.focus(`${panel("users")} .chart`);
    for (const key of ["Home", "ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
    expect(await tipOf("users")).toEqual(reading("Tue, Mar 17, 2026", 1));
    expect(await page.evaluate(() => document.activeElement.ariaValueText)).toBe(
      `Tue, Mar 17, 2026: Users ${days[1].users}, New users ${days[1].newUsers}`,
    );
  });
});

describe("the dashboard's other parts", () => {
  useBrowser("Chromium");

  it("lets the reader put a funnel together", async () => {
    await visit();
    await pick(page, "Step 1", "purchase");
    await pick(page, "Step 2", "view");
    const users = async () => (await rowsOf(page, "funnel")).map((row) => row[1]);
    const events = ["purchase", "view"];
    const seen = new Set();
    for (const [order, options] of [
      ["", {}],
      ["ordered", { ordered: true }],
      ["86400000", { ordered: true, within: 86_400_000 }],
    ]) {
      await pick(page, "Order", order);
      expect(await users()).toEqual((await site.funnel({ ...MONTH, events, ...options })).map(whole));
      seen.add(String(await users()));
    }
    expect(seen.size).toBe(3);
    await pick(page, "Step 1", "");
    expect(await users()).toEqual([whole(await site.uniques({ ...MONTH, event: "view" }))]);
  });

  it("follows cohorts from one event to another", async () => {
    await visit();
    await pick(page, "Started with", "cart");
    await pick(page, "Came back for", "purchase");
    await pick(page, "Came back", "true");
    const asked = { startEvent: "cart", returnEvent: "purchase", unbounded: true };
    const [{ size, retained }] = await site.cohorts({ ...MONTH, by: "week", ...asked });
    const titles = await page.$$eval(".cohorts tr:first-child .heat", (cells) =>
      cells.map((cell) => cell.title),
    );
    expect(titles).toEqual(retained.map((users) => `${users} of ${size}`));
  });

  it("works by keyboard, and keeps the focus where it was", async () => {
    await visit();
    const focused = () => page.evaluate(() => document.activeElement.dataset.key);
    while ((await focused()) !== "row US") await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await expectTotals({ ...MONTH, where: { country: "US" } });
    await settled(page);
    expect(await focused()).toBe("row US");
    await page.focus("[name=from]");
    await page.keyboard.type("03162026");
    await expectTotals({ ...WEEK, where: { country: "US" } });
    await page.focus(`${panel("top")} .more`);
    await page.keyboard.press("Space");
    await untilText(page, `${panel("top")} .more`, "Show fewer");
    expect(await rowsOf(page, "top")).toHaveLength((await site.top({ ...WEEK, limit: 100 })).length);
  });

  it("downloads each table as CSV, and the whole as JSON", async () => {
    await visit("?range=7d&step=view&step=cart");
    const sheets = {};
    const ids = await page.$$eval(".card", (cards) => cards.map((card) => card.dataset.panel));
    for (const id of ids) {
      sheets[id] = Papa.parse(await saved(`${panel(id)} ${control("CSV")}`, id, "csv"), {
        skipEmptyLines: true,
      }).data;
      expect(sheets[id].length, id).toBeGreaterThan(1);
      // Chromium drops downloads that come more than ten a second.
      await new Promise((resolve) => setTimeout(resolve, 120));
    }
    const days = await site.series(WEEK);
    expect(sheets.users.slice(1)).toEqual(
      days.map((day) => [day.period, String(day.users), String(day.newUsers)]),
    );
    expect(sheets["by-channel"].map(([name]) => name)).toEqual(
      expect.arrayContaining([MARKUP, `'${FORMULA}`]),
    );

    const { panels, ...view } = JSON.parse(await saved(control("Download JSON"), "dashboard", "json"));
    expect(view).toEqual({ title: MARKUP, timeZone: "UTC", ...WEEK, by: "day", event: null, where: {} });
    expect(Object.keys(panels)).toEqual(ids);
    expect(panels).toMatchObject({ users: days, top: await site.top(WEEK) });
  });

  it("says what a file's load left out and which period is unfinished, in its downloads too", async () => {
    const text = "user,time,item\nann,2026-03-02 10:00,tea\nbo,2026-03-03 11:00,tea\n,2026-03-03 12:00,tea\n";
    const { subject, loaded } = await loadSubject([sourceOf(text)], {}, {});
    handlers.set("/file", handlerFor(subject, null));
    await page.goto(`${origin()}/file`);
    await settled(page);
    const note = expect.stringMatching(/^1 event \(33.3%\) has no user/);
    expect(await page.$eval(".left-out", (list) => list.checkVisibility() && list.textContent)).toEqual(note);
    const json = await saved(control("Download JSON"), "dashboard", "json", loaded.range);
    expect(JSON.parse(json).notes).toEqual([note]);
    const csv = await saved(`${panel("cohorts")} ${control("CSV")}`, "cohorts", "csv", loaded.range);
    const { data } = Papa.parse(csv, { header: true, skipEmptyLines: true });
    expect(data.map((row) => row.Unfinished)).toEqual(["After 1", "Users"]);
  });

  it("fits 320 px in dark mode, with large figures and long names, and answers a touch", async () => {
    const large = await shopSite(OPTIONS, 40);
    const long = "long".repeat(40);
    await large.track({
      user: "a",
      event: long,
      item: long,
      value: 98_765_432_109.87,
      props: { channel: long },
    });
    await page.setViewport({ width: 320, height: 700, hasTouch: true });
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    await visit(`?range=today&step=view&step=${long}`, large);
    await page.waitForSelector(`${panel("online")} .ct-point`);
    const clipped = await page.$$eval("main :is(b, td, th, select, input, button, p, text)", (all) =>
      all
        .filter((each) => !each.closest(".cohorts"))
        .filter((each) => {
          const { left, right } = each.getBoundingClientRect();
          const box = (each.closest(".scroll, .card") ?? document.body).getBoundingClientRect();
          return right > left && (left < box.left - 1 || right > box.right + 1);
        })
        .map((each) => each.textContent),
    );
    expect(clipped).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(
      "rgb(17, 21, 28)",
    );

    await page.tap(`${panel("users")} .chart`);
    const [label, users] = await tipOf("users");
    const hour = `2026-03-22T${label.slice(-5)}:00Z`;
    expect(users).toBe(whole((await large.series({ from: hour, to: hour, by: "hour" }))[0].users));
  });

  it("prints every panel, dark on white and with no chart cut off", async () => {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    await visit("?range=all&cohorts=day");
    await page.setViewport({ width: 700, height: 900 });
    await page.emulateMediaType("print");
    const isWhole = (all) => all.map((body) => body.offsetHeight > 0 && body.scrollWidth <= body.clientWidth);
    expect(await page.$$eval(".card .body", isWhole)).toEqual(Array(13).fill(true));
    expect(await page.evaluate(() => getComputedStyle(document.body).color)).toBe("rgb(24, 33, 47)");
  });

  it("says which option turns each panel on", async () => {
    await visit("", await shopSite({}, 40));
    expect(await bodyOf("breakdowns")).toContain("dimensions");
    expect(await bodyOf("values")).toContain("values: true");
    expect(await bodyOf("online")).toContain("keepEvents");
    expect(await bodyOf("trending")).toContain("keepEvents");
    expect(await textsIn(page, `${panel("funnel")} .note`)).toEqual([
      expect.stringContaining("keepEvents: true"),
    ]);
    expect(await textsIn(page, `${control("By")} :disabled`)).toEqual(["hour (needs keepEvents)"]);
    expect(await page.$(".refused")).toBeNull();
  });

  it("shows a refusal in its own panel only", async () => {
    await visit("?range=30d&by=hour", await shopSite({ ...OPTIONS, keepEvents: false }));
    expect(await page.$$eval(".refused", (all) => all.map((body) => body.parentNode.dataset.panel))).toEqual([
      "users",
      "events-over-time",
    ]);
    await expectTotals(MONTH);
  });

  it("shows what HyperLogLog can count, and a site with no events yet", async () => {
    const rough = await shopSite({ counting: "hll" }, 40);
    await visit("", rough);
    expect((await tilesOf(page))[0]).toBe(whole(await rough.uniques(MONTH)));
    expect(await bodyOf("cohorts")).toContain("counting");
    expect(await page.$(".refused")).toBeNull();
    await visit("", new Analytics(OPTIONS));
    expect(await tilesOf(page)).toEqual(["0", "0", "0", "0"]);
    expect(await page.$(".refused")).toBeNull();
  });

  it("refreshes by itself behind its password, and says when it has lost the server", async () => {
    const live = new Analytics({ now: () => NOW });
    handlers.set("/", dashboardHandler(live, { password: "sésame" }));
    await page.goto(origin().replace("//", `//ann:${encodeURIComponent("sésame")}@`));
    await settled(page);
    await pick(page, "Range", "today");
    await live.track({ user: "ann" });
    await untilText(page, ".online b", "1");
    isDown = true;
    await untilText(page, ".alert", "Lost the server");
    expect(await textsIn(page, ".online b")).toEqual(["1"]);
    await live.track({ user: "bo" });
    isDown = false;
    await untilText(page, ".tile b", "2");
    await settled(page);
    expect(await textsIn(page, ".alert")).toEqual([""]);
  });
});
