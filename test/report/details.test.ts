import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { parseReportRequest } from "../../src/cli/report-options.js";
import { amountIn } from "../../src/report/columns/amounts.js";
import { sourceOf as blobSource } from "../../src/report/input/blob-source.js";
import { loadSources } from "../../src/report/load.js";
import { renderHtml } from "../../src/report/render/html.js";
import { renderSheets } from "../../src/report/render/spreadsheets.js";
import { renderText } from "../../src/report/render/text.js";
import { buildReport } from "../../src/report/report.js";
import { reportOn, sourceOf } from "./support.js";

const ORDERS = [
  { user: "ann", time: "2026-03-02T08:15:00Z", event: "buy", country: "FR", price: 0.1 },
  { user: "ann", time: "2026-03-02T08:45:00Z", event: "buy", country: "FR", price: 0.2 },
  { user: "bob", time: "2026-03-02T10:00:00Z", event: "view", country: "FR", price: null },
  { user: "cat", time: "2026-03-03T10:30:00Z", event: "buy", country: null, price: 1200 },
  { user: null, time: "2026-03-03T10:40:00Z", event: "refund", country: "=<b>", price: -5 },
];
const NAMES = Object.keys(ORDERS[0]);
const CSV = [NAMES, ...ORDERS.map(Object.values)].join("\n");
const OPTIONS = { by: ["country", "event", "country"], value: "price" };

function parquet() {
  const columnData = NAMES.map((name) => ({ name, data: ORDERS.map((order) => order[name]) }));
  return blobSource(new Blob([parquetWriteBuffer({ columnData })]));
}

