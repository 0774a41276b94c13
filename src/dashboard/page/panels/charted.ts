// Turns a chart into a panel's figures, with its download and what a reader must know about its ends.

import type { Outline } from "../../protocol.js";
import { type Chart, drawChart, legend } from "../chart.js";
import { h, remarks } from "../dom.js";
import { dayLabel } from "../format.js";
import type { Figures } from "../panel.js";

function gapNote({ periods }: Chart, { firstDay, keptFrom }: Outline): string | false {
  const [{ period, coverage }] = periods;
  if (coverage !== "none" || firstDay === null || period > firstDay) return false;
  return keptFrom !== null && period < keptFrom
    ? `Days before ${dayLabel(keptFrom)} are not kept.`
    : `Nothing was recorded before ${dayLabel(firstDay)}.`;
}

/** A period that was not recorded is a gap in the line, and not a zero. */
export function charted(answer: unknown, given: Chart, outline: Outline, note?: string | false): Figures {
  const { title, periods, by } = given;
  const lines = given.lines.map(({ name, values }) => ({
    name,
    values: values.map((value, at) => (periods[at].coverage === "none" ? null : value)),
  }));
  const chart = { ...given, lines };
  const hasParts = periods.some(({ coverage }) => coverage === "part");
  const notes = remarks(
    note,
    gapNote(chart, outline),
    hasParts && `Dashes mark ${by === "hour" ? "an" : "a"} ${by} that is not whole.`,
  );
  return {
    answer,
    content: [drawChart(chart), h("div", { class: "caption" }, legend(lines), notes)],
    sheet: () => ({
      name: `${title.toLowerCase()} by ${by}`,
      heads: ["Period", ...lines.map(({ name }) => name), "Coverage"],
      rows: periods.map(({ period, coverage = "whole" }, at) => [
        period,
        ...lines.map(({ values }) => values[at]),
        coverage,
      ]),
    }),
  };
}
