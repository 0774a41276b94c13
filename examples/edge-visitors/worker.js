// Counts each day's unique visitors in a Durable Object.
//
//   POST /visit?visitor=ID    counts a visit today (UTC)
//   GET  /count?day=DAY       the day's unique visitors; DAY is such as 2026-12-01, and today by default
//   GET  /sketch?day=DAY      the day's HyperLogLog in Redis's bytes, for merge.js
import { DurableObject } from "cloudflare:workers";
import { durableObjectStorage, open } from "tallykv/web";

const KEEP_SECONDS = 30 * 86_400;

export class Visitors extends DurableObject {
  // If opening fails, blockConcurrencyWhile resets the object, and the next request tries again.
  #opened = this.ctx.blockConcurrencyWhile(() => open(durableObjectStorage(this.ctx.storage)));

  async visit(day, visitor) {
    const { db, save } = await this.#opened;
    // Most visits leave the sketch as it was, and then save() writes nothing.
    if (db.pfadd(`visitors:${day}`, visitor)) db.expire(`visitors:${day}`, KEEP_SECONDS, "NX");
    await save();
  }

  async count(day) {
    const { db } = await this.#opened;
    return db.pfcount(`visitors:${day}`);
  }

  async sketch(day) {
    const { db } = await this.#opened;
    return db.bytes.get(`visitors:${day}`);
  }
}

const refuse = (status, error) => Response.json({ error }, { status });

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    const visitors = env.VISITORS.getByName("site");
    const today = new Date().toISOString().slice(0, 10);
    const day = searchParams.get("day") ?? today;
    if (!/^\d{4}-\d\d-\d\d$/.test(day)) return refuse(400, "day must be such as 2026-12-01");

    switch (`${request.method} ${pathname}`) {
      case "POST /visit": {
        const visitor = searchParams.get("visitor");
        if (!visitor) return refuse(400, "visitor is missing");
        await visitors.visit(today, visitor);
        return Response.json({ day: today });
      }
      case "GET /count":
        return Response.json({ day, visitors: await visitors.count(day) });
      case "GET /sketch": {
        const sketch = await visitors.sketch(day);
        return sketch ? new Response(sketch) : refuse(404, `no visitors on ${day}`);
      }
      default:
        return refuse(404, "not found");
    }
  },
};
