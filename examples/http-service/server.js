// A small shop that counts its visitors, keeps the counts across restarts, and shows them at /dashboard.
//
//   node examples/http-service/server.js [data folder] [port]
//
// DASHBOARD_PASSWORD sets the dashboard's password. Without it, one is made up and printed.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Analytics } from "tallykv/analytics";
import { dashboardHandler } from "tallykv/http";
import { open } from "tallykv/node";
import { homePage, PRICES, productPage, thanksPage } from "./pages.js";

const [folder = "tallykv-data", port = "3000"] = process.argv.slice(2);
const CACHE_SECONDS = 60;
const YEAR_SECONDS = 365 * 86_400;

const db = await open(folder, { appendfsync: "always" });
const site = new Analytics({
  store: db,
  dimensions: ["language", "device"],
  values: true,
  strict: true,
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

async function shop({ method, url, headers }) {
  const user = /(?:^|; )visitor=([\da-f-]{36})(?:;|$)/.exec(headers.get("cookie") ?? "")?.[1] ?? randomUUID();
  const props = {
    language: /^[a-z]{2,3}\b/i.exec(headers.get("accept-language") ?? "")?.[0].toLowerCase(),
    device: /Mobi/.test(headers.get("user-agent") ?? "") ? "phone" : "desktop",
  };
  const cookie = `visitor=${user}; Max-Age=${YEAR_SECONDS}; Path=/; HttpOnly; SameSite=Lax`;
  const page = (html) =>
    new Response(html, { headers: { "content-type": "text/html; charset=utf-8", "set-cookie": cookie } });

  const item = new URL(url).pathname.slice(1);
  if (method === "GET" && item === "") {
    await site.track({ user, event: "home", props });
    const bestSellers = await cached("cache:best-sellers", () => site.top({ event: "buy", limit: 3 }));
    return page(homePage(await site.online(), bestSellers));
  }
  if (method === "GET" && PRICES.has(item)) {
    await site.track({ user, event: "view", item, props });
    return page(productPage(item));
  }
  if (method === "POST" && PRICES.has(item)) {
    await site.track({ user, event: "buy", item, value: PRICES.get(item), props });
    return page(thanksPage(item));
  }
  return new Response("Not found", { status: 404 });
}

const server = createServer(async ({ method, url, headers }, outgoing) => {
  try {
    const request = new Request(`http://localhost${url}`, { method, headers });
    const response = await (new URL(request.url).pathname === "/dashboard" ? dashboard : shop)(request);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  } catch (error) {
    console.error(error);
    outgoing.writeHead(500).end();
  }
});
server.listen(Number(port), "127.0.0.1", () => {
  if (!process.env.DASHBOARD_PASSWORD)
    console.log(`The password of /dashboard is ${password}, with any name`);
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
