// A column is worked out from a row's fields by a list of terms, of which the first that gives a name counts:
//
//   visitor  =  forwarded(X-Forwarded-For), if the peer is private   or else   peer(remote_addr)
//
// A term looks at one field, so it is worked out once for each distinct text of that field, and never for each row.

import { firstAddress, isPrivate, peerIn } from "../formats/logs/addresses.js";
import { isAsset, isCrawler, pathOf } from "../formats/logs/requests.js";
import { forwardedAfter, hostsOf } from "../formats/logs/web-log-fields.js";
import { isPlaceholder, isRounded, userId } from "./names.js";

function propertyIn(text: string, key: string): string {
  try {
    const value: unknown = JSON.parse(text)[key];
    return typeof value === "object" || value === undefined ? "" : String(value);
  } catch {
    return "";
  }
}

const READINGS = {
  path: pathOf,
  peer: peerIn,
  forwarded: firstAddress,
  userId,
  property: propertyIn,
  peerAmongHosts: (text: string, peerAt: string): string => hostsOf(text, Number(peerAt))?.peer ?? "",
  forwardedAmongHosts: (text: string, peerAt: string): string =>
    hostsOf(text, Number(peerAt))?.forwarded ?? "",
  forwardedAfter,
} satisfies Record<string, (text: string, argument: string) => string>;

/** It goes by name, so that a term can be sent to another thread. */
export type Reading = readonly [name: keyof typeof READINGS, argument?: string];

/** What may be said of a row. The first three skip it, and those up to `ASSET` may leave it out. */
export const NOT_UTF8 = 1;
export const NESTED = 2;
export const NO_HOSTS = 4;
export const NO_PEER = 8;
export const NO_PAGE = 16;
export const OTHER_LOGGER = 32;
export const CRAWLER = 64;
export const ASSET = 128;
export const PRIVATE = 256;
export const FORWARDED = 512;
export const PLACEHOLDER = 1024;
export const ROUNDED = 2048;

const TESTS: [mark: number, test: (name: string) => boolean][] = [
  [NO_HOSTS, (text) => text !== "" && hostsOf(text, 0) === undefined],
  [NO_PEER, (text) => text === ""],
  [NO_PAGE, (text) => text === ""],
  [OTHER_LOGGER, (text) => !text.startsWith("http.log.access")],
  [CRAWLER, isCrawler],
  [ASSET, isAsset],
  [PRIVATE, isPrivate],
  [FORWARDED, (text) => text !== ""],
  [PLACEHOLDER, isPlaceholder],
  [ROUNDED, isRounded],
];

export interface Term {
  readonly field: number;
  readonly readings: readonly Reading[];
  /** The marks that its name is tested for. */
  readonly marks?: number;
  /** It counts only if the column's last term has these marks. */
  readonly needs?: number;
}

export const termOf = (field: number, ...readings: Reading[]): Term => ({ field, readings });

export const thenRead = (terms: readonly Term[], reading: Reading): Term[] =>
  terms.map((term) => ({ ...term, readings: [...term.readings, reading] }));

export const markedBy = (terms: readonly Term[], marks: number): Term[] =>
  terms.map((term) => ({ ...term, marks: (term.marks ?? 0) | marks }));

export function readTerm({ readings }: Term, fieldText: string): string {
  let text = fieldText;
  for (let at = 0; at < readings.length; at++) text = READINGS[readings[at][0]](text, readings[at][1] ?? "");
  return text;
}

/** Whether the term leaves a plain text as it is, with no mark. assembly/scan/plain.ts says what that is. */
export const keepsPlainTexts = ({ readings, marks = 0 }: Term): boolean =>
  readings.every(([name]) => name === "userId") && (marks & ~(PLACEHOLDER | ROUNDED)) === 0;

/** Gives a function that tells which of the term's marks a name has. */
export function markerOf({ marks = 0 }: Term): (name: string) => number {
  const tests = TESTS.filter(([mark]) => marks & mark);
  return (name) => {
    let found = 0;
    for (let at = 0; at < tests.length; at++) if (tests[at][1](name)) found |= tests[at][0];
    return found;
  };
}

/** Why a row with these marks is no event, if it is none. */
export function exclusionOf(marks: number): "otherLines" | "crawlers" | "assets" | undefined {
  if (marks & OTHER_LOGGER || (marks & NO_PEER && marks & NO_PAGE)) return "otherLines";
  return marks & CRAWLER ? "crawlers" : marks & ASSET ? "assets" : undefined;
}