describe("--by and --value", () => {
  it.each([
    ["CSV", sourceOf(CSV)],
    ["JSON Lines", sourceOf(ORDERS.map((order) => JSON.stringify(order)).join("\n"))],
    ["Parquet", parquet()],
  ])("are exact from %s", async (_, source) => {
    const report = await buildReport([source], OPTIONS);
    expect(report.breakdowns.map(({ by }) => by)).toEqual(["country", "event"]);
    expect(report.breakdowns[0].rows).toEqual([
      { name: "FR", events: 3, users: 2, sum: 0.3 },
      { name: "=<b>", events: 1, users: 0, sum: -5 },
      { name: null, events: 1, users: 1, sum: 1200 },
    ]);
    expect(report.value).toMatchObject({ column: "price", count: 4, sum: 1195.3 });
    expect(Math.abs(report.value.p95 - 1200)).toBeLessThanOrEqual(12);
    expect(report.days.map(({ sum }) => sum)).toEqual([0.3, 1195]);
    expect(report.byEvent[0]).toEqual({ event: "buy", count: 3, users: 2, sum: 1200.3 });
    expect(report.hours[0]).toEqual({ hour: "2026-03-02T08:00:00+00:00", events: 2, users: 1, sum: 0.3 });
  });

  it("are in every output, where names stay text", async () => {
    const report = await reportOn(CSV.replace("country", "<i>"), { by: ["<i>"], value: "price", top: 2 });
    expect(renderText(report)).toMatch(/By <i>\n.*\n +3 +2 +0.30 +FR\n.*\n +Not listed: 1 event/);
    expect(renderText(report)).toMatch(/Values of price\n.*\n +4 +1,195.30/);
    const page = renderHtml(report);
    expect(page).toMatch(/1,195.30.*Mar 2 08:00: 1 user, 2 events.*By &#60;i&#62;.*=&#60;b&#62;/s);
    expect(page).not.toContain("<i>");
    const sheets = renderSheets(report);
    expect(sheets.get("breakdowns.csv")).toContain(`<i>,"'=<b>",1,0,-5,`);
    expect(sheets.get("value.csv")).toContain("price,4,1195.3,");
    expect(sheets.get("hours.csv")).toContain("2026-03-02T08:00:00+00:00,2,1,0.3");
  });

  it("count values past the cap together, and say so", async () => {
    const rows = Array.from({ length: 1005 }, (_, at) => `ann,2026-03-02,c${at}\n`);
    const report = await reportOn(`user,day,city\n${rows.join("")}`, { by: ["city"] });
    expect(report.breakdowns[0].rows[0]).toEqual({ name: "(other)", events: 5, users: 1, other: true });
    expect(renderText(report)).toContain("(other) holds the values past");
  });

  it("keep an event whose value is no number, and say so", async () => {
    const report = await reportOn(CSV.replace("1200", "free"), OPTIONS);
    expect(report).toMatchObject({ events: 5, value: { count: 3, sum: -4.7 } });
    expect(renderText(report)).toContain(
      '1 value that could not be read as a number, such as "free" in line 5',
    );
  });

  it("name the line of a value in doubt, and a column that is missing", async () => {
    const text = CSV.replace("1200", '"1,200"');
    await expect(reportOn(text, OPTIONS)).rejects.toThrow(/line 5: .*two readings.*--decimal/);
    expect((await reportOn(text, { ...OPTIONS, decimal: "point" })).value.sum).toBe(1195.3);
    await expect(reportOn(CSV, { by: ["city"] })).rejects.toThrow('no column "city" for --by');
  });

  it.each([
    [["--by="], "--by takes"],
    [["--value="], "--value needs a name"],
    [["--decimal", "comma"], "--decimal needs --value"],
  ])("refuse %j", (flags, message) => {
    expect(() => parseReportRequest(["a.csv", ...flags])).toThrow(message);
  });

  it.each([
    [" $1,234.50 ", undefined, 1234.5],
    ["(12.50)", undefined, -12.5],
    ["12.50-", undefined, -12.5],
    ["\u22121.5E+3", undefined, -1500],
    ["1'234.5", undefined, 1234.5],
    ["1,23,456", undefined, 123_456],
    ["1.234,5\u00a0€", "comma", 1234.5],
    ["1.234", "comma", 1234],
    ["N/A", undefined, Number.NaN],
    ["0x10", undefined, undefined],
    ["1e999", undefined, undefined],
  ])("read %j", (text, mark, expected) => expect(amountIn(text, mark)).toBe(expected));

  it("never guess at a decimal comma", () => {
    expect(() => amountIn("12,50", undefined)).toThrow("has a decimal comma");
    expect(() => amountIn("12.50", "comma")).toThrow("does not fit --decimal comma");
  });
});

describe("hours", () => {
  const hoursOf = async (times, options = {}) =>
    (await reportOn(`user,time\n${times.map((time) => `ann,${time}`).join("\n")}`, options)).hours;

  it("are given for up to three days with times, strays apart", async () => {
    const [first, third] = ["2026-03-02T00:10Z", "2026-03-04T23:10Z"];
    expect(await hoursOf([third, "1980-01-01T05:00Z", first, first])).toHaveLength(72);
    expect(await hoursOf([first, "2026-03-05T00:10Z"])).toBeUndefined();
    expect(await hoursOf(["2026-03-02", "2026-03-03"])).toBeUndefined();
  });

  it("follow the zone's clock", async () => {
    const times = ["2026-10-25T00:10Z", "2026-10-25T00:40Z", "2026-10-25T01:10Z"];
    expect(await hoursOf(times, { timeZone: "Europe/Paris" })).toEqual([
      { hour: "2026-10-25T02:00:00+02:00", events: 2, users: 1 },
      { hour: "2026-10-25T02:00:00+01:00", events: 1, users: 1 },
    ]);
    expect((await hoursOf(times, { timeZone: "Asia/Kolkata" })).map(({ events }) => events)).toEqual([1, 2]);
  });

  it("are in a zone that the report calls by its current name", async () => {
    const report = await reportOn("user,time\nann,2026-03-02T10:00Z\n", { timeZone: "Asia/Kolkata" });
    expect(report.timeZone).toBe("Asia/Kolkata");
  });

  it("add up over many batches", async () => {
    const rows = Array.from({ length: 110_000 }, (_, at) => `u${at % 70},2026-03-02T0${at % 2}:30:00Z\n`);
    const { hours } = await reportOn(`user,time\n${rows.join("")}`);
    expect(hours).toMatchObject([0, 1].map(() => ({ events: 55_000, users: 35 })));
  });
});

describe("a load", () => {
  const text = "user,time,event,item\nann,2026-03-02T08:15Z,buy,mug\nbob,2026-03-09T10:30Z,view,jug\n";

  it("ranks items by event only for a caller that gives analytics options", async () => {
    const top = async (options) => (await loadSources([sourceOf(text)], options)).site.top({ event: "buy" });
    await expect(top({})).rejects.toThrow("before items were counted by event");
    expect(await top({ analytics: {} })).toEqual([{ item: "mug", count: 1 }]);
  });

  it("keeps the hours and minutes before the last event", async () => {
    const { site } = await loadSources([sourceOf(text)], { analytics: { keepHours: 24, keepMinutes: 60 } });
    expect(await site.series({ by: "hour" })).toMatchObject([
      { period: "2026-03-09T10:00:00+00:00", users: 1 },
    ]);
    expect(await site.top({ minutes: 30 })).toEqual([{ item: "jug", count: 1 }]);
  });
});
