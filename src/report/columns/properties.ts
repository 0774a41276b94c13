// A table or a Parquet file cannot nest freely, so PostHog and others put an event's properties in one column, as JSON.
import { parseObject } from "../formats/json-lines.js";
import type { Layout } from "../types.js";
import { plainName } from "./known-names.js";
import { termOf } from "./terms.js";

const ROWS_SAMPLED = 1000;
const MOST_PROPERTIES = 1000;

/** Adds a column, such as `properties.$pathname`, for each property that the first rows have. */
export async function withProperties<T extends Layout>(layout: T): Promise<T> {
  const field = layout.terms
    ? -1
    : layout.names.findIndex((name) => /^(event)?properties$/.test(plainName(name)));
  if (field < 0) return layout;
  const objects = (await layout.sample(field))
    .slice(0, ROWS_SAMPLED)
    .map((text) => parseObject(text.trim()) ?? {});
  const keys = [...new Set(objects.flatMap(Object.keys))].slice(0, MOST_PROPERTIES);
  return {
    ...layout,
    names: [...layout.names, ...keys.map((key) => `${layout.names[field].trim()}.${key}`)],
    terms: [
      ...layout.names.map((_, at) => [termOf(at)]),
      ...keys.map((key) => [termOf(field, ["property", key])]),
    ],
  };
}
