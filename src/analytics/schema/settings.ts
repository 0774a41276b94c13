// What a namespace was made with, as its settings key holds it:
//
//   {"version":1,"counting":"bitmap", ... }      fixed by the first writer
//   ["dimensions",["country"],1796095800000]     a line for each choice, with the time when it was turned on
//   ["keepHours",168,1796095800000]
//   ["configure",{"keepDays":90},1796099400000]  a line for each change that `configure` has made
//
// Lines are only ever appended, so writers that turn options on at the same time need no lock. A release that knows
// no lines cannot parse such a key, and refuses the namespace instead of recording too little.

import { shown } from "../checks.js";
import { TimeZone } from "../time/time-zone.js";
import type { Counting } from "../types.js";
import type { Changes } from "./changes.js";
import { CONFIGURABLE } from "./changes.js";
import {
  type Choice,
  choicesWhenNew,
  type Facet,
  FEATURE_OPTIONS,
  Features,
  INNER_CHOICES,
  nameOfChoice,
} from "./features.js";
import { History, type Line } from "./history.js";
import { LAYOUT_VERSION, namespaceKey } from "./keys.js";

export interface FixedSettings {
  version: number;
  counting: Counting;
  timeZone: string;
  shards: number;
}

function parsed(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

export const lineOf = (choice: Choice, now: number): string => `\n${JSON.stringify([...choice, now])}`;

export class Settings {
  /** The given choices and the stored ones. It is the same object for as long as they are the same. */
  features: Features;
  /** As last read. */
  text: string | null = null;
  #history = new History();

  readonly key: string;
  /** What a namespace gets besides, if it is made with the given choices. */
  readonly #whenNew: Choice[];

  constructor(
    private readonly namespace: string,
    private readonly fixed: FixedSettings,
    private readonly given: readonly Choice[],
  ) {
    this.key = namespaceKey(namespace, "settings");
    this.#whenNew = fixed.counting === "hll" ? [] : choicesWhenNew(given);
    this.features = new Features(this.#wanted(null));
  }

  /** When a choice was turned on. Infinity until it is stored. */
  since(name: string): number {
    return this.#history.lines.get(name)?.[2] ?? Infinity;
  }

  get droppedFacets(): Facet[] {
    return this.#history.droppedFacets;
  }

  /** The line that makes some changes, or undefined if they change nothing. Requires: the key exists. */
  lineFor(changes: Changes, now: number): string | undefined {
    return this.#historyIn(this.text).apply(changes, now)
      ? `\n${JSON.stringify(["configure", changes, now])}`
      : undefined;
  }

  /** The given choices that are on and not stored. */
  get missing(): Choice[] {
    return this.#wanted(this.text, this.#history).filter(
      (choice) =>
        choice[1] !== false && choice[0] !== "keepDays" && !this.#history.lines.has(nameOfChoice(choice)),
    );
  }

  /** What a writer adds to the key: everything, if there is none. */
  addition(now: number): string {
    const lines = this.missing.map((choice) => lineOf(choice, now)).join("");
    return this.text === null
      ? JSON.stringify({ ...this.fixed, keepDays: this.features.keepDays }) + lines
      : lines;
  }

  /** Takes the key's text, or throws if that contradicts what was given. */
  accept(text: string | null): void {
    if (text === this.text) return;
    const history = this.#historyIn(text);
    const wanted = this.#wanted(text, history);
    for (const [option, ours] of wanted) {
      const theirs = history.lines.get(option)?.[1] ?? ours;
      // Strictness changes no stored data, so each writer may have its own.
      if (theirs !== ours && option !== "strict") throw this.#contradiction(option, theirs, ours);
    }
    const stored = Array.from(history.lines.values(), ([a, b]): Choice => [a, b]);
    const features = new Features([...wanted, ...stored.filter(([, value]) => value !== false)]);
    if (!features.equals(this.features)) this.features = features;
    this.#history = history;
    this.text = text;
  }

  #wanted(text: string | null, history?: History): readonly Choice[] {
    return text === null
      ? [...this.given, ...this.#whenNew]
      : this.given.filter((choice) => !history?.isReplaced(choice));
  }

  #historyIn(text: string | null): History {
    const history = new History();
    if (text === null) return history;
    const [head, ...lines] = text.split("\n");
    const fixed = parsed(head);
    this.#compareFixed(fixed);
    history.add(["keepDays", Number(fixed.keepDays) || false, 0]);
    for (const each of lines) {
      const line: unknown = parsed(each);
      if (Array.isArray(line) && line[0] === "configure") history.apply(line[1], line[2]);
      else if (Array.isArray(line) && [...FEATURE_OPTIONS, ...INNER_CHOICES].includes(line[0]))
        history.add(line as Line);
      else
        throw new Error(
          `Namespace ${shown(this.namespace)} has a setting that needs a later release: ${shown(each)}`,
        );
    }
    return history;
  }

  #compareFixed(stored: Record<string, unknown>): void {
    if (typeof stored.version !== "number") {
      throw new Error(`The key ${shown(this.key)} holds something else: use another namespace`);
    }
    // Runtimes disagree on which alias of a zone is its name.
    if (stored.version === LAYOUT_VERSION) stored.timeZone = new TimeZone(String(stored.timeZone)).name;
    for (const [setting, ours] of Object.entries(this.fixed)) {
      if (stored[setting] !== ours) throw this.#contradiction(setting, stored[setting], ours);
    }
  }

  #contradiction(setting: string, theirs: unknown, ours: unknown): Error {
    const other = CONFIGURABLE.some((option) => option === setting)
      ? "and change it with configure"
      : "or use another namespace";
    return new Error(
      `Namespace ${shown(this.namespace)} was made with ${setting} ${shown(theirs)}, not ${shown(ours)}: ` +
        `open it as it was made, ${other}`,
    );
  }
}
