import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { rawClient, started } from "./support.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

function launch(args, env = {}) {
  const child = spawn(process.execPath, [MAIN, "serve", "--port", "0", ...args], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => child.kill("SIGKILL"));
  let errors = "";
  child.stderr.on("data", (text) => {
    errors += text;
  });
  return {
    child,
    ended: once(child, "close").then(([code]) => ({ code, errors })),
    client: async () =>
      rawClient(Number(String(await once(child.stdout, "data")).match(/127\.0\.0\.1:(\d+)/)[1])),
  };
}

describe("tallykv serve", () => {
  test.each(["SIGINT", "SIGTERM", "SHUTDOWN"])("stops cleanly on %s", async (cause) => {
    const server = launch([]);
    const client = await server.client();
    expect(await client.ask("PING")).toBe("+PONG|");
    if (cause === "SHUTDOWN") client.send(cause);
    else server.child.kill(cause);
    expect(await server.ended).toEqual({ code: 0, errors: "" });
  });

  test("takes its limit from flags and its password from the environment", async () => {
    const args = ["--maxmemory", "100MB", "--maxmemory-policy", "Allkeys-LRU"];
    const client = await launch(args, { TALLYKV_PASSWORD: "pw" }).client();
    expect(
      await client.ask("PING", "AUTH pw", "CONFIG GET maxmemory", "CONFIG GET maxmemory-policy"),
    ).toMatch(/^-NOAUTH.*\+OK.*\|104857600\|.*\|allkeys-lru\|$/);
  });

  test.each([
    ["--port", "0x10"],
    ["--port", "70000"],
    ["--maxmemory", "lots"],
    ["--maxmemory-policy", "lru"],
    ["--requirepass", ""],
  ])("refuses %s %j", async (flag, value) => {
    expect(await launch([flag, value]).ended).toEqual({ code: 2, errors: expect.stringContaining(flag) });
  });

  test("names a port in use", async () => {
    const { port } = (await started()).server;
    expect(await launch(["--port", String(port)]).ended).toEqual({
      code: 1,
      errors: `tallykv: Port ${port} on 127.0.0.1 is already in use\n`,
    });
  });
});
