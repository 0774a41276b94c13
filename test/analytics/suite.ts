// The tests that every store must pass.
import { describe, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { compareCountings } from "../../src/analytics/query/comparison.js";
import { Namespace } from "../../src/analytics/schema/namespace.js";
import { configureTests } from "./configure.js";
import { countingOnceTests } from "./counting-once.js";
import { editTests } from "./edits.js";
import { AWKWARD, DAY, generatedEvents, generatedQuestions, MINUTE, NOW } from "./generated.js";
import { keptEventTests } from "./kept-events.js";
import { layoutTests } from "./layout.js";
import { Model } from "./model.js";
import { optionTests } from "./options.js";

const COUNTINGS = ["bitmap", "set", "hll"];
const EXACT = ["bitmap", "set"];

export async function expectModel(site, events, options, seed) {
  const model = new Model(events, options);
  for (const [method, query] of generatedQuestions(8, seed)) {
    expect(await site[method](query), `${method} ${JSON.stringify(query)}`).toEqual(model[method](query));
  }
}

/**
 * `backend.stores` is two connections to one store, which is emptied before each test.
 * `backend.call(...words)` runs a command with a key, and `backend.onPrimaries(...words)` one without, on each primary.
 */
export function analyticsSuite(backend) {
  const now = () => NOW;
  const open = (options = {}, connection = 0) =>
    new Analytics({ store: backend.stores[connection], now, ...options });
  const keys = async () => (await backend.onPrimaries("keys", "*")).flat().sort();

  describe("against the model", () => {
    const settings = [
      {},
      { shards: 5, timeZone: "Europe/Paris" },
      { shards: 2, timeZone: "Asia/Kathmandu", keepDays: 9 },
    ];
    const cases = EXACT.flatMap((counting) => settings.map((each) => ({ counting, ...each })));

    test.each(cases.map((options, seed) => [options, seed]))("answers with %j", async (options, seed) => {
      const events = generatedEvents(900, seed);
      const site = open(options);
      await site.trackAll(events.slice(0, 500));
      for (const event of events.slice(500, 540)) await site.track(event);
      await site.trackAll(events.slice(540));
      await site.online();
      const before = await keys();
      await expectModel(open(options, 1), events, { ...options, now }, seed);
      expect(await keys()).toEqual(before);
    });

    test.each(EXACT)("answers on an empty store with %s, and writes nothing", async (counting) => {
      await expectModel(open({ counting, shards: 2 }), [], { now }, 1);
      expect(await keys()).toEqual([]);
    });

    test.each([1, 4])("estimates with hll on %i shards", async (shards) => {
      const events = generatedEvents(900, shards);
      const site = open({ counting: "hll", shards });
      await site.trackAll(events);
      const model = new Model(events, { now });
      const near = (count) => expect.toSatisfy((estimate) => Math.abs(estimate - count) <= 1 + count / 50);
      const unknown = { newUsers: null, returning: null, churned: null };
      const expected = {
        uniques: near,
        series: (rows) => rows.map((row) => ({ ...row, users: near(row.users), ...unknown })),
        top: (items) => items,
        online: (count) => count,
      };
      for (const [method, query] of generatedQuestions(8, shards).filter(([name]) => name in expected)) {
        expect(await site[method](query)).toEqual(expected[method](model[method](query)));
      }
      const any = [{ event: "buy" }, { to: "2026-10-25" }];
      expect(await site.segment({ any })).toEqual(near(model.segment({ any })));
    });

    test.each(EXACT)("stays right with %s when two writers meet the same new users", async (counting) => {
      const options = { counting, shards: 4 };
      const events = generatedEvents(1200, 7);
      const [first, second] = [open(options), open(options, 1)];
      await Promise.all([
        first.trackAll(events.slice(0, 500)),
        second.trackAll(events.slice(500, 1000)),
        ...events.slice(1000).map((event, i) => (i % 2 ? first : second).track(event)),
      ]);
      await expectModel(first, events, { now }, 7);
    });
  });

  describe("recording", () => {
    test("gives each id one offset of its own when writers race", async () => {
      const events = Array.from({ length: 25_000 }, (_, user) => ({ user, time: NOW - 2 * DAY }));
      await Promise.all([
        open().trackAll(events),
        open({}, 1).trackAll(events.toReversed()),
        open({}, 1).trackAll(events),
      ]);
      expect(await open().series()).toMatchObject([{ events: 75_000, users: 25_000 }]);
      // Offsets that were reserved and lost show that there was a race. An embedded batch cannot meet one.
      const reserved = Number(await backend.call("get", "analytics:{analytics:0}:next-offset"));
      if (backend.isEmbedded) expect(reserved).toBe(25_000);
      else expect(reserved).toBeGreaterThan(25_000);
    });

    test.each(COUNTINGS)("a retry with %s leaves uniques alone and counts events again", async (counting) => {
      const site = open({ counting });
      for (let tries = 0; tries < 2; tries++) await site.track({ user: "ann", item: "hat", event: "buy" });
      expect(await site.series({ event: "buy" })).toMatchObject([{ events: 2, users: 1 }]);
      expect(await site.top()).toEqual([{ item: "hat", count: 2 }]);
      expect(await site.online()).toBe(1);
    });

    test("passes on a store's error, and leaves no scratch key after one", async () => {
      const site = open();
      await site.trackAll([{ user: "ann", item: "hat", time: "2026-11-09" }, { event: "ping" }]);
      await backend.call("set", "analytics:{analytics:0}:items:2026-11-10", "not a sorted set");
      await backend.call("sadd", "analytics:{analytics:0}:users:2026-11-10", "not a bitmap");
      await expect(site.track({ user: "bo", item: "hat" })).rejects.toThrow(/WRONGTYPE/);
      const before = await keys();
      await expect(site.top()).rejects.toThrow(/WRONGTYPE/);
      await expect(site.series({ by: "week" })).rejects.toThrow(/WRONGTYPE/);
      expect(await keys()).toEqual(before);
    });

    test("says that the store is full", async () => {
      const site = open({ counting: "set" });
      await site.track({ user: "ann" });
      await backend.onPrimaries("config", "set", "maxmemory", "1");
      await expect(site.track({ user: "bo" })).rejects.toThrow(/OOM/);
      await backend.onPrimaries("config", "set", "maxmemory", "0");
      await site.track({ user: "bo" });
      expect(await site.uniques()).toBe(2);
    });

    test("keeps awkward namespaces and event names apart", async () => {
      const names = [...new Set(AWKWARD.map(String)), "a", "a:settings"];
      for (const [i, namespace] of names.entries()) {
        await open({ namespace, shards: 2 }).trackAll(
          names.slice(0, i + 1).map((name) => ({ user: name, event: name })),
        );
      }
      for (const [i, namespace] of names.entries()) {
        const site = open({ namespace, shards: 2 });
        expect(await site.series()).toMatchObject([{ events: i + 1, users: i + 1 }]);
        expect(await site.series({ event: namespace })).toMatchObject([{ events: 1, users: 1 }]);
      }
    });
  });

  describe("time", () => {
    test.each([
      ["2026-03-08", "2026-03-08T05:00:00Z", 23],
      ["2026-11-01", "2026-11-01T04:00:00Z", 25],
    ])("New York's %s, from %s, has %i hours", async (day, midnight, hours) => {
      const site = open({ timeZone: "America/New_York" });
      const offsets = [-1, 0, hours * 60 * MINUTE - 1, hours * 60 * MINUTE];
      await site.trackAll(offsets.map((offset) => ({ user: offset, time: Date.parse(midnight) + offset })));
      expect(await site.series()).toMatchObject([{ users: 1 }, { period: day, users: 2 }, { users: 1 }]);
    });

    test("online includes both ends, ignores late events, waits for future ones and trims old ones", async () => {
      let clock = NOW;
      const site = open({ now: () => clock });
      await site.trackAll([
        { user: "edge", time: NOW - 5 * MINUTE },
        { user: "gone", time: NOW - 5 * MINUTE - 1 },
        { user: "here", time: NOW },
        { user: "so:on", time: NOW + 10 * MINUTE },
        { user: "both", time: NOW - MINUTE },
      ]);
      await site.track({ user: "here", time: NOW - 60 * MINUTE });
      await site.track({ user: "both", time: NOW + 10 * MINUTE });
      expect(await site.online()).toBe(3);
      clock += 10 * MINUTE;
      expect(await site.online()).toBe(2);
      expect(await site.online({ minutes: 60 })).toBe(5);
      clock += DAY + 1;
      await site.track({ user: "next" });
      expect(await backend.call("zrange", "analytics:{analytics:0}:online", "0", "-1")).toEqual(["next"]);
    });

    test.each(COUNTINGS)("keepDays gives every key of a day its TTL with %s", async (counting) => {
      const site = open({ counting, keepDays: 2 });
      const event = { user: "ann", item: "hat", event: "buy" };
      await site.trackAll(["2026-11-07", "2026-11-08"].map((time) => ({ ...event, time })));
      const dayKeys = (await keys()).filter((key) => key.includes("2026"));
      expect(dayKeys).toEqual(Array(5).fill(expect.stringContaining("2026-11-08")));
      for (const key of dayKeys) {
        expect(Math.round((await backend.call("pttl", key)) / MINUTE)).toBe(12 * 60);
      }
    });

    test.each(EXACT)("a user whose days have expired is new again with %s", async (counting) => {
      let clock = NOW;
      const site = open({ counting, keepDays: 2, now: () => clock });
      await site.track({ user: "ann" });
      clock += 3 * DAY;
      expect(await site.uniques()).toBe(0);
      await site.track({ user: "ann" });
      expect(await site.series()).toMatchObject([{ period: "2026-11-13", newUsers: 1 }]);
      expect(await backend.call("zrange", "analytics:{analytics:0}:days", "0", "-1")).toEqual(["2026-11-13"]);
    });
  });

  describe("stray times", () => {
    const events = ["1970-01-01", "2026-11-08", "2026-11-09", "2999-01-01"].map((time) => ({
      user: time,
      time,
    }));
    const periodsOf = (rows) => rows.map(({ period }) => period);

    test("do not stretch an open end, and still count", async () => {
      const site = open();
      await site.trackAll(events);
      const days = ["2026-11-08", "2026-11-09"];
      for (const range of [{}, { from: days[0] }, { to: days[1] }]) {
        expect(periodsOf(await site.series(range))).toEqual(days);
        expect(periodsOf(await site.cohorts(range))).toEqual(days);
      }
      expect((await site.cohorts()).map(({ retained }) => retained.length)).toEqual([2, 1]);
      expect(await site.uniques()).toBe(4);
    });

    test("answer when they are asked about", async () => {
      const site = open();
      await site.trackAll(events);
      expect(await site.series({ from: "2998-12-31" })).toMatchObject([{ events: 0 }, { events: 1 }]);
      expect(await site.series({ to: "1970-01-02" })).toMatchObject([{ events: 1 }, { events: 0 }]);
    });
  });

  describe("settings", () => {
    test.each([{ counting: "set" }, { timeZone: "Asia/Tokyo" }, { shards: 2 }, { keepDays: 30 }])(
      "refuses to open a namespace with %j",
      async (other) => {
        await open().track({ user: "ann" });
        const before = await keys();
        const reason = new RegExp(`was made with ${Object.keys(other)[0]}`);
        await expect(open(other).uniques()).rejects.toThrow(reason);
        await expect(open(other).online()).rejects.toThrow(reason);
        await expect(open(other).track({ user: "bo" })).rejects.toThrow(reason);
        expect(await keys()).toEqual(before);
      },
    );

    test("lets one of two first writers with different settings win", async () => {
      const writers = [open({ counting: "set" }), open({ counting: "hll" }, 1)];
      const outcomes = await Promise.allSettled(writers.map((site) => site.track({ user: "ann" })));
      expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    });

    test("takes two names of one zone as the same", async () => {
      await open({ timeZone: "Asia/Calcutta" }).track({ user: "ann" });
      expect(await open({ timeZone: "asia/kolkata" }).uniques()).toBe(1);
      await expect(open({ timeZone: "Europe/Kyiv" }).uniques()).rejects.toThrow(
        'timeZone "Asia/Kolkata", not "Europe/Kyiv"',
      );
    });

    test.each([
      ['{"version":2}', /version 2, not 1/],
      ["dark mode", /holds something else/],
      ['{"theme":"dark"}', /holds something else/],
    ])("refuses the stored settings %s", async (stored, reason) => {
      await backend.call("set", "analytics:settings", stored);
      await expect(open().track({ user: "ann" })).rejects.toThrow(reason);
    });

    test("notices that the store was emptied", async () => {
      const site = open();
      await site.track({ user: "ann" });
      await backend.onPrimaries("flushall");
      await site.trackAll([{ user: "bo" }, { user: "ann" }]);
      await expect(open({ shards: 2 }).uniques()).rejects.toThrow(/shards/);
      expect(await site.uniques()).toBe(2);

      await backend.onPrimaries("flushall");
      await open({ shards: 2 }).track({ user: "cy" });
      await expect(site.uniques()).rejects.toThrow(/shards/);
      await expect(site.track({ user: "di" })).rejects.toThrow(/shards/);
    });

    test("refuses a store that may evict any key, until it is put right", async () => {
      const site = open();
      await backend.onPrimaries("config", "set", "maxmemory-policy", "allkeys-lru");
      await expect(site.track({ user: "ann" })).rejects.toThrow(/allkeys-lru/);
      expect(await keys()).toEqual([]);
      await backend.onPrimaries("config", "set", "maxmemory-policy", "volatile-lru");
      await site.track({ user: "ann" });
      expect(await site.uniques()).toBe(1);
    });

    test.each([
      ["cohorts", {}],
      ["funnel", { events: ["view", "buy"] }],
      ["segment", { all: [{ event: "view" }, { event: "buy" }] }],
      ["segment", { none: [{ event: "buy" }] }],
    ])("hll refuses %s %j, with the reason", async (method, query) => {
      await expect(open({ counting: "hll" })[method](query)).rejects.toThrow(/needs an intersection/);
    });
  });

  layoutTests(backend, open, keys);
  optionTests(backend, open, keys);
  keptEventTests(backend, open, keys);
  editTests(backend, open, keys);
  countingOnceTests(backend, open, keys);
  configureTests(backend, open, keys);

  test("compares the three countings over a namespace's users", async () => {
    const options = { store: backend.stores[0], shards: 2 };
    await new Analytics(options).trackAll(
      Array.from({ length: 25_000 }, (_, i) => ({ user: `user-${i}`, time: 0 })),
    );
    const { countings, dictionaryBytes } = await compareCountings(new Namespace(options));
    const [set, bitmap, hll] = countings;
    expect([set.users, bitmap.users]).toEqual([25_000, 25_000]);
    expect(Math.abs(hll.users / 25_000 - 1)).toBeLessThan(0.025);
    expect(Math.max(bitmap.bytes, hll.bytes) * 5).toBeLessThan(Math.min(set.bytes, dictionaryBytes));
  });
}
