import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { describeStrays } from "../../src/report/render/figures.js";
import { renderHtml } from "../../src/report/render/html.js";
import { renderJson, renderText } from "../../src/report/render/text.js";
import { buildReport } from "../../src/report/report.js";
import { reportOn, sourceOf } from "./support.js";

const MINUTE = 60_000;
const DAY = 86_400_000;
const START = Date.UTC(2024, 2, 1);

function model(rows) {
  const usersOf = (some) => new Set(some.map((row) => row.user).filter(Boolean));
  const dayOf = (row) => Math.floor(row.time / DAY);
  const last = Math.max(...rows.map((row) => row.time));
  const items = [...new Set(rows.map((row) => row.item).filter(Boolean))].sort().reverse();
  return {
    events: rows.length,
    users: usersOf(rows).size,
    online: usersOf(rows.filter((row) => row.time >= last - 30 * MINUTE)).size,
    top: items
      .map((item) => ({ item, count: rows.filter((row) => row.item === item).length }))
      .sort((a, b) => b.count - a.count)
      .slice(0, 3),
    days: [...new Set(rows.map(dayOf))].sort().map((day) => {
      const today = rows.filter((row) => dayOf(row) === day);
      const earlier = usersOf(rows.filter((row) => dayOf(row) < day));
      const yesterday = usersOf(rows.filter((row) => dayOf(row) === day - 1));
      const users = [...usersOf(today)];
      return {
        day: new Date(day * DAY).toISOString().slice(0, 10),
        events: today.length,
        users: users.length,
        newUsers: users.filter((user) => !earlier.has(user)).length,
        returning: users.filter((user) => yesterday.has(user)).length,
      };
    }),
  };
}

describe("the figures", () => {
  it("match a plain model, in any order and over two files", async () => {
    const row = fc.record({
      user: fc.constantFrom("", "1", "01", "2", "ann", "bob", "a:{b}"),
      item: fc.constantFrom("", "a", "b", "c", "d", "10"),
      time: fc.tuple(fc.nat(6), fc.nat(5)).map(([day, step]) => START + day * DAY + step * 15 * MINUTE),
    });
    const rows = fc.array(row, { minLength: 1, maxLength: 40, size: "max" });
    const csv = (some) =>
      `user,time,item\n${some.map(({ user, time, item }) => `${user},${time},${item}\n`).join("")}`;
    const property = fc.asyncProperty(rows, rows, async (first, second) => {
      const json = second.map((event) => JSON.stringify(event)).join("\n");
      const report = await buildReport([sourceOf(csv(first)), sourceOf(json)], { top: 3 });
      expect(report).toMatchObject(model([...first, ...second]));
      expect(report.countings.map(({ users }) => users)).toEqual(Array(3).fill(report.users));
    });
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  it("divide days in the given zone", async () => {
    const text = "user,time\na,2024-03-01T14:59:59Z\na,2024-03-01T15:00:00Z\nb,2024-03-02 00:30:00\n";
    const report = await reportOn(text, { timeZone: "Asia/Tokyo" });
    expect(report.days.map(({ day, users }) => `${day} ${users}`)).toEqual(["2024-03-01 1", "2024-03-02 2"]);
    expect(renderText(report)).toMatch(/Online +2 +in the 30 minutes to 2024-03-02 00:30/);
  });

  it("follow cohorts up to the last event, and count each event's users", async () => {
    const report = await reportOn(
      "user,day,event\na,20240301,x\nb,20240301,x\na,20240302,x\nc,20240302,y\nb,20240304,y\n",
    );
    expect(report.cohorts).toEqual([
      { period: "2024-03-01", size: 2, retained: [1, 0, 1] },
      { period: "2024-03-02", size: 1, retained: [0, 0] },
    ]);
    expect(report.byEvent).toEqual([
      { event: "x", count: 3, users: 2 },
      { event: "y", count: 2, users: 2 },
    ]);
    const text = renderText(report);
    expect(text).toMatch(/2024-03-02 +2 +2 +1 +1 +50\.0%/);
    expect(text).toMatch(/2024-03-04 +1 +1 +0 +0 +–/);
    expect(text).toMatch(/Next-day retention +25\.0%/);
  });
});

describe("users' text", () => {
  const item = "<script>\x1b[2J\x9b\u202e";
  const hostile = () => buildReport([sourceOf(`user,time,item,event\na,20240301,${item},${item}\n`, item)]);

  it("cannot act on a terminal", async () => {
    const report = await hostile();
    for (const output of [renderText(report), renderJson(report)]) {
      expect(output).toContain("<script>\\u001b[2J\\u009b\\u202e");
      expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    }
    expect(JSON.parse(renderJson(report)).top[0].item).toBe(item);
  });

  it("stays text in a page that loads nothing", async () => {
    const html = renderHtml(await hostile());
    expect(html).toContain("&#60;script&#62;");
    expect(html).not.toMatch(/<script|src=|href=|url\(|NaN/);
  });
});

it("rows dated far from the rest are named, and stretch neither the days nor who is online", async () => {
  const rows = ["ann,2026-03-01", "bo,2026-03-01", "ann,2026-03-02", "cy,2026-03-02"];
  const clean = await reportOn(["user,time", ...rows].join("\n"));
  const report = await reportOn(["user,time", "old,1970-01-01", ...rows, "new,2098-01-01"].join("\n"));

  for (const figure of ["days", "cohortsBy", "cohorts", "online", "lastEvent"])
    expect(report[figure]).toEqual(clean[figure]);
  expect([report.events, report.users, clean.strays]).toEqual([6, 5, undefined]);
  expect(describeStrays(report).slice(1)).toEqual([
    "  events, line 2: 1970-01-01T00:00:00.000Z",
    "  events, line 7: 2098-01-01T00:00:00.000Z",
  ]);
});

it("two periods of a like size are both data, however far apart", async () => {
  const report = await reportOn("user,time\nann,1997-01-01\nbo,1997-01-01\nann,2026-03-02\ncy,2026-03-02");
  expect([report.days.length, report.strays]).toEqual([2, undefined]);
});
