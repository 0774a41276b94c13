// Limits must stop a reply before its memory is taken, so these tests count what is copied out of the store.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { keysOf, WRITE } from "../../src/kernel/command.js";
import { Session } from "../../src/kernel/session.js";
import { ReplyError } from "../../src/reply-error.js";
import { RespWriter } from "../../src/resp/writer.js";
import { started } from "../server/support.js";
import { checkInvariants } from "../support/checked.js";
import { randomCommands } from "../support/random-commands.js";
import { served } from "./support.js";

const MIB = 2 ** 20;
const VALUE = new Uint8Array(MIB).fill(120);
const failed = (text) => ({ error: expect.stringContaining(text) });
const UNDONE = failed("changed nothing");
const times = (count, item) => Array(count).fill(item);

/** Returns a function that gives the MiB of long strings that have been copied out since this call. */
function countCopies(db) {
  const { mock } = vi.spyOn(engineOf(db).core, "chargeRead");
  return () =>
    mock.calls.reduce((sum, [bytes], at) => sum + (mock.results[at].type === "return" ? bytes : 0), 0) / MIB;
}

function filled() {
  const db = new Tally();
  db.set("k", VALUE);
  db.hset("h", "f", VALUE);
  db.sadd("s", VALUE);
  db.zadd("z", 1, VALUE);
  db.rpush("l", ...times(300, ""));
  return db;
}

