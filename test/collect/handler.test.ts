import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { collectHandler } from "../../src/http/index.js";
import { Tally } from "../../src/index.js";
import { open } from "../../src/node/index.js";
import { newFolder } from "../replication/support.js";
import { beacon, FIREFOX } from "./beacons.js";

const SITE = "https://example.com";
const [MINUTE, DAY] = [60_000, 86_400_000];
const newClock = () => {
  const clock = { time: Date.UTC(2026, 5, 1, 12), now: () => clock.time };
  return clock;
};

function collecting(options = {}, clock = newClock(), store = new Tally({ now: clock.now })) {
  const dimensions = ["source", "campaign", "browser", "device", "plan"];
  const site = new Analytics({ store, now: clock.now, dimensions, values: true });
  const address = ({ headers }) => headers.get("address") ?? "203.0.113.7";
  const handle = collectHandler(site, { origins: [SITE], address, ...options });
  const request = (init) => handle(new Request("https://stats.example.com/c", init));
  const send = async (path, fields, headers) => (await request(beacon(SITE + path, fields, headers))).status;
  const eventsBy = async (name) =>
    Object.fromEntries((await site.breakdown({ by: name })).map((row) => [row.name, row.events]));
  return { clock, store, site, request, send, eventsBy };
}

test("the script is under 2 KB", async () => {
  const response = await collecting().request();
  expect(response.headers.get("content-type")).toMatch(/^text\/javascript/);
  expect((await response.text()).length).toBeLessThan(2000);
});

test("a visitor is an address and an agent, and neither is stored, nor a query", async () => {
  const { store, site, send, eventsBy } = collecting();
  await send("/a?token=hush#part", { referrer: "https://www.search.test/?q=hush", time: 0 });
  await send("/a", { event: "signup", value: 5, props: { plan: "pro", browser: "forged", email: "hush" } });
  await send("/b", {}, { "user-agent": FIREFOX });
  await send("/b", {}, { address: "203.0.113.8" });
  await send(
    "/b",
    {},
    { "user-agent": "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)" },
  );
  expect(await site.series()).toMatchObject([{ period: "2026-06-01", users: 3, events: 4, sum: 5 }]);
  expect((await site.top()).map(({ item }) => item).sort()).toEqual(["/a", "/b"]);
  expect(await eventsBy("browser")).toEqual({ Safari: 3, Firefox: 1 });
  expect(await eventsBy("device")).toEqual({ mobile: 3, desktop: 1 });
  expect(Buffer.from(store.snapshot()).toString("latin1")).not.toMatch(/203\.0|Mozilla|hush/);
});

test("a visit's source goes with its later events, and the site's own pages are none", async () => {
  const { clock, send, eventsBy } = collecting();
  await send("/?utm_source=news&utm_campaign=june", { referrer: "https://mail.test/" });
  clock.time += 20 * MINUTE;
  await send("/b", { referrer: "https://www.example.com/" });
  clock.time += 20 * MINUTE;
  await send("/b", { event: "signup" });
  clock.time += 31 * MINUTE;
  await send("/c", { referrer: `${SITE}/b` });
  await send("/d", { referrer: "https://www.search.test/x" });
  expect(await eventsBy("source")).toMatchObject({ news: 3, "search.test": 1 });
  expect(await eventsBy("campaign")).toMatchObject({ june: 3 });
});

test("the day's key outlasts a restart, and the next day no file has it", async () => {
  const [dir, clock] = [newFolder(), newClock()];
  const start = async () =>
    collecting({ user: ({ headers }) => headers.get("user") }, clock, await open(dir, { now: clock.now }));
  const first = await start();
  await first.send("/");
  await first.send("/", {}, { user: "ann" });
  const key = first.store.get(first.store.keys("*visitor-key")[0]);
  first.store.close();

  const { store, site, send } = await start();
  await send("/");
  expect(await site.uniques()).toBe(2);
  const isInFiles = () =>
    readdirSync(dir, { recursive: true, withFileTypes: true }).some(
      (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(key),
    );
  expect(isInFiles()).toBe(true);
  clock.time += DAY;
  await send("/");
  await send("/", {}, { user: "ann" });
  expect(await site.uniques()).toBe(3);
  await vi.waitFor(() => expect(isInFiles()).toBe(false), 10_000);
  store.close();
});

test("two collectors on one store agree on who a visitor is", async () => {
  const first = collecting();
  const second = collecting({}, first.clock, first.store);
  await Promise.all([first.send("/"), second.send("/")]);
  expect(await first.site.series()).toMatchObject([{ users: 1, events: 2 }]);
});

test.each([
  ["another origin", beacon(`${SITE}/`, {}, { origin: "https://other.test" }), 403],
  ["another site's page", beacon("https://other.test/", {}, { origin: SITE }), 403],
  ["a large body", beacon(`${SITE}/`, { padding: "x".repeat(8192) }), 413],
  ["a long name", beacon(`${SITE}/`, { event: "x".repeat(201) }), 400],
  ["a value that is text", beacon(`${SITE}/`, { value: "5" }), 400],
  ["a list", { ...beacon(`${SITE}/`), body: "[]" }, 400],
  ["PUT", { ...beacon(`${SITE}/`), method: "PUT" }, 405],
])("%s is refused, and nothing is stored", async (_, init, status) => {
  const { store, request } = collecting();
  expect([(await request(init)).status, store.dbsize()]).toEqual([status, 0]);
});

test("an address, or a /64 of IPv6, may send 600 events a minute", async () => {
  const { clock, send } = collecting();
  for (let count = 0; count < 600; count++)
    expect(await send("/", {}, { address: `2001:db8::${count}` })).toBe(202);
  expect([await send("/", {}, { address: "2001:db8::ffff" }), await send("/")]).toEqual([429, 202]);
  clock.time += MINUTE;
  expect(await send("/", {}, { address: "2001:db8::1" })).toBe(202);
});

test("past the day's new names, events count as (other), and known names go on", async () => {
  const { clock, site, send } = collecting();
  await send("/", { event: "signup" });
  clock.time += DAY;
  for (let count = 0; count < 105; count++) await send("/", { event: `junk ${count}` });
  await send("/", { event: "signup" });
  const countOf = async (event) =>
    (await site.series({ event })).reduce((sum, { events }) => sum + events, 0);
  expect([await countOf("(other)"), await countOf("signup")]).toEqual([5, 2]);
});

test("bad options are refused", () => {
  const [site, address] = [new Analytics(), () => "a"];
  expect(() => collectHandler(site, { origins: [], address })).toThrow("list of origins");
  expect(() => collectHandler(site, { origins: ["example.com"], address })).toThrow("a scheme and a host");
  expect(() => collectHandler(site, { origins: [SITE] })).toThrow("address must be a function");
});
