// Dimensions, hours, minutes, values and sequences, on every store: from kept events, and from summaries.
import { describe, expect, test } from "vitest";
import { DetailedModel, expectDetailedModel, listed } from "./detailed-model.js";
import { DAY, detailedEvents, detailedQuestions, EVERY_OPTION, MINUTE, NOW } from "./generated.js";

const now = () => NOW;
const HOUR = 60 * MINUTE;

/** Has the next users numbered from far up, so that their cells get rolls. */
export const skipNumbers = async (backend, shards, namespace = "analytics") => {
  for (let shard = 0; shard < shards; shard++)
    await backend.call("incrby", `${namespace}:{${namespace}:${shard}}:next-offset`, "700");
};

export function optionTests(backend, openAny, keys) {
  const open = (options, connection) => openAny({ keepEvents: false, ...options }, connection);
  const BOTH = [
    ["summaries", open],
    ["kept events", openAny],
  ];

  describe("with every option", () => {
    test.each([
      [{ counting: "bitmap", shards: 1, timeZone: "Europe/Paris" }, 1],
      [{ counting: "bitmap", shards: 3, timeZone: "Asia/Kolkata", keepDays: 9 }, 2],
      [{ counting: "set", shards: 2, timeZone: "America/St_Johns" }, 3],
    ])("answers as the model does with %j, from several writers", async (fixed, seed) => {
      const events = detailedEvents(700, seed);
      const [first, second] = [open({ ...fixed, ...EVERY_OPTION }), open(fixed, 1)];
      await first.trackAll(events.slice(0, 200));
      await skipNumbers(backend, fixed.shards);
      await Promise.all([
        first.trackAll(events.slice(200, 450)),
        second.trackAll(events.slice(450, 670)),
        ...events.slice(670).map((event, at) => (at % 2 ? first : second).track(event)),
      ]);
      const before = await keys();
      expect(before.some((key) => key.includes(":roll:"))).toBe(fixed.counting === "bitmap");
      await expectDetailedModel(open(fixed, 1), events, { ...fixed, ...EVERY_OPTION, now }, seed);
      expect(await keys()).toEqual(before);
    });

    test("hll answers what it can, and says what it cannot", async () => {
      const options = { ...EVERY_OPTION, sequences: false, counting: "hll", shards: 2, now };
      const events = detailedEvents(400, 4);
      const site = open(options);
      await site.trackAll(events);
      const model = new DetailedModel(events, options);
      const near = (count) => expect.toSatisfy((estimate) => Math.abs(estimate - count) <= 1 + count / 50);
      const unknown = { newUsers: null, returning: null, churned: null };
      const expected = {
        uniques: near,
        series: (rows) => rows.map((row) => ({ ...row, users: near(row.users), ...unknown })),
        breakdown: (rows) => rows.map((row) => ({ ...row, users: near(row.users) })),
        stats: (answer) => answer,
        top: (answer) => answer,
      };
      for (const [method, query] of detailedQuestions(3, 4).filter(([name]) => name in expected)) {
        expect(await site[method](query)).toEqual(expected[method](model[method](query)));
      }
      const refused = [
        site.has("ann"),
        listed(site.members()),
        site.identify("a", "b"),
        site.forget("a"),
        site.funnel({ events: ["view"], ordered: true }),
      ];
      await Promise.all(refused.map((asking) => expect(asking).rejects.toThrow(/HyperLogLog keeps none/)));
      expect(() => open({ counting: "hll", sequences: true })).toThrow(/HyperLogLog keeps none/);
    });

    test("gives every key of an hour or a minute its TTL, and with keepDays every key of a day", async () => {
      const site = open({ ...EVERY_OPTION, keepHours: 2, keepMinutes: 5, keepDays: 1 });
      await skipNumbers(backend, 1);
      await site.track({ user: "ann", item: "hat", event: "buy", value: 0.5, props: { country: "FR" } });
      await site.track({ value: 1e-7 });
      const minutesLeft = { h: 180, m: 6, 2: 36 * 60 };
      const dated = (await keys()).filter((key) => /:[hm]?\d{4}/.test(key));
      expect(dated.length).toBeGreaterThan(50);
      for (const key of dated) {
        expect(Math.round((await backend.call("pttl", key)) / MINUTE), key).toBe(
          minutesLeft[/:([hm2])\d{3}/.exec(key)[1]],
        );
      }
    });
  });

  describe("dimensions in summaries", () => {
    test("a where on two that were not declared together names the declaration", async () => {
      const site = open({ dimensions: ["country", "channel"] });
      const where = { country: "FR", channel: "ads" };
      await expect(site.uniques({ where })).rejects.toThrow('add ["channel", "country"] to dimensions');
      await expect(site.breakdown({ by: "country", where: { channel: "ads" } })).rejects.toThrow(
        /not declared together/,
      );
      await expect(site.breakdown({ by: "city" })).rejects.toThrow('add "city" to dimensions');
    });

    test("a list alone answers for each of its names", async () => {
      const events = detailedEvents(200, 5);
      const site = open({ dimensions: [["country", "channel"]] });
      await site.trackAll(events);
      const model = new DetailedModel(events, { now });
      expect(await site.breakdown({ by: "country" })).toEqual(model.breakdown({ by: "country" }));
      expect(await site.series({ where: { channel: "ads" } })).toEqual(
        model.series({ where: { channel: "ads" } }),
      );
    });

    test("values past the cap are counted together, and the answer says so", async () => {
      const options = { dimensions: ["page"], shards: 2 };
      const visit = (page, time = NOW) => ({ user: `of ${page}`, time, props: { page } });
      const flood = (start) => Array.from({ length: 700 }, (_, at) => visit(`junk-${start + at}`));
      const site = open(options);
      await site.trackAll([
        visit("home"),
        visit("late", NOW - DAY),
        visit("late", NOW - DAY),
        visit("x".repeat(257)),
      ]);
      await Promise.all([site.trackAll(flood(0)), open(options, 1).trackAll(flood(700))]);
      await site.trackAll([visit("home"), visit("home"), visit("late"), { user: "ann" }]);

      const rows = await site.breakdown({ by: "page", limit: 5000 });
      expect(rows.slice(0, 3)).toEqual([
        { name: "(other)", other: true, events: 403, users: 403 },
        { name: "home", events: 3, users: 1 },
        { name: "late", events: 2, users: 1, partial: true },
      ]);
      expect([rows.length, rows.reduce((sum, { events }) => sum + events, 0)]).toEqual([1003, 1408]);
      expect(await site.uniques({ where: { page: "home" } })).toBe(1);
      expect(await site.uniques({ where: { page: null } })).toBe(1);
      await expect(site.uniques({ where: { page: "late" } })).rejects.toThrow(
        /On 2026-11-10, "page" had values past its cap/,
      );
      expect(await site.uniques({ where: { page: "late" }, to: "2026-11-09" })).toBe(1);
    });

    test("a value that is too long spoils no question about short ones", async () => {
      const site = open({ dimensions: ["page", ["page", "country"]] });
      const visit = (user, page) => ({ user, props: { page, country: "FR" } });
      await site.trackAll([visit("ann", "home"), visit("bo", "x".repeat(300))]);
      await site.track({ user: "cy", time: NOW - DAY, props: { page: "old" } });
      const wheres = [{ page: "old" }, { page: "never" }, { page: { not: "home" } }, { country: "FR" }];
      expect(await Promise.all(wheres.map((where) => site.uniques({ where })))).toEqual([1, 0, 2, 2]);
      expect(await site.breakdown({ by: "country", limit: 1 })).toEqual([
        { name: "FR", events: 2, users: 2 },
      ]);
      expect((await site.breakdown({ by: "page" })).filter((row) => row.partial)).toEqual([]);
      await expect(site.uniques({ where: { page: "x".repeat(300) } })).rejects.toThrow(/too long/);
    });

    test("lists, not, sorted breakdowns and funnels with where are answered", async () => {
      const events = detailedEvents(300, 6);
      const site = open({ ...EVERY_OPTION, shards: 2 });
      await site.trackAll(events);
      const model = new DetailedModel(events, { ...EVERY_OPTION, now });
      const where = { country: ["FR", null], channel: { not: "ads" } };
      for (const [method, query] of [
        ["series", { where, event: { not: "view" }, by: "week" }],
        ["breakdown", { by: "country", sort: "users", event: ["view", "buy"], limit: 3 }],
        ["breakdown", { by: "channel", sort: "sum", where }],
        ["funnel", { events: ["view", { event: "buy", where: { channel: "mail" } }], where }],
        ["cohorts", { where, by: "week" }],
        ["uniques", { where, among: { all: [{ event: "buy" }] } }],
        ["conversion", { events: ["view", { event: ["cart", "buy"] }], among: { none: [{ event: "all" }] } }],
      ])
        expect(await site[method](query), method).toEqual(model[method](query));
      for (const asking of [
        () => site.uniques({ item: "hat" }),
        () => site.visits(),
        () => site.top({ sort: "users" }),
      ])
        await expect(asking()).rejects.toMatchObject({
          name: "NotCoveredError",
          option: "keepEvents",
          firstDay: null,
        });
    });

    test("a rare value costs bytes for its own users, not a bit for everyone", async () => {
      await backend.call("set", "analytics:{analytics:0}:next-offset", "1000000");
      const site = open({ dimensions: ["country"] });
      await site.trackAll(["ann", "bo"].map((user) => ({ user, event: "view", props: { country: "TV" } })));
      const own = (await keys()).filter((key) => key.endsWith(":TV"));
      expect(await Promise.all(own.map((key) => backend.call("strlen", key)))).toEqual([8]);
      expect(await site.uniques({ where: { country: "TV" } })).toBe(2);
    });
  });

  describe.each(BOTH)("hours and minutes in %s", (kind, open) => {
    test.each([
      ["America/New_York", "2026-11-01", 25, ["2026-11-01T01:00:00-04:00", "2026-11-01T01:00:00-05:00"]],
      ["America/New_York", "2026-03-08", 23, ["2026-03-08T01:00:00-05:00", "2026-03-08T03:00:00-04:00"]],
      ["Asia/Kolkata", "2026-11-01", 24, ["2026-11-01T01:00:00+05:30", "2026-11-01T02:00:00+05:30"]],
      ["Australia/Lord_Howe", "2026-04-05", 25, ["2026-04-05T01:00:00+11:00", "2026-04-05T01:30:00+10:30"]],
    ])("in %s, %s has %i rows", async (timeZone, day, count, periods) => {
      const site = open({ timeZone, keepHours: 10_000 });
      await site.trackAll(
        periods.flatMap((time, at) =>
          Array(at + 1).fill({ user: "ann", time: Date.parse(time) + 29 * MINUTE }),
        ),
      );
      const rows = await site.series({ by: "hour", from: day, to: day });
      expect(rows).toHaveLength(count);
      expect(rows.slice(1, 3)).toMatchObject(
        periods.map((period, at) => ({ period, events: at + 1, users: 1 })),
      );
      expect(await site.series({ by: "hour" })).toEqual(rows.slice(1, 3));
    });

    if (kind !== "summaries") return;

    test("a range that reaches expired buckets is refused, and an open one starts at the kept", async () => {
      let clock = NOW;
      const site = open({ keepMinutes: 10, now: () => clock });
      await site.track({ user: "ann", item: "old" });
      clock += 11 * MINUTE;
      await site.track({ user: "bo", item: "new" });
      await expect(site.series({ by: "minute", from: "2026-11-10T12:00" })).rejects.toThrow(
        "first minute that is kept is 2026-11-10T12:01:00+00:00",
      );
      expect(await site.series({ by: "minute" })).toMatchObject([
        { period: "2026-11-10T12:11:00+00:00", events: 1 },
      ]);
      expect(await site.top({ minutes: 10 })).toEqual([{ item: "new", count: 1 }]);
      await expect(site.top({ minutes: 11 })).rejects.toThrow(/keepMinutes/);
      await expect(site.series({ by: "hour" })).rejects.toThrow(/needs the option keepHours/);
      expect(await backend.call("zcard", "analytics:{analytics:0}:minutes")).toBe(1);
    });
  });

  describe.each(BOTH)("values in %s", (_, open) => {
    test("prices add up exactly, and other values as doubles do", async () => {
      const site = open({ values: true });
      for (let round = 0; round < 3; round++)
        await site.trackAll(Array(1000).fill({ event: "buy", value: 0.1 }));
      await site.trackAll([1 / 3, 1e15, -1e-9, 0, 1e290].map((value) => ({ event: String(value), value })));
      await site.track({ event: String(1 / 3), value: 1 / 3 });
      expect(await site.stats({ event: "buy", percentiles: [] })).toEqual({
        count: 3000,
        sum: 300,
        mean: 0.1,
        percentiles: [],
      });
      for (const value of [1 / 3, 1e15, -1e-9, 1e290]) {
        const { mean, percentiles } = await site.stats({ event: String(value), percentiles: [50] });
        expect(mean / value).toBeCloseTo(1, 7);
        expect(Math.abs(percentiles[0] / value - 1)).toBeLessThan(0.01);
      }
      expect(await site.stats({ event: "0" })).toEqual({ count: 1, sum: 0, mean: 0, percentiles: [0, 0] });
      expect(await site.stats({ event: "never" })).toEqual({
        count: 0,
        sum: 0,
        mean: null,
        percentiles: [null, null],
      });
    });

    test.each([Number.NaN, Infinity, "49.9", 5n, 1e300])(
      "%s is refused with its index, also by a writer that inherits the option",
      async (value) => {
        await open({ values: true }).track({ user: "ann", value: 1 });
        const site = open({}, 1);
        const events = [
          { user: "bo", value: 2 },
          { user: "cy", value },
          { user: "di", value: 4 },
        ];
        await expect(site.trackAll(events)).rejects.toThrow(/value must be a finite number.*at index 1;/);
        expect(await site.stats()).toMatchObject({ count: 2, sum: 3 });
        expect(await site.uniques()).toBe(2);
      },
    );
  });

  describe("turning an option on", () => {
    test.each(["bitmap", "set"])("reaches writers that are running, with %s", async (counting) => {
      let clock = NOW;
      const options = { counting, shards: counting === "set" ? 2 : 1, now: () => clock };
      const [running, other] = [
        open(options),
        open({ ...options, dimensions: ["country"], keepHours: 48 }, 1),
      ];
      const event = { user: "ann", event: "buy", props: { country: "FR" } };
      for (let round = 0; round < 3; round++) await running.track(event);
      await other.track(event);
      await running.track(event);
      clock += HOUR;
      await running.track(event);
      await expect(running.breakdown({ by: "country" })).rejects.toThrow(
        /without "country" in dimensions: the first day that it can cover is 2026-11-11/,
      );
      await expect(running.series({ by: "hour", from: "2026-11-10" })).rejects.toThrow(
        "first hour that it can cover is 2026-11-10T13:00:00+00:00",
      );
      expect(await running.series({ by: "hour", where: { country: "FR" } })).toMatchObject([
        { period: "2026-11-10T13:00:00+00:00", events: 1 },
      ]);
      expect(
        (await backend.call("hvals", `analytics:{analytics:0}:cells:2026-11-10:country`)).concat(
          await backend.call("hvals", `analytics:{analytics:1}:cells:2026-11-10:country`),
        ),
      ).toEqual(["3"]);

      clock += DAY;
      const reused = { ...event, props: { country: "US" } };
      const writing = open(options).trackAll([reused]);
      reused.props.country = "changed too late";
      await writing;
      expect(await running.series({ from: "2026-11-11", where: { country: "US" } })).toEqual([
        { period: "2026-11-11", events: 1, users: 1, newUsers: null, returning: null, churned: null },
      ]);
    });

    test("a reader's option stores nothing, and answers no silent zero", async () => {
      await open().track({ user: "ann", event: "buy", time: NOW - HOUR });
      const before = await keys();
      const reader = open(EVERY_OPTION);
      const questions = [
        reader.stats(),
        reader.series({ by: "hour" }),
        reader.top({ minutes: 90 }),
        reader.uniques({ where: { country: "FR" } }),
        reader.funnel({ events: ["buy"], ordered: true }),
      ];
      await Promise.all(
        questions.map((asking) =>
          expect(asking).rejects.toThrow(/first day that it can cover is 2026-11-11/),
        ),
      );
      expect(await keys()).toEqual(before);
    });

    test("two writers may each turn one on, and none is turned off or changed", async () => {
      await Promise.all([
        open({ values: true }).track({ user: "ann" }),
        open({ keepHours: 5 }, 1).track({ user: "bo" }),
      ]);
      await expect(open({ values: false }).uniques()).rejects.toThrow(/made with values true, not false/);
      await expect(open({ keepHours: 6 }).track({ user: "cy" })).rejects.toThrow(
        /made with keepHours 5, not 6/,
      );
      await backend.call("append", "analytics:settings", '\n["sessions",true,0]');
      await expect(open().uniques()).rejects.toThrow(/needs a later release/);
    });

    test("strict is stored, and one writer may still do without it", async () => {
      await open({ strict: true }).track({ user: "ann" });
      await expect(open({}, 1).track({ browser: "Firefox", event: "view" })).rejects.toThrow(
        /put it in props/,
      );
      await open({ strict: false }).track({ browser: "Firefox", event: "view" });
      expect(await open().series()).toMatchObject([{ events: 2, users: 1 }]);
    });
  });

  test.each(BOTH)(
    "in %s, an ordered funnel needs each step strictly later, and may start from any first step",
    async (_, open) => {
      const site = open({ sequences: true });
      const does = (user, ...steps) =>
        steps.map(([event, minutes]) => ({ user, event, time: NOW - DAY + minutes * MINUTE }));
      const events = [
        ...does("in order", ["a", 0], ["b", 10]),
        ...does("backwards", ["b", 0], ["a", 10]),
        ...does("at once", ["a", 0], ["a", 0], ["b", 0]),
        ...does("second try", ["a", 0], ["a", 715], ["b", 725]),
        ...does("slow", ["a", 0], ["b", 11]),
      ];
      await site.trackAll(events.reverse());
      const funnel = (names, within) => site.funnel({ events: names, ordered: true, within });
      expect(await site.funnel({ events: ["a", "b"] })).toEqual([5, 5]);
      expect([
        await funnel(["a", "b"]),
        await funnel(["a", "b"], 10 * MINUTE),
        await funnel(["a", "a"]),
      ]).toEqual([
        [5, 3],
        [5, 2],
        [5, 1],
      ]);
      await expect(site.funnel({ events: ["a"], within: 5 })).rejects.toThrow(/needs ordered/);
      await expect(funnel(Array(17).fill("a"))).rejects.toThrow(/16 steps at most/);
    },
  );
}
