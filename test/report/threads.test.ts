// Files that are long enough for other threads and for several batches, through the built command.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { newDir } from "../durable/support.js";
import { tallykv } from "./run-cli.js";
import { reportOn } from "./support.js";

/** Sizes in memory depend on a random hash key. */
const figuresOf = ({
  countings: _,
  dictionaryBytes: __,
  sources: ___,
  strays: ____,
  notes: _____,
  ...figures
}) => figures;

async function reportOnFile(name, content, ...flags) {
  const path = join(newDir(), name);
  writeFileSync(path, content);
  return JSON.parse((await tallykv(["report", path, "--json", ...flags])).stdout);
}

test("a file, a .gz and a pipe give the report of one thread, with strays, empty names and line numbers", async () => {
  const start = Date.parse("2026-03-01T00:00:00Z");
  const rows = Array.from({ length: 220_000 }, (_, at) => {
    const time = new Date(at === 200_000 ? 1e11 : start + 1500 * at).toISOString();
    const [user, item] = [at % 11 ? `user ${at % 9973}` : "", at % 13 ? `item ${at % 70}` : ""];
    return [user, time, item, ["view", "", "purchase"][at % 3]].join();
  });
  rows[140_000] = "too,many,cells,in,here";
  rows[145_000] = 'zoë,2026-03-01T10:00:00Z,"two\nlines",view';
  rows[210_000] = "ann,soon,,";
  const text = `user,time,item,event\n${rows.join("\n")}\n`;
  const flags = ["--tz", "Asia/Kolkata"];
  const expected = {
    ...JSON.parse(JSON.stringify(figuresOf(await reportOn(text, { timeZone: "Asia/Kolkata" })))),
    events: 219_998,
    users: 9974,
    strays: { count: 1, first: [{ line: 200_003 }] },
    sources: [{ firstSkipped: [{ line: 140_002 }, { line: 210_003 }] }],
  };
  expect(await reportOnFile("long.csv", text, ...flags)).toMatchObject(expected);
  expect(await reportOnFile("long.csv.gz", gzipSync(text), ...flags)).toMatchObject(expected);
  expect(
    JSON.parse((await tallykv(["report", "-", "--json", ...flags], { input: text })).stdout),
  ).toMatchObject(expected);
});

test("rows are kept when a quoted cell spans parts, a header changes late, and a day outgrows a batch", async () => {
  const dayOf = (at) => (at < 600_000 ? 1 : at < 680_001 ? 2 : 3);
  const rows = Array.from({ length: 700_000 }, (_, at) => {
    const cells = [`u${at % 5000}`, `2026-03-0${dayOf(at)}T10:00:00Z`, `i${at % 70}`];
    return (at < 650_000 ? cells : cells.toReversed()).join();
  });
  rows[610_000] = `zed,2026-03-02T10:00:00Z,"${"ann,2026-03-09T10:00:00Z,i\n".repeat(38_000)}"`;
  rows[650_000] = `item,time,user\n${rows[650_000]}`;
  expect(await reportOnFile("long.csv", `user,time,item\n${rows.join("\n")}\n`)).toMatchObject({
    skipped: 0,
    users: 5001,
    online: 5000,
    days: [
      { events: 600_000, users: 5000 },
      { events: 80_001, users: 5001 },
      { events: 19_999, users: 5000 },
    ],
  });
});

test("large values add up exactly in a long batch", async () => {
  const text = `user,time,price\n${"ann,2026-03-01T10:00:00Z,8999999.9999\n".repeat(200_001)}`;
  const sum = Number(89_999_999_999n * 200_001n) / 10_000;
  expect(await reportOnFile("dear.csv", text, "--value", "price")).toMatchObject({
    value: { sum },
    hours: [{ sum }],
  });
});
