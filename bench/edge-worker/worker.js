import { DurableObject } from "cloudflare:workers";
import { Analytics } from "tallykv/analytics";
import { durableObjectStorage, open } from "tallykv/web";

/** Generated. The ids are as long as UUIDs. */
const visit = (id) => ({ user: `${id}`.padStart(36, "visitor-"), item: `/page/${id % 500}`, event: "view" });

export class Site extends DurableObject {
  #storage = durableObjectStorage(this.ctx.storage);
  #opened;
  #site;

  async fill(users) {
    this.ctx.storage.sql.exec("CREATE TABLE events (user TEXT, item TEXT, event TEXT, time INTEGER)");
    this.#opened = await open(this.#storage);
    this.#site = new Analytics({ store: this.#opened.db, keepDays: 30 });
    await this.#site.trackAll(Array.from({ length: users }, (_, id) => visit(id)));
  }

  track(id) {
    return this.#site.track(visit(id));
  }

  insert(id) {
    const { user, item, event } = visit(id);
    this.ctx.storage.sql.exec("INSERT INTO events VALUES (?, ?, ?, ?)", user, item, event, Date.now());
  }

  async #trackUntil(isDone) {
    for (let id = 0; !isDone(await this.ctx.storage.get("tallykv:header")); id++) {
      await this.track(id);
      await this.#opened.save();
    }
  }

  /** It stops a few events before the compaction. */
  lengthenLog() {
    return this.#trackUntil(
      ({ baseBytes, logBytes }) => logBytes + 4000 >= Math.max(baseBytes / 5, 2 ** 18 - baseBytes),
    );
  }

  emptyLog() {
    return this.#trackUntil(({ logBytes }) => logBytes < 4000);
  }

  async reopen() {
    (await open(this.#storage)).db.close();
  }
}

export default {
  /** Takes /object/method/number. */
  async fetch(request, env) {
    const [, object, method, number] = new URL(request.url).pathname.split("/");
    return Response.json((await env.SITES.getByName(object)[method](Number(number))) ?? null);
  },
};
