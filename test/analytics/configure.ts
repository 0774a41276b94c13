// configure, on every store.
import { describe, expect, test } from "vitest";
import { eventsIn } from "./counting-once.js";
import { contentsOf, cutOff, interrupt } from "./edits.js";
import { DAY, MINUTE, NOW } from "./generated.js";

const visit = (at, time = NOW - (at % 3) * DAY) => ({
  user: `user-${at % 7}`,
  item: "hat",
  value: at,
  time,
  props: { contry: `typo-${at % 2}`, country: at % 2 ? "FR" : "DE", plan: `plan-${at % 300}` },
});
const visits = (count) => Array.from({ length: count }, (_, at) => visit(at));

export function configureTests(backend, open, keys) {
  const data = () =>
    contentsOf(backend, async () => (await keys()).filter((key) => !key.endsWith(":settings")));

  describe.each([true, false])("configure with keepEvents %s", (keepEvents) => {
    const made = { shards: 2, dimensions: ["contry", "plan"], values: true, keepHours: 5, keepEvents };

    test("drops and adds dimensions beside a running writer, and frees what it drops", async () => {
      const [site, writer] = [open(made), open(made, 1)];
      await writer.trackAll(visits(400));
      for (const at of [1, 2, 3]) await writer.track(visit(at, NOW));
      const plans = await site.breakdown({ by: "plan", sort: "sum" });
      await site.configure({ dimensions: ["plan", "country"] });
      expect(await site.breakdown({ by: "plan", sort: "sum" })).toEqual(plans);

      await writer.track(visit(1, NOW + DAY));
      await open(made).track(visit(3, NOW + DAY));
      expect(await data()).not.toMatch(/contry|typo/);
      expect(await writer.breakdown({ by: "country", from: "2026-11-11" })).toEqual([
        { name: "FR", events: 2, users: 2, sum: 4 },
      ]);
      await expect(writer.breakdown({ by: "contry" })).rejects.toThrow(/not a dimension/);

      await site.configure({ dimensions: ["contry"] });
      await expect(site.breakdown({ by: "contry" })).rejects.toMatchObject({ firstDay: "2026-11-12" });
    });

    test("that is cut off again and again is finished by running it again, with writes in between", async () => {
      await open(made).trackAll(visits(30));
      let tries = 0;
      for (let allowed = 3, isDone = false; !isDone; allowed = Math.ceil(allowed * 1.5), tries++) {
        const site = open({ shards: 2 });
        cutOff(site, allowed);
        isDone = await site.configure({ dimensions: ["plan"], keepDays: 1 }).then(
          () => true,
          (error) => expect(error.message).toBe("cut off") && false,
        );
        await open(made, 1).track(visit(0));
      }
      expect(tries).toBeGreaterThan(3);
      expect(await data()).not.toMatch(/contry|typo|2026-11-08/);
      expect(await open(made).breakdown({ by: "plan", limit: 1 })).toMatchObject([{ events: tries + 1 }]);
    });

    test("keeps an event that comes while it rewrites", async () => {
      const [site, writer] = [open(made), open(made, 1)];
      await writer.track(visit(0));
      interrupt(site, keepEvents ? "rename" : "del", () => writer.track(visit(0)));
      await site.configure({ dimensions: ["plan"] });
      expect(await site.breakdown({ by: "plan" })).toMatchObject([{ events: 2 }]);
    });

    if (backend.isEmbedded) return;

    test("is obeyed by a write that was on its way", async () => {
      const [site, writer] = [open(made), open(made, 1)];
      await writer.track(visit(0));
      interrupt(writer, "hincrby", () => site.configure({ dimensions: ["plan"] }));
      await writer.track(visit(0));
      expect(await data()).not.toMatch(/contry|typo/);
      expect(await site.breakdown({ by: "plan" })).toMatchObject([{ events: 2 }]);
    });
  });

  describe("configure", () => {
    test("sets, lengthens and removes keepDays", async () => {
      const [site, writer] = [open(), open({}, 1)];
      const hoursLeft = async () =>
        Math.round((await backend.call("pttl", "analytics:{analytics:0}:items:2026-11-10")) / (60 * MINUTE));
      await writer.trackAll([...visits(6), { user: "gone", time: NOW - 2 * DAY }]);
      await site.configure({ keepDays: 1 });
      await writer.track(visit(0));
      expect([await eventsIn(writer), await hoursLeft()]).toEqual([5, 36]);
      expect(await data()).not.toMatch(/gone|2026-11-08/);
      const old = open({ keepDays: 1 });
      await site.configure({ keepDays: 3 });
      await old.track(visit(0));
      expect([await eventsIn(open({ keepDays: 3 })), await hoursLeft()]).toEqual([6, 84]);
      await site.configure({ keepDays: null });
      expect(await hoursLeft()).toBe(-0);
      await expect(open({ keepDays: 9 }).uniques()).rejects.toThrow(/change it with configure/);
    });

    test("shortens keepEvents, and refuses what neither events nor summaries cover", async () => {
      let clock = NOW;
      const site = open({ counting: "set", dimensions: ["country"], now: () => clock });
      const countries = (from) => site.breakdown({ by: "country", from });
      await site.trackAll(visits(6));
      await site.configure({ keepEvents: 1 });
      expect((await keys()).join()).not.toContain("events:2026-11-08");
      expect(await countries("2026-11-09")).toHaveLength(2);
      await site.configure({ keepEvents: true });
      await site.track(visit(2));
      await expect(countries()).rejects.toMatchObject({ option: "keepEvents", firstDay: "2026-11-09" });

      clock += DAY;
      await site.track(visit(1, clock));
      await site.configure({ keepEvents: false });
      expect((await keys()).filter((key) => /:events:|:ids$/.test(key))).toEqual([]);
      expect(await countries("2026-11-11")).toEqual([{ name: "FR", events: 1, users: 1 }]);
      await expect(countries("2026-11-10")).rejects.toThrow(/with no summaries/);
    });

    test.each([
      [{ timeZone: "UTC" }, /no field "timeZone"/],
      [{ keepDays: 0 }, /whole number/],
      [{ dimensions: [""] }, /Each of dimensions/],
    ])("refuses %j, and writes nothing", async (changes, reason) => {
      await expect(open().configure(changes)).rejects.toThrow(reason);
      expect(await keys()).toEqual([]);
    });
  });
}
