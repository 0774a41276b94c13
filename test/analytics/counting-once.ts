// Each event counts once, on every store: under eventId, repeated merges, eviction and a full store.
import { describe, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";
import { expectDetailedModel } from "./detailed-model.js";
import { contentsOf, crowdedEvents, cutOff, interrupt } from "./edits.js";
import { DAY, EVERY_OPTION, MINUTE, NOW } from "./generated.js";

const now = () => NOW;
const HOUR = 60 * MINUTE;
export const eventsIn = async (site) => (await site.series()).reduce((sum, { events }) => sum + events, 0);

export function countingOnceTests(backend, open, keys) {
  describe.each([
    [1, true],
    [5, false],
  ])("eventId with %i shards and keepEvents %s", (shards, keepEvents) => {
    const options = { shards, ...EVERY_OPTION, keepEvents, now };
    const events = crowdedEvents(120, 3).map((event, at) => ({ ...event, eventId: `order-${at}` }));

    test("counts once within a batch, across calls and across writers that race", async () => {
      const sites = [open(options), open(options, 1)];
      await sites[0].trackAll([...events.slice(0, 30), ...events.slice(10, 20)]);
      await Promise.all([
        sites[0].trackAll(events),
        sites[1].trackAll(events.toReversed()),
        ...events.slice(100).map((event) => sites[1].track(event)),
      ]);
      await expectDetailedModel(sites[0], events, options, 3, 1);
      expect(await eventsIn(sites[1])).toBe(events.length);
    });

    test("ignores another event under the same id, and one whose user has since been identified or forgotten", async () => {
      const site = open(options);
      const orders = ["ann", "bo"].map((user) => ({ eventId: user.length, user, item: "hat", value: 100 }));
      await site.trackAll(orders);
      for (const user of "cdefgh") await site.track({ eventId: "3", user, item: `${user}-cap`, value: 1 });
      await site.identify("ann", "zed");
      await site.forget("bo");
      await site.trackAll(orders);
      expect([await site.series(), await site.top()]).toMatchObject([
        [{ events: 2, users: 1, sum: 200 }],
        [{ item: "hat", count: 2 }],
      ]);
      expect(await contentsOf(backend, keys)).not.toContain('"bo"');
    });

    test("forgets ids after dedupeHours, and those of deleted days", async () => {
      let clock = NOW;
      const site = open({ shards, dedupeHours: 2, now: () => clock });
      const order = (eventId, time = NOW) => ({ eventId, user: eventId, time });
      await site.trackAll([order("old-1"), order("old-2", NOW - DAY)]);
      await site.deleteDays({ to: "2026-11-09" });
      clock += 2 * HOUR;
      await site.trackAll([order("old-1"), { ...order("old-2", NOW - DAY), user: "mended" }]);
      expect(await eventsIn(site)).toBe(2);
      clock += 3 * HOUR;
      await site.trackAll([order("old-1"), ...Array.from({ length: 40 }, (_, at) => order(`new-${at}`))]);
      expect(await eventsIn(site)).toBe(43);
      const idKeys = async () => (await keys()).filter((key) => /:(seen|claims)$/.test(key));
      expect(await contentsOf(backend, idKeys)).not.toContain("old-2");
    });

    if (backend.isEmbedded) return;

    test("finishes a batch that only some shards had got", async () => {
      const site = open(options);
      interrupt(site, "zincrby", () => Promise.reject(new Error("cut off")));
      await expect(site.trackAll(events)).rejects.toThrow("cut off");
      await site.trackAll(events);
      await expectDetailedModel(site, events, options, 3, 1);
    });
  });

  describe.each([true, false])("a repeated merge with keepEvents %s", (keepEvents) => {
    const options = { ...EVERY_OPTION, keepEvents, now };
    const events = crowdedEvents(90, 4);

    test("adds only what is new, from the source or from copies of it, even when merges overlap", async () => {
      const store = new Tally({ now });
      const source = new Analytics({ ...options, store, shards: 2 });
      const copy = () =>
        new Analytics({ shards: 2, now, store: Tally.fromSnapshot(store.snapshot(), { now }) });
      const sites = [0, 1].map((connection) => open({ ...options, shards: 3 }, connection));
      await source.trackAll(events.slice(0, 40));
      const older = copy();
      await sites[0].merge(source);
      await source.trackAll(events.slice(40));
      await Promise.all([sites[0].merge(source), sites[1].merge(copy())]);
      for (const each of [older, source]) await sites[1].merge(each);
      await expectDetailedModel(sites[0], events, options, 4, 1);
      expect(await eventsIn(sites[0])).toBe(events.length);
    });

    test("adds all of a source that is emptied each time, and of sources with equal counts", async () => {
      const store = new Tally({ now });
      const [site, source, twin] = [
        open(options),
        new Analytics({ ...options, store }),
        new Analytics(options),
      ];
      const pings = Array(20).fill({ event: "ping", value: 1 });
      await Promise.all([source.trackAll(pings), twin.trackAll(pings)]);
      await Promise.all([site.merge(source), open(options, 1).merge(twin)]);
      for (const empty of [() => source.deleteDays({ from: "2026-01-01" }), () => store.flushall()]) {
        await empty();
        await source.trackAll(pings);
        await site.merge(source);
      }
      expect(await site.series()).toMatchObject([{ events: 80, sum: 80 }]);
    });

    test("resumes after the source has grown, and starts anew on days that were deleted here", async () => {
      const source = new Analytics(options);
      const sharded = { ...options, shards: 2 };
      for (let at = 0; at < 4; at++) {
        await source.trackAll(events.slice(20 * at, 20 * at + 20));
        const site = open(sharded);
        cutOff(site, 40 + 31 * at);
        await site.merge(source).catch((error) => expect(error.message).toBe("cut off"));
      }
      const site = open(sharded);
      await site.merge(source);
      await site.deleteDays({ from: "2026-11-03", to: "2026-11-08" });
      await site.merge(source);
      await expectDetailedModel(site, events.slice(0, 80), options, 4, 1);
    });
  });

  test("a day whose events were merged and have since gone from the source is not added again", async () => {
    let clock = NOW;
    const source = new Analytics({ values: true, keepEvents: 1, now: () => clock });
    const site = open({ values: true, keepEvents: false, now: () => clock });
    await source.track({ user: "ann", value: 5 });
    await site.merge(source);
    clock += 3 * DAY;
    await source.identify("ann", "anne");
    await site.merge(source);
    await source.trackAll([
      { user: "late", value: 1, time: NOW },
      { user: "bo", value: 2 },
    ]);
    await expect(site.merge(source)).rejects.toThrow(/Cannot tell what is new on 2026-11-10/);
    expect((await site.stats()).sum).toBe(7);
  });

  test.each([{ keepEvents: true }, { sequences: true, keepEvents: false }])(
    "with %j, events that are tracked in turn with no time are in that order",
    async (options) => {
      const site = open(options);
      const steps = ["signup", "trial", "buy"];
      for (const user of ["ann", "bo"]) for (const event of steps) await site.track({ user, event });
      await site.trackAll(steps.toReversed().map((event) => ({ user: "cy", event })));
      expect(await site.funnel({ events: steps, ordered: true })).toEqual([3, 2, 2]);
      expect(await site.online()).toBe(3);
      expect((await keys()).filter((key) => key.endsWith(":ahead"))).toEqual([]);
    },
  );

  test("days in the year 1000 do not stretch a series", async () => {
    const site = open();
    await site.trackAll([..."1234"].map((day) => ({ user: day, time: `1000-01-0${day}` })));
    await site.track({ user: "ann" });
    expect([await site.series(), await site.cohorts()]).toMatchObject([[{ events: 1 }], [{ size: 1 }]]);
    expect(await site.series({ to: "1000-01-04" })).toHaveLength(4);
  });

  test.each([false, 1])(
    "under volatile-lru with keepEvents %s, no key has a TTL and writers remove what is old",
    async (keepEvents) => {
      let clock = NOW;
      const options = {
        shards: 2,
        keepDays: 2,
        keepHours: 3,
        dimensions: ["country"],
        keepEvents,
        now: () => clock,
      };
      const visit = (user) => ({ user, item: "hat", event: "view", props: { country: "FR" } });
      const ttls = async () =>
        new Set(await Promise.all((await keys()).map(async (key) => (await backend.call("ttl", key)) > 0)));
      const earlier = open(options, 1);
      await earlier.trackAll(["ann", "bo", "cy"].map(visit));
      expect(await ttls()).toContain(true);
      await backend.onPrimaries("config", "set", "maxmemory-policy", "volatile-lru");
      const site = open(options);
      await site.track(visit("di"));
      await earlier.track(visit("ed"));
      expect(await ttls()).toEqual(new Set([false]));

      const firstHour = `:h${NOW / 1000}:`;
      expect((await keys()).join()).toContain(firstHour);
      clock += 5 * HOUR;
      await site.track(visit("di"));
      expect((await keys()).join()).not.toContain(firstHour);
      clock += 2 * DAY;
      await site.track(visit("di"));
      expect((await keys()).join()).not.toContain("events:2026-11-10");
      expect(await site.uniques({ where: { country: "FR" } })).toBe(5);
      clock += DAY;
      await site.trackAll([..."uvwxyz"].map(visit));
      expect(await contentsOf(backend, keys)).not.toMatch(/2026-11-10|ann/);
    },
  );

  test.each(["bitmap", "set"])(
    "forget, deleteDays and upkeep work in a full store with %s",
    async (counting) => {
      await backend.onPrimaries("config", "set", "maxmemory-policy", "volatile-lru");
      let clock = NOW;
      const site = open({ counting, shards: 2, keepEvents: true, keepDays: 5, now: () => clock });
      await site.trackAll(
        [0, 1, 2].flatMap((days) =>
          [`only-${days}`, "secret"].map((user) => ({ user, time: NOW - days * DAY })),
        ),
      );
      await site.identify("secret", "secret-2");
      await backend.onPrimaries("config", "set", "maxmemory", "1");
      await site.forget("secret");
      await site.deleteDays({ from: "2026-11-09", to: "2026-11-09" });
      clock += 4 * DAY;
      await expect(site.track({ user: "new" })).rejects.toThrow(/OOM/);
      await backend.onPrimaries("config", "set", "maxmemory", "0");
      expect(await contentsOf(backend, keys)).not.toMatch(/secret|only-[12]/);
      expect(await site.uniques()).toBe(1);
    },
  );
}
