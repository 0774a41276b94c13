// identify, forget, deleteDays and merge, on every store.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { spaceOf } from "../../src/analytics/internals.js";
import { Tally } from "../../src/index.js";
import { expectDetailedModel, expectEventModel, History, listed } from "./detailed-model.js";
import { DAY, detailedEvents, EVERY_OPTION, MINUTE, NOW } from "./generated.js";
import { addDays } from "./model.js";
import { skipNumbers } from "./options.js";

const now = () => NOW;
const EXACT = ["bitmap", "set"];

/** Few users, so that edits meet each other. */
export const crowdedEvents = (count, seed) =>
  detailedEvents(count, seed).map((event) => ({
    ...event,
    user: String(event.user ?? "").replace(/\d(?=\d)/g, ""),
  }));

const user = fc.nat(9).map((number) => `user-${number}`);
const step = fc.oneof(
  fc.tuple(fc.constantFrom("record", "record", "merge"), fc.nat()),
  fc.tuple(fc.constant("identify"), user, user),
  fc.tuple(fc.constant("identify"), user, user),
  fc.tuple(fc.constant("forget"), user),
  fc.tuple(
    fc.constant("deleteDays"),
    fc
      .integer({ min: -20, max: -4 })
      .map((days) => ({ from: addDays("2026-11-10", days), to: addDays("2026-11-10", days + 2) })),
  ),
);

/** Runs `meanwhile` before the site's next commit that has this command. */
export function interrupt(site, name, meanwhile) {
  const { port } = spaceOf(site);
  const { commit } = port;
  port.commit = async (receipts, own) => {
    if (own.writes.some(([each]) => each === name)) {
      port.commit = commit;
      await meanwhile();
    }
    return commit.call(port, receipts, own);
  };
}

/** Has the site's store fail from its transaction number `allowed` on. */
export function cutOff(site, allowed) {
  const { port } = spaceOf(site);
  let count = 0;
  for (const method of ["run", "commit"]) {
    const real = port[method];
    port[method] = (...args) =>
      count++ < allowed ? real.apply(port, args) : Promise.reject(new Error("cut off"));
  }
}

/** Every key's name and contents, as text. */
export async function contentsOf(backend, keys) {
  const READERS = { string: ["get"], hash: ["hgetall"], set: ["smembers"], zset: ["zrange", "0", "-1"] };
  const read = async (key) => {
    const [name, ...rest] = READERS[await backend.call("type", key)];
    return [key, await backend.call(name, key, ...rest)];
  };
  return JSON.stringify(await Promise.all((await keys()).map(read)));
}

