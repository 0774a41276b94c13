// From a page's request to an event.

import Bowser from "bowser";
import type { Analytics } from "../../analytics/analytics.js";
import { spaceOf } from "../../analytics/internals.js";
import { allFinished } from "../../analytics/lists.js";
import type { Namespace } from "../../analytics/schema/namespace.js";
import type { Counting, Name } from "../../analytics/types.js";
import { isCrawler, loadCrawlers } from "../../report/formats/logs/requests.js";
import { Refusal } from "../refusal.js";
import { type Beacon, beaconIn, LONGEST_NAME, PAGE_VIEW } from "./beacon.js";
import { CollectorDay, type Source } from "./day.js";
import { MOST_EVENTS_A_MINUTE, RateLimit } from "./rate.js";
import { scriptFor } from "./script.js";

type OfRequest<T> = (request: Request) => T | Promise<T>;

export interface CollectOptions {
  /** The sites whose pages may send events, such as "https://example.com". */
  origins: readonly string[];
  /** The visitor's IP address. Take it from a header only if your own proxy sets that. */
  address: OfRequest<string | null | undefined>;
  /** The id of a visitor who is signed in. Everyone else is a new user each day. */
  user?: OfRequest<Name | undefined>;
  /** More props, such as a country. They outrank those that the page sends. */
  props?: OfRequest<Record<string, unknown> | null | undefined>;
}

const SOURCE_DIMENSIONS = ["source", "medium", "campaign"];
export const WEB_DIMENSIONS = [...SOURCE_DIMENSIONS, "browser", "os", "device"];

const MOST_NEW_EVENTS = 100;
const MOST_NEW_PAGES = 10_000;
const MOST_NEW_VALUES = 1000;
const LONGEST_AGENT = 500;
const KNOWN_BROWSERS = Object.values(Bowser.BROWSER_MAP);

const withoutWww = (host: string): string => host.replace(/^www\./, "");

export class Collector {
  readonly #space: Namespace;
  readonly #hosts: Set<string>;
  readonly #script: string;
  readonly #rate = new RateLimit();
  #day: CollectorDay | undefined;

  /** Requires: the origins are spelt as a browser spells them. */
  constructor(
    private readonly site: Analytics<Counting>,
    private readonly options: CollectOptions,
  ) {
    this.#space = spaceOf(site);
    this.#hosts = new Set(options.origins.map((origin) => withoutWww(new URL(origin).host)));
    this.#script = scriptFor(options.user || options.props ? "include" : "omit");
  }

  /** It also destroys the last day's key, if that is still there. */
  async today(): Promise<CollectorDay> {
    const number = this.#space.zone.dayOf(this.#space.now());
    if (!this.#day || this.#day.number < number) this.#day = await CollectorDay.open(this.#space, number);
    return this.#day;
  }

  async respond(request: Request): Promise<Response> {
    const { method } = request;
    if (method === "GET" || method === "HEAD") {
      const headers = {
        "cache-control": "public, max-age=3600",
        "content-type": "text/javascript; charset=utf-8",
        "cross-origin-resource-policy": "cross-origin",
        "x-content-type-options": "nosniff",
      };
      return new Response(method === "GET" ? this.#script : null, { headers });
    }
    const origin = request.headers.get("origin") ?? "";
    const isListed = this.options.origins.includes(origin);
    const headers = {
      allow: "GET, HEAD, POST, OPTIONS",
      vary: "origin",
      ...(isListed && {
        "access-control-allow-origin": origin,
        "access-control-allow-credentials": "true",
        "access-control-allow-headers": "content-type",
      }),
    };
    try {
      if (method !== "POST" && method !== "OPTIONS") throw new Refusal("events come by POST", 405);
      if (!isListed) throw new Refusal("the request's origin is not one of the site's", 403);
      if (method === "POST") await this.#record(request);
      return new Response(null, { status: method === "POST" ? 202 : 204, headers });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, reason } = error;
      return Response.json(
        { error: reason },
        { status, headers: { ...headers, ...(status === 429 && { "retry-after": "60" }) } },
      );
    }
  }

  async #record(request: Request): Promise<void> {
    const { options } = this;
    const space = this.#space;
    const address = await options.address(request);
    // With no address, all who have one browser would count as one visitor.
    if (typeof address !== "string" || address === "")
      throw new TypeError("collectHandler's address gave no address");
    if (!this.#rate.allows(address, space.now()))
      throw new Refusal(`an address may send ${MOST_EVENTS_A_MINUTE} events a minute`, 429);
    if (!space.isOpen) await space.open("read");
    const { dimensions, values } = space.features;
    const beacon = await beaconIn(
      request,
      dimensions.filter((name) => !WEB_DIMENSIONS.includes(name)),
    );
    if (!options.origins.includes(beacon.url.origin))
      throw new Refusal("the page is not one of the site's", 403);
    const agent = (request.headers.get("user-agent") ?? "").slice(0, LONGEST_AGENT);
    await loadCrawlers();
    if (isCrawler(agent)) return;

    const day = await this.today();
    const visitor = await day.visitorFor(address, agent);
    const given = await this.#propsOf(beacon, agent, day, visitor);
    const own = (await options.props?.(request)) ?? {};
    const props = dimensions.map(async (name) => [
      name,
      (Object.hasOwn(own, name) ? own[name] : undefined) ??
        (await day.admit(`props.${name}`, given.get(name) ?? "", MOST_NEW_VALUES)),
    ]);
    const recorded = Object.fromEntries(await allFinished(props));
    await this.site.track({
      user: String((await options.user?.(request)) ?? "") || visitor,
      event: beacon.event === PAGE_VIEW ? PAGE_VIEW : await day.admit("event", beacon.event, MOST_NEW_EVENTS),
      item: await day.admit("item", beacon.url.pathname, MOST_NEW_PAGES),
      value: values ? beacon.value : undefined,
      props: dimensions.length > 0 ? recorded : undefined,
    });
  }

  async #propsOf(
    beacon: Beacon,
    agent: string,
    day: CollectorDay,
    visitor: string,
  ): Promise<Map<string, string | undefined>> {
    const space = this.#space;
    const hasSources = SOURCE_DIMENSIONS.some((name) => space.features.dimensions.includes(name));
    const source = hasSources ? await day.sourceFor(visitor, this.#sourceOf(beacon), space.now()) : undefined;
    const parsed = agent === "" ? undefined : Bowser.parse(agent);
    return new Map([
      ...beacon.props,
      ...SOURCE_DIMENSIONS.map((name, at) => [name, source?.[at]] as const),
      // For a browser that it does not know, the library gives a part of the agent, which must not be stored.
      ["browser", KNOWN_BROWSERS.find((name) => name === parsed?.browser.name)],
      ["os", parsed?.os.name],
      ["device", parsed?.platform.type],
    ]);
  }

  #sourceOf({ url, referrer }: Beacon): Source | undefined {
    const [source, medium, campaign] = SOURCE_DIMENSIONS.map(
      (name) => url.searchParams.get(`utm_${name}`) ?? "",
    );
    const host = referrer && !this.#hosts.has(withoutWww(referrer.host)) ? withoutWww(referrer.hostname) : "";
    const parts = [source || host, medium, campaign].map((part) => part.slice(0, LONGEST_NAME));
    return parts.some(Boolean) ? (parts as Source) : undefined;
  }
}
