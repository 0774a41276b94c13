import { PERIODS } from "../../../analytics/time/days.js";
import type { Period } from "../../../analytics/types.js";
import { MAX_COHORTS, type Outline } from "../../protocol.js";
import { addDays, lengthOf, periodsIn } from "../../ranges.js";
import { type Choice, h, picker, remark } from "../dom.js";
import { axisLabel, dayLabel, figure, percent } from "../format.js";
import { type Panel, unfiltered } from "../panel.js";
import { row, table } from "../tables.js";
import { eventChoices } from "../toolbar.js";
import type { View } from "../view.js";

const fits = (view: View, by: Period): boolean => periodsIn(view.range, by) <= MAX_COHORTS;

function grainOf(view: View): Period {
  const days = lengthOf(view.range);
  const chosen = PERIODS.find((by) => by === view.get("cohorts") && fits(view, by));
  return chosen ?? (days <= 21 ? "day" : days <= 182 ? "week" : "month");
}

const isUnbounded = (view: View): boolean => view.get("unbounded") === "true";

/** How many periods after a cohort's own is the one still going on, or -1. Unmarked, it would look like a collapse. */
function unfinishedAfter(period: string, by: Period, outline: Outline): number {
  const { today, isLive, endsAtMidnight, endsLate } = outline;
  const hasEnded =
    by === "day"
      ? endsAtMidnight || endsLate
      : !isLive && periodsIn({ from: today, to: addDays(today, 1) }, by) > 1;
  return hasEnded ? -1 : periodsIn({ from: period, to: today }, by) - 1;
}

export const cohorts: Panel = {
  id: "cohorts",
  title: "Cohorts",
  isWide: true,
  note({ view }) {
    const by = grainOf(view);
    const later = `so many ${by}s later${isUnbounded(view) ? ", or after that" : ""}`;
    return `Of the users who started in a ${by}, the share who came back ${later}.${unfiltered("cohorts", view)}`;
  },
  controls(context) {
    const { view, outline, go } = context;
    if (outline.counting === "hll") return [];
    const choose = (label: string, name: string, choices: Choice[], value = view.get(name)) =>
      picker(label, choices, value, (picked) => go({ [name]: picked || undefined }));
    const grains = PERIODS.map((by): Choice => [by, by, !fits(view, by)]);
    return [
      choose("Cohorts by", "cohorts", grains, grainOf(view)),
      choose("Started with", "startEvent", eventChoices(context, "Any event")),
      choose("Came back for", "returnEvent", eventChoices(context, "Any event")),
      choose("Came back", "unbounded", [
        ["", "In that period"],
        ["true", "Then or later"],
      ]),
    ];
  },
  async load({ ask, view, outline }) {
    if (outline.counting === "hll") return 'Cohorts need the option counting: "bitmap" or "set".';
    const by = grainOf(view);
    const chosen = ["startEvent", "returnEvent", "unbounded"].map((name) => [
      name,
      view.get(name) || undefined,
    ]);
    const answer = (await ask("cohorts", { by, ...Object.fromEntries(chosen) })).filter(
      ({ size }) => size > 0,
    );
    if (answer.length === 0) return "Nobody started in this range.";
    const offsets = answer[0].retained.map((_, at) => at);
    const heads = ["Started", "Users", ...offsets.map((at) => `+${at + 1}`)];
    const rows = answer.map(({ period, size, retained }) => {
      const line = row(by === "month" ? axisLabel(period, by) : dayLabel(period), [figure(size)]);
      const unfinished = unfinishedAfter(period, by, outline);
      if (unfinished === 0) line.lastElementChild?.classList.add("unfinished");
      for (const [at, users] of retained.entries()) {
        const kind = at + 1 === unfinished ? "heat unfinished" : "heat";
        const heat = { "--share": percent(users, size), title: `${figure(users)} of ${figure(size)}` };
        line.append(h("td", { class: kind, ...heat }, percent(users, size, 0)));
      }
      return line;
    });
    const columns = ["Users", ...offsets.map((at) => `After ${at + 1}`)];
    const cells = answer.map(({ period, size, retained }) => [
      period,
      size,
      ...offsets.map((at) => retained[at]),
      columns[unfinishedAfter(period, by, outline)],
    ]);
    const sheet = { heads: ["Started", ...columns, "Unfinished"], rows: cells };
    const caveat =
      rows.some((line) => line.querySelector(".unfinished")) &&
      remark(`* So far: the data ends within this ${by}.`);
    return { answer, sheet, content: [table("cohorts", heads, rows), caveat] };
  },
};
