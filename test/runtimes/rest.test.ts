// The unmodified @upstash/redis and @upstash/ratelimit, against `tallykv serve` and a Durable Object.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis as Upstash } from "@upstash/redis";
import { Redis } from "ioredis";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../support/real-server.js";
import { useUpstash } from "./apps/upstash-checks.js";
import { inCheckout, link, tool, useConsumer } from "./support/consumer.js";
import { startService, startWorkerd } from "./support/service.js";

const TOKEN = "secret";
const folder = useConsumer();
const connect = (url) => new Upstash({ url, token: TOKEN, enableTelemetry: false, retry: false });

const limited = { allowed: 3, remaining: [0, 3, 3], recorded: 5 };
const EXPECTED = {
  commands: Array(4).fill({
    written: ["OK", "OK", 2, 2, 2, 1],
    values: [{ name: "Zoë 🍵", tags: ["a"] }, "OK", true, null],
    hash: { visits: 1, city: "Köln" },
    board: ["bo", 2, "ann", 1.5],
    list: ["OK", 2],
    scan: ["board"],
    scanWithType: [{ key: "board", type: "zset" }],
    pipeline: [1, "string", "PONG", 2],
    transaction: [2, 1.5, 2],
    script: ["n", 5, "OK"],
    errors: [expect.stringContaining("WRONGTYPE"), expect.stringContaining("administers the server")],
  }),
  limiters: { fixedWindow: limited, slidingWindow: limited, tokenBucket: limited },
  longValue: true,
  stranger: expect.stringContaining("WRONGPASS"),
  tooLarge: expect.stringContaining("body may have at most"),
};

/** Floods the server with wrong tokens, and checks that a client which has signed in gets past the queue. */
async function checkFlood(url) {
  const redis = connect(url);
  await redis.set("n", 0);
  const stop = new AbortController();
  const statuses = [];
  const guesses = Array.from({ length: 150 }, (_, at) =>
    fetch(`${url}/ping?_token=wrong${at}`, { signal: stop.signal }).then(({ status }) =>
      statuses.push(status),
    ),
  );
  await vi.waitFor(() => expect(statuses).toContain(429), 30_000);
  for (let count = 1; count <= 5; count++) expect(await redis.incr("n")).toBe(count);
  expect(statuses.length).toBeLessThan(150);
  stop.abort();
  await Promise.allSettled(guesses);
}

