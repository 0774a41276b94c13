// Where the cards lie: the headline figures with their chart, the rankings in two columns, and wide cards below.

import type { Outline } from "../protocol.js";
import { Card } from "./card.js";
import { h } from "./dom.js";
import type { Group } from "./panel.js";
import { groupsFor } from "./panels/index.js";

/** These two are in pixels. The first is the height of a row of the grid in cards.css. */
const GRID_ROW = 2;
const GAP = 16;

export class Board {
  readonly element = h("div", { class: "board" });
  cards: Card[] = [];
  #layout = "";
  /** A ranking spans as many thin rows as it needs, so the next starts right below it and none is half empty. */
  readonly #packer = new ResizeObserver((entries) => {
    for (const { target, borderBoxSize } of entries) {
      const rows = Math.ceil((borderBoxSize[0].blockSize + GAP) / GRID_ROW);
      (target as HTMLElement).style.setProperty("--rows", String(rows));
    }
  });

  constructor(private readonly onFault: (fault: Error) => void) {}

  /** Makes the cards that a site can fill, unless they are there already. */
  arrange(outline: Outline): void {
    const groups = groupsFor(outline);
    const layout = JSON.stringify(groups);
    if (layout === this.#layout) return;
    this.#layout = layout;
    const cardsOf = (some: Group[]): Card[] => some.map((group) => new Card(group, this.onFault));
    const [headline, rankings, wide] = [groups.headline, groups.rankings, groups.wide].map(cardsOf);
    const part = (kind: string, cards: Card[]): HTMLElement =>
      h("div", { class: kind }, ...cards.map(({ element }) => element));
    this.cards = [...headline, ...rankings, ...wide];
    this.element.replaceChildren(part("headline", headline), part("rankings", rankings), part("wide", wide));
    this.#packer.disconnect();
    for (const { element } of rankings) this.#packer.observe(element);
  }
}
