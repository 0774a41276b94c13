// Streams beside real servers: waiting, payloads, replicas and memory.
import { setTimeout } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { Tally } from "../../src/index.js";
import { filled, newestStreams, streams } from "../rdb/sample.js";
import { clientOf, eventually, served } from "../replication/support.js";
import { contentsOf } from "../support/contents.js";
import { startServer } from "../support/real-server.js";
import { connectRaw } from "../support/resp-client.js";

async function real(flavor = "redis") {
  const server = await startServer({ flavor, args: ["--repl-diskless-sync-delay", "0"] });
  onTestFinished(() => server.stop());
  return { port: server.port, client: clientOf(server) };
}

async function raw({ port }, protocol) {
  const connection = await connectRaw(port, protocol);
  onTestFinished(() => connection.close());
  return connection;
}

const words = (text) => text.split(" ");
const GROUP_READ = "XREADGROUP GROUP g bob BLOCK 0 STREAMS s >";

/** Commands that wait, each on its own connection, and then what ends the wait. */
const WAITS = [
  [["XREAD BLOCK 0 STREAMS t s $ $", "XREAD BLOCK 0 STREAMS s 5"], "XADD s 2 f 2", "XADD s 6 f 6"],
  [["XREAD BLOCK 0 STREAMS t +"], "MULTI", "XADD t 1 f 1", "XADD t 2 f 2", "EXEC"],
  [["XREAD BLOCK 0 STREAMS s $"], "SET s text", "DEL s", "XADD s 1 f 1", "XADD s 2 f 2"],
  [[GROUP_READ, GROUP_READ], "XADD s 2 f 2", "XADD s 3 f 3"],
  [[GROUP_READ], "XGROUP DESTROY s g"],
  [["XREAD BLOCK 0 STREAMS s $", GROUP_READ], "DEL s", "XADD s 2 f 2"],
  [[GROUP_READ], "SET s text"],
  [[GROUP_READ], "FLUSHALL"],
  [[GROUP_READ], "PEXPIRE s 20"],
  [[GROUP_READ], "XGROUP SETID s g 0", "XADD s 2 f 2"],
  [[GROUP_READ], "EVAL redis.call('XADD','s',2,'f',2)redis.call('XADD','s',3,'f',3) 0"],
  [["BZPOPMIN places 0"], "GEOADD places 1 2 a"],
];

test.each([2, 3])("reads wait as Redis's do, in RESP%i", async (protocol) => {
  async function play(server) {
    const writer = await raw(server, protocol);
    const prepare = [
      "FLUSHALL",
      "XADD s 1 f 1",
      "XGROUP CREATE s g 0",
      "XREADGROUP GROUP g ann STREAMS s >",
    ].map(words);
    const replies = [];
    for (const [waits, ...writes] of WAITS) {
      await writer.run(prepare);
      const answers = [];
      for (const wait of waits) {
        answers.push((await raw(server, protocol)).call(...words(wait)));
        await eventually(async () =>
          expect(await writer.call("INFO", "clients")).toContain(`blocked_clients:${answers.length}`),
        );
      }
      for (const write of writes) await writer.call(...words(write));
      replies.push(await Promise.all(answers));
    }
    await writer.run(prepare);
    replies.push(
      await writer.call(...words("XREAD BLOCK 5 STREAMS s $")),
      await writer.call(...words("XREAD STREAMS s $")),
    );
    const claimed = await writer.call(...words("XREADGROUP GROUP g bob CLAIM 150 BLOCK 0 STREAMS s >"));
    return [...replies, claimed.flat(9).filter((item) => !/^:\d{3,}/.test(item))];
  }
  expect(await play(await served())).toEqual(await play(await real()));
});

