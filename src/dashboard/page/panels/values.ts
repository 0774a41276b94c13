// The sum and the spread of the events' values.

import { PERCENTILES } from "../../protocol.js";
import { remark } from "../dom.js";
import { amount, figure } from "../format.js";
import type { Panel } from "../panel.js";
import { row, table } from "../tables.js";

export const values: Panel = {
  id: "values",
  title: "Values",
  async load({ ask }) {
    const answer = await ask("values");
    if (answer.count === 0) return undefined;
    const rows: [string, number | null][] = [
      ["Events with a value", answer.count],
      ["Sum", answer.sum],
      ["Mean", answer.mean],
      ...PERCENTILES.map((rank, at): [string, number | null] => [
        rank === 50 ? "Median" : `${rank}th percentile`,
        answer.percentiles[at],
      ]),
    ];
    const heads = ["Measure", "Value"];
    const lines = rows.map(([label, value], at) => row(label, [at === 0 ? figure(value) : amount(value)]));
    return {
      answer,
      content: [table("plain", heads, lines), remark("Percentiles are within 1% of the true value.")],
      sheet: () => ({ name: "values", heads, rows }),
    };
  },
};
