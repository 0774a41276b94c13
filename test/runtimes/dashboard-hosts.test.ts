// The packed `dashboardHandler`, mounted in the example's Node server and in workerd.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { beacon, FIREFOX } from "../collect/beacons.js";
import { launch, newProfile } from "./support/browsers.js";
import { run, useConsumer } from "./support/consumer.js";
import { rowsOf, settled, textsIn, tilesOf, watchFaults } from "./support/dashboard.js";
import { startService, startWorkerd } from "./support/service.js";

const folder = useConsumer();

async function newPage() {
  const browser = await launch("Chromium", newProfile(folder));
  onTestFinished(() => browser.close());
  return browser.newPage();
}

async function openDashboard(page, url, password) {
  expect((await fetch(url)).status).toBe(401);
  const faults = watchFaults(page);
  await page.authenticate({ username: "ann", password });
  await page.goto(url);
  await settled(page);
  expect(faults).toEqual([]);
  expect(await page.$(".refused")).toBeNull();
}

test("the example shop counts its visitors across a crash, and shows them", async () => {
  const args = ["examples/http-service/server.js", "data", "0"];
  const start = () => startService(folder, process.execPath, args, /127\.0\.0\.1:(\d+)\n/);
  const first = await start();
  const page = await newPage();
  await page.setUserAgent(FIREFOX);
  const counted = (event) =>
    page.waitForResponse(
      (response) => response.status() === 202 && response.request().postData().includes(event),
    );
  await Promise.all([counted("pageview"), page.goto(first.url)]);
  await Promise.all([counted("teapot"), page.click("[href='/teapot']")]);
  await Promise.all([counted("buy"), counted("pageview"), page.click("button")]);
  await fetch(
    `${first.url}/collect`,
    beacon(`${first.url}/mug`, {}, { "accept-language": "fr-CH, fr;q=0.9" }),
  );
  expect((await fetch(`${first.url}/constructor`)).status).toBe(404);
  await first.crash();

  const { url, printed } = await start();
  await openDashboard(
    page,
    `${url}/dashboard?step=pageview&step=buy`,
    (await printed(/ is (\S+), with any name/))[1],
  );
  expect(await tilesOf(page)).toMatchObject({ Users: "2", Events: "5", "Sum of values": "32.50" });
  expect((await rowsOf(page, "by-language")).map(([name]) => name)).toEqual(["en", "fr"]);
  expect((await rowsOf(page, "funnel")).map(([, users]) => users)).toEqual(["2", "1"]);
  await page.goto(url);
  expect((await textsIn(page, "p"))[0], "the best sellers are cached").toBe(
    "Online now: 2. Best sellers: none yet.",
  );
});

test("workerd serves the dashboard, with no Node in it", async () => {
  const { url, json } = await startWorkerd(join(folder, "workerd-dashboard"));
  for (const user of ["ann", "bo", "ann"]) await json(`/tea?user=${user}`);
  const page = await newPage();
  await openDashboard(page, `${url}/stats/live`, "secret");
  expect(await tilesOf(page)).toMatchObject({ Users: "2", Events: "3" });
  expect((await rowsOf(page, "top")).map((row) => [row[0], row.at(-1)])).toEqual([["/tea", "3"]]);
});

test("CommonJS gets the handler too", () => {
  const script = `const { Analytics } = require("tallykv/analytics");
    require("tallykv/http").dashboardHandler(new Analytics(), { password: null })(new Request("http://localhost/"))
      .then((response) => response.text()).then((html) => console.log(html.slice(0, 15)));`;
  const flags = ["--no-experimental-require-module", "--input-type=commonjs", "-e", script];
  expect(run(folder, process.execPath, flags)).toBe("<!doctype html>\n");
});

test.each(["Chromium", "Firefox"])(
  "tallykv collect counts a single-page app in %s, across a crash",
  async (name) => {
    let tag = "";
    const app = createServer((_, response) =>
      response.setHeader("content-type", "text/html").end(`<!doctype html>${tag}`),
    );
    await once(app.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => app.close().closeAllConnections());
    const origin = `http://127.0.0.1:${app.address().port}`;
    const words = [
      "collect",
      "--dir",
      name,
      "--origin",
      origin,
      "--port",
      "0",
      "--dimension",
      "plan",
      "--password",
      "pw",
    ];
    const start = () =>
      startService(
        folder,
        process.execPath,
        ["node_modules/tallykv/dist/cli/main.js", ...words],
        /is at http:.*:(\d+)\//,
      );
    const browser = await launch(name, newProfile(folder));
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    // Headless Chromium says that it is, and so counts as a crawler.
    if (name === "Chromium") await page.setUserAgent(FIREFOX);

    const headers = { authorization: `Basic ${btoa(":pw")}` };
    const today = new Date().toISOString().slice(0, 10);
    const ask = async ({ url }, query) =>
      (await fetch(`${url}/?ask=${query}&from=${today}&to=${today}`, { headers })).text();
    const first = await start();
    [tag] = await first.printed(/<script.*script>/);
    await page.goto(`${origin}/?utm_source=news&token=secret`);
    await vi.waitFor(async () => expect(await ask(first, "top")).toContain('"/"'), 10_000);
    await page.evaluate(() => {
      history.pushState(null, "", "/pricing");
      history.replaceState(null, "", "/pricing?tab=2");
    });
    await vi.waitFor(async () => expect(await ask(first, "top")).toContain("/pricing"), 10_000);
    await page.evaluate(() => tallykv("signup", { value: 9, props: { plan: "pro" } }));
    expect(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length])).toEqual([
      "",
      0,
      0,
    ]);
    await setTimeout(200);
    await first.crash();

    const agent = await page.evaluate(() => navigator.userAgent);
    const second = await start();
    await fetch(`${second.url}/collect`, beacon(`${origin}/again`, {}, { "user-agent": agent }));
    const reader = await newPage();
    await openDashboard(reader, `${second.url}/`, "pw");
    expect(await tilesOf(reader)).toMatchObject({ Users: "1", Events: "4", "Sum of values": "9.00" });
    expect((await rowsOf(reader, "by-source")).map(([source]) => source)).toEqual(["news"]);
    expect((await rowsOf(reader, "top")).map(([path]) => path).sort()).toEqual(["/", "/again", "/pricing"]);
  },
);
