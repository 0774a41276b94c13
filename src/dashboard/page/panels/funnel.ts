// A funnel whose steps the reader picks from the events and the commonest items.

import { DAY } from "../../../analytics/time/days.js";
import { WHERE } from "../../filters.js";
import { type Answers, MAX_STEPS } from "../../protocol.js";
import { lengthOf } from "../../ranges.js";
import { parseStep, type Step, spellStep } from "../../steps.js";
import { type Child, type Choice, picker, remarks } from "../dom.js";
import { duration, figure, percent } from "../format.js";
import { type Context, type Figures, type Panel, unlessRefused } from "../panel.js";
import { barTable, type Fact, facts } from "../tables.js";
import { dailyVisitors, itemWord, noneLabel, titleOf } from "../words.js";

const ITEMS_OFFERED = 50;

/** A number is the longest time from the first step to the last, in milliseconds. */
const ORDERS: Choice[] = [
  ["ordered", "In order"],
  [String(DAY / 24), "In order, within an hour"],
  [String(DAY), "In order, within a day"],
  [String(7 * DAY), "In order, within a week"],
  ["any", "In any order"],
];

const stepsOf = ({ view }: Context): string[] =>
  view.params.getAll("step").filter(Boolean).slice(0, MAX_STEPS);

/** Events with dates and no times have no order within a day, so by default none is asked of them. */
function orderOf({ view, outline }: Context): string {
  if (!outline.sequences) return "any";
  return ORDERS.find(([value]) => value === view.get("order"))?.[0] ?? (outline.hasTimes ? "ordered" : "any");
}

const canSplit = (context: Context): boolean => context.outline.keepsEvents && orderOf(context) !== "any";

const splitOf = (context: Context): string | undefined =>
  context.outline.dimensions.find((name) => canSplit(context) && name === context.view.get("split"));

const labelOf = ({ field, name }: Step, { outline }: Context): string =>
  field === "item" ? `${itemWord(outline)} ${name}` : name;

function controls(context: Context, items: string[]): Child[] {
  const { outline, go } = context;
  const steps = stepsOf(context);
  const offered = [
    ...outline.events.map((name): Step => ({ field: "event", name })),
    ...items.map((name): Step => ({ field: "item", name })),
    ...steps.map(parseStep),
  ];
  const choices = [...new Map(offered.map((step) => [spellStep(step), labelOf(step, context)]))];
  const pickers = [...steps, ""]
    .slice(0, MAX_STEPS)
    .map((step, at) =>
      picker(`Step ${at + 1}`, [["", step ? "(remove)" : "Add a step"], ...choices], step, (picked) =>
        go({ step: [...steps.slice(0, at), picked, ...steps.slice(at + 1)].filter(Boolean) }),
      ),
    );
  const splits = outline.dimensions.map((name): Choice => [name, `By ${name}`]);
  if (steps.length < 2) return pickers;
  return [
    ...pickers,
    outline.sequences && picker("Order", ORDERS, orderOf(context), (order) => go({ order })),
    canSplit(context) &&
      splits.length > 0 &&
      picker("Split", [["", "Not split"], ...splits], splitOf(context) ?? "", (split) =>
        go({ split: split || undefined }),
      ),
  ];
}

function summary({ users, medianTime }: Answers["funnel"]): Child {
  if (users.length < 2) return false;
  const rate: Fact = [percent(users[users.length - 1], users[0]), "convert"];
  return facts(medianTime === null ? [rate] : [rate, [duration(medianTime), "median time to convert"]]);
}

function splitTable(
  context: Context,
  dimension: string,
  rows: NonNullable<Answers["funnel"]["split"]>,
): Child {
  const { view, outline, toggle } = context;
  const field = WHERE + dimension;
  const bars = rows.map(({ name, users, medianTime }) => {
    const [value, last] = [name ?? "", users[users.length - 1]];
    return {
      name: name ?? noneLabel(field, outline),
      isSpecial: name === null,
      weight: users[0],
      figures: [figure(users[0]), figure(last), percent(last, users[0]), duration(medianTime)],
      choice: { isChosen: view.isFilteredBy(field, value), toggle: () => toggle(field, value) },
    };
  });
  return bars.length > 0 && barTable([titleOf(dimension), "Started", "Finished", "Rate", "Time"], bars);
}

async function load(context: Context): Promise<Figures> {
  const { ask, view, outline } = context;
  const [step, order, dimension] = [stepsOf(context), orderOf(context), splitOf(context)];
  if (step.length === 0) return { answer: null, content: [] };
  const within = /^\d/.test(order) ? order : undefined;
  const answer = await ask("funnel", { step, ordered: String(order !== "any"), within, dimension });
  const { users, split = [] } = answer;
  const steps = step.map(parseStep);
  const labels = steps.map((each) => labelOf(each, context));
  const bars = labels.map((label, at) => ({
    name: `${at + 1}. ${label}`,
    weight: users[at],
    figures: [
      figure(users[at]),
      percent(users[at], users[0]),
      at > 0 ? percent(users[at], users[at - 1]) : "",
    ],
  }));
  const notes = remarks(
    view.filters.some(({ field }) => steps.some((each) => each.field === field)) &&
      "Only users with an event that matches the filters are counted.",
    lengthOf(view.range) > 1 &&
      dailyVisitors(outline, "they convert only if they take all the steps on one day"),
  );
  return {
    answer: { steps: labels, ...answer },
    content: [
      summary(answer),
      barTable(["Step", "Users", "Of\u00a0first", "Of\u00a0previous"], bars),
      dimension !== undefined && splitTable(context, dimension, split),
      notes,
    ],
    sheet: () => ({
      name: `funnel ${order === "any" ? "in any order" : "in order"}${within ? ` within ${duration(Number(within))}` : ""}`,
      heads: [dimension ?? "Users", ...labels, "Median time to convert (ms)"],
      rows: [{ ...answer, name: "All" }, ...split].map((row) => [row.name, ...row.users, row.medianTime]),
    }),
  };
}

export function funnel(): Panel {
  let items: string[] = [];
  return {
    id: "funnel",
    title: "Funnel",
    controls: (context) => controls(context, items),
    async load(context) {
      if (context.outline.keepsEvents) {
        const top = await unlessRefused(context.ask("top", { limit: String(ITEMS_OFFERED) }));
        items = top?.map(({ item }) => item) ?? [];
      }
      return load(context);
    },
  };
}
