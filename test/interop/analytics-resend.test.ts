// A batch is applied at most once, wherever the connection is cut and whatever the client then sends again.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { tallykv } from "../report/run-cli.js";
import { startCluster } from "../support/real-cluster.js";
import { startServer } from "../support/real-server.js";
import { CLIENTS, closedAfterTest } from "../support/redis-clients.js";

const host = "127.0.0.1";
const servers = {};
beforeAll(async () => {
  servers.single = await startServer();
  servers.cluster = await startCluster();
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

/** Passes lines on one by one. With `cutAfter` set, it closes the connection after so many more, in either direction. */
async function startProxies(ports, cutsReplies) {
  const state = { cutAfter: Infinity, lines: 0, map: new Map() };
  for (const port of ports) {
    const server = createServer({ noDelay: true }, (client) => {
      const upstream = connect({ host, port, noDelay: true });
      for (const [from, to] of [
        [client, upstream],
        [upstream, client],
      ]) {
        from.on("error", () => {}).on("close", () => to.end());
        from.on("data", (data) => {
          if (client.writableEnded) return;
          // A command or a whole reply starts with "*"; the cuts fall before, within and after each.
          const text = data.toString("latin1");
          const pieces =
            from === client || cutsReplies ? text.split(/(?<=^[*+][^\r]*\r\n)|(?=^\*)/m) : [text];
          const passed = pieces.slice(0, state.cutAfter);
          state.lines += passed.length;
          state.cutAfter -= passed.length;
          to.write(passed.join(""), "latin1");
          if (passed.length === pieces.length) return;
          state.cutAfter = Infinity;
          client.end();
          upstream.end();
        });
      }
    });
    await once(server.listen(0, host), "listening");
    onTestFinished(() => void server.close());
    state.map.set(`${host}:${port}`, { host, port: server.address().port });
  }
  return state;
}

describe.each(["single", "cluster"])("%s", (kind) => {
  test.each(Object.keys(CLIENTS))("%s", async (name) => {
    const { port, ports = [port] } = servers[kind];
    // node-redis 4 never answers again after a cut inside an array.
    const proxies = await startProxies(ports, name !== "node-redis 4");
    const map = Object.fromEntries(proxies.map);
    // Only the pauses are shorter than by default.
    const socket = { reconnectStrategy: () => 1 };
    const entry = map[`${host}:${ports[0]}`];
    const quick = name.startsWith("ioredis")
      ? {
          retryStrategy: () => 1,
          natMap: kind === "cluster" ? map : undefined,
          retryDelayOnFailover: 1,
          clusterRetryStrategy: () => 1,
        }
      : { socket: { ...entry, ...socket }, nodeAddressMap: map, defaults: { socket } };
    const options = { namespace: name, values: true, shards: kind === "single" ? 1 : 2 };
    const site = new Analytics({ ...options, store: await CLIENTS[name][kind](entry.port, quick) });
    const reader = new Analytics({ ...options, store: await CLIENTS["ioredis 6"][kind](ports[0]) });
    const sumOf = async (event) => (await reader.stats({ event })).sum;
    const order = (event) => ({ user: event, item: "hat", event, value: 100 });
    await site.track(order("first"));

    let cuts = 0;
    for (let point = 0; ; point++) {
      for (const eventId of [undefined, `id-${point}`]) {
        const event = { ...order(`${eventId}-${point}`), eventId };
        proxies.cutAfter = point;
        const hasResolved = await site.track(event).then(
          () => true,
          () => false,
        );
        if (proxies.cutAfter === Infinity) cuts++;
        else if (eventId) return void expect(cuts).toBeGreaterThan(20);
        proxies.cutAfter = Infinity;
        // This waits for the client to connect again, and to send whatever it will.
        await expect
          .poll(() => site.track(eventId ? event : order("next")), { interval: 2, timeout: 20_000 })
          .toBe(undefined);
        expect(hasResolved || eventId ? [100] : [0, 100], `cut ${point}`).toContain(await sumOf(event.event));
      }
    }
  });

  test("tallykv import passes over what it has", async () => {
    const { port, ports = [port] } = servers[kind];
    const args = ["import", "-", "--redis", `redis://${host}:${ports[0]}`];
    const input = `user,time\n${Array.from({ length: 25_000 }, (_, at) => `${at},2026-12-01\n`).join("")}`;
    const outputs = await Promise.all([0, 1].map(() => tallykv(args, { input })));
    expect(outputs.map(({ stderr }) => stderr)).toEqual(["", ""]);
    expect((await tallykv(args, { input })).stdout).toMatch(/passed over/);
    const store = await CLIENTS["ioredis 6"][kind](ports[0]);
    const site = new Analytics({ store, shards: kind === "single" ? 1 : 16 });
    expect(await site.series()).toMatchObject([{ events: 25_000, users: 25_000 }]);
  });
});

test("beside a cache under volatile-lru, nothing is evicted", async () => {
  const server = await startServer({ args: ["--maxmemory", "8mb", "--maxmemory-policy", "volatile-lru"] });
  onTestFinished(() => server.stop());
  const store = closedAfterTest(new Redis({ host, port: server.port }));
  const site = new Analytics({ store, keepDays: 30, keepHours: 24, keepEvents: false });
  await site.trackAll(Array.from({ length: 10_000 }, (_, user) => ({ user })));
  for (let at = 0; at < 3000; at++) await store.set(`cache:${at}`, "x".repeat(10_000), "EX", 3600);
  expect(await store.info("stats")).toMatch(/evicted_keys:[1-9]/);
  expect(await site.uniques()).toBe(10_000);
});

test("receipts of writers that are long gone are removed", async () => {
  const store = closedAfterTest(new Redis({ host, port: servers.single.port }));
  const key = "old:{old:0}:receipts";
  await store.hset(key, "gone", "5 1000");
  const site = new Analytics({ store, namespace: "old" });
  for (const user of "abc") await site.track({ user });
  expect(await store.hvals(key)).toEqual([expect.stringMatching(/^3 \d+$/)]);
});
