// Counts visitors and pages in a Durable Object.
//
//   POST /visit?visitor=ID&page=PATH    counts a visit now
//   GET  /count?day=DAY                 the day's unique visitors; DAY is such as 2026-12-01, and today (UTC) by default
//   GET  /snapshot                      everything counted, as an RDB file, for merge.js
import { DurableObject } from "cloudflare:workers";
import { Analytics } from "tallykv/analytics";
import { durableObjectStorage, open } from "tallykv/web";

export class Visitors extends DurableObject {
  // If opening fails, blockConcurrencyWhile resets the object, and the next request tries again.
  #opened = this.ctx.blockConcurrencyWhile(async () => {
    const { db } = await open(durableObjectStorage(this.ctx.storage));
    return { db, site: new Analytics({ store: db, keepDays: 30, strict: true }) };
  });

  async visit(user, item, time) {
    const { site } = await this.#opened;
    // The response waits until the event is stored.
    await site.track({ user, item, event: "view", time });
  }

  async count(day) {
    const { site } = await this.#opened;
    return site.uniques({ from: day, to: day });
  }

  async snapshot() {
    const { db } = await this.#opened;
    return db.snapshot();
  }
}

const refuse = (status, error) => Response.json({ error }, { status });

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    const visitors = env.VISITORS.getByName("site");
    const now = new Date();
    const today = now.toISOString().slice(0, 10);

    switch (`${request.method} ${pathname}`) {
      case "POST /visit": {
        const visitor = searchParams.get("visitor");
        if (!visitor) return refuse(400, "visitor is missing");
        await visitors.visit(visitor, searchParams.get("page"), now.getTime());
        return Response.json({ day: today });
      }
      case "GET /count": {
        const day = searchParams.get("day") ?? today;
        if (!new Date(day).toJSON()?.startsWith(`${day}T`))
          return refuse(400, "day must be such as 2026-12-01");
        return Response.json({ day, visitors: await visitors.count(day) });
      }
      case "GET /snapshot":
        return new Response(await visitors.snapshot());
      default:
        return refuse(404, "not found");
    }
  },
};
