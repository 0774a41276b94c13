// The chart of whichever headline figure was clicked, or of the last hour.

import { MINUTE } from "../../../analytics/time/days.js";
import { type Covered, GRAINS, type Totals } from "../../protocol.js";
import { daysUpTo } from "../../ranges.js";
import type { Chart, Line } from "../chart.js";
import { type Choice, h, picker } from "../dom.js";
import { figure, lastMinutes } from "../format.js";
import { chartedIn, type Measure, NEW_USERS } from "../measures.js";
import type { Context, Figures, Panel } from "../panel.js";
import { charted } from "./charted.js";

/** A figure that is not counted by the hour is charted for so many days, in place of a single point. */
const DAYS_FOR_HOURS = 14;

const showsLastHour = ({ view }: Context): boolean => view.get("figure") === "online";

const lineOf = ({ label, of }: Measure, rows: Partial<Totals>[]): Line => ({
  name: label,
  values: rows.map((row) => of(row) ?? null),
});

function unitOf({ id, isShare }: Measure, { values }: Line): Chart["unit"] {
  if (isShare) return { size: 0.01, suffix: "%" };
  if (id !== "duration") return undefined;
  const isLong = values.some((value) => value !== null && value > 5 * MINUTE);
  return isLong ? { size: MINUTE, suffix: "m" } : { size: 1000, suffix: "s" };
}

async function lastHour({ ask, outline }: Context): Promise<Figures> {
  const periods = await ask("minutes");
  const lines = [
    { name: "Users", values: periods.map(({ users }) => users) },
    { name: "Events", values: periods.map(({ events }) => events) },
  ];
  const chart: Chart = { title: "Online", periods, by: "minute", lines, format: figure };
  return charted(periods, chart, outline, `In ${lastMinutes(periods.length, outline)}.`);
}

async function overTime({ ask, view, outline }: Context): Promise<Figures | undefined> {
  const measure = chartedIn(outline, view.get("figure"));
  const lacksHours = view.by === "hour" && measure.topic !== "series";
  const by = lacksHours ? "day" : view.by;
  const wider = daysUpTo(view.range.to, DAYS_FOR_HOURS);
  const range = lacksHours && wider.from < view.range.from ? wider : view.range;
  const periods: (Covered & Partial<Totals>)[] = await ask(measure.topic, { ...range, by });
  if (periods.length === 0) return undefined;
  const line = lineOf(measure, periods);
  // Where nearly everyone is new each day, a line of new users would only repeat the first.
  const hasNewUsers =
    measure.id === "users" && !outline.hasDailyVisitors && periods.some(({ newUsers }) => newUsers);
  const lines = hasNewUsers ? [line, lineOf(NEW_USERS, periods)] : [line];
  const chart = {
    title: measure.label,
    periods,
    by,
    lines,
    format: measure.format,
    unit: unitOf(measure, line),
  };
  return charted(
    periods,
    chart,
    outline,
    lacksHours && `This is counted by day, so ${periods.length} days are shown.`,
  );
}

export const trend: Panel = {
  id: "chart",
  title: "Chart",
  controls(context) {
    const { view, outline, go } = context;
    if (showsLastHour(context)) return [h("h3", {}, "The last hour, by minute")];
    const grains = GRAINS.filter((by) => view.allows(by)).map((by): Choice => [by, `by ${by}`]);
    const { label } = chartedIn(outline, view.get("figure"));
    return [h("h3", {}, label), picker("By", grains, view.by, (by) => go({ by }))];
  },
  load: (context) => (showsLastHour(context) ? lastHour(context) : overTime(context)),
};
