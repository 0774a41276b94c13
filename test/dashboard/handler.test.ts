import { beforeAll, describe, expect, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { spaceOf } from "../../src/analytics/internals.js";
import { namespaceKey } from "../../src/analytics/schema/keys.js";
import { dashboardHandler } from "../../src/http/index.js";
import { Tally } from "../../src/index.js";
import { ask as askOf } from "./ask.js";
import { NOW, OPTIONS, shopSite } from "./shop.js";

const store = new Tally({ now: () => NOW });
const week = { from: "2026-03-16", to: "2026-03-22" };
const WEEK = new URLSearchParams(week);
let site: Analytics;

beforeAll(async () => {
  site = await shopSite({ ...OPTIONS, store }, 40);
});

const basic = (text) => ({ authorization: `Basic ${Buffer.from(text).toString("base64")}` });
const request = (path, init = {}) => new Request(`http://127.0.0.1${path}`, init);

const ask = (query, on = site) => askOf(on, query);

describe("the password", () => {
  test.each([[undefined], [{}], [{ password: undefined }], [{ password: "" }], [{ password: 1234 }]])(
    "is needed to start: %j",
    (options) => expect(() => dashboardHandler(site, options)).toThrow("password: null"),
  );

  test("comes after an Analytics, and with no unknown option", () => {
    expect(() => dashboardHandler(store, { password: "a" })).toThrow("takes an Analytics");
    expect(() => dashboardHandler(site, { password: "a", user: "b" })).toThrow('no field "user"');
  });

  test.each(["/", "/?ask=outline", "/?ask=nonsense"])("guards %s", async (path) => {
    const handle = dashboardHandler(site, { password: "sé:same" });
    const wrong = ["", ":", "sé:same", ":sé:sam", ":sé:same ", ":SÉ:SAME"].map(basic);
    for (const headers of [
      {},
      { authorization: "Basic %%" },
      { authorization: "Bearer sé:same" },
      ...wrong,
    ]) {
      const response = await handle(request(path, { headers }));
      expect([response.status, await response.json()]).toEqual([401, { error: expect.any(String) }]);
      expect(response.headers.get("www-authenticate")).toMatch(/^Basic /);
    }
    for (const name of ["", "ann"]) {
      expect((await handle(request(path, { headers: basic(`${name}:sé:same`) }))).status).not.toBe(401);
    }
  });
});

test("the page is the same under any path, and may load nothing from elsewhere", async () => {
  const handle = dashboardHandler(site, { password: null });
  const [one, other] = await Promise.all(
    ["/", "/admin/stats/?range=7d"].map((path) => handle(request(path))),
  );
  expect(one.headers.get("content-type")).toBe("text/html; charset=utf-8");
  expect(one.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'sha256-/);
  expect(one.headers.get("cache-control")).toBe("no-store");
  expect(await one.text()).toBe(await other.text());
  expect(await (await handle(request("/", { method: "HEAD" }))).text()).toBe("");
  expect((await handle(request("/", { method: "POST" }))).status).toBe(405);
});

describe("the JSON", () => {
  const narrow = { ...week, event: "purchase", where: { country: "US" } };
  const NARROW = `${WEEK}&event=purchase&where.country=US`;
  const steps = ["view", "cart", "purchase"];

  test("gives the library's answers, and writes nothing", async () => {
    const before = store.snapshot();
    expect(await ask(`series&${NARROW}&by=week`)).toMatchObject(await site.series({ ...narrow, by: "week" }));
    expect(await ask(`breakdown&${NARROW}&dimension=channel&limit=2`)).toEqual(
      await site.breakdown({ ...narrow, by: "channel", limit: 2 }),
    );
    expect(await ask(`values&${NARROW}`)).toEqual(
      await site.stats({ ...narrow, percentiles: [50, 75, 90, 95, 99] }),
    );
    expect(await ask(`top&${WEEK}&event=cart`)).toEqual(await site.top({ ...week, event: "cart" }));
    expect(await ask("trending&limit=3")).toEqual(await site.top({ minutes: 60, limit: 3 }));
    const [carts] = await site.series({ ...narrow, event: "cart", by: "week" });
    expect((await ask(`events&${WEEK}&where.country=US`))[1]).toEqual({
      name: "cart",
      events: carts.events,
      users: carts.users,
      sum: 0,
    });
    expect((await ask(`active&${NARROW}`)).at(-1).weekly).toBe(await site.uniques(narrow));
    expect(await ask("online")).toEqual({ users: await site.online(), minutes: 5 });
    expect(await ask("minutes")).toMatchObject(
      await site.series({ from: "2026-03-22T20:01:00Z", to: "2026-03-22T21:00:00Z", by: "minute" }),
    );
    expect(await ask(`cohorts&${WEEK}&by=day&where.country=US`)).toMatchObject(
      await site.cohorts({ ...week, where: narrow.where, periods: 12 }),
    );
    expect(await ask(`entries&${NARROW}`)).toEqual(await site.visits({ ...narrow, by: "entryItem" }));
    expect(await ask(`exits&${WEEK}`)).toEqual(await site.visits({ ...week, by: "exitItem" }));
    const [{ visits, bounces, duration }] = await site.visits(week);
    expect(await ask(`visits&${WEEK}&by=week`)).toMatchObject([{ visits, bounces, duration }]);
    const funnel = await ask(`funnel&${WEEK}&step=${steps.join("&step=")}`);
    expect(funnel.users).toEqual(await site.funnel({ ...week, events: steps }));
    for (const topic of ["totals", "active", "events"])
      expect((await ask(`${topic}&${WEEK}`)).error).toBeUndefined();
    expect(Buffer.compare(store.snapshot(), before)).toBe(0);
  });

  test("negates filters, takes lists, and applies them to who is online", async () => {
    const query = `${WEEK}&not.where.country=US&not.where.country=DE&item=mug&item=kettle&not.event=cart`;
    const selection = {
      where: { country: { not: ["US", "DE"] } },
      item: ["mug", "kettle"],
      event: { not: "cart" },
    };
    expect((await ask(`totals&${query}`)).current.users).toBe(await site.uniques({ ...week, ...selection }));
    const few = new Analytics({ now: () => NOW, values: true });
    await few.trackAll([
      { user: "ann", item: "a", time: NOW - 300_000 },
      { user: "bo", item: "a", time: NOW - 300_001 },
      { user: "cy", item: "b" },
    ]);
    expect(await ask("online&item=a", few)).toEqual({ users: 1, minutes: 5 });
    expect(await ask("online&event=view", await shopSite({}, 40))).toMatchObject({ isUnfiltered: true });
  });

  test("filters a funnel's steps, or its users where the steps name the filter's field", async () => {
    const FUNNEL = `funnel&${WEEK}&step=view&step=cart&ordered=true`;
    const asked = { ...week, events: ["view", "cart"] };
    const [{ users, medianTime }] = await site.conversion({ ...asked, item: "kettle" });
    const split = await site.conversion({ ...asked, item: "kettle", by: "channel" });
    expect(await ask(`${FUNNEL}&item=kettle&dimension=channel`)).toEqual({ users, medianTime, split });
    const buyers = await site.uniques({ ...week, event: "purchase" });
    expect(buyers).toBeGreaterThan(0);
    expect((await ask(`${FUNNEL}&event=purchase`)).users).toEqual([buyers, buyers]);
    expect((await ask(`funnel&${WEEK}&step=item:mug`)).users).toEqual([
      await site.uniques({ ...week, item: "mug" }),
    ]);
  });

  test.each([
    ["top", "users", (row) => row.users],
    ["top", "sum", (row) => row.sum],
    ["events", "users", (row) => row.users],
    ["events", "sum", (row) => row.sum],
    ["breakdown&dimension=country", "sum", (row) => row.sum],
    ["entries", "users", (row) => row.users],
    ["entries", "bounceRate", (row) => row.bounces / row.visits],
    ["exits", "meanDuration", (row) => row.duration / row.visits],
  ])("sorts all of %s by %s, either way", async (topic, sort, scoreOf) => {
    const scores = async (more) => (await ask(`${topic}&${WEEK}&sort=${sort}&${more}`)).map(scoreOf);
    const all = (await scores("limit=1000")).sort((a, b) => b - a);
    expect(all[0]).toBeGreaterThan(all.at(-1));
    expect(await scores("limit=2")).toEqual(all.slice(0, 2));
    expect(await scores("limit=2&reverse=true")).toEqual(all.reverse().slice(0, 2));
  });

  test("sorts by name, and by events where the site lacks the figure", async () => {
    const names = (await site.top({ ...week, limit: 100 })).map(({ item }) => item).sort();
    expect((await ask(`top&${WEEK}&sort=name&reverse=true&limit=1`))[0].item).toBe(names.at(-1));
    const plain = await shopSite({}, 40);
    expect(await ask(`top&${WEEK}&sort=users`, plain)).toEqual(await plain.top(week));
  });

  test("names a zone as it is named today, and tells whether a collector writes", async () => {
    const own = new Tally();
    const indian = new Analytics({ store: own, namespace: "a:b", timeZone: "Asia/Kolkata" });
    expect(await ask("outline", indian)).toMatchObject({ timeZone: "Asia/Kolkata", hasDailyVisitors: false });
    own.set(namespaceKey("a:b", "collector"), "1");
    expect(await ask("outline", indian)).toMatchObject({ hasDailyVisitors: true, hasPages: true });
  });

  test("counts active users over 1, 7 and 30 days, at no more than 16 dates", async () => {
    const to = "2026-03-22";
    const [daily, weekly, monthly] = await Promise.all(
      [to, "2026-03-16", "2026-02-21"].map((from) => site.uniques({ from, to })),
    );
    for (const from of [to, "2026-02-05", "1950-01-01"]) {
      const rows = await ask(`active&from=${from}&to=${to}`);
      expect(rows.length).toBeLessThanOrEqual(16);
      expect(rows.at(-1)).toMatchObject({ period: to, daily, weekly, monthly });
    }
  });

  test("gives what it can of a dimension that was turned on later", async () => {
    const options = { store: new Tally(), now: () => NOW };
    const visit = (day) => ({ user: day, time: `2026-03-${day}`, props: { country: "FR" } });
    await new Analytics(options).trackAll(["01", "14", "15"].map(visit));
    const later = new Analytics({ ...options, dimensions: ["country"] });
    await later.trackAll(["16", "22"].map(visit));
    const rows = await ask(`active&${WEEK}&where.country=FR`, later);
    expect(rows.slice(-2)).toMatchObject([
      { daily: 0, weekly: null, monthly: null },
      { daily: 1, weekly: 2, monthly: null },
    ]);
    expect(await ask(`totals&${WEEK}&where.country=FR`, later)).toMatchObject({
      current: { ...week, users: 2, newUsers: null, events: 2 },
      before: null,
    });
    expect((await ask("active&from=2026-03-15&to=2026-03-22&where.country=FR", later)).error).toContain(
      "2026-03-16",
    );
  });

  test("ranks the range's events, however many names there are", async () => {
    const many = new Analytics({ now: () => NOW });
    const names = Array.from({ length: 30 }, (_, at) => `e${at}`);
    await many.trackAll(
      names.flatMap((event, at) => Array.from({ length: at + 1 }, () => ({ user: at, event }))),
    );
    await many.trackAll(Array.from({ length: 99 }, () => ({ event: "old", time: "2026-01-01" })));
    expect(await ask(`events&${WEEK}&limit=2`, many)).toEqual([
      { name: "e29", users: 1, events: 30 },
      { name: "e28", users: 1, events: 29 },
    ]);
  });

  test("takes an empty filter for the events that lack a dimension", async () => {
    expect((await ask(`totals&${WEEK}&where.channel=`)).current).toMatchObject({ users: 1, events: 1 });
  });

  test("has no hours that are yet to come", async () => {
    const rows = await ask("series&from=2026-03-22&to=2026-03-22&by=hour");
    expect(rows.map(({ period }) => period.slice(11, 13)).at(-1)).toBe("21");
  });

  test.each([
    ["nonsense", "ask must be one of"],
    ["constructor", "ask must be one of"],
    ["totals", "from must be a day"],
    ["totals&from=2026-02-30&to=2026-03-01", "from must be a day"],
    ["totals&from=2026-03-02&to=2026-03-01", "is after"],
    ["totals&from=0001-01-01&to=9999-12-31", "more than 1000 months"],
    ["series&from=2020-01-01&to=2026-01-01&by=day", "more than 1000 days"],
    ["series&from=2026-01-01&to=2026-03-01&by=hour", "more than 1000 hours"],
    [`series&${WEEK}&by=minute`, "by must be one of"],
    ["cohorts&from=2025-01-01&to=2026-01-01&by=day", "more than 120 days"],
    [`top&${WEEK}&limit=100001`, "from 1 to 100000"],
    [`top&${WEEK}&limit=1e1`, "from 1 to 100"],
    [`top&${WEEK}&limit=1&limit=2`, "given twice"],
    [`top&${WEEK}&sort=visits`, "sort must be one of"],
    [`visits&${WEEK}&by=hour`, "by must be one of"],
    [`breakdown&${WEEK}`, "needs a dimension"],
    [`funnel&${WEEK}&step=item:`, "must have a name"],
    [`funnel&${WEEK}&step=view&within=5`, "need ordered=true"],
    [`funnel&${WEEK}${"&step=view".repeat(9)}`, "from 1 to 8"],
    [`funnel&${WEEK}&step=view&ordered=yes`, "true, false"],
    ["outline&event=view", 'no parameter "event"'],
    [`totals&${WEEK}&event=${"x".repeat(9000)}`, "at most 8192 characters"],
  ])("refuses bad question %#", async (query, message) => {
    expect(await ask(query)).toEqual({ status: 400, error: expect.stringContaining(message) });
  });

  test.each([
    [{}, `totals&${WEEK}&where.__proto__=x`],
    [{}, `values&${WEEK}`],
    [{}, `series&${WEEK}&by=hour`],
    [{}, "minutes"],
    [{}, `entries&${WEEK}`],
    [{}, `funnel&${WEEK}&step=view&ordered=true`],
    [{ counting: "hll" }, `funnel&${WEEK}&step=view`],
    [{ counting: "hll" }, `cohorts&${WEEK}`],
    [{ counting: "hll" }, `visits&${WEEK}`],
    [
      { dimensions: ["country", "channel"], keepEvents: false },
      `top&${WEEK}&where.country=US&where.channel=a`,
    ],
    [{ keepHours: 2, keepEvents: false }, `series&${WEEK}&by=hour`],
  ])("with %j, refuses %s in a reader's words", async (options, query) => {
    const lacking = new Analytics({ now: () => NOW, ...options });
    await lacking.track({ user: "ann", event: "view", time: "2026-03-17" });
    const { status, error } = await ask(query, lacking);
    expect(status).toBe(422);
    expect(error).toMatch(/^This /);
    expect(error).not.toMatch(/keep[A-Z]|option|dimensions|sequences|hll|bitmap/);
  });

  test.each(["outline", "online", `totals&${WEEK}`, `top&${WEEK}&sort=users`, `funnel&${WEEK}&step=a`])(
    "answers %s with 503 if the store fails, at whatever point",
    async (query) => {
      const failing = new Analytics({ now: () => NOW, values: true });
      await failing.track({ user: "ann", event: "a", item: "a" });
      const { port } = spaceOf(failing);
      const run = port.run.bind(port);
      const spy = vi.spyOn(port, "run");
      await ask(query, failing);
      for (let good = spy.mock.calls.length - 1; good >= 0; good--) {
        let calls = 0;
        spy.mockImplementation((...args) =>
          calls++ < good ? run(...args) : Promise.reject(new Error("gone")),
        );
        expect(await ask(query, failing)).toEqual({
          status: 503,
          error: "The store does not answer.",
          detail: "gone",
        });
      }
      expect(spy).toHaveBeenCalled();
    },
  );
});
