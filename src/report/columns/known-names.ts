// What columns are usually called, and what the tools that export events call theirs.
import type { Role } from "../types.js";

/** mongoexport wraps ids, dates and long numbers in objects, as in `userId.$oid`. That is no part of the name. */
const MONGO_WRAPPERS = /(?:\.\$(?:oid|date|uuid|number(?:Long|Int|Double|Decimal)))+$/;

export const plainName = (name: string): string =>
  name
    .replace(MONGO_WRAPPERS, "")
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

const withIds = (nouns: string): string[] => nouns.split(" ").flatMap((noun) => [`${noun}id`, noun]);

export const ADDRESS_NAMES = ["ip", "ipaddress", "clientip", "remoteaddr", "remoteip"];

/** The headers in which a proxy names its client. Those that a CDN sets itself come first, since no visitor can forge them. */
export const FORWARDED_NAMES = [
  /(?:cfconnecting|trueclient|fastlyclient|flyclient|xazureclient)ip$|cloudfrontvieweraddress$/,
  /forwardedfor$|^xff$/,
  /x(?:real|client|clusterclient)ip$|xenvoyexternaladdress$|(?:^|^http|^cs|^request|headers)forwarded$/,
];
export const AGENT_NAME = /useragent$|^(?:agent|ua)$/;

/** Best first, as `plainName` spells them. */
export const USUAL_NAMES: Record<Role, string[]> = {
  user: [
    ...withIds("user customer visitor member account player client"),
    ..."uid distinctid username email deviceid anonymousid".split(" "),
    ...ADDRESS_NAMES,
  ],
  time: "timestamp datetime eventtime time ts eventtimestamp date eventdate createdat occurredat day when".split(
    " ",
  ),
  item: [...withIds("item product"), ..."sku stockcode itemname productname page path url".split(" ")],
  event: ["event", "eventname", "eventtype", "action"],
};

/** For each role, the tool's names, best first. */
export interface Tool extends Partial<Record<Role, string[]>> {
  /** A file is the tool's if it has every column of one of these lists. */
  marks: string[][];
  /** Two columns of users, of which a row may have either. */
  eitherUser?: [string, string];
  /** Set for a web server's log: the columns that may hold the peer's address. */
  peer?: string[];
  /** The column that names the part of the server which wrote a line. */
  logger?: string[];
  /** Columns that play no role, though their names suggest one. */
  ignored?: RegExp;
  /** Its times are in UTC, though they do not say so. */
  isUtc?: boolean;
}

const CADDY_PEER = ["request.client_ip", "request.remote_ip", "request.remote_addr"];
const TRAEFIK_PEER = ["ClientHost", "ClientAddr"];
const STRIPE_TIMES = ["Created date (UTC)", "Created (UTC)"];
const PAGE_NAMES = ["path", "url", "uri"];
const NGINX_PEER = ["remote_addr", "http_x_real_ip", "http_cf_connecting_ip", "http_x_forwarded_for"];

export const TOOLS = {
  GA4: { marks: [["user_pseudo_id"]], user: ["user_pseudo_id"], time: ["event_timestamp"] },
  Amplitude: {
    marks: [["amplitude_id"]],
    user: ["amplitude_id"],
    time: ["event_time"],
    item: ["event_properties.[Amplitude] Page Path"],
    ignored: /^data\./,
    isUtc: true,
  },
  PostHog: {
    marks: [["distinct_id", "timestamp", "event"]],
    user: ["distinct_id"],
    time: ["timestamp"],
    item: ["properties.$pathname", "$pathname", "properties.$current_url", "$current_url"],
  },
  Mixpanel: {
    marks: [["properties.distinct_id"], ["distinct_id", "insert_id"]],
    user: ["distinct_id", "properties.distinct_id"],
    time: ["time", "properties.time"],
    item: ["properties.current_url_path", "current_url_path", "properties.$current_url", "$current_url"],
  },
  Segment: {
    marks: [["anonymousId"]],
    eitherUser: ["userId", "anonymousId"],
    time: ["timestamp", "originalTimestamp"],
    item: ["properties.path", "context.page.path"],
  },
  Umami: {
    marks: [["website_id", "session_id", "url_path"]],
    user: ["session_id"],
    time: ["created_at"],
    item: ["url_path"],
    event: ["event_name"],
    ignored: /^event_?type$/i,
    isUtc: true,
  },
  Snowplow: {
    marks: [["collector_tstamp"]],
    eitherUser: ["domain_userid", "user_id"],
    user: ["domain_userid", "user_id", "network_userid"],
    time: ["derived_tstamp", "collector_tstamp"],
    item: ["page_urlpath"],
    event: ["event_name"],
    isUtc: true,
  },
  Shopify: {
    marks: [["Lineitem name", "Created at"]],
    user: ["Email", "Phone"],
    time: ["Created at"],
    item: ["Lineitem name", "Lineitem sku"],
    ignored: /^Device ID$/i,
  },
  Stripe: {
    marks: STRIPE_TIMES.map((time) => [time, "Amount"]),
    eitherUser: ["Customer ID", "Customer Email"],
    user: ["Customer ID", "Customer", "Customer Email"],
    time: STRIPE_TIMES,
  },
  Cloudflare: {
    marks: [
      ["ClientIP", "EdgeStartTimestamp"],
      ["ClientIP", "EdgeEndTimestamp"],
    ],
    peer: ["ClientIP"],
    user: ["ClientIP"],
    time: ["EdgeStartTimestamp", "EdgeEndTimestamp"],
    item: ["ClientRequestPath", "ClientRequestURI"],
  },
  "Google's load balancer": {
    marks: [["httpRequest.remoteIp", "httpRequest.requestUrl"]],
    peer: ["httpRequest.remoteIp"],
    user: ["httpRequest.remoteIp"],
    time: ["timestamp"],
    item: ["httpRequest.requestUrl"],
  },
  Caddy: {
    marks: CADDY_PEER.map((peer) => [peer, "request.uri"]),
    peer: CADDY_PEER,
    user: CADDY_PEER,
    item: ["request.uri"],
    logger: ["logger"],
  },
  Traefik: {
    marks: TRAEFIK_PEER.map((peer) => [peer, "RequestPath"]),
    peer: TRAEFIK_PEER,
    user: TRAEFIK_PEER,
    time: ["StartUTC", "StartLocal"],
    item: ["RequestPath"],
  },
  W3C: { marks: [["c-ip"]], peer: ["c-ip"], user: ["c-ip"], item: ["cs-uri-stem", "cs-uri"], isUtc: true },
  nginx: {
    marks: ["request", "request_uri", "uri", "time_local", "time_iso8601"].map((name) => [
      "remote_addr",
      name,
    ]),
    peer: NGINX_PEER,
    time: ["time_iso8601", "time_local", "msec"],
    item: ["request_uri", "uri", "request"],
  },
  "any server's log": {
    marks: ADDRESS_NAMES.flatMap((peer) =>
      ["status", "status_code"].flatMap((status) => PAGE_NAMES.map((page) => [peer, "method", status, page])),
    ),
    peer: ADDRESS_NAMES,
    item: PAGE_NAMES,
  },
  "web log": { marks: [], peer: ["client"], user: ["client"], time: ["time"] },
} satisfies Record<string, Tool>;

export function toolOf(names: string[]): Tool | undefined {
  const plain = new Set(names.map(plainName));
  return Object.values<Tool>(TOOLS).find(({ marks }) =>
    marks.some((all) => all.every((name) => plain.has(plainName(name)))),
  );
}
