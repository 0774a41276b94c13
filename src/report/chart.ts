// Daily users as SVG, drawn here so that the page needs no script.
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
import { DAY, parseDay } from "../analytics/days.js";
import type { DayRow } from "./types.js";

const MOST_BARS = 45;
const LABEL_WIDTH = 84;
const MARGINS = 70;

type Days = Map<number, DayRow>;

const shortNumber = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const dateLabel = (day: number, parts: Intl.DateTimeFormatOptions): string =>
  new Date(day * DAY).toLocaleDateString("en-US", { timeZone: "UTC", month: "short", ...parts });

/** Chartist wraps a label to the width of its bar, though the bars beside it have none. */
const measureText: MeasureText = (text, options) => ({ ...estimateText(text, options), width: 0 });

const FRAME = {
  low: 0,
  chartPadding: { top: 12, right: 24, bottom: 0, left: 0 },
  axisY: {
    onlyInteger: true,
    scaleMinSpace: 36,
    offset: 46,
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

export function dailyUsersChart(rows: DayRow[], width: number, height: number): string {
  const days: Days = new Map(rows.map((row) => [parseDay(row.day), row]));
  const first = parseDay(rows[0].day);
  const calendar = Array.from(
    { length: parseDay(rows[rows.length - 1].day) - first + 1 },
    (_, i) => first + i,
  );
  const draw = calendar.length <= MOST_BARS ? bars : areas;
  const config = draw(days, calendar, Math.round((width - MARGINS) / LABEL_WIDTH));
  const barWidth = Math.min(96, (0.72 * (width - MARGINS)) / calendar.length);
  return renderToString(toScene(config, { width, height, labels: "svg", measureText })).replace(
    "<svg ",
    `<svg viewBox="0 0 ${width} ${height}" stroke-width="${barWidth.toFixed(1)}" role="img" aria-label="Users a day" `,
  );
}
