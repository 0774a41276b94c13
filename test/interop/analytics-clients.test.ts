import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Redis } from "ioredis";
import * as redis from "redis";
import * as redis4 from "redis-4";
import * as redis5 from "redis-5";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { clientPort } from "../../src/analytics/store/clients/index.js";
import { Tally } from "../../src/index.js";
import { keySlot } from "../../src/key-slot.js";
import { generatedEvents, generatedQuestions, NOW } from "../analytics/generated.js";
import { Model } from "../analytics/model.js";
import { tallykv } from "../report/run-cli.js";
import { startCluster, until } from "../support/real-cluster.js";
import { freePort, startServer } from "../support/real-server.js";
import { CLIENTS, closedAfterTest } from "../support/redis-clients.js";

const host = "127.0.0.1";
const now = () => NOW;
const stores = {};

async function startSingle() {
  const { port, stop } = await startServer();
  const admin = new Redis({ host, port });
  return {
    ports: [port],
    onAll: (...words) => admin.call(...words),
    stop() {
      admin.disconnect();
      return stop();
    },
  };
}

beforeAll(async () => {
  stores.single = await startSingle();
  stores.cluster = await startCluster();
});
afterAll(() => Promise.all(Object.values(stores).map((store) => store.stop())));

beforeEach(async () => {
  await stores.single.onAll("replicaof", "no", "one");
  for (const store of Object.values(stores)) {
    await store.onAll("config", "set", "maxmemory", "0", "maxmemory-policy", "noeviction");
    await store.onAll("flushall");
  }
});

function mapped({ RESP_TYPES: types }, RESP) {
  const typeMapping = {
    [types.BLOB_STRING]: Buffer,
    [types.SIMPLE_STRING]: Buffer,
    [types.VERBATIM_STRING]: Buffer,
    [types.MAP]: Map,
    [types.SET]: Set,
  };
  return { RESP, commandOptions: { typeMapping } };
}

const SETUPS = [
  ...Object.keys(CLIENTS).map((client) => [client, "as it comes", {}]),
  ["ioredis 5.2", "with automatic pipelines", { enableAutoPipelining: true }],
  ["ioredis 6", "with automatic pipelines", { enableAutoPipelining: true }],
  ["node-redis 5", "with Buffers and Maps", mapped(redis5, 3)],
  ["node-redis 6", "with Buffers and Maps", mapped(redis, 3)],
  ["node-redis 6", "with Buffers in RESP2", mapped(redis, 2)],
];

