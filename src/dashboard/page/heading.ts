// The top of the page: whose figures these are, how fresh they are, and who is online.

import type { Answers, Outline } from "../protocol.js";
import { h, present } from "./dom.js";
import { figure, lastMinutes, nowLabel, rangeLabel } from "./format.js";
import type { Context } from "./panel.js";

function stateOf(outline: Outline, hasFault: boolean): [kind: string, text: string] {
  if (outline.isLive) return hasFault || outline.warning ? ["stale", "Not live"] : ["live", "Live"];
  // Only files have notes on their load.
  return ["still", outline.notes ? "" : `A still copy, read on ${nowLabel(outline)}`];
}

export class Heading {
  readonly element: HTMLElement;
  readonly alert = h("p", { class: "alert", role: "alert" });
  readonly notes = h("ul", { class: "left-out" });
  /** Who is online, for the JSON download. */
  online: Answers["online"] | undefined;
  readonly #title = h("h1");
  readonly #state = h("span", { class: "state" });
  readonly #period = h("span", { class: "period" });
  readonly #online = h("button", {
    type: "button",
    class: "online",
    hidden: true,
    click: () => this.#toggleLastHour(),
  });
  #context: Context | undefined;

  constructor() {
    const name = h("div", { class: "name" }, this.#title, this.#online);
    this.element = h("div", { class: "heading" }, name, h("p", {}, this.#state, this.#period));
  }

  show(context: Context): void {
    const { view, outline } = context;
    this.#context = context;
    document.title = `${outline.title} · tallykv`;
    this.#title.textContent = outline.title;
    this.#period.textContent = `${rangeLabel(view.range)}, ${outline.timeZone}`;
    this.notes.replaceChildren(...(outline.notes ?? []).map((note) => h("li", {}, note)));
    this.#online.disabled = outline.keepMinutes === null;
    this.#online.ariaPressed = String(view.get("figure") === "online");
  }

  async refreshOnline(context: Context): Promise<void> {
    const { outline, ask } = context;
    // With no new events, the count would fall to nobody whoever is there.
    const online = outline.hasUsers && outline.hasTimes && !outline.warning ? await ask("online") : undefined;
    if (context !== this.#context) return;
    this.online = online;
    this.#online.hidden = !online;
    if (!online) return;
    const words = `${outline.isLive ? " online" : " online at the end"}${online.isUnfiltered ? ", unfiltered" : ""}`;
    this.#online.title = `Users in ${lastMinutes(online.minutes, outline)}`;
    this.#online.replaceChildren(h("b", {}, figure(online.users)), words);
  }

  /** Says how fresh the figures are. `answeredAt` is when they last all came. */
  report(fault: Error | undefined, answeredAt: Date | undefined): void {
    const outline = this.#context?.outline;
    const [kind, state] = outline ? stateOf(outline, fault !== undefined) : ["", ""];
    this.#state.className = `state ${kind}`;
    this.#state.textContent = state;
    // The store's own words help only someone who is setting the page up, and has never seen it work.
    const sentences = fault && [
      fault.message,
      answeredAt
        ? `These figures are from ${answeredAt.toLocaleTimeString()}`
        : (fault.cause as string | undefined),
      outline?.isLive !== false && "Trying again…",
    ];
    const text = present(sentences ?? [outline?.warning])
      .map((sentence) => String(sentence).replace(/[.…]?$/, (end) => end || "."))
      .join(" ");
    // Setting it again would have a screen reader say it again.
    if (this.alert.textContent !== text) this.alert.textContent = text;
  }

  #toggleLastHour(): void {
    this.#context?.go({ figure: this.#context.view.get("figure") === "online" ? undefined : "online" });
  }
}
