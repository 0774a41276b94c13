// A small shop that counts its visitors, keeps the counts across restarts, and shows them at /dashboard.
//
//   node examples/http-service/server.js [data folder] [port]
//
// DASHBOARD_PASSWORD sets the dashboard's password. Without it, one is made up and printed.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Analytics } from "tallykv/analytics";
import { collectHandler, dashboardHandler } from "tallykv/http";
import { open } from "tallykv/node";
import { homePage, PRICES, productPage, thanksPage } from "./pages.js";

const [folder = "tallykv-data", port = "3000"] = process.argv.slice(2);
const CACHE_SECONDS = 60;

const db = await open(folder, { appendfsync: "always" });
const site = new Analytics({
  store: db,
  dimensions: ["source", "browser", "device", "language"],
  values: true,
});

const server = createServer().listen(Number(port), "127.0.0.1");
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;

/** By request, the address that it came from. */
const addresses = new WeakMap();
const collect = collectHandler(site, {
  origins: [origin],
  address: (request) => addresses.get(request),
  props: ({ headers }) => ({
    language: /^[a-z]{2,3}\b/i.exec(headers.get("accept-language") ?? "")?.[0].toLowerCase(),
  }),
});
const password = process.env.DASHBOARD_PASSWORD ?? randomUUID();
const dashboard = dashboardHandler(site, { password, title: "The tea shop" });

/** The same engine serves as a cache. */
async function cached(key, compute) {
  const hit = db.get(key);
  if (hit !== null) return JSON.parse(hit);
  const value = await compute();
  db.set(key, JSON.stringify(value), "EX", CACHE_SECONDS);
  return value;
}

const page = (html) => new Response(html, { headers: { "content-type": "text/html; charset=utf-8" } });

async function respond(request) {
  const name = new URL(request.url).pathname.slice(1);
  if (name === "collect") return collect(request);
  if (name === "dashboard") return dashboard(request);
  if (PRICES.has(name)) return page(request.method === "POST" ? thanksPage(name) : productPage(name));
  if (name !== "") return new Response("Not found", { status: 404 });
  const bestSellers = await cached("cache:best-sellers", () => site.top({ event: "buy", limit: 3 }));
  return page(homePage(await site.online(), bestSellers));
}

server.on("request", async (incoming, outgoing) => {
  try {
    const { method, url, headers, socket } = incoming;
    const body = method === "POST" ? incoming : undefined;
    const request = new Request(origin + url, { method, headers, body, duplex: "half" });
    addresses.set(request, socket.remoteAddress);
    const response = await respond(request);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  } catch (error) {
    console.error(error);
    outgoing.writeHead(500).end();
  }
});
if (!process.env.DASHBOARD_PASSWORD) console.log(`The password of /dashboard is ${password}, with any name`);
console.log(`Listening on ${origin}`);
