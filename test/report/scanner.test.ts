// Holds the scanner to Papa Parse, `JSON.parse` and the readers of single times and amounts, however a text is split.
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { TimeZone } from "../../src/analytics/time/time-zone.js";
import { amountIn } from "../../src/report/columns/amounts.js";
import { cleanName } from "../../src/report/columns/names.js";
import { termOf } from "../../src/report/columns/terms.js";
import { TimeReader } from "../../src/report/columns/times.js";
import { partsOf, planOf, scan, tableSyntax } from "./scanning.js";

const TIME = "2026-03-01T10:00:00Z";
const textOf = (pieces, maxLength = 6) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((list) => list.join(""));

/** Where to cut, and how many other threads read. */
const splitting = fc.record({
  cuts: fc.infiniteStream(fc.boolean()),
  isWhole: fc.boolean(),
  threads: fc.nat(2),
});

function scanSplit(plan, text, { cuts, isWhole, threads }) {
  return scan(
    plan,
    partsOf(Buffer.from(text), () => !isWhole && cuts.next().value),
    threads,
  );
}

const check = (arbitraries, holds, numRuns = 200) =>
  fc.assert(fc.asyncProperty(...arbitraries, splitting, holds), { seed: 1, numRuns });

describe("delimited text", () => {
  const cell = textOf([
    "a",
    "7",
    "é",
    "e\u0301",
    "😀",
    " ",
    ",",
    ";",
    "\t",
    '"',
    "\n",
    "\r\n",
    "sixteen bytes...",
    "x".repeat(61),
  ]);
  const row = fc.tuple(cell, cell, cell, fc.boolean());

  test("has the cells and line numbers that Papa Parse finds", () =>
    check(
      [
        fc.array(row, { maxLength: 30 }),
        fc.constantFrom(",", ";", "\t", "|"),
        fc.constantFrom("\n", "\r\n", "\r"),
        fc.boolean(),
      ],
      async (rows, delimiter, newline, hasLastEnd, split) => {
        const lines = rows.map(([a, b, c, quotes]) => Papa.unparse([[a, TIME, b, c]], { delimiter, quotes }));
        const text = lines.join(newline) + (hasLastEnd ? newline : "");
        const plain = text.replace(/\r\n?/g, "\n");
        const expected = [];
        let start = 0;
        Papa.parse(plain, {
          delimiter,
          newline: "\n",
          step({ data: [a, time, b, c], meta }) {
            const line = plain.slice(0, start).split("\n").length;
            if (time) expected.push([line, Date.parse(time), ...[c, a, b].map(cleanName)]);
            start = meta.cursor;
          },
        });
        const plan = planOf(tableSyntax(delimiter, ["one", "time", "two", "three"]), 1, [3, 0, 2]);
        expect(await scanSplit(plan, text, split)).toMatchObject({ rows: expected, skipped: 0 });
      },
    ));

  test("with stray quotes and other headers is read alike however it is split", () => {
    const stray = textOf(["a", '"', '"', '\\"', ",", " ", "\n"], 4);
    const line = fc.oneof(
      { weight: 12, arbitrary: fc.tuple(stray, stray).map(([a, b]) => `${a},${TIME},${b}`) },
      { weight: 1, arbitrary: fc.constantFrom("user,time,item", "item,time,user", "time,user,more,item") },
    );
    return check(
      [fc.array(line, { maxLength: 30 }), fc.constantFrom(",", "\t")],
      async (lines, separator, split) => {
        const text = lines.join("\n").replaceAll(",", separator);
        const plan = planOf(tableSyntax(separator, ["user", "time", "item"]), 1, [0, 2]);
        expect(await scanSplit(plan, text, split)).toEqual(
          await scan(
            plan,
            partsOf(Buffer.from(text), () => false),
          ),
        );
      },
      500,
    );
  });
});

