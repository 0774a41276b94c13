import { describe, expect, test } from "vitest";
import { restHandler } from "../../src/http/index.js";
import { Tally } from "../../src/index.js";
import { served, TOKEN } from "./support.js";

const MIB = 2 ** 20;
const BASE64 = { "upstash-encoding": "base64" };
const RESP2 = { "upstash-response-format": "resp2" };
const ok = (result) => [200, { result }];
const failed = (text) => ({ error: expect.stringContaining(text) });
const commands = (...lines) => lines.map((line) => line.split(" "));

describe("a command", () => {
  test("comes in the body, and is answered as in RESP2", async () => {
    const { ask } = served();
    expect(await ask("/", ["zadd", "z", 1.5, 'é "2" \\', -2, true])).toEqual(ok(2));
    expect(await ask("/", ["ZRANGE", "z", 0, -1, "WITHSCORES"])).toEqual(
      ok(["true", "-2", 'é "2" \\', "1.5"]),
    );
    expect(await ask("/", ["MGET", "a"])).toEqual(ok([null]));
    expect(await ask("/", ["LPOP", "a", 2])).toEqual(ok(null));
    expect(await ask("/", ["GET", "z"])).toEqual([400, failed("WRONGTYPE")]);
    expect(await ask("/", ["GET"])).toEqual([
      400,
      { error: "ERR wrong number of arguments for 'get' command" },
    ]);
    expect(await ask("/", ["EVAL", "return {1, {err='NO way'}}", 0])).toEqual(ok([1, { error: "NO way" }]));
  });

  test("keeps every digit of a number, both ways", async () => {
    const { send, ask } = served();
    expect(await (await send("/", '["INCRBY", "n", 9007199254740993]')).text()).toBe(
      '{"result":9007199254740993}',
    );
    expect(await ask("/", '["ECHO", 1.10]')).toEqual(ok("1.10"));
  });

  test("comes in the path, then the body, then the query", async () => {
    const { db, ask, send } = served(new Tally({ now: () => 0 }));
    expect(await ask("/set/a%2Fb%ff/1+1%20%C3%A9/EX/100")).toEqual(ok("OK"));
    expect(db.get(Buffer.from("a/b\xff", "latin1"))).toBe("1+1 é");
    const bytes = Uint8Array.of(0, 255, 13);
    expect(await ask("/set/k?EX=100&NX&_token=x", bytes)).toEqual(ok("OK"));
    expect([db.bytes.get("k"), db.ttl("k")]).toEqual([bytes, 100]);
    expect(await ask("/rpush/list?a+b=c=d", "", {}, "PUT")).toEqual(ok(2));
    expect(db.lrange("list", 0, -1)).toEqual(["a b", "c=d"]);
    expect(await (await send("/get/k", undefined, {}, "HEAD")).text()).toBe("");
    expect((await send("/del/k", undefined, {}, "DELETE")).status).toBe(405);
    expect(db.exists("k")).toBe(1);
  });

  test.each([
    ["/", "", "not JSON"],
    ["/", '["SET", "k", 01]', "not JSON"],
    ["/", Buffer.from('["SET", "k", "\xff"]', "latin1"), "UTF-8"],
    ["/", "{}", "must be an array"],
    ["/", [], "starts with its name"],
    ["/", ["SET", "k", null], "must be a string"],
    ["/", [["SET", "k", "v"]], "must be a string"],
    ["/?EX=1", ["SET", "k", "v"], "query"],
    ["/pipeline", "7", "must be an array"],
  ])("is refused at %s as %j", async (path, body, cause) => {
    const { db, ask } = served();
    expect([await ask(path, body), db.dbsize()]).toEqual([[400, failed(cause)], 0]);
  });

  test.each([
    ...["CONFIG SET maxmemory 1", "config get *", "SAVE", "BGSAVE", "BGREWRITEAOF", "SCRIPT DEBUG NO"].map(
      (line) => [line, "administers"],
    ),
    ...["SELECT 1", "MULTI", "EXEC", "WATCH k"].map((line) => [line, "connection's state"]),
    ...["SHUTDOWN", "REPLICAOF NO ONE", "SUBSCRIBE c", "PUBLISH c m"].map((line) => [
      line,
      "only on a connection",
    ]),
    ["BLPOP k 1", "waits"],
    ["XREAD BLOCK 0 STREAMS k $", "waits"],
    ["XREADGROUP GROUP g ann BLOCK 5 STREAMS k >", "waits"],
  ])("%s is refused on every route", async (line, cause) => {
    const { db, ask } = served();
    expect(await ask(`/${line.replaceAll(" ", "/")}`)).toEqual([400, failed(cause)]);
    expect(await ask("/pipeline", commands(line))).toEqual([200, [failed(cause)]]);
    expect(await ask("/multi-exec", commands("SET k v", line))).toEqual([400, failed(cause)]);
    expect(db.dbsize()).toBe(0);
  });

  test("a script cannot administer, and leaves no database selected", async () => {
    const { ask } = served();
    const script = (call) => ["EVAL", `return redis.call(${call})`, 0];
    const pipeline = [
      script("'config', 'set', 'maxmemory', 1"),
      ["SET", "k", "v"],
      script("'select', 1"),
      ["GET", "k"],
    ];
    expect((await ask("/pipeline", pipeline))[1]).toEqual([
      failed("not allowed"),
      { result: "OK" },
      { result: "OK" },
      { result: "v" },
    ]);
  });
});

