import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import { ByteWriter, parquetWriteBuffer } from "hyparquet-writer";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { describe, expect, it } from "vitest";
import { sourceOf } from "../../src/report/input/blob-source.js";
import { inspectSource } from "../../src/report/inspect.js";
import { describeSkips } from "../../src/report/render/figures.js";
import { buildReport } from "../../src/report/report.js";
import { newDir } from "../durable/support.js";
import { tallykv } from "./run-cli.js";
import { reportOn, VISIT_FIGURES, VISITS } from "./support.js";

const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8" };
const stamp = (unit, isAdjustedToUTC = true) => ({
  type: "INT64",
  logical_type: { type: "TIMESTAMP", unit, isAdjustedToUTC },
});

/** Each column is [its schema element, its values, its encoding]. */
function parquet(columns, options = {}) {
  const entries = Object.entries(columns);
  return parquetWriteBuffer({
    schema: [
      { name: "root", num_children: entries.length },
      ...entries.map(([name, [element]]) => ({ name, repetition_type: "OPTIONAL", ...element })),
    ],
    columnData: entries.map(([name, [, data, encoding]]) => ({ name, data, encoding })),
    ...options,
  });
}

const fileOf = (bytes, name = "part", options = {}) => sourceOf(new File([bytes], name), options);
const reportFrom = (bytes, options = {}) => buildReport([fileOf(bytes)], options);
const visits = (columns, options) =>
  parquet(
    {
      user: [TEXT, VISITS.map(({ ip }) => ip)],
      time: [stamp("MILLIS"), VISITS.map(({ ms }) => BigInt(ms))],
      page: [TEXT, VISITS.map(({ page }) => page)],
      ...columns,
    },
    options,
  );

/** The writer has no INT96, so twelve plain bytes are written, and the footer is told what they are. */
function withInt96Times(encoding) {
  const data = VISITS.map(({ ms }) => {
    const bytes = Buffer.alloc(12);
    bytes.writeBigInt64LE(BigInt(ms % 86_400_000) * 1_000_000n + 999_999n);
    bytes.writeInt32LE(2_440_588 + Math.floor(ms / 86_400_000), 8);
    return new Uint8Array(bytes);
  });
  const file = visits(
    { time: [{ type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 }, data, encoding] },
    { statistics: false },
  );
  const metadata = parquetMetadata(file);
  metadata.schema[2].type = metadata.row_groups[0].columns[1].meta_data.type = "INT96";
  const writer = new ByteWriter();
  writer.appendBytes(new Uint8Array(file, 0, file.byteLength - metadata.metadata_length - 8));
  writeMetadata(writer, metadata);
  writer.appendBytes(Buffer.from("PAR1"));
  return writer.getBuffer();
}

