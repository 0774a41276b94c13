// The packed `dashboardHandler`, mounted in the example's Node server and in workerd.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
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
  await page.goto(first.url);
  for (const selector of ["[href='/teapot']", "button"])
    await Promise.all([page.waitForNavigation(), page.click(selector)]);
  await fetch(`${first.url}/mug`, { headers: { "accept-language": "fr-CH, fr;q=0.9" } });
  expect((await fetch(`${first.url}/constructor`)).status).toBe(404);
  await first.crash();

  const { url, printed } = await start();
  await openDashboard(
    page,
    `${url}/dashboard?step=view&step=buy`,
    (await printed(/ is (\S+), with any name/))[1],
  );
  expect(await tilesOf(page)).toMatchObject({ Users: "2", Events: "4", "Sum of values": "32.50" });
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
