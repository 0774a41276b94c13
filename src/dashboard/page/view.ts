// What the reader is looking at. All of it is in the URL's query, so that Back and links work.

import { parseDay } from "../../analytics/time/days.js";
import { dimensionOf, type Filter, filtersIn, isFilter, parameterOf } from "../filters.js";
import { GRAINS, type Grain, MAX_POINTS, type Outline, type Range } from "../protocol.js";
import { addDays, daysUpTo, lengthOf, periodsIn } from "../ranges.js";

const monthUpTo = (to: string): Range => ({ from: `${to.slice(0, 8)}01`, to });
const lastDays = (count: number) => (outline: Outline) => daysUpTo(outline.today, count);

/** A file's "today" is the day of its last event, so its labels differ. */
export const PRESETS: { name: string; label: string; inFiles?: string; of(outline: Outline): Range }[] = [
  { name: "today", label: "Today", inFiles: "Last day", of: lastDays(1) },
  {
    name: "yesterday",
    label: "Yesterday",
    inFiles: "The day before",
    of: ({ today }) => daysUpTo(addDays(today, -1), 1),
  },
  { name: "7d", label: "Last 7 days", of: lastDays(7) },
  { name: "30d", label: "Last 30 days", of: lastDays(30) },
  { name: "90d", label: "Last 90 days", of: lastDays(90) },
  { name: "365d", label: "Last 365 days", of: lastDays(365) },
  { name: "month", label: "This month", inFiles: "Last month", of: ({ today }) => monthUpTo(today) },
  {
    name: "last-month",
    label: "Last month",
    inFiles: "The month before",
    of: ({ today }) => monthUpTo(addDays(monthUpTo(today).from, -1)),
  },
  {
    name: "all",
    label: "All time",
    of: ({ firstDay, lastDay, today }) => ({ from: firstDay ?? today, to: lastDay ?? today }),
  },
];

function isRange({ from, to }: Range): boolean {
  try {
    return parseDay(from) <= parseDay(to);
  } catch {
    return false;
  }
}

export type Changes = Record<string, string | string[] | undefined>;

export class View {
  readonly params: URLSearchParams;
  /** A preset's name, or "custom". */
  readonly preset: string;
  readonly range: Range;
  readonly by: Grain;
  readonly filters: Filter[] = [];
  /** It changes whenever the same answers would be drawn otherwise. */
  readonly stamp: string;
  /** What the URL asks for that cannot be shown. */
  readonly faults: string[] = [];

  constructor(
    readonly query: string,
    readonly outline: Outline,
  ) {
    this.params = new URLSearchParams(query);
    const custom = { from: this.get("from"), to: this.get("to") };
    const preset = isRange(custom) ? undefined : this.#preset();
    this.preset = preset?.name ?? "custom";
    this.range = preset?.of(outline) ?? custom;
    if (preset && (custom.from || custom.to || ![preset.name, ""].includes(this.get("range")))) {
      this.faults.push(`The link's dates make no range, so this shows "${preset.label}".`);
    }
    this.by = GRAINS.find((by) => by === this.get("by") && this.allows(by)) ?? this.#usualGrain();
    for (const filter of filtersIn(this.params)) {
      const dimension = dimensionOf(filter.field);
      if (dimension === undefined || outline.dimensions.includes(dimension)) this.filters.push(filter);
      else this.faults.push(`This data has no "${dimension}", so the filter on it is left out.`);
    }
    this.stamp = JSON.stringify([query, this.range, { ...outline, now: outline.isLive || outline.now }]);
  }

  get(name: string): string {
    return this.params.get(name) ?? "";
  }

  allows(by: Grain): boolean {
    return (by !== "hour" || this.outline.keepHours !== null) && periodsIn(this.range, by) <= MAX_POINTS;
  }

  /** The query of this view with some parameters changed. Undefined removes one. */
  with(changes: Changes): string {
    const params = new URLSearchParams(this.params);
    for (const [name, value] of Object.entries(changes)) {
      params.delete(name);
      for (const each of [value ?? []].flat()) params.append(name, each);
    }
    return params.toString();
  }

  /** The changes that put these filters in place of the view's own. */
  filteredBy(filters: Filter[]): Changes {
    const names = [...[...this.params.keys()].filter(isFilter), ...filters.map(parameterOf)];
    const valuesOf = (name: string): string[] =>
      filters.filter((filter) => parameterOf(filter) === name).map(({ value }) => value);
    return Object.fromEntries(names.map((name) => [name, valuesOf(name)]));
  }

  isFilteredBy(field: string, value: string): boolean {
    return this.filters.some((each) => each.field === field && each.value === value && !each.isNegated);
  }

  /** The changes for a click on a row: it becomes the one value that its field must have, or stops being that. */
  toggled(field: string, value: string): Changes {
    const others = this.filters.filter((each) => each.field !== field || each.isNegated);
    const added = this.isFilteredBy(field, value) ? [] : [{ field, value, isNegated: false }];
    return this.filteredBy([...others, ...added]);
  }

  #preset(): (typeof PRESETS)[number] {
    const { isLive, firstDay, lastDay, today } = this.outline;
    const isActive = isLive && (lastDay === null || lastDay > addDays(today, -30));
    const usual = !isActive ? "all" : firstDay === today ? "today" : "30d";
    const named = (name: string) => PRESETS.filter((preset) => preset.name === name);
    return [...named(this.get("range")), ...named(usual)][0];
  }

  #usualGrain(): Grain {
    const days = lengthOf(this.range);
    const { keepHours, today } = this.outline;
    const hoursBack = 24 * lengthOf({ from: this.range.from, to: today });
    const hasHours = hoursBack <= (keepHours ?? 0) && this.outline.hasTimes;
    if (days <= 3 && hasHours && this.allows("hour")) return "hour";
    return days <= 120 ? "day" : days <= 730 ? "week" : "month";
  }
}
