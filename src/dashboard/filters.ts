// Filters as a query string spells them, in the page's own URL and in its questions alike:
//
//   event=buy   item=/pricing   where.country=FR     only the events with this value
//   not.event=buy   not.where.country=FR             all others
//   where.country=                                   the events that have none
//
// A field that is given twice takes either value, or under `not.` neither.

import type { Conditions, Names } from "../analytics/types.js";

export const WHERE = "where.";
const NOT = "not.";

export interface Filter {
  /** "event", "item", or `WHERE` and a dimension's name. */
  field: string;
  value: string;
  isNegated: boolean;
}

const fieldOf = (parameter: string): string =>
  parameter.startsWith(NOT) ? parameter.slice(NOT.length) : parameter;

export const dimensionOf = (field: string): string | undefined =>
  field.startsWith(WHERE) ? field.slice(WHERE.length) : undefined;

export function isFilter(parameter: string): boolean {
  const field = fieldOf(parameter);
  return field === "event" || field === "item" || field.startsWith(WHERE);
}

export const filtersIn = (params: URLSearchParams): Filter[] =>
  [...params]
    .filter(([name]) => isFilter(name))
    .map(([name, value]) => ({ field: fieldOf(name), value, isNegated: name.startsWith(NOT) }));

export const parameterOf = ({ field, isNegated }: Filter): string => (isNegated ? NOT + field : field);

/** The filters as `Analytics` takes them. */
export function conditionsOf(filters: Filter[]): Conditions {
  function namesOf(field: string): Names {
    const [wanted, unwanted] = [false, true].map((isNegated) =>
      filters
        .filter((filter) => filter.field === field && filter.isNegated === isNegated)
        .map(({ value }) => value || null),
    );
    return wanted.length > 0 ? wanted.filter((name) => !unwanted.includes(name)) : { not: unwanted };
  }
  const fields = [...new Set(filters.map(({ field }) => field))];
  const dimensions = fields.flatMap((field) => dimensionOf(field) ?? []);
  return {
    ...(fields.includes("event") && { event: namesOf("event") }),
    ...(fields.includes("item") && { item: namesOf("item") }),
    where: Object.fromEntries(dimensions.map((name) => [name, namesOf(WHERE + name)])),
  };
}
