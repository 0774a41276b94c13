// The stored format. layout-1.json holds what version 1 wrote for the events below, and must never change.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { NOW } from "./generated.js";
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

    test("is the set of keys that is written today", async () => {
      await open(options).trackAll(EVENTS);
      expect(await keys()).toEqual(fixture()[counting].map(([, key]) => key));
    });
  });
}
