// Fails the n-th allocation of each write, for every n, and checks that nothing has changed.

import { describe, expect, test } from "vitest";
import { toText } from "../../src/bytes.js";
import { engineOf } from "../../src/client/internals.js";
import { commands, commandTable } from "../../src/families/index.js";
import { Tally } from "../../src/index.js";
import { keysOf, WRITE } from "../../src/kernel/command.js";
import { items, SKETCHES, withSketches } from "../sketches/sample.js";
import { attempt, checkInvariants, failingAfter, numbered } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";

const LONG = "x".repeat(40_000);
const texts = (count, prefix = "m") => numbered(count, (id) => prefix + id);
const scored = (members) => members.flatMap((member, id) => [id % 7, member]);
const valued = (names) => names.flatMap((name) => [name, `${name} value`]);

/** Each value is just short of a change of form. */
const SETUPS = {
  ...SKETCHES,
  string: (db) => db.set("string", "hello world", "EX", 100),
  counter: (db) => db.set("counter", "41"),
  long: (db) => db.set("long", LONG),
  bitmap: (db) =>
    db.setbits(
      "bitmap",
      numbered(1024, (id) => id * 3),
    ),
  sketch: (db) => db.pfadd("sketch", texts(1000)),
  packed: (db) => db.pfadd("scratch", "a") && db.set("packed", db.bytes.getdel("scratch")),
  integers: (db) =>
    db.sadd(
      "integers",
      numbered(30, (id) => id * 5000),
    ),
  set: (db) => db.sadd("set", [...texts(22), LONG]),
  zset: (db) => db.zadd("zset", scored([...texts(63), LONG])),
  hash: (db) =>
    db.hset("hash", valued([...texts(5), LONG])) && db.hexpire("hash", 100, "FIELDS", 2, "m0", LONG),
  plain: (db) => db.hset("plain", { a: 1, b: "2.5", c: 3 }),
  list: (db) => db.rpush("list", [...texts(15), LONG]),
  stream(db) {
    for (let id = 1; id <= 100; id++) db.xadd("stream", id, "f", id);
    db.xgroup("CREATE", "stream", "g", 0);
    db.xreadgroup("GROUP", "g", "ann", "COUNT", 3, "STREAMS", "stream", ">");
    db.xidmprecord("stream", "p", "old", 1);
    db.xdel("stream", 2);
  },
  keys: (db) => db.mset(valued(texts(6, "key"))),
};

/** The collections are full packs, so one more record makes a table. */
const SMALL_SETUPS = {
  ...SETUPS,
  long: (db) => db.set("long", "y".repeat(128)),
  bitmap: (db) => db.setbits("bitmap", [3, 9]),
  sketch: (db) => db.pfadd("sketch", texts(3)),
  integers: (db) => db.sadd("integers", numbered(16)),
  set: (db) => db.sadd("set", texts(16)),
  zset: (db) => db.zadd("zset", scored(texts(16))),
  hash: (db) => db.hset("hash", valued(texts(16))),
  plain: (db) => db.hset("plain", { a: 1, b: "2.5", c: "z".repeat(470) }),
  list: (db) => db.rpush("list", texts(16)),
};

const dumped = (key) => {
  const db = new Tally({ now: () => 0 });
  SETUPS[key](db);
  return db.dump(key);
};

const sample = withSketches(new Tally());

