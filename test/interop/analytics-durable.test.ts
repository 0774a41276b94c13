// Analytics on a durable store: kills, syncs, and Redis reading the log.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";
import { LogWriter } from "../../src/node/durable/log-writer.js";
import { open } from "../../src/node/index.js";
import { expectDetailedModel, History } from "../analytics/detailed-model.js";
import { crowdedEvents } from "../analytics/edits.js";
import { EVERY_OPTION, generatedEvents, NOW } from "../analytics/generated.js";
import { expectModel } from "../analytics/suite.js";
import { catchWarnings, filesOf, infoOf, newDir, using } from "../durable/support.js";
import { startServer } from "../support/real-server.js";

const BATCH = 20_000;
const built = (path) => JSON.stringify(new URL(`../../dist/${path}`, import.meta.url).href);

/** Every event has a user of its own, so users, events and item counts must all agree. */
const writer = (dir, counting, round) => `
  import { Analytics } from ${built("analytics/index.js")};
  import { open } from ${built("node/index.js")};
  const site = new Analytics({ store: await open(${JSON.stringify(dir)}, { appendfsync: "always" }), counting: "${counting}" });
  for (let batch = 0; ; batch++) {
    await site.trackAll(Array.from({ length: ${BATCH} }, (_, at) => ({ user: "${round}:" + batch + ":" + at, item: at % 5000, event: "view", time: "2026-01-01" })));
    console.log("stored");
  }`;

