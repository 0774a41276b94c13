// Kept events, on every store.
import { describe, expect, test } from "vitest";
import { spaceOf } from "../../src/analytics/internals.js";
import { DetailedModel, expectDetailedModel, expectEventModel, listed } from "./detailed-model.js";
import {
  DAY,
  detailedEvents,
  detailedQuestions,
  EVERY_OPTION,
  EVERY_SUMMARY,
  MINUTE,
  NOW,
} from "./generated.js";

const now = () => NOW;
const OPTIONS = { dimensions: ["country", "channel"], values: true };
const LOG = "analytics:{analytics:0}:events:2026-11-10";

export function keptEventTests(backend, open, keys) {
  const kinds = async () =>
    [...new Set((await keys()).map((key) => key.split("}:")[1]?.split(":")[0]))].filter(
      (kind) => kind && kind !== "receipts",
    );

  describe("kept events", () => {
    test.each([
      [{ counting: "bitmap", shards: 1, timeZone: "Europe/Paris" }, 1],
      [{ counting: "bitmap", shards: 3, timeZone: "Asia/Kolkata", keepDays: 9 }, 2],
      [{ counting: "set", shards: 2, timeZone: "America/St_Johns" }, 3],
    ])("answer as the model does with %j, from several writers", async (fixed, seed) => {
      const events = detailedEvents(600, seed).map((each) => ({
        ...each,
        user: String(each.user ?? "").slice(0, 7),
      }));
      const writers = [open({ ...fixed, ...OPTIONS }), open(fixed, 1)];
      await writers[0].trackAll(events.slice(0, 200));
      await writers[1].trackAll(events.slice(200, 400));
      for (const [at, event] of events.slice(400, 450).entries())
        await writers[Number(at % 7 === 0)].track(event);
      await writers[0].trackAll(events.slice(450));
      const before = await keys();
      await expectDetailedModel(writers[0], events, { ...fixed, ...OPTIONS, now }, seed, 2);
      await expectEventModel(open(fixed, 1), events, { ...fixed, ...OPTIONS, now }, seed);
      expect(await keys()).toEqual(before);
    });

    test("give exactly what summaries do", async () => {
      const events = detailedEvents(300, 7);
      const sites = [open({ ...EVERY_OPTION, namespace: "a" }), open({ ...EVERY_SUMMARY, namespace: "b" })];
      for (const site of sites) await site.trackAll(events);
      const unbounded = [
        ["series", { by: "hour" }],
        ["series", { by: "minute", where: { country: "FR" } }],
      ];
      for (const [method, query] of [...detailedQuestions(2, 7), ...unbounded].filter(
        ([name]) => name !== "members",
      ))
        expect(await sites[0][method](query), JSON.stringify(query)).toEqual(await sites[1][method](query));
    });

    test.each([
      [{}, []],
      [EVERY_OPTION, ["events"]],
      [{ keepEvents: true }, ["events"]],
      [{ ...OPTIONS, keepEvents: 5 }, ["cells", "events"]],
      [{ ...OPTIONS, keepEvents: false }, ["cells"]],
      [{ ...OPTIONS, counting: "hll" }, ["cells"]],
    ])("with %j, a new namespace stores %j", async (options, details) => {
      await open(options).track({ user: "ann", event: "view" });
      expect((await kinds()).filter((kind) => ["cells", "events", "sequence"].includes(kind))).toEqual(
        details,
      );
    });

    test("cannot be had with hll, or changed", async () => {
      expect(() => open({ counting: "hll", keepEvents: true })).toThrow(/HyperLogLog keeps none/);
      expect(() => open({ keepEvents: "yes" })).toThrow(/true or false/);
      await open(OPTIONS).track({ user: "ann" });
      await expect(open({ keepEvents: false }).uniques()).rejects.toThrow(
        /made with keepEvents true, not false/,
      );
    });

    test.each(["bitmap", "set"])(
      "with %s, count from when they are turned on, beside older days",
      async (counting) => {
        await open({ counting, dimensions: ["country"], keepEvents: false }).track({ time: NOW - DAY });
        const first = open({ counting });
        await first.trackAll(["old", "both"].map((user) => ({ user, event: "signup", time: NOW - DAY })));
        const site = open({ counting, keepEvents: true }, 1);
        await site.track({ user: "both", item: "hat" });
        await first.track({ user: "new", item: "hat", props: { country: "FR" } });
        await expect(site.uniques({ item: "hat" })).rejects.toMatchObject({
          option: "keepEvents",
          firstDay: "2026-11-10",
        });
        const hats = { from: "2026-11-10", item: "hat" };
        expect(await site.uniques({ where: { country: "FR" } })).toBe(1);
        expect(await site.uniques({ ...hats, among: { all: [{ event: "signup" }] } })).toBe(1);
        expect(await site.series(hats)).toMatchObject([{ users: 2, newUsers: null, returning: null }]);
        expect(await listed(site.members({ any: [hats, { event: "signup" }] }))).toEqual([
          "both",
          "new",
          "old",
        ]);
        expect(await site.segment({ all: [{ event: "signup" }], none: [hats] })).toBe(1);
      },
    );

    test("expire after so many days, and leave the summaries", async () => {
      let clock = NOW;
      const site = open({ dimensions: ["country"], keepEvents: 1, now: () => clock });
      const event = { user: "ann", item: "hat", props: { country: "FR" } };
      await site.trackAll([event, { ...event, time: NOW - 5 * DAY }]);
      expect((await keys()).filter((key) => key.includes(":events:"))).toEqual([LOG]);
      expect(Math.round((await backend.call("pttl", LOG)) / MINUTE)).toBe(36 * 60);
      clock += 2 * DAY;
      await expect(site.visits()).rejects.toMatchObject({ option: "keepEvents", firstDay: "2026-11-11" });
      expect(await site.breakdown({ by: "country" })).toEqual([{ name: "FR", events: 2, users: 1 }]);
    });

    test("that are gone or damaged are a refusal, and no zero", async () => {
      const site = open(OPTIONS);
      await site.track({ user: "ann", item: "hat" });
      await backend.call("append", LOG, "\u0005junk!");
      await expect(site.uniques({ item: "hat" })).rejects.toThrow(/damaged/);
      await backend.call("del", LOG);
      await expect(open({ ...OPTIONS, namespace: "central" }).merge(site)).rejects.toThrow(/are gone/);
      await expect(site.uniques({ item: "hat" })).rejects.toMatchObject({ name: "NotCoveredError" });
    });

    test("have no cap, and take names of any length", async () => {
      const site = open({ dimensions: ["page"] });
      const long = "é".repeat(700_000);
      const pages = [...Array.from({ length: 1200 }, (_, at) => `junk-${at}`), "FR", long];
      await site.trackAll(pages.map((page, user) => ({ user, props: { page } })));
      expect(await site.uniques({ where: { page: ["FR", long] } })).toBe(2);
      expect(await site.breakdown({ by: "page", limit: 5000 })).toHaveLength(1202);
    });

    test("go on in another key when a day's log is long", async () => {
      const site = open(OPTIONS);
      await site.track({ user: "ann", item: "hat" });
      // Zeros are empty blocks.
      await backend.call("setrange", LOG, String(2 ** 26), "\0");
      for (const user of ["bo", "cy"]) await site.track({ user, item: "hat" });
      expect(await keys()).toContain(`${LOG}:1`);
      expect(await site.uniques({ item: "hat" })).toBe(3);
      await site.deleteDays({ from: "2026-11-10" });
      expect(await kinds()).toEqual(["edition", "next-offset"]);
    });

    test("lose a forgotten person's number, also under an alias, and also for a reader that has read them", async () => {
      const [site, reader] = [open({ keepEvents: true }), open({}, 1)];
      await backend.call("set", "analytics:{analytics:0}:next-offset", String(0x5a5a58));
      await site.trackAll(["device", "ann", "bo"].map((user) => ({ user, item: "hat" })));
      await site.identify("device", "ann");
      expect(await reader.top({ sort: "users" })).toEqual([{ item: "hat", count: 3, users: 2 }]);
      await site.forget("ann");
      expect(await reader.top({ sort: "users" })).toEqual([{ item: "hat", count: 3, users: 1 }]);
      const stored = await spaceOf(site).port.readBytes([LOG, LOG.replace("events", "moves")]);
      const has = (number) =>
        stored.some((bytes) => Buffer.from(bytes).includes(Buffer.from([number, 0x5a, 0x5a, 0]), 16));
      expect([0x59, 0x5a, 0x5b].map(has)).toEqual([false, false, true]);
    });

    test("of a day that was deleted and written again are not mistaken for the old ones", async () => {
      const [site, other] = [open({ keepEvents: true }), open({}, 1)];
      await site.track({ user: "ann", item: "hat" });
      await site.top({ sort: "users" });
      await other.deleteDays({ from: "2026-11-10" });
      await other.track({ user: "ann", item: "cap" });
      await site.track({ user: "bo", item: "hat" });
      const expected = new DetailedModel(
        [
          { user: "ann", item: "cap", time: NOW },
          { user: "bo", item: "hat", time: NOW },
        ],
        { now },
      );
      expect(await site.top({ sort: "users" })).toEqual(expected.top({ sort: "users" }));
    });

    test("equal times keep the order of recording", async () => {
      const site = open({ keepEvents: true });
      await site.trackAll(["z", "a", "z", "m"].map((event, at) => ({ user: "ann", event, item: `/${at}` })));
      await site.track({ user: "ann", item: "/late", time: NOW - 1 });
      const names = await Promise.all(
        ["entryItem", "exitItem"].map(async (by) => (await site.visits({ by }))[0].name),
      );
      expect(names).toEqual(["/late", "/3"]);
    });
  });

  describe("costs that strangers could raise", () => {
    test("junk event names get no bitmaps, and every edit finds their keys", async () => {
      await backend.call("set", "analytics:{analytics:0}:next-offset", "200000");
      const site = open();
      const junk = Array.from({ length: 400 }, (_, at) => ({ user: `user-${at % 3}`, event: `junk-${at}` }));
      for (const event of junk.slice(0, 150)) await site.track(event);
      await site.trackAll(junk.slice(150));
      expect((await keys()).filter((key) => key.includes(":users:")).length).toBeLessThan(105);
      await site.identify("user-0", "user-1");
      await site.forget("user-2");
      const counts = [149, 399, 398].map((at) => site.uniques({ event: `junk-${at}` }));
      expect([await site.has("user-1", { event: "junk-399" }), ...(await Promise.all(counts))]).toEqual([
        true,
        0,
        1,
        0,
      ]);
      await site.deleteDays({ from: "2026-11-10" });
      expect(await kinds()).toEqual(["aliases", "edition", "known-as", "next-offset"]);
    });

    test("identify leaves times that are ahead where they are, and they count as the person", async () => {
      let clock = NOW;
      const site = open({ shards: 3, now: () => clock });
      await site.trackAll([
        { user: "ann" },
        { user: "device", time: NOW + 2000 },
        { user: "phone", time: NOW + 2000 },
      ]);
      for (const id of ["device", "phone"]) await site.identify(id, "ann");
      clock += 10 * MINUTE;
      expect([await site.online({ minutes: 10 }), await site.online({ minutes: 9.99 })]).toEqual([1, 1]);
    });
  });
}
