// The options that make a namespace record more than plain counts. Each can be turned on later.

import { flag, listOf, shown, wholeNumber } from "../checks.js";
import type { AnalyticsOptions } from "../types.js";
import { coverageField, escaped } from "./keys.js";

export const MAX_FACETS = 32;
const MAX_DIMENSIONS_TOGETHER = 4;
const LONGEST_DIMENSION = 100;
export const MAX_KEEP_DAYS = 36_500;
const MAX_KEEP = { keepDays: MAX_KEEP_DAYS, keepHours: 876_000, keepMinutes: 10_080, dedupeHours: 8784 };
export const DEFAULT_DEDUPE_HOURS = 48;
const SWITCHES = ["values", "sequences", "strict"] as const;

export const FEATURE_OPTIONS = ["dimensions", "keepEvents", ...Object.keys(MAX_KEEP), ...SWITCHES];
/**
 * No option sets these. They say that `identify` has been used, that there are no summaries, that summaries began later than
 * the events, and that keys get no TTLs.
 */
export const INNER_CHOICES = ["aliases", "onlyEvents", "summaries", "noTtls"];
const UNRECORDED = ["strict", "keepEvents", "keepDays", "dedupeHours", ...INNER_CHOICES];

/** One option that is on. Each entry of `dimensions` is a choice of its own. */
export type Choice = [option: string, value: boolean | number | string[]];

/** Dimensions whose values are counted together. */
export class Facet {
  /** As keys spell it. */
  readonly name: string;
  /** How many different values a day gives a count of their own. */
  readonly cap: number;

  /** Requires: the dimensions are sorted. */
  constructor(readonly dimensions: readonly string[]) {
    this.name = dimensions.map(escaped).join(":");
    this.cap = dimensions.length === 1 ? 1000 : 10_000;
  }

  get choice(): string {
    return `dimensions:${this.name}`;
  }

  /** As an entry of `dimensions`. */
  get declaration(): string {
    const names = this.dimensions.map((name) => JSON.stringify(name)).join(", ");
    return this.dimensions.length === 1 ? names : `[${names}]`;
  }
}

/** The facet with no dimension, which tells events apart only by name. */
export const WHOLE = new Facet([]);

export const nameOfChoice = ([option, value]: Choice): string =>
  Array.isArray(value) ? new Facet(value).choice : option;

function dimensionsIn(entry: unknown): string[] {
  const names: unknown[] = Array.isArray(entry) ? entry : [entry];
  const isName = (name: unknown): name is string =>
    typeof name === "string" && name !== "" && name.length <= LONGEST_DIMENSION;
  if (names.every(isName) && names.length >= 1 && names.length <= MAX_DIMENSIONS_TOGETHER)
    return [...new Set(names)].sort();
  throw new TypeError(
    `Each of dimensions must be a name of 1 to ${LONGEST_DIMENSION} characters, ` +
      `or a list of 1 to ${MAX_DIMENSIONS_TOGETHER} names, not ${shown(entry)}`,
  );
}

/** What the options say, switches that are set to false included. */
export function choicesIn(options: AnalyticsOptions): Choice[] {
  const { dimensions = [] } = options;
  const choices = listOf(dimensions, "dimensions").map(
    (entry): Choice => ["dimensions", dimensionsIn(entry)],
  );
  for (const option of ["keepDays", "keepHours", "keepMinutes", "dedupeHours"] as const) {
    if (options[option] !== undefined)
      choices.push([option, wholeNumber(options[option], option, MAX_KEEP[option])]);
  }
  for (const option of SWITCHES) {
    if (options[option] !== undefined) choices.push([option, flag(options[option], option)]);
  }
  const { keepEvents } = options;
  if (typeof keepEvents === "number")
    choices.push(["keepEvents", wholeNumber(keepEvents, "keepEvents", MAX_KEEP_DAYS)]);
  else if (keepEvents !== undefined)
    choices.push(["keepEvents", flag(keepEvents, "keepEvents, if it is no number of days,")]);
  return choices;
}

/** A new namespace that records any detail keeps its events, and then needs no summaries. */
export function choicesWhenNew(given: readonly Choice[]): Choice[] {
  const { choices, recorded } = new Features(given);
  if ((choices.get("keepEvents") ?? recorded.length > 0) !== true) return [];
  const onlyEvents: Choice = ["onlyEvents", true];
  return choices.has("keepEvents") ? [onlyEvents] : [["keepEvents", true], onlyEvents];
}