describe.each(["single", "cluster"])("%s", (kind) => {
  const onAll = (...words) => stores[kind].onAll(...words);
  const onEachPrimary = (value) => stores[kind].ports.map(() => value);

  describe.each(SETUPS)("%s %s", (client, _, options) => {
    const connect = (more) => CLIENTS[client][kind](stores[kind].ports[0], { ...options, ...more });

    test("answers every question as the model does", async () => {
      const site = new Analytics({ store: await connect(), shards: 3, now });
      const events = generatedEvents(200, 3);
      await site.trackAll(events);
      const model = new Model(events, { now });
      for (const [method, query] of generatedQuestions(1, 3)) {
        expect(await site[method](query), method).toEqual(model[method](query));
      }
    });

    test("gives strings, numbers, null and arrays", async () => {
      const replies = await clientPort(await connect()).run("{k}", [
        ["set", "{k}text", "\ufeffé"],
        ["mget", ["{k}text", "{k}missing"]],
        ["hset", "{k}hash", "field", 1],
        ["hgetall", "{k}hash"],
        ["sadd", "{k}set", "a"],
        ["smembers", "{k}set"],
      ]);
      expect(replies).toStrictEqual(["OK", ["\ufeffé", null], 1, ["field", "1"], 1, ["a"]]);
    });

    test("reads bytes that are not text", async () => {
      const port = clientPort(await connect());
      await port.run("{k}", [["bitfield", "{k}bits", ["SET", "u24", 0, 0xff0080]]]);
      expect(await port.readBytes(["{k}missing", "{k}bits"])).toEqual([null, Buffer.from([0xff, 0, 0x80])]);
      expect(await port.readBytes([])).toEqual([]);
    });

    test("rejects with the first error, and runs the rest once", async () => {
      const port = clientPort(await connect());
      const commands = [
        ["sadd", "{k}set", "a"],
        ["incr", "{k}set"],
        ["incrby", "{k}count", "many"],
        ["incr", "{k}count"],
      ];
      await expect(port.run("{k}", commands)).rejects.toThrow(/^WRONGTYPE /);
      expect(await port.run("{k}", [["get", "{k}count"]])).toEqual(["1"]);
    });

    test("says OOM on a full store, and still reads", async () => {
      const port = clientPort(await connect());
      await port.run("k", [["set", "k", "v"]]);
      await onAll("config", "set", "maxmemory", "1");
      const append = ["append", "k", "w"];
      await expect(port.run("k", [append])).rejects.toThrow(/^OOM /);
      await expect(port.run("k", [["del", "k"], append])).rejects.toThrow(/^OOM /);
      expect(await port.readBytes(["k"])).toEqual([Buffer.from("v")]);
      expect(await port.run("k", [["get", "k"]])).toEqual(["v"]);
    });

    test("refuses a store that may evict any key", async () => {
      await onAll("config", "set", "maxmemory-policy", "allkeys-lru");
      const store = await connect();
      expect(await clientPort(store).evictionPolicies()).toEqual(onEachPrimary("allkeys-lru"));
      await expect(new Analytics({ store }).track({ user: "ann" })).rejects.toThrow(/allkeys-lru/);
    });

    test.each([
      [["-config"], ["volatile-ttl"]],
      [["-config", "-info"], []],
    ])("asks for the policy as a user with %j", async (rules, expected) => {
      await onAll("config", "set", "maxmemory-policy", "volatile-ttl");
      await onAll("acl", "setuser", "app", "reset", "on", ">pass", "~*", "+@all", ...rules);
      const user = { username: "app", password: "pass", enableReadyCheck: false };
      const store = await connect(kind === "single" ? user : { defaults: user, redisOptions: user });
      expect(await clientPort(store).evictionPolicies()).toEqual(onEachPrimary(expected).flat());
    });
  });

  test.each(Object.keys(CLIENTS))("%s sends more arguments than a call can take", async (client) => {
    const port = clientPort(await CLIENTS[client][kind](stores[kind].ports[0]));
    const keys = Array.from({ length: 130_000 }, (_, index) => `{k}${index}`);
    await port.run("{k}", [["set", keys.at(-1), "a"]]);
    expect(await port.run("{k}", [["bitop", "OR", "{k}all", keys]])).toEqual([1]);
    expect((await port.readBytes(keys)).at(-1)).toEqual(Buffer.from("a"));
  });
});

describe.each(Object.keys(CLIENTS))("%s", (client) => {
  const connect = async () => clientPort(await CLIENTS[client].single(stores.single.ports[0]));

  test("says READONLY on a replica, and still reads", async () => {
    const port = await connect();
    await port.run("k", [["set", "k", "v"]]);
    const primary = await startServer({ args: ["--requirepass", "never-given"] });
    onTestFinished(() => primary.stop());
    await stores.single.onAll("replicaof", host, primary.port);
    await expect(port.run("k", [["del", "k"]])).rejects.toThrow(/^READONLY /);
    expect(await port.run("k", [["get", "k"]])).toEqual(["v"]);
    expect(await port.readBytes(["k"])).toEqual([Buffer.from("v")]);
  });

  test("waits for a server that is loading", async () => {
    const args = ["--key-load-delay", "2000", "--loading-process-events-interval-bytes", "1024"];
    const server = await startServer({ args });
    onTestFinished(() => server.stop());
    const [loader, watcher] = [0, 1].map(() => closedAfterTest(new Redis({ host, port: server.port })));
    const port = clientPort(await CLIENTS[client].single(server.port));
    await Promise.all([watcher.ping(), port.run("k", [["incr", "k"]])]);
    await loader.call("debug", "populate", 20_000);
    const reloaded = loader.call("debug", "reload");
    await until("it loads", async () => (await watcher.info("persistence")).includes("\nloading:1"));

    const outcome = port.run("k", [["incr", "k"]]);
    await until("it refuses", async () => (await watcher.info("errorstats")).includes("LOADING"));
    await watcher.config("SET", "key-load-delay", 0);
    await reloaded;
    expect(await outcome).toEqual([2]);
  });

  test("says MOVED at once if it is not a cluster client", async () => {
    const { primary } = await stores.cluster.locate("k");
    const other = stores.cluster.ports.find((port) => port !== primary.port);
    const port = clientPort(await CLIENTS[client].single(other));
    const before = await stores.cluster.refusals("MOVED");
    await expect(port.run("k", [["get", "k"]])).rejects.toThrow(/^MOVED /);
    expect(await stores.cluster.refusals("MOVED")).toBe(before + 1);
  });
});

