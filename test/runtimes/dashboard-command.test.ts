// `tallykv dashboard` on each kind of source.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { Cluster, Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { open } from "../../src/node/index.js";
import { startCluster } from "../support/real-cluster.js";
import { startServer } from "../support/real-server.js";
import { inCheckout, temporaryFolder } from "./support/consumer.js";
import { startService } from "./support/service.js";

const folder = temporaryFolder();
const argsFor = (words) => [inCheckout("dist/cli/main.js"), "dashboard", "--port", "0", ...words];
const start = (...words) => startService(folder, process.execPath, argsFor(words), /127\.0\.0\.1:(\d+)\//);
const refusal = (...words) =>
  spawnSync(process.execPath, argsFor(words), { cwd: folder, encoding: "utf8", timeout: 30_000 });
const TOTALS = "/?ask=totals&from=2026-01-02&to=2026-01-02";
/** In Tokyo, it is the next day. */
const visit = (user) => ({ user, time: "2026-01-01T20:00:00Z" });
const UNUSUAL = { timeZone: "Asia/Tokyo", counting: "set", shards: 2, values: true };

const statusOf = (url, headers) =>
  new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)));

async function startRedis(args = []) {
  const server = await startServer({ args });
  const redis = new Redis(server.port, "127.0.0.1", { password: args[1] }).on("error", () => {});
  onTestFinished(server.stop);
  onTestFinished(() => redis.disconnect());
  return { server, redis };
}

test("serves files, under their names and without their folders", async () => {
  const path = join(folder, "shop.csv");
  const rows = [
    "ann,02/01/2026 10:00,FR,1.5",
    "bo,02/01/2026 11:20,FR,2",
    "cy,02/01/2026 11:30,DE,4",
    "di,never,DE,4",
  ];
  writeFileSync(path, ["who,time,land,price", ...rows].join("\n"));
  const { json, printed } = await start(
    path,
    "--user",
    "who",
    "--date-order",
    "dmy",
    "--by",
    "land",
    "--value",
    "price",
  );
  await printed(/skipped 1 unreadable row/);
  expect(await json("/?ask=outline")).toMatchObject({
    title: "shop.csv",
    isLive: false,
    today: "2026-01-02",
  });
  expect((await json(`${TOTALS}&where.land=FR`)).current).toMatchObject({ users: 2, sum: 3.5 });
  expect(await json("/?ask=online")).toEqual({ users: 2, minutes: 30 });
  const users = async (query) => (await json(query)).reduce((sum, row) => sum + row.users, 0);
  expect(await users("/?ask=series&from=2026-01-02&to=2026-01-02&by=hour")).toBe(3);
  expect(await users("/?ask=minutes")).toBe(2);
});

test("serves a folder of any formats under its name, in the encoding given, and says what has no user", async () => {
  const [parts, time] = [join(folder, "parts"), "2026-01-02T10:00:00Z"];
  const latin = (text) => Buffer.from(text, "latin1");
  const columnData = Object.entries({ user: "ann", time, item: "thé" }).map(([name, value]) => ({
    name,
    data: [value],
  }));
  mkdirSync(parts);
  writeFileSync(join(parts, "_SUCCESS"), "");
  writeFileSync(join(parts, "a.parquet"), Buffer.from(parquetWriteBuffer({ columnData })));
  writeFileSync(join(parts, "b.json"), latin(JSON.stringify([{ user: "bo", time, item: "thé" }])));
  writeFileSync(
    join(parts, "c.csv.gz"),
    Buffer.concat(["user,time,item\n", `,${time},thé\n`].map((text) => gzipSync(latin(text)))),
  );
  const { json, printed } = await start(`${parts}/`, "--encoding", "windows-1252");
  await printed(/1 event \(33.*has no user/);
  expect((await json("/?ask=outline")).title).toBe("parts");
  expect((await json(TOTALS)).current).toMatchObject({ users: 2, events: 3 });
  expect(await json(TOTALS.replace("totals", "top"))).toEqual([{ item: "thé", count: 3 }]);
});

test("answers only to its own names, and only with its password", async () => {
  const { url } = await start("--sample", "--password", "secret", "--allow-host", "Stats.example");
  const authorization = `Basic ${btoa(":secret")}`;
  const statuses = (hosts) => Promise.all(hosts.map((host) => statusOf(url, { host, authorization })));
  expect(await statuses(["127.0.0.1:1", "LOCALHOST", "[::1]:80", "stats.example:443"])).toEqual([
    200, 200, 200, 200,
  ]);
  expect(
    await statuses(["other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost"]),
  ).toEqual([403, 403, 403, 403]);
  expect(await statusOf(url, {})).toBe(401);
  expect(refusal("--sample", "--port", new URL(url).port).stderr).toContain("already in use");
});

test("will not listen for other machines without a password", () => {
  // With no such file, it could not come to listen even if the check were gone.
  expect(refusal("missing.csv", "--bind", "0.0.0.0")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("needs a password"),
  });
});

