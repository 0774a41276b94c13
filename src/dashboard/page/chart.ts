// A line chart that gives exact values to a pointer, a finger and the arrow keys.

import { domRenderer, estimateText, type Label, lineChart, type MeasureText } from "chartist";
import type { Covered, Grain } from "../protocol.js";
import { type Child, h } from "./dom.js";
import { axisLabel, compact, periodLabel } from "./format.js";

const LABEL_WIDTH = 76;
const AXIS_WIDTH = 52;
const RIGHT_MARGIN = 24;

export interface Line {
  name: string;
  values: (number | null)[];
}

export interface Chart {
  title: string;
  /** A period that is only part of one is drawn dashed. */
  periods: Covered[];
  by: Grain | "minute";
  lines: Line[];
  format(value: number | null): string;
  /** The axis has round numbers of `size`, such as of minutes where the values are milliseconds. */
  unit?: { size: number; suffix: string };
}

/** Hours are labelled at round times, and so at each midnight. */
function labelStride({ periods, by }: Chart, width: number): number {
  const least = Math.ceil(periods.length / Math.max(1, Math.floor((width - AXIS_WIDTH) / LABEL_WIDTH)));
  if (by !== "hour") return least;
  return [1, 2, 3, 4, 6, 12].find((hours) => hours >= least) ?? 24 * Math.ceil(least / 24);
}

/** Chartist wraps a label to the width of one period, though the periods beside it have none. */
const measureText: MeasureText = (text, options) => ({ ...estimateText(text, options), width: 0 });

/** Each line is drawn twice: dashed through all its points, and over that solid through those of whole periods. */
function plot(target: HTMLElement, chart: Chart, width: number, height: number): { destroy(): void } {
  const { periods, by, lines, unit: { size, suffix } = { size: 1, suffix: "" } } = chart;
  const stride = labelStride(chart, width);
  const series = lines.flatMap((line) => {
    const all = line.values.map((value) => (value === null ? null : value / size));
    return [all, all.map((value, at) => (periods[at].coverage ? null : value))];
  });
  const values = series.flat().map((value) => value ?? 0);
  return lineChart(
    target,
    { labels: periods.map(({ period }) => period), series },
    {
      width,
      height,
      // Paper has another width, and gives no chance to draw again.
      viewBox: { width, height },
      labels: "svg",
      renderer: { ...domRenderer(), measureText },
      low: Math.min(0, ...values),
      high: Math.max(...values) > 0 ? undefined : 1,
      fullWidth: true,
      showArea: true,
      lineSmooth: false,
      chartPadding: { top: 12, right: RIGHT_MARGIN, bottom: 0, left: 0 },
      axisX: {
        showGrid: false,
        offset: 24,
        labelTransform: (period: Label, at: number) =>
          at % stride === 0 ? axisLabel(String(period), by) : null,
      },
      axisY: {
        onlyInteger: values.every(Number.isInteger),
        scaleMinSpace: 36,
        offset: AXIS_WIDTH,
        labelTransform: (value: Label) => compact(Number(value)) + suffix,
      },
    },
  );
}

const key = (name: string, line: number): HTMLElement => h("span", { class: `key line-${line}` }, name);

export const legend = (lines: Line[]): Child =>
  lines.length > 1 && h("p", { class: "legend" }, ...lines.map(({ name }, line) => key(name, line)));

export function drawChart(chart: Chart): HTMLElement {
  const { title, periods, by, lines, format } = chart;
  const last = periods.length - 1;
  const canvas = h("div", { class: "canvas", "aria-hidden": "true" });
  const tip = h("div", { class: "tip", hidden: true });
  const slider = { role: "slider", "aria-valuemin": "0", "aria-valuemax": String(last), "aria-label": title };
  const frame = h("div", { class: "chart", tabindex: "0", "data-key": title, ...slider }, canvas, tip);

  const position = (): number => Math.min(last, Number(frame.dataset.at ?? last));
  /** Only a line's values that are known have points. */
  function pointOf(line: number, at: number): Element | undefined {
    const { values } = lines[line];
    if (values[at] === null) return undefined;
    const points = canvas.querySelectorAll(".ct-series")[2 * line]?.querySelectorAll(".ct-point");
    return points?.[values.slice(0, at).filter((value) => value !== null).length];
  }
  const spacing = (): number => (frame.clientWidth - AXIS_WIDTH - RIGHT_MARGIN) / Math.max(1, last);

  function labelOf(at: number): string {
    const { period, coverage } = periods[at];
    return periodLabel(period, by) + (coverage === "part" ? ` (part of the ${by})` : "");
  }

  /** A value with no neighbour has no line, and would not be seen without a dot. */
  function markLonePoints(): void {
    lines.forEach(({ values }, line) => {
      for (const at of values.keys()) {
        if ((values[at - 1] ?? values[at + 1] ?? null) === null) pointOf(line, at)?.classList.add("lone");
      }
    });
  }

  function hide(): void {
    tip.hidden = true;
    for (const point of canvas.querySelectorAll(".chosen")) point.classList.remove("chosen");
  }

  function describe(at: number): [name: string, value: string][] {
    const readings = lines.map(({ name, values }): [string, string] => [name, format(values[at])]);
    const text = readings.map(([name, value]) => `${name} ${value}`).join(", ");
    frame.setAttribute("aria-valuenow", String(at));
    frame.setAttribute("aria-valuetext", `${labelOf(at)}: ${text}`);
    return readings;
  }

  function show(wanted: number): void {
    const at = Math.max(0, Math.min(last, wanted));
    hide();
    frame.dataset.at = String(at);
    for (const line of lines.keys()) pointOf(line, at)?.classList.add("chosen");
    const rows = describe(at).map(([name, value], line) => h("div", {}, key(name, line), h("b", {}, value)));
    tip.replaceChildren(h("strong", {}, labelOf(at)), ...rows);
    tip.hidden = false;
    const x = AXIS_WIDTH + at * spacing();
    const beside = x > frame.clientWidth / 2 ? x - tip.offsetWidth - 12 : x + 12;
    tip.style.left = `${Math.max(0, Math.min(frame.clientWidth - tip.offsetWidth, beside))}px`;
  }

  function point({ clientX }: PointerEvent): void {
    show(Math.round((clientX - frame.getBoundingClientRect().left - AXIS_WIDTH) / spacing()));
  }

  frame.addEventListener("pointerdown", point);
  frame.addEventListener("pointermove", point);
  // A finger that lifts has left too, and its value should stay to be read.
  frame.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || hide());
  frame.addEventListener("focus", () => show(position()));
  frame.addEventListener("blur", hide);
  frame.addEventListener("keydown", (event) => {
    const moves = { ArrowLeft: position() - 1, ArrowRight: position() + 1, Home: 0, End: last };
    if (event.key === "Escape") hide();
    if (!Object.hasOwn(moves, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(moves[event.key as keyof typeof moves]);
  });

  let drawn: { width: number; destroy(): void } | undefined;
  const observer = new ResizeObserver(() => {
    const width = frame.clientWidth;
    if (width === drawn?.width) return;
    drawn?.destroy();
    drawn = undefined;
    if (!frame.isConnected) return observer.disconnect();
    if (width === 0) return;
    const handle = plot(canvas, chart, width, frame.clientHeight);
    requestAnimationFrame(markLonePoints);
    drawn = { width, destroy: () => handle.destroy() };
    if (document.activeElement === frame) requestAnimationFrame(() => show(position()));
  });
  observer.observe(frame);
  describe(last);

  return frame;
}
