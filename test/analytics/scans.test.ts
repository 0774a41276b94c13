// What scans of kept events promise beyond their answers: bounded memory, few bytes from a server, and a free event loop.
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { spaceOf } from "../../src/analytics/internals.js";
import { LogCache } from "../../src/analytics/store/server/log-cache.js";
import { Tally } from "../../src/index.js";
import { ioredisOptions } from "../../src/node/index.js";
import { Dice } from "../support/random/dice.js";
import { expectEventModel } from "./detailed-model.js";
import { DAY, detailedEvents, NOW } from "./generated.js";

// Five pages, so that the users' trails take many passes.
vi.mock("../../src/analytics/query/limits.js", async (original) => ({
  ...(await original()),
  MOST_TRAIL_BYTES: 40_960,
}));

const now = () => NOW;
const OPTIONS = { dimensions: ["country", "channel"], values: true, now };

test("trails that outgrow their memory are gathered in several passes, with the same answers", async () => {
  const events = detailedEvents(500, 21);
  const site = new Analytics({ ...OPTIONS, shards: 2 });
  await site.trackAll(events);
  const opening = vi.spyOn(spaceOf(site).port, "openLog");
  await site.visits({ from: "2026-11-09", to: "2026-11-09" });
  expect(opening.mock.calls.length).toBeGreaterThan(8);
  await expectEventModel(site, events, OPTIONS, 21, 2);
});

test("codes of every width, in blocks that continue each other, keep their names", async () => {
  const site = new Analytics({ dimensions: ["page"], now });
  const events = Array.from({ length: 70_000 }, (_, at) => ({
    user: "ann",
    item: `item-${at}`,
    props: { page: at % 300 },
  }));
  for (const [from, to] of [
    [0, 255],
    [255, 256],
    [256, 65_535],
    [65_535, 65_536],
    [65_536, 70_000],
    [0, 1],
  ])
    await site.trackAll(events.slice(from, to));
  for (const at of [0, 254, 255, 65_534, 65_535, 69_999]) {
    expect(await site.breakdown({ by: "page", item: `item-${at}` })).toEqual([
      { name: String(at % 300), events: at === 0 ? 2 : 1, users: 1 },
    ]);
  }
});

test("one event at a time takes about as few bytes as a batch", async () => {
  const events = detailedEvents(1000, 22).map((event) => ({ ...event, time: NOW }));
  const stores = [new Tally({ now }), new Tally({ now })];
  const [batched, single] = stores.map((store) => new Analytics({ ...OPTIONS, store }));
  await batched.trackAll(events);
  for (const event of events) await single.track(event);
  const [small, large] = stores.map((store) => store.strlen("analytics:{analytics:0}:events:2026-11-10"));
  expect([small < 21_000, large < 1.2 * small]).toEqual([true, true]);
});

test("questions on a server fetch each block once, even when they are asked together", async () => {
  const db = new Tally({ now });
  const store = new Redis(ioredisOptions(db));
  onTestFinished(() => store.disconnect());
  const site = new Analytics({ ...OPTIONS, store });
  await site.trackAll(
    detailedEvents(2000, 23).map((event, at) => ({ ...event, time: NOW - (at % 3) * DAY })),
  );
  const stored = () => db.keys("*:events:*").reduce((sum, key) => sum + db.strlen(key), 0);
  const getrange = vi.spyOn(store, "getrangeBuffer");
  // The first 16 bytes are the header, which is read each time.
  const fetched = () =>
    getrange.mock.calls.reduce((sum, [[, from, to]]) => sum + (to === "15" ? 0 : to - from + 1), 0);
  const ask = () =>
    Promise.all([site.stats(), site.uniques({ item: "sku-1" }), site.stats({ event: "buy" })]);
  await ask();
  expect(fetched()).toBe(stored());
  await site.track({ user: "ann", item: "sku-1" });
  await ask();
  expect(fetched()).toBe(stored());
});

test("the cache of blocks holds 64 MiB, of the latest days", async () => {
  const size = 24 * 2 ** 20;
  const fetchedFrom = [];
  const cache = new LogCache(async ([name, key, from, to]) => {
    if (name === "strlen") return size;
    if (to > 15) fetchedFrom.push(key);
    return new Uint8Array(to - from + 1).fill(65);
  });
  for (let round = 0; round < 2; round++) {
    fetchedFrom.length = 0;
    for (const day of [1, 2, 3, 4]) await (await cache.open(`day-${day}`, day)).read(16, new Uint8Array(100));
  }
  expect(fetchedFrom).toEqual(["day-1", "day-2"]);
});

test("a long question lets the event loop turn", async () => {
  const site = new Analytics({ keepEvents: true, now });
  await site.trackAll(Array.from({ length: 1000 }, (_, at) => ({ user: at % 50, time: NOW - at })));
  // Each look at the clock finds it 5 ms later, however fast the machine is.
  let time = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => 5 * time++);
  onTestFinished(() => clock.mockRestore());
  let turns = 0;
  const timer = setInterval(() => turns++);
  await site.visits();
  clearInterval(timer);
  expect(turns).toBeGreaterThan(0);
});

test("damaged blocks give an error or an answer, and never a crash", async () => {
  const store = new Tally({ now });
  const site = new Analytics({ ...OPTIONS, store });
  for (const event of detailedEvents(12, 24)) await site.track({ ...event, time: NOW });
  const key = "analytics:{analytics:0}:events:2026-11-10";
  const [whole, dice] = [store.bytes.get(key), new Dice(24)];
  const failures = new Set();
  for (let round = 0; round < 200; round++) {
    store.set(key, whole);
    store.setrange(key, 16 + dice.below(whole.length - 16), Uint8Array.of(dice.below(256)));
    await site
      .breakdown({ by: "country" })
      .catch((error) => failures.add(error.message.replace(/"[^"]*"/, "")));
  }
  expect([...failures].filter((message) => !/damaged|2\^31 users/.test(message))).toEqual([]);
  expect(failures.size).toBeGreaterThan(0);
});

test.each([
  [{ event: { nope: "a" } }, /has no field "nope"/],
  [{ item: ["a", undefined] }, /undefined for a name/],
  [{ where: { country: { not: undefined } } }, /undefined for a name/],
  [{ item: Array(10_001).fill("a") }, /10000 names at most/],
  [{ atLeast: 0 }, /atLeast must be a whole number/],
  [{ among: { every: [] } }, /among has no field "every"/],
  [{ where: { city: "Paris" } }, /add "city" to dimensions/],
])("the selection %# is refused", async (selection, message) => {
  await expect(new Analytics(OPTIONS).uniques(selection)).rejects.toThrow(message);
});

test("a segment that is among itself is refused", async () => {
  const segment = { all: [] };
  segment.all.push({ among: segment }, { among: segment });
  await expect(new Analytics(OPTIONS).segment(segment)).rejects.toThrow(/nested 8 deep/);
});
