// A question writes nothing.
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { follow, ioredisOptions, serve } from "../../src/node/index.js";
import { checkInvariants, usedBytes } from "../support/checked.js";
import { expectDetailedModel, expectEventModel } from "./detailed-model.js";
import { DAY, detailedEvents, EVERY_OPTION, generatedEvents, generatedQuestions, NOW } from "./generated.js";
import { expectModel } from "./suite.js";

const now = () => NOW;
const events = generatedEvents(900, 3);

async function recorded(options) {
  const store = new Tally({ now });
  await new Analytics({ store, now, ...options }).trackAll(events);
  return store;
}

function connected(db) {
  const client = new Redis(ioredisOptions(db));
  onTestFinished(() => client.disconnect());
  return client;
}

test.each(["bitmap", "set", "hll"])("with %s, questions feed nothing and trip no WATCH", async (counting) => {
  let time = NOW;
  const store = new Tally({ now: () => time });
  const site = new Analytics({ store, counting, keepDays: 9, now: () => time });
  await site.trackAll(events);
  const session = store.session();
  const watched = store.keys("*");
  session.watch(watched);
  const engine = engineOf(store);
  const fed = [];
  engine.feed.listen((writes) => fed.push(writes));
  const [changes, used] = [engine.changes, usedBytes(store)];

  // By now some keys have expired and some future times have come.
  time += DAY;
  const isAnswerable = ([method]) =>
    counting !== "hll" || ["uniques", "series", "top", "online"].includes(method);
  for (const [method, query] of generatedQuestions(8, 3).filter(isAnswerable)) await site[method](query);

  expect([fed, engine.changes, usedBytes(store)]).toEqual([[], changes, used]);
  checkInvariants(store);
  time = NOW;
  expect(session.multi().ping().exec()).toEqual(["PONG"]);
});

describe.each(["bitmap", "set"])("with %s, questions are answered", (counting) => {
  const options = { counting, shards: 2, now };

  test("by a full store, and through a client of it", async () => {
    const db = await recorded(options);
    db.config("SET", "maxmemory", 1000);
    for (const store of [db, connected(db)]) {
      const site = new Analytics({ ...options, store });
      await expect(site.track({ user: "one too many" })).rejects.toThrow(/OOM/);
      await expectModel(site, events, options, 3);
    }
  });

  test("by a replica, and through a client of it", async () => {
    const [primary, replica] = [new Tally({ now }), new Tally({ now })];
    onTestFinished(() => [replica, primary].forEach((db) => db.close()));
    const { port } = await serve(primary, { port: 0 });
    await follow(replica, { host: "127.0.0.1", port });
    await new Analytics({ ...options, store: primary }).trackAll(events);
    await expect.poll(() => replica.dbsize()).toBe(primary.dbsize());
    for (const store of [replica, connected(replica)]) {
      const site = new Analytics({ ...options, store });
      await expect(site.track({ user: "ann" })).rejects.toThrow(/READONLY/);
      await expectModel(site, events, options, 3);
    }
  });

  test("by a Tally that is only known by its methods, as one from another copy of the package is", async () => {
    const db = new Tally({ now });
    const store = {
      bitopcount() {},
      bytes: db.bytes,
      multi: () => db.multi(),
      config: (...args) => db.config(...args),
    };
    const site = new Analytics({ ...options, store });
    await site.trackAll(events);
    await expectModel(site, events, options, 3);
    const kept = new Analytics({ ...options, store, namespace: "kept", keepEvents: true });
    await kept.trackAll(events);
    expect(await kept.top({ sort: "events" })).toMatchObject(await site.top());
  });
});

test.each([true, false])(
  "with keepEvents %s, a full store and a replica answer in detail, and feed nothing",
  async (keepEvents) => {
    const [primary, replica] = [new Tally({ now }), new Tally({ now })];
    onTestFinished(() => [replica, primary].forEach((db) => db.close()));
    const options = { ...EVERY_OPTION, keepEvents, now };
    const detailed = detailedEvents(150, 5);
    await follow(replica, { host: "127.0.0.1", port: (await serve(primary, { port: 0 })).port });
    // Numbers from far up give rolls.
    primary.set("analytics:{analytics:0}:next-offset", 700);
    await new Analytics({ ...options, store: primary }).trackAll(detailed);
    await expect.poll(() => replica.dbsize(), { timeout: 30_000 }).toBe(primary.dbsize());
    primary.config("SET", "maxmemory", 1000);
    const { changes } = engineOf(primary);
    for (const store of [primary, replica, connected(replica)]) {
      await expectDetailedModel(new Analytics({ store, now }), detailed, options, 5, 1);
      if (keepEvents) await expectEventModel(new Analytics({ store, now }), detailed, options, 5, 1);
    }
    expect(engineOf(primary).changes).toBe(changes);
  },
);
