// A batch is all or nothing, and one group for the log and for replicas.
import { describe, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { checkInvariants } from "../support/checked.js";
import { contentsOf as everythingIn } from "../support/contents.js";
import { DAY, detailedEvents, EVERY_OPTION, generatedEvents, NOW } from "./generated.js";
import { Model } from "./model.js";

const REDIS_7_WRITES = "APPEND BITFIELD HINCRBY HSET INCRBY PEXPIREAT PFADD SADD ZADD ZREMRANGEBYSCORE".split(
  " ",
);

/** Two stores have other stamps, which are random. */
const contentsOf = async (db) =>
  Object.fromEntries(Object.entries(await everythingIn(db)).filter(([key]) => !key.includes(":stamps")));

describe.each([
  ["bitmap", "no"],
  ["set", "no"],
  ["hll", "no"],
  ["bitmap", "every"],
])("with %s and %s option", (counting, which) => {
  const options = which === "every" ? { ...EVERY_OPTION, keepEvents: 2 } : {};
  const generated = which === "every" ? (count, seed) => detailedEvents(count / 15, seed) : generatedEvents;

  /** A day later, so that the second batch also trims who is online. */
  async function prepared() {
    let time = NOW - DAY;
    const store = new Tally({ now: () => time });
    const site = new Analytics({ store, counting, shards: 2, keepDays: 2, now: () => time, ...options });
    await site.trackAll([...generated(60, 1), { user: "early", time: time - 1000 }]);
    time = NOW;
    // This has what is too old removed, which is no part of a batch.
    await site.track({ event: "ping" });
    return { store, site };
  }
  const events = [...generated(150, 2), { user: "late", item: "hat", event: "buy", time: NOW }];

  test("a batch that runs out of memory at any step changes nothing", async () => {
    const untroubled = await prepared();
    await untroubled.site.trackAll(events);
    const { store, site } = await prepared();
    const before = await contentsOf(store);
    const { wasm } = engineOf(store).core;
    const answers = [];
    let allowed = 0;
    for (; ; allowed++) {
      wasm.failAfter(allowed);
      const failure = await site.trackAll(events).catch((error) => error);
      wasm.failAfter(-1);
      checkInvariants(store);
      if (!failure) break;
      expect(failure.code).toBe("OOM");
      expect(await contentsOf(store)).toEqual(before);
    }
    expect(allowed).toBeGreaterThan(20);
    // A log has a random header, and starts its dictionaries again after a failure.
    for (const each of [site, untroubled.site])
      if (which === "every") answers.push(await each.top({ sort: "sum", limit: 99 }));
    expect(answers[0]).toEqual(answers[1]);
    for (const each of [store, untroubled.store]) for (const key of each.keys("*:events:*")) each.del(key);
    expect(await contentsOf(store)).toEqual(await contentsOf(untroubled.store));
  });

  test("a batch and a single event are one group each, of writes that rebuild the same keys", async () => {
    const { store, site } = await prepared();
    const copy = Tally.fromSnapshot(store.snapshot(), { now: () => NOW });
    store.dbsize();
    const groups = [];
    engineOf(store).feed.listen((writes) => groups.push(writes.map(({ command }) => command)));
    await site.trackAll(events);
    await site.track({ user: "zoë", item: "café", event: "buy" });

    expect(groups).toHaveLength(2);
    for (const command of groups.flat()) {
      expect(REDIS_7_WRITES).toContain(command[0].toUpperCase());
      copy.call(...command);
    }
    expect(await contentsOf(copy)).toEqual(await contentsOf(store));
  });

  test("a key of the wrong type leaves the rest of the batch unwritten", async () => {
    const store = new Tally({ now: () => NOW });
    const site = new Analytics({ store, counting, now: () => NOW });
    await site.track({ user: "ann" });
    store.set("analytics:{analytics:0}:items:2026-11-10", "not a sorted set");
    const before = await contentsOf(store);
    await expect(site.track({ user: "bo", item: "hat" })).rejects.toThrow(/WRONGTYPE/);
    expect(await contentsOf(store)).toEqual(before);
  });
});

test("a batch that runs out of memory leaves a long sequence and a roll as they were", async () => {
  const store = new Tally({ now: () => NOW });
  const site = new Analytics({
    store,
    now: () => NOW,
    sequences: true,
    dimensions: ["country"],
    keepEvents: false,
  });
  const views = (count) =>
    Array.from({ length: count }, (_, at) => ({ user: at % 3, event: "view", time: NOW - DAY - at }));
  store.set("analytics:{analytics:0}:next-offset", 100_000_000);
  await site.trackAll(views(2000));
  const { wasm } = engineOf(store).core;
  // The first batch takes the string past the length at which it is cut into chunks, and the second adds a chunk.
  for (const count of [100, 1500]) {
    const strings = () =>
      store
        .keys("*:[sr][eo][ql]*")
        .sort()
        .map((key) => store.bytes.get(key).join());
    const before = strings();
    expect(before).toHaveLength(2);
    for (let allowed = 0; ; allowed++) {
      wasm.failAfter(allowed);
      const failure = await site.trackAll(views(count)).catch((error) => error);
      wasm.failAfter(-1);
      checkInvariants(store);
      if (!failure) break;
      expect(strings()).toEqual(before);
    }
  }
  expect(await site.funnel({ events: ["view", "view"], ordered: true })).toEqual([3, 3]);
});

test("names of any length and alphabet keep their rows", async () => {
  const names = ["é", "a".repeat(20_000), "😀".repeat(3000), "\ud83d", "\ude00x", "plain"];
  const site = new Analytics({ now: () => NOW });
  await site.trackAll(names.flatMap((item, at) => Array(at + 1).fill({ user: item, item })));
  expect(await site.uniques()).toBe(names.length);
  expect(await site.top()).toEqual(
    names.map((item, at) => ({ item: item.toWellFormed(), count: at + 1 })).reverse(),
  );
});

describe("single events", () => {
  const now = () => NOW;
  const events = generatedEvents(400, 4).map((event, at) => ({
    ...event,
    time: NOW - ((at * 7919) % 50_000),
  }));

  test("leave the data that batches of one do, also on a replica", async () => {
    const [single, full, replica] = [1, 2, 3].map(() => new Tally({ now }));
    const names = new Set();
    engineOf(single).feed.listen((writes) => {
      for (const { command } of writes) names.add(command[0]) && replica.call(...command);
    });
    const [singleSite, fullSite] = [single, full].map((store) => new Analytics({ store, now, keepDays: 3 }));
    for (const event of events) await Promise.all([singleSite.track(event), fullSite.trackAll([event])]);
    checkInvariants(single);
    expect(names).toContain("BITFIELD");
    for (const db of [single, replica]) expect(await contentsOf(db)).toEqual(await contentsOf(full));
  });

  test.each([
    ["a name that is not ASCII", "é".repeat(200), () => {}],
    ["a name longer than the core's stage", "x".repeat(20_000), () => {}],
    ["a counter held as text", "view", (store, key) => store.hset(key, "event:view", "1")],
    ["a counter that is gone", "view", (store, key) => store.hdel(key, "event:view")],
  ])("raise each counter once with %s", async (_, event, spoil) => {
    const [single, full] = [1, 2].map(() => new Tally({ now }));
    const [singleSite, fullSite] = [single, full].map((store) => new Analytics({ store, now }));
    for (const user of ["ann", "bo", "cy"]) {
      await Promise.all([singleSite.track({ user, event }), fullSite.trackAll([{ user, event }])]);
      for (const store of [single, full]) {
        const key = store.keys("*").find((each) => store.type(each) === "hash" && store.hexists(each, "all"));
        if (user === "ann") spoil(store, key);
      }
    }
    expect(await contentsOf(single)).toEqual(await contentsOf(full));
    expect((await singleSite.series())[0].events).toBe(3);
  });

  test("count an alias as its person", async () => {
    const site = new Analytics({ now });
    await site.identify("device", "ann");
    for (const user of ["ann", "bo", "device", "device"]) await site.track({ user, event: "view" });
    expect([await site.uniques({ event: "view" }), await site.online()]).toEqual([2, 2]);
  });

  test("change nothing when they run out of memory", async () => {
    const store = new Tally({ now });
    const site = new Analytics({ store, now, keepEvents: true });
    const { wasm } = engineOf(store).core;
    for (const event of events.slice(0, 60)) {
      const before = await contentsOf(store);
      for (let allowed = 0; ; allowed++) {
        wasm.failAfter(store.dbsize() === 0 ? -1 : allowed);
        const failure = await site.track(event).catch((error) => error);
        wasm.failAfter(-1);
        checkInvariants(store);
        if (!failure) break;
        expect(await contentsOf(store)).toEqual(before);
      }
    }
    const model = new Model(events.slice(0, 60), { now });
    expect(await site.top({ sort: "users" })).toEqual(model.top({ sort: "users" }));
  });
});
