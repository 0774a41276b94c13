import { DurableObject } from "cloudflare:workers";
import { ReplyError, Tally } from "tallykv";
import { Analytics } from "tallykv/analytics";
import { durableObjectStorage, open } from "tallykv/web";
import { runChecks } from "../checks.js";
import * as format1 from "../web/format-1.js";
import { noise, scenarios, watched } from "../web/scenarios.js";

const shared = new Tally();
shared.set("requests", 100);

export class SqliteObject extends DurableObject {
  #storage = durableObjectStorage(this.ctx.storage);

  check() {
    return runChecks({ Tally, ReplyError, Analytics });
  }

  scenario(name) {
    return scenarios[name].run(open, this.#storage);
  }

  async format1() {
    await this.ctx.storage.put(Object.fromEntries(format1.records));
    return format1.read((await open(this.#storage)).db);
  }

  /** Saves more than one value of either back end holds. */
  async write(state, storage = this.#storage) {
    const { db, save } = await open(storage);
    db.mset({ state, large: noise(3_000_000) });
    await save();
    return state;
  }

  writeAndStall(state) {
    let puts = 0;
    const stalling = watched(this.#storage, () => {
      if (++puts < 2) return;
      console.log("stalled in a save");
      return scheduler.wait(60_000);
    });
    return this.write(state, stalling);
  }

  #counter;

  /** It does not wait for a save. The filler brings a compaction every few calls. */
  async count() {
    this.#counter ??= this.ctx.blockConcurrencyWhile(() => open(this.#storage));
    const { db } = await this.#counter;
    db.set("filler", noise(20_000));
    return db.incr("count");
  }

  partBytes() {
    return this.#storage.partBytes;
  }

  async read() {
    const { db } = await open(this.#storage);
    return [db.get("state"), db.strlen("large")];
  }
}

export class KeyValueObject extends SqliteObject {}

const routes = {
  check: () => runChecks({ Tally, ReplyError, Analytics }),
  shared: () => ({
    requests: shared.incr("requests"),
    hasNode: "Buffer" in globalThis || "process" in globalThis,
  }),
};

export default {
  /** Takes /route, or /binding/object/method/argument. */
  async fetch(request, env) {
    const [first, object, method, argument] = new URL(request.url).pathname
      .slice(1)
      .split("/")
      .map(decodeURIComponent);
    return Response.json(await (object ? env[first].getByName(object)[method](argument) : routes[first]()));
  },
};
