import { DAY } from "../../../analytics/time/days.js";
import { MAX_STEPS } from "../../protocol.js";
import { type Choice, picker } from "../dom.js";
import { figure, percent } from "../format.js";
import { type Panel, unfiltered } from "../panel.js";
import { ranking } from "../tables.js";
import { eventChoices } from "../toolbar.js";
import type { View } from "../view.js";

/** A number is the longest time from the first step to the last, in milliseconds. */
const ORDERS: Choice[] = [
  ["", "Any order"],
  ["ordered", "In order"],
  [String(DAY / 24), "In order, within an hour"],
  [String(DAY), "In order, within a day"],
  [String(7 * DAY), "In order, within a week"],
];

const stepsOf = (view: View): string[] => view.params.getAll("step");

export const funnel: Panel = {
  id: "funnel",
  title: "Funnel",
  note({ view, outline: { sequences, hints } }) {
    const order = view.get("order") ? "in this order" : "in any order";
    const off = sequences ? "" : ` Ordered funnels are off. ${hints.sequences}`;
    return `Users who did each step and all before it, ${order}.${unfiltered("funnel", view)}${off}`;
  },
  controls(context) {
    const { view, outline, go } = context;
    if (outline.counting === "hll" || outline.events.length === 0) return [];
    const steps = stepsOf(view);
    const pickers = [...steps, ""]
      .slice(0, MAX_STEPS)
      .map((step, at) =>
        picker(`Step ${at + 1}`, eventChoices(context, step ? "(remove)" : "Add a step"), step, (event) =>
          go({ step: [...steps.slice(0, at), event, ...steps.slice(at + 1)].filter((name) => name !== "") }),
        ),
      );
    const orders = ORDERS.map(([value, label]): Choice => [value, label, value !== "" && !outline.sequences]);
    return [
      ...pickers,
      picker("Order", orders, view.get("order"), (order) => go({ order: order || undefined })),
    ];
  },
  async load({ ask, view, outline }) {
    if (outline.counting === "hll") return 'A funnel needs the option counting: "bitmap" or "set".';
    if (outline.events.length === 0) return "A funnel needs events with names.";
    if (stepsOf(view).length === 0) return "Pick the steps to see how many users reach each.";
    const order = view.get("order");
    const answer = await ask("funnel", {
      step: stepsOf(view),
      ordered: order ? "true" : undefined,
      within: order && order !== "ordered" ? order : undefined,
    });
    const entries = answer.map(({ event, users }, at) => ({
      name: `${at + 1}. ${event}`,
      weight: users,
      figures: [
        figure(users),
        percent(users, answer[0].users),
        at > 0 ? percent(users, answer[at - 1].users) : "",
      ],
    }));
    return {
      answer,
      sheet: {
        heads: ["Step", "Event", "Users"],
        rows: answer.map(({ event, users }, at) => [at + 1, event, users]),
      },
      content: [ranking(["Step", "Users", "Of\u00a0first", "Of\u00a0previous"], entries)],
    };
  },
};
