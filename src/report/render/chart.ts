// Users by day and by hour as SVG, drawn here so that the page needs no script.
import {
  barChartConfig,
  type ChartConfig,
  estimateText,
  FixedScaleAxis,
  type Label,
  lineChartConfig,
  type MeasureText,
} from "chartist";
import { renderToString, toScene } from "chartist/server";
import { DAY, parseDay } from "../../analytics/time/days.js";
import type { DayRow, HourRow } from "../types.js";
import { counted, whole } from "./figures.js";

const MOST_BARS = 45;
const LABEL_WIDTH = 84;
const [LEFT, RIGHT, TOP, BOTTOM] = [46, 24, 38, 30];
const MARGINS = LEFT + RIGHT;
/** Of a digit in a bar's total. */
const DIGIT_WIDTH = 6.6;

type Days = Map<number, DayRow>;

const shortNumber = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const dateLabel = (day: number, parts: Intl.DateTimeFormatOptions): string =>
  new Date(day * DAY).toLocaleDateString("en-US", { timeZone: "UTC", month: "short", ...parts });

/** Chartist wraps a label to the width of its bar, though the bars beside it have none. */
const measureText: MeasureText = (text, options) => ({ ...estimateText(text, options), width: 0 });

const FRAME = {
  low: 0,
  chartPadding: { top: TOP, right: RIGHT, bottom: 0, left: 0 },
  axisY: {
    onlyInteger: true,
    scaleMinSpace: 36,
    offset: LEFT,
    labelTransform: (value: Label) => shortNumber.format(Number(value)),
  },
};

/** New users are drawn over all users, which leaves the others showing above them. */
const COUNTS = [(row?: DayRow) => row?.users ?? 0, (row?: DayRow) => row?.newUsers ?? 0];

const everyNth = <T>(values: T[], most: number): T[] =>
  values.filter((_, i) => i % Math.ceil(values.length / most) === 0);

function bars(days: Days, calendar: number[], labelCount: number): ChartConfig {
  const labelled = new Set(everyNth(calendar, labelCount));
  const labels = calendar.map((day) => (labelled.has(day) ? dateLabel(day, { day: "numeric" }) : ""));
  const series = COUNTS.map((count) => calendar.map((day) => count(days.get(day))));
  return barChartConfig({ labels, series }, { ...FRAME, seriesBarDistance: 0, axisX: { showGrid: false } });
}

function areas(days: Days, calendar: number[], labelCount: number): ChartConfig {
  // A run of empty days needs only its two ends.
  const drawn = calendar.filter((day) => days.has(day) || days.has(day - 1) || days.has(day + 1));
  const series = COUNTS.map((count) => drawn.map((day) => ({ x: day, y: count(days.get(day)) })));
  const monthStarts = calendar.filter((day) => new Date(day * DAY).getUTCDate() === 1);
  const byMonth = monthStarts.length > 3;
  const axisX = {
    type: FixedScaleAxis,
    low: calendar[0],
    high: calendar[calendar.length - 1],
    ticks: everyNth(byMonth ? monthStarts : calendar, labelCount),
    showGrid: false,
    labelTransform: (day: Label) =>
      dateLabel(Number(day), byMonth ? { year: "numeric" } : { day: "numeric" }),
  };
  const look = { showArea: true, showLine: false, showPoint: false, lineSmooth: false };
  return lineChartConfig({ series }, { ...FRAME, ...look, axisX });
}

/** Where the figures of a day or an hour go: its place among the chart's steps, and its text. */
type Spot = [place: number, text: string];

/** A strip over each step, which shows its figures while it is pointed at or has the focus. That takes only CSS. */
function strips(spots: Spot[], steps: number, width: number, height: number): string {
  const step = (width - MARGINS) / steps;
  return spots
    .map(([place, text]) => {
      const strip = `<rect x="${(LEFT + place * step).toFixed(2)}" y="${TOP}" width="${step.toFixed(2)}" height="${height - TOP - BOTTOM}"/>`;
      // A table serves the keyboard better than hundreds of stops would.
      return `<g class="spot" tabindex="${steps <= MOST_BARS ? 0 : -1}"><title>${text}</title>${strip}<text y="14">${text}</text></g>`;
    })
    .join("");
}