export class Features {
  /** By name. Of two choices with one name, the first holds. */
  readonly choices = new Map<string, Choice[1]>();
  readonly facets: Facet[] = [];
  /** The name of every dimension, once. */
  readonly dimensions: string[];
  readonly values: boolean;
  readonly sequences: boolean;
  readonly strict: boolean;
  readonly hasAliases: boolean;
  readonly hasNoTtls: boolean;
  readonly dedupeHours: number;
  readonly keepDays: number | null;
  readonly keepHours: number | null;
  readonly keepMinutes: number | null;
  /** True for as long as the day is kept, or else a number of days. */
  readonly keepEvents: boolean | number;
  /** Whether details are also added up as they come, in cells and sequences. */
  readonly hasSummaries: boolean;
  /** Whether some events were recorded before there were summaries. Counters then say how many were not. */
  readonly hasLateSummaries: boolean;
  /** Whether anything is kept for only so long. */
  readonly hasRetention: boolean;
  /** The names of the choices that record a detail. */
  readonly recorded: string[];
  /** The counters of those. */
  readonly coverageFields: string[];
  /** Whether events have a value or props to read. */
  readonly hasDetails: boolean;

  constructor(choices: readonly Choice[]) {
    for (const choice of choices) {
      const [name, value] = [nameOfChoice(choice), choice[1]];
      if (this.choices.has(name)) continue;
      this.choices.set(name, value);
      if (Array.isArray(value)) this.facets.push(new Facet(value));
    }
    if (this.facets.length > MAX_FACETS)
      throw new RangeError(`dimensions may have ${MAX_FACETS} entries at most`);
    const isOn = (name: string): boolean => Boolean(this.choices.get(name));
    this.dimensions = [...new Set(this.facets.flatMap(({ dimensions }) => dimensions))];
    this.values = isOn("values");
    this.sequences = isOn("sequences");
    this.strict = isOn("strict");
    this.hasAliases = isOn("aliases");
    this.hasNoTtls = isOn("noTtls");
    this.dedupeHours = Number(this.choices.get("dedupeHours") ?? DEFAULT_DEDUPE_HOURS);
    this.keepDays = Number(this.choices.get("keepDays")) || null;
    this.keepHours = Number(this.choices.get("keepHours")) || null;
    this.keepMinutes = Number(this.choices.get("keepMinutes")) || null;
    this.keepEvents = (this.choices.get("keepEvents") ?? false) as boolean | number;
    this.hasSummaries = !isOn("onlyEvents");
    this.hasLateSummaries = isOn("summaries");
    this.hasRetention =
      this.keepDays !== null ||
      typeof this.keepEvents === "number" ||
      (this.hasSummaries && (this.keepHours ?? this.keepMinutes) !== null);
    this.recorded = [...this.choices.keys()].filter((name) => isOn(name) && !UNRECORDED.includes(name));
    this.coverageFields = this.recorded.map(coverageField);
    this.hasDetails = this.values || this.facets.length > 0;
  }

  equals(other: Features): boolean {
    return JSON.stringify([...this.choices]) === JSON.stringify([...other.choices]);
  }

  /** These options, less the entries of `dimensions` that the others lack. */
  narrowedTo(other: Features): Features {
    if (this.facets.every(({ choice }) => other.choices.has(choice))) return this;
    return new Features(
      [...this.choices].flatMap(([name, value]): Choice[] => {
        if (!Array.isArray(value)) return [[name, value]];
        return other.choices.has(name) ? [["dimensions", value]] : [];
      }),
    );
  }

  /** The smallest facet that has all of these dimensions, if there is one. */
  facetWith(dimensions: readonly string[]): Facet | undefined {
    if (dimensions.length === 0) return WHOLE;
    return this.facets
      .filter((each) => dimensions.every((name) => each.dimensions.includes(name)))
      .sort((a, b) => a.dimensions.length - b.dimensions.length)[0];
  }

  /** The option behind a recorded choice, as a message names it. */
  describe(name: string): string {
    const facet = this.facets.find(({ choice }) => choice === name);
    return facet ? `${facet.declaration} in dimensions` : name;
  }
}
