// The analytics library on the embedded engine, and `tallykv report` beside parsing its file alone.
import { execFileSync } from "node:child_process";
import { appendFileSync, createReadStream, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Papa from "papaparse";
import { Analytics } from "../dist/analytics/index.js";
import { Dice } from "../test/support/random/dice.js";
import { idOf, numbered } from "./data.js";
import { checkSame, median, timeOnce } from "./timing.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const PRINT_PEAK = "data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))";
const START = Date.UTC(2026, 0, 1);
const MONTH = 30 * 86_400_000;
const EVENTS = ["view", "view", "view", "cart", "purchase"];
const ROWS = 10_000_000;
const BATCH = 100_000;

/** A month of generated events in time order, with ten to a user. */
function* generate(count) {
  const dice = new Dice(1);
  for (let start = 0; start < count; start += BATCH) {
    yield numbered(BATCH, (at) => ({
      time: START + Math.floor(((start + at) / count) * MONTH),
      user: idOf(dice.below(count / 10)),
      event: dice.pick(EVENTS),
      item: `sku-${Math.floor(5000 * dice.fraction() ** 3)}`,
    }));
  }
}

async function trackRate(counting, events) {
  const rates = [];
  for (let round = 0; round < 3; round++) {
    const site = new Analytics({ counting, now: () => START + MONTH });
    const { milliseconds } = await timeOnce(() => site.trackAll(events));
    const [{ events: counted }] = await site.series({ from: "2026-01-01", to: "2026-01-31", by: "month" });
    checkSame("trackAll", counted, events.length);
    rates.push((1000 * events.length) / milliseconds);
  }
  return { work: `trackAll, counting by ${counting}`, unit: "events/s", ours: median(rates) };
}

function parseAlone(path) {
  let rows = 0;
  return new Promise((resolve, reject) => {
    const chunk = ({ data }) => {
      rows += data.length;
    };
    Papa.parse(createReadStream(path, "utf8"), { chunk, complete: () => resolve(rows - 1), error: reject });
  });
}

async function reportRows() {
  const folder = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  const path = join(folder, "generated.csv");
  try {
    writeFileSync(path, "time,user,item\n");
    for (const batch of generate(ROWS)) {
      appendFileSync(
        path,
        batch.map(({ time, user, item }) => `${new Date(time).toISOString()},${user},${item}\n`).join(""),
      );
    }
    const parsing = await timeOnce(() => parseAlone(path));
    const report = await timeOnce(() =>
      String(execFileSync(process.execPath, ["--import", PRINT_PEAK, MAIN, "report", path, "--json"])),
    );
    const [, json, peakKibibytes] = /^(.*\})\s*(\d+)\s*$/s.exec(report.result);
    checkSame("report", JSON.parse(json).events, parsing.result);
    return [
      { work: "Papa Parse alone, 10M CSV rows", unit: "s", ours: parsing.milliseconds / 1000 },
      { work: "tallykv report, the same rows from 1M users", unit: "s", ours: report.milliseconds / 1000 },
      { work: "tallykv report, peak resident size", unit: "MiB", ours: peakKibibytes / 1024 },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function run() {
  const events = JSON.parse(JSON.stringify([...generate(2_000_000)].flat()));
  const rows = [];
  for (const counting of ["bitmap", "set", "hll"]) rows.push(await trackRate(counting, events));
  events.length = 0;
  return [...rows, ...(await reportRows())];
}