/** Writes each bar's total above it, if all fit. So a printed page has them too. */
function totals(svg: string, counts: number[], width: number): string {
  const texts = counts.map(whole);
  if (texts.some((text) => (text.length * DIGIT_WIDTH + 2) * texts.length > width - MARGINS)) return "";
  const drawn = svg.match(/<line[^>]*class="ct-bar"[^>]*>/g) ?? [];
  return drawn
    .slice(0, texts.length)
    .map((bar, at) => {
      const [x, y] = ["x2", "y2"].map((name) => Number(new RegExp(` ${name}="([^"]+)"`).exec(bar)?.[1]));
      return `<text class="total" x="${x.toFixed(1)}" y="${(y - 4).toFixed(1)}">${texts[at]}</text>`;
    })
    .join("");
}

interface Picture {
  title: string;
  config: ChartConfig;
  /** Of each step. */
  counts: number[];
  spots: Spot[];
  hasBars: boolean;
}

const labelsIn = (width: number): number => Math.round((width - MARGINS) / LABEL_WIDTH);

function render({ title, config, counts, spots, hasBars }: Picture, width: number, height: number): string {
  const barWidth = Math.min(96, (0.72 * (width - MARGINS)) / counts.length);
  const svg = renderToString(toScene(config, { width, height, labels: "svg", measureText }));
  const attributes = `viewBox="0 0 ${width} ${height}" stroke-width="${barWidth.toFixed(1)}" role="group" aria-label="${title}"`;
  const exact =
    (hasBars ? totals(svg, counts, width) : "") +
    strips(spots, counts.length - (hasBars ? 0 : 1), width, height);
  return svg.replace("<svg ", `<svg ${attributes} `).replace(/<\/svg>\s*$/, `${exact}</svg>`);
}

export function dailyUsersChart(rows: DayRow[], width: number, height: number): string {
  const days: Days = new Map(rows.map((row) => [parseDay(row.day), row]));
  const first = parseDay(rows[0].day);
  const calendar = Array.from(
    { length: parseDay(rows[rows.length - 1].day) - first + 1 },
    (_, i) => first + i,
  );
  const hasBars = calendar.length <= MOST_BARS;
  const config = (hasBars ? bars : areas)(days, calendar, labelsIn(width));
  const counts = calendar.map((day) => days.get(day)?.users ?? 0);
  const spots = Array.from(
    days,
    ([day, { users, newUsers, day: name }]): Spot => [
      day - first - (hasBars ? 0 : 0.5),
      `${name}: ${counted(users, "user")}, ${whole(newUsers)} new, ${whole(users - newUsers)} seen before`,
    ],
  );
  return render({ title: "Users a day", config, counts, spots, hasBars }, width, height);
}

export function hourlyUsersChart(rows: HourRow[], width: number, height: number): string {
  const labelled = new Set(everyNth(rows, labelsIn(width)));
  const labelOf = ({ hour }: HourRow): string =>
    `${dateLabel(parseDay(hour.slice(0, 10)), { day: "numeric" })} ${hour.slice(11, 16)}`;
  const labels = rows.map((row) => (labelled.has(row) ? labelOf(row) : ""));
  const counts = rows.map(({ users }) => users);
  const config = barChartConfig({ labels, series: [counts] }, { ...FRAME, axisX: { showGrid: false } });
  const spots = rows.map(
    (row, at): Spot => [
      at,
      `${labelOf(row)}: ${counted(row.users, "user")}, ${counted(row.events, "event")}`,
    ],
  );
  return render({ title: "Users an hour", config, counts, spots, hasBars: true }, width, height);
}
