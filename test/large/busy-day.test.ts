// A day with so many events that its log has several parts.
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";
import { numbered } from "../support/checked.js";
import { startServer } from "../support/real-server.js";

const EVENTS = 6_400_000;
const BATCH = 100_000;
const USERS = 1000;
const NOON = Date.parse("2026-03-02T12:00Z");
const KEPT = ["plan", "country"];
const DROPPED = ["contry", "plna", "os", "browser"];

function eventAt(at) {
  const user = at % USERS;
  const props = { plan: at % 4 === 0 ? "paid" : "free", country: user < 100 ? "FR" : "DE" };
  for (const name of DROPPED) props[name] = `typo${at % 3}`;
  return { user: `u${user}`, event: "view", item: "/", value: 2, time: NOON + at, props };
}

const STORES = {
  "the embedded engine": async () => new Tally(),
  async Redis() {
    const server = await startServer();
    const client = new Redis({ host: "127.0.0.1", port: server.port });
    onTestFinished(() => {
      client.disconnect();
      return server.stop();
    });
    return client;
  },
};

test.each(Object.keys(STORES))(
  "a day of several parts loses no event to configure or forget, on %s",
  async (name) => {
    const store = await STORES[name]();
    const options = { store, values: true, now: () => NOON + EVENTS };
    const writer = new Analytics({ ...options, dimensions: [...DROPPED, ...KEPT] });
    for (let first = 0; first < EVENTS; first += BATCH)
      await writer.trackAll(numbered(BATCH, (at) => eventAt(first + at)));
    const parts = () => store.keys("*:events:2026-03-02*");
    // Only the kept events can answer a question about two dimensions.
    const frenchPlans = () => new Analytics(options).breakdown({ by: "plan", where: { country: "FR" } });
    const expected = (paid, paidUsers) => [
      { name: "free", events: 480_000, users: 75, sum: 960_000 },
      { name: "paid", events: paid, users: paidUsers, sum: 2 * paid },
    ];
    expect(await parts()).toHaveLength(3);
    expect(await frenchPlans()).toEqual(expected(160_000, 25));

    await new Analytics(options).configure({ dimensions: KEPT });
    expect(await parts()).toHaveLength(2);
    for (const key of await parts())
      expect(await store.get(key)).not.toSatisfy((log) => log.includes("typo"));
    expect(await frenchPlans()).toEqual(expected(160_000, 25));

    await writer.track(eventAt(0));
    expect(await frenchPlans()).toEqual(expected(160_001, 25));

    await writer.forget("u0");
    expect(await frenchPlans()).toEqual(expected(160_001, 24));
  },
);