const WRITES = [
  ["set", "new", LONG, "EX", 10],
  ["set", "zset", "value", "GET"],
  ["set", "hash", LONG],
  ["setex", "string", 5, "other"],
  ["psetex", "set", 5, "other"],
  ["setnx", "new", "value"],
  ["getset", "string", LONG],
  ["mset", "string", "a", "new", "b", "list", LONG, "new", "c", ...valued(texts(9, "more"))],
  // Values as long as those that they replace.
  ["mset", "key0", "key0 VALUE", "new", LONG, "key1", "key1 VALUE"],
  ["setex", "key0", 5, "key0 VALUE"],
  ["msetnx", ...valued(texts(12, "more"))],
  ["msetex", 3, "string", "a", "new", "b", "hash", "c", "EX", 7],
  ["msetex", 2, "string", "a", LONG, "b", "PXAT", 1],
  ["getex", "counter", "EX", 5],
  ["getdel", "long"],
  ["delex", "long", "IFDNE", "0123456789abcdef"],
  ["append", "string", LONG],
  ["append", "new", "tail"],
  ["setrange", "long", 39_000, LONG],
  ["setrange", "sketch", 20, "x"],
  ["incr", "counter"],
  ["decr", "new"],
  ["incrby", "counter", 2n ** 60n],
  ["decrby", "new", 2n ** 60n],
  ["incrbyfloat", "counter", 0.5],
  ["increx", "counter", "BYFLOAT", 0.5, "EX", 9],
  ["setbit", "bitmap", 1, 1],
  ["setbit", "string", 2 ** 22, 1],
  ["setbits", "bitmap", ...numbered(3000, (id) => id * 101)],
  ["bitfield", "bitmap", "SET", "u8", 0, 0, "SET", "i64", 100, -1, "INCRBY", "u8", 2 ** 20, 1],
  ["bitop", "XOR", "bitmap", "bitmap", "long", "string"],
  ["bitop", "NOT", "new", "long"],
  ["pfadd", "sketch", ...texts(200, "new"), LONG],
  ["pfadd", "packed", "b", "c"],
  ["pfmerge", "packed", "sketch"],
  ["sadd", "set", ...texts(12, "new"), `${LONG}y`],
  ["sadd", "integers", 1, 2 ** 20, "text", 3],
  ["sadd", "set", "one more"],
  ["smove", "integers", "set", 0],
  ["smove", "set", "new", "m1"],
  ["srem", "set", "m1", LONG],
  ["smove", "set", "integers", LONG],
  ["spop", "set", 1000],
  ["sunionstore", "integers", "integers", "set"],
  ["sinterstore", "set", "set", "set", "set"],
  ["sdiffstore", "new", "set", "integers", "none"],
  ["zadd", "zset", ...scored([...texts(40, "new"), "m5", "m6", "m5"])],
  ["zincrby", "zset", 2, "m1"],
  ["zincrby", "zset", 2, "one more"],
  ["zadd", "zset", 9, "m1", 1, "one more"],
  ["zrem", "zset", "m1", LONG],
  ["zunionstore", "zset", 2, "zset", "integers"],
  ["zinterstore", "new", 2, "zset", "set"],
  ["zdiffstore", "new", 2, "set", "zset"],
  ["zrangestore", "zset", "zset", 5, 50],
  ["geoadd", "zset", 1, 2, "m1", 3, 4, "one more"],
  ["geosearchstore", "zset", "zset", "FROMMEMBER", "m1", "BYBOX", 9, 9, "km", "COUNT", 20, "STOREDIST"],
  ["georadius", "zset", -180, -85, 99, "km", "COUNT", 20, "STORE", "new"],
  ["georadiusbymember", "zset", "m1", 9, "km", "COUNT", 3, "STOREDIST", "string"],
  ["zremrangebyrank", "zset", 1, -2],
  ["zremrangebyscore", "zset", 1, 5],
  ["zremrangebylex", "zset", "-", "+"],
  ["zpopmin", "zset", 60],
  ["zpopmax", "zset", 60],
  ["zmpop", 1, "zset", "MIN"],
  ["bzmpop", 0, 1, "zset", "MAX"],
  ["bzpopmin", "zset", 0],
  ["bzpopmax", "zset", 0],
  ["hset", "hash", "m0", LONG, ...valued(texts(12))],
  ["hmset", "new", ...valued(texts(5))],
  ["hsetnx", "new", "a", "b"],
  ["hsetnx", "hash", "new", "b"],
  ["hset", "plain", "a", "a value that no longer fits"],
  ["hdel", "hash", "m0", LONG],
  ["hincrby", "plain", "new", 1],
  ["hincrbyfloat", "plain", "b", 1],
  ["hexpire", "plain", 5, "FIELDS", 3, "a", "b", "c"],
  ["hpexpire", "hash", 5, "FIELDS", 6, ...texts(5), LONG],
  ["hexpireat", "hash", 0, "FIELDS", 2, "m0", LONG],
  ["hpexpireat", "hash", 2 ** 41, "FIELDS", 2, "m0", "m0"],
  ["hpersist", "hash", "FIELDS", 2, "m0", LONG],
  ["hgetex", "plain", "EX", 5, "FIELDS", 2, "a", "b"],
  ["hgetdel", "hash", "FIELDS", 2, "m0", LONG],
  ["hsetex", "hash", "EX", 5, "FIELDS", 3, "m0", "a", "new", "b", LONG, "c"],
  ["hsetex", "hash", "FIELDS", 2, "m0", "a", LONG, LONG],
  ["lpush", "list", "a", "b", LONG],
  ["rpush", "new", ...texts(9)],
  ["lpushx", "list", "a", "b"],
  ["rpushx", "list", "a", "b"],
  ["linsert", "list", "BEFORE", "m3", LONG],
  ["lset", "list", 3, LONG],
  ["lrem", "list", 0, LONG],
  ["ltrim", "list", 2, 3],
  ["lpop", "list", 14],
  ["rpop", "list", 14],
  ["blpop", "list", 0],
  ["brpop", "list", 0],
  ["lmpop", 1, "list", "LEFT"],
  ["blmpop", 0, 1, "list", "RIGHT"],
  ["lmove", "list", "list", "RIGHT", "LEFT"],
  ["blmove", "list", LONG, "LEFT", "LEFT", 0],
  ["rpoplpush", "list", "new"],
  ["brpoplpush", "list", "new", 0],
  ["xadd", "new", "*", "f", LONG],
  ["xadd", "stream", "DELREF", "IDMP", "p", LONG, "MAXLEN", 5, "*", "f", 1],
  ["xtrim", "stream", "MINID", 50, "ACKED"],
  ["xdel", "stream", 1, 100],
  ["xdelex", "stream", "DELREF", "IDS", 2, 1, 2],
  ["xackdel", "stream", "g", "IDS", 2, 1, 3],
  ["xack", "stream", "g", 1, 3],
  ["xnack", "stream", "g", "FAIL", "IDS", 2, 1, 9, "FORCE"],
  ["xreadgroup", "GROUP", "g", LONG, "COUNT", 4, "CLAIM", 0, "STREAMS", "stream", ">"],
  ["xclaim", "stream", "g", "bob", 0, 2, 1, 9, "FORCE"],
  ["xautoclaim", "stream", "g", "bob", 0, "-"],
  ["xgroup", "CREATE", "new", LONG, "$", "MKSTREAM"],
  ["xgroup", "CREATECONSUMER", "stream", "g", "bob"],
  ["xgroup", "DELCONSUMER", "stream", "g", "ann"],
  ["xgroup", "SETID", "stream", "g", 50],
  ["xgroup", "DESTROY", "stream", "g"],
  ["xsetid", "stream", 500],
  ["xcfgset", "stream", "IDMP-MAXSIZE", 1],
  ["xidmprecord", "stream", "q", "new", 3],
  ["bf.reserve", "new", 0.01, 1000],
  ["bf.add", "new", LONG],
  ["bf.madd", "bloom", ...items(0, 80)],
  ["bf.insert", "new", "CAPACITY", 2, "ITEMS", ...items(0, 9)],
  ["bf.loadchunk", "new", ...sample.bf.scandump("bloom", 0)],
  ["bf.loadchunk", "bloom", 9, new Uint8Array(8)],
  ["cf.reserve", "new", 1000],
  ["cf.add", "new", LONG],
  ["cf.addnx", "cuckoo", "one more"],
  ["cf.insert", "cuckoo", "ITEMS", ...items(0, 40)],
  ["cf.insertnx", "new", "CAPACITY", 4, "ITEMS", ...items(0, 12)],
  ["cf.del", "cuckoo", "item 1"],
  ["cf.loadchunk", "new", ...sample.cf.scandump("cuckoo", 0)],
  ["cms.initbydim", "new", 100, 3],
  ["cms.initbyprob", "new", 0.01, 0.01],
  ["cms.incrby", "counts", "a", 1, LONG, 2],
  ["cms.merge", "counts", 2, "counts", "counts"],
  ["topk.reserve", "new", 5],
  ["topk.add", "leaders", ...Array(90).fill("a"), LONG],
  ["topk.incrby", "leaders", LONG, 5000, "a", 6000, "b", 7000, "c", 8000],
  ["tdigest.create", "new"],
  ["tdigest.reset", "digest"],
  ["tdigest.add", "digest", ...numbered(300)],
  ["tdigest.merge", "digest", 1, "digest", "COMPRESSION", 50],
  ["tdigest.merge", "new", 2, "digest", "digest"],
  ...Object.keys(SKETCHES).map((key) => ["restore", "string", 50, dumped(key), "REPLACE"]),
  ["sort", "list", "ALPHA", "STORE", "set"],
  ["del", "string", LONG, "zset"],
  ["del", "string", "hash", "plain", "new"],
  ["unlink", "hash", "keys"],
  ["rename", "string", LONG],
  ["rename", "hash", "string"],
  ["renamenx", "string", "new"],
  ["move", "hash", 1],
  ["move", "string", 1],
  ["expire", "counter", 5],
  ["pexpire", "counter", 5],
  ["expireat", "counter", 2 ** 40],
  ["pexpireat", "string", 1],
  ["persist", "string"],
  ["swapdb", 0, 1],
  ["flushdb"],
  ["flushall"],
  ...["long", "sketch", "integers", "set", "zset", "hash", "list", "stream"].flatMap((key) => [
    ["copy", key, "string", "REPLACE"],
    ["restore", "string", 50, dumped(key), "REPLACE"],
  ]),
];

