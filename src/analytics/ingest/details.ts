// Reads the parts of an event that only some options need: its value, and its props.

import { propOf, shown } from "../checks.js";
import { LARGEST_VALUE } from "../sums.js";
import type { AnalyticsEvent } from "../types.js";
import type { Batch } from "./batch.js";

function valueIn({ value }: AnalyticsEvent): number {
  if (typeof value === "number" && Math.abs(value) <= LARGEST_VALUE) return value;
  if (value === undefined || value === null) return Number.NaN;
  const limit = Number.isFinite(value) ? `, at most ${LARGEST_VALUE} from zero` : "";
  throw new TypeError(`value must be a finite number${limit}, not ${shown(value)}`);
}

function propIn(props: Record<string, unknown> | undefined, name: string): string {
  const given = props?.[name];
  if (typeof given === "string") return given;
  // A dimension may be called "constructor", which every object inherits.
  return props && name in Object.prototype && !Object.hasOwn(props, name)
    ? ""
    : propOf(given, `props.${name}`);
}

/** Requires: the batch has room for the row. */
export function putDetails(batch: Batch, row: number, event: AnalyticsEvent): void {
  const { values, dimensions, features } = batch;
  if (values) values[row] = valueIn(event);
  if (dimensions.length === 0) return;
  const props = (event.props ?? undefined) as Record<string, unknown> | undefined;
  if (props !== undefined && (typeof props !== "object" || Array.isArray(props)))
    throw new TypeError(`props must be an object, not ${shown(props)}`);
  for (let at = 0; at < dimensions.length; at++) {
    const { codes, labels } = dimensions[at];
    codes[row] = labels.codeOf(propIn(props, features.dimensions[at]));
  }
}
