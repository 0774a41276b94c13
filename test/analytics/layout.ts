// The stored format. layout-1.json holds what version 1 wrote for the events below, and must never change.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DAY, NOW } from "./generated.js";
import { Model } from "./model.js";

export const EVENTS = [
  { user: "ann", item: "hat", event: "view", time: Date.parse("2026-11-08T23:30:00Z") },
  { user: "bo", item: "hat", event: "view", time: Date.parse("2026-11-09T10:00:00Z") },
  { user: "zoë", item: "café", event: "a:{b}*%", time: Date.parse("2026-11-09T10:00:00Z") },
  { item: "scarf", time: Date.parse("2026-11-09T11:00:00Z") },
  { user: "ann", item: "hat", event: "view", time: NOW - 1000 },
  { user: 42, time: NOW + 1000 },
];

export const optionsFor = (counting) => ({
  namespace: `v1:${counting}`,
  counting,
  timeZone: "Europe/Paris",
  shards: 2,
});

const fixture = () => JSON.parse(readFileSync(new URL("layout-1.json", import.meta.url), "utf8"));

export function layoutTests(backend, open, keys) {
  describe.each(["bitmap", "set", "hll"])("layout 1 with %s", (counting) => {
    const options = optionsFor(counting);

    test("opens, answers, and takes more events", async () => {
      for (const command of fixture()[counting]) await backend.call(...command.map(String));
      const now = () => NOW + 2000;
      const site = open({ ...options, now });
      const more = ["ann", "bo", "zoë", 42, "new"].map((user) => ({
        user,
        item: "café",
        time: EVENTS[1].time,
      }));
      await site.trackAll(more);

      const model = new Model([...EVENTS, ...more], { ...options, now });
      const counts = (rows) => rows.map(({ period, events, users }) => [period, events, users]);
      for (const event of [undefined, "view", "a:{b}*%"]) {
        expect(counts(await site.series({ event }))).toEqual(counts(model.series({ event })));
      }
      for (const method of ["uniques", "top", "online"])
        expect(await site[method]()).toEqual(model[method]());
    });

    test("is the set of keys that is written today, less later kinds", async () => {
      // Counters may be in any shard.
      const later = /:items:[\d-]+:|:counters:|:(stamps|receipts)$/;
      await open(options).trackAll(EVENTS);
      const written = (await keys()).filter((key) => !later.test(key));
      expect(written).toEqual(
        fixture()
          [counting].map(([, key]) => key)
          .filter((key) => !later.test(key)),
      );
    });

    test("takes the new options from then on, and refuses to reach back with them", async () => {
      for (const command of fixture()[counting]) await backend.call(...command.map(String));
      const now = () => NOW + 2 * DAY;
      const site = open({ ...options, now, dimensions: ["country"], values: true });
      await site.track({ user: "ann", item: "cap", event: "view", value: 5, props: { country: "FR" } });
      for (const asking of [
        () => site.breakdown({ by: "country" }),
        () => site.stats(),
        () => site.top({ event: "view" }),
      ]) {
        await expect(asking()).rejects.toThrow(/first day that it can cover is 2026-11-12/);
      }
      const from = "2026-11-12";
      expect(await site.breakdown({ by: "country", from })).toEqual([
        { name: "FR", events: 1, users: 1, sum: 5 },
      ]);
      expect(await site.top({ event: "view", from })).toEqual([{ item: "cap", count: 1 }]);
      expect((await site.series()).map(({ events, sum }) => [events, sum])).toEqual([
        [4, null],
        [2, null],
        [0, 0],
        [1, 5],
      ]);
    });
  });
}