test.each(["bitmap", "set"])(
  "kills with %s tear no batch and lose none that was stored",
  async (counting) => {
    catchWarnings();
    const dir = newDir();
    let acknowledged = 0;
    for (let round = 0; round < 8; round++) {
      const child = spawn(process.execPath, ["--input-type=module", "-e", writer(dir, counting, round)], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      child.stdout.on("data", (lines) => {
        acknowledged += BATCH * String(lines).trim().split("\n").length;
      });
      await once(child.stdout, "data");
      await sleep(17 * round);
      child.kill("SIGKILL");
      await once(child, "close");

      const store = await open(dir);
      const site = new Analytics({ store, counting });
      const [{ events, users }] = await site.series({ event: "view" });
      const items = (await site.top({ limit: 5000 })).reduce((sum, { count }) => sum + count, 0);
      store.close();
      expect([events % BATCH, users, items]).toEqual([0, events, events]);
      expect(events).toBeGreaterThanOrEqual(acknowledged);
    }
  },
);

test.each(["bitmap", "set"])(
  "with %s a batch is one sync, a question none, and Redis replays the log",
  async (counting) => {
    const dir = newDir();
    const store = await open(dir, { appendfsync: "always" });
    const options = { counting, shards: 2, now: () => NOW };
    const site = new Analytics({ ...options, store });
    const events = generatedEvents(1000, 9);
    await site.track(events[0]);
    const sync = vi.spyOn(LogWriter.prototype, "sync");
    const add = vi.spyOn(LogWriter.prototype, "add");
    onTestFinished(() => vi.restoreAllMocks());

    await site.trackAll(events.slice(2));
    expect([add.mock.calls.length, sync.mock.calls.length]).toEqual([1, 1]);
    await site.track(events[1]);
    await expectModel(site, events, options, 9);
    expect([add.mock.calls.length, sync.mock.calls.length]).toEqual([2, 2]);
    store.close();

    const redis = await startServer({ dir, args: ["--appendonly", "yes"] });
    const client = new Redis({ host: "127.0.0.1", port: redis.port });
    await expectModel(new Analytics({ ...options, store: client }), events, options, 9).finally(() => {
      client.disconnect();
      return redis.stop();
    });
  },
);

const now = () => NOW;

/** Runs an edit, and is killed once the log has taken `groups` of its transactions. */
const editor = (dir, fixed, kind, args, groups) => `
  import { readFileSync } from "node:fs";
  import { Analytics } from ${built("analytics/index.js")};
  import { engineOf } from ${built("client/internals.js")};
  import { Tally } from ${built("index.js")};
  import { open } from ${built("node/index.js")};
  const options = { ...${JSON.stringify(fixed)}, now: () => ${NOW} };
  const store = await open(${JSON.stringify(dir)}, { appendfsync: "always", now: options.now });
  let left = ${groups};
  engineOf(store).feed.listen(() => --left === 0 && process.kill(process.pid, "SIGKILL"));
  const args = ${JSON.stringify(args)};
  const apart = () => new Analytics({ ...options, store: Tally.fromSnapshot(readFileSync(args[0]), { now: options.now }) });
  await new Analytics({ ...options, store }).${kind}(...${kind === "merge" ? "[apart()]" : "args"});
  store.close();`;

test.each(["bitmap", "set"])(
  "with %s, edits that are killed midway are finished by running them again",
  async (counting) => {
    catchWarnings();
    const dir = newDir();
    const fixed = { counting, shards: 2 };
    const options = { ...fixed, ...EVERY_OPTION, now };
    const [events, more] = [crowdedEvents(120, 21), crowdedEvents(15, 22)];
    await using(dir, (store) => new Analytics({ ...options, store }).trackAll(events), { now });
    const [apart, apartFile] = [new Tally({ now }), join(newDir(), "apart.rdb")];
    await new Analytics({ ...options, store: apart }).trackAll(more);
    writeFileSync(apartFile, apart.snapshot());
    const history = new History();
    history.record(events);

    for (const [kind, ...args] of [
      ["identify", "user-1", "user-2"],
      ["merge", apartFile],
      ["forget", "user-1"],
      ["deleteDays", { from: "2026-11-01", to: "2026-11-08" }],
    ]) {
      let kills = -1;
      for (let groups = 2, signal = "SIGKILL"; signal; groups *= 3, kills++) {
        const script = editor(dir, fixed, kind, args, groups);
        const child = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
        const ending = await once(child, "close");
        expect(ending[0] ?? 0).toBe(0);
        signal = ending[1];
      }
      expect(kills, kind).toBeGreaterThan(0);
      if (kind === "merge") history.record(more);
      else history[kind](...args);
      const expected = { ...options, aliases: history.aliases };
      const check = (store) =>
        expectDetailedModel(new Analytics({ ...fixed, store, now }), history.events, expected, 21, 1);
      await using(dir, check, { now });
    }
  },
);

test.each(["bitmap", "set"])(
  "with %s and every option, Redis replays a log of events and edits",
  async (counting) => {
    const dir = newDir();
    const options = { counting, shards: 2, ...EVERY_OPTION, now };
    const history = new History();
    await using(dir, async (store) => {
      const site = new Analytics({ ...options, store });
      const events = crowdedEvents(200, 23);
      await site.trackAll(events);
      history.record(events);
      for (const [kind, ...args] of [
        ["identify", "user-1", "user-2"],
        ["forget", "user-3"],
      ]) {
        await site[kind](...args);
        history[kind](...args);
      }
    });
    const redis = await startServer({ dir, args: ["--appendonly", "yes"] });
    const client = new Redis({ host: "127.0.0.1", port: redis.port });
    onTestFinished(() => client.quit().then(redis.stop));
    const expected = { ...options, aliases: history.aliases };
    await expectDetailedModel(new Analytics({ ...options, store: client }), history.events, expected, 23, 1);
  },
);

test.each(["bitmap", "set"])("with %s, no file holds a forgotten id after a compaction", async (counting) => {
  const dir = newDir();
  const ids = ["ann@example.com", "device-7f3a"];
  const idsInFiles = () => ids.filter((id) => filesOf(dir).some(([, bytes]) => bytes.includes(id)));
  await using(dir, async (store) => {
    const compact = async () => {
      store.bgrewriteaof();
      await expect.poll(() => infoOf(store).aof_rewrite_in_progress, { timeout: 30_000 }).toBe("0");
    };
    const site = new Analytics({ store, counting, shards: 2, ...EVERY_OPTION });
    await site.trackAll([...ids, "bo"].map((user) => ({ user, event: "view", props: { country: "FR" } })));
    await site.identify(ids[1], ids[0]);
    await compact();
    expect(idsInFiles()).toEqual(ids);
    await site.forget(ids[0]);
    await compact();
    expect([idsInFiles(), await site.uniques()]).toEqual([[], 1]);
  });
});
