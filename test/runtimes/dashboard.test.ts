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
import { duration } from "../../src/dashboard/page/format.js";
import { handlerFor } from "../../src/http/dashboard.js";
import { dashboardHandler } from "../../src/http/index.js";
import { FORMULA, MARKUP, NOW, OPTIONS, shopSite } from "../dashboard/shop.js";
import { webSite } from "../dashboard/web-site.js";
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
/** While it is set, answers wait for it. */
let held: Promise<void> | undefined;
let site: Analytics;
let browser: Browser;
let page: Page;
let faults: string[];

const server = createServer(async ({ url, headers, socket }, outgoing) => {
  const request = new Request(`http://127.0.0.1${url}`, { headers });
  const handle = handlers.get(new URL(request.url).pathname);
  if (isDown || !handle) return socket.destroy();
  const response = await handle(request);
  await held;
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
});
const origin = () => `http://127.0.0.1:${server.address().port}`;

beforeAll(async () => {
  site = await shopSite();
  await once(server.listen(0, "127.0.0.1"), "listening");
});
afterAll(() => server.close().closeAllConnections());

async function show(subject, query = "") {
  handlers.set("/admin/stats", handlerFor({ title: MARKUP, ...subject }, null));
  await page.goto(`${origin()}/admin/stats${query}`);
  await settled(page);
}

const visit = (query = "", on = site) => show({ site: on }, query);

/** Has a live page refresh now, as it does when its tab comes back into sight. */
const wake = () => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));

/** Holds back all answers while the reader acts, and then lets them come. */
async function withLateAnswers(act) {
  let release: () => void;
  held = new Promise((resolve) => {
    release = resolve;
  });
  await wake();
  await act().finally(release);
  await settled(page);
}

async function click(selector) {
  await page.click(selector);
  await settled(page);
}

async function saved(selector, name) {
  const session = await browser.target().createCDPSession();
  await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
  const path = join(folder, name);
  await page.click(selector);
  await vi.waitUntil(() => existsSync(path) && readFileSync(path).length > 0, 10_000);
  return readFileSync(path, "utf8");
}

const money = (sum) =>
  sum ? sum.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 }) : "0";
const bodyOf = async (id) => (await textsIn(page, `${panel(id)} .body`))[0];
const cardTitles = () => textsIn(page, ":is(.rankings, .wide) > .card:not([hidden]) h2");
const tab = (id) => click(control(`tab ${id}`));
const spelt = (rows) =>
  rows.map((row) => [
    row.item ?? row.name ?? "(none)",
    whole(row.users),
    whole(row.count ?? row.events),
    money(row.sum),
  ]);
const tipOf = (id) => textsIn(page, `${panel(id)} .tip:not([hidden]) :is(strong, b)`);
const search = () => page.evaluate(() => location.search);