describe("JSON Lines", () => {
  const PATHS = [["time"], ["id"], ["名😀"], ["in", "id"], ["in", 'a/"b']];
  const plan = planOf({ kind: "JSON", paths: PATHS.map((path) => [path]), headers: [] }, 0, [1, 2, 3, 4]);
  const name = fc.oneof(
    textOf(["a", "7", "e", "é", "😀", " ", '"', "\\", "/", "\n", "\x01", "}", "sixteen bytes..."]),
    fc.integer(),
    fc.double({ min: -1e9, max: 1e9, noNaN: true }),
    fc.constantFrom(null, true, false),
  );
  const other = fc.jsonValue({ maxDepth: 3 });
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const object = some({
    other,
    id: name,
    in: fc.oneof(some({ 'a/"b': name, other, id: name }), name),
    "名😀": name,
    idle: other,
  });
  const SPELLINGS = [
    (value) => JSON.stringify(value),
    (value) => JSON.stringify(value, null, "\t").replaceAll("\n", " "),
    (value) =>
      JSON.stringify(value).replace(
        /[^\0-~]|\//g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      ),
  ];
  const line = fc
    .tuple(
      object,
      fc.constantFrom(...SPELLINGS),
      fc.option(fc.nat(), { freq: 2 }),
      fc.constantFrom("", "x", '"', "0", ".", "e", "\\", ":"),
    )
    .map(([fields, spell, place, inserted]) => {
      const characters = [...spell({ ...fields, time: TIME })];
      if (place === null) return characters.join("");
      // A line is either cut short, or has a character more.
      const at = 1 + (place % (characters.length - 1));
      return characters.slice(0, at).join("") + (inserted && inserted + characters.slice(at).join(""));
    });

  function rowOf(text, at) {
    try {
      const fields = JSON.parse(text);
      const [time, ...names] = PATHS.map((path) =>
        String(path.reduce((value, key) => value?.[key], fields) ?? ""),
      );
      return [[at + 1, new TimeReader(new TimeZone("UTC")).read(time), ...names.map(cleanName)]];
    } catch {
      return [];
    }
  }

  test("has the fields that JSON.parse finds, and skips the lines that it refuses", () =>
    check(
      [fc.array(line, { maxLength: 12 })],
      async (lines, split) => {
        const rows = lines.flatMap(rowOf).filter(([, time]) => !Number.isNaN(time));
        // A number past 2^53 is kept as it is written, on purpose.
        fc.pre(rows.every((row) => row.slice(2).every((text) => !(Math.abs(text) > 2 ** 53))));
        expect(await scanSplit(plan, lines.join("\n"), split)).toMatchObject({
          rows,
          skipped: lines.length - rows.length,
        });
      },
      400,
    ));

  test("skips a line that is nested too deeply", async () => {
    const nested = (depth) => `{"time":"${TIME}","other":${"[".repeat(depth)}${"]".repeat(depth)}}`;
    const { rows, skipped } = await scan(plan, [
      { bytes: Buffer.from(`${nested(400)}\n${nested(400_000)}\n`) },
    ]);
    expect([rows.length, skipped]).toEqual([1, 1]);
  });
});

describe("times and amounts", () => {
  const choice = (...texts) => fc.constantFrom(...texts);
  const spelt = fc
    .tuple(
      choice(
        "2026-03-29",
        "2026-02-30",
        "29/Mar/2026",
        "3/29/2026",
        "Sun, 29 Mar 2026",
        "20260329",
        "2026年3月29日",
        "1850-01-01",
      ),
      choice("T", " ", ":", " at "),
      choice(
        "02:30",
        "2:30",
        "23:59:60",
        "24:00:00",
        "12:04:05",
        "00:00:07.25",
        "10:00:07,123456",
        "13:7",
        "25:00",
      ),
      choice("", "", " AM", " pm", "am"),
      choice("", "", "Z", "z", " UTC", " GMT", "+01", " -0130", "+05:30", "+24:00", " CET", "+1"),
    )
    .map((parts) => parts.join(""));
  const counted = fc
    .tuple(
      fc.integer({ min: 1e7, max: 5e9 }),
      choice("", "", ".5", ".1234", ".0016", "123", "123456", "123456000", "1", "12"),
    )
    .map((parts) => parts.join(""));
  const syntax = tableSyntax("|", ["time", "amount"]);

  test("a time is what TimeReader makes of its text", () =>
    check(
      [fc.array(fc.oneof(spelt, spelt, counted), { maxLength: 40 }), choice("UTC", "Europe/Paris")],
      async (times, zone, split) => {
        const reader = new TimeReader(new TimeZone(zone), "mdy");
        const rows = times
          .map((text, at) => [at + 1, reader.read(text)])
          .filter(([, time]) => !Number.isNaN(time));
        const plan = planOf(syntax, 0, [], { clockZone: zone, dateOrder: "mdy" });
        expect((await scanSplit(plan, times.map((text) => `${text}|`).join("\n"), split)).rows).toEqual(rows);
      },
    ));

  test("an amount is what amountIn makes of its text", () => {
    const digits = fc.stringMatching(/^[0-9]{0,10}$/);
    const amount = fc.tuple(choice("", "", "-", "$", " ", "x"), digits, choice("", "."), digits);
    return check(
      [fc.array(amount, { maxLength: 40 }), choice("point", "comma")],
      async (amounts, decimal, split) => {
        const texts = amounts.map((parts) => parts.join("").replace(".", decimal === "comma" ? "," : "."));
        const plan = planOf(syntax, 0, [], { decimal, value: { label: "amount", terms: [termOf(1)] } });
        const { rows } = await scanSplit(plan, texts.map((text) => `${TIME}|${text}`).join("\n"), split);
        expect(rows.map((row) => row[2])).toEqual(texts.map((text) => amountIn(text, decimal) ?? Number.NaN));
      },
    );
  });
});

test("a reader that forgets its texts still gives every name", async () => {
  const names = Array.from({ length: 150_000 }, (_, at) => `u${at % 140_000}`);
  let line = 0;
  const parts = partsOf(
    Buffer.from(names.map((name) => `20260301,${name}\n`).join("")),
    () => ++line % 4000 === 0,
  );
  const { rows } = await scan(planOf(tableSyntax(",", ["time", "user"]), 0, [1]), parts);
  expect(rows.map(([, , name]) => name).join()).toBe(names.join());
});
