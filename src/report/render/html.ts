// The report as one page, with no script and no request. Every piece of text passes through `escaped`.

import { withoutFolders } from "../input/folders.js";
import type { Report } from "../types.js";
import { dailyUsersChart, hourlyUsersChart } from "./chart.js";
import {
  breakdownNotes,
  breakdownTable,
  eventTable,
  hourTable,
  VALUE_NOTE,
  valueTable,
  withSums,
} from "./details.js";
import {
  cohortNotes,
  cohortTable,
  countingNote,
  countingTable,
  DAY_NOTE,
  dayTable,
  describeSkips,
  describeStrays,
  headlines,
  period,
  type Table,
  whole,
} from "./figures.js";
import { describeSources, notesOn } from "./notes.js";
import { printable } from "./printable.js";
import { STYLE } from "./style.js";

const escaped = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const each = <T>(values: T[], render: (value: T, index: number) => string): string =>
  values.map(render).join("");
const paragraph = (text: string): string => `<p>${escaped(text)}</p>`;
const section = (title: string, ...parts: string[]): string =>
  `<section><h2>${escaped(title)}</h2>${parts.join("")}</section>\n`;
const share = (part: number, of: number): string =>
  `style="--share:${((100 * part) / (of || 1)).toFixed(1)}%"`;

type CellRenderer = (html: string, row: number, column: number) => string | undefined;

function table({ heads, rows }: Table, className = "plain", special?: CellRenderer): string {
  const cell = (html: string, row: number, column: number) =>
    special?.(html, row, column) ?? `<td>${html}</td>`;
  const head = each(heads, (text) => `<th scope="col">${escaped(text)}</th>`);
  const body = each(
    rows,
    (cells, row) => `<tr>${each(cells, (text, i) => cell(escaped(text), row, i))}</tr>\n`,
  );
  return `<div class="scroll"><table class="${className}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** A table with a bar behind each row's name. */
function ranking(content: Table, sizes: number[]): string {
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  return table(content, "ranking", (html, row, column) =>
    column === 0 ? `<td class="name"><span ${share(sizes[row], largest)}>${html}</span></td>` : undefined,
  );
}

function heatMap(report: Report): string {
  const rates = report.cohorts.map(({ size, retained }) => retained.map((count) => count / size));
  const highest = rates.flat().reduce((a, b) => Math.max(a, b), 0);
  if (rates.length === 0) return "";
  const map = table(cohortTable(report), "heat", (html, row, column) => {
    const rate = rates[row][column - 2];
    if (rate === undefined) return undefined;
    const { size, retained } = report.cohorts[row];
    const look = html.endsWith("*") ? 'class="unfinished"' : share(rate, highest);
    return `<td ${look} title="${whole(retained[column - 2])} of ${whole(size)}">${html}</td>`;
  });
  const [meaning, ...unfinished] = cohortNotes(report);
  return section("Cohorts", paragraph(meaning), map, each(unfinished, paragraph));
}

function dailyUsers({ days }: Report): string {
  return section(
    "Users a day",
    '<p><span class="key new">New</span><span class="key">Seen before</span></p>',
    paragraph("Seen before means active on any earlier day. Point at a day, or tap it, for its figures."),
    `<div class="wide">${dailyUsersChart(days, 900, 266)}</div>`,
    `<div class="narrow">${dailyUsersChart(days, 340, 236)}</div>`,
  );
}

function hourlyUsers({ hours }: Report): string {
  if (!hours) return "";
  return section(
    "Users an hour",
    paragraph("Point at an hour, or tap it, for its figures."),
    `<div class="wide">${hourlyUsersChart(hours, 900, 236)}</div>`,
    `<div class="narrow">${hourlyUsersChart(hours, 340, 206)}</div>`,
  );
}

function values(report: Report): string {
  if (!report.value) return "";
  const { heads, rows } = valueTable(report);
  const figures = each(heads, (head, at) => `<div>${paragraph(head)}<b>${rows[0][at]}</b></div>`);
  return section(
    `Values of ${report.value.column}`,
    `<div class="figures">${figures}</div>`,
    paragraph(VALUE_NOTE),
  );
}

const breakdowns = (report: Report): string =>
  each(report.breakdowns ?? [], (one) => {
    const counts = one.rows.map(({ events }) => events);
    const notes = each(breakdownNotes(report, one), paragraph);
    return section(`By ${one.by}`, ranking(breakdownTable(report, one), counts), notes);
  });

function topItems({ top }: Report): string {
  if (top.length === 0) return "";
  const rows = top.map(({ item, count }) => [item, whole(count)]);
  const counts = top.map(({ count }) => count);
  return section("Top items", ranking({ heads: ["Item", "Events"], rows }, counts));
}

function topEvents(report: Report): string {
  const { byEvent } = report;
  if (byEvent.length === 0) return "";
  const counts = byEvent.map(({ count }) => count);
  return section("Top events", ranking(eventTable(report), counts));
}

function countings(report: Report): string {
  const sizes = report.countings.map(({ bytes }) => bytes);
  return section(
    "Unique users, three ways",
    ranking(countingTable(report), sizes),
    paragraph(`Bars show memory. ${countingNote(report)}`),
  );
}

export function renderHtml(full: Report): string {
  const report = withoutFolders(full);
  const { sources } = report;
  const others = new Set(full.sources.map(({ folder }, at) => folder ?? at)).size - 1;
  const title = escaped(`${sources[0].folder ?? sources[0].name}${others > 0 ? ` and ${others} more` : ""}`);
  const tiles = each(
    headlines(report),
    ({ label, value, note }) => `<div class="tile">${label}<b>${value}</b>${paragraph(note)}</div>`,
  );
  const notes = each(notesOn(report), paragraph);
  const account = [...describeSources(report), ...sources.flatMap(describeSkips), ...describeStrays(report)];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title} · tallykv report</title>
<style>${STYLE}</style>
</head>
<body>
<main>
<header><h1>${title}</h1>${paragraph(period(report))}</header>
<div class="tiles">${tiles}</div>
${notes && `<aside>${notes}</aside>`}
${values(report)}${hourlyUsers(report)}${dailyUsers(report)}${breakdowns(report)}${heatMap(report)}
<div class="pair">${topItems(report)}<div class="stack">${topEvents(report)}${countings(report)}</div></div>
<details><summary>Every day</summary>${paragraph(DAY_NOTE)}${table(withSums(report, dayTable(report), report.days))}</details>
${report.hours ? `<details><summary>Every hour</summary>${table(hourTable(report))}</details>` : ""}
<footer>${each(account, paragraph)}</footer>
</main>
</body>
</html>
`;
}