describe.each([
  ["redis", [...streams, ...newestStreams]],
  ["valkey", streams],
])("with %s", (flavor, commands) => {
  test("DUMP and RESTORE work both ways", async () => {
    const server = await real(flavor);
    const { client } = server;
    if (flavor === "redis") await client.config("SET", "sanitize-dump-payload", "yes");
    const db = filled(new Tally(), commands);
    const back = new Tally();
    for (const key of db.keys("*")) {
      await client.restore(key, 0, Buffer.from(db.dump(key)));
      back.restore(key, 0, await client.dumpBuffer(key));
    }
    expect(await contentsOf(server)).toEqual(await contentsOf(db));
    expect(await contentsOf(back, true)).toEqual(await contentsOf(db, true));
    // Going backwards reads the sizes that follow the items.
    expect(await client.xrevrange("x:long", "+", "-")).toEqual(db.xrevrange("x:long", "+", "-"));
  });

  test("it follows us through a snapshot, trims and claims", async () => {
    const [{ db, port }, server] = [await served(), await real(flavor)];
    filled(db, commands);
    await server.client.replicaof("127.0.0.1", port);
    await eventually(async () => expect(await server.client.exists("x:long")).toBe(1));
    for (let at = 0; at < 300; at++) db.xadd("s", "MAXLEN", "~", 120, "*", "n", at);
    db.xgroup("CREATE", "s", "g", 0);
    db.xreadgroup("GROUP", "g", "ann", "COUNT", 9, "STREAMS", "s", ">");
    await setTimeout(3);
    db.xautoclaim("s", "g", "bob", 1, "-", "COUNT", 4);
    db.xautoclaim("x:long", "readers", "bob", 1, "-");
    await eventually(async () => expect(await contentsOf(server)).toEqual(await contentsOf(db)));
  });
});

const LOADS = {
  "small entries": (at) => [["XADD", "s", `${at + 1}-0`, "n", at % 100]],
  events: (at) => [["XADD", "s", "*", "user", `user:${at}`, "event", "view", "page", `/items/${at % 977}`]],
  "large entries": (at) => (at % 10 ? [] : [["XADD", "s", "*", "body", "x".repeat(300 + ((at * 7) % 3000))]]),
  "streams of one entry": (at) => (at % 10 ? [] : [["XADD", `s${at}`, "*", "n", at]]),
  "pending entries": (at) => [
    ...(at === 0 ? [["XGROUP", "CREATE", "s", "g", 0, "MKSTREAM"]] : []),
    ["XADD", "s", "*", "n", at],
    ["XREADGROUP", "GROUP", "g", `c${at % 5}`, "STREAMS", "s", ">"],
  ],
};

test.each(Object.keys(LOADS))("%s take at most 1.2 times Redis's memory", async (name) => {
  const commands = Array.from({ length: 20_000 }, (_, at) => LOADS[name](at)).flat();
  const db = filled(new Tally(), commands);
  const redis = await raw(await real());
  await redis.run(commands);
  const keys = db.keys("*");
  const replies = await redis.run(keys.map((key) => ["MEMORY", "USAGE", key, "SAMPLES", 0]));
  const theirs = replies.reduce((total, reply) => total + Number(reply.slice(1)), 0);
  const ours = keys.reduce((total, key) => total + db.memory("USAGE", key), 0);
  expect(ours / theirs).toBeLessThanOrEqual(1.2);
});

test.each([
  [0, 3000],
  [5, 0],
  [300, 9000],
  [0, 100_000],
])("nodes end where Redis's do, at %i entries or %i bytes", async (entries, bytes) => {
  const commands = [["CONFIG", "SET", "stream-node-max-entries", entries, "stream-node-max-bytes", bytes]];
  for (let id = 1; id <= 20_000; id++) commands.push(["XADD", "s", id, "f", "v".repeat(id % 7)]);
  for (let id = 100; id <= 20_000; id += 100) commands.push(["XTRIM", "s", "MINID", "~", id]);
  const replies = await (await raw(await real())).run(commands);
  const db = new Tally();
  const trimmed = commands.map((command) => db.call(...command)).slice(-200);
  expect(trimmed.map((count) => `:${count}`)).toEqual(replies.slice(-200));
});
