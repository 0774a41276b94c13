// Perfectly steady traffic must never seem to rise or fall.
import { expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { ask } from "./ask.js";

const HOUR = 3_600_000;
const NOW = Date.parse("2026-03-19T06:20:00Z");
const rangeOf = (from, to) => `from=2026-${from}&to=2026-${to}`;

/** In each hour, the same visitor as on every day views a page, and in even hours buys a quarter of an hour later. */
async function steadySite(options = { values: true }, since = "2026-02-01T00:00:00Z") {
  const site = new Analytics({ now: () => NOW, ...options });
  const events = [];
  for (let hour = Date.parse(since); hour < NOW; hour += HOUR) {
    const user = new Date(hour).getUTCHours();
    events.push({ user, event: "view", time: hour + HOUR / 6 });
    if (user % 2 === 0) events.push({ user, event: "buy", value: 0.1, time: hour + (5 * HOUR) / 12 });
  }
  await site.trackAll(events.filter(({ time }) => time <= NOW));
  return site;
}

const figuresOf = ({ from, to, until, newUsers, ...figures }) => figures;
const marksOf = (rows) => rows.map(({ coverage = "whole" }) => coverage);

test("today is compared with yesterday up to the same time", async () => {
  const { current, before } = await ask(await steadySite(), `totals&${rangeOf("03-19", "03-19")}`);
  const figures = { users: 7, events: 10, sum: 0.3, visits: 7, bounces: 4, duration: (3 * HOUR) / 4 };
  expect(current).toMatchObject(figures);
  expect(before).toMatchObject({ ...figures, from: "2026-03-18", until: "06:20", returning: null });
});

test.each([
  [rangeOf("03-13", "03-19"), "2026-03-06", "2026-03-12"],
  [`${rangeOf("03-13", "03-19")}&not.event=buy`, "2026-03-06", "2026-03-12"],
  [`${rangeOf("03-16", "03-22")}`, "2026-03-09", "2026-03-12"],
  [`${rangeOf("03-03", "03-19")}&against=month`, "2026-02-03", "2026-02-19"],
  [rangeOf("03-12", "03-18"), "2026-03-05", "2026-03-11"],
])("%s equals %s to %s", async (query, from, to) => {
  const { current, before } = await ask(await steadySite(), `totals&${query}`);
  expect(before).toMatchObject({ from, to });
  expect(figuresOf(before)).toEqual(figuresOf(current));
  expect(current.churned, "retention leaves out the unfinished day").toBe(0);
});

test("the time of day is the site's own, across a change of the clocks", async () => {
  const site = await steadySite({ values: true, timeZone: "America/New_York" });
  const { before } = await ask(site, `totals&${rangeOf("03-06", "03-19")}&event=view`);
  // It is 02:20 in summer time, and 13 days and three views had passed by then in winter time.
  expect(before).toMatchObject({ to: "2026-03-05", until: "02:20", events: 13 * 24 + 3 });
});

test.each([[{}], [{ counting: "hll" }], [{ values: true, keepEvents: 3 }]])(
  "with %j, only finished days are compared",
  async (options) => {
    const site = await steadySite(options);
    const { current, finished, before } = await ask(site, `totals&${rangeOf("03-13", "03-19")}`);
    expect([finished.to, before.from, before.to]).toEqual(["2026-03-18", "2026-03-06", "2026-03-11"]);
    expect([current.events, finished.events, before.events]).toEqual([6 * 36 + 10, 6 * 36, 6 * 36]);
  },
);

test("today alone is compared with nothing if yesterday cannot be cut", async () => {
  expect((await ask(await steadySite({}), `totals&${rangeOf("03-19", "03-19")}`)).before).toBeNull();
});

test("a first day that was recorded in part is marked, and nothing is compared with it", async () => {
  const [early, late] = [await steadySite(), await steadySite(undefined, "2026-02-01T15:00:00Z")];
  const second = `totals&${rangeOf("02-02", "02-02")}`;
  expect((await ask(early, second)).before.events).toBe(36);
  expect((await ask(late, second)).before).toBeNull();
  for (const topic of ["series", "visits", "retention", "active", "cohorts"]) {
    const query = `${topic}&${rangeOf("01-31", "02-02")}`;
    expect(marksOf(await ask(early, query)), topic).toEqual(["none", "whole", "whole"]);
    expect(marksOf(await ask(late, query)), topic).toEqual(["none", "part", "whole"]);
  }
});

test("days that were dropped are no zeros, and nothing is compared with them", async () => {
  const site = await steadySite({ keepDays: 10 });
  expect(marksOf(await ask(site, `series&${rangeOf("03-08", "03-09")}`))).toEqual(["none", "whole"]);
  expect(marksOf(await ask(site, `series&${rangeOf("03-01", "03-31")}&by=month`))).toEqual(["part"]);
  expect((await ask(site, `totals&${rangeOf("03-13", "03-18")}`)).before).toBeNull();
  const { before } = await ask(site, `totals&${rangeOf("03-14", "03-18")}`);
  expect(before).toMatchObject({ from: "2026-03-09", events: 5 * 36, newUsers: null });
  expect((await ask(site, `active&${rangeOf("03-18", "03-18")}`))[0]).toMatchObject({
    weekly: 24,
    monthly: null,
  });
});

test("a period that is going on, or that the range cuts, is marked", async () => {
  const site = await steadySite();
  expect(marksOf(await ask(site, `series&${rangeOf("03-18", "03-20")}`))).toEqual(["whole", "part", "none"]);
  const hours = marksOf(await ask(site, `series&${rangeOf("03-19", "03-19")}&by=hour`));
  expect(hours).toEqual([...Array(6).fill("whole"), "part"]);
  for (const topic of ["series", "visits", "retention", "cohorts"]) {
    const rows = await ask(site, `${topic}&${rangeOf("03-04", "03-19")}&by=week`);
    expect(marksOf(rows), topic).toEqual(["part", "whole", "part"]);
  }
  const cohorts = await ask(site, `cohorts&${rangeOf("03-04", "03-19")}&by=week`);
  expect(cohorts.map(({ unfinished }) => unfinished)).toEqual([1, 0, undefined]);
});