test("works out a key's slot as Redis does", async () => {
  const [node] = stores.cluster.nodes;
  for (const key of [
    "",
    "a",
    "{a}b",
    "x{a}{b}",
    "{}a{b}",
    "{{a}}",
    "}{",
    "a{b",
    "é{😀\n}",
    "n:{n:15}:days",
  ]) {
    expect(keySlot(key), key).toBe(await node.call("cluster", "keyslot", key));
  }
});

describe("recognising a store", () => {
  test("takes node-redis's pool", async () => {
    const pool = closedAfterTest(redis.createClientPool({ socket: { host, port: stores.single.ports[0] } }));
    const port = clientPort(await pool.connect());
    expect(await port.run("k", [["incr", "k"]])).toEqual([1]);
    expect(await port.readBytes(["k"])).toEqual([Buffer.from("1")]);
  });

  test("passes over what is not a client", () => {
    for (const store of [new Tally(), {}, null, undefined, "redis://127.0.0.1"]) {
      expect(clientPort(store)).toBeUndefined();
    }
  });

  test.each([
    ["Sentinel", (port) => redis.createSentinel({ name: "main", sentinelRootNodes: [{ host, port }] })],
    ["legacy mode", () => redis4.createClient({ legacyMode: true })],
    ["legacy mode", () => redis.createClient().legacy()],
    ["keyPrefix", () => redis.createClient({ keyPrefix: "app:" })],
    ["keyPrefix", (port) => redis.createCluster({ rootNodes: [{ socket: { host, port } }], keyPrefix: "a" })],
  ])("refuses node-redis with %s", async (reason, create) => {
    const store = create(await freePort());
    expect(() => clientPort(store)).toThrow(TypeError);
    expect(() => clientPort(store)).toThrow(reason);
  });
});

describe("report --redis with ioredis 5.2", () => {
  const local = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
  let folder: string;

  /** A copy of the built package, beside the old release under its real name. */
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "tallykv-old-ioredis-"));
    for (const path of ["package.json", "dist"]) cpSync(local(path), join(folder, path), { recursive: true });
    const { dependencies } = JSON.parse(readFileSync(local("package.json"), "utf8"));
    for (const name of [...Object.keys(dependencies), "ioredis"]) {
      const link = join(folder, "node_modules", name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(local(`node_modules/${name === "ioredis" ? "ioredis-5.2" : name}`), link);
    }
    return () => rmSync(folder, { recursive: true });
  });

  /** A structure's bytes depend a little on the order in which it was filled. */
  function figuresOf({ stdout }) {
    const { countings, dictionaryBytes: _, ...figures } = JSON.parse(stdout);
    return { ...figures, counts: countings.map(({ users }) => users) };
  }

  test.each(["single", "cluster"])("gives the embedded figures: %s", async (kind) => {
    const args = ["report", "--json", "--sample"];
    const url = `redis://${host}:${stores[kind].ports[0]}`;
    const main = join(folder, "dist/cli/main.js");
    const remote = await promisify(execFile)(process.execPath, [main, ...args, "--redis", url]);
    expect(figuresOf(remote)).toEqual(figuresOf(await tallykv(args)));
  });
});