test("reads a directory while its owner runs, with its stored settings, and changes nothing", async () => {
  const dir = join(folder, "data");
  const db = await open(dir, { appendfsync: "always" });
  onTestFinished(() => db.close());
  await new Analytics({ store: db, namespace: "shop", ...UNUSUAL }).trackAll(["ann", "bo"].map(visit));
  const contents = () =>
    readdirSync(dir, { recursive: true }).map((name) => [
      name,
      statSync(join(dir, name)).isFile() && readFileSync(join(dir, name)),
    ]);
  const before = contents();
  const { json } = await start("--dir", dir, "--namespace", "shop");
  expect((await json(TOTALS)).current.users).toBe(2);
  expect(await json("/?ask=outline")).toMatchObject({ title: "shop in data", isLive: false, values: true });
  expect(contents()).toEqual(before);
  expect(refusal("--dir", dir).stderr).toContain("name one with --namespace");
  expect(refusal("--dir", "missing").stderr).toContain("missing is not a directory");
  expect(readdirSync(folder)).not.toContain("missing");
});

test("is live on Redis, says when that is down, and comes back", async () => {
  const { server, redis } = await startRedis();
  const site = new Analytics({ store: redis, ...UNUSUAL });
  await site.track(visit("ann"));
  const address = `redis://127.0.0.1:${server.port}`;
  const { url, json } = await start("--redis", address);
  await site.track(visit("bo"));
  const keys = (await redis.keys("*")).sort();
  expect((await json(TOTALS)).current.users).toBe(2);
  expect((await redis.keys("*")).sort()).toEqual(keys);
  await server.stop();
  expect([await statusOf(`${url}/?ask=outline`, {}), await statusOf(url + TOTALS, {})]).toEqual([503, 503]);
  expect(refusal("--redis", address).stderr).toContain("cannot connect to Redis");
  onTestFinished((await startServer({ port: server.port })).stop);
  await vi.waitFor(() => json("/?ask=outline"), 20_000);
});

test("waits on an empty Redis for the first event, and takes its writer's settings", async () => {
  const { server, redis } = await startRedis();
  const { json, printed } = await start("--redis", `redis://127.0.0.1:${server.port}`);
  await printed(/Waiting for the first event/);
  expect(await json("/?ask=outline")).toMatchObject({ firstDay: null, isLive: true });
  expect(await redis.keys("*")).toEqual([]);
  const site = new Analytics({ store: redis, ...UNUSUAL, keepDays: 36_000 });
  await site.track(visit("ann"));
  await site.configure({ keepDays: 30_000 });
  expect(await json("/?ask=outline")).toMatchObject({
    firstDay: "2026-01-02",
    timeZone: "Asia/Tokyo",
    keptFrom: expect.any(String),
  });
  expect((await json(TOTALS)).current.users).toBe(1);
});

test("reads a cluster", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const store = new Cluster([{ host: "127.0.0.1", port: cluster.ports[0] }]);
  onTestFinished(() => store.disconnect());
  const events = [..."abcdefgh"].map((user) => ({ ...visit(user), event: "view" }));
  await new Analytics({ store, ...UNUSUAL, shards: 8 }).trackAll(events);
  const { json } = await start("--redis", `redis://127.0.0.1:${cluster.ports[1]}`);
  expect((await json(TOTALS)).current.users).toBe(8);
  expect(await json(TOTALS.replace("totals", "events"))).toEqual([
    { name: "view", events: 8, users: 8, sum: 0 },
  ]);
  expect(await json(TOTALS.replace("totals", "active"))).toMatchObject([{ daily: 8, monthly: 8 }]);
});

test("follows a primary, asks it nothing, and says when the link is down", async () => {
  const { server, redis } = await startRedis(["--requirepass", "secret", "--repl-diskless-sync-delay", "0"]);
  const site = new Analytics({ store: redis, ...UNUSUAL });
  await site.track(visit("ann"));
  const { json } = await start("--replicaof", "127.0.0.1", String(server.port), "--masterauth", "secret");
  await site.track(visit("bo"));
  await vi.waitFor(async () => expect((await json(TOTALS)).current.users).toBe(2), 10_000);
  expect((await json("/?ask=outline")).warning).toBeUndefined();
  await server.stop();
  await vi.waitFor(async () => expect((await json("/?ask=outline")).warning).toContain("link"), 10_000);
  expect((await json(TOTALS)).current.users).toBe(2);
});
