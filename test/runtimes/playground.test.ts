import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { freePort } from "../support/real-server.js";
import { launchChromium } from "./support/chromium.js";

const CSV =
  "user,time,item\nann,01/02/2024,<script>alert(1)</script>\nbob,02/02/2024,tea\nann,02/02/2024,tea\n";
const requests = [];
const faults = [];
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
  browser = await launchChromium();
  page = await browser.newPage();
  page.context().on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(origin);
});

afterAll(async () => {
  await browser?.close();
  server?.kill();
});

const untilStatus = (hasText) => page.locator("#status", { hasText }).waitFor();
const dashboard = (selector) => page.frameLocator("#dashboard").locator(selector);

async function ask(line) {
  const reply = page.locator("#log p").nth((await page.locator("#log p").count()) + 1);
  await page.fill("#command", line);
  await page.press("#command", "Enter");
  return reply.textContent();
}

it("opens on the generated sample", async () => {
  await untilStatus("from a generated sample");
  expect(await dashboard("h1").textContent()).toBe("generated sample");
  expect(await page.locator("#progress").evaluate((bar) => bar.value)).toBe(1);
});

it("explains an ambiguous file that is dropped, and reads it once told how", async () => {
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "shop.csv.gz"));
      return transfer;
    },
    [...gzipSync(CSV)],
  );
  await page.dispatchEvent("#drop", "drop", { dataTransfer });
  await untilStatus("day-first or month-first");
  await page.selectOption("[name=dateOrder]", "dmy");
  await page.click("text=Read again");
  await dashboard("h1:text('shop.csv.gz')").waitFor();
  expect(await dashboard(".tile b").allTextContents()).toEqual(["3", "2", "100.0%", "2"]);
  expect(await dashboard(".name").allTextContents()).toContain("<script>alert(1)</script>");
});

it("answers Redis commands on a chosen file's keys", async () => {
  const buffer = Buffer.from("user,day\na,20240301\nb,20240301\n");
  await page.setInputFiles("#files", { name: "two.csv", mimeType: "text/csv", buffer });
  await untilStatus("Read 2 events");
  const [key] = /".*"/.exec(await ask("KEYS *users:2024-03-01"));
  expect(await ask(`BITCOUNT ${key}`)).toBe("2");
  expect(await ask('SET greeting "<b>hello there</b>"')).toBe('"OK"');
  expect(await ask("get greeting")).toBe('"<b>hello there</b>"');
  expect(await ask("SADD greeting x")).toMatch("(error) WRONGTYPE");
});

it("asked only for its own files", () => {
  const own = ["", "style.css", "bundle/page.js", "bundle/worker.js"].map((path) => `GET ${origin}${path}`);
  expect(new Set(requests)).toEqual(new Set(own));
  expect(faults).toEqual([]);
});
