// What a page sends. It comes from strangers, so every part is checked.

import { toText } from "../../bytes.js";
import { bodyOf } from "../body.js";
import { Refusal } from "../refusal.js";

const MAX_BODY_BYTES = 8192;
const LONGEST_PATH = 1000;
export const LONGEST_NAME = 200;
const LARGEST_VALUE = 1e12;

export interface Beacon {
  url: URL;
  referrer: URL | undefined;
  event: string;
  value: number | undefined;
  /** Only those that were asked for, and are not empty. */
  props: Map<string, string>;
}

export const PAGE_VIEW = "pageview";

const urlIn = (text: unknown): URL | undefined =>
  typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function nameIn(value: unknown, what: string): string {
  const isName = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  if (isName && String(value).length <= LONGEST_NAME) return String(value);
  throw new Refusal(`${what} must be text of at most ${LONGEST_NAME} characters`);
}

function objectIn(body: Uint8Array): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(toText(body));
    if (isObject(parsed)) return parsed;
  } catch {
    // The refusal below says what is wanted.
  }
  throw new Refusal("the body must be a JSON object");
}

export async function beaconIn(request: Request, propNames: readonly string[]): Promise<Beacon> {
  const given = objectIn(await bodyOf(request, MAX_BODY_BYTES));
  const [url, value, props] = [urlIn(given.url), given.value ?? undefined, given.props ?? {}];
  if (!url || url.pathname.length > LONGEST_PATH)
    throw new Refusal(`url must be the page's address, with a path of at most ${LONGEST_PATH} characters`);
  if (value !== undefined && !(typeof value === "number" && Math.abs(value) <= LARGEST_VALUE))
    throw new Refusal(`value must be a number, at most ${LARGEST_VALUE} from zero`);
  if (!isObject(props)) throw new Refusal("props must be an object");
  const named = propNames.filter((name) => Object.hasOwn(props, name) && (props[name] ?? "") !== "");
  return {
    url,
    referrer: urlIn(given.referrer),
    event: nameIn(given.event ?? "", "event") || PAGE_VIEW,
    value,
    props: new Map(named.map((name) => [name, nameIn(props[name], "each of props")])),
  };
}
