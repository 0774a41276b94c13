// The range, the grain, the event and the filters.

import { GRAINS, WHERE } from "../protocol.js";
import { button, type Choice, h, picker, redraw } from "./dom.js";
import type { Context } from "./panel.js";
import { PRESETS } from "./view.js";

/** A year that is being typed passes through 0002 and 0020. */
const DATE = { type: "date", min: "1000-01-01", max: "9999-12-31", required: true };

export const eventChoices = ({ outline }: Context, none: string): Choice[] => [
  ["", none],
  ...outline.events.map((name): Choice => [name, name]),
];

function rangePicker({ view, outline, go }: Context) {
  const presets = PRESETS.map(
    ({ name, label, inFiles = label }): Choice => [name, outline.isLive ? label : inFiles],
  );
  return picker("Range", [...presets, ["custom", "Chosen dates"]], view.preset, (range) =>
    range === "custom"
      ? go({ ...view.range, range: undefined })
      : go({ range, from: undefined, to: undefined, by: undefined }),
  );
}

function grainPicker({ view, outline, go }: Context) {
  const choices = GRAINS.map((by): Choice => {
    const isOff = by === "hour" && outline.keepHours === null;
    return [by, isOff ? "hour (needs keepEvents)" : by, !view.allows(by)];
  });
  return picker("By", choices, view.by, (by) => go({ by }));
}

function chips({ view, go }: Context): HTMLElement[] {
  return [...view.filters].map(([name, value]) => {
    const text = value === "" ? `no ${name}` : `${name} is ${value}`;
    const label = `Remove the filter: ${text}`;
    return button(text, () => go({ [WHERE + name]: undefined }), { class: "chip", "aria-label": label });
  });
}

export class Toolbar {
  readonly element: HTMLElement;
  readonly #range = h("div", { class: "contents" });
  readonly #rest = h("div", { class: "contents" });
  readonly #chips = h("div", { class: "chips" });
  readonly #fault = h("p", { class: "fault", role: "alert" });
  // These two are never replaced, since a date is typed in parts.
  readonly #from = h("input", { ...DATE, name: "from", change: () => this.#pickDates() });
  readonly #to = h("input", { ...DATE, name: "to", change: () => this.#pickDates() });
  #context: Context | undefined;

  constructor() {
    const labelled = (text: string, input: HTMLElement) => h("label", {}, h("span", {}, text), input);
    const dates = [labelled("From", this.#from), labelled("To", this.#to)];
    const controls = h("div", { class: "controls" }, this.#range, ...dates, this.#rest);
    this.element = h("div", { class: "toolbar" }, controls, this.#fault, this.#chips);
  }

  show(context: Context): void {
    const { view, go } = context;
    this.#context = context;
    if (this.#from.value !== view.range.from) this.#from.value = view.range.from;
    if (this.#to.value !== view.range.to) this.#to.value = view.range.to;
    this.#fault.textContent = view.faults.join(" ");
    const events = eventChoices(context, "All events");
    redraw(this.#range, [rangePicker(context)]);
    redraw(this.#rest, [
      grainPicker(context),
      picker("Event", events, view.get("event"), (event) => go({ event: event || undefined })),
    ]);
    redraw(this.#chips, chips(context));
  }

  #pickDates(): void {
    if (!this.#from.validity.valid || !this.#to.validity.valid) return;
    const [from, to] = [this.#from.value, this.#to.value];
    this.#fault.textContent = from > to ? "The first day is after the last." : "";
    if (from <= to) this.#context?.go({ from, to, range: undefined });
  }
}
