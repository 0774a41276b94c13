import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { commandTable } from "../../src/families/index.js";
import { Tally } from "../../src/index.js";
import { Session } from "../../src/kernel/session.js";
import { crashImage, newDir, openForTest, using } from "../durable/support.js";
import { filled, newestStreams, streams } from "../rdb/sample.js";
import { attempt, checkInvariants, usedBytes } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";

const ALL = [...streams, ...newestStreams];
const header = (bytes) => Buffer.from(bytes.subarray(0, 9)).toString();
const stopped = (commands = []) => filled(new Tally({ now: () => 10_000 }), commands);
const whole = (db) => contentsOf(db, true);

test("XADD takes an object, whose names are never read as options", () => {
  const db = stopped();
  expect(db.xadd("s", "MAXLEN", "~", 9, "*", { page: "home", n: 2 })).toBe("10000-0");
  expect(db.xread("STREAMS", "s", 0)).toEqual({ s: [["10000-0", ["page", "home", "n", "2"]]] });
  expect(() => db.xadd("s", ["MAXLEN", 0, "*", "a", "b"])).toThrow(TypeError);
  expect(() => db.xadd("s", "*", {})).toThrow("wrong number of arguments");
  expect(db.xread("BLOCK", 0, "STREAMS", "s", "$")).toBe(null);
});

test("IDs rise though the clock goes back, and a duplicate is forgotten after its time", () => {
  let time = 1_700_000_000_005;
  const db = new Tally({ now: () => time });
  const send = (message) => db.xadd("s", "IDMP", "p", message, "*", "f", 1);
  expect(send("a")).toBe("1700000000005-0");
  time -= 5;
  expect([send("b"), send("a")]).toEqual(["1700000000005-1", "1700000000005-0"]);
  time += 100_005;
  expect(db.xinfo("STREAM", "s")).toMatchObject({ "pids-tracked": 0, "iids-duplicates": 1 });
  expect(send("a")).toBe("1700000100005-0");
  checkInvariants(db);
});

describe("saving", () => {
  test.each([
    ["REDIS0010", streams.slice(0, -4)],
    ["REDIS0011", streams],
    ["REDIS0014", ALL],
  ])("takes %s when that is the oldest to lose nothing", async (version, commands) => {
    const db = stopped(commands);
    expect(header(db.snapshot())).toBe(version);
    const opened = Tally.fromSnapshot(db.snapshot());
    checkInvariants(opened);
    expect(await whole(opened)).toEqual(await whole(db));
    db.copy("x:long", "copy");
    expect(db.xinfo("STREAM", "copy", "FULL", "COUNT", 0)).toEqual(
      db.xinfo("STREAM", "x:long", "FULL", "COUNT", 0),
    );
  });

  test.each([
    ["redis-streams", ALL],
    ["valkey-streams", streams],
    ["tallykv-streams", ALL],
  ])("the fixture %s opens", async (name, commands) => {
    const db = Tally.fromSnapshot(readFileSync(new URL(`../rdb/fixtures/${name}.rdb`, import.meta.url)));
    expect(await contentsOf(db)).toEqual(await contentsOf(stopped(commands)));
    expect(db.xpending("x:long", "readers", "-", "+", 1, "bob")[0][3]).toBe(7);
  });
});

