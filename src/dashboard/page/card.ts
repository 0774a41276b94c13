// A group's place on the page: its heading, tabs and download, and one panel's controls and figures.

import { Refusal } from "../protocol.js";
import { button, Controls, h, redraw, remark } from "./dom.js";
import { csvOf, download, fileNameOf } from "./download.js";
import type { Context, Figures, Group, Panel } from "./panel.js";

type Outcome = Figures | Refusal | undefined;

export class Card {
  readonly element: HTMLElement;
  /** For the JSON download: the panel on show with its answer, or with why there is none. */
  exported: [id: string, answer: unknown] | undefined;
  readonly #tabs = new Controls("tabs");
  readonly #controls = new Controls("controls");
  readonly #body = h("div", { class: "body" });
  readonly #saveButton: HTMLButtonElement;
  #shown: { figures: Figures; context: Context } | undefined;
  /** What the body was last drawn from. An unchanged refresh leaves it alone. */
  #drawn = "";
  #turn = 0;

  /** `onFault` hears if the rows of a download cannot be fetched. */
  constructor(
    readonly group: Group,
    private readonly onFault: (fault: Error) => void,
  ) {
    const { id, title } = group;
    const label = `Download ${title} as CSV`;
    this.#saveButton = button("CSV", () => this.save(), {
      class: "quiet",
      "aria-label": label,
      hidden: true,
    });
    this.element = h(
      "section",
      { class: "card", "data-card": id, "aria-label": title },
      h("header", {}, h("h2", {}, title), this.#tabs.element, this.#controls.element, this.#saveButton),
      this.#body,
    );
  }

  /** If the store or the server fails, it rejects and keeps what it showed. */
  async refresh(context: Context): Promise<void> {
    const turn = ++this.#turn;
    const { id, panels } = this.group;
    const chosen = panels.find((panel) => panel.id === context.view.get(`tab.${id}`));
    if (!this.#drawn.startsWith(context.view.stamp)) this.element.setAttribute("aria-busy", "true");
    this.#frame(chosen ?? panels.find((panel) => panel.id === this.exported?.[0]) ?? panels[0], context);
    // Until the reader picks a tab, the card shows the first that has something to say.
    let [panel, outcome]: [Panel, Outcome] = [panels[0], undefined];
    for (panel of chosen ? [chosen] : panels) {
      outcome = await panel
        .load(context)
        .catch((error: unknown) => (error instanceof Refusal ? error : Promise.reject(error)));
      if (turn !== this.#turn) return;
      if (outcome) break;
    }
    this.element.removeAttribute("aria-busy");
    this.element.hidden = !outcome && !chosen;
    this.#frame(panel, context);
    this.#show(panel, outcome, context);
  }

  async save(): Promise<void> {
    if (!this.#shown?.figures.sheet) return;
    const { view } = this.#shown.context;
    try {
      const sheet = await this.#shown.figures.sheet();
      download(fileNameOf(view, sheet.name, "csv"), "text/csv", csvOf(sheet));
    } catch (error) {
      this.onFault(error as Error);
    }
  }

  #frame(shown: Panel, context: Context): void {
    const { id, panels } = this.group;
    const tab = (panel: Panel): HTMLElement =>
      button(panel.title, () => context.go({ [`tab.${id}`]: panel.id }), {
        "data-key": `tab ${panel.id}`,
        "aria-pressed": String(panel === shown),
      });
    this.element.dataset.panel = shown.id;
    this.#tabs.show(context.view.query + shown.id, panels.length > 1 ? panels.map(tab) : []);
    this.#controls.show(context.view.query + shown.id, shown.controls?.(context) ?? []);
  }

  #show({ id }: Panel, outcome: Outcome, context: Context): void {
    const figures = outcome instanceof Refusal ? undefined : outcome;
    const reason = outcome instanceof Refusal ? outcome.message : "There is nothing to show for this view.";
    this.exported = this.element.hidden
      ? undefined
      : [id, figures ? figures.answer : { unavailable: reason }];
    this.#shown = figures && { figures, context };
    const drawn = context.view.stamp + JSON.stringify(this.exported);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#saveButton.hidden = !figures?.sheet;
    this.#body.classList.toggle("refused", outcome instanceof Refusal);
    redraw(this.#body, figures?.content ?? [remark(reason)]);
  }
}