describe("tallykv serve --http-port", () => {
  const argsFor = (words) => ["node_modules/tallykv/dist/cli/main.js", "serve", "--port", "0", ...words];
  const refusal = (...words) =>
    spawnSync(process.execPath, argsFor(words), { cwd: folder, encoding: "utf8", timeout: 30_000 });

  async function start(...words) {
    const args = argsFor(["--http-port", "0", ...words]);
    const service = await startService(folder, process.execPath, args, /http:\/\/127\.0\.0\.1:(\d+)/, {
      TALLYKV_HTTP_TOKEN: TOKEN,
    });
    return { ...service, port: Number((await service.printed(/ on 127\.0\.0\.1:(\d+)/))[1]) };
  }

  function connectTcp(port) {
    const client = new Redis(port, "127.0.0.1", { retryStrategy: null }).on("error", () => {});
    onTestFinished(() => client.disconnect());
    return client;
  }

  test("serves Upstash's clients", async () => {
    expect(await useUpstash(Upstash, (await start()).url, TOKEN)).toEqual(EXPECTED);
  });

  test("slows guesses down, but not a client that has signed in", async () =>
    checkFlood((await start()).url));

  test("shares keys and channels with the Redis port, and stops with it", async () => {
    const { url, port, exited } = await start();
    const [rest, waiter, subscriber] = [connect(url), connectTcp(port), connectTcp(port)];
    await subscriber.subscribe("news");
    const heard = new Promise((resolve) => subscriber.on("message", (_, message) => resolve(message)));
    const job = waiter.blpop("jobs", 0);
    expect(await rest.multi().rpush("jobs", "tea").publish("news", "hello").exec()).toEqual([1, 1]);
    expect([await job, await heard]).toEqual([["jobs", "tea"], "hello"]);
    expect(await rest.exec(["PUBSUB", "NUMSUB", "news"])).toEqual(["news", 1]);
    await waiter.shutdown().catch(() => {});
    expect(await exited).toEqual([0, null]);
  });

  test("announces its writes to the Redis port's subscribers", async () => {
    const { url, port } = await start("--notify-keyspace-events", "EA");
    const subscriber = connectTcp(port);
    await subscriber.subscribe("__keyevent@0__:set");
    const heard = new Promise((resolve) => subscriber.on("message", (_, key) => resolve(key)));
    await connect(url).set("tea", 1);
    expect(await heard).toBe("tea");
  });

  test("keeps what it answered across a crash, and passes it to a replica, which takes no writes", async () => {
    const first = await start("--dir", "data");
    const replica = connect((await start("--replicaof", "127.0.0.1", String(first.port))).url);
    for (const count of [1, 2]) {
      await connect(first.url).incr("n");
      await vi.waitFor(async () => expect(await replica.get("n")).toBe(count), 30_000);
    }
    await expect(replica.incr("n")).rejects.toThrow("READONLY");
    await connect(first.url).incr("n");
    await first.crash();
    expect(await connect((await start("--dir", "data")).url).get("n")).toBe(3);
  });

  test("refuses every command that Redis counts as administration", async () => {
    const real = await startServer();
    onTestFinished(real.stop);
    const redis = connectTcp(real.port);
    const names = await redis.acl("CAT", "admin");
    const commands = (await redis.command("INFO", ...names)).map(([name, arity]) =>
      Object.assign(Array(Math.abs(arity)).fill("x"), name.split("|")),
    );
    const { url } = await start();
    const response = await fetch(`${url}/pipeline?_token=${TOKEN}`, {
      method: "POST",
      body: JSON.stringify(commands),
    });
    expect(names).toContain("config|set");
    const refused = { error: expect.stringMatching(/administers|unknown (sub)?command/) };
    expect(await response.json()).toEqual(names.map(() => refused));
  });

  test("needs a token and a free port", async () => {
    const saying = (status, text) => ({ status, stderr: expect.stringContaining(text) });
    expect(refusal("--http-port", "0")).toMatchObject(saying(2, "needs --http-token"));
    expect(refusal("--http-port", "0", "--http-token=")).toMatchObject(saying(2, "needs --http-token"));
    expect(refusal("--http-token", TOKEN)).toMatchObject(saying(2, "needs --http-port"));
    const { port } = new URL((await start()).url);
    expect(refusal("--http-port", port, "--http-token", TOKEN)).toMatchObject(
      saying(1, "another with --http-port"),
    );
  });
});

describe("the docs' Durable Object, in workerd", () => {
  const start = () => startWorkerd(join(folder, "workerd-rest"));

  beforeAll(() => {
    const [, code] = /^```js\n(import \{ DurableObject .*?)^```/ms.exec(
      readFileSync(inCheckout("docs/rest.md"), "utf8"),
    );
    writeFileSync(join(folder, "workerd-rest/store.js"), code);
    link(folder, tool("@upstash"));
  });

  test("serves Upstash's clients in Node", async () => {
    expect(await useUpstash(Upstash, (await start()).url, TOKEN)).toEqual(EXPECTED);
  });

  test("slows guesses down, but not a client that has signed in", async () =>
    checkFlood((await start()).url));

  test("serves Upstash's clients in a worker", async () => {
    expect(await (await start()).json("/use-upstash")).toEqual(EXPECTED);
  });

  test("keeps what it answered across a crash", async () => {
    const first = await start();
    await Promise.all(Array.from({ length: 20 }, () => connect(first.url).incr("kept")));
    await first.crash();
    expect(await connect((await start()).url).get("kept")).toBe(20);
  });
});
