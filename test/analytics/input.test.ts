import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as entry from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";
import { NOW } from "./generated.js";

const { Analytics } = entry;
const now = () => NOW;

test("the entry point exports the class and its error", () => {
  expect(Object.keys(entry)).toEqual(["Analytics", "NotCoveredError"]);
});

test("with no options, it has an engine of its own and the real clock", async () => {
  const site = new Analytics();
  await site.track({ user: "ann" });
  expect([await site.uniques(), await site.online(), await new Analytics().uniques()]).toEqual([1, 1, 0]);
});

test("a time may be milliseconds, a Date or text, and an id a number or text", async () => {
  const site = new Analytics({ now, timeZone: "Asia/Tokyo" });
  const time = Date.parse("2026-11-01T15:00:00Z");
  await site.trackAll([
    { user: 7, time },
    { user: "7", time: new Date(time) },
    { user: 7n, time: "2026-11-02 00:00:00", price: 3 },
    { user: "007", time: "2026-11-01T15:00:00Z" },
  ]);
  expect(await site.series()).toMatchObject([{ period: "2026-11-02", events: 4, users: 2 }]);
});

describe("bad input", () => {
  test.each([
    [{ timezone: "UTC" }, /no field "timezone"/],
    [{ timeZone: "Mars/Olympus" }, /Unknown time zone/],
    [{ counting: "exact" }, /one of bitmap, set, hll/],
    [{ shards: 0 }, /shards must be/],
    [{ shards: 1025 }, /shards must be/],
    [{ keepDays: 1.5 }, /keepDays must be/],
    [{ namespace: "" }, /namespace must be/],
    [{ now: 5 }, /now must be/],
    [{ store: null }, /store must be/],
    [{ store: "redis://127.0.0.1" }, /store must be/],
  ])("options %j", (options, reason) => {
    expect(() => new Analytics(options)).toThrow(reason);
  });

  test.each([
    ["track", null, /must be an object/],
    ["track", [{ user: "ann" }], /must be an object.*trackAll/],
    ["track", { userId: "ann" }, /no field "userId"/],
    ["track", { user: ["ann"] }, /user must be/],
    ["track", { user: "ann", item: {} }, /item must be/],
    ["track", { user: Number.NaN }, /user must be/],
    ["track", { user: "ann", time: "2026-02-30" }, /time must be/],
    ["track", { user: "ann", time: new Date(Number.NaN) }, /time must be/],
    ["track", { user: "ann", time: NOW * 1000 }, /time must be/],
    ["trackAll", { user: "ann" }, /takes an iterable/],
    ["uniques", "2026-12-01", /takes an object/],
    ["uniques", { day: "2026-12-01" }, /no field "day"/],
    ["uniques", { from: "1/12/2026" }, /from must be a day/],
    ["uniques", { from: "2026-12-02", to: "2026-12-01" }, /is after/],
    ["series", { by: "year" }, /one of day, week, month/],
    ["series", { from: "0001-01-01", to: "9999-12-31" }, /more than 100000 periods/],
    ["cohorts", { from: "2026-01-01", to: "2026-12-31", periods: 5000 }, /periods must be/],
    ["segment", { all: { event: "buy" } }, /must be an array/],
    ["segment", { any: [{ evnt: "buy" }] }, /no field "evnt"/],
    ["funnel", {}, /must be an array/],
    ["funnel", { events: ["view", undefined] }, /must have a name/],
    ["top", { limit: 0 }, /limit must be/],
    ["online", { minutes: 1441 }, /at most 1440/],
  ])("%s(%j)", async (method, argument, reason) => {
    const store = new Tally();
    await expect(new Analytics({ store, now })[method](argument)).rejects.toThrow(reason);
    expect(store.dbsize()).toBe(0);
  });

  test("a bad event is named by its index, and those before it are kept", async () => {
    const site = new Analytics({ now });
    const events = [{ user: "ann" }, { user: "bo" }, { user: "cy", time: "soon" }, { user: "di" }];
    await expect(site.trackAll(events)).rejects.toThrow(/"soon" \(at index 2/);
    expect(await site.series()).toMatchObject([{ events: 2, users: 2 }]);
  });
});

describe("streams", () => {
  function fakeIntervals() {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
  }

  test("take events and arrays of events, and keep what came before a failure", async () => {
    const site = new Analytics({ now });
    async function* source() {
      yield { user: "ann" };
      yield [{ user: "bo" }, { user: "cy" }];
      throw new Error("cut off");
    }
    await expect(site.trackAll(source())).rejects.toThrow("cut off");
    expect(await site.uniques()).toBe(3);
  });

  test("a quiet stream's events are written within a second", async () => {
    fakeIntervals();
    const site = new Analytics({ now });
    const seen = [];
    async function* source() {
      for (const user of ["ann", "bo"]) {
        yield { user };
        await vi.advanceTimersByTimeAsync(1000);
        seen.push(await site.online());
      }
    }
    await site.trackAll(source());
    expect(seen).toEqual([1, 2]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("a write that fails while the stream is quiet ends the stream", async () => {
    fakeIntervals();
    const store = new Tally();
    store.set("analytics:{analytics:0}:ids", "not a hash");
    async function* endless() {
      for (;;) {
        yield { user: "ann" };
        await vi.advanceTimersByTimeAsync(1000);
      }
    }
    await expect(new Analytics({ store, now }).trackAll(endless())).rejects.toThrow(/WRONGTYPE/);
  });
});
