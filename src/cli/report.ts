import { writeFile } from "node:fs/promises";
import { counted, describeSkips, describeStrays } from "../report/render/figures.js";
import { noUsersWarning } from "../report/render/notes.js";
import { printable } from "../report/render/printable.js";
import { renderJson, renderText } from "../report/render/text.js";
import { buildReport, type ReportOptions } from "../report/report.js";
import { sample } from "../report/sample.js";
import type { Report, Source } from "../report/types.js";
import { sourcesAt } from "./report-files.js";
import { parseReportRequest } from "./report-options.js";
import { checkPagePath, checkSheetsPath, writeSheets } from "./report-outputs.js";
import { onRedis } from "./report-redis.js";
import { withThreads } from "./report-thread.js";

export { reportUsage } from "./report-options.js";

const PROGRESS_EVERY_MS = 500;
const CLEAR_LINE = "\r\x1b[K";

const note = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

async function buildWithProgress(sources: Source[], options: ReportOptions): Promise<Report> {
  if (!process.stderr.isTTY) return buildReport(sources, options);
  let shownAt = performance.now();
  const onProgress = (events: number): void => {
    if (performance.now() - shownAt < PROGRESS_EVERY_MS) return;
    shownAt = performance.now();
    process.stderr.write(`${CLEAR_LINE}${counted(events, "event")} read`);
  };
  return buildReport(sources, { ...options, onProgress }).finally(() => process.stderr.write(CLEAR_LINE));
}

export async function reportCommand(argv: string[]): Promise<void> {
  const { files, options, encoding, json, html, csv, redis, namespace } = parseReportRequest(argv);
  const sources = files.length > 0 ? files.flatMap((path) => sourcesAt(path, encoding)) : [sample];
  if (html) checkPagePath(html);
  if (csv) checkSheetsPath(csv);
  if (files.length === 0) note("No file was given, so this is a report on a generated sample.");

  const build = (remote?: ReportOptions["remote"]) =>
    withThreads(sources, (threads) => buildWithProgress(sources, { ...options, remote, threads }));
  const report = await (redis ? onRedis(redis, namespace, build) : build());

  process.stdout.write(json ? renderJson(report) : renderText(report));
  for (const line of report.sources
    .flatMap(describeSkips)
    .concat(describeStrays(report), noUsersWarning(report)))
    note(line);
  if (html) {
    const { renderHtml } = await import("../report/render/html.js");
    await writeFile(html, renderHtml(report));
    note(`Wrote ${html}`);
  }
  if (csv) {
    const { OPTIONAL_SHEETS, renderSheets } = await import("../report/render/spreadsheets.js");
    const sheets = renderSheets(report);
    writeSheets(csv, sheets, OPTIONAL_SHEETS, sources);
    note(`Wrote ${counted(sheets.size, "table")} to ${csv}`);
  }
}