describe("Parquet", () => {
  it.each([
    ["milliseconds", { type: "INT64", converted_type: "TIMESTAMP_MILLIS" }, ({ ms }) => BigInt(ms)],
    ["microseconds", stamp("MICROS"), ({ ms }) => BigInt(ms) * 1000n + 999n],
    ["nanoseconds", stamp("NANOS"), ({ ms }) => BigInt(ms) * 1_000_000n + 999_999n],
    ["epoch seconds", { type: "INT32" }, ({ ms }) => ms / 1000],
    ["fractional seconds", { type: "DOUBLE" }, ({ ms }) => ms / 1000],
    ["digits", { type: "INT64" }, ({ iso }) => BigInt(iso.replace(/\D/g, ""))],
    ["ISO text", TEXT, ({ iso }) => iso],
    ["other text", TEXT, ({ ms }) => new Date(ms).toUTCString()],
  ])("reads times as %s", async (_, element, value) => {
    expect(await reportFrom(visits({ time: [element, VISITS.map(value)] }))).toMatchObject(VISIT_FIGURES);
  });

  it.each(["PLAIN", "RLE_DICTIONARY"])("reads INT96 times in %s pages", async (encoding) => {
    expect(await reportFrom(withInt96Times(encoding))).toMatchObject(VISIT_FIGURES);
  });

  it("reads dates and times with no zone on the report's clock, and joins a time of day to its date", async () => {
    const user = [TEXT, ["ann"]];
    const date = [{ type: "INT32", converted_type: "DATE" }, [20_514]];
    const lastOf = async (columns) =>
      (await reportFrom(parquet({ user, ...columns }), { timeZone: "Asia/Tokyo" })).lastEvent;
    expect(await lastOf({ date })).toBe("2026-03-01T15:00:00.000Z");
    expect(await lastOf({ time: [stamp("MILLIS", false), [BigInt(Date.UTC(2026, 2, 2, 10))]] })).toBe(
      "2026-03-02T01:00:00.000Z",
    );
    expect(
      await lastOf({ date, time: [{ type: "INT32", converted_type: "TIME_MILLIS" }, [36_000_000]] }),
    ).toBe("2026-03-02T01:00:00.000Z");
  });

  it.each([
    [{ type: "INT64" }, 2n ** 62n + 1n, "4611686018427387905"],
    [{ type: "INT64", converted_type: "UINT_64" }, 2n ** 64n - 1n, "18446744073709551615"],
    [
      { type: "FIXED_LEN_BYTE_ARRAY", type_length: 9, converted_type: "DECIMAL", precision: 20, scale: 0 },
      2n ** 64n + 1n,
      "18446744073709551617",
    ],
    [{ type: "INT32", converted_type: "DECIMAL", precision: 5, scale: 2 }, -0.05, "-0.05"],
    [
      { type: "FIXED_LEN_BYTE_ARRAY", type_length: 16, logical_type: { type: "UUID" } },
      new Uint8Array(16).fill(171),
      "abababab-abab-abab-abab-abababababab",
    ],
    [{ type: "FLOAT" }, 49.9, "49.9"],
    [{ type: "BOOLEAN" }, true, "true"],
  ])("spells a name exactly: %#", async (element, value, item) => {
    const { top } = await reportFrom(
      visits({ page: [element, VISITS.map(({ at }) => (at ? value : null))] }),
    );
    expect(top).toEqual([{ item, count: 5 }]);
  });

  it("gives what the same rows give as CSV, however they are paged, encoded and packed", async () => {
    const name = fc.constantFrom(
      null,
      "",
      "ann",
      " ann",
      "anne",
      "zoë",
      "zoe\u0308",
      "a\u00a0b",
      "a b",
      "x".repeat(200),
    );
    const time = fc.option(
      fc.integer({ min: 0, max: 99 }).map((hour) => Date.UTC(2026, 2, 2, hour)),
      { freq: 12 },
    );
    const encoding = fc.constantFrom(
      "PLAIN",
      "RLE_DICTIONARY",
      "DELTA_BYTE_ARRAY",
      "DELTA_LENGTH_BYTE_ARRAY",
    );
    const layout = fc.record({
      pageSize: fc.constantFrom(20, 300, 1e6),
      rowGroupSize: fc.constantFrom(7, 1000),
      codec: fc.constantFrom("SNAPPY", "GZIP", "UNCOMPRESSED"),
    });
    const comparable = ({ sources: _, countings: __, dictionaryBytes: ___, ...figures }) => figures;
    const property = fc.asyncProperty(
      fc.array(fc.tuple(name, time, name, name), { minLength: 8, maxLength: 40 }),
      fc.tuple(
        encoding,
        fc.constantFrom("PLAIN", "RLE_DICTIONARY", "DELTA_BINARY_PACKED"),
        encoding,
        encoding,
      ),
      layout,
      async (some, encodings, options) => {
        const rows = [["first", Date.UTC(2026, 2, 2), "i", "e"], ...some];
        const columns = ["user", "time", "item", "event"].map((role, at) => [
          role,
          [
            at === 1 ? stamp("MILLIS") : TEXT,
            rows.map((row) => (at === 1 && row[at] ? BigInt(row[at]) : row[at])),
            encodings[at],
          ],
        ]);
        const file = parquet(Object.fromEntries(columns), {
          ...options,
          compressors: { GZIP: (bytes) => gzipSync(bytes) },
        });
        const csv = `user,time,item,event,more\n${rows.map((row) => `${row},x\n`).join("")}`;
        const zone = { timeZone: "Asia/Kolkata" };
        expect(comparable(await reportFrom(file, zone))).toEqual(comparable(await reportOn(csv, zone)));
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 25 });
  });

  it("reads fields of structs, passes over an empty column, and leaves lists alone", async () => {
    const optional = (name, more) => ({ name, repetition_type: "OPTIONAL", ...more });
    const file = parquetWriteBuffer({
      schema: [
        { name: "root", num_children: 4 },
        optional("user_id", TEXT),
        optional("context", { num_children: 2 }),
        optional("email", TEXT),
        optional("page", TEXT),
        optional("time", TEXT),
        optional("item", { num_children: 1, converted_type: "LIST" }),
        { name: "list", repetition_type: "REPEATED", num_children: 1 },
        optional("element", TEXT),
      ],
      columnData: [
        { name: "user_id", data: [null, null, null] },
        { name: "context", data: [null, { email: "a", page: null }, { email: "b", page: "/home" }] },
        { name: "time", data: Array(3).fill("2026-03-02") },
        { name: "item", data: [["x", "y"], [], null] },
      ],
    });
    expect(await inspectSource(fileOf(file))).toEqual({
      format: "Parquet",
      isLog: false,
      available: ["user_id", "context.email", "context.page", "time"],
      columns: { user: "context.email", time: "time", item: "context.page" },
    });
    expect(await reportFrom(file)).toMatchObject({
      users: 2,
      eventsWithoutUser: 1,
      top: [{ item: "/home", count: 1 }],
    });
  });

  it("reads only the columns in use, and numbers rows across long groups", async () => {
    const count = 12_000;
    const column = (value) => Array.from({ length: count }, (_, at) => value(at));
    const bytes = parquet(
      {
        user: [TEXT, column((at) => (at === 11_000 ? Uint8Array.of(0xff) : Buffer.from(`u${at}`)))],
        time: [stamp("MILLIS"), column((at) => (at === 5000 ? null : BigInt(1.77e12 + at)))],
        unused: [TEXT, column((at) => `${at}`.padEnd(300))],
      },
      { codec: "UNCOMPRESSED", rowGroupSize: 7000 },
    );
    let read = 0;
    const report = await buildReport([fileOf(bytes, "part", { onBytes: (length) => (read += length) })]);
    expect(report).toMatchObject({ events: count - 2, users: count - 2 });
    expect(describeSkips(report.sources[0]).join()).toMatch(
      /row 5001: it has no time.*row 11001: it is not UTF-8/,
    );
    expect(read).toBeLessThan(bytes.byteLength / 3);
  });

  it("answers any damaged byte with a report or a message", async () => {
    const whole = new Uint8Array(visits({}, { codec: "UNCOMPRESSED", statistics: false }));
    await expect(reportFrom(whole.subarray(0, 99))).rejects.toThrow("part: it cannot be read as Parquet");
    for (let at = 5; at < whole.length; at += 5) {
      const outcome = await reportFrom(whole.with(at, whole[at] ^ 0x15)).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.name, `${at}: ${outcome.stack}`).toBe("ReportError");
    }
  });
});

