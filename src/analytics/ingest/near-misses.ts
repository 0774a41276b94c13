// An event may have fields of the caller's own. But one that is a near miss of a field which the event lacks is a slip,
// and ignoring it would count the event with no user, or on the wrong day.

import { shown } from "../checks.js";
import type { Features } from "../schema/features.js";
import type { AnalyticsEvent } from "../types.js";

type Field = keyof AnalyticsEvent;

/** By field: what else it is called, in lower case and with letters alone. */
const SYNONYMS: Record<Field, string[]> = {
  user: ["userid", "username", "uid", "visitor", "visitorid", "distinctid", "anonymousid"],
  item: ["itemid", "itemname"],
  event: ["eventname", "eventtype"],
  time: ["timestamp", "ts", "date", "datetime", "eventtime", "createdat"],
  value: ["eventvalue"],
  props: ["properties", "dimensions"],
  eventId: [],
};

/** The word, and the word with one letter left out or two swapped. */
const typosOf = (word: string): string[] =>
  Array.from(word, (letter, at) => [
    word.slice(0, at) + word.slice(at + 1),
    word.slice(0, at) + word.slice(at + 1, at + 2) + letter + word.slice(at + 2),
  ]).flat();

const MEANINGS = new Map(
  Object.entries(SYNONYMS).flatMap(([field, synonyms]) =>
    [...typosOf(field.toLowerCase()), ...synonyms].map((spelling) => [spelling, field as Field]),
  ),
);

export const lettersOf = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, "");

/** Programs use the same few names for every event, so each is looked at once. */
const known = new Map<string, Field | null>();
const MOST_KNOWN = 1000;

export function fieldLike(name: string): Field | null {
  let meant = known.get(name);
  if (meant === undefined) {
    if (known.size === MOST_KNOWN) known.clear();
    meant = MEANINGS.get(lettersOf(name)) ?? null;
    known.set(name, meant);
  }
  return meant;
}

export function isRead(field: string, features: Features): boolean {
  if (field === "value") return features.values;
  if (field === "props") return features.facets.length > 0;
  return Object.hasOwn(SYNONYMS, field);
}

/** The first field of the event that is a near miss, if it has one. */
export function nearMissIn(event: AnalyticsEvent, features: Features): string | undefined {
  for (const name in event) {
    if (name === "user" || name === "item" || name === "event" || name === "time") continue;
    if (name === "props" || name === "value") continue;
    const meant = fieldLike(name);
    if (meant && event[meant] === undefined && event[name as Field] !== undefined && isRead(meant, features))
      return name;
  }
  return undefined;
}

export function checkNearMisses(event: AnalyticsEvent, features: Features): void {
  const name = nearMissIn(event, features);
  if (name !== undefined)
    throw new TypeError(`An event has no field ${shown(name)}: did you mean ${shown(fieldLike(name))}?`);
}
