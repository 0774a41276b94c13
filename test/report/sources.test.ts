import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sourceOf } from "../../src/report/input/blob-source.js";
import { inspectSource } from "../../src/report/inspect.js";
import { loadSources } from "../../src/report/load.js";

const TEXT = "who,date,product\nzoë,03/01/2026,tea\nbo,03/10/2026,tea\n";
const OPTIONS = { columns: { user: "who" }, dateOrder: "mdy" };

test.each([
  ["plain", new File([TEXT], "a.csv"), {}],
  ["gzip", new File([gzipSync(TEXT)], "a.csv.gz"), {}],
  ["UTF-16", new Blob([Buffer.from(`\uFEFF${TEXT}`, "utf16le")]), { encoding: "utf-16le" }],
])("a page's file is loaded: %s", async (_, file, options) => {
  const { site, range, sources } = await loadSources([sourceOf(file, options)], OPTIONS);
  expect(await site.uniques()).toBe(2);
  expect(range).toEqual({ from: "2026-03-01", to: "2026-03-10" });
  expect(sources[0].dateOrder).toBe("mdy");
});

test("a damaged gzip file is named, with the cause", async () => {
  const source = sourceOf(new File([gzipSync(TEXT).subarray(0, 30)], "a.gz"));
  await expect(loadSources([source])).rejects.toThrow("a.gz: it cannot be unpacked as gzip");
});

test("a source's columns are listed though none is obviously the user", async () => {
  expect(await inspectSource(sourceOf(new Blob([TEXT])))).toEqual({
    format: "CSV",
    available: ["who", "date", "product"],
    columns: { time: "date", item: "product" },
    isLog: false,
  });
});

test("a gzip file's members are all read, though its data holds what looks like a header", async () => {
  const lookalike = gzipSync("").subarray(0, 10);
  const rows = Buffer.from("cy,03/10/2026,tea\n".repeat(9000));
  const stored = gzipSync(Buffer.concat([rows, lookalike, Buffer.from("\n"), rows]), { level: 0 });
  const file = new File([gzipSync(TEXT), stored, gzipSync(""), gzipSync("di,03/10/2026,tea\n")], "a.gz");
  const { site, sources } = await loadSources([sourceOf(file)], OPTIONS);
  expect([await site.uniques(), sources[0].events, sources[0].skipped]).toEqual([4, 18_003, 1]);
});
