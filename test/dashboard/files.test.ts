import { expect, test } from "vitest";
import { answer } from "../../src/dashboard/answers.js";
import { loadSubject } from "../../src/dashboard/files/load.js";
import { parseQuestion } from "../../src/dashboard/question.js";
import { sourceOf } from "../report/support.js";

async function siteBy(letters) {
  const by = [...letters];
  const row = (user, value) => `${user},2026-01-01T10:00:00Z,${by.map(() => value)}\n`;
  const source = sourceOf(`user,time,${by}\n${row("ann", "x")}${row("bo", "y")}`);
  return (await loadSubject([source], { by }, {})).subject.site;
}

test.each([
  ["abc", { a: "x", b: "x", c: "x" }],
  ["abcdefg", { b: "x", g: "x" }],
  ["abcdefgh", { h: "x" }],
])("a file broken down by each of %s can be filtered by %j", async (letters, where) => {
  expect(await (await siteBy(letters)).uniques({ where })).toBe(1);
});

const outlineOf = async (...sources) =>
  answer((await loadSubject(sources, {}, {})).subject, parseQuestion("ask=outline"));

test("the outline says what was left out, and names no local folder", async () => {
  const text = "user,time,item\nann,2026-01-01,tea\n,2026-01-01,tea\nbo,never,tea\n";
  const { notes } = await outlineOf(...[..."abcde"].map((name) => sourceOf(text, `/home/ann/${name}.csv`)));
  expect(notes).toEqual([
    ...[..."abc"].map((name) => expect.stringMatching(`^${name}.csv: skipped 1 unreadable row .line 4: `)),
    "Skipped 2 more rows in 2 other files.",
    expect.stringContaining("5 events (50.0%) have no user"),
  ]);
});
