// The headline figures, each beside its change since the period before. A click on one charts it.

import type { Answers, Totals } from "../../protocol.js";
import { type Child, h, remarks } from "../dom.js";
import { percent, rangeLabel } from "../format.js";
import { chartedIn, type Measure, measuresFor } from "../measures.js";
import type { Context, Panel } from "../panel.js";
import { dailyVisitors } from "../words.js";

function change(
  { of, format, isShare, isBetterLow = false }: Measure,
  recent: Totals,
  earlier: Totals,
): Child {
  const [now, before] = [of(recent), of(earlier)];
  if (typeof now !== "number" || typeof before !== "number") return false;
  const step = Math.abs(now - before);
  const size = isShare ? `${(100 * step).toFixed(1)} pt` : percent(step, Math.abs(before));
  const title = `${format(now)} against ${format(before)}`;
  if (step === 0 || Number.parseFloat(size) === 0) return h("span", { class: "change", title }, "no change");
  const kind = now > before === isBetterLow ? "change worse" : "change better";
  const text = `${now > before ? "▲" : "▼"} ${before === 0 && !isShare ? "from 0" : size}`;
  return h("span", { class: kind, title }, text);
}

function comparisonNote({ before, finished }: Answers["totals"]): string {
  if (!before) return "There is no earlier period that this one can fairly be compared with.";
  if (finished) return `Changes leave out the unfinished day, and are against ${rangeLabel(before)}.`;
  return `Changes are against ${rangeLabel(before)}${before.until ? ` at ${before.until}` : ""}.`;
}

function tile({ view, outline, go }: Context, measure: Measure, answer: Answers["totals"]): HTMLElement {
  const { current, before, finished = current } = answer;
  const isCharted = view.get("figure") !== "online" && chartedIn(outline, view.get("figure")) === measure;
  // Over several days, retention leaves the unfinished one out. For that day alone, it cannot.
  const isSoFar = measure.id === "retention" && outline.isLive && view.range.from === outline.today;
  return h(
    "button",
    {
      type: "button",
      class: "tile",
      "data-key": measure.label,
      "aria-pressed": String(isCharted),
      click: () => go({ figure: measure.id }),
    },
    h("span", {}, measure.label),
    h("b", {}, measure.format(measure.of(current))),
    isSoFar ? h("span", { class: "change" }, "so far") : before !== null && change(measure, finished, before),
  );
}

export const totals: Panel = {
  id: "totals",
  title: "Totals",
  async load(context) {
    const { ask, view, outline } = context;
    const answer = await ask("totals", { against: view.preset === "month" ? "month" : undefined });
    const { current, before, finished } = answer;
    // A sum of nothing says nothing, and nor does a figure that cannot be known.
    const measures = measuresFor(outline).filter(({ id, of }) =>
      id === "sum" ? current.sum || before?.sum : typeof of(current) === "number",
    );
    const notes = remarks(
      comparisonNote(answer),
      outline.counting === "hll" && "Counts of users are estimates.",
      dailyVisitors(outline, "they count anew each day and never as coming back"),
    );
    const periods = [current, finished, before].filter((period) => period !== undefined && period !== null);
    return {
      answer,
      content: [h("div", { class: "tiles" }, ...measures.map((each) => tile(context, each, answer))), notes],
      sheet: () => ({
        name: "totals",
        heads: ["From", "To", "Until", ...measures.map(({ label, head = label }) => head)],
        rows: periods.map((each) => [each.from, each.to, each.until, ...measures.map(({ of }) => of(each))]),
      }),
    };
  },
};
