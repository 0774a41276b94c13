import type { Chart } from "../chart.js";
import { remarks } from "../dom.js";
import { figure } from "../format.js";
import type { Panel } from "../panel.js";
import { facts } from "../tables.js";
import { dailyVisitors } from "../words.js";
import { charted } from "./charted.js";

export const activeUsers: Panel = {
  id: "active",
  title: "Active users",
  async load({ ask, outline }) {
    // On a site's first day, all three counts would only repeat the headline's.
    if (outline.firstDay === outline.today) return undefined;
    const periods = await ask("active");
    if (!periods.some(({ daily, monthly }) => daily || monthly)) return undefined;
    const lines = [
      { name: "Daily", values: periods.map(({ daily }) => daily) },
      { name: "Weekly", values: periods.map(({ weekly }) => weekly) },
      { name: "Monthly", values: periods.map(({ monthly }) => monthly) },
    ];
    const chart: Chart = { title: this.title, periods, by: "day", lines, format: figure };
    const figures = charted(periods, chart, outline, "Users in the 1, 7 and 30 days up to each date.");
    const caveat = remarks(dailyVisitors(outline, "a week or a month counts them once for each day"));
    const latest = facts(lines.map(({ name, values }) => [figure(values.at(-1)), name.toLowerCase()]));
    return { ...figures, content: [latest, ...(periods.length > 1 ? figures.content : []), caveat] };
  },
};
