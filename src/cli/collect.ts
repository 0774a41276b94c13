import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { parseArgs } from "node:util";
import { Analytics } from "../analytics/analytics.js";
import { MINUTE } from "../analytics/time/days.js";
import type { Subject } from "../dashboard/subject.js";
import { Collector, WEB_DIMENSIONS } from "../http/collect/collector.js";
import { originIn } from "../http/collect/index.js";
import { handlerFor } from "../http/dashboard.js";
import { connections } from "../http/password.js";
import { endpoint } from "../node/server/access.js";
import { checkedAddress, refusalOfHost } from "./dashboard-server.js";
import { listenForHttp } from "./http-server.js";
import { NETWORK_FLAGS, NETWORK_USAGE, networkIn } from "./network.js";
import { UsageError } from "./usage-error.js";
import { openWritableStore, STORE_FLAGS, STORE_USAGE } from "./writable-store.js";

const PATH = "/collect";

export const collectUsage = `Usage: tallykv collect --origin URL --dir DIR | --redis URL [OPTIONS]

Counts a site's visitors at ${PATH}, and shows them at /, until SIGINT or SIGTERM.
It prints the script tag to put in the site's pages.

Site:
  --origin URL           such as https://example.com (repeatable)
  --url URL              where browsers reach this server, for the script tag
  --trust-proxy          take visitors' addresses from X-Forwarded-For; needs a password
  --tz ZONE              where a new store's days start, such as Europe/Paris (default UTC)
  --keep-days N          delete older days, from now on
  --dimension NAME       a prop of your own events to break down by (repeatable)

${STORE_USAGE}

${NETWORK_USAGE}
`;

const TEXT = { type: "string" } as const;
const TEXTS = { type: "string", multiple: true } as const;
const OPTIONS = {
  ...STORE_FLAGS,
  ...NETWORK_FLAGS,
  origin: TEXTS,
  url: TEXT,
  "trust-proxy": { type: "boolean" },
  tz: TEXT,
  "keep-days": TEXT,
  dimension: TEXTS,
} as const;

const note = (text: string): void => void process.stderr.write(`${text}\n`);

function originFor(flag: string, text: string): string {
  try {
    return originIn(text);
  } catch {
    throw new UsageError(`${flag} takes a scheme and a host, such as https://example.com`);
  }
}

function parse(argv: string[]) {
  const { values, tokens } = parseArgs({ args: argv, options: OPTIONS, tokens: true });
  for (const token of tokens)
    if (token.kind === "option" && token.value === "")
      throw new UsageError(`--${token.name} must not be empty`);
  const network = networkIn(values);
  if (!values.origin) throw new UsageError("name the site with --origin, such as https://example.com");
  if (values["trust-proxy"] && !network.password)
    throw new UsageError("--trust-proxy needs a password, since the proxy lets others reach the dashboard");
  if (!/^[1-9]\d*$/.test(values["keep-days"] ?? "1"))
    throw new UsageError("--keep-days takes a number of days");
  const url = values.url && originFor("--url", values.url);
  if (url) network.allowedHosts.push(new URL(url).hostname);
  return { values, network, url, origins: values.origin.map((origin) => originFor("--origin", origin)) };
}

/** Only the last address in the header is the proxy's own word. The sender may have written the others. */
function addressReader(trustsProxy: boolean): (request: Request) => string | undefined {
  let hasWarned = false;
  return (request) => {
    const forwarded = request.headers.get("x-forwarded-for")?.split(",").at(-1)?.trim();
    if (forwarded && trustsProxy) return forwarded;
    if (forwarded && !hasWarned)
      note("A request names a forwarded address, which is ignored. Behind a proxy, add --trust-proxy.");
    hasWarned ||= Boolean(forwarded);
    return (connections.get(request) as Socket).remoteAddress;
  };
}

/** nginx adds no header unless it is told to, but it speaks HTTP/1.0 then. */
const isThroughProxy = ({ headers, httpVersion }: IncomingMessage): boolean =>
  httpVersion === "1.0" ||
  Object.keys(headers).some((name) => /^(x-forwarded-|(forwarded|via|x-real-ip)$)/.test(name));

const isForCollector = (url = ""): boolean => url.split("?")[0] === PATH;

export async function collectCommand(argv: string[]): Promise<void> {
  const { values, network, url, origins } = parse(argv);
  const address = await checkedAddress(network);
  const store = await openWritableStore(values);
  let timer: NodeJS.Timeout | undefined;
  try {
    const site = new Analytics({
      ...store.options,
      ...(values.tz && { timeZone: values.tz }),
      dimensions: [...new Set([...WEB_DIMENSIONS, ...(values.dimension ?? [])])],
      values: true,
    });
    if (values["keep-days"]) await site.configure({ keepDays: Number(values["keep-days"]) });
    const collector = new Collector(site, {
      origins,
      address: addressReader(values["trust-proxy"] ?? false),
    });
    await collector.today();
    // The last day's key is destroyed even if no visitor comes.
    timer = setInterval(() => collector.today().catch((error) => process.emitWarning(error)), MINUTE);

    const subject: Subject = { site, title: new URL(origins[0]).host };
    const dashboard = handlerFor(subject, network.password ?? null);
    function refusalOf(incoming: IncomingMessage): string | undefined {
      if (isForCollector(incoming.url)) return undefined;
      if (!network.password && isThroughProxy(incoming))
        return "Behind a proxy, the dashboard needs a password. See --password.";
      return refusalOfHost(incoming, network);
    }
    const server = await listenForHttp(
      (request, target) => (isForCollector(target) ? collector.respond(request) : dashboard(request)),
      address,
      network.port,
      "--port",
      refusalOf,
    );
    for (const signal of ["SIGINT", "SIGTERM"])
      process.once(signal, () => server.close().closeAllConnections());
    const own = `http://${endpoint(address, (server.address() as AddressInfo).port)}`;
    subject.setup = `<script defer src="${url ?? own}${PATH}"></script>`;
    process.stdout.write(
      `Put this in each page's <head>:\n\n  ${subject.setup}\n\nThe dashboard is at ${own}/\n`,
    );
    await once(server, "close");
  } finally {
    clearInterval(timer);
    store.close();
  }
}