describe("a file that is long enough for a second thread", () => {
  const column = (valueAt) => Array.from({ length: 60_000 }, (_, at) => valueAt(at));
  const start = Date.parse("2026-03-01T00:00:00Z");
  const bytes = parquet(
    {
      user: [TEXT, column((at) => (at % 11 ? `usér ${at % 9973}` : null))],
      time: [stamp("MILLIS", false), column((at) => (at === 55_000 ? null : BigInt(start + 9000 * at)))],
      item: [TEXT, column((at) => `item ${at % 70}`)],
      event: [TEXT, column((at) => ["view", null, "purchase"][at % 3])],
    },
    { rowGroupSize: 20_000 },
  );
  function reportOnFile(content) {
    const path = join(newDir(), "long.parquet");
    writeFileSync(path, content);
    return tallykv(["report", path, "--json", "--tz", "America/New_York"]);
  }

  it("gives the report of one thread", async () => {
    const report = JSON.parse((await reportOnFile(new Uint8Array(bytes))).stdout);
    const alone = await reportFrom(bytes, { timeZone: "America/New_York" });
    const { sources: _, countings: __, dictionaryBytes: ___, ...figures } = alone;
    expect(report).toMatchObject({
      ...JSON.parse(JSON.stringify(figures)),
      events: 59_999,
      sources: [{ firstSkipped: [{ line: 55_001 }] }],
    });
  });

  it("is named when a late page is damaged", async () => {
    const page = Number(parquetMetadata(bytes).row_groups[2].columns[0].meta_data.data_page_offset);
    const { status, stderr } = await reportOnFile(new Uint8Array(bytes.slice(0)).fill(255, page, page + 64));
    expect(status).toBe(1);
    expect(stderr).toMatch(/long\.parquet: it cannot be read as Parquet/);
  });
});
