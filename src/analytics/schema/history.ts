// The choices that are in force after the lines of a settings key, which settings.ts draws.

import { type Changes, CONFIGURABLE } from "./changes.js";
import { type Choice, DEFAULT_DEDUPE_HOURS, Facet, nameOfChoice } from "./features.js";

export type Line = [...Choice, since: number];

export class History {
  /** By name. */
  readonly lines = new Map<string, Line>();
  /** What `configure` has replaced. Running programs still name these, which must neither fail nor bring them back. */
  readonly #replaced = new Map<string, Choice>();

  /** The entries of `dimensions` that were dropped, and not added again. */
  get droppedFacets(): Facet[] {
    return [...this.#replaced.values()]
      .flatMap(([, value]) => (Array.isArray(value) ? [new Facet(value)] : []))
      .filter(({ choice }) => !this.lines.has(choice));
  }

  isReplaced(choice: Choice): boolean {
    return this.#replaced.has(JSON.stringify(choice));
  }

  /** Of two lines with one name, the first holds. */
  add(line: Line): void {
    const choice: Choice = [line[0], line[1]];
    if (!this.lines.has(nameOfChoice(choice)) && !this.isReplaced(choice))
      this.lines.set(nameOfChoice(choice), line);
  }

  /** Tells whether anything changed. */
  apply(changes: Changes, since: number): boolean {
    const before = JSON.stringify([...this.lines]);
    for (const option of CONFIGURABLE) {
      const old = this.lines.get(option)?.[1] ?? (option === "dedupeHours" && DEFAULT_DEDUPE_HOURS);
      const value = changes[option] ?? old;
      if (value === old) continue;
      this.#replace([option, old]);
      // Events that are only kept for longer or shorter have been kept since the same time.
      this.lines.set(option, [option, value, (old && this.lines.get(option)?.[2]) || since]);
    }
    // Once events can go before their day does, details need summaries to outlast them.
    if ((changes.keepEvents ?? true) !== true && this.lines.delete("onlyEvents"))
      this.lines.set("summaries", ["summaries", true, since]);
    if (changes.dimensions) this.#setFacets(changes.dimensions, since);
    return JSON.stringify([...this.lines]) !== before;
  }

  #setFacets(entries: string[][], since: number): void {
    const wanted = new Map(entries.map((entry) => [new Facet(entry).choice, entry]));
    for (const [name, [option, value]] of this.lines) {
      if (option !== "dimensions" || wanted.has(name)) continue;
      this.#replace([option, value]);
      this.lines.delete(name);
    }
    for (const [name, entry] of wanted)
      if (!this.lines.has(name)) this.lines.set(name, ["dimensions", entry, since]);
  }

  #replace(choice: Choice): void {
    this.#replaced.set(JSON.stringify(choice), choice);
  }
}
