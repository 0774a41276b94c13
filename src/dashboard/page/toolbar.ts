// The range of days, and the filters.

import type { Filter } from "../filters.js";
import { button, type Child, type Choice, Controls, h, picker } from "./dom.js";
import type { Context } from "./panel.js";
import { PRESETS } from "./view.js";
import { describeFilter } from "./words.js";

/** A year that is being typed passes through 0002 and 0020. */
const DATE = { type: "date", min: "1000-01-01", max: "9999-12-31", required: true };

function rangePicker({ view, outline, go }: Context): Child {
  const presets = PRESETS.map(
    ({ name, label, inFiles = label }): Choice => [name, outline.isLive ? label : inFiles],
  );
  return picker("Range", [...presets, ["custom", "Chosen dates"]], view.preset, (range) =>
    range === "custom"
      ? go({ ...view.range, range: undefined })
      : go({ range, from: undefined, to: undefined, by: undefined }),
  );
}

function chip({ view, outline, go }: Context, filter: Filter): HTMLElement {
  const [subject, verb, value] = describeFilter(filter, outline);
  const replace = (...others: Filter[]): void =>
    go(view.filteredBy(view.filters.flatMap((each) => (each === filter ? others : [each]))));
  const opposite = { ...filter, isNegated: !filter.isNegated };
  const turn = `Change to: ${describeFilter(opposite, outline).join(" ")}`;
  const remove = `Remove the filter: ${subject} ${verb} ${value}`;
  return h(
    "span",
    { class: "chip" },
    `${subject} `,
    button(verb, () => replace(opposite), {
      class: "verb",
      "data-key": `negate ${subject} ${value}`,
      "aria-label": turn,
      title: turn,
    }),
    " ",
    h("b", {}, value),
    button("×", () => replace(), { "data-key": `remove ${subject} ${value}`, "aria-label": remove }),
  );
}

export class Toolbar {
  readonly range: HTMLElement;
  readonly filters: HTMLElement;
  readonly #presets = new Controls("contents");
  readonly #chips = new Controls("chips");
  readonly #fault = h("p", { class: "fault", role: "alert" });
  // These two are never replaced, since a date is typed in parts.
  readonly #from = h("input", { ...DATE, name: "from", change: () => this.#pickDates() });
  readonly #to = h("input", { ...DATE, name: "to", change: () => this.#pickDates() });
  readonly #dates: HTMLElement;
  #context: Context | undefined;
  /** The range that the inputs were last given, or last gave. Until the view has another, they are the reader's. */
  #agreed = "";
  /** Whether the last entry of the history was made by typing here. Each key would otherwise add one. */
  #isTyping = false;

  constructor() {
    const labelled = (text: string, input: HTMLElement): HTMLElement =>
      h("label", {}, h("span", {}, text), input);
    const focusout = (): void => {
      this.#isTyping = false;
    };
    this.#dates = h(
      "div",
      { class: "contents", focusout },
      labelled("From", this.#from),
      labelled("To", this.#to),
    );
    this.range = h("div", { class: "controls range" }, this.#dates, this.#presets.element);
    this.filters = h("div", { class: "filters" }, this.#fault, this.#chips.element);
  }

  show(context: Context): void {
    const { view } = context;
    const { from, to } = view.range;
    if (view.query !== this.#context?.view.query) this.#fault.textContent = "";
    if (view.faults.length > 0) this.#fault.textContent = view.faults.join(" ");
    this.#context = context;
    this.#dates.hidden = view.preset !== "custom";
    if (this.#agreed !== from + to || this.#dates.hidden) {
      [this.#from.value, this.#to.value, this.#agreed] = [from, to, from + to];
    }
    this.#presets.show(view.query, [rangePicker(context)]);
    this.#chips.show(
      view.query,
      view.filters.map((filter) => chip(context, filter)),
    );
  }

  #pickDates(): void {
    if (!this.#from.validity.valid || !this.#to.validity.valid) return;
    const [from, to] = [this.#from.value, this.#to.value];
    this.#fault.textContent = from > to ? "The first day is after the last." : "";
    if (from > to) return;
    this.#agreed = from + to;
    this.#context?.go({ from, to, range: undefined }, this.#isTyping);
    this.#isTyping = true;
  }
}
