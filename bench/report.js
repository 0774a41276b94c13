// `tallykv report` beside DuckDB, each in a process of its own, from its start to its last answer.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { FORMS, repeatedForm } from "./event-files.js";
import { alternate, checkSame, compared, timeOnce } from "./timing.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const DUCKDB = fileURLToPath(new URL("duckdb-child.js", import.meta.url));
/** `process.resourceUsage` would give the parent's peak, if that is higher. */
const PRINT_PEAK = `data:text/javascript,import fs from "node:fs";process.on("exit",()=>console.log(
  fs.existsSync("/proc/self/status")?/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status"))[1]:process.resourceUsage().maxRSS))`.replaceAll(
  "?",
  "%3F",
);
const ROWS = 3_000_000;
const AGAINST = "DuckDB, 2 threads";

async function runNode(...args) {
  const { milliseconds, result } = await timeOnce(() =>
    String(execFileSync(process.execPath, ["--import", PRINT_PEAK, ...args], { maxBuffer: 2 ** 26 })),
  );
  const [, json, kibibytes] = /^(.*[}\]])\s*(\d+)\s*$/s.exec(result);
  return { seconds: milliseconds / 1000, mebibytes: kibibytes / 1024, answer: JSON.parse(json) };
}

const report = (path, flags = []) => runNode(MAIN, "report", path, "--json", ...flags);

const sumOf = ({ sum }) => (sum === undefined ? [] : [Math.round(100 * sum)]);

/** In the order of duckdb-child.js, which has no row for a count of 0. */
const figuresOf = ({ events, users, online, top, byEvent, days, cohorts, breakdowns = [] }) =>
  [
    [events, users, online],
    top.map(({ count }) => count),
    byEvent.map((row) => [row.count, row.users, ...sumOf(row)]),
    days.map((day) => [day.events, ...sumOf(day)]),
    days.filter((day) => day.users > 0).map((day) => [day.users, day.returning]),
    cohorts.map(({ size, retained }) => [size, ...retained].filter(Boolean)),
    breakdowns.flatMap(({ rows }) => rows).map((row) => [row.events, row.users, ...sumOf(row)]),
  ].flat(2);

/** Gives a row for the time, and one for the peak resident size. */
async function againstDuckDb(work, path, { flags, sql }) {
  const sides = await alternate([() => report(path, flags), () => runNode(DUCKDB, path, sql)]);
  const [[ours], [theirs]] = sides;
  checkSame(work, String(figuresOf(ours.answer)), String(theirs.answer));
  const row = (name, unit, field) => ({
    work: name,
    unit,
    against: AGAINST,
    ...compared(unit, ...sides.map((rounds) => rounds.map((round) => round[field]))),
  });
  return [row(work, "s", "seconds"), row(`${work}, peak size`, "MiB", "mebibytes")];
}

export async function run({ isWanted, files }) {
  const folder = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  async function withFile(form, count, work) {
    const path = join(folder, form.name);
    form.write(path, count);
    return work(path).finally(() => rmSync(path));
  }
  try {
    const rows = [];
    for (const [name, form] of Object.entries(FORMS).filter(([name]) => isWanted(`3M events, ${name}`)))
      rows.push(...(await withFile(form, ROWS, (path) => againstDuckDb(name, path, form))));
    for (const file of files) {
      const form = repeatedForm(file, (await report(file, ["--all-requests"])).answer.sources[0]);
      rows.push(...(await withFile(form, 0, (path) => againstDuckDb(`${basename(file)} × 100`, path, form))));
    }
    for (const name of ["CSV", "shuffled CSV"].filter((name) => isWanted(`30M events, ${name}`))) {
      const timed = (count) =>
        withFile(FORMS[name], count, async (path) =>
          (await alternate([() => report(path)]))[0].map(({ seconds }) => seconds),
        );
      const [short, long] = [await timed(ROWS), await timed(10 * ROWS)];
      const { ours, theirs } = compared(
        "s",
        long,
        short.map((seconds) => 10 * seconds),
      );
      rows.push({ work: `${name}, 30M events`, unit: "s", ours, against: "10 times the 3M", theirs });
    }
    return rows.sort((a, b) => Number(a.unit === "MiB") - Number(b.unit === "MiB"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