describe("over REST", () => {
  test.each([
    ["MGET", ...times(300, "k")],
    ["HMGET", "h", ...times(300, "f")],
    ["HGETEX", "h", "EX", 100, "FIELDS", 300, ...times(300, "f")],
    ["SRANDMEMBER", "s", -300],
    ["HRANDFIELD", "h", -300, "WITHVALUES"],
    ["ZRANDMEMBER", "z", -300],
    ["SORT", "l", "BY", "nosort", "GET", "k*"],
  ])("%s stops at the limit", async (...command) => {
    const { db, ask } = served(filled());
    const copied = countCopies(db);
    expect(await ask("/", command)).toEqual([400, UNDONE]);
    expect(copied()).toBeLessThanOrEqual(32);
    expect(db.httl("h", "FIELDS", 1, "f")).toEqual([-1]);
  });

  test.each(["/pipeline", "/multi-exec"])("the commands of %s share the limit", async (path) => {
    const { db, ask } = served(filled());
    const copied = countCopies(db);
    const [, replies] = await ask(path, [...times(100, ["GET", "k"]), ["GETDEL", "k"], ["INCR", "n"]]);
    expect(replies.slice(31)).toEqual([...times(70, UNDONE), { result: 1 }]);
    expect([copied(), replies[30].result.length, db.exists("k")]).toEqual([31, MIB, 1]);
  });

  test("short strings, numbers and HyperLogLogs count too", async () => {
    const { db, ask } = served();
    db.sadd("s", "x".repeat(60));
    db.sadd("numbers", 1);
    const sketch = Array.from({ length: 5000 }, (_, at) => at);
    db.pfadd("sketch", sketch);
    for (let count = 0; count < 100; count++) db.xadd("x", "*", "n".repeat(60), count, ...times(20, 2 ** 50));
    for (const command of [
      ["XREAD", "STREAMS", ...times(700, "x"), ...times(700, 0)],
      ["SRANDMEMBER", "s", -600_000],
      ["SRANDMEMBER", "numbers", -10_000_000],
      ["MGET", ...times(3000, "sketch")],
    ]) {
      expect(await ask("/", command)).toEqual([400, UNDONE]);
    }
  });

  test("a write whose reply is too large says whether it ran", async () => {
    const { db, ask } = served();
    db.setbit("k", 40 * 8 * MIB, 1);
    const script = "redis.call('incr', 'n') return string.rep('x', 33 * 2^20)";
    const pipeline = [
      ["GETDEL", "k"],
      ["SET", "k", "v", "GET"],
      ["EVAL", script, 0],
    ];
    expect(await ask("/pipeline", pipeline)).toEqual([200, [UNDONE, UNDONE, failed("the command ran")]]);
    expect([db.strlen("k"), db.get("n")]).toEqual([40 * MIB + 1, "1"]);
  });

  test.each(["/pipeline", "/multi-exec"])("with no room left, %s still gives short replies", async (path) => {
    const { db, ask } = served();
    const long = "x".repeat(1000);
    db.set("full", new Uint8Array(32 * MIB - 20).fill(120));
    db.mset(long, 1, "long", long);
    db.sadd("s", long, "a");
    db.sadd("other", long);
    db.zadd("z", 1, long);
    const expected = [
      [["KEYS", "s"], { result: ["s"] }],
      [["SCAN", 0, "MATCH", "s", "COUNT", 99], { result: ["0", ["s"]] }],
      [["SSCAN", "s", 0, "MATCH", "a"], { result: ["0", ["a"]] }],
      [["SDIFF", "s", "other"], { result: ["a"] }],
      [["ZDIFF", 2, "s", "z"], { result: ["a"] }],
      [["SORT", "s", "ALPHA", "LIMIT", 0, 1], { result: ["a"] }],
      [["SORT", "s", "ALPHA", "STORE", "sorted"], { result: 2 }],
      [["LCS", "long", "long", "LEN"], { result: 1000 }],
      [["DIGEST", "long"], { result: db.digest("long") }],
      [["COPY", "z", "copy"], { result: 1 }],
      [["EVAL", "return #redis.call('get', 'long')", 0], { result: 1000 }],
      [["EVAL", "return {err = 'NO ' .. ARGV[1]}", 0, long], { error: `NO ${long}`.slice(0, 128) }],
      [["DUMP", "full"], UNDONE],
      [["SPOP", "other"], UNDONE],
    ];
    const [, replies] = await ask(path, [["GET", "full"], ...expected.map(([command]) => command)]);
    expect(replies.slice(1)).toEqual(expected.map(([, reply]) => reply));
  });

  test("JSON is made in pieces, however much its escapes add", async () => {
    const { db, send } = served();
    db.set("zeros", new Uint8Array(MIB));
    const lengths = [];
    for await (const piece of (await send("/get/zeros")).body) lengths.push(piece.length);
    expect(lengths.reduce((sum, length) => sum + length)).toBe(6 * MIB + '{"result":""}'.length);
    expect(Math.max(...lengths)).toBeLessThan(MIB / 2);
  });

  test("no character is lost between the pieces", async () => {
    const { db, ask } = served();
    const text = `\uFEFF${'🍵"é\n€'.repeat(30_000)}`;
    db.rpush("l", "a", text, ...times(20_000, "é"));
    const items = db.lrange("l", 0, -1);
    expect(await ask("/lrange/l/0/-1")).toEqual([200, { result: items }]);
    expect(await ask("/lrange/l/0/-1", undefined, { "upstash-encoding": "base64" })).toEqual([
      200,
      { result: items.map((item) => Buffer.from(item).toString("base64")) },
    ]);
  });

  test.each([
    ["/pipeline", `[${"[],".repeat(MIB)}[]]`, "100000 commands"],
    ["/multi-exec", `[${"1,".repeat(MIB)}1]`, "100000 commands"],
    ["/", `[${"{},".repeat(MIB)}{}]`, "100000 arrays"],
    ["/pipeline", "[".repeat(MIB), "100000 arrays"],
  ])("a body for %s with too many parts is not parsed", async (path, body, cause) => {
    const parse = vi.spyOn(JSON, "parse");
    const response = await served().send(path, body);
    const { length } = parse.mock.calls;
    parse.mockRestore();
    expect([response.status, await response.json(), length]).toEqual([413, failed(cause), 0]);
  });
});

