// What a namespace was made with, as its settings key holds it:
//
//   {"version":1,"counting":"bitmap", ... }      fixed by the first writer
//   ["dimensions",["country"],1796095800000]     a line for each choice, with the time when it was turned on
//   ["keepHours",168,1796095800000]
//
// Lines are only ever appended, so writers that turn options on at the same time need no lock. A release that knows
// no lines cannot parse such a key, and refuses the namespace instead of recording too little.

import { shown } from "../checks.js";
import { TimeZone } from "../time/time-zone.js";
import type { Counting } from "../types.js";
import {
  type Choice,
  choicesWhenNew,
  FEATURE_OPTIONS,
  Features,
  INNER_CHOICES,
  nameOfChoice,
} from "./features.js";
import { LAYOUT_VERSION, namespaceKey } from "./keys.js";

export interface FixedSettings {
  version: number;
  counting: Counting;
  timeZone: string;
  shards: number;
  keepDays: number | null;
}

type Line = [...Choice, since: number];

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
  #stored = new Map<string, Line>();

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
    return this.#stored.get(name)?.[2] ?? Infinity;
  }

  /** The given choices that are on and not stored. */
  get missing(): Choice[] {
    return this.#wanted(this.text).filter(
      (choice) => choice[1] !== false && !this.#stored.has(nameOfChoice(choice)),
    );
  }

  /** What a writer adds to the key: everything, if there is none. */
  addition(now: number): string {
    const lines = this.missing.map((choice) => lineOf(choice, now)).join("");
    return this.text === null ? JSON.stringify(this.fixed) + lines : lines;
  }

  /** Takes the key's text, or throws if that contradicts what was given. */
  accept(text: string | null): void {
    if (text === this.text) return;
    const [head, ...lines] = text?.split("\n") ?? [];
    if (head !== undefined) this.#compareFixed(parsed(head));
    const stored = new Map<string, Line>();
    for (const line of lines.map((each) => this.#parseLine(each))) {
      const name = nameOfChoice([line[0], line[1]]);
      if (!stored.has(name)) stored.set(name, line);
    }
    for (const [option, ours] of this.given) {
      const theirs = stored.get(option)?.[1] ?? ours;
      // Strictness changes no stored data, so each writer may have its own.
      if (theirs !== ours && option !== "strict") throw this.#contradiction(option, theirs, ours);
    }
    const features = new Features([
      ...this.#wanted(text),
      ...Array.from(stored.values(), ([a, b]): Choice => [a, b]),
    ]);
    if (!features.equals(this.features)) this.features = features;
    this.#stored = stored;
    this.text = text;
  }

  #wanted(text: string | null): readonly Choice[] {
    return text === null ? [...this.given, ...this.#whenNew] : this.given;
  }

  #parseLine(text: string): Line {
    const line = parsed(text);
    if (Array.isArray(line) && [...FEATURE_OPTIONS, ...INNER_CHOICES].includes(line[0]))
      return line as unknown as Line;
    throw new Error(
      `Namespace ${shown(this.namespace)} has a setting that needs a later release: ${shown(text)}`,
    );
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
    return new Error(
      `Namespace ${shown(this.namespace)} was made with ${setting} ${shown(theirs)}, not ${shown(ours)}: ` +
        "open it as it was made, or use another namespace",
    );
  }
}