export function editTests(backend, open, keys) {
  const everything = () => contentsOf(backend, keys);

  describe.each(
    EXACT.flatMap((counting) => [
      [counting, true],
      [counting, false],
    ]),
  )("edits with %s and keepEvents %s", (counting, keepEvents) => {
    const fixed = { counting, shards: counting === "set" ? 2 : 3, timeZone: "Europe/Paris" };
    const options = { ...fixed, ...EVERY_OPTION, keepEvents, now };

    test("follow the model through a random history", async () => {
      const seed = counting.length;
      const sites = [open(options), open(fixed, 1)];
      const history = new History();
      await skipNumbers(backend, 2);
      const steps = [["record", seed], ...fc.sample(fc.noBias(step), { numRuns: 18, seed }), ["merge", 1]];
      for (const [at, [kind, ...args]] of steps.entries()) {
        const site = sites[at % 2];
        if (kind === "record" || kind === "merge") {
          const events = crowdedEvents(60, args[0]);
          const apart = new Analytics({
            ...options,
            counting: EXACT[at % 2],
            shards: 1 + (at % 4),
            keepEvents: keepEvents || at % 3 === 0,
          });
          await (kind === "merge" ? apart : site).trackAll(events);
          if (kind === "merge") await apart.identify(`user-${at % 10}`, "42");
          if (kind === "merge") await site.merge(apart);
          if (kind === "merge") history.identify(`user-${at % 10}`, "42");
          history.record(events);
        } else {
          await site[kind](...args);
          history[kind](...args, fixed.timeZone);
        }
        if (at % 6 === 1)
          await expectDetailedModel(site, history.events, { ...options, aliases: history.aliases }, at, 1);
      }
      if (keepEvents) {
        // Equal times in two shards have no order of recording.
        const isTied = (a, at) =>
          history.events.slice(0, at).some((b) => a.user && a.user === b.user && a.time === b.time);
        const days = history.events
          .filter(isTied)
          .map(({ time }) => new Date(time + 60 * MINUTE).toISOString().slice(0, 10));
        for (const day of new Set(days)) {
          await sites[0].deleteDays({ from: addDays(day, -1), to: addDays(day, 1) });
          history.deleteDays({ from: addDays(day, -1), to: addDays(day, 1) }, fixed.timeZone);
        }
        await expectEventModel(sites[1], history.events, { ...options, aliases: history.aliases }, seed, 2);
      }
      expect(new Set(steps.map(([kind]) => kind)).size).toBe(5);
      expect((await keys()).filter((key) => /leaving|merging|scratch/.test(key))).toEqual([]);
    });

    test("a view before login and a purchase after it are one user and a complete funnel", async () => {
      const site = open(options);
      await site.track({ user: "device-7", event: "view", time: NOW - DAY });
      await site.identify("device-7", "ann");
      await site.track({ user: "ann", event: "cart", time: NOW - MINUTE });
      await open(fixed, 1).track({ user: "device-7", event: "buy" });
      expect(await site.funnel({ events: ["view", "cart", "buy"], ordered: true })).toEqual([1, 1, 1]);
      expect([
        await listed(site.members()),
        await site.online(),
        await site.has("device-7", { event: "cart" }),
      ]).toEqual([["ann"], 1, true]);
    });

    test("ids that are identified with each other at once end as one person", async () => {
      const sites = [open(options), open(fixed, 1)];
      await sites[0].trackAll(["a", "b", "c"].map((id) => ({ user: id, event: id })));
      await Promise.all([sites[0].identify("a", "b"), sites[1].identify("b", "a")]);
      expect(await sites[0].uniques()).toBe(2);
      await sites[0].identify("a", "c");
      expect(await listed(sites[1].members({ all: ["a", "b", "c"].map((event) => ({ event })) }))).toEqual([
        "c",
      ]);
    });

    test("forget leaves no key with the person's ids, and keeps the totals", async () => {
      const site = open(options);
      const events = crowdedEvents(100, 8).map((event, at) =>
        at % 3 ? event : { ...event, user: `secret-${at % 4}` },
      );
      await site.trackAll([...events, { user: "secret-1", time: NOW + MINUTE }]);
      for (const [from, to] of ["01", "23", "13"]) await site.identify(`secret-${from}`, `secret-${to}`);
      const totals = async () => [
        await site.top(),
        await site.stats(),
        (await site.series()).map(({ events }) => events),
      ];
      const before = await totals();
      await site.forget("secret-0");
      expect(await everything()).not.toContain("secret");
      expect(await totals()).toEqual(before);
    });

    test("deleteDays leaves no key of its days, so that a job can be run again", async () => {
      const site = open(options);
      const events = detailedEvents(200, 9);
      await site.trackAll(events);
      await site.deleteDays({ from: "2026-01-01" });
      expect((await keys()).filter((key) => !/:(settings|next-offset|edition|receipts)$/.test(key))).toEqual(
        [],
      );
      await site.trackAll(events);
      await expectDetailedModel(site, events, options, 9, 1);
      await expect(site.deleteDays({})).rejects.toThrow(/needs from, to or both/);
    });

    test("with keepDays, ids that no kept day uses leave the dictionary", async () => {
      let clock = NOW;
      const site = open({ ...options, keepDays: 2, now: () => clock });
      const ids = async () =>
        (
          await Promise.all(
            [0, 1, 2].map((shard) => backend.call("hkeys", `analytics:{analytics:${shard}}:ids`)),
          )
        )
          .flat()
          .sort();
      await site.trackAll(
        ["gone-1", "gone-2", "gone-3", "gone-4", "stays"].map((id) => ({ user: id, event: "view" })),
      );
      clock += 2 * DAY;
      await site.track({ user: "stays", event: "view" });
      expect(await ids()).toHaveLength(5);
      clock += DAY;
      await site.track({ user: "stays", event: "buy" });
      expect(await ids()).toEqual(["stays"]);
      await site.track({ user: "gone-1", event: "view" });
      expect(await site.funnel({ events: ["view", "buy"], ordered: true })).toEqual([2, 1]);
    });

    test("an id that comes back during the sweep stays one user", async () => {
      let clock = NOW;
      const own = { ...options, shards: 1, keepDays: 1, now: () => clock };
      const [site, other] = [open(own), open(own, 1)];
      await site.track({ user: "ann", event: "view" });
      clock += 2 * DAY;
      interrupt(site, "hdel", () => other.track({ user: "ann", event: "view", time: clock - 1 }));
      await site.track({ user: "bo" });
      await site.track({ user: "ann", event: "buy" });
      expect([
        await listed(site.members()),
        await site.uniques(),
        await site.funnel({ events: ["view", "buy"], ordered: true }),
      ]).toEqual([["ann", "bo"], 2, [1, 1]]);
    });

    test.each([
      ["identify", ["user-1", "user-2"]],
      ["forget", ["user-3"]],
      ["deleteDays", [{ from: "2026-11-01", to: "2026-11-08" }]],
      ["merge", []],
    ])("%s that is cut off again and again is finished by running it again", async (kind, args) => {
      const history = new History();
      const [events, more] = [crowdedEvents(80, 10), crowdedEvents(12, 11)];
      const apart = new Analytics(options);
      await Promise.all([open(options).trackAll(events), apart.trackAll(more)]);
      await open(options).identify("user-3", "user-1");
      history.record(events);
      history.identify("user-3", "user-1");
      let tries = 0;
      for (let allowed = 3, isDone = false; !isDone; allowed = Math.ceil(allowed * 1.4), tries++) {
        const site = open(fixed);
        cutOff(site, allowed);
        isDone = await site[kind](...(kind === "merge" ? [apart] : args)).then(
          () => true,
          (error) => expect(error.message).toBe("cut off") && false,
        );
      }
      if (kind === "merge") history.record(more);
      else history[kind](...args, fixed.timeZone);
      expect(tries).toBeGreaterThan(3);
      await expectDetailedModel(open(fixed), history.events, { ...options, aliases: history.aliases }, 10, 1);
      expect(await open(fixed).breakdown({ by: "channel" })).toSatisfy(
        (rows) => rows.reduce((sum, row) => sum + row.events, 0) === history.events.length,
      );
    });

    // An embedded batch looks its users up and writes them in one step.
    if (backend.isEmbedded) return;

    test.each(["identify", "forget"])(
      "a writer that holds a number which %s has retired mends its write",
      async (kind) => {
        const [writer, editor] = [open(options), open(fixed, 1)];
        const event = { user: "device", event: "view", props: { country: "FR" } };
        await writer.track({ ...event, time: NOW - DAY });
        interrupt(writer, "hincrby", () => editor[kind]("device", ...(kind === "identify" ? ["ann"] : [])));
        await writer.track({ ...event, time: NOW - 1 });
        await writer.track({ ...event, event: "buy" });
        const person = kind === "identify" ? "ann" : "device";
        expect(await listed(editor.members({ all: [{ event: "view", where: { country: "FR" } }] }))).toEqual([
          person,
        ]);
        expect([await editor.uniques(), await editor.online()]).toEqual([1, 1]);
        expect(
          await editor.series({ by: "hour", from: "2026-11-10T12:00", where: { country: "FR" } }),
        ).toMatchObject([{ users: 1 }, { users: 1 }]);
        expect(await editor.funnel({ events: ["view", "buy"], ordered: true, within: 1 })).toEqual([1, 1]);
      },
    );
  });

  describe("merge", () => {
    const apartWith = async (options, events = [{ user: "ann", item: "hat" }]) => {
      const apart = new Analytics({ now, ...options });
      await apart.trackAll(events);
      return apart;
    };

    test.each([true, false])(
      "with keepEvents %s, reads from this store as well, and leaves it as it was",
      async (keepEvents) => {
        const options = { ...EVERY_OPTION, keepEvents, now };
        const events = detailedEvents(150, 12);
        const source = open({ ...options, shards: 2 });
        await skipNumbers(backend, 2);
        await source.trackAll(events);
        const before = await everything();
        const central = new Analytics(options);
        await central.merge(source);
        await expectDetailedModel(central, events, options, 12, 1);
        expect((await everything()).length).toBe(before.length);
      },
    );

    test("leaves a dimension uncovered on a day that the source had recorded without it", async () => {
      const store = new Tally({ now });
      await new Analytics({ store, now, values: true }).track({ user: "ann", time: NOW - DAY });
      const options = { values: true, dimensions: ["country"] };
      const apart = await apartWith({ ...options, store }, [{ user: "bo", props: { country: "FR" } }]);
      const site = open(options);
      await site.merge(apart);
      await expect(site.breakdown({ by: "country" })).rejects.toMatchObject({
        option: "dimensions",
        firstDay: "2026-11-10",
      });
      expect(await site.uniques({ from: "2026-11-10", where: { country: "FR" } })).toBe(1);
    });

    test("adds sketches and exact users to a HyperLogLog", async () => {
      const options = { dimensions: ["country"], counting: "hll" };
      const users = (start) =>
        Array.from({ length: 30 }, (_, at) => ({ user: start + at, props: { country: "FR" } }));
      const site = open({ ...options, shards: 2 });
      await site.merge(await apartWith({ ...options, shards: 4 }, users(0)));
      await site.merge(await apartWith({ ...options, counting: "bitmap" }, users(20)));
      expect(await site.breakdown({ by: "country" })).toEqual([{ name: "FR", events: 60, users: 50 }]);
    });

    test("does not vouch for a value that the source counted among the others", async () => {
      const options = { dimensions: ["page"], keepEvents: false };
      const visit = (page) => ({ user: "ann", props: { page } });
      const site = open(options);
      await site.trackAll([visit("here"), visit("both")]);
      const apart = await apartWith(options, [
        visit("both"),
        ...Array.from({ length: 999 }, (_, at) => visit(at)),
      ]);
      await apart.track(visit("here"));
      await site.merge(apart);
      expect(await site.breakdown({ by: "page", limit: 2 })).toEqual([
        { name: "both", events: 2, users: 1 },
        { name: "(other)", other: true, events: 2, users: 1 },
      ]);
      await expect(site.uniques({ where: { page: "here" } })).rejects.toThrow(/past its cap/);
    });

    test.each([
      [{}, { timeZone: "Asia/Tokyo" }, /its timeZone/],
      [{}, { counting: "hll" }, /keeps no ids/],
      [{ counting: "hll", shards: 2 }, { counting: "hll", shards: 3 }, /must be a multiple/],
      [{ values: true }, {}, /recorded without values/],
      [{}, { dimensions: ["country"] }, /"country" in dimensions, which would be lost/],
      [{ keepHours: 48, keepEvents: false }, { keepHours: 24, keepEvents: false }, /less than the 48 here/],
      [{ values: true }, { values: true, keepEvents: false }, /has not kept the events of 2026-11-10/],
    ])("into %j from %j is refused before anything is written", async (ours, theirs, reason) => {
      await expect(open(ours).merge(await apartWith(theirs))).rejects.toThrow(reason);
      expect(await keys()).toEqual([]);
    });

    test("refuses itself, and what is no Analytics", async () => {
      const site = open();
      await site.track({ user: "ann" });
      await expect(site.merge(open())).rejects.toThrow(/same namespace/);
      await expect(site.merge(new Tally())).rejects.toThrow(/Expected an Analytics/);
    });
  });
}