async function expectTotals(selection) {
  const days = await site.series(selection);
  const [{ visits, bounces }] = await site.visits(selection);
  const expected = {
    Users: whole(await site.uniques(selection)),
    Visits: whole(visits),
    Events: whole(days.reduce((sum, day) => sum + day.events, 0)),
    "Bounce rate": `${((100 * bounces) / visits).toFixed(1)}%`,
  };
  await vi.waitFor(async () => expect(await tilesOf(page)).toMatchObject(expected), 10_000);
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
    const channels = await site.breakdown({ ...MONTH, by: "channel", sort: "users" });
    expect(await rowsOf(page, "by-channel")).toEqual(spelt(channels));
    expect(channels.map((row) => row.name)).toEqual(expect.arrayContaining([MARKUP, FORMULA, null]));
    expect(await rowsOf(page, "top")).toEqual(spelt(await site.top({ ...MONTH, sort: "users", limit: 8 })));
    await tab("exits");
    const exits = await site.visits({ ...MONTH, by: "exitItem", limit: 8 });
    expect((await rowsOf(page, "exits")).map((row) => row.slice(0, 2))).toEqual(
      exits.map(({ name, visits }) => [name, whole(visits)]),
    );
    await tab("trending");
    const trending = await site.top({ minutes: 60, sort: "users", limit: 8 });
    expect((await rowsOf(page, "trending")).map(([item]) => item)).toEqual(trending.map(({ item }) => item));
    expect(await textsIn(page, ".online b")).toEqual([whole(await site.online())]);
    await tab("values");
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
    expect(await textsIn(page, ".cohorts tr:first-child .unfinished")).toEqual([whole(size), shares.at(-1)]);
    await tab("active");
    const active = await Promise.all([MONTH.to, WEEK.from, MONTH.from].map((from) => site.uniques({ from })));
    expect(await textsIn(page, `${panel("active")} .facts b`)).toEqual(active.map(whole));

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

    await page.evaluate(() => history.back());
    await expectTotals({ ...narrow, event: undefined });
    await click(control("negate country DE"));
    await expectTotals({ ...WEEK, where: { country: { not: "DE" }, channel: "search" } });
    await click(control("remove country DE"));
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
    await page.waitForSelector(`${panel("chart")} .ct-point`);
    await page.hover(`${panel("chart")} .chart`);
    expect(await tipOf("chart")).toEqual(reading("Thu, Mar 19, 2026", 3));
    await page.mouse.move(0, 0);
    expect(await tipOf("chart")).toEqual([]);
    await page.focus(`${panel("chart")} .chart`);
    for (const key of ["Home", "ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
    expect(await tipOf("chart")).toEqual(reading("Tue, Mar 17, 2026", 1));
    expect(await page.evaluate(() => document.activeElement.ariaValueText)).toBe(
      `Tue, Mar 17, 2026: Users ${days[1].users}, New users ${days[1].newUsers}`,
    );
    await page.keyboard.press("End");
    expect((await tipOf("chart"))[0]).toBe("Sun, Mar 22, 2026 (part of the day)");
    await click(control("Visits"));
    await page.focus(`${panel("chart")} .chart`);
    await page.keyboard.press("Home");
    const [{ visits }] = await site.visits({ ...WEEK, by: "day" });
    expect(await tipOf("chart")).toEqual(["Mon, Mar 16, 2026", whole(visits)]);
  });

  it("keeps a date that is being typed, and a funnel that is being edited, from late answers", async () => {
    await visit("?from=2026-03-01&to=2026-03-22");
    const entries = await page.evaluate(() => history.length);
    await page.focus("[name=from]");
    await withLateAnswers(() => page.keyboard.type("121620"));
    await page.keyboard.type("25");
    await expectTotals({ from: "2025-12-16", to: MONTH.to });
    expect(await page.$eval("[name=from]", (input) => input.value)).toBe("2025-12-16");
    expect(await page.evaluate(() => history.length)).toBe(entries + 1);

    await withLateAnswers(async () => {
      for (const [at, event] of ["view", "cart", "purchase"].entries())
        await page.select(control(`Step ${at + 1}`), event);
      await page.select(control("Step 2"), "");
    });
    expect((await rowsOf(page, "funnel")).map(([step]) => step)).toEqual(["1. view", "2. purchase"]);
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
      ["any", {}],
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

  it("groups a web site's panels, filters all of them by a page, and says what daily ids mean", async () => {
    const web = await webSite();
    await visit("?range=7d&step=pageview&step=signup", web);
    expect(await cardTitles()).toEqual(["Pages", "Sources", "Devices", "Events", "Funnel", "Retention"]);
    expect(await textsIn(page, ".rankings .tabs button")).toEqual(
      "Top Entry Exit Trending Source Medium Campaign Browser OS Device Names Values".split(" "),
    );
    await click(control("row /pricing"));
    await click(control("row (direct)"));
    expect(await textsIn(page, ".chip")).toEqual(["page is /pricing×", "source is (direct)×"]);
    const narrow = { from: "2026-03-13", to: "2026-03-19", item: "/pricing", where: { source: null } };
    expect((await tilesOf(page)).Users).toBe(whole(await web.uniques(narrow)));
    const [{ users, medianTime }] = await web.conversion({ ...narrow, events: ["pageview", "signup"] });
    expect((await rowsOf(page, "funnel")).map((row) => row[1])).toEqual(users.map(whole));
    expect((await textsIn(page, `${panel("funnel")} .facts b`))[1]).toBe(duration(medianTime));
    expect((await rowsOf(page, "cohorts")).map((row) => row[1])).toEqual(
      (await web.cohorts(narrow)).filter(({ size }) => size > 0).map(({ size }) => whole(size)),
    );
    for (const id of ["totals", "funnel", "cohorts"]) expect(await bodyOf(id)).toContain("a new id each day");
    expect(await bodyOf("totals")).toContain("Changes are against Mar 6 to Mar 12, 2026 at 14:20.");
    await visit("?step=view&step=cart");
    expect((await textsIn(page, "main"))[0]).not.toContain("a new id each day");
  });

  it("sorts a ranking by any column, either way", async () => {
    await visit();
    const all = await site.breakdown({ ...MONTH, by: "country", sort: "sum", limit: 100 });
    const sortBy = (head) => click(`${panel("by-country")} ${control(`sort ${head}`)}`);
    await sortBy("Sum");
    expect(await rowsOf(page, "by-country")).toEqual(spelt(all.slice(0, 8)));
    await sortBy("Sum");
    expect(await rowsOf(page, "by-country")).toEqual(spelt(all.toReversed().slice(0, 8)));
    expect(await textsIn(page, "[aria-sort=ascending]")).toEqual(["Sum"]);
    await sortBy("Country");
    expect((await rowsOf(page, "by-country"))[0][0]).toBe("AU");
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
    await page.focus(`${panel("top")} .more`);
    await page.keyboard.press("Space");
    await untilText(page, `${panel("top")} .more`, "Show fewer");
    expect(await rowsOf(page, "top")).toHaveLength(
      (await site.top({ ...MONTH, where: { country: "US" }, limit: 100 })).length,
    );
  });

  it("downloads each table in full as CSV, under the view's name, and the whole as JSON", async () => {
    await visit("?range=7d&step=view&step=cart&not.where.country=JP");
    const [narrow, VIEW] = [
      { ...WEEK, where: { country: { not: ["JP"] } } },
      "2026-03-16-2026-03-22-country-is-not-JP",
    ];
    const names = {
      totals: "totals",
      chart: "users-by-day",
      top: "item-by-users",
      "by-channel": "channel-by-users",
      "by-country": "country-by-users",
      events: "event-by-users",
      funnel: "funnel-in-order",
      cohorts: "cohorts-by-day-from-any-to-any",
    };
    const sheets = {};
    for (const [id, name] of Object.entries(names)) {
      const link = id === "totals" ? control("Totals as CSV") : `${panel(id)} ${control("CSV")}`;
      sheets[id] = Papa.parse(await saved(link, `${name}-${VIEW}.csv`), { skipEmptyLines: true }).data;
      expect(sheets[id].length, id).toBeGreaterThan(1);
      // Chromium drops downloads that come more than ten a second.
      await new Promise((resolve) => setTimeout(resolve, 120));
    }
    const items = await site.top({ ...narrow, sort: "users", limit: 1000 });
    expect(items.length).toBeGreaterThan(10);
    expect(sheets.top.slice(1).map((row) => Number(row[2]))).toEqual(items.map(({ count }) => count));
    const days = await site.series(narrow);
    expect(sheets.chart.slice(1)).toEqual(
      days.map((day, at) => [day.period, String(day.users), String(day.newUsers), at < 6 ? "whole" : "part"]),
    );
    expect(sheets["by-channel"].map(([name]) => name)).toEqual(
      expect.arrayContaining([MARKUP, `'${FORMULA}`]),
    );

    const { panels, ...view } = JSON.parse(
      await saved(control("This view as JSON"), `dashboard-${VIEW}.json`),
    );
    expect(view).toEqual({ title: MARKUP, timeZone: "UTC", ...narrow, by: "day" });
    expect(Object.keys(panels)).toEqual(["online", ...Object.keys(names)]);
    expect(panels.chart).toMatchObject(days);
  });

  it("says what a file's load left out and which period is unfinished, in its downloads too", async () => {
    const text = "user,time,item\nann,2026-03-02 10:00,tea\nbo,2026-03-03 11:00,tea\n,2026-03-03 12:00,tea\n";
    const { subject } = await loadSubject([sourceOf(text)], {});
    await show(subject);
    const note = expect.stringMatching(/^1 event \(33.3%\) has no user/);
    expect(await page.$eval(".left-out", (list) => list.checkVisibility() && list.textContent)).toEqual(note);
    const json = await saved(control("This view as JSON"), "dashboard-2026-03-02-2026-03-03.json");
    expect(JSON.parse(json).notes).toEqual([note]);
    const csv = await saved(
      `${panel("cohorts")} ${control("CSV")}`,
      "cohorts-by-day-from-any-to-any-2026-03-02-2026-03-03.csv",
    );
    const { data } = Papa.parse(csv, { header: true, skipEmptyLines: true });
    expect(data.map((row) => row.Unfinished)).toEqual(["Users, After 1", "Users"]);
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
    await page.waitForSelector(`${panel("chart")} .ct-point`);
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

    await page.tap(`${panel("chart")} .chart`);
    const [label, users] = await tipOf("chart");
    const hour = `2026-03-22T${/\d\d:\d\d/.exec(label)[0]}:00Z`;
    expect(users).toBe(whole((await large.series({ from: hour, to: hour, by: "hour" }))[0].users));
  });

  it("prints every panel, dark on white and with no chart cut off", async () => {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    await visit("?range=all&cohorts=day&step=view");
    await page.setViewport({ width: 700, height: 900 });
    await page.emulateMediaType("print");
    const isWhole = (all) => all.map((body) => body.offsetHeight > 0 && body.scrollWidth <= body.clientWidth);
    expect(await page.$$eval(".card .body", isWhole)).toEqual(Array(8).fill(true));
    expect(await page.evaluate(() => getComputedStyle(document.body).color)).toBe("rgb(24, 33, 47)");
  });

  it.each([
    [{}, ["Users", "New users", "Events", "Next-day retention"], ["Items", "Events", "Funnel", "Retention"]],
    [{ counting: "hll" }, ["Users", "Events"], ["Items", "Events", "Activity"]],
  ])("with %j, offers only what can be answered", async (options, tiles, cards) => {
    const plain = await shopSite(options, 40);
    await visit("?step=view&step=cart", plain);
    expect(Object.keys(await tilesOf(page))).toEqual(tiles);
    expect((await tilesOf(page)).Users).toBe(whole(await plain.uniques(MONTH)));
    expect(await cardTitles()).toEqual(cards);
    expect(await textsIn(page, `${control("By")} option`)).toEqual(["by day", "by week", "by month"]);
    expect(await page.$(".refused")).toBeNull();
  });

  it("shows a refusal in its own panel only, in a reader's words", async () => {
    await visit("?range=30d&by=hour", await shopSite({ ...OPTIONS, keepEvents: false }));
    expect(await textsIn(page, ".refused")).toEqual([
      "This detail is known only from 2026-03-16 on. Pick a later range to see it.",
    ]);
    expect(await textsIn(page, ".alert, .state")).toEqual(["Live", ""]);
    expect((await tilesOf(page)).Users).toBe(whole(await site.uniques(MONTH)));
  });

  it("shows the line to add until the first event comes, and then no empty panel", async () => {
    const fresh = new Analytics({ now: () => NOW, ...OPTIONS });
    const seen = () =>
      page.$$eval("main :is(h1, h2, .state, pre, .waiting, button, select)", (all) =>
        all.filter((each) => each.checkVisibility()).map((each) => each.textContent),
      );
    await show({ site: fresh, title: "New", setup: MARKUP });
    expect(await seen()).toEqual([
      "New",
      "Live",
      "Nothing is recorded yet",
      MARKUP,
      expect.stringContaining("Waiting"),
    ]);
    await fresh.track({ user: "ann", item: "mug" });
    await wake();
    await untilText(page, ".tile b", "1");
    await settled(page);
    expect(await seen()).not.toContain("Nothing is recorded yet");
    expect(await cardTitles()).toEqual(["Items"]);
  });

  it("keeps and dims its figures if the store fails after the outline has come", async () => {
    const failing = await shopSite(OPTIONS, 40);
    await visit("", failing);
    const [tiles, rows] = [await tilesOf(page), await rowsOf(page, "top")];
    const spies = ["series", "top"].map((name) =>
      vi.spyOn(failing, name).mockRejectedValue(new Error("raw")),
    );
    await pick(page, "Range", "7d");
    expect([await tilesOf(page), await rowsOf(page, "top")]).toEqual([tiles, rows]);
    expect(await textsIn(page, ".state, .alert")).toEqual([
      "Not live",
      expect.stringMatching(/^The store does not answer\. These figures are from .* Trying again…$/),
    ]);
    expect((await textsIn(page, "main"))[0]).not.toContain("raw");
    await page.waitForFunction(() => getComputedStyle(document.querySelector(".body")).opacity === "0.45");
    for (const spy of spies) spy.mockRestore();
    await wake();
    await page.waitForSelector(".state.live");
    expect((await tilesOf(page)).Users).toBe(whole(await failing.uniques(WEEK)));
  });

  it("does not call a copy live, nor a replica whose link is down", async () => {
    await show({ site, isStill: true });
    expect(await textsIn(page, ".state")).toEqual(["A still copy, read on Mar 22, 21:00"]);
    await show({ site, warning: () => "The link is down." });
    expect(await textsIn(page, ".state, .alert")).toEqual(["Not live", "The link is down."]);
    expect(await bodyOf("totals")).toContain("leave out the unfinished day");
  });

  it("refreshes by itself behind its password, and says when it has lost the server", async () => {
    const live = new Analytics({ now: () => NOW });
    handlers.set("/", dashboardHandler(live, { password: "sésame" }));
    await page.goto(origin().replace("//", `//ann:${encodeURIComponent("sésame")}@`));
    await settled(page);
    await live.track({ user: "ann" });
    await untilText(page, ".online b", "1");
    await settled(page);
    isDown = true;
    await wake();
    await untilText(page, ".alert", "Lost the server");
    expect(await textsIn(page, ".online b")).toEqual(["1"]);
    await live.track({ user: "bo" });
    isDown = false;
    await wake();
    await untilText(page, ".tile b", "2");
    await settled(page);
    expect(await textsIn(page, ".alert")).toEqual([""]);
  });
});