test("SCAN takes WITHTYPE among its options", async () => {
  const { db, ask } = served();
  db.set("withtype", 1);
  db.sadd("s", "a");
  expect(await ask("/scan/0/WITHTYPE/TYPE/set")).toEqual(ok(["0", ["s", "set"]]));
  expect(await ask("/scan/0/MATCH/withtype")).toEqual(ok(["0", ["withtype"]]));
  expect(await ask("/scan/0/MATCH/withtype/withtype")).toEqual(ok(["0", ["withtype", "string"]]));
  expect(await ask("/scan/0/WITHTYPE/COUNT")).toEqual([400, failed("syntax error")]);
});

describe("several commands", () => {
  test("in a pipeline fail alone", async () => {
    const { ask } = served();
    expect(
      await ask("/pipeline/", [["SET", "k", "v"], ["INCR", "k"], ["GET", null], "GET", ["GET", "k"]]),
    ).toEqual([
      200,
      [{ result: "OK" }, failed("not an integer"), failed("argument"), failed("array"), { result: "v" }],
    ]);
    expect(await ask("/pipeline", [])).toEqual([200, []]);
  });

  test("in a transaction all run, or none if one is refused", async () => {
    const { db, ask } = served();
    expect(await ask("/multi-exec", commands("SET k v", "INCR k", "HSET h f 1", "HGETALL h"))).toEqual([
      200,
      [{ result: "OK" }, failed("not an integer"), { result: 1 }, { result: ["f", "1"] }],
    ]);
    expect(await ask("/multi-exec", commands("DEL k", "GET"))).toEqual([400, failed("wrong number")]);
    db.call("CONFIG", "SET", "maxmemory", "1");
    expect(await ask("/multi-exec", commands("DEL k", "SET a b"))).toEqual([400, failed("OOM")]);
    expect(await ask("/get/k")).toEqual(ok("v"));
  });

  test("in a transaction, a stream's read with a bad option fails alone", async () => {
    const transaction = commands("XADD s 1 f v", "XREAD COUNT x STREAMS s 0", "XREAD STREAMS s 0");
    expect(await served().ask("/multi-exec", transaction)).toEqual([
      200,
      [{ result: "1-0" }, failed("not an integer"), { result: [["s", [["1-0", ["f", "v"]]]]] }],
    ]);
  });
});