test("the feed gives the same state under another clock", async () => {
  let time = 5000;
  const db = new Tally({ now: () => (time += 7) });
  const replica = new Tally({ now: () => 1 });
  const session = new Session(engineOf(replica), commandTable);
  session.isReplaying = true;
  const fed = [];
  engineOf(db).feed.listen((writes) => {
    for (const [name, ...args] of writes.map(({ command }) => command)) {
      fed.push([name, ...args].join(" "));
      session.execute(session.resolve(name, args), args);
    }
  });
  for (let at = 0; at < 250; at++) db.xadd("s", "MAXLEN", "~", 120, "*", "n", at);
  expect(fed.filter((write) => write.startsWith("XTRIM"))).toEqual(["XTRIM s MAXLEN 120"]);
  db.xgroup("CREATE", "s", "g", 0);
  const ids = db.xreadgroup("GROUP", "g", "ann", "COUNT", 9, "STREAMS", "s", ">").s.map(([id]) => id);
  db.xreadgroup("GROUP", "g", "ann", "COUNT", 2, "STREAMS", "s", 0);
  db.xreadgroup("GROUP", "g", "bob", "COUNT", 2, "NOACK", "STREAMS", "s", ">");
  db.xreadgroup("GROUP", "g", "bob", "COUNT", 2, "CLAIM", 1, "STREAMS", "s", ">");
  db.xdel("s", ids[0]);
  db.xautoclaim("s", "g", "cy", 1, "-", "COUNT", 3);
  db.xack("s", "g", ids[5], ids[7]);
  expect(db.xtrim("s", "MAXLEN", "~", 0, "ACKED")).toBe(4);
  db.xadd("s", "IDMPAUTO", "p", "*", "n", 0);
  // When a consumer was last seen is each server's own.
  const state = (store) =>
    JSON.stringify(store.xinfo("STREAM", "s", "FULL", "COUNT", 0)).replace(/-time":-?\d+/g, "");
  expect(state(replica)).toBe(state(db));
});

test("a durable store has its streams after a crash, from the log and from a compaction", async () => {
  const dir = newDir();
  const db = filled(await openForTest(dir, { appendfsync: "always" }), ALL);
  const expected = await contentsOf(db);
  expect(await using(crashImage(dir), contentsOf)).toEqual(expected);
  db.bgrewriteaof();
  expect(await using(crashImage(dir), contentsOf)).toEqual(expected);
});

describe("within maxmemory", () => {
  test("a full store refuses XADD, and still delivers, acknowledges and trims", () => {
    const db = new Tally({ maxmemory: 200_000 });
    db.xgroup("CREATE", "s", "g", "$", "MKSTREAM");
    const empty = usedBytes(db);
    while (attempt(db, ["XADD", "s", "*", "f", "v".repeat(200)]).code !== "OOM");
    expect(usedBytes(db)).toBeLessThanOrEqual(200_000);
    const ids = db.xreadgroup("GROUP", "g", "ann", "COUNT", 100, "STREAMS", "s", ">").s.map(([id]) => id);
    expect(db.xack("s", "g", ids)).toBe(100);
    db.xgroup("DELCONSUMER", "s", "g", "ann");
    db.xtrim("s", "MAXLEN", 0);
    expect(usedBytes(db)).toBe(empty);
  });

  test("XADD evicts other streams whole, and never its own", () => {
    const db = new Tally({ maxmemory: 200_000, maxmemoryPolicy: "allkeys-lru" });
    for (let at = 0; at < 3000; at++) {
      const key = `s${Math.floor(at / 100)}`;
      if (at % 100 === 0) db.xgroup("CREATE", key, "g", 0, "MKSTREAM");
      db.xadd(key, "*", "f", "v".repeat(200));
    }
    expect(usedBytes(db)).toBeLessThanOrEqual(200_000);
    expect(db.dbsize()).toBeLessThan(10);
    expect(new Set(db.keys("*").map((key) => db.xlen(key)))).toEqual(new Set([100]));
    checkInvariants(db);
  });

  test("closing the heap's holes keeps every link", async () => {
    const db = stopped([["SET", "hole", "x".repeat(5000)], ...ALL, ["DEL", "hole"]]);
    const before = await whole(db);
    engineOf(db).core.closeHoles();
    engineOf(db).forgetCells();
    checkInvariants(db);
    expect(await whole(db)).toEqual(before);
    expect(db.xgroup("DESTROY", "x:long", "readers")).toBe(1);
    checkInvariants(db);
  });
});

// The expected figures are Redis 8.8's.
test.each([
  { entries: 0, bytes: 0, nodes: 1, trimmed: 1000 },
  { entries: 1, bytes: 4096, nodes: 1000, trimmed: 100 },
  { entries: 7, bytes: 0, nodes: 143, trimmed: 700 },
  { entries: 0, bytes: 100, nodes: 201, trimmed: 1000 },
  { entries: 0, bytes: 1, nodes: 1000, trimmed: 1000 },
  { entries: 0, bytes: 4096, nodes: 5, trimmed: 1000 },
  { entries: 1000, bytes: "1mb", nodes: 1, trimmed: 1000 },
])("nodes of $entries entries and $bytes bytes", ({ entries, bytes, nodes, trimmed }) => {
  const db = stopped();
  db.config("SET", "stream-node-max-entries", entries, "stream-node-max-bytes", bytes);
  for (let id = 1; id <= 1000; id++) db.xadd("s", `${id}-0`, "f", `value${id}`);
  expect(db.xinfo("STREAM", "s")["radix-tree-keys"]).toBe(nodes);
  db.copy("s", "copy");
  expect(db.xrange("copy", "-", "+")).toEqual(db.xrange("s", "-", "+"));
  expect(db.xtrim("s", "MAXLEN", "~", 0)).toBe(trimmed);
  checkInvariants(db);
});

test("the limits on a stream's nodes are each store's own, and are checked", () => {
  const db = stopped();
  db.config("SET", "stream-node-max-bytes", "1kb");
  expect(() => db.config("SET", "stream-node-max-entries", -1)).toThrow("must be between 0 and");
  expect(() => db.config("SET", "stream-node-max-bytes", -1)).toThrow("must be a memory value");
  expect(Object.values(db.config("GET", "stream-node-*"))).toEqual(["100", "1024"]);
  expect(Object.values(stopped().config("GET", "stream-node-*"))).toEqual(["100", "4096"]);
});
