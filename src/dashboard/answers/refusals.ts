// The library refuses a question in the words of its options, which mean nothing to someone who only reads the page.

import { NotCoveredError } from "../../analytics/errors.js";
import { Refusal } from "../protocol.js";
import type { Known } from "./outline.js";

const LACKS: Record<string, string | undefined> = {
  dimensions: "This site does not record that property.",
  values: "This site records no values.",
  keepHours: "This site does not count by the hour.",
  keepMinutes: "This site does not count by the minute.",
  sequences: "This site does not keep the order of events.",
};

function reasonFor({ option, firstDay }: NotCoveredError): string {
  if (firstDay) return `This detail is known only from ${firstDay} on. Pick a later range to see it.`;
  return LACKS[option] ?? "This site keeps only totals, and they cannot answer this with these filters.";
}

/** Gives undefined for a failure of the store. The library's own limits are a `RangeError`, which no client throws. */
export function refusalFor(cause: unknown): Refusal | undefined {
  if (cause instanceof NotCoveredError) return new Refusal(reasonFor(cause), { cause });
  return cause instanceof RangeError ? new Refusal("This is too much to work out.", { cause }) : undefined;
}

export function requireExactUsers({ counting }: Known): void {
  if (counting === "hll") throw new Refusal("This site only estimates its users, so it cannot follow them.");
}
