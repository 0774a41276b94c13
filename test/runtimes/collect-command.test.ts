import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { beacon } from "../collect/beacons.js";
import { startServer } from "../support/real-server.js";
import { inCheckout, temporaryFolder } from "./support/consumer.js";
import { startService } from "./support/service.js";

const folder = temporaryFolder();
const SITE = "https://example.com";
const argsFor = (words) => [inCheckout("dist/cli/main.js"), "collect", "--port", "0", ...words];
const start = (...words) =>
  startService(folder, process.execPath, argsFor(["--origin", SITE, ...words]), /is at http:.*:(\d+)\//);

async function visitorsAfter({ url }, forwarded, headers) {
  for (const address of forwarded)
    await fetch(`${url}/collect`, beacon(`${SITE}/`, {}, { "x-forwarded-for": address }));
  return (await (await fetch(`${url}/?ask=online`, { headers })).json()).users;
}

test("forwarded addresses are ignored, and a proxy cannot reach a dashboard with no password", async () => {
  const service = await start("--dir", "plain", "--keep-days", "7");
  expect(await (await fetch(`${service.url}/?ask=outline`)).text()).toContain(`${service.url}/collect`);
  expect(await visitorsAfter(service, ["192.0.2.1", "192.0.2.2"])).toBe(1);
  await service.printed(/add --trust-proxy/);
  expect((await fetch(service.url, { headers: { "x-forwarded-for": "192.0.2.1" } })).status).toBe(403);
});

test("with --trust-proxy the proxy's own address for the visitor counts, on Redis too", async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  const words = [
    "--redis",
    `redis://127.0.0.1:${server.port}`,
    "--trust-proxy",
    "--password",
    "pw",
    "--url",
    "https://stats.example.com",
  ];
  const headers = { authorization: `Basic ${btoa(":pw")}` };
  const [first, second] = [await start(...words), await start(...words)];
  await first.printed(/<script defer src="https:\/\/stats.example.com\/collect"><\/script>/);
  expect(await visitorsAfter(first, ["192.0.2.1", "10.0.0.9, 192.0.2.1", "192.0.2.2"], headers)).toBe(2);
  expect(await visitorsAfter(second, ["192.0.2.1"], headers)).toBe(2);
});

test.each([
  [["--dir", "d"], "name the site with --origin"],
  [["--dir", "d", "--origin", "example.com"], "a scheme and a host"],
  [["--origin", SITE], "either --dir or --redis"],
  [["--dir", "d", "--origin", SITE, "--trust-proxy"], "needs a password"],
])("%j is refused", (words, message) => {
  const { status, stderr } = spawnSync(process.execPath, argsFor(words), {
    cwd: folder,
    encoding: "utf8",
    timeout: 30_000,
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
