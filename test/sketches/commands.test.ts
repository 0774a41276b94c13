import { createClient } from "redis";
import { expect, onTestFinished, test } from "vitest";
import { ReplyError, Tally } from "../../src/index.js";
import { started } from "../server/support.js";
import { checkInvariants, linearBytes } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";
import { items, withSketches } from "./sample.js";

test("the groups are on every kind of client, and take arrays, typed arrays and objects", () => {
  const db = new Tally();
  expect(db.bf.madd("seen", Uint32Array.of(7, 8, 7))).toEqual([true, true, false]);
  expect(db.bytes.bf.mexists("seen", [Buffer.from("7"), "9"])).toEqual([true, false]);
  const chain = db.multi().cms.initbydim("hits", 100, 2).cms.incrby("hits", { "/": 2, "/a": 1 }).incr("n");
  expect(chain.exec()).toEqual(["OK", [2, 1], 1]);
  const { topk } = db.session().bytes;
  topk.reserve("top", 1);
  expect(topk.incrby("top", "é", 1, "b", 5)).toEqual([null, new TextEncoder().encode("é")]);
});

test("a script gets numbers in RESP2, and booleans in RESP3", () => {
  const db = new Tally();
  const script = `local old = { redis.call("BF.ADD", "k", "a"), redis.call("BF.INFO", "k", "ITEMS") }
    redis.setresp(3)
    return { old, type(redis.call("BF.EXISTS", "k", "a")) }`;
  expect(db.eval(script, 0)).toEqual([[1, [1]], "boolean"]);
});

test("full filters and counters say so, and keep what they have", () => {
  const db = new Tally();
  db.bf.reserve("bloom", 0.001, 2, "NONSCALING");
  expect(db.bf.madd("bloom", "a", "b", "c", "d")).toEqual([
    true,
    true,
    new ReplyError("ERR non scaling filter is full"),
  ]);
  db.cf.reserve("cuckoo", 4, "EXPANSION", 0);
  expect(db.cf.insertnx("cuckoo", "ITEMS", items(0, 6)).sort()).toEqual([-1, -1, 1, 1, 1, 1]);
  db.cms.initbydim("counts", 1, 1);
  expect(db.cms.incrby("counts", "a", 2 ** 32 - 2, "a", 5)).toEqual([
    2 ** 32 - 2,
    new ReplyError("CMS: INCRBY overflow"),
  ]);
  expect(() => db.cms.merge("counts", 1, "counts", "WEIGHTS", 2)).toThrow("MERGE overflow");
  expect(db.cms.query("counts", "a")).toEqual([2 ** 32 - 1]);
});

test("one item over and over gives a cuckoo filter only so many layers", () => {
  const db = new Tally();
  expect(db.cf.insert("k", "CAPACITY", 4, "ITEMS", Array(4200).fill("a")).at(-1)).toBe(false);
  expect(Tally.fromSnapshot(db.snapshot()).cf.info("k")["Number of filters"]).toBe(1024);
  expect(() => db.cf.add("k", "b")).toThrow("Maximum expansions reached");
});

test("a t-digest of few values is exact", () => {
  const { tdigest } = new Tally();
  tdigest.create("k");
  expect([tdigest.quantile("k", 0.5), tdigest.rank("k", 1)]).toEqual([[Number.NaN], [-2]]);
  tdigest.add("k", 50, 10, 40, 20, 30);
  expect(tdigest.quantile("k", 0, 0.5, 1)).toEqual([10, 30, 50]);
  expect(tdigest.byrevrank("k", 1, 5)).toEqual([40, -Infinity]);
  expect(tdigest.rank("k", 5, 25, 60)).toEqual([-1, 2, 5]);
  expect(tdigest.trimmed_mean("k", 0.2, 0.8)).toBe(30);
});

test.each([
  [["bf.reserve", "k", 1e-9, 2 ** 30], /at most 512 MiB/],
  [["bf.reserve", "k", 0.01, 1e8], /^OOM/],
  [["cf.reserve", "k", 2 ** 30], /at most 512 MiB/],
  [["cf.reserve", "k", 2 ** 28], /^OOM/],
  [["cms.initbydim", "k", 2 ** 32, 2 ** 32], /at most 512 MiB/],
  [["cms.initbyprob", "k", 1e-7, 0.1], /^OOM/],
  [["topk.reserve", "k", 2 ** 31], /a k of 1000000/],
  [["topk.reserve", "k", 5, 2 ** 24, 3, 0.9], /^OOM/],
  [["tdigest.create", "k", "COMPRESSION", 2 ** 40], /at most 1000000/],
])("%j is refused before the memory is taken", (command, message) => {
  const db = new Tally({ maxmemory: 2 ** 20 });
  const before = linearBytes(db);
  expect(() => db.call(...command)).toThrow(message);
  expect([db.dbsize(), linearBytes(db)]).toEqual([0, before]);
});

test("a filter that cannot grow within maxmemory is left as it was, and can be evicted", async () => {
  const db = withSketches(new Tally({ maxmemory: 2 ** 20 }));
  db.bf.reserve("k", 0.01, 1000, "EXPANSION", 10_000);
  const before = await contentsOf(db);
  expect(() => db.bf.madd("k", items(0, 2000))).toThrow(/^OOM/);
  expect(await contentsOf(db)).toEqual(before);
  db.config("SET", "maxmemory-policy", "allkeys-lru");
  for (const key of items(0, 30)) db.cms.initbydim(key, 25_000, 1);
  expect(db.dbsize()).toBeLessThan(20);
  checkInvariants(db);
});

test.each([2, 3])("node-redis's own groups work against the server, in RESP%i", async (RESP) => {
  const { server } = await started();
  const client = await createClient({ url: `redis://127.0.0.1:${server.port}`, RESP }).connect();
  onTestFinished(() => client.close());
  const { bf, cf, cms, topK, tDigest } = client;
  expect(await bf.insert("b", ["a", "a"], { CAPACITY: 50, ERROR: 0.01 })).toEqual([true, false]);
  expect([await bf.add("b", "c"), await bf.mExists("b", ["a", "z"])]).toEqual([true, [true, false]]);
  expect(await bf.info("b")).toMatchObject({ Capacity: 50, "Number of items inserted": 2 });
  await cf.reserve("c", 100, { BUCKETSIZE: 4 });
  expect([await cf.add("c", "a"), await cf.addNX("c", "a"), await cf.del("c", "a")]).toEqual([
    true,
    false,
    true,
  ]);
  await cms.initByProb("m", 0.01, 0.01);
  expect(await cms.incrBy("m", [{ item: "a", incrementBy: 3 }])).toEqual([3]);
  expect(await cms.info("m")).toEqual({ width: 200, depth: 7, count: 3 });
  await topK.reserve("t", 2);
  await topK.add("t", ["a", "b", "a"]);
  expect(await topK.listWithCount("t")).toEqual([
    { item: "a", count: 2 },
    { item: "b", count: 1 },
  ]);
  expect(await topK.info("t")).toEqual({ k: 2, width: 8, depth: 7, decay: 0.9 });
  await tDigest.create("d");
  await tDigest.add("d", [1, 2, 3]);
  expect([await tDigest.quantile("d", [0.5]), await tDigest.max("d")]).toEqual([[2], 3]);
});