const STALE_FIELDS = ["new", "m7", "f".repeat(200)];
const COMMANDS_AN_UPKEEP = 16;

const keysIn = ([name, ...args]) => keysOf(commandTable.find(name), args);

/** Dooms some fields of each hash, and puts a doomed value under each missing key. Gives the doomed names. */
function doomBystanders(db, write) {
  const missing = keysIn(write).filter((key) => !db.exists(key));
  const doomFields = (key) => db.hsetex(key, "PX", 1, "FIELDS", 3, valued(STALE_FIELDS));
  for (const key of ["hash", "plain"]) if (write.includes(key)) doomFields(key);
  missing.forEach(
    (key, index) => void ((index + write.length) % 2 ? doomFields(key) : db.psetex(key, 1, "old")),
  );
  return [...missing, ...STALE_FIELDS];
}

function doomLastKey(db, write) {
  const key = keysIn(write).at(-1) ?? "key0";
  db.pexpire(key, 1);
  return [key];
}

const SCENES = [
  { name: "large values", setups: SETUPS },
  { name: "full packs", setups: SMALL_SETUPS },
  { name: "expired keys and fields", setups: SMALL_SETUPS, doom: doomBystanders },
  { name: "its last key expired", setups: SMALL_SETUPS, doom: doomLastKey },
];

