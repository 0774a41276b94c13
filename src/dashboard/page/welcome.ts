// What the page shows in place of figures until the first event comes.

import type { Outline } from "../protocol.js";
import { h } from "./dom.js";

export class Welcome {
  readonly #setup = h("code");
  readonly #waiting = h(
    "p",
    { class: "waiting" },
    "Waiting for the first event. This page will show it by itself.",
  );
  readonly element = h(
    "section",
    { class: "welcome" },
    h("h2", {}, "Nothing is recorded yet"),
    h("p", {}, "Add this line to your site:"),
    h("pre", {}, this.#setup),
    this.#waiting,
  );

  show({ setup, isLive }: Outline): void {
    // Setting it again would undo the reader's selection of it.
    if (this.#setup.textContent !== setup) this.#setup.textContent = setup;
    this.#waiting.hidden = !isLive;
  }
}
