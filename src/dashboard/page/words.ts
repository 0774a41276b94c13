// What the page calls things.

import { dimensionOf, type Filter } from "../filters.js";
import type { Outline } from "../protocol.js";

const TITLES = new Map([
  ["os", "OS"],
  ["url", "URL"],
]);

export const titleOf = (dimension: string): string =>
  TITLES.get(dimension) ?? dimension.replace(/^./u, (letter) => letter.toUpperCase());

export const itemWord = ({ hasPages }: Outline): string => (hasPages ? "page" : "item");

/** What stands for the events that have no value of a field. A visit to a web site with no source is a direct one. */
export const noneLabel = (field: string, { hasPages }: Outline): string =>
  hasPages && dimensionOf(field) === "source" ? "(direct)" : "(none)";

export const describeFilter = (
  { field, value, isNegated }: Filter,
  outline: Outline,
): [subject: string, verb: string, value: string] => [
  dimensionOf(field) ?? (field === "item" ? itemWord(outline) : field),
  isNegated ? "is not" : "is",
  value || noneLabel(field, outline),
];

/** On a site that gives visitors a new id each day, this says what follows from that for a figure. */
export const dailyVisitors = ({ hasDailyVisitors }: Outline, effect: string): string | false =>
  hasDailyVisitors && `Visitors who are not signed in get a new id each day, so ${effect}.`;
