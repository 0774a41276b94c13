import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { sourcesAt } from "../../src/cli/report-files.js";
import { parseReportRequest } from "../../src/cli/report-options.js";
import { checkSheetsPath, writeSheets } from "../../src/cli/report-outputs.js";
import { renderHtml } from "../../src/report/render/html.js";
import { OPTIONAL_SHEETS, renderSheets } from "../../src/report/render/spreadsheets.js";
import { renderJson, renderText } from "../../src/report/render/text.js";
import { buildReport } from "../../src/report/report.js";
import { newDir } from "../durable/support.js";
import { tallykv } from "./run-cli.js";
import { reportOn, sourceOf } from "./support.js";

const everyOutput = (report) => [
  renderText(report),
  renderJson(report),
  renderHtml(report),
  renderSheets(report).get("notes.csv"),
];

function folderOf(files) {
  const folder = newDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

describe("what was left out", () => {
  it("is in every output", async () => {
    const report = await reportOn("user,day\nann,20260302\n,20260302\n,20260303\nbo,20260303\n");
    expect(report.eventsWithoutUser).toBe(2);
    for (const output of everyOutput(report)) {
      expect(output).toContain("2 events (50.0%) have no user");
      expect(output).toContain("No item column was found");
      expect(output).not.toContain("Warning");
    }
    for (const output of everyOutput(await reportOn("user,day\n,20260302\n"))) {
      expect(output).toContain("Warning: no event has a user");
    }
  });

  it.each([
    ["week", "2026-03-11 10:00", "2026-03-09"],
    ["week", "2026-03-15 10:00", undefined],
    ["month", "2026-04-29", "2026-04-01"],
    ["month", "2026-04-30", undefined],
    ["day", "2026-03-03 10:00", "2026-03-03"],
    ["day", "2026-03-03 23:30", undefined],
    ["day", "2026-03-03", undefined],
  ])("marks the last %s as unfinished or not, at %s", async (cohortsBy, last, period) => {
    const report = await reportOn(`user,time\nann,2026-03-02\nann,${last}\nbo,${last}\n`, {
      cohortsBy,
      timeZone: "Asia/Tokyo",
    });
    expect(report.unfinishedPeriod).toBe(period);
    for (const output of [renderText(report), renderHtml(report)]) {
      expect(/100%\*.*1\*.*\* Unfinished/s.test(output)).toBe(period !== undefined);
    }
    expect(renderSheets(report).get("cohorts.csv").includes(",1,1,after1\n")).toBe(period !== undefined);
  });
});

describe("the page", () => {
  it("gives each day's exact figures on its chart, and says what its words mean", async () => {
    for (const last of ["2026-03-03", "2026-09-03"]) {
      const html = renderHtml(
        await reportOn(`user,day\nann,2026-03-02\nann,${last}\nbo,${last}\ncy,${last}\n`),
      );
      expect(html).toContain(`<title>${last}: 3 users, 2 new, 1 seen before</title>`);
      expect(html).toMatch(/Seen before means .*Returning users were/s);
      expect(/class="total"[^>]*>3</.test(html)).toBe(last === "2026-03-03");
      expect(html).not.toContain("NaN");
    }
  });

  it("names no local folder", async () => {
    const text = `user,day\nold,1970-01-01\nann,never\n${"ann,2026-03-02\n".repeat(3)}`;
    const sources = ["/home/secret/a.csv", "C:\\secret\\b.csv"].map((name) => sourceOf(text, name));
    const parts = ["x", "y"].map((name) => ({
      ...sourceOf("user,day,sku\na,20260302,x", `/secret/parts/${name}`),
      folder: "/secret/parts/",
    }));
    const html = renderHtml(await buildReport([...sources, ...parts]));
    expect(html).toMatch(/a\.csv and 2 more.*parts, 2 files.*b\.csv, line 2/s);
    expect(html).not.toContain("secret");
  });
});

describe("--csv", () => {
  it("keeps formulas as text", async () => {
    const items = ["=1+1", "+1", "-1+1", "@SUM(A1)", "=A1\nB", "a;=1"];
    const report = await reportOn(
      Papa.unparse([["user", "day", "item"], ...items.map((item) => ["a", "20260302", item])]),
    );
    const sheet = renderSheets(report).get("top-items.csv");
    const cells = Papa.parse(sheet.trim(), { delimiter: "," }).data.map(([item]) => item);
    expect(cells.sort()).toEqual(["item", "a;=1", ...items.slice(0, 5).map((item) => `'${item}`)].sort());
    expect(sheet).toContain('"a;=1"');
  });

  it("writes each table from a file in another encoding, and warns of no users", async () => {
    const folder = folderOf({
      "in.csv": Buffer.from("user;day;item\n;2026-03-02;\x80 cr\xe8me\n", "latin1"),
    });
    const out = join(folder, "new", "tables");
    const run = await tallykv(["report", join(folder, "in.csv"), "--encoding", "windows-1252", "--csv", out]);
    expect(run).toMatchObject({ status: 0, stderr: expect.stringContaining("Warning: no event has a user") });
    expect(readdirSync(out)).toEqual(
      expect.arrayContaining(["summary.csv", "cohorts.csv", "top-events.csv", "countings.csv"]),
    );
    expect(readFileSync(join(out, "top-items.csv"), "utf8")).toBe("item,count\n€ crème,1\n");
    expect(readFileSync(join(out, "days.csv"), "utf8")).toBe(
      "day,events,users,newUsers,returning\n2026-03-02,1,0,0,0\n",
    );
  });

  it("overwrites no input", async () => {
    const folder = folderOf({ "days.csv": "user,day\nann,20260302\n" });
    const sources = sourcesAt(join(folder, "days.csv"));
    expect(() => checkSheetsPath(sources[0].name)).toThrow("this is a file");
    const sheets = renderSheets(await buildReport(sources));
    expect(() => writeSheets(folder, sheets, OPTIONAL_SHEETS, sources)).toThrow(
      "days.csv there is one of the inputs",
    );
    expect(readdirSync(folder)).toEqual(["days.csv"]);
  });
});

describe("files and folders", () => {
  const part = (users) =>
    Buffer.from(parquetWriteBuffer({ columnData: [{ name: "user", data: users, type: "STRING" }] }));

  it("reads every file below a folder once, with its partitions", async () => {
    const folder = folderOf({
      _SUCCESS: "",
      "_temporary/0/part-0.parquet": "half written",
      "date=2026-03-02/event=view/.part-0.parquet.crc": "crc",
      "date=2026-03-02/event=view/part-0.parquet": part(["ann", "bo"]),
      "date=2026-03-02/event=view/part-1.parquet": part([]),
      "date=2026-03-03/event=__HIVE_DEFAULT_PARTITION__/part-0.parquet": part(["ann"]),
      "more/empty.csv": "",
      "more/late.jsonl.gz": gzipSync('{"user":"cy","day":20260303}'),
    });
    symlinkSync(folder, join(folder, "more", "circle"));
    const report = await buildReport(sourcesAt(folder));
    expect(report).toMatchObject({
      events: 4,
      users: 3,
      byEvent: [{ event: "view", count: 2 }],
      days: [{ events: 2 }, { returning: 1 }],
    });
    expect(renderText(report)).toContain(
      `${folder}, 2 files (Parquet; user: user, time: date, event: event)`,
    );
  });

  it("refuses a folder with no rows, and a Delta table", async () => {
    expect(() => sourcesAt(folderOf({ _SUCCESS: "" }))).toThrow("this folder has no files");
    expect(() => sourcesAt(folderOf({ "_delta_log/0.json": "" }))).toThrow("Delta table");
    expect(() => sourcesAt(folderOf({ "orders/_delta_log/0.json": "" }))).toThrow("orders: this is a Delta");
    await expect(buildReport(sourcesAt(folderOf({ "a.csv": "" })))).rejects.toThrow(
      "no file has a readable row",
    );
  });

  it("decodes a .gz too", async () => {
    const folder = folderOf({
      "a.gz": gzipSync(Buffer.from("\uFEFFuser\tday\titem\r\na\t20260302\t茶\r\n", "utf16le")),
    });
    expect((await buildReport(sourcesAt(folder, "utf-16le"))).top).toEqual([{ item: "茶", count: 1 }]);
  });

  it.each([
    [["-", "--encoding", "runic"], 'no encoding "runic"'],
    [["-", "--log-format", "%h %t"], "nginx log_format string"],
    [["--sample", "--encoding", "utf-8"], "not for --sample"],
    [["-", "--csv="], "--csv needs a name"],
  ])("refuses the flags %j", (args, message) => expect(() => parseReportRequest(args)).toThrow(message));
});
