import { join } from "node:path";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../support/real-server.js";
import { inCheckout, run, useConsumer } from "./support/consumer.js";
import { startService, startWorkerd } from "./support/service.js";

const folder = useConsumer();
const statusOf = async (url, method) => (await fetch(url, { method })).status;

test("the HTTP service keeps its leaderboard, online users and cache across a crash", async () => {
  const args = ["examples/http-service/server.js", "data", "0"];
  const start = () => startService(folder, process.execPath, args, /127\.0\.0\.1:(\d+)\n/);
  const first = await start();
  expect(await first.json("/scores?player=ann&points=5", "POST")).toEqual({ score: 5, rank: 1 });
  expect(await first.json("/scores?player=zoë&points=3", "POST")).toEqual({ score: 3, rank: 2 });
  expect(await first.json("/summary")).toEqual({ players: 2, points: 8 });
  expect(await first.json("/scores?player=zoë&points=4", "POST")).toEqual({ score: 7, rank: 1 });
  expect(await statusOf(`${first.url}/scores?player=ann&points=inf`, "POST")).toBe(400);
  expect(await statusOf(`${first.url}/scores?points=1`, "POST")).toBe(400);
  expect(await statusOf(`${first.url}//`)).toBe(404);
  await first.crash();

  const { json } = await start();
  expect(await json("/leaderboard")).toEqual([
    { player: "zoë", score: 7 },
    { player: "ann", score: 5 },
  ]);
  expect(await json("/online")).toEqual({ online: 2 });
  expect(await json("/summary"), "the cached summary").toEqual({ players: 2, points: 8 });
});

test("the edge worker counts visitors across a crash, and real Redis merges its sketch", async () => {
  const ids = (from, to) => Array.from({ length: to - from }, (_, index) => `visitor-${from + index}`);
  const start = () => startWorkerd(join(folder, "examples/edge-visitors"));
  const first = await start();
  const visits = [...ids(0, 60), ...ids(0, 20)];
  const replies = await Promise.all(visits.map((id) => first.json(`/visit?visitor=${id}`, "POST")));
  // Midnight may fall among the visits.
  const { day } = replies[0];
  const atEdge = visits.filter((_, index) => replies[index].day === day);
  expect(await statusOf(`${first.url}/visit`, "POST")).toBe(400);
  expect(await statusOf(`${first.url}/count?day=yesterday`)).toBe(400);
  expect(await statusOf(`${first.url}/sketch?day=2001-01-01`)).toBe(404);
  await first.crash();

  const server = await startServer();
  const redis = new Redis(server.port, "127.0.0.1");
  onTestFinished(() => redis.quit().then(server.stop));
  await redis.pfadd("edge", atEdge);
  await redis.pfadd("everyone", [...atEdge, ...ids(40, 100)]);
  await redis.pfadd(`visitors:${day}`, ids(40, 100));

  const { url, json } = await start();
  expect(await json(`/count?day=${day}`)).toEqual({ day, visitors: await redis.pfcount("edge") });
  const args = ["merge.js", url, `redis://127.0.0.1:${server.port}`, day];
  const merge = () => run(inCheckout("examples/edge-visitors"), process.execPath, args);
  const merged = `${await redis.pfcount("everyone")} unique visitors on ${day}\n`;
  expect([merge(), merge()]).toEqual([merged, merged]);
});
