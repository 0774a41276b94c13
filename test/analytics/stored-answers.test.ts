// Namespaces that were written from generated events and then edited, with the answers that they gave. Commit a54fae1 wrote
// "edited", which has rolls, sketches and an overlong value, and commit 1180014 wrote "events", which has kept events and
// moves. Both have an alias and a forgotten user. The fixtures must never change.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";

const read = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

describe.each(["edited", "events"])("%s", (name) => {
  const { time, namespaces } = JSON.parse(read(`${name}.json`));
  const now = () => time;
  const stored = () => Tally.fromSnapshot(gunzipSync(read(`${name}.rdb.gz`)), { now });
  const eventsIn = async (site) => (await site.series()).reduce((sum, { events }) => sum + events, 0);

  test.each(namespaces)("$options.counting gives the answers that it gave", async ({ options, answers }) => {
    const store = stored();
    const site = new Analytics({ ...options, store, now });
    for (const [method, query, answer] of answers)
      expect(await site[method](query), `${method} ${JSON.stringify(query)}`).toEqual(answer);
    await site.track({ user: "new", event: "view" });
    expect(store.keys("*:events:*").length > 0).toBe(name === "events");
  });

  test.each(namespaces)("$options.counting is merged once, though it has no stamps", async ({ options }) => {
    const central = new Analytics({ ...options, keepEvents: name === "events", now });
    const [copy, live] = [0, 1].map(() => new Analytics({ ...options, store: stored(), now }));
    await central.merge(copy);
    await central.merge(live);
    await live.track({ user: "new", event: "view" });
    await central.merge(live);
    expect(await eventsIn(central)).toBe((await eventsIn(copy)) + 1);
  });
});
