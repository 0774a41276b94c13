import { expect, test } from "vitest";
import { answer } from "../../src/dashboard/answers/index.js";
import { loadSubject } from "../../src/dashboard/files/load.js";
import { parseQuestion } from "../../src/dashboard/question.js";
import { sourceOf } from "../report/support.js";

async function siteBy(letters) {
  const by = [...letters];
  const row = (user, value) => `${user},2026-01-01T10:00:00Z,${by.map(() => value)}\n`;
  const source = sourceOf(`user,time,${by}\n${row("ann", "x")}${row("bo", "y")}`);
  return (await loadSubject([source], { by })).subject.site;
}

test.each([
  ["abc", { a: "x", b: "x", c: "x" }],
  ["abcdefg", { b: "x", g: "x" }],
  ["abcdefgh", { h: "x" }],
])("a file broken down by each of %s can be filtered by %j", async (letters, where) => {
  expect(await (await siteBy(letters)).uniques({ where })).toBe(1);
});

const outlineOf = async (...sources) =>
  answer((await loadSubject(sources, {})).subject, parseQuestion("ask=outline"));

test("the outline says what was left out, and names no local folder", async () => {
  const text = "user,time,item\nann,2026-01-01,tea\n,2026-01-01,tea\nbo,never,tea\n";
  const { notes } = await outlineOf(...[..."abcde"].map((name) => sourceOf(text, `/home/ann/${name}.csv`)));
  expect(notes).toEqual([
    ...[..."abc"].map((name) => expect.stringMatching(`^${name}.csv: skipped 1 unreadable row .line 4: `)),
    "Skipped 2 more rows in 2 other files.",
    expect.stringContaining("5 events (50.0%) have no user"),
  ]);
});

test("a file with no user column leaves the others their users, if that is allowed", async () => {
  const sources = () => [
    sourceOf("time,item\n2026-01-01,tea\n", "till.csv"),
    sourceOf("user,time,item\nann,2026-01-01,tea\nbo,2026-01-01,tea\n", "web.csv"),
  ];
  const { subject } = await loadSubject(sources(), { mayLackUser: true });
  expect(await subject.site.uniques()).toBe(2);
  expect(subject.loaded.notes).toContain("No user column was found in till.csv.");
  await expect(loadSubject(sources(), {})).rejects.toThrow("name one with --user");
});

test("dates in both orders in one file get a warning, and dates in one order none", async () => {
  const notesFor = async (second) =>
    (await outlineOf(sourceOf(`user,time,item\nann,13/02/2026,tea\nbo,${second},tea\n`, "a.csv"))).notes;
  expect(await notesFor("02/14/2026")).toEqual([
    expect.stringContaining("Warning: a.csv has some dates day-first and some month-first."),
  ]);
  expect(await notesFor("14/02/2026")).toEqual([]);
});

test("the outline tells pages from other items, and knows what a file lacks", async () => {
  const of = (row) => outlineOf(sourceOf(`user,time,item\n${row}\n`));
  expect(await of("ann,2026-01-01 10:00,/a")).toMatchObject({
    hasPages: true,
    hasTimes: true,
    hasUsers: true,
  });
  expect(await of(",2026-01-01,tea")).toMatchObject({ hasPages: false, hasTimes: false, hasUsers: false });
});