describe("a script", () => {
  test.each([
    "redis.pcall('mget', unpack(ARGV))",
    "local s = string.rep('\\255', 2^20) for i = 1, 300 do ARGV[i] = s end redis.pcall('exists', unpack(ARGV))",
  ])("stops at its memory limit in %s", (script) => {
    const db = filled();
    db.config("SET", "script-max-memory", 8 * MIB);
    const copied = countCopies(db);
    expect(() => db.eval(script, 0, ...times(300, "k"))).toThrow("script-max-memory");
    expect(copied()).toBeLessThanOrEqual(8);
  });
});

describe("over RESP", () => {
  test.each([
    ["client-output-buffer-limit", '"normal 4mb 0 0"', [`MGET${" k".repeat(300)}`]],
    ["maxmemory-clients", "4mb", ["SRANDMEMBER s -300"]],
    ["client-output-buffer-limit", '"normal 4mb 0 0"', ["MULTI", ...times(300, "GET k"), "EXEC"]],
  ])("a reply past %s closes its client before it is built", async (name, value, lines) => {
    const { db, client } = await started({}, filled());
    const one = await client();
    expect(await one.ask(`CONFIG SET ${name} ${value}`)).toBe("+OK|");
    const copied = countCopies(db);
    one.send(...lines);
    expect(await one.rest()).not.toContain("xxx");
    expect(copied()).toBeLessThanOrEqual(4);
  });

  test("a transaction that closes its client still makes all its writes", async () => {
    const { db, client } = await started({}, filled());
    const one = await client();
    await one.ask('CONFIG SET client-output-buffer-limit "normal 1kb 0 0"');
    one.send("MULTI", "GET k", "GETDEL k", "INCR n", "EXEC");
    await one.rest();
    expect([db.exists("k"), db.get("n")]).toEqual([0, "1"]);
  });

  test("a message past a subscriber's limit is not copied for it", async () => {
    const { client } = await started();
    const [subscriber, speaker] = [await client(), await client()];
    await speaker.ask('CONFIG SET client-output-buffer-limit "pubsub 1kb 0 0"');
    await subscriber.ask("SUBSCRIBE news");
    // A message starts with the word "message", which this method would write.
    const text = vi.spyOn(RespWriter.prototype, "text");
    onTestFinished(() => text.mockRestore());
    expect(await speaker.ask(`PUBLISH news ${"x".repeat(2000)}`)).toBe(":1|");
    expect(await subscriber.rest()).toBe("");
    expect(text.mock.calls.flat()).not.toContain("message");
  });

  test("SCAN has no WITHTYPE, as in Redis", async () => {
    expect(await (await (await started()).client()).ask("SCAN 0 WITHTYPE")).toBe("-ERR syntax error|");
  });
});

test("a write that is stopped for its reply has changed nothing", () => {
  const db = new Tally({ now: () => 0 });
  const session = new Session(engineOf(db));
  session.refuseReply = () => new ReplyError("STOPPED");
  const dumpsOf = (keys) => keys.map((key) => db.bytes.dump(key)).join();
  const stopped = new Set();
  const commands = randomCommands(1);
  for (let count = 0; count < 10_000; count++) {
    const [name, ...args] = commands.next().value;
    if (/^(select|multi)$/i.test(name)) continue;
    session.roomFor = ({ hasBriefReply }) => (hasBriefReply ? Infinity : count % 30);
    let [keys, before] = [[], ""];
    try {
      const command = session.resolve(name, args);
      if (command.flags & WRITE && !command.hasBriefReply) keys = keysOf(command, args);
      before = dumpsOf(keys);
      session.execute(command, args);
    } catch (thrown) {
      if (!(thrown instanceof ReplyError)) throw thrown;
      if (thrown.code !== "STOPPED" || keys.length === 0) continue;
      stopped.add(name);
      expect(dumpsOf(keys) === before, name).toBe(true);
    }
  }
  checkInvariants(db);
  expect(stopped.size).toBeGreaterThan(5);
});
