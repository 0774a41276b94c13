import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import * as entry from "../../src/index.js";
import { numbered } from "../support/checked.js";

const { ReplyError, Tally } = entry;
const bytes = (text) => new TextEncoder().encode(text);

test("the entry exports only what is promised", () => {
  expect(Object.keys(entry).sort()).toEqual(["ReplyError", "Tally"]);
});

describe("arguments", () => {
  test("a number, a bigint, text and bytes of the same digits are one member", () => {
    const db = new Tally();
    expect(db.sadd("s", 42, "42", 42n, bytes("42"), Buffer.from("42"), "042", -0, 0, 1.5, "1.5")).toBe(4);
  });

  test("an array of any length or kind stands for the repeated part", () => {
    const db = new Tally();
    expect(db.sadd("s", numbered(500_000))).toBe(500_000);
    expect(db.srem("s", Uint32Array.of(1, 2))).toBe(2);
    expect(db.sadd("s", Int32Array.of(-1))).toBe(1);
    expect(db.call("SMISMEMBER", "s", Float64Array.of(1, 3))).toEqual([0, 1]);
    expect(db.zadd("z", "NX", "CH", [1, "a", 2, "b"])).toBe(2);
    expect(db.sintercard(1, ["s"], "LIMIT", 5)).toBe(5);
    expect(db.blpop(["none", "other"], 0)).toBeNull();
    expect(db.sadd("realm", runInNewContext("[new Uint8Array([1]), 2]"))).toBe(2);
  });

  test("an empty array does nothing", () => {
    const db = new Tally();
    db.set("kept", 1);
    const replies = [
      db.sadd("s", []),
      db.pfadd("p", []),
      db.mget([]),
      db.mset({}),
      db.sunionstore("kept", []),
      db.setbits("b", []),
    ];
    expect(replies).toEqual([0, 0, [], "OK", 0, 0]);
    expect(db.multi().del([]).rpush("l", []).exec()).toEqual([0, 0]);
    expect(db.keys("*")).toEqual(["kept"]);
  });

  test("hset and mset take an object or a Map", () => {
    const db = new Tally();
    expect(
      db.hset("h", JSON.parse('{"__proto__": "x", "a": 1}')) + db.hset("h", new Map([[bytes("b"), 2n]])),
    ).toBe(3);
    const hash = db.hgetall("h");
    expect(Object.entries(hash)).toEqual([
      ["__proto__", "x"],
      ["a", "1"],
      ["b", "2"],
    ]);
    expect(Object.getPrototypeOf(hash)).toBe(Object.prototype);
  });

  test.each([
    [["hset", "h", "name", ["x", "admin", "1"]], "hset: argument 3"],
    [["hset", "h", { name: ["x", "admin", "1"] }], "hset: element 2 of argument 2"],
    [["hset", "h", new Date(0)], "hset: argument 2"],
    [["set", "k", ["v", "EX", 1]], "set: argument 2"],
    [["set", "k", undefined], "not undefined"],
    [["set", "k", null], "not null"],
    [["set", "k", true], "not Boolean"],
    [["sadd", "s", "a", ["b"]], "sadd: argument 3"],
    [["sadd", "s", ["a", Number.NaN]], "sadd: element 2 of argument 2"],
    [["sadd", "s", { a: 1 }], "sadd: argument 2"],
    [["zadd", "z", 1, ["a", 2, "b"]], "zadd: argument 3"],
    [["zadd", "z", ["INCR", 1, "a"]], "zadd: argument 2"],
    [["sintercard", 1, ["s", "LIMIT", 1]], "sintercard: argument 2"],
  ])("%j is a TypeError that changes nothing", ([name, ...args], message) => {
    const db = new Tally();
    expect(() => db[name](...args)).toThrow(TypeError);
    expect(() => db.call(name, ...args)).toThrow(message);
    expect(db.dbsize()).toBe(0);
  });
});

describe("replies", () => {
  test("counters are bigints only beyond the safe range", () => {
    const db = new Tally();
    expect(db.incrby("n", Number.MAX_SAFE_INTEGER)).toBe(Number.MAX_SAFE_INTEGER);
    expect(db.incr("n")).toBe(2n ** 53n);
    expect(db.decr("n")).toBe(Number.MAX_SAFE_INTEGER);
  });

  test("bytes are copied both ways", () => {
    const db = new Tally();
    const value = Uint8Array.of(0xff, 0, 1);
    const chain = db.multi().set("queued", value);
    db.set("k", value);
    expect(db.bytes.echo(value)).not.toBe(value);
    value.fill(9);
    chain.exec();
    db.bytes.get("k").fill(7);
    expect(db.bytes.mget("k", "queued")).toEqual([Uint8Array.of(0xff, 0, 1), Uint8Array.of(0xff, 0, 1)]);
  });

  test("under bytes a map is an array of pairs", () => {
    const db = new Tally();
    db.hset("h", "\uFEFFa", 1);
    expect(db.bytes.call("HGETALL", "h")).toEqual([[bytes("\uFEFFa"), bytes("1")]]);
    expect(db.hkeys("h")).toEqual(["\uFEFFa"]);
  });

  test("an error is thrown with its code, and is a value inside EXEC", () => {
    const db = new Tally();
    db.set("k", "text");
    expect(() => db.sadd("k", 1)).toThrow(expect.objectContaining({ name: "ReplyError", code: "WRONGTYPE" }));
    expect(db.multi().incr("k").incr("n").exec()).toEqual([expect.any(ReplyError), 1]);
  });
});

describe("sessions", () => {
  test.each([["SELECT", 1], ["WATCH", "k"], ["MULTI"]])("the shared db refuses %s", (...args) => {
    expect(() => new Tally().call(...args)).toThrow("db.session()");
    expect(() => new Tally().multi().call(...args)).toThrow("db.session()");
  });

  test("chains queue privately, and a refused command dooms only its own", () => {
    const db = new Tally();
    const first = db.multi().incr("n");
    const second = db.multi().incrby("n", 10);
    expect(() => second.call("NOSUCH")).toThrow("unknown command");
    expect(db.incr("n")).toBe(1);
    expect(() => second.exec()).toThrow("EXECABORT");
    expect(first.exec()).toEqual([2]);
  });

  test("a session has its own database and watches", () => {
    const db = new Tally();
    const session = db.session();
    session.watch("k");
    db.set("k", 1);
    expect(session.multi().incr("k").exec()).toBeNull();
    expect(session.multi().incr("k").exec()).toEqual([2]);
    session.select(1);
    expect([session.bytes.get("k"), db.get("k")]).toEqual([null, "2"]);
  });
});

test("use after close is a clear error, from every handle", () => {
  const db = new Tally();
  const handles = [db, db.bytes, db.session()];
  const chain = db.multi().ping();
  db[Symbol.dispose]();
  db.close();
  for (const handle of handles) expect(() => handle.get("k")).toThrow("closed");
  for (const use of [() => chain.exec(), () => db.session(), () => db.snapshot()])
    expect(use).toThrow("closed");
});

test.each([
  { maxmemory: -1 },
  { maxmemory: "1mb" },
  { maxmemoryPolicy: "lru" },
  { now: 5 },
  { maxMemory: 1 },
])("the option %o is refused", (options) => {
  expect(() => new Tally(options)).toThrow(Object.keys(options)[0]);
});
