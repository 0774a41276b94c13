import { Analytics } from "../../analytics/analytics.js";
import { checkFields, shown } from "../../analytics/checks.js";
import type { Counting } from "../../analytics/types.js";
import { type CollectOptions, Collector } from "./collector.js";

export type { CollectOptions };

/** As a browser spells it. */
export function originIn(given: unknown): string {
  const url = typeof given === "string" && URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new TypeError(`An origin is a scheme and a host, such as "https://example.com", not ${shown(given)}`);
}

/** Serves a script that counts a site's pages, and records what it sends. It answers at whatever path it is given requests for. */
export function collectHandler(
  site: Analytics<Counting>,
  options: CollectOptions,
): (request: Request) => Promise<Response> {
  if (!(site instanceof Analytics)) throw new TypeError("collectHandler takes an Analytics first");
  checkFields(options, "collectHandler", ["origins", "address", "user", "props"]);
  const { origins, address, user = address, props = address } = options;
  if (!Array.isArray(origins) || origins.length === 0)
    throw new TypeError('collectHandler needs a list of origins, such as ["https://example.com"]');
  for (const [name, given] of Object.entries({ address, user, props }))
    if (typeof given !== "function") throw new TypeError(`${name} must be a function of the request`);
  const collector = new Collector(site, { ...options, origins: origins.map(originIn) });
  return (request) => collector.respond(request);
}
