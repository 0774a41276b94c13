// The page: it reads the view from the URL, asks for each panel's figures, and keeps them fresh.

import { conditionsOf } from "../filters.js";
import type { Ask, Outline } from "../protocol.js";
import { Asker } from "./asker.js";
import { Board } from "./board.js";
import { button, h } from "./dom.js";
import { download, fileNameOf } from "./download.js";
import { Heading } from "./heading.js";
import { type Context, unlessRefused } from "./panel.js";
import { Toolbar } from "./toolbar.js";
import { type Changes, View } from "./view.js";
import { Welcome } from "./welcome.js";

const RECENT_MS = 5000;
const WHOLE_MS = 30_000;

export class Dashboard {
  readonly #heading = new Heading();
  readonly #toolbar = new Toolbar();
  readonly #welcome = new Welcome();
  readonly #board = new Board((fault) => this.#report(fault));
  #asker: Asker | undefined;
  #outline: Outline | undefined;
  #turn = 0;
  #jobs = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #fault: Error | undefined;
  #answeredAt: Date | undefined;
  /** When all answers were last forgotten. It is 0 if they must be at the next refresh. */
  #wholeAt = 0;

  constructor(private readonly root: HTMLElement) {
    const [heading, toolbar] = [this.#heading, this.#toolbar];
    root.classList.add("dashboard", "blank");
    root.append(
      h("header", {}, heading.element, toolbar.range),
      heading.alert,
      heading.notes,
      toolbar.filters,
      this.#welcome.element,
      this.#board.element,
      h(
        "footer",
        {},
        button("Totals as CSV", () => this.#board.cards[0].save(), { class: "quiet" }),
        button("This view as JSON", () => this.#downloadAll(), { class: "quiet" }),
        button("Print", () => print(), { class: "quiet" }),
      ),
    );
    addEventListener("popstate", () => this.#follow());
    document.addEventListener("visibilitychange", () => this.#outline?.isLive && this.#tick());
  }

  /** Shows the figures that `ask` gives, in place of any others. */
  open(ask: Ask): Promise<void> {
    this.#asker = new Asker(ask);
    this.#outline = undefined;
    return this.refresh();
  }

  /** Asks again for everything, or only for what is about the last minutes. */
  async refresh(isWhole = true): Promise<void> {
    const asker = this.#asker;
    if (!asker) return;
    const turn = ++this.#turn;
    clearTimeout(this.#timer);
    // A refresh that takes over from a whole one must finish its work.
    if (isWhole) this.#wholeAt = 0;
    await this.#whileBusy(async () => {
      const outline = await asker.outline();
      if (turn !== this.#turn) return;
      const isNewDay = outline.today !== this.#outline?.today;
      // A site that has just begun is being watched for its first events.
      const forgetsAll = this.#wholeAt === 0 || isNewDay || outline.firstDay === outline.today;
      asker.forget(forgetsAll ? "all" : "recent");
      if (forgetsAll) this.#wholeAt = Date.now();
      this.#outline = outline;
      await this.#draw();
      if (turn !== this.#turn || this.#wholeAt === 0) return;
      if (forgetsAll) this.#answeredAt = new Date();
      this.#report(undefined);
    });
    if (turn === this.#turn && (this.#outline?.isLive ?? true)) {
      this.#timer = setTimeout(() => this.#tick(), RECENT_MS);
    }
  }

  /** A tab that nobody sees asks nothing. */
  #tick(): void {
    if (!document.hidden) void this.refresh(Date.now() - this.#wholeAt >= WHOLE_MS);
  }

  async #whileBusy(work: () => Promise<void>): Promise<void> {
    const asker = this.#asker;
    this.#jobs++;
    this.root.setAttribute("aria-busy", "true");
    await work().catch((fault: Error) => asker === this.#asker && this.#report(fault));
    if (--this.#jobs === 0) this.root.removeAttribute("aria-busy");
  }

  /** Shows the view that the URL has now. */
  #follow(): void {
    void this.#whileBusy(() => this.#draw());
    // After a failure, the remembered answers may be failures too.
    if (this.#fault) void this.refresh();
  }

  /** The controls change before this first waits, so they are never behind the URL. */
  async #draw(): Promise<void> {
    const [asker, outline] = [this.#asker, this.#outline];
    if (!asker || !outline) return;
    const view = new View(location.search, outline);
    const context: Context = {
      view,
      outline,
      ask: (topic, more) => asker.ask(topic, view, more),
      go: (changes, isAmendment) => this.#go(changes, outline, isAmendment),
      toggle: (field, value) => this.#go(new View(location.search, outline).toggled(field, value), outline),
    };
    const isEmpty = outline.firstDay === null;
    this.root.classList.remove("blank");
    this.root.classList.toggle("empty", isEmpty);
    this.#heading.show(context);
    this.#heading.report(this.#fault, this.#answeredAt);
    if (isEmpty) return this.#welcome.show(outline);
    this.#toolbar.show(context);
    this.#board.arrange(outline);
    await Promise.all([
      unlessRefused(this.#heading.refreshOnline(context)),
      ...this.#board.cards.map((card) => card.refresh(context)),
    ]);
  }

  #go(changes: Changes, outline: Outline, isAmendment = false): void {
    const query = new View(location.search, outline).with(changes);
    // The state belongs to whoever hosts the page, and goes on to each new entry.
    history[isAmendment ? "replaceState" : "pushState"](
      history.state,
      "",
      query ? `?${query}` : location.pathname,
    );
    this.#follow();
  }

  #report(fault: Error | undefined): void {
    this.#fault = fault;
    if (fault) this.#wholeAt = 0;
    this.root.classList.toggle("lost", fault !== undefined);
    this.#heading.report(fault, this.#answeredAt);
  }

  #downloadAll(): void {
    if (!this.#outline) return;
    const view = new View(location.search, this.#outline);
    const { title, timeZone, notes } = this.#outline;
    const shown = this.#board.cards.flatMap(({ exported }) => (exported ? [exported] : []));
    const whole = {
      title,
      timeZone,
      ...view.range,
      by: view.by,
      ...conditionsOf(view.filters),
      notes,
      panels: { online: this.#heading.online, ...Object.fromEntries(shown) },
    };
    download(fileNameOf(view, "dashboard", "json"), "application/json", JSON.stringify(whole, null, 2));
  }
}
