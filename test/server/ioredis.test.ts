import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Tally } from "../../src/index.js";
import { ioredisOptions } from "../../src/node/index.js";
import { until } from "./support.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const node = (...args) =>
  spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8", timeout: 100_000 });

function connected(db, options = {}) {
  const client = new Redis({ ...ioredisOptions(db), ...options });
  onTestFinished(() => client.disconnect());
  return client;
}

describe("ioredis in memory", () => {
  test("runs commands, pipelines and transactions on the host program's data", async () => {
    const db = new Tally();
    const client = connected(db, { keyPrefix: "app:" });
    await client.hset("h", { a: 1 });
    expect(db.hgetall("app:h")).toEqual({ a: "1" });
    expect(await client.multi().incr("n").incr("n").exec()).toEqual([
      [null, 1],
      [null, 2],
    ]);
    await expect(client.incr("h")).rejects.toThrow("WRONGTYPE");
    const value = Buffer.alloc(300_000, 0xfe);
    const results = await client.pipeline().set("b", value).getBuffer("b").getBuffer("b").exec();
    expect(results[2][1].equals(value)).toBe(true);
  });

  test("subscribes and blocks on a duplicate", async () => {
    const db = new Tally();
    const client = connected(db);
    const other = client.duplicate();
    const popped = other.blpop("q", 0);
    await until(() => db.call("INFO").includes("blocked_clients:1"));
    db.rpush("q", "a");
    expect(await popped).toEqual(["q", "a"]);
    await other.subscribe("c");
    const [heard] = await Promise.all([once(other, "message"), client.publish("c", "m")]);
    expect(heard).toEqual(["c", "m"]);
    const [farewell] = await Promise.all([other.quit(), once(other, "end")]);
    expect(farewell).toBe("OK");
  });

  test("reconnects when killed, and leaves nothing behind when it disconnects", async () => {
    const db = new Tally();
    const client = connected(db);
    await client.client("KILL", "ID", await client.client("ID"), "SKIPME", "no");
    expect(await client.client("ID")).toBe(2);
    client.disconnect();
    await once(client, "end");
    await until(() => db.call("INFO").includes("connected_clients:0"));
  });

  test("ends when the data is closed", async () => {
    const db = new Tally();
    const client = connected(db).on("error", () => {});
    await client.ping();
    db.close();
    await until(() => client.status === "end");
    await expect(client.ping()).rejects.toThrow("closed");
  });

  test("keeps no process alive", () => {
    const script = `
      import { Redis } from "ioredis";
      import { Tally } from "tallykv";
      import { ioredisOptions } from "tallykv/node";
      console.log(await new Redis(ioredisOptions(new Tally())).set("k", "v", "EX", 1000));`;
    expect(node("--input-type=module", "--eval", script)).toMatchObject({ status: 0, stdout: "OK\n" });
  });

  test("has options that fit ioredis's types", () => {
    const flags = [
      "--ignoreConfig",
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "--types",
      "node",
    ];
    const checked = node("node_modules/typescript/bin/tsc", ...flags, "test/server/ioredis-consumer.ts");
    expect(checked).toMatchObject({ status: 0, stdout: "" });
  });

  test("works under fake timers, which then decide expiry", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const client = connected(new Tally());
    await client.set("k", "v", "EX", 60);
    vi.advanceTimersByTime(61_000);
    expect(await client.get("k")).toBeNull();
  });
});
