// What a request in a web log was for, and whether a person made it.

const REQUEST_LINE = /^[A-Za-z-]+ ([^\s?]+)/;
/** A request to a proxy names the host too. */
const ORIGIN = /^(?:https?|wss?):\/\/[^/?]+/;
/** Styles, scripts, images and fonts, which a browser fetches by itself. Documents and downloads are not among them. */
const ASSET =
  /\.(?:css|[cm]?js|map|wasm|png|apng|jpe?g|gif|svgz?|webp|avif|bmp|ico|cur|woff2?|[ot]tf|eot|webmanifest)$|^\/_next\/(?:image$|static\/)/i;
/** How a crawler that no list has yet declares itself. Cubot makes telephones. */
const DECLARATION = /(?<!cu)bot(?:[/;)]|$|\s+v?\d)|crawler|spider/i;
/** The list counts these among HTTP libraries, though no app is built on them. */
const CRAWLING_TOOL = /crawl|scrapy|httrack|bot/i;

/** From a path with its query, a whole URL or a request line. */
export function pathOf(text: string): string {
  const target = text[0] === "/" ? text : (REQUEST_LINE.exec(text)?.[1] ?? text);
  const query = target.indexOf("?");
  const path = query < 0 ? target : target.slice(0, query);
  return path[0] === "/" ? path : path === "-" ? "" : path && (path.replace(ORIGIN, "") || "/");
}

export const isAsset = (path: string): boolean => ASSET.test(path.trim());

let knownCrawlers: RegExp | undefined;

/** Call this before `isCrawler`. The list is large, so only a log with user agents loads it. */
export async function loadCrawlers(): Promise<void> {
  if (knownCrawlers) return;
  const list: { pattern: string; tags?: string[] }[] = (await import("crawler-user-agents")).default;
  const crawlers = list.filter(
    ({ pattern, tags }) => !tags?.includes("http-library") || CRAWLING_TOOL.test(pattern),
  );
  knownCrawlers = new RegExp(crawlers.map(({ pattern }) => pattern).join("|"));
}

const LONGEST_AGENT = 1000;

export function isCrawler(field: string): boolean {
  if (field === "") return false;
  // IIS writes a space as a plus, and CloudFront as an escape.
  const agent = (field.includes(" ") ? field : field.replace(/%20|(?<!\+)\+/g, " ")).slice(0, LONGEST_AGENT);
  return DECLARATION.test(agent) || (knownCrawlers as RegExp).test(agent);
}
