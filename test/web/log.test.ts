import { setTimeout as sleep } from "node:timers/promises";
import { crc32 as zlibCrc32 } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { crc32 } from "../../src/web/crc32.js";
import { open } from "../../src/web/index.js";
import { randomWriter } from "../durable/support.js";
import { numbered } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";
import { Dice } from "../support/random/dice.js";
import { memoryStorage } from "./memory-storage.js";
import { noise, watched } from "./scenarios.js";

const now = () => Date.parse("2026-11-10T12:00:00Z");

test("the checksum is zlib's", () => {
  const bytes = noise(1003);
  expect(crc32(bytes.subarray(7), crc32(bytes.subarray(0, 7), 0))).toBe(zlibCrc32(bytes));
});

test("one saved event beside 100,000 users costs at most 3 puts and 8 KiB, over compactions", async () => {
  const storage = memoryStorage([], 1_999_000);
  const { db, save } = await open(storage, { now });
  const site = new Analytics({ store: db, keepDays: 30, now });
  const visit = (id) => ({ user: `visitor-${id}`, item: `/page/${id % 500}`, event: "view" });
  await site.trackAll(numbered(100_000, visit));
  await save();
  const firstPart = () => storage.records.get("tallykv:header").firstPart;
  const bases = new Set([firstPart()]);
  let events = 0;
  for (storage.puts = storage.bytes = 0; bases.size < 3; bases.add(firstPart())) {
    await site.track(visit(100_000 + events++));
    await save();
  }
  expect(storage.puts / events).toBeLessThan(2.1);
  expect(storage.bytes / events).toBeLessThan(8192);
  expect(await new Analytics({ store: (await open(storage, { now })).db, now }).uniques()).toBe(
    100_000 + events,
  );
});

test.each([
  [1, "page"],
  [2, "page"],
  [3, "page"],
  [4, "worker"],
])(
  "random writes, compactions and failures leave what the engine has (seed %i, in a %s)",
  async (seed, place) => {
    if (place === "page") vi.stubGlobal("document", {});
    onTestFinished(() => vi.unstubAllGlobals());
    const [dice, storage, write] = [new Dice(seed), memoryStorage([], 2 ** 16), randomWriter(seed)];
    let isFailing = true;
    const flaky = watched(storage, () => {
      if (isFailing && dice.oneIn(40)) throw new Error("disk full");
    });
    const { db, save } = await open(flaky, { now, autosave: seed !== 3, onError() {} });
    // In a page, a base of this size is taken in slices, with writes in between.
    const ballast = db.session();
    for (let round = 0; round < 120; round++) {
      ballast.select(15);
      if (!ballast.exists("ballast"))
        ballast.sadd(
          "ballast",
          numbered(40_000, (id) => `member ${id}`),
        );
      write(db, 20);
      ballast.set("filler", noise(dice.oneIn(30) ? 1_100_000 : 20_000));
      if (dice.oneIn(3)) save().catch(() => {});
      for (let ticks = dice.below(60); ticks > 0; ticks--) await null;
    }
    isFailing = false;
    await save();
    expect(storage.records.get("tallykv:header").firstPart).toBeGreaterThan(20);
    expect(await contentsOf((await open(storage, { now })).db)).toEqual(await contentsOf(db));
  },
);

test("sessions that each save once and close still get their log compacted", async () => {
  const storage = memoryStorage([], 2 ** 20);
  for (let session = 0; session < 12; session++) {
    const { db } = await open(storage);
    db.set("value", noise(100_000));
    db.close();
  }
  expect((await open(storage)).db.strlen("value")).toBe(100_000);
  expect(storage.records.get("tallykv:header").logBytes).toBeLessThan(300_000);
});

test("a failure reaches onError, or else the console, and the save is tried again", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const onError = vi.fn();
  for (const [options, hearer] of [
    [{ onError }, onError],
    [{}, logged],
  ]) {
    const storage = memoryStorage();
    const failure = new Error("disk full");
    const { db } = await open(
      watched(storage, () => hearer.mock.calls.length === 0 && Promise.reject(failure)),
      options,
    );
    db.set("key", 1);
    db.close();
    await expect.poll(async () => (await open(storage)).db.get("key")).toBe("1");
    expect(hearer.mock.calls.flat()).toContain(failure);
  }
});

test("a conflict is reported once, and is not tried again", async () => {
  const [storage, onError] = [memoryStorage(), vi.fn()];
  const [first, second] = [await open(storage), await open(storage, { onError })];
  first.db.set("key", "first");
  await first.save();
  for (let writes = 0; writes < 3; writes++, await sleep(1)) second.db.set("key", "second");
  expect(onError.mock.calls).toMatchObject([[{ code: "CONFLICT" }]]);
});

test.each([{ autosave: "no" }, { onError: 1 }, { autoSave: false }])(
  "refuses the options %j",
  async (options) => {
    await expect(open(memoryStorage(), options)).rejects.toThrow(TypeError);
  },
);
