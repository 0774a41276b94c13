// Counts a site's visitors in a Durable Object. Set ORIGIN in wrangler.json, and PASSWORD as a secret.
//
//   /collect      the script for the site's pages, and where it sends their events
//   /             the dashboard
//   /snapshot     everything counted, as an RDB file, for merge.js; it takes the dashboard's password
import { DurableObject } from "cloudflare:workers";
import { Analytics } from "tallykv/analytics";
import { collectHandler, dashboardHandler } from "tallykv/http";
import { durableObjectStorage, open } from "tallykv/web";

export class Visitors extends DurableObject {
  // If opening fails, blockConcurrencyWhile resets the object, and the next request tries again.
  #opened = this.ctx.blockConcurrencyWhile(async () => {
    const { db } = await open(durableObjectStorage(this.ctx.storage));
    const dimensions = ["source", "campaign", "browser", "device", "country"];
    const site = new Analytics({ store: db, dimensions, keepDays: 30 });
    const collect = collectHandler(site, {
      origins: [this.env.ORIGIN],
      // Cloudflare sets this header, whatever the visitor sent.
      address: (request) => request.headers.get("cf-connecting-ip"),
      props: (request) => ({ country: request.cf?.country }),
    });
    return { db, collect, dashboard: dashboardHandler(site, { password: this.env.PASSWORD }) };
  });

  async fetch(request) {
    const { db, collect, dashboard } = await this.#opened;
    const { pathname } = new URL(request.url);
    // The response waits until the event is stored.
    if (pathname === "/collect") return collect(request);
    const response = await dashboard(request);
    return pathname === "/snapshot" && response.ok ? new Response(db.snapshot()) : response;
  }
}

export default {
  fetch: (request, env) => env.VISITORS.getByName("site").fetch(request),
};