describe("replies", () => {
  test("are in base64 on request, but for a plain OK and errors", async () => {
    const { db, ask } = served();
    db.set("bytes", Uint8Array.of(255, 0));
    const pipeline = [
      ...commands("SET k OK", "GET k", "PING", "MGET bytes x", "INCR k", "DEL k"),
      ["EVAL", "return {{ok='OK'}}", 0],
    ];
    expect((await ask("/pipeline", pipeline, BASE64))[1].map(({ result, error }) => result ?? error)).toEqual(
      [
        "OK",
        btoa("OK"),
        btoa("PONG"),
        ["/wA=", null],
        "ERR value is not an integer or out of range",
        1,
        [btoa("OK")],
      ],
    );
    expect(await ask("/get/bytes")).toEqual(ok("\uFFFD\0"));
  });

  test("are RESP2 on request", async () => {
    const response = await served().send("/pipeline", commands("SET k v", "GET k"), RESP2);
    expect(response.headers.get("content-type")).toBe("application/octet-stream");
    expect(await response.text()).toBe("+OK\r\n$1\r\nv\r\n");
  });

  test.each([
    ["/pipeline", { "upstash-encoding": "hex" }],
    ["/pipeline", { "upstash-response-format": "xml" }],
    ["/pipeline", { ...BASE64, ...RESP2 }],
    ["/multi-exec", RESP2],
  ])("at %s cannot be %j, and nothing runs", async (path, headers) => {
    const { db, send } = served();
    expect([(await send(path, commands("SET k v"), headers)).status, db.dbsize()]).toEqual([400, 0]);
  });
});

describe("limits", () => {
  test("a body may have 10 MiB, and no more of one is read", async () => {
    const { db, ask } = served();
    expect(await ask("/set/k", new Uint8Array(10 * MIB))).toEqual(ok("OK"));
    let pulled = 0;
    const endless = () =>
      new ReadableStream(
        { pull: (stream) => stream.enqueue(new Uint8Array(MIB).fill(++pulled)) },
        { highWaterMark: 0 },
      );
    expect([await ask("/set/k", endless(), { "content-length": 10 * MIB + 1 }), pulled]).toEqual([
      [413, failed("at most")],
      0,
    ]);
    expect([await ask("/set/k", endless()), pulled]).toEqual([[413, failed("at most")], 11]);
    expect(db.bitcount("k")).toBe(0);
  });

  test("a body that breaks off runs nothing", async () => {
    const { db, ask } = served();
    const broken = new ReadableStream({
      start: (stream) => stream.enqueue(Uint8Array.of(1)),
      pull: (stream) => stream.error(new Error("gone")),
    });
    expect([await ask("/set/k", broken), db.dbsize()]).toEqual([[400, failed("cut short")], 0]);
  });

  test("a request may have 100,000 commands", async () => {
    expect(await served().ask("/pipeline", Array(100_001).fill(["PING"]))).toEqual([
      413,
      failed("100000 commands"),
    ]);
  });

  test("a reply past 32 MiB in all becomes an error, and the rest still come", async () => {
    const { db, send } = served();
    db.set("k", new Uint8Array(17 * MIB));
    const bytes = await (await send("/pipeline", commands("GET k", "GET k", "PING"), RESP2)).arrayBuffer();
    expect(Buffer.from(bytes, 17 * MIB).toString()).toMatch(
      /\r\n-ERR the command changed nothing, .*\r\n\+PONG\r\n$/,
    );
  });

  test("a closed store says so", async () => {
    const { db, ask } = served();
    db.close();
    expect(await ask("/ping")).toEqual([503, failed("closed")]);
  });
});

describe("the token", () => {
  test.each([
    undefined,
    {},
    { token: null },
    { token: "" },
    { token: "secret\n" },
    { token: "a", readOnly: true },
  ])("is required at the start, where %j is refused", (options) => {
    expect(() => restHandler(new Tally(), options)).toThrow(TypeError);
  });

  test("comes in the header or the query, and must be whole", async () => {
    const { db, handle } = served();
    const status = async (query, authorization = "") =>
      (await handle(new Request(`http://127.0.0.1/incr/n${query}`, { headers: { authorization } }))).status;
    for (const wrong of ["", TOKEN.slice(0, -1), `${TOKEN}x`, TOKEN.toUpperCase()]) {
      expect([await status("", `Bearer ${wrong}`), await status(`?_token=${wrong}`)]).toEqual([401, 401]);
    }
    expect([await status(""), db.dbsize()]).toEqual([401, 0]);
    await status("", `bearer ${TOKEN}`);
    for (const spelling of [TOKEN, encodeURIComponent(TOKEN)]) await status(`?_token=${spelling}`);
    expect(db.get("n")).toBe("3");
  });
});
