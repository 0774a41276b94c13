import { expect, test } from "vitest";
import { csvOf, fileNameOf } from "../../src/dashboard/page/download.js";
import { amount, duration, figure, periodLabel } from "../../src/dashboard/page/format.js";
import { View } from "../../src/dashboard/page/view.js";
import { parseStep, spellStep } from "../../src/dashboard/steps.js";

const LIVE = {
  isLive: true,
  today: "2024-03-10",
  firstDay: "2021-06-01",
  lastDay: "2024-03-09",
  keepHours: 48,
  hasTimes: true,
  dimensions: ["country", "a&b=.c"],
};
const viewOf = (query, outline = {}) => new View(query, { ...LIVE, ...outline });

test.each([
  ["", "2024-02-10", "2024-03-10", "day"],
  ["range=today", "2024-03-10", "2024-03-10", "hour"],
  ["range=yesterday", "2024-03-09", "2024-03-09", "hour"],
  ["range=7d", "2024-03-04", "2024-03-10", "day"],
  ["range=month", "2024-03-01", "2024-03-10", "day"],
  ["range=last-month", "2024-02-01", "2024-02-29", "day"],
  ["range=365d", "2023-03-12", "2024-03-10", "week"],
  ["range=all", "2021-06-01", "2024-03-09", "month"],
  ["range=all&by=day", "2021-06-01", "2024-03-09", "month"],
  ["range=7d&by=week", "2024-03-04", "2024-03-10", "week"],
  ["from=2024-03-01&to=2024-03-01", "2024-03-01", "2024-03-01", "day"],
])("?%s is %s to %s by %s", (query, from, to, by) => {
  expect(viewOf(query)).toMatchObject({ range: { from, to }, by, faults: [] });
});

test("files, and a site that has long been quiet, open on all their days", () => {
  expect(viewOf("", { isLive: false }).preset).toBe("all");
  expect(viewOf("", { lastDay: "2023-01-01" }).preset).toBe("all");
  expect(viewOf("", { firstDay: null, lastDay: null }).preset).toBe("30d");
  expect(viewOf("", { firstDay: LIVE.today, lastDay: LIVE.today }).preset).toBe("today");
});

test.each(["from=2024-03-02&to=2024-03-01", "from=2024-03-01", "from=x&to=y", "range=fortnight"])(
  "?%s says that it is no range",
  (query) =>
    expect(viewOf(query)).toMatchObject({ preset: "30d", faults: [expect.stringContaining("no range")] }),
);

test("a filter with any name and value comes back from the URL", () => {
  const filters = [
    { field: "where.a&b=.c", value: "x=1&y #z+", isNegated: false },
    { field: "item", value: "", isNegated: true },
    { field: "item", value: "/a", isNegated: true },
  ];
  const view = viewOf("event=buy&range=7d");
  expect(viewOf(view.with(view.filteredBy(filters)))).toMatchObject({ filters, preset: "7d" });
});

test("a row replaces its field's value or lifts it, and leaves negated ones", () => {
  const view = viewOf("not.item=a&item=b&event=b");
  expect(view.with(view.toggled("item", "c"))).toBe("not.item=a&item=c&event=b");
  expect(view.with(view.toggled("item", "b"))).toBe("not.item=a&event=b");
});

test("a filter on a dimension that the data lacks is left out, and that is said", () => {
  expect(viewOf("where.plan=pro")).toMatchObject({
    filters: [],
    faults: [expect.stringContaining('"plan"')],
  });
});

test.each(["view", "item:x", "event:", "a:b"])("a step named %s is told from the other kind", (name) => {
  for (const field of ["event", "item"])
    expect(parseStep(spellStep({ field, name }))).toEqual({ field, name });
});

test("a file's name gives the view, in letters and digits that fit any file system", () => {
  const nameFor = (query) => fileNameOf(viewOf(`range=7d&${query}`), "page by users", "csv");
  expect(nameFor("not.where.country=FR&item=../thé.exe")).toBe(
    "page-by-users-2024-03-04-2024-03-10-country-is-not-FR-item-is-thé-exe.csv",
  );
  expect(Buffer.byteLength(nameFor(`item=${"茶".repeat(200)}`))).toBeLessThan(210);
});

test("a duration has its two largest units", () => {
  const seconds = [0, 59.6, 187, 3660, 90_000];
  expect(seconds.map((each) => duration(1000 * each))).toEqual(["0s", "1m 00s", "3m 07s", "1h 01m", "1d 1h"]);
});

test("in CSV, numbers stay numbers and text stays text", () => {
  const rows = [
    ["=1+1\nx", -2.5],
    ['-a,"b"', null],
    ["zoë", 1234567.125],
  ];
  expect(csvOf({ heads: ["@name", "Sum"], rows })).toBe(
    `\ufeff"'@name",Sum\r\n"'=1+1\nx",-2.5\r\n"'-a,""b""",\r\nzoë,1234567.125\r\n`,
  );
});

test("small values keep their digits, and hours keep the site's clock", () => {
  expect([figure(1234567), amount(0.00423), amount(-1234.5), amount(0), amount(null)]).toEqual([
    "1,234,567",
    "0.00423",
    "-1,234.50",
    "0",
    "–",
  ]);
  expect(periodLabel("2026-03-01T00:00:00+05:30", "hour")).toBe("Sun, Mar 1, 2026, 00:00");
});
