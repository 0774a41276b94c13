// Elements are made here and never from markup, so that users' text stays text.

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

export const present = (children: Child[]): (Node | string)[] =>
  children.filter((child) => child !== false && child !== undefined);

/** A function is a listener, and a name that starts with "--" is a custom property of the style. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === undefined || value === false) continue;
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/**
 * Replaces the children. The focus moves to the new element with the same `data-key`, which also inherits `data-at`,
 * or else to the parent, so that a keyboard keeps its place.
 */
export function redraw(parent: HTMLElement, children: Child[]): void {
  const focused = document.activeElement as HTMLElement | null;
  const hadFocus = focused !== parent && parent.contains(focused);
  parent.replaceChildren(...present(children));
  if (!focused || !hadFocus) return;
  const { key, at } = focused.dataset;
  const heir = [...parent.querySelectorAll<HTMLElement>("[data-key]")].find(
    (each) => each.dataset.key === key,
  );
  if (!heir) parent.tabIndex = -1;
  else if (at) heir.dataset.at = at;
  (heir ?? parent).focus({ preventScroll: true });
}

/** Controls that show the view. While the reader is in them they are left alone, unless the view itself changes. */
export class Controls {
  readonly element: HTMLElement;
  #view: string | undefined;

  constructor(kind: string) {
    this.element = h("div", { class: kind });
  }

  show(view: string, children: Child[]): void {
    if (view === this.#view && this.element.contains(document.activeElement)) return;
    const fresh = present(children);
    const { childNodes } = this.element;
    const isSame =
      view === this.#view &&
      fresh.length === childNodes.length &&
      fresh.every((child, at) => typeof child !== "string" && child.isEqualNode(childNodes[at]));
    this.#view = view;
    if (!isSame) redraw(this.element, fresh);
  }
}

export type Choice = readonly [value: string, label: string, isDisabled?: boolean];

/** A value that is none of the choices, as an old link may have, is shown as one more. */
export function picker(
  label: string,
  choices: Choice[],
  value: string,
  pick: (value: string) => void,
): Child {
  const all: Choice[] = choices.some(([each]) => each === value) ? choices : [...choices, [value, value]];
  const options = all.map(([each, text, disabled]) =>
    h("option", { value: each, disabled, selected: each === value }, text),
  );
  const select = h("select", { "data-key": label, change: () => pick(select.value) }, ...options);
  return h("label", {}, h("span", {}, label), select);
}

export const button = (text: string, click: () => void, attributes: Attributes = {}): HTMLButtonElement =>
  h("button", { type: "button", "data-key": text, click, ...attributes }, text);

export const remark = (text: string): HTMLElement => h("p", { class: "remark" }, text);

/** One paragraph of the sentences that apply, or nothing if none does. */
export function remarks(...sentences: (string | false | undefined)[]): Child {
  const text = sentences.filter(Boolean).join(" ");
  return text !== "" && remark(text);
}
