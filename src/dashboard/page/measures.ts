// The headline figures. Each is worked out in the same way from a range's totals and from one period's row.

import type { Outline, Totals } from "../protocol.js";
import { ratioOf } from "../scores.js";
import { amount, duration, figure, share } from "./format.js";

export interface Measure {
  /** Its name in the URL. */
  id: string;
  label: string;
  /** Its heading in a download, where a share is from 0 to 1. */
  head?: string;
  /** The question that gives its rows over time. */
  topic: "series" | "visits" | "retention";
  of(figures: Partial<Totals>): number | null | undefined;
  format(value: number | null | undefined): string;
  /** A change of a share is given in points. */
  isShare?: boolean;
  isBetterLow?: boolean;
}

export const NEW_USERS: Measure = {
  id: "new",
  label: "New users",
  topic: "series",
  of: ({ newUsers }) => newUsers,
  format: figure,
};

const MEASURES: Measure[] = [
  { id: "users", label: "Users", topic: "series", of: ({ users }) => users, format: figure },
  NEW_USERS,
  { id: "visits", label: "Visits", topic: "visits", of: ({ visits }) => visits, format: figure },
  { id: "events", label: "Events", topic: "series", of: ({ events }) => events, format: figure },
  {
    id: "bounces",
    label: "Bounce rate",
    topic: "visits",
    of: ({ bounces, visits }) => ratioOf(bounces, visits),
    format: share,
    isShare: true,
    isBetterLow: true,
  },
  {
    id: "duration",
    label: "Visit duration",
    head: "Visit duration (ms)",
    topic: "visits",
    of: (figures) => ratioOf(figures.duration, figures.visits),
    format: duration,
  },
  {
    id: "retention",
    label: "Next-day retention",
    topic: "retention",
    of: ({ returning, churned }) => ratioOf(returning, (returning ?? 0) + (churned ?? 0)),
    format: share,
    isShare: true,
  },
  { id: "sum", label: "Sum of values", topic: "series", of: ({ sum }) => sum, format: amount },
];

/** Those that a site can give. Where it has visits, new users are a line of the users' chart and need no tile. */
export function measuresFor({ counting, hasUsers, hasTimes, keepsEvents, values }: Outline): Measure[] {
  const isExact = hasUsers && counting !== "hll";
  const hasVisits = hasUsers && hasTimes && keepsEvents;
  const offered: Record<string, boolean> = {
    users: hasUsers,
    new: isExact && !hasVisits,
    events: true,
    retention: isExact,
    sum: values,
  };
  return MEASURES.filter(({ id, topic }) => (topic === "visits" ? hasVisits : offered[id]));
}

/** The measure that the chart shows, unless it shows the last hour. */
export function chartedIn(outline: Outline, wanted: string): Measure {
  const measures = measuresFor(outline);
  return measures.find(({ id }) => id === wanted) ?? measures[0];
}
