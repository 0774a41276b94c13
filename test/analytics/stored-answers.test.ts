// Namespaces that commit a54fae1 wrote from generated events and then edited, with the answers that it gave. They have
// rolls, sketches, an overlong value, an alias and a forgotten user. The fixtures must never change.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";

const read = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const { time, namespaces } = JSON.parse(read("edited.json"));
const now = () => time;

test.each(namespaces)("$options.counting gives the answers that it gave", async ({ options, answers }) => {
  const store = Tally.fromSnapshot(gunzipSync(read("edited.rdb.gz")), { now });
  const site = new Analytics({ ...options, store, now });
  for (const [method, query, answer] of answers)
    expect(await site[method](query), `${method} ${JSON.stringify(query)}`).toEqual(answer);
  await site.track({ user: "new", event: "view" });
  expect(store.keys("*:events:*")).toEqual([]);
});
