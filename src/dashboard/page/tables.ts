import { button, type Child, h } from "./dom.js";

/** A table as it is downloaded, with its numbers unrounded. */
export interface Sheet {
  /** What it holds, for the file's name. */
  name: string;
  heads: string[];
  rows: (string | number | null | undefined)[][];
}

/** A column's heading, and for one that can be sorted by, how. */
export type Head = string | { text: string; order?: "ascending" | "descending"; sort(): void };

function headOf(head: Head): HTMLElement {
  if (typeof head === "string") return h("th", { scope: "col" }, head);
  const { text, order, sort } = head;
  return h("th", { scope: "col", "aria-sort": order }, button(text, sort, { "data-key": `sort ${text}` }));
}

/** It scrolls sideways where it must, so that no figure is cut off. */
export function table(kind: string, heads: Head[], rows: HTMLElement[]): HTMLElement {
  const head = h("thead", {}, h("tr", {}, ...heads.map(headOf)));
  return h("div", { class: "scroll" }, h("table", { class: kind }, head, h("tbody", {}, ...rows)));
}

export const row = (name: Child, figures: string[]): HTMLElement =>
  h("tr", {}, h("th", { scope: "row" }, name), ...figures.map((text) => h("td", {}, text)));

export type Fact = [value: string, words: string];

/** A few large figures in a row, each with the words that follow it. */
export const facts = (all: Fact[]): HTMLElement =>
  h("p", { class: "facts" }, ...all.map(([value, words]) => h("span", {}, h("b", {}, value), ` ${words}`)));

export interface Bar {
  name: string;
  /** What the bar's length shows. */
  weight: number;
  figures: string[];
  /** For a row that can be filtered by. */
  choice?: { isChosen: boolean; toggle(): void };
  /** For a name that is ours and not a user's, such as "(none)". */
  isSpecial?: boolean;
}

export function barTable(heads: Head[], bars: Bar[]): HTMLElement {
  const most = Math.max(Number.MIN_VALUE, ...bars.map(({ weight }) => weight));
  const rows = bars.map(({ name, weight, figures, choice, isSpecial }) => {
    const length = `${(100 * Math.max(0, weight)) / most}%`;
    const bar = { class: isSpecial ? "bar special" : "bar", title: name, "--share": length };
    if (!choice) return row(h("span", bar, name), figures);
    const state = { type: "button", "data-key": `row ${name}`, "aria-pressed": String(choice.isChosen) };
    const line = row(h("button", { ...bar, ...state }, name), figures);
    line.className = "choice";
    line.addEventListener("click", choice.toggle);
    return line;
  });
  return table("ranking", heads, rows);
}
