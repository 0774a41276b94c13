import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { beacon } from "../collect/beacons.js";
import { startServer } from "../support/real-server.js";
import { inCheckout, run, useConsumer } from "./support/consumer.js";
import { startWorkerd } from "./support/service.js";

const folder = useConsumer();
const PASSWORD = "a long secret";
const numbers = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

async function visit({ url }, visitors) {
  const send = (id) =>
    fetch(`${url}/collect`, beacon("https://example.com/", {}, { "cf-connecting-ip": `192.0.2.${id}` }));
  expect(new Set((await Promise.all(visitors.map(send))).map(({ status }) => status))).toEqual(
    new Set([202]),
  );
}

test("two edge workers count apart, across a crash, and real Redis adds them up", async () => {
  const [eastFolder, westFolder] = ["edge-visitors", "west"].map((name) => join(folder, "examples", name));
  const config = JSON.parse(readFileSync(join(eastFolder, "wrangler.json"), "utf8"));
  writeFileSync(
    join(eastFolder, "wrangler.json"),
    JSON.stringify({ ...config, vars: { ...config.vars, PASSWORD } }),
  );
  cpSync(eastFolder, westFolder, { recursive: true });
  const first = await startWorkerd(eastFolder);
  await visit(first, numbers(0, 60));
  await first.crash();

  const [east, west] = [await startWorkerd(eastFolder), await startWorkerd(westFolder)];
  await visit(east, numbers(0, 20));
  for (const path of ["/", "/snapshot"]) expect((await fetch(east.url + path)).status).toBe(401);
  const online = await fetch(`${east.url}/?ask=online`, {
    headers: { authorization: `Basic ${btoa(`:${PASSWORD}`)}` },
  });
  expect(await online.json()).toMatchObject({ users: 60 });

  vi.stubEnv("PASSWORD", PASSWORD);
  const server = await startServer();
  onTestFinished(server.stop);
  const args = ["merge.js", `redis://127.0.0.1:${server.port}`, east.url, west.url];
  const merge = () => run(inCheckout("examples/edge-visitors"), process.execPath, args);
  expect(merge()).toBe("60 visitors, 80 events\n");
  await visit(west, numbers(60, 100));
  expect([merge(), merge()]).toEqual(Array(2).fill("100 visitors, 120 events\n"));
});
