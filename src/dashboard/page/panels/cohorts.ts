import { PERIODS } from "../../../analytics/time/days.js";
import type { Period } from "../../../analytics/types.js";
import { type Answers, MAX_COHORTS } from "../../protocol.js";
import { lengthOf, overlapOf, periodsIn } from "../../ranges.js";
import { type Child, type Choice, h, picker, remarks } from "../dom.js";
import { axisLabel, dayLabel, figure, percent } from "../format.js";
import type { Panel } from "../panel.js";
import { row, table } from "../tables.js";
import type { View } from "../view.js";
import { dailyVisitors } from "../words.js";

const fits = (view: View, by: Period): boolean => periodsIn(view.range, by) <= MAX_COHORTS;

/** It goes by the days that have data, so that a young site gets days and not one week. */
function grainOf(view: View): Period {
  const { firstDay, today } = view.outline;
  const days = lengthOf(overlapOf(view.range, { from: firstDay ?? today, to: view.range.to }));
  const usual = PERIODS.slice(days <= 14 ? 0 : days <= 182 ? 1 : 2);
  return (
    [...PERIODS.filter((by) => by === view.get("cohorts")), ...usual].find((by) => fits(view, by)) ?? "month"
  );
}

/** The strongest colour goes to the highest share, since most sites' shares are all small. */
function heatRows(cohorts: Answers["cohorts"], by: Period): HTMLElement[] {
  const highest = Math.max(0.01, ...cohorts.map(({ size, retained }) => Math.max(0, ...retained) / size));
  return cohorts.map(({ period, size, retained, coverage, unfinished = Infinity }) => {
    const line = row(by === "month" ? axisLabel(period, by) : dayLabel(period), [figure(size)]);
    if (coverage) line.lastElementChild?.classList.add("unfinished");
    for (const [at, users] of retained.entries()) {
      const heat = {
        "--share": percent(users / size, highest),
        title: `${figure(users)} of ${figure(size)}`,
      };
      line.append(
        h(
          "td",
          { class: at >= unfinished ? "heat unfinished" : "heat", ...heat },
          percent(users, size, highest < 0.1 ? 1 : 0),
        ),
      );
    }
    return line;
  });
}

export const cohorts: Panel = {
  id: "cohorts",
  title: "Cohorts",
  controls({ view, outline, go }) {
    const choose = (label: string, name: string, choices: Choice[], value = view.get(name)): Child =>
      picker(label, choices, value, (picked) => go({ [name]: picked || undefined }));
    const events = (verb: string): Choice[] => [
      ["", `${verb} any event`],
      ...outline.events.map((name): Choice => [name, `${verb} ${name}`]),
    ];
    const grains = PERIODS.map((by): Choice => [by, `By ${by}`, !fits(view, by)]);
    const hasChoice = outline.events.length > 1;
    return [
      choose("Cohorts by", "cohorts", grains, grainOf(view)),
      hasChoice && choose("Started with", "startEvent", events("Started with")),
      hasChoice && choose("Came back for", "returnEvent", events("Back for")),
      choose("Came back", "unbounded", [
        ["", "In that period"],
        ["true", "Then or later"],
      ]),
    ];
  },
  async load({ ask, view, outline }) {
    const by = grainOf(view);
    const [startEvent, returnEvent, unbounded] = ["startEvent", "returnEvent", "unbounded"].map(
      (name) => view.get(name) || undefined,
    );
    const all = await ask("cohorts", { by, startEvent, returnEvent, unbounded });
    const answer = all.filter(({ size }) => size > 0);
    // The controls must stay for as long as the reader's own choice may be what left nothing to show.
    const isUntouched = !startEvent && !view.get("cohorts");
    if (isUntouched && answer.every(({ retained }) => retained.length === 0)) return undefined;
    if (answer.length === 0) return { answer, content: [remarks("Nobody started in this range.")] };
    const later = answer[0].retained.map((_, at) => at + 1);
    const notes = remarks(
      `Of the users who started in a ${by}, the share who came back so many ${by}s later${unbounded ? ", or after that" : ""}.`,
      view.filters.length > 0 && "The filters choose how they started.",
      outline.keptFrom !== null &&
        `Whoever was last seen before ${dayLabel(outline.keptFrom)} counts as starting anew.`,
      dailyVisitors(outline, "they start anew each day and never count as coming back"),
      answer.some(({ coverage, unfinished }) => coverage || unfinished !== undefined) &&
        `* Only part of a ${by}.`,
    );
    const heads = ["Started", "Users", ...later.map((count) => `${by} ${count}`)];
    return {
      answer,
      content: [table("cohorts", heads, heatRows(answer, by)), notes],
      sheet: () => ({
        name: `cohorts by ${by} from ${startEvent ?? "any"} to ${returnEvent ?? "any"}${unbounded ? " or later" : ""}`,
        heads: ["Started", "Users", ...later.map((count) => `After ${count}`), "Unfinished"],
        rows: answer.map(({ period, size, retained, coverage, unfinished }) => [
          period,
          size,
          ...later.map((count) => retained[count - 1]),
          [coverage && "Users", unfinished !== undefined && `After ${unfinished + 1}`]
            .filter(Boolean)
            .join(", "),
        ]),
      }),
    };
  },
};