function prepared({ setups, doom }, write) {
  let time = 1000;
  const db = new Tally({ now: () => time });
  for (const [key, setUp] of Object.entries(setups)) if (key === "keys" || write.includes(key)) setUp(db);
  const doomed = doom?.(db, write) ?? [];
  // The write itself must meet what has expired, so no sweep may come just before it.
  while (engineOf(db).stats.commands % COMMANDS_AN_UPKEEP !== 0) db.dbsize();
  time += 2;
  return { db, doomed };
}

function isExpiryOf(doomed, { command }) {
  const [name, key, ...fields] = command.map(toText);
  return name === "DEL"
    ? doomed.includes(key)
    : name === "HDEL" && fields.every((each) => doomed.includes(each));
}

test("every write command is tried", () => {
  const tried = new Set(WRITES.map(([name]) => name));
  expect(
    commands.filter(({ name, flags }) => flags & WRITE && !tried.has(name)).map(({ name }) => name),
  ).toEqual([]);
});

describe.each(SCENES)("with $name", (scene) => {
  test.each(WRITES.map((write, index) => [write[0], index, write]))(
    "%s (%i) is all or nothing",
    async (_, __, write) => {
      const untroubled = prepared(scene, write).db;
      const before = await contentsOf(untroubled, true);
      const isError = attempt(untroubled, write) instanceof Error;
      const after = await contentsOf(untroubled, true);

      for (let allowed = 0; ; allowed = scene.doom ? Math.ceil(allowed * 1.2) || 1 : allowed + 1) {
        const { db, doomed } = prepared(scene, write);
        const fed = [];
        engineOf(db).feed.listen((writes) => fed.push(...writes));
        const reply = failingAfter(db, allowed, () => attempt(db, write));
        checkInvariants(db);
        if (reply?.code !== "OOM") {
          expect(reply instanceof Error).toBe(isError);
          expect(await contentsOf(db, true)).toEqual(after);
          return;
        }
        expect(fed.filter((each) => !isExpiryOf(doomed, each))).toEqual([]);
        expect(await contentsOf(db, true)).toEqual(before);
        attempt(db, write);
        checkInvariants(db);
        expect(await contentsOf(db, true)).toEqual(after);
      }
    },
  );
});

test("a table that cannot be spread into segments stays whole", () => {
  const db = new Tally();
  db.sadd("s", texts(32_000));
  const more = texts(16_000, "new");
  // Spreading takes 257 allocations, so this stride lands inside it at least twice.
  for (
    let allowed = 0;
    failingAfter(db, allowed, () => attempt(db, ["sadd", "s", more])).code;
    allowed += 120
  ) {
    expect(db.scard("s")).toBe(32_000);
    checkInvariants(db);
  }
  expect(db.scard("s")).toBe(48_000);
});
